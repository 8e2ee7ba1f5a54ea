"""The detail probe. docs/detail.md gives its method and the meaning of each field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from softsim import _core
from softsim._arguments import Path, Scene
from softsim._bulk import LevelSummary
from softsim._results import Plottable, from_report
from softsim._trace import TraceLike, for_core_with_trace

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


@dataclass(frozen=True)
class PartCost:
    """In a tick at the level "fine"."""

    name: str
    joints: int
    checks: int


@dataclass(frozen=True)
class LevelTrial:
    """One part at one level, with the others fine. `time_share` is of the whole scene's tick."""

    part: str
    level: str
    joints: int
    checks: int
    time_share: float
    error_rms_m: float
    error_peak_m: float
    pop_rms_m: float | None
    pop_peak_m: float | None


@dataclass(frozen=True, kw_only=True)
class _Errors:
    """From the same parts at the level "fine": as lengths, and as angles at the observer."""

    error_rms_m: float | None
    error_peak_m: float | None
    error_rms_rad: float | None
    error_peak_rad: float | None


@dataclass(frozen=True, kw_only=True)
class CrowdLevel(_Errors):
    level: str
    mean_count: float


@dataclass(frozen=True, kw_only=True)
class Crowd(_Errors):
    count: int
    spacing_m: float
    ticks: int
    fine_tick_s: float
    tick_s: float
    speedup: float
    peak_joints: int
    peak_checks: int
    changes: int
    pop_rms_m: float | None
    pop_peak_m: float | None
    pop_rms_rad: float | None
    pop_peak_rad: float | None
    levels: tuple[CrowdLevel, ...] = field(repr=False)


@dataclass(frozen=True)
class Detail(Plottable):
    """What cheaper levels save and cost. It has either `levels` or a `crowd`.

    `run` is of the scene's own events and policy, and is None if it has none.
    """

    scene: str
    source: dict[str, Any] | None = field(repr=False)
    ticks: int
    lead_in_ticks: int
    rate_hz: float
    settings: dict[str, Any] = field(repr=False)
    parts: tuple[PartCost, ...] = field(repr=False)
    fine_tick_s: float | None
    levels: tuple[LevelTrial, ...]
    run: LevelSummary | None
    crowd: Crowd | None
    warnings: tuple[str, ...]


def detail(
    scene: Scene,
    trace: TraceLike | None = None,
    *,
    distances_m: float | Sequence[float] | None = None,
    sizes_rad: float | Sequence[float] | None = None,
    hysteresis: float | None = None,
    budget_joints: int | None = None,
    budget_checks: int | None = None,
    crowd: int | None = None,
    spacing_m: float | None = None,
    duration_s: float | None = None,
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
    **reading: Unpack[Reading],
) -> Detail:
    """What each detail level saves in time, and costs in error and in visible pops.

    With neither `trace` nor `ticks`, a synthetic trace drives the scene. Other arguments are those of `run`.

    Args:
        distances_m: Up to three, past each of which a part drops a level.
        sizes_rad: The same as apparent sizes, from the largest.
        hysteresis: How far past one a part must be to change, as a share. By default 0.1.
        budget_joints: The most joints that all parts may step in a tick.
        budget_checks: The same for checks against colliders.
        crowd: Step this many copies under one policy, whose distances are by default 5, 10 and 20 m.
        spacing_m: Between a crowd's members. By default 1.5.
        duration_s: Of the recording that each member plays. By default 5.
    """
    arguments = for_core_with_trace(locals())
    for key in ("distances_m", "sizes_rad"):
        if arguments[key] is not None:
            arguments[key] = np.ravel(arguments[key]).tolist()
    return from_report(Detail, _core.detail(arguments))
