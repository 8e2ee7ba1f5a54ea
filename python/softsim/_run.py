"""A scene driven by a recording."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Path, Scene, for_core, path_bytes
from softsim._conservation import Conservation
from softsim._deadzone import Deadzone
from softsim._errors import warn
from softsim._results import Summary, from_json
from softsim._ringdown import Ringdown

if TYPE_CHECKING:
    import xarray


class _Field(NamedTuple):
    values: NDArray[Any]
    dimensions: list[str]
    units: str


def _as_fields(recorded: Mapping[str, tuple[NDArray[Any], list[str], str]]) -> dict[str, _Field]:
    fields = {}
    for path, (values, dimensions, units) in recorded.items():
        if values.dtype.kind == "S":
            values = np.char.decode(values, "utf-8")
        # What `save` writes is the run itself, so an edit here would be lost without a word.
        values.flags.writeable = False
        fields[path] = _Field(values, dimensions, units)
    return fields


class Points:
    """The arrays of a run file's /points group, and the solver's read-outs. All are read-only."""

    def __init__(self, run: Run) -> None:
        self.name: NDArray[np.str_] = run["points/name"]
        self.solver: NDArray[np.str_] = run["points/solver"]
        self.anchor_m: NDArray[np.float64] = run["points/anchor_m"]
        self.position_m: NDArray[np.float64] = run["points/position_m"]
        self.q8_index: NDArray[np.int64] = run["points/q8_index"]
        self.k: NDArray[np.int64] = run["points/k"]
        self.c: NDArray[np.int64] = run["points/c"]
        self.clamp_units: NDArray[np.int64] = run["points/clamp_units"]
        self.anchor_q8: NDArray[np.int64] = run["points/anchor_q8"]
        self.position_q8: NDArray[np.int64] = run["points/position_q8"]
        self.velocity_q8: NDArray[np.int64] = run["points/velocity_q8"]
        self.checksum: NDArray[np.int64] = run["points/checksum"]

    @property
    def offset_q8(self) -> NDArray[np.int64]:
        """(tick, q8_point, xyz): the position less the anchor."""
        return self.position_q8 - self.anchor_q8

    @property
    def length_q8(self) -> NDArray[np.int64]:
        """(tick, q8_point): the offset's length, rounded down."""
        return self._read_out(0)

    @property
    def energy_proxy(self) -> NDArray[np.int64]:
        """(tick, q8_point): the squared speed over 256, rounded down."""
        return self._read_out(1)

    def _read_out(self, which: int) -> NDArray[np.int64]:
        values = _core.read_out(self.position_q8, self.velocity_q8, self.anchor_q8)[which]
        return values.reshape(self.position_q8.shape[:2])

    def __repr__(self) -> str:
        return f"<Points: {len(self.name)} points, {len(self.position_m)} rows>"


