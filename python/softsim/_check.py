"""The gate. docs/check.md lists the metrics and their default limits."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from softsim import _core
from softsim._arguments import Path, Scene
from softsim._bulk import LevelSummary, ParticleSummary, TissueSummary
from softsim._results import Plottable, from_report
from softsim._rig import Rig
from softsim._trace import TraceLike, for_core_with_trace
from softsim._vr import VrBody

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


@dataclass(frozen=True)
class Outcome:
    """One metric of one point, or of the chain or the part of a VR body that `point` names.

    `status` is "passed", "failed", "waived", or "error" if it has no value.
    """

    name: str
    point: str
    metric: str
    axis: str | None
    status: str
    value: float | bool | None
    limit: list[float | None] | bool
    detail: str
    reason: str | None


@dataclass(frozen=True)
class StaleWaiver:
    check: str
    reason: str
    cause: str


@dataclass(frozen=True)
class Check(Plottable):
    """True only if it `passed`: nothing missed its limit without a waiver, or went unmeasured.

    `rig` is None unless the scene has chains, and `vr` unless it has a VR body. `particles`, `tissues`
    and `detail` are likewise empty without theirs.
    """

    passed: bool
    scene: str
    source: dict[str, Any] | None = field(repr=False)
    counts: dict[str, int]
    checks: tuple[Outcome, ...] = field(repr=False)
    stale_waivers: tuple[StaleWaiver, ...]
    warnings: tuple[str, ...]
    rig: Rig | None = field(default=None, repr=False)
    vr: VrBody | None = field(default=None, repr=False)
    particles: ParticleSummary | None = field(default=None, repr=False)
    tissues: tuple[TissueSummary, ...] = field(default=(), repr=False)
    detail: LevelSummary | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.passed


def check(
    scene: Scene,
    trace: TraceLike | None = None,
    *,
    junit: Path | None = None,
    max_states: int | None = None,
    search: int | None = None,
    ticks: int | None = None,
    animation: Path | None = None,
    follow: str | None = None,
    anchor: str | None = None,
    solver: str | None = None,
    substeps: int | str | None = None,
    rounding: str | None = None,
    gravity_m_s2: float | None = None,
    air_drag_per_s: float | None = None,
    speed_cap_m_s: float | None = None,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    profile: str | None = None,
    scale: float | None = None,
    force_n: float | None = None,
    torque_n_m: float | None = None,
    steering: str | None = None,
    hand_frequency_hz: float | None = None,
    hand_zeta: float | None = None,
    threads: int = 0,
    kernel: str = "auto",
    **reading: Unpack[Reading],
) -> Check:
    """Run every probe that applies against the scene's limits.

    `junit` is a file to write the report to as well. `max_states` and `search` are as for `deadzone`, and
    the rest as for `run`. With neither `trace` nor `ticks`, a synthetic trace drives the scene.
    """
    return from_report(Check, _core.check(for_core_with_trace(locals())))
