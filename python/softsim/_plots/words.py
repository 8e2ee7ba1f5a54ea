"""Figures and springs in words, alike in the plots and in the report."""

import math
from collections.abc import Sequence

from softsim._results import Plant, counted
from softsim._ringdown import Measured, Mode

Q8_PER_UNIT = 256


def mm_per_q8(plant: Plant) -> float:
    return 1000 * plant.unit_m / Q8_PER_UNIT


def clamp_q8(plant: Plant) -> int:
    """Of a q8 spring."""
    return Q8_PER_UNIT * (plant.clamp_units or 0)


def clamp_mm(plant: Plant) -> float | None:
    """None if it has no clamp."""
    if plant.clamp_units is not None:
        return 1000 * plant.unit_m * plant.clamp_units
    return None if plant.clamp_m is None else 1000 * plant.clamp_m


def share(value: float) -> str:
    """As a percentage, which is 0% or 100% only if it is exactly that."""
    if 0 < value < 0.0001:
        return "under 0.01%"
    return "over 99.99%" if 0.9999 < value < 1 else f"{value:.2%}"


def coefficients(plant: Plant) -> str:
    """Four values, where they differ, are for x, y above the anchor, y below it, and z."""

    def listed(values: Sequence[float]) -> str:
        return ", ".join(f"{each:.4g}" for each in (values if len(set(values)) > 1 else values[:1]))

    if plant.clamp_units is None:
        parts = [f"matched: {listed(plant.frequency_hz)}\N{NO-BREAK SPACE}Hz", f"ζ {listed(plant.zeta)}"]
        parts += [f"air drag {listed(plant.air_drag_per_s)}/s"] * any(plant.air_drag_per_s)
        parts.append("no clamp" if plant.clamp_m is None else f"clamp {1000 * plant.clamp_m:.4g} mm")
    else:
        parts = [
            f"K {listed(plant.k)}",
            f"C {listed(plant.c)}",
            f"clamp {counted(plant.clamp_units, 'unit')}",
        ]
    parts.append(f"{'ticks at ' * (plant.clamp_units is None)}{plant.rate_hz:g}\N{NO-BREAK SPACE}Hz")
    if plant.substeps > 1:
        parts[-1] += (
            f" in {plant.substeps} sub-steps"
            if plant.clamp_units is None
            else f" (one of {plant.substeps} sub-steps)"
        )
    parts += ["no snap"] * (not plant.snap) + ["rounding away"] * (plant.rounding == "away")
    return "; ".join(parts)


def figure_of(mode: Mode | None, name: str) -> str:
    """One field of a mode. If it was measured, with its 95% interval, to the digits that this warrants."""
    if mode is None:
        return "-"
    value: float = getattr(mode, name)
    if not isinstance(mode, Measured):
        return f"{value:.4g}"
    low, high = mode.intervals[name]
    if low is None or high is None:
        return f"{value:.4g} (no bound)"
    if high - low < 1e-6:
        return f"{round(value, 6) + 0.0:.6f} (within 1e-6)"
    digits = min(7, max(0, 1 - math.floor(math.log10(max(high - low, 1e-7)))))
    middle, first, last = (f"{round(each, digits) + 0.0:.{digits}f}" for each in (value, low, high))
    return f"{middle} ({first} to {last})"
