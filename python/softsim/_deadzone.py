"""The deadzone probe. docs/deadzone.md gives its method and the meaning of each field."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, overload

from softsim import _core
from softsim._arguments import Branches, Scene, Signal, for_core
from softsim._errors import InputError
from softsim._results import Plant, Plottable, Samples, SignalSource, Texts, Words, from_report


@dataclass(frozen=True)
class Cycle:
    period_ticks: int
    min_q8: int
    max_q8: int
    amplitude_q8: float
    amplitude_m: float
    start_offset_q8: int
    start_velocity_q8: int
    hits_clamp: bool


@dataclass(frozen=True)
class Widths:
    """The greatest offset and speed that round to no force. None where the coefficient is 0."""

    spring_above_q8: int | None
    spring_below_q8: int | None
    damper_above_q8: int | None
    damper_below_q8: int | None


@dataclass(frozen=True)
class RestTime:
    states: int
    restless_states: int
    worst_ticks: int
    start_offset_q8: int
    start_velocity_q8: int


@dataclass(frozen=True)
class RestlessKick:
    kick_q8: int
    period_ticks: int
    min_q8: int
    max_q8: int


@dataclass(frozen=True)
class Kicks:
    count: int
    restless: tuple[RestlessKick, ...] = field(repr=False)


@dataclass(frozen=True)
class AxisDeadzone:
    rests: bool
    verdict: str
    complete: bool
    dead_zone: Widths = field(repr=False)
    cycle_count: int
    cycles: tuple[Cycle, ...] = field(repr=False)
    stuck_count: int
    stuck_offsets_q8: tuple[int, ...] = field(repr=False)
    time_to_rest: RestTime | None = field(repr=False)
    kicks: Kicks | None = field(repr=False)


@dataclass(frozen=True)
class CoupledCycle:
    period_ticks: int
    min_q8: tuple[int, ...]
    max_q8: tuple[int, ...]
    start_offset_q8: tuple[int, ...]
    start_velocity_q8: tuple[int, ...]


@dataclass(frozen=True)
class CoupledSearch:
    seed: int
    starts: int
    unsettled_starts: int
    cycling_starts: int
    cycles: tuple[CoupledCycle, ...] = field(repr=False)


@dataclass(frozen=True)
class SleepTrials:
    trials: int
    slept: int
    worst_ticks: int
    start_m: float


@dataclass(frozen=True)
class Deadzone(Plottable):
    """`rests` is True only if that is proved for each axis, and no search on all three found otherwise.

    A matched spring has `sleep` in the place of `axes` and `coupled`, and rests if every trial fell asleep.
    """

    plant: Plant = field(repr=False)
    rests: bool
    verdict: str
    worst_time_to_rest_s: float | None
    axes: dict[str, AxisDeadzone]
    coupled: CoupledSearch | None
    warnings: tuple[str, ...] = ()
    sleep: SleepTrials | None = None

    def __bool__(self) -> bool:
        return self.rests


@dataclass(frozen=True)
class SignalDeadzone(Plottable):
    """How a recorded signal ends."""

    signal: SignalSource = field(repr=False)
    samples: Samples = field(repr=False, compare=False)
    rests: bool
    verdict: str
    motion: str
    from_s: float
    to_s: float
    rest: float
    offset: float
    amplitude: float
    noise_rms: float
    tolerance: float
    period_s: float | None
    period_samples: int | None
    warnings: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.rests


@dataclass(frozen=True, eq=False)
class Atlas(Plottable):
    """`verdicts` is (k, c)."""

    clamp_units: int
    snap: bool
    k: Words = field(repr=False)
    c: Words = field(repr=False)
    verdicts: Texts = field(repr=False)
    counts: dict[str, int]
    unstable_share: float
    rounding: str = "truncate"


@overload
def deadzone(*, signal: Signal, **options: Any) -> SignalDeadzone: ...
@overload
def deadzone(scene: Scene | None = None, *, signal: None = None, **options: Any) -> Deadzone: ...
def deadzone(  # type: ignore[misc]
    scene: Scene | None = None,
    *,
    part: str | None = None,
    preset: str | None = None,
    k: Branches | None = None,
    c: Branches | None = None,
    frequency_hz: float | None = None,
    zeta: float | None = None,
    clamp_units: int | None = None,
    max_states: int | None = None,
    timing: bool = True,
    kicks: int | None = None,
    search: int | None = None,
    search_seed: int | None = None,
    signal: Signal | None = None,
    column: str | None = None,
    time_column: str | None = None,
    time_unit: str | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    rest: float | None = None,
    tolerance: float | None = None,
    solver: str | None = None,
    substeps: int | str | None = None,
    rounding: str | None = None,
    gravity_m_s2: float | None = None,
    air_drag_per_s: float | None = None,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Deadzone | SignalDeadzone:
    """Whether one spring comes to rest from every state, or how one signal ends.

    Name the spring or the signal as for `ringdown`.

    Args:
        max_states: If an axis has more states that could lie on a cycle, its verdict may be "unproved".
        timing: Whether to find the worst time to rest, which takes far longer than the proof.
        kicks: Follow each kick from 1 to this, 600 by default, to its end.
        search: How many random starts to try on several axes at once. By default 1000.
        search_seed: Their seed.
        rest: Where the signal should end. By default 0.
        tolerance: How far from there still counts as rest.
    """
    text = _core.deadzone(for_core(locals()))
    return from_report(Deadzone, text) if signal is None else from_report(SignalDeadzone, text)


def _as_sweep(values: int | range | None, name: str) -> list[int] | None:
    if values is None:
        return None
    if isinstance(values, range):
        if not values:
            raise InputError(f"{name}: {values} is empty.")
        return [values[0], values[-1], values.step]
    if isinstance(values, int):
        return [values]
    raise TypeError(f"{name} must be a range or an integer, not {type(values).__name__}")


def atlas(
    k: int | range | None = None,
    c: int | range | None = None,
    *,
    clamp_units: int | None = None,
    snap: bool | None = None,
    rounding: str | None = None,
    max_states: int | None = None,
    threads: int = 0,
) -> Atlas:
    """Which pairs of K and C rest, cycle, stick or are unstable on one axis: `deadzone --atlas`.

    By default a coarse grid spans the caps, with a clamp of 2 units.
    """
    return from_report(
        Atlas, _core.atlas(for_core(locals() | {"k": _as_sweep(k, "k"), "c": _as_sweep(c, "c")}))
    )
