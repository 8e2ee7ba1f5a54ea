"""The response probe. docs/response.md gives its method and the meaning of each field."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from softsim import _core
from softsim._arguments import Branches, Path, Scene
from softsim._results import Plant, Plottable, Reals, from_report
from softsim._trace import TraceLike, for_core_with_trace

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


@dataclass(frozen=True)
class Transfer:
    gain: float
    phase_rad: float
    offset_gain: float


@dataclass(frozen=True)
class AtFrequency:
    frequency_hz: float
    status: str
    predicted: Transfer | None
    measured: Transfer | None
    amplitude_q8: int
    clamp_share: float


@dataclass(frozen=True)
class Resonance:
    axis: str
    frequency_hz: float
    amplitude_m: float
    gain: float
    share: float


@dataclass(frozen=True, eq=False)
class Spectrum:
    """By axis, the anchor's amplitude at each multiple of `step_hz`."""

    step_hz: float
    segment_s: float
    amplitude_m: dict[str, Reals] = field(repr=False)


@dataclass(frozen=True)
class OnRecording:
    source: dict[str, Any] = field(repr=False)
    follow: str
    resonances: tuple[Resonance, ...]
    peak_to_peak_m: tuple[float, ...]
    clamp_share: float
    excursion_ratios: dict[str, float | None]
    spectrum: Spectrum = field(repr=False)


@dataclass(frozen=True)
class Response(Plottable):
    """Gain and phase against frequency on one axis. `resonates` and `recording` are None without a trace."""

    plant: Plant = field(repr=False)
    axis: str
    stable: bool
    peak: AtFrequency | None
    frequencies: tuple[AtFrequency, ...] = field(repr=False)
    drive_hz: float
    excursion_ratios: dict[str, float | None]
    resonates: bool | None
    recording: OnRecording | None = field(repr=False)
    warnings: tuple[str, ...]


def response(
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
    min_hz: float | None = None,
    max_hz: float | None = None,
    steps: int | None = None,
    amplitude_q8: int | None = None,
    drive_hz: float | None = None,
    trace: TraceLike | None = None,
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
    **reading: Unpack[Reading],
) -> Response:
    """One spring's gain and phase against drive frequency, measured and predicted.

    Name the spring as for `ringdown`, and describe the trace as for `run`.

    Args:
        min_hz: The lowest frequency.
        max_hz: The highest.
        steps: How many frequencies, in equal ratios. By default 61.
        amplitude_q8: Of the anchor. By default, what swings the point half way to its clamp.
        drive_hz: Compare the axes' excursions at this frequency. By default 2.5.
        trace: A recording. If the spring resonates with it, that is a warning.
    """
    return from_report(Response, _core.response(for_core_with_trace(locals())))
