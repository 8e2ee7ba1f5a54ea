"""A scene at many tick rates. docs/rates.md gives the method and the meaning of each field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from softsim import _core
from softsim._arguments import Path, Scene
from softsim._chain_probes import ChainRates
from softsim._results import Mode, Plottable, from_report
from softsim._rig import OfChains
from softsim._trace import TraceLike, for_core_with_trace

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


@dataclass(frozen=True)
class Delivered:
    """A ringdown on y."""

    status: str
    predicted: Mode | None
    measured: Mode | None


@dataclass(frozen=True, kw_only=True)
class _Errors:
    """Each is None if the run was refused."""

    error_share: float | None
    rms_error_m: float | None
    peak_error_m: float | None
    peak_acceleration_m_s2: float | None
    clamp_share: float | None


@dataclass(frozen=True, kw_only=True)
class PointAtSetting(_Errors):
    name: str
    cap_ticks: int
    delivered: Delivered


@dataclass(frozen=True, kw_only=True)
class Setting(_Errors):
    """One rate and one count. Its errors are the worst of its points'. `cost_ns` is by the clock."""

    rate_hz: float
    substeps: int
    substeps_per_s: float
    kick_shift_s: float
    status: str
    refusal: str | None
    within: bool
    cost_ns: float | None = field(compare=False)
    points: tuple[PointAtSetting, ...] = field(repr=False)


@dataclass(frozen=True)
class ReferencePoint:
    name: str
    swing_m: float
    own_error_m: float


@dataclass(frozen=True)
class Reference:
    rate_hz: float
    points: tuple[ReferencePoint, ...]


@dataclass(frozen=True)
class Order:
    """Of convergence, with one of `substeps` and `rate_hz` held."""

    order: float | None
    substeps: int | None = None
    rate_hz: float | None = None


@dataclass(frozen=True)
class Rates(Plottable):
    """True only if some setting is within the tolerance. `cheapest` is an index in `settings`."""

    passed: bool
    scene: str
    source: dict[str, Any] | None = field(repr=False)
    duration_s: float
    tolerance: float | None
    tolerance_m: float | None
    cheapest: int | None
    reference: Reference = field(repr=False)
    order_by_substeps: tuple[Order, ...] = field(repr=False)
    order_by_rate: tuple[Order, ...] = field(repr=False)
    settings: tuple[Setting, ...] = field(repr=False)
    warnings: tuple[str, ...]

    @property
    def best(self) -> Setting | None:
        """The cheapest setting itself."""
        return None if self.cheapest is None else self.settings[self.cheapest]

    def __bool__(self) -> bool:
        return self.passed


def rates(
    scene: Scene,
    trace: TraceLike | None = None,
    *,
    part: str | None = None,
    rates_hz: float | Sequence[float] = (),
    substeps: int | Sequence[int] = (),
    tolerance: float | None = None,
    tolerance_m: float | None = None,
    ticks: int | None = None,
    animation: Path | None = None,
    follow: str | None = None,
    anchor: str | None = None,
    solver: str | None = None,
    rounding: str | None = None,
    gravity_m_s2: float | None = None,
    air_drag_per_s: float | None = None,
    speed_cap_m_s: float | None = None,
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
) -> Rates | OfChains:
    """Run a scene at each tick rate and count of sub-steps, against a reference, and name the cheapest.

    The other arguments are those of `run`. With neither `trace` nor `ticks`, a synthetic trace drives it.

    If the scene has only chains, or `part` names one, the result is a `ChainRates`: how much each swing
    changes with the rate, against the tolerance.

    Args:
        part: Try this point or chain alone.
        rates_hz: By default eight, from 30 to 240.
        substeps: By default 1, 2, 4, 8 and 16.
        tolerance: Of each point's RMS error, as a share of its swing. By default 0.05.
        tolerance_m: The same in metres, in its place.
    """
    arguments = for_core_with_trace(locals())
    arguments["rates_hz"] = np.ravel(rates_hz).tolist()
    arguments["substep_counts"] = np.ravel(arguments.pop("substeps")).tolist()
    return from_report(Rates, _core.rates(arguments), chains=ChainRates)
