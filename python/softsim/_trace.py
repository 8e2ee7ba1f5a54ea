"""Recordings, from files or from arrays. docs/recordings.md says how they are read and mended."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from softsim import _core
from softsim._arguments import Path, for_core, path_bytes, real_array
from softsim._errors import InputError
from softsim._results import Reals, from_json

Arrays: TypeAlias = Mapping[str, ArrayLike]

READING = ("units", "axes", "time_unit")


@dataclass(frozen=True)
class TrackerInfo:
    name_in_file: str
    has_rotation: bool
    samples: int
    first_m: tuple[float, ...]
    last_m: tuple[float, ...]
    mended: dict[str, int] = field(repr=False)
    longest_gap_s: float
    jumps: int


@dataclass(frozen=True)
class TraceInfo:
    """What a recording holds, and what was mended."""

    name: str
    format: str
    synthetic: bool
    frames: int
    duration_s: float
    median_rate_hz: float
    units: str
    axes: str
    trackers: dict[str, TrackerInfo] = field(repr=False)
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]


def _checked(arrays: Arrays) -> dict[str, Reals]:
    """Copies, so that a later change to the caller's arrays cannot make a pickled trace differ."""
    if "time_s" not in arrays or len(arrays) < 2:
        raise InputError(
            'trace: it needs "time_s" and a tracker. Give {"time_s": (frame,), "head": (frame, 3 or 7), ...}.'
        )
    checked = {"time_s": real_array(arrays["time_s"], "trace['time_s']")}
    if checked["time_s"].ndim != 1:
        raise InputError(f"trace['time_s']: the shape is {checked['time_s'].shape}. Give (frame,).")
    frames = len(checked["time_s"])
    for name, values in arrays.items():
        if not isinstance(name, str) or not name:
            raise TypeError(f"a tracker's name must be a string that is not empty, not {name!r}")
        if name == "time_s":
            continue
        checked[name] = real_array(values, f"trace[{name!r}]")
        if checked[name].shape not in ((frames, 3), (frames, 7)):
            raise InputError(
                f"trace[{name!r}]: the shape is {checked[name].shape}. Give ({frames}, 3) for positions, or "
                f"({frames}, 7) with a quaternion's x, y, z and w after them."
            )
    return checked


def digest_of(content: bytes | Mapping[str, Reals], reading: Mapping[str, str | None]) -> str:
    """Equal for two recordings only if they read alike."""
    digest = hashlib.sha256(json.dumps([reading.get(key) for key in READING]).encode())
    if isinstance(content, bytes):
        digest.update(content)
    else:
        for name in sorted(content):
            digest.update(json.dumps([name, content[name].shape]).encode() + content[name].tobytes())
    return digest.hexdigest()


class Trace:
    """A recording that is read and mended once, to be given as `trace` any number of times.

    A pickled one carries its content, so it works on a machine that lacks the file.

    Args:
        source: The path of a BSOR, BVH or CSV file. Or a dict of arrays: "time_s", (frame,), and for each
            tracker's name its positions, (frame, 3), or those and a quaternion's x, y, z and w, (frame, 7).
            A NaN is a missing sample.
        name: What results call it. By default the file's name, or "arrays".
        units: Its unit, if it does not say: "m", "cm", "mm" or "in". Arrays are in metres by default.
        axes: Its axes, if it does not say: "openxr", "unity", "unreal" or "z-up".
        time_unit: The unit of a table's time column, if the name does not say: "s", "ms", "us" or "ns".

    Attributes:
        info: What `softsim trace info` prints.
    """

    def __init__(
        self,
        source: Path | Arrays,
        *,
        name: str | None = None,
        units: str | None = None,
        axes: str | None = None,
        time_unit: str | None = None,
    ) -> None:
        self._name = name
        self._reading = {"units": units, "axes": axes, "time_unit": time_unit}
        self._content: bytes | dict[str, Reals]
        self._place = self._file = b""
        if isinstance(source, Mapping):
            self._content = _checked(source)
        else:
            self._place = path_bytes(source, "trace")
            self._file = os.path.abspath(self._place)
            self._content = _core.read_file(self._place)
        self._load()

    def _load(self) -> None:
        if isinstance(self._content, bytes):
            self._loaded = _core.Trace.from_bytes(self._content, self._place, self._reading)
        else:
            trackers = [(name, values) for name, values in self._content.items() if name != "time_s"]
            self._loaded = _core.Trace.from_arrays(self._content["time_s"], trackers, self._reading)
        if self._name is not None:
            self._loaded.rename(self._name)
        self.info: TraceInfo = from_json(TraceInfo, json.loads(self._loaded.describe()))

    @cached_property
    def _digest(self) -> str:
        return digest_of(self._content, self._reading)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_loaded", "info")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def __repr__(self) -> str:
        info, names = self.info, list(self.info.trackers)
        trackers = ", ".join(names) if len(names) <= 5 else f"{len(names)} trackers"
        return f"<Trace: {info.name}, {info.duration_s:.4g} s at {info.median_rate_hz:.4g} Hz, {trackers}>"


TraceLike: TypeAlias = Path | Arrays | Trace


def as_trace(trace: TraceLike, reading: Mapping[str, Any]) -> Trace:
    """`reading` has the keys `units`, `axes` and `time_unit`."""
    if isinstance(trace, Trace):
        for key in READING:
            if reading[key] is not None:
                raise InputError(f"{key}: the Trace is already read. Give {key} to Trace() instead.")
        return trace
    if not isinstance(trace, Mapping | str | bytes | os.PathLike):
        raise TypeError(
            'trace must be a path, a Trace, or a dict such as {"time_s": times, "head": positions}, '
            f"not {type(trace).__name__}"
        )
    return Trace(trace, **{key: reading[key] for key in READING})


def for_core_with_trace(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`for_core`, for a function whose `trace` may be arrays or a `Trace`."""
    if isinstance(arguments["trace"], str | bytes | os.PathLike | None):
        return for_core(arguments)
    trace = as_trace(arguments["trace"], arguments)
    return for_core({**arguments, "trace": trace._file or None, "loaded_trace": trace._loaded})
