"""From a target to a spring. docs/tune.md gives the method and the meaning of each field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from softsim import _core
from softsim._arguments import Branches, Path, Scene, Signal
from softsim._chain_probes import ModelTuning
from softsim._results import Plant, from_report
from softsim._rig import OfChains
from softsim._tissue_probes import TissueTuning
from softsim._trace import TraceLike, for_core_with_trace
from softsim._vr import VrTuning

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


@dataclass(frozen=True)
class Goal:
    value: float
    least: float
    most: float


@dataclass(frozen=True)
class Delivery:
    """Each error is a share of the goal's value."""

    natural_hz: float
    zeta: float
    frequency_error: float
    zeta_error: float | None
    within: bool


@dataclass(frozen=True)
class TunedBranch:
    branch: str
    frequency_hz: Goal
    zeta: Goal
    predicted: Delivery | None
    measured: Delivery | None
    status: str | None


@dataclass(frozen=True)
class Judged:
    """`verdict` is that of `deadzone`, or "unstable"."""

    plant: Plant
    verdict: str


@dataclass(frozen=True)
class Tuning:
    """True only if a spring within the target was found. `point` and `scene` are None if none was at all.

    `point` goes among a scene's points, and `scene` is a whole one, ready for `run`.
    """

    passed: bool
    origin: dict[str, Any] = field(repr=False)
    rate_hz: float
    before: Judged | None = field(repr=False)
    after: Judged | None = field(repr=False)
    branches: tuple[TunedBranch, ...] = field(repr=False)
    point: dict[str, Any] | None
    scene: dict[str, Any] | None = field(repr=False)
    warnings: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.passed


def tune(
    scene: Scene | None = None,
    *,
    frequency_hz: float | Sequence[float] | None = None,
    zeta: float | Sequence[float] | None = None,
    band: str | None = None,
    part: str | None = None,
    preset: str | None = None,
    k: Branches | None = None,
    c: Branches | None = None,
    signal: Signal | None = None,
    column: str | None = None,
    time_column: str | None = None,
    trace: TraceLike | None = None,
    test: Path | None = None,
    marker: str | None = None,
    follow: str | None = None,
    tolerance: float | None = None,
    zeta_tolerance: float | None = None,
    to_rate_hz: float | None = None,
    to_scale: float | None = None,
    max_lag_m: float | None = None,
    percentile: float | None = None,
    clamp_units: int | None = None,
    solver: str | None = None,
    substeps: int | str | None = None,
    rounding: str | None = None,
    gravity_m_s2: float | None = None,
    air_drag_per_s: float | None = None,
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
    max_states: int | None = None,
    output: Path | None = None,
    **reading: Unpack[Reading],
) -> Tuning | OfChains:
    """Find the spring that delivers a target. A q8 one is stable, and proved to rest.

    The target is `frequency_hz` and `zeta`; a `band`; a decay in `signal`; a `marker` that hangs from
    `follow` in `trace`; or what a spring, named as for `ringdown`, delivers now. `solver`, `substeps`,
    `rounding` and `clamp_units` describe the result.

    If `scene` is a model's file, the result is a `ModelTuning`: the VRM values that best keep its look at
    `to_rate_hz` or `to_scale`, on `trace` or else on a synthetic one.

    With `max_lag_m`, it is a `VrTuning`: the least force budget with which a VR body's hands, or the hand or
    torso that `part` names, keep up with `trace`.

    For a tissue, it is a `TissueTuning`: the spring that best stands in for it on `trace`.

    Args:
        frequency_hz: One value, or the two ends of a range. It outranks any other source.
        zeta: Likewise.
        band: "soft_tissue".
        test: The recording on which a tissue's spring is tested. By default the second half of `trace`.
        tolerance: How far the frequency may be from one value, as a share. By default 0.03.
        zeta_tolerance: The same for `zeta`. By default 0.1.
        to_rate_hz: The result's ticks a second. By default `rate_hz`, or the spring's own.
        to_scale: The scale at which a model is to keep its look.
        max_lag_m: The most that they may lag.
        percentile: The share of ticks that must keep to that, in percent. By default 100.
        output: Write `scene` to this file too, if it is within the target. For a model, write a copy of it
            that differs only in the tuned values.
    """
    arguments = for_core_with_trace(locals())
    for name, key in (("frequency_hz", "target_hz"), ("zeta", "target_zeta")):
        if (given := arguments.pop(name)) is not None:
            arguments[key] = np.ravel(given).tolist()
    return from_report(
        Tuning, _core.tune(arguments), chains=ModelTuning, max_lag_m=VrTuning, tissue=TissueTuning
    )