class Run:
    """A finished run: its trajectory as NumPy arrays, and its findings. `softsim.run` makes one.

    `run["input/position_m"]` gives any dataset by its path in a run file.

    Attributes:
        findings: The object that `softsim run --json` prints.
    """

    def __init__(self, prepared: _core.PreparedRun, output: Path | None) -> None:
        self._prepared = prepared
        if output is None:
            findings, recorded = prepared.record()
            self._fields = _as_fields(recorded)
        else:
            findings = prepared.write(path_bytes(output, "output"))
        self.findings: dict[str, Any] = json.loads(findings)

    @cached_property
    def _fields(self) -> dict[str, _Field]:
        """A run that was streamed to a file keeps no arrays until they are asked for."""
        return _as_fields(self._prepared.record()[1])

    def __getitem__(self, path: str) -> NDArray[Any]:
        return self._fields["/" + path.removeprefix("/")].values

    @property
    def tick(self) -> NDArray[np.int64]:
        """(tick,): which ticks were kept. Tick 0 is the seated state."""
        return self["tick"]

    @property
    def time(self) -> NDArray[np.float64]:
        """(tick,), in seconds."""
        return self["time"]

    @property
    def hash(self) -> NDArray[np.uint64]:
        """(tick,): the hash of each row's whole state."""
        return self["hash"]

    @cached_property
    def points(self) -> Points:
        return Points(self)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.findings["warnings"])

    @cached_property
    def summary(self) -> dict[str, Summary]:
        """Each point's excursion and share of ticks on the clamp, by its name."""
        return {point["name"]: from_json(Summary, point) for point in self.findings["summary"]}

    @cached_property
    def ringdown(self) -> dict[str, dict[str, Ringdown]]:
        """By a point's name, and then by "x", "y" or "z"."""
        return {
            name: {axis: from_json(Ringdown, plant | result) for axis, result in plant["ringdown"].items()}
            for name, plant in self._plants().items()
        }

    @cached_property
    def deadzone(self) -> dict[str, Deadzone]:
        """By a point's name. Each axis lists at most 16 cycles and 16 stuck offsets, but counts them all."""
        return {
            name: from_json(Deadzone, plant | plant["deadzone"]) for name, plant in self._plants().items()
        }

    @cached_property
    def conservation(self) -> Conservation:
        ledgers = self.findings["conservation"]
        return from_json(Conservation, self.findings | ledgers | {"trajectory": "simulated", "plants": []})

    def _plants(self) -> dict[str, dict[str, Any]]:
        """A shared plant is named after its first point. Here each point has it under its own name."""
        plants = {
            point["name"]: self.findings["plants"][point["plant"]] for point in self.findings["summary"]
        }
        return {name: each | {"plant": each["plant"] | {"name": name}} for name, each in plants.items()}

    def save(self, path: Path) -> None:
        """Write the run file, atomically. It is the file that `softsim run -o` writes, byte for byte."""
        self._prepared.write(path_bytes(path, "path"))

    def to_xarray(self) -> xarray.Dataset:
        """The /points group, with `time` and `hash`, sharing this run's memory."""
        import xarray  # Slow to import, and needed nowhere else.

        paths = [path for path in self._fields if path.startswith("/points/")] + ["/time", "/hash"]
        variables = {}
        for path in paths:
            values, dimensions, units = self._fields[path]
            variables[path.rpartition("/")[2]] = (dimensions, values, {"units": units} if units else {})
        return xarray.Dataset(variables).set_coords("time")

    def __repr__(self) -> str:
        found = self.findings
        source = found["source"]["name"] if found["source"] else "still anchors"
        return (
            f"<Run: {found['scene']} on {source}, {len(found['summary'])} points, "
            f"{found['ticks']} ticks at {found['rate_hz']:g} Hz>"
        )


def run(
    scene: Scene,
    trace: Path | None = None,
    *,
    output: Path | None = None,
    every: int = 1,
    ticks: int | None = None,
    units: str | None = None,
    axes: str | None = None,
    time_unit: str | None = None,
    follow: str | None = None,
    anchor: str | None = None,
    solver: str | None = None,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    threads: int = 0,
    kernel: str = "auto",
) -> Run:
    """Simulate a scene on a recording, and probe it. A setting left as None stays as the scene has it.

    Args:
        scene: A preset's name, the path of a JSON file, or the same content as a dict.
        trace: The path of a BSOR, BVH or CSV recording.
        output: Stream the run to this file. Its arrays then take no memory until they are read.
        every: Keep every nth tick of the trajectory. The probes still see them all.
        ticks: Stop after this many. With no trace, the anchors stay still.
        units: The recording's unit, if it does not say: "m", "cm", "mm" or "in".
        axes: Its axes, if it does not say: "openxr", "unity", "unreal" or "z-up".
        time_unit: The unit of its time column, if the name does not say: "s", "ms", "us" or "ns".
        follow: The tracker that every part follows.
        anchor: "q8", or "units" to round anchors to whole units.
        solver: "q8".
        rate_hz: Ticks a second.
        snap: Whether the solver snaps to rest.
        firmness: Sets the chest of each body, from 0 to 3.
        seed: Sets it from a seed instead.
        threads: 0 means one a core.
        kernel: "auto", or one of `kernels()`.

    Raises:
        InputError: For a bad scene, recording or argument, or a jump too large for the arithmetic.
        OSError: If a file cannot be read or written.
    """
    result = Run(_core.PreparedRun(for_core(locals())), output)
    warn(result.warnings)
    return result
