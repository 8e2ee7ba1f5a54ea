"""The adaptive count of sub-steps (spec 11.3)."""

from collections.abc import Iterable
from math import ceil, sqrt

from .geometry import ORIGIN, dot3, scale
from .matched import MatchedMass
from .path import Curve, at
from .q8_mass import Q8Mass
from .scene import Adaptive


def adaptive_count(rule: Adaptive, askers: Iterable[tuple[Q8Mass | MatchedMass, Curve]]) -> int:
    """Given each point that asks for it, after the reseats and the kicks, with its tracker's curve."""
    active, greatest = 0, 0.0
    for mass, curve in askers:
        if curve.still and mass.at_rest():
            continue
        active += 1
        carried = scale(at(curve.end.slope, mass.point.offset_m or ORIGIN), curve.h)
        for move in carried, mass.own_move(curve.h):
            if (squared := dot3(move, move)) > greatest:  # Never true of NaN.
                greatest = squared
    if not active:
        return rule.min
    wanted = ceil(min(sqrt(greatest) / rule.travel_m, rule.max))
    return max(rule.min, min(wanted, rule.budget // active))
