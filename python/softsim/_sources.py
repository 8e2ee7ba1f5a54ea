"""Where a run's arrays come from: memory, or a file."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Path, path_bytes
from softsim._errors import DamagedRunError, FileError, InputError, reworded, warn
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


#: The groups that `to_xarray` gives, and what it puts before the names in each.
_PREFIXES = {
    "/points": "",
    "/chains": "chains_",
    "/colliders": "colliders_",
    "/humanoid": "humanoid_",
    "/probes/clipping": "clipping_",
    "/vr": "vr_",
    "/vr/events": "vr_events_",
    "/particles": "particles_",
    "/particles/impacts": "impacts_",
    "/tissues": "tissues_",
    "/detail": "detail_",
    "/detail/events": "changes_",
}


def _groups_of(findings: Mapping[str, Any]) -> list[str]:
    """A run with no points still has a /points group, of empty arrays."""
    return [group for group in _PREFIXES if group != "/points" or findings["summary"]]


def _as_dataset(fields: Mapping[str, _Field]) -> xarray.Dataset:
    import xarray  # Slow to import.

    variables: dict[str, Any] = {}
    for path, (values, dimensions, units) in fields.items():
        group, _, name = path.rpartition("/")
        # Each group has its own copy of a dimension that they share.
        key = name if dimensions == [name] else _PREFIXES.get(group, "") + name
        variables.setdefault(key, (dimensions, values, {"units": units} if units else {}))
    return xarray.Dataset(variables).set_coords("time")


def _warn_of_checkpoint(message: str) -> None:
    warn([reworded(message)], depth=3)


class Simulated:
    """Runs are deterministic, so saving one is running it again."""

    def __init__(self, prepared: _core.PreparedRun, output: Path | None, checkpoints: dict[str, Any]) -> None:
        self._prepared = prepared
        self.files = [os.fsdecode(file) for file in prepared.files()]
        if output is None:
            findings = self._recorded[0]
        else:
            findings = prepared.write(path_bytes(output, "output"), checkpoints, _warn_of_checkpoint)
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
        self._prepared.write(path_bytes(path, "path"), {}, _warn_of_checkpoint)

    def to_xarray(self) -> xarray.Dataset:
        groups = _groups_of(self.findings)
        return _as_dataset(
            {
                path: field
                for path, field in self._recorded[1].items()
                if path.rpartition("/")[0] in groups or path in ("/time", "/hash")
            }
        )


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
    def _opened(self) -> Iterator[tuple[BinaryIO, h5py.File]]:
        """Through a stream, so that HDF5 takes no lock, and cannot clash with a handle of the user's."""
        import h5py

        try:
            with open(self.files[0], "rb") as stream, h5py.File(stream) as file:
                if np.asarray(file.attrs.get("content_hash"), dtype="S") != self._content_hash.encode():
                    raise InputError(f"{self._name}: another run has replaced the one opened. Open it again.")
                yield stream, file
        except FileError:
            raise
        except OSError as error:
            if error.errno is not None:
                raise FileError(f"{self._name}: cannot read it now: {os.strerror(error.errno)}.") from error
            raise DamagedRunError(f"{self._name}: the file is damaged ({error}). Copy it again.") from error

    def _dataset(self, file: h5py.File, path: str) -> h5py.Dataset:
        dataset = file.get(path)
        if not hasattr(dataset, "shape"):
            raise KeyError(path)
        # HDF5 reads a chunk that was never written as zeros, and says nothing.
        chunks = np.prod(-(-np.array(dataset.shape) // (dataset.chunks or 1)))
        if dataset.chunks is None or dataset.id.get_num_chunks() != chunks:
            raise DamagedRunError(f"{self._name}: part of {path} is missing. Run it again.")
        return dataset

    def _read_part(self, path: str, key: tuple[int | slice, ...]) -> NDArray[Any]:
        with self._opened() as (_, file):
            return _frozen(np.asarray(self._dataset(file, path)[key]))

    def read(self, path: str, rows: slice) -> NDArray[Any]:
        if path in self._kept:
            return self._kept[path] if rows == slice(None) else self._kept[path][rows]
        with self._opened() as (_, file):
            dataset = self._dataset(file, path)
            wanted = range(len(dataset))[rows]
            rising = wanted if wanted.step > 0 else wanted[::-1]
            values = dataset[rising.start : rising.stop : rising.step] if rising else dataset[:0]
        values = _frozen(values if wanted.step > 0 else values[::-1])
        if rows == slice(None):
            self._kept[path] = values
        return values

    def save(self, path: Path) -> None:
        with self._opened() as (stream, _):
            stream.seek(0)
            write_pieces(path, iter(lambda: stream.read(1 << 20), b""))

    def to_xarray(self) -> xarray.Dataset:
        from softsim._lazy import lazy_array  # Slow to import.

        fields = {}
        with self._opened() as (_, file):
            groups = [file[group] for group in _groups_of(self.findings) if group in file]
            datasets = [each for group in groups for each in group.values() if hasattr(each, "shape")]
            for each in (*datasets, file["time"], file["hash"]):
                path = each.name
                scales = [each] if each.is_scale else [along[0] for along in each.dims]
                fields[path] = _Field(
                    self.read(path, slice(None))
                    if each.is_scale or each.dtype.kind == "S"
                    else lazy_array(partial(self._read_part, path), each.shape, each.dtype),
                    [scale.name.rpartition("/")[2] for scale in scales],
                    each.attrs.get("units", ""),
                )
        return _as_dataset(fields)
