"""How long a pair may move before its parts could meet (spec 17.5)."""

from itertools import product
from math import sqrt
from typing import NamedTuple

from .affine import at, frame
from .colliders import Placed
from .geometry import Vec3, add, cross, dot3, length, scale, subtract
from .groups import GROUND, Ground
from .pairs import SKIN, SLOP, Pair
from .rigid import Piece
from .shapes import Shape, is_long, nearest

_ADVANCES = 24
_NO_ROOM = 1e-6


class _Flown(NamedTuple):
    """A part and its group, after some time."""

    placed: Placed
    centre: Vec3
    velocity: Vec3
    sweep: Vec3

    def rate_and_whirl(self, e: Vec3, n: Vec3) -> tuple[float, float]:
        r = subtract(e, self.centre)
        return dot3(n, add(self.velocity, cross(self.sweep, r))), dot3(self.sweep, self.sweep) * length(r)


def impact(pair: Pair, limit: float, left: float) -> float:
    """For a live pair that has not moved since the pass began, and groups that have found their sweeps."""
    group_a, group_b, gap = pair.group_a, pair.group_b, pair.nearest().gap
    least = min(gap, 0.0) - SLOP if gap < SKIN else 0.0
    if gap - least > (group_a.speed(pair.a, left) + group_b.speed(pair.b, left)) * limit:
        return limit
    t = 0.0
    for _ in range(_ADVANCES):
        a, b = _fly(pair.a, pair.shape_a, group_a, t), _fly(pair.b, pair.shape_b, group_b, t)
        _, p, gap, n, k = nearest(a.placed, b.placed)
        room = gap - least
        if room < _NO_ROOM:
            return t
        falling = max(dot3(n, subtract(group_b.fall, group_a.fall)), 0.0)
        of_a = [(*a.rate_and_whirl(e, n), max(dot3(n, subtract(e, p)), 0.0)) for e in _corners(a.placed)]
        corners = [k] if group_b is GROUND else _corners(b.placed)
        of_b = [(*b.rate_and_whirl(e, n), max(dot3(n, subtract(k, e)), 0.0)) for e in corners]
        step = limit
        for (rate_a, whirl_a, rise_a), (rate_b, whirl_b, rise_b) in product(of_a, of_b):
            d, closing = (room + rise_a) + rise_b, rate_b - rate_a
            divisor = closing + sqrt(closing * closing + (2 * ((falling + whirl_a) + whirl_b)) * d)
            if divisor > 0:
                step = min(step, (2 * d) / divisor)
        t = t + step
        if not t < limit:
            return limit
    return t


def _fly(piece: Piece, shape: Shape, group: Ground, t: float) -> _Flown:
    centre, velocity = group.flight(t)
    if group is GROUND:
        return _Flown(piece.placed(shape), centre, velocity, group.sweep)
    x, q = group.pose_after(piece, t, centre)
    return _Flown(shape.place(frame(q, x)), centre, velocity, group.sweep)


def _corners(body: Placed) -> list[Vec3]:
    if body.collider.shape != "box":
        return [body.a, body.b] if is_long(body) else [body.a]
    x, y, z = body.collider.size_m
    return [at(body.axes, scale(corner, 0.5)) for corner in product((-x, x), (-y, y), (-z, z))]
