"""The ringdown probe. docs/ringdown.md gives its method and the meaning of each field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from softsim import _core
from softsim._arguments import Branches, Scene, Signal, for_core
from softsim._chain_probes import ChainRingdown
from softsim._results import Measured as Measured
from softsim._results import Mode as Mode
from softsim._results import Plant, Plottable, Reals, Samples, SignalSource, Words, from_report
from softsim._rig import OfChains
from softsim._tissue_probes import TissueRingdown


@dataclass(frozen=True)
class SignalMode(Measured):
    amplitude: float


@dataclass(frozen=True)
class Branch:
    """One side of a motion whose sides differ."""

    side: str
    status: str
    predicted: Mode | None
    measured: Measured | None
    residual: float | None


@dataclass(frozen=True)
class CrossChecks:
    zero_crossing_hz: float | None
    log_decrement_zeta: float | None
    half_period_above_s: float | None
    half_period_below_s: float | None
    agree: bool | None


@dataclass(frozen=True)
class Trial:
    """One release or kick, and the motion after it."""

    protocol: str
    side: str
    amplitude_q8: int
    start_offset_q8: int
    start_velocity_q8: int
    offset_q8: Words = field(repr=False, compare=False)


@dataclass(frozen=True)
class MatchedTrial:
    """The same for a matched spring."""

    protocol: str
    side: str
    amplitude_m: float
    start_velocity_m_s: float
    offset_m: Reals = field(repr=False, compare=False)


@dataclass(frozen=True)
class AtAmplitude:
    amplitude_q8: int
    amplitude_m: float
    status: str
    measured: Measured | None


@dataclass(frozen=True)
class Window:
    """A few periods of a signal, fitted alone."""

    amplitude: float
    from_s: float
    status: str
    measured: Measured | None


@dataclass(frozen=True, kw_only=True)
class _Readings(Plottable):
    status: str
    method: str
    measured: Measured | None
    residual: float | None
    cross_checks: CrossChecks = field(repr=False)
    branches: tuple[Branch, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Ringdown(_Readings):
    """One axis. `measured` is None unless `status` is "ok". A run keeps no trials, nor their times."""

    plant: Plant = field(repr=False)
    axis: str
    predicted: Mode | None
    requested: Mode | None = None
    observed_settling_s: float | None = None
    trials: tuple[Trial, ...] = field(default=(), repr=False)
    matched_trials: tuple[MatchedTrial, ...] = field(default=(), repr=False)
    turned_off: tuple[str, ...] = ()
    amplitudes: tuple[AtAmplitude, ...] = field(default=(), repr=False)


@dataclass(frozen=True, kw_only=True)
class SignalRingdown(_Readings):
    """The decay in a recorded signal. `measured` is its strongest mode, or None unless `status` is "ok"."""

    signal: SignalSource = field(repr=False)
    samples: Samples = field(repr=False, compare=False)
    from_s: float
    to_s: float
    offset: float | None
    residual_rms: float | None
    modes: tuple[SignalMode, ...] = field(repr=False)
    amplitudes: tuple[Window, ...] = field(repr=False)


@overload
def ringdown(*, signal: Signal, **options: Any) -> SignalRingdown: ...
@overload
def ringdown(scene: None = None, *, signal: None = None, **options: Any) -> Ringdown: ...
@overload
def ringdown(scene: Scene, *, signal: None = None, **options: Any) -> Ringdown | OfChains: ...
def ringdown(  # type: ignore[misc]
    scene: Scene | None = None,
    *,
    part: str | None = None,
    preset: str | None = None,
    k: Branches | None = None,
    c: Branches | None = None,
    frequency_hz: float | None = None,
    zeta: float | None = None,
    clamp_units: int | None = None,
    axis: str | None = None,
    protocol: str | None = None,
    side: str | None = None,
    amplitude_q8: int | None = None,
    kick_q8: int | None = None,
    amplitudes: bool | Sequence[int] = False,
    signal: Signal | None = None,
    column: str | None = None,
    time_column: str | None = None,
    time_unit: str | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    modes: int | None = None,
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
) -> Ringdown | SignalRingdown | ChainRingdown | TissueRingdown:
    """The frequency and damping of one spring or one signal, with 95% intervals.

    Name a spring in one of four ways: `preset`, a region of the body; `k` and `c`, each one integer or
    four; `frequency_hz` and `zeta`; or `scene` and `part`. Where nothing can be measured, `measured` is
    None and `status` says why. A matched spring is measured with gravity, the clamp and sleep off.

    If the scene has only chains, or `part` names one, the result is a `ChainRingdown`. For a tissue it is
    a `TissueRingdown`, and of the arguments below only `axis` applies.

    Args:
        axis: "x", "y" (the default) or "z".
        protocol: "release" (the default) or "kick".
        side: "positive", "negative" or "both". By default positive, or both if the spring's sides differ.
        amplitude_q8: The size of the first swing. By default 90% of the clamp, or 50 mm if matched.
        kick_q8: Kick with this speed instead.
        amplitudes: True, or a list in Q8, to measure against amplitude too.
        signal: In place of a spring, the path of a table, or a pair of arrays: times in seconds, and values.
        column: The table's column of values, if it has several.
        time_column: Its column of times, or of ticks at `rate_hz`.
        time_unit: "s", "ms", "us" or "ns", if the column's name does not say.
        from_s: Fit from this time. By default the free decay is found.
        to_s: Fit up to this time.
        modes: How many the signal has, up to 4. By default, as many as stand out.
    """
    text = _core.ringdown(for_core(locals()))
    return (
        from_report(Ringdown, text, chains=ChainRingdown, tissue=TissueRingdown)
        if signal is None
        else from_report(SignalRingdown, text)
    )
