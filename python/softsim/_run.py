"""A finished run."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softsim._arguments import Path
from softsim._arrays import Chains, Clipping, Colliders, Humanoid, Points
from softsim._bulk import LevelSummary, are_balanced, has_bulk
from softsim._bulk_arrays import Impacts, Levels, Particles, Tissues
from softsim._conservation import Conservation
from softsim._deadzone import Deadzone
from softsim._errors import AbsentError
from softsim._results import Plottable, Summary, counted, from_json
from softsim._rig import Rig
from softsim._ringdown import Ringdown
from softsim._sources import Simulated, Stored
from softsim._vr import VrBody
from softsim._vr_arrays import Arms, Bodies, Chasers, Player, VrEvents

if TYPE_CHECKING:
    import xarray


@dataclass(frozen=True)
class Event:
    """A break in the recording. The tracker is held from `start_tick`, and is back at `tick`."""

    start_tick: int
    tick: int
    tracker: str
    kind: str
    action: str
    distance_m: float


@dataclass(frozen=True)
class Frames:
    """Where the input's time went: `simulated_s`, `dropped_s` and `unspent_s` add up to `input_s`."""

    mode: str
    count: int
    longest_s: float
    max_steps: int
    input_s: float
    simulated_s: float
    dropped_s: float
    unspent_s: float
    dropped_ticks: int
    overlong_frames: int


