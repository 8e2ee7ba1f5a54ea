"""Figures and springs in words, alike in the plots and in the report."""

import math

from softsim._results import Plant, counted
from softsim._ringdown import Measured, Mode

Q8_PER_UNIT = 256


def mm_per_q8(plant: Plant) -> float:
    return 1000 * plant.unit_m / Q8_PER_UNIT


def clamp_mm(plant: Plant) -> float:
    return 1000 * plant.unit_m * plant.clamp_units


def share(value: float) -> str:
    """As a percentage, which is 0% or 100% only if it is exactly that."""
    if 0 < value < 0.0001:
        return "under 0.01%"
    return "over 99.99%" if 0.9999 < value < 1 else f"{value:.2%}"


def coefficients(plant: Plant) -> str:
    """Four values, where they differ, are for x, y above the anchor, y below it, and z."""
    k, c = (", ".join(map(str, each if len(set(each)) > 1 else each[:1])) for each in (plant.k, plant.c))
    snap = "" if plant.snap else "; no snap"
    rate = f"{plant.rate_hz:g}\N{NO-BREAK SPACE}Hz"
    return f"K {k}; C {c}; clamp {counted(plant.clamp_units, 'unit')}; {rate}{snap}"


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
    digits = min(7, max(0, 1 - math.floor(math.log10(max(high - low, 1e-7)))))
    middle, first, last = (f"{round(each, digits) + 0.0:.{digits}f}" for each in (value, low, high))
    return f"{middle} ({first} to {last})"
