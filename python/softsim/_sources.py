"""Where a run's arrays come from: memory, or a file."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Path, path_bytes
from softsim._errors import DamagedRunError, FileError, InputError
from softsim._output import write_pieces

if TYPE_CHECKING:
    import h5py
    import xarray


def _frozen(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind == "S":
        values = np.char.decode(values, "utf-8")
    # What `save` writes is the run itself, so an edit here would be lost without a word.
    values.flags.writeable = False
    return values


class _Field(NamedTuple):
    values: NDArray[Any]
    dimensions: list[str]
    units: str


class Simulated:
    """Runs are deterministic, so saving one is running it again."""

    def __init__(self, prepared: _core.PreparedRun, output: Path | None) -> None:
        self._prepared = prepared
        self.files = [os.fsdecode(file) for file in prepared.files()]
        if output is None:
            findings = self._recorded[0]
        else:
            findings = prepared.write(path_bytes(output, "output"))
            self.files.append(os.path.abspath(os.fsdecode(output)))
        self.findings: dict[str, Any] = json.loads(findings)

    @cached_property
    def _recorded(self) -> tuple[str, dict[str, _Field]]:
        """A run that was streamed to a file keeps no arrays until they are asked for."""
        findings, fields = self._prepared.record()
        return findings, {path: _Field(_frozen(each[0]), *each[1:]) for path, each in fields.items()}

    def read(self, path: str, rows: slice) -> NDArray[Any]:
        values = self._recorded[1][path].values
        return values if rows == slice(None) else values[rows]

    def save(self, path: Path) -> None:
        self._prepared.write(path_bytes(path, "path"))

    def to_xarray(self) -> xarray.Dataset:
        import xarray  # Slow to import.

        fields = self._recorded[1]
        variables = {}
        for path in [path for path in fields if path.startswith("/points/")] + ["/time", "/hash"]:
            values, dimensions, units = fields[path]
            variables[path.rpartition("/")[2]] = (dimensions, values, {"units": units} if units else {})
        return xarray.Dataset(variables).set_coords("time")


class Stored:
    """It keeps the file closed between reads, and notices if another run has taken its place."""

    def __init__(self, path: Path) -> None:
        described = json.loads(_core.describe_run(path_bytes(path, "run"), False))
        self._name = described["file"]
        self._content_hash = described["content_hash"]
        self._kept: dict[str, NDArray[Any]] = {}
        self.files = [os.path.abspath(os.fsdecode(path))]
        about_the_file = (
            "file",
            "format",
            "format_version",
            "softsim_version",
            "content_hash",
            "resolved_scene",
        )
        self.findings: dict[str, Any] = {
            key: described[key] for key in described if key not in about_the_file
        }

    @contextlib.contextmanager
    def _opened(self) -> Iterator[h5py.File]:
        import h5py

        try:
            with h5py.File(self.files[0], locking=False) as file:
                if np.asarray(file.attrs.get("content_hash"), dtype="S") != self._content_hash.encode():
                    raise InputError(f"{self._name}: another run has replaced the one opened. Open it again.")
                yield file
        except FileError:
            raise
        except OSError as error:
            if error.errno is not None:
                raise FileError(f"{self._name}: cannot read it now: {os.strerror(error.errno)}.") from error
            raise DamagedRunError(f"{self._name}: the file is damaged ({error}). Copy it again.") from error

    def read(self, path: str, rows: slice) -> NDArray[Any]:
        if path in self._kept:
            return self._kept[path] if rows == slice(None) else self._kept[path][rows]
        with self._opened() as file:
            dataset = file.get(path)
            if not hasattr(dataset, "shape"):
                raise KeyError(path)
            # HDF5 reads a chunk that was never written as zeros, and says nothing.
            chunks = np.prod(-(-np.array(dataset.shape) // (dataset.chunks or 1)))
            if dataset.chunks is None or dataset.id.get_num_chunks() != chunks:
                raise DamagedRunError(f"{self._name}: part of {path} is missing. Run it again.")
            wanted = range(len(dataset))[rows]
            rising = wanted if wanted.step > 0 else wanted[::-1]
            values = dataset[rising.start : rising.stop : rising.step] if rising else dataset[:0]
        values = _frozen(values if wanted.step > 0 else values[::-1])
        if rows == slice(None):
            self._kept[path] = values
        return values

    def save(self, path: Path) -> None:
        with self._opened(), open(self.files[0], "rb") as file:
            write_pieces(path, iter(lambda: file.read(1 << 20), b""))

    def to_xarray(self) -> xarray.Dataset:
        import xarray

        with self._opened():
            points = xarray.open_dataset(
                self.files[0], group="points", engine="h5netcdf", decode_timedelta=False
            )
        points.coords["time"] = ("tick", self.read("/time", slice(None)), {"units": "s"})
        points["hash"] = ("tick", self.read("/hash", slice(None)))
        return points