class Run(Plottable):
    """A finished run: its trajectory as NumPy arrays, and its findings. `run` and `open` make one.

    `run["input/position_m"]` gives any dataset by its path in a run file. `chains`, `colliders`,
    `humanoid`, `clipping` and `rig` raise InputError if the scene has nothing of their kind. So do
    `particles`, `impacts`, `tissues`, `levels`, and the arrays of a VR body: `bodies`, `chasers`, `arms`,
    `player` and `vr_events`.

    Attributes:
        findings: The object that `softsim run --json` prints.
    """

    def __init__(self, source: Simulated | Stored) -> None:
        self._source = source
        self.findings: dict[str, Any] = source.findings

    def __getitem__(self, path: str) -> NDArray[Any]:
        return self.read(path)

    def read(self, path: str, rows: slice = slice(None)) -> NDArray[Any]:
        """Some rows of a dataset. Of a run from `open`, only those are read."""
        if not isinstance(path, str) or not isinstance(rows, slice):
            raise TypeError('give a path and a slice, as in read("points/position_m", slice(0, 100))')
        return self._source.read("/" + path.removeprefix("/"), rows)

    @property
    def scene(self) -> dict[str, Any]:
        """The scene that was run, with every default written out."""
        scene: dict[str, Any] = json.loads(self["scene"][0])
        return scene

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
        return Points(self._source)

    def _require(self, is_there: bool, what: str) -> None:
        if not is_there:
            raise AbsentError(f"{self.findings['scene']}: the scene has no {what}.")

    @cached_property
    def chains(self) -> Chains:
        self._require("rig" in self.findings, "chains")
        return Chains(self._source)

    @cached_property
    def colliders(self) -> Colliders:
        self._require(bool(self.findings.get("rig", {}).get("colliders")), "colliders")
        return Colliders(self._source)

    @cached_property
    def humanoid(self) -> Humanoid:
        self._require(any("bone" in node for node in self.scene.get("nodes", ())), "humanoid")
        return Humanoid(self._source)

    @cached_property
    def clipping(self) -> Clipping:
        self._require("rig" in self.findings, "chains")
        return Clipping(self._source)

    @cached_property
    def rig(self) -> Rig:
        """The lint, and each chain's swing, clipping, ringdown and motion at rest."""
        self._require("rig" in self.findings, "chains")
        return from_json(Rig, self.findings["rig"])

    @cached_property
    def vr(self) -> VrBody | None:
        """Each body's lag, contacts and grips, and their ledger. None if the scene has no VR body."""
        return from_json(VrBody, self.findings["vr"]) if "vr" in self.findings else None

    def _vr_roles(self) -> set[str]:
        self._require("vr" in self.findings, "VR body")
        return {body["role"] for body in self.findings["vr"]["bodies"]}

    @cached_property
    def bodies(self) -> Bodies:
        self._require("vr" in self.findings, "VR body")
        return Bodies(self._source)

    @cached_property
    def chasers(self) -> Chasers:
        self._require(self._vr_roles() != {"prop"}, "hand, pad or torso")
        return Chasers(self._source)

    @cached_property
    def arms(self) -> Arms:
        self._require(self._vr_roles() >= {"hand", "torso"}, "arms, which need a hand and a torso")
        return Arms(self._source)

    @cached_property
    def player(self) -> Player:
        self._require("vr" in self.findings, "VR body")
        return Player(self._source)

    @cached_property
    def vr_events(self) -> VrEvents:
        self._require("vr" in self.findings, "VR body")
        return VrEvents(self._source)

    @cached_property
    def particles(self) -> Particles:
        self._require("particles" in self.findings, "particles")
        return Particles(self._source)

    @cached_property
    def impacts(self) -> Impacts:
        self._require("particles" in self.findings, "particles")
        return Impacts(self._source)

    @cached_property
    def tissues(self) -> Tissues:
        self._require("tissues" in self.findings, "tissues")
        return Tissues(self._source)

    @cached_property
    def levels(self) -> Levels:
        self._require("detail" in self.findings, "detail levels")
        return Levels(self._source)

    @cached_property
    def detail(self) -> LevelSummary | None:
        """Each change of level, with its pop. None if the scene has no `detail`."""
        return from_json(LevelSummary, self.findings["detail"]) if "detail" in self.findings else None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.findings["warnings"])

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """The long gaps and teleports that the run met, in order."""
        return tuple(from_json(Event, each) for each in self.findings.get("events", ()))

    @cached_property
    def frames(self) -> Frames | None:
        """None unless frames drove the run."""
        account = self.findings.get("frames")
        return from_json(Frames, account) if account else None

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
        self._require(
            bool(self.findings["summary"]) or "vr" in self.findings or has_bulk(self.findings),
            "points or VR body, nor anything else with a ledger. See `rig` for its chains",
        )
        ledgers = self.findings["conservation"]
        ledgers = ledgers | {"closes": ledgers["closes"] and are_balanced(self.findings)}
        if "vr" in self.findings:
            of_vr = self.findings["vr"]["ledger"]
            ledgers = ledgers | {"vr": of_vr, "closes": ledgers["closes"] and of_vr["closes"]}
        return from_json(Conservation, self.findings | ledgers | {"trajectory": "simulated", "plants": []})

    def _plants(self) -> dict[str, dict[str, Any]]:
        """A shared plant is named after its first point. Here each point has it under its own name."""
        plants = {
            point["name"]: self.findings["plants"][point["plant"]] for point in self.findings["summary"]
        }
        return {name: each | {"plant": each["plant"] | {"name": name}} for name, each in plants.items()}

    def save(self, path: Path) -> None:
        """Write the run file, atomically. It is the file that `softsim run -o` writes, byte for byte."""
        self._source.save(path)

    def to_xarray(self) -> xarray.Dataset:
        """The /points group, with `time` and `hash`. It shares this run's memory, or reads lazily.

        Other arrays are named after their groups, as in `chains_position_m`, `clipping_tail_m`, `vr_lag_m`
        and `vr_events_kind`.
        """
        return self._source.to_xarray()

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *exception: object) -> None:
        """A run holds no file open, so there is nothing to close."""

    def __repr__(self) -> str:
        found = self.findings
        source = found["source"]["name"] if found["source"] else "still anchors"
        parts = [f"{len(found['summary'])} points"] * bool(found["summary"])
        parts += [counted(len(found["rig"]["chains"]), "chain")] if "rig" in found else []
        parts += ["a VR body"] * ("vr" in found)
        parts += [counted(found["particles"]["count"], "particle")] if "particles" in found else []
        parts += [counted(len(found["tissues"]), "tissue")] if "tissues" in found else []
        return (
            f"<Run: {found['scene']} on {source}, {', '.join(parts)}, "
            f"{found['ticks']} ticks at {found['rate_hz']:g} Hz>"
        )
