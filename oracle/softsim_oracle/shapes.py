"""The shape of a rigid part: its moments, its place, and how near it is to another (spec 17.1, 17.3)."""

from dataclasses import dataclass
from typing import NamedTuple

from .affine import UP, WORLD, Frame, add_scaled, carry, clamp, unit
from .arithmetic import quotient
from .colliders import Collider, Placed, place_at
from .geometry import ORIGIN, Vec3, add, dot3, length, scale, subtract

_FACING = 0.7  # The cosine between a box's axis and a normal, under which that axis bounds the spread.


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """Made by `round_shape`, `box_shape` or `plane_shape`."""

    collider: Collider  # What `meet` takes it for. A round part is a capsule only if it is long.
    length_m: float = 0.0
    axis: int = 1  # 0, 1 or 2 for x, y or z.

    @property
    def bound(self) -> float:
        """Spec 17.5."""
        return (length(self.collider.size_m) if self.collider.shape == "box" else self.length_m) * 0.5

    def moments(self, m: float) -> Vec3:
        if self.collider.shape == "box":
            x, y, z = self.collider.size_m
            return (y * y + z * z) * (m / 12), (x * x + z * z) * (m / 12), (x * x + y * y) * (m / 12)
        r, size = self.collider.radius_m, self.length_m
        s = size / (size + (4 * r) / 3)
        along = (m * (r * r)) * (0.5 * s + 0.4 * (1 - s))
        ends = (0.4 * (r * r) + (size * size) / 4) + 0.375 * (size * r)
        across = m * (s * ((size * size) / 12 + (r * r) / 4) + (1 - s) * ends)
        x, y, z = (along if axis == self.axis else across for axis in range(3))
        return x, y, z

    def against_obstacles(self) -> "Shape":
        """What a body is placed as, against an obstacle."""
        if self.collider.shape != "box":
            return self
        x, y, z = self.collider.size_m
        radius_m = min(x, z) * 0.5
        return round_shape(radius_m, max(y - 2 * radius_m, 0.0))

    def place(self, f: Frame) -> Placed:
        """`f` is the frame of its pose. A round part has `start`, `end` and s as A, B and the span."""
        collider, x = self.collider, f[3]
        if collider.shape == "box":
            return place_at(collider, x, x, ORIGIN, f)
        if collider.shape == "plane":
            return place_at(collider, x, x, unit(carry(f, collider.normal), UP), f)
        half = carry(f, scale(WORLD[self.axis], self.length_m * 0.5))
        return place_at(collider, subtract(x, half), add(x, half), ORIGIN, f)


def round_shape(radius_m: float, length_m: float = 0.0, axis: int = 1) -> Shape:
    return Shape(_collider("capsule" if length_m > 0 else "sphere", radius_m=radius_m), length_m, axis)


def box_shape(size_m: Vec3) -> Shape:
    return Shape(_collider("box", size_m=size_m))


def plane_shape(normal: Vec3) -> Shape:
    return Shape(_collider("plane", normal=normal))


def _collider(shape: str, radius_m: float = 0.0, normal: Vec3 = ORIGIN, size_m: Vec3 = ORIGIN) -> Collider:
    return Collider("", None, shape, ORIGIN, 0.0, radius_m, False, ORIGIN, normal, size_m, WORLD)


class Reading(NamedTuple):
    """What `meet` gives for the ball at `t` along a round part."""

    t: float
    p: Vec3
    gap: float
    normal: Vec3
    witness: Vec3


def is_long(part: Placed) -> bool:
    return part.collider.shape == "capsule"


def reading(a: Placed, b: Placed, t: float) -> Reading:
    """`a` is round, here and below."""
    p = add_scaled(a.a, a.span, t)
    return Reading(t, p, *b.meet(p, a.collider.radius_m))


def nearest(a: Placed, b: Placed) -> Reading:
    if not is_long(a):
        return reading(a, b, 0.0)
    if b.collider.shape == "plane":
        return reading(a, b, 1.0 if dot3(b.normal, a.span) < 0 else 0.0)
    return reading(a, b, b.nearest_on_shaft(a.a, a.span))


def spread(a: Placed, b: Placed, normal: Vec3) -> tuple[float, float]:
    """Two more values of t, for an `a` that is long. `normal` is that of `nearest`."""
    start, s = a.a, a.span
    if b.collider.shape == "plane":
        return 0.0, 1.0
    if b.collider.shape != "box":
        first, second = (
            clamp(quotient(dot3(subtract(e, start), s), dot3(s, s)), 0.0, 1.0) for e in (b.a, b.b)
        )
        return first, second
    low, high = 0.0, 1.0
    for e, size in zip(b.axes[:3], b.collider.size_m, strict=True):
        z, d = size * 0.5, dot3(e, s)
        if abs(dot3(e, normal)) < _FACING and abs(d) > 1e-12:
            o = dot3(e, subtract(start, b.a))
            t1, t2 = (-z - o) / d, (z - o) / d
            low, high = max(low, min(t1, t2)), min(high, max(t1, t2))
    return min(low, 1.0), max(high, 0.0)
