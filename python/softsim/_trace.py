"""Recordings, from files or from arrays. docs/recordings.md says how they are read and mended."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

from softsim import _core
from softsim._arguments import Path, for_core, path_bytes, real_array
from softsim._errors import InputError
from softsim._reading import Reading, digest_of, given_of, settled
from softsim._results import Reals, from_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

Arrays: TypeAlias = Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Break:
    kind: str
    begin_s: float
    end_s: float
    distance_m: float


@dataclass(frozen=True)
class TrackerInfo:
    name_in_file: str
    has_rotation: bool
    samples: int
    first_m: tuple[float, ...]
    last_m: tuple[float, ...]
    first_s: float
    last_s: float
    mended: dict[str, int] = field(repr=False)
    longest_gap_s: float
    breaks: tuple[Break, ...] = field(repr=False)
    jumps: int
    jump_times_s: tuple[float, ...] = field(repr=False)
    sudden_turns: int
    frozen_spells: int
    stalls: int
    never_moves: bool


@dataclass(frozen=True)
class Grip:
    """A column that says when a tracker's hand is closed."""

    tracker: str
    column: str
    presses: int


@dataclass(frozen=True)
class TraceInfo:
    """What a recording holds, and what was mended."""

    name: str
    format: str
    synthetic: bool
    frames: int
    duration_s: float
    median_rate_hz: float
    mean_rate_hz: float
    jitter_s: float
    shortest_step_s: float
    longest_step_s: float
    units: str
    axes: str
    from_s: float
    to_s: float
    breaks: str
    max_gap_s: float | None
    low_pass_hz: float | None
    rest_pose: bool
    trackers: dict[str, TrackerInfo] = field(repr=False)
    grips: tuple[Grip, ...] = field(repr=False)
    mapping: dict[str, Any] | None = field(repr=False)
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


class Trace:
    """A recording that is read and mended once, to be given as `trace` any number of times.

    A pickled one carries its content, so it works on a machine that lacks the file. That does not hold
    for the buffers that a .gltf file keeps in other files.

    Args:
        source: The path of a recording. Or a dict of arrays: "time_s", (frame,), and for each
            tracker's name its positions, (frame, 3), or those and a quaternion's x, y, z and w, (frame, 7).
            A NaN is a missing sample.
        name: What results call it. By default the file's name, or "arrays".
        units: Its unit, if it does not say: "m", "cm", "mm", "in", or the metres in one unit. Arrays are in
            metres by default.
        axes: Its axes, if it does not say: "openxr", "unity", "unreal" or "z-up".
        time_unit: Of a table's time column: "s", "ms", "us", "ns", "ticks", "min", or a rate, as "90Hz".
        frame_rate_hz: The frames a second of a table that has no time.
        euler: The order of a table's Euler angles, outermost first, such as "yxz".
        angle_unit: Their unit: "deg" or "rad".
        map: A mapping of its columns and names: the path of a JSON file, or a dict such as `info.mapping`.
        from_s: Start this long after its first frame.
        to_s: End this long after its first frame.
        breaks: What a run does at a long gap or a teleport: "hold" (the default), "reseat" or "refuse".
        max_gap_s: The longest gap to bridge. By default 0.25, or 2.5 steps if that is more.
        low_pass_hz: Filter out tracking noise above this.

    Attributes:
        info: What `softsim trace info` prints.
    """

    def __init__(self, source: Path | Arrays, *, name: str | None = None, **reading: Unpack[Reading]) -> None:
        self._open(source, name, settled(reading))

    @classmethod
    def _with_settled(cls, source: Path, reading: Mapping[str, Any]) -> Trace:
        trace = cls.__new__(cls)
        trace._open(source, None, reading)
        return trace

    def _open(self, source: Path | Arrays, name: str | None, reading: Mapping[str, Any]) -> None:
        self._name = name
        self._reading = dict(reading)
        self._content: NDArray[Any] | dict[str, Reals]
        self._place = self._file = b""
        if isinstance(source, Mapping):
            self._content = _checked(source)
        else:
            self._place = path_bytes(source, "trace")
            self._file = os.path.abspath(self._place)
            self._content = _core.read_content(self._place)
        self._load()

    def _load(self) -> None:
        if isinstance(self._content, dict):
            trackers = [(name, values) for name, values in self._content.items() if name != "time_s"]
            self._loaded = _core.Trace.from_arrays(self._content["time_s"], trackers, self._reading)
        else:
            self._loaded = _core.Trace.from_bytes(self._content, self._place, self._reading)
        if self._name is not None:
            self._loaded.rename(self._name)
        self.info: TraceInfo = from_json(TraceInfo, json.loads(self._loaded.describe()))

    @cached_property
    def _digest(self) -> str:
        # The mapping comes last, and its content is in the reading.
        buffers = self._loaded.other_files()[: -1 if "map" in self._reading else None]
        return digest_of(self._content, self._reading, map(_core.read_file, buffers))

    @property
    def _files(self) -> list[str]:
        """That no output may replace."""
        return [os.fsdecode(each) for each in (self._file, *self._loaded.other_files()) if each]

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
    if isinstance(trace, Trace):
        for key in given_of(reading):
            raise InputError(f"{key}: the Trace is already read. Give {key} to Trace() instead.")
        return trace
    if not isinstance(trace, Mapping | str | bytes | os.PathLike):
        raise TypeError(
            'trace must be a path, a Trace, or a dict such as {"time_s": times, "head": positions}, '
            f"not {type(trace).__name__}"
        )
    return Trace(trace, **reading)


def for_core_with_trace(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`for_core`, for a function whose `trace` may be arrays or a `Trace`, and that has `**reading`."""
    if isinstance(arguments["trace"], str | bytes | os.PathLike | None):
        return for_core({**arguments, **settled(arguments["reading"])})
    trace = as_trace(arguments["trace"], arguments["reading"])
    return for_core({**arguments, "trace": trace._file or None, "loaded_trace": trace._loaded})
