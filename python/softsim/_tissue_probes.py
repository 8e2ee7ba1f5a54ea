"""What `ringdown` and `tune` give for a tissue. docs/tissue.md explains each field."""

from dataclasses import dataclass, field
from typing import Any

from softsim._results import Measured, Mode, Plottable, Reals


@dataclass(frozen=True)
class TissueMode(Mode):
    """`mass_share` is the share of the mass that a shake along x, y or z sets going in it."""

    mass_share: tuple[float, ...]


@dataclass(frozen=True)
class TissueTrial:
    """One kick. It has an `amplitude_m` among `amplitudes`, and `substeps` among `refinements`."""

    status: str
    natural_hz: float | None
    damped_hz: float | None
    zeta: float | None
    frequency_error: float | None
    amplitude_m: float | None = None
    substeps: int | None = None


@dataclass(frozen=True)
class Band:
    least: float | None
    most: float | None
    within: bool


@dataclass(frozen=True, eq=False)
class Curve:
    """The centre of mass after the smallest kick."""

    time_s: Reals
    offset_m: Reals


@dataclass(frozen=True)
class TissueRingdown(Plottable):
    """A tissue at its linear limit, beside its mesh's modes. `measured` is None unless `status` is "ok"."""

    tissue: dict[str, Any] = field(repr=False)
    rate_hz: float
    axis: str
    mass_kg: float
    status: str
    predicted: Mode | None
    measured: Measured | None
    frequency_error: float | None
    bands: dict[str, Band] = field(repr=False)
    modes: tuple[TissueMode, ...] = field(repr=False)
    amplitudes: tuple[TissueTrial, ...] = field(repr=False)
    refinements: tuple[TissueTrial, ...] = field(repr=False)
    curve: Curve = field(repr=False)
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class StandInError:
    """How far a spring is from the tissue on one recording. `error_share` is over `rms_offset_m`."""

    source: dict[str, Any] | None = field(repr=False)
    from_s: float
    to_s: float
    rms_offset_m: float
    rms_error_m: float
    peak_error_m: float
    error_share: float
    tip_rms_error_m: float
    tip_peak_error_m: float


@dataclass(frozen=True)
class TissueTuning:
    """The spring that best stands in for a tissue. `test` is its error on motion that it was not fitted to.

    It is True unless the tissue turned inside out. `spring` goes among a scene's `detail` springs,
    `point` among its points, and `scene` is a whole one.
    """

    passed: bool
    tissue: dict[str, Any] = field(repr=False)
    rate_hz: float
    spring: dict[str, Any]
    estimate: dict[str, Any] = field(repr=False)
    tip_gain: tuple[float, ...]
    fit: StandInError
    test: StandInError
    estimate_test: StandInError = field(repr=False)
    point: dict[str, Any] = field(repr=False)
    scene: dict[str, Any] = field(repr=False)
    warnings: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.passed
