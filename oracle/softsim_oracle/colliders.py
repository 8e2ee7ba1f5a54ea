"""Colliders: their keys, their places, and how far a ball is from one (spec 13.1, 13.3, 15.4)."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from . import affine
from .affine import TINY_SQUARE, UP, WORLD, Frame, add_scaled, at, carry, clamp, unit
from .arithmetic import quotient
from .document import Node
from .geometry import ORIGIN, Vec3, dot3, length, scale, subtract
from .nodes import Tree, quaternion
from .parts import filled_name, vector

Meeting = tuple[float, Vec3, Vec3]  # The gap, the normal and the witness.

_BISECTIONS = 24
_SHAPE_KEYS = {
    "sphere": ("radius_m", "inside"),
    "capsule": ("radius_m", "inside", "tail_m"),
    "plane": ("normal",),
    "box": ("size_m", "rotation"),
}


@dataclass(frozen=True, slots=True)
class Collider:
    """A key that its shape lacks is zero or false."""

    name: str
    node: int | None
    shape: str
    offset_m: Vec3
    friction: float
    radius_m: float
    inside: bool
    tail_m: Vec3
    normal: Vec3
    size_m: Vec3
    axes: Frame  # A box's E.


def parse_collider(item: Node, tree: Tree | None) -> Collider:
    """With no `tree` it is a wall (spec 18.1), which has no node and no friction."""
    shape = item.member("shape").choice(*_SHAPE_KEYS)
    of_a_rig = () if tree is None else ("node", "friction")
    keys = item.members(("name", "shape", "offset_m", *of_a_rig, *_SHAPE_KEYS[shape]))
    node = None if tree is None else tree.find_or_world(keys["node"])
    tail, normal, size = (
        vector(keys[key]) if key in keys else ORIGIN for key in ("tail_m", "normal", "size_m")
    )
    if shape == "plane" and normal == ORIGIN:
        keys["normal"].reject("must not be zero")
    if min(size) < 0:
        keys["size_m"].reject("must have no negative component")
    if shape == "box" and node is not None:
        keys["node"].reject("must be null for a box")
    return Collider(
        name=filled_name(keys["name"]),
        node=node,
        shape=shape,
        offset_m=vector(keys["offset_m"]),
        friction=keys["friction"].real(0, 1e6) if "friction" in keys else 0.0,
        radius_m=keys["radius_m"].real(0, 1e6) if "radius_m" in keys else 0.0,
        inside="inside" in keys and keys["inside"].boolean(),
        tail_m=tail,
        normal=normal,
        size_m=size,
        axes=affine.frame(quaternion(keys["rotation"])) if "rotation" in keys else WORLD,
    )


class Placed(NamedTuple):
    """A collider in the world. Made by `place` or `place_at`."""

    collider: Collider
    a: Vec3
    b: Vec3
    normal: Vec3  # A plane's N.
    span: Vec3  # B - A.
    per_square: float  # A capsule's w.
    axes: Frame  # A box's E.

    def core(self, p: Vec3) -> Vec3:
        """The nearest point on the axis of a sphere or a capsule."""
        if self.collider.shape == "sphere":
            return self.a
        share = clamp(dot3(subtract(p, self.a), self.span) * self.per_square, 0.0, 1.0)
        return add_scaled(self.a, self.span, share)

    def meet(self, p: Vec3, r: float) -> Meeting:
        collider = self.collider
        if collider.shape == "plane":
            distance, n = dot3(subtract(p, self.a), self.normal), self.normal
        elif collider.shape == "box":
            distance, n = _from_box(collider.size_m, self.axes, subtract(p, self.a))
        else:
            core = self.core(p)
            v = subtract(p, core)
            if collider.inside:
                return (collider.radius_m - length(v)) - r, scale(unit(v, UP), -1.0), core
            return (length(v) - collider.radius_m) - r, unit(v, UP), core
        return distance - r, n, subtract(p, scale(n, distance))

    def nearest_on_shaft(self, start: Vec3, s: Vec3) -> float:
        """The t, from 0 to 1, at which `start + s * t` is nearest. It is not for a plane."""
        return self._bisect(start, s) if self.collider.shape == "box" else self._nearest_to_core(start, s)

    def _bisect(self, start: Vec3, s: Vec3) -> float:
        size, axes, middle = self.collider.size_m, self.axes, self.a
        low, high = 0.0, 1.0
        for _ in range(_BISECTIONS):
            t = (low + high) * 0.5
            if dot3(_from_box(size, axes, subtract(add_scaled(start, s, t), middle))[1], s) < 0:
                low = t
            else:
                high = t
        return t

    def _nearest_to_core(self, start: Vec3, s: Vec3) -> float:
        v, w = self.span, subtract(start, self.a)
        ss, sv, vv = dot3(s, s), dot3(s, v), dot3(v, v)
        skew, t0 = ss * vv - sv * sv, 0.0
        if skew > (ss * vv) * 1e-12:
            t0 = clamp((sv * dot3(v, w) - vv * dot3(s, w)) / skew, 0.0, 1.0)
        return clamp(quotient(dot3(subtract(self.core(add_scaled(start, s, t0)), start), s), ss), 0.0, 1.0)


def place(collider: Collider, world: Frame, profile: str | None) -> Placed:
    """`world` is the frame of its node."""
    a = b = at(world, collider.offset_m)
    normal = ORIGIN
    if collider.shape == "capsule":
        b = at(world, collider.tail_m)
    elif collider.shape == "plane" and profile == "univrm":
        normal = unit(carry(world, collider.normal), UP)
    elif collider.shape == "plane":
        turned = carry(affine.cofactors(world), collider.normal)
        normal = unit(scale(turned, quotient(1.0, affine.det(world))), UP)
    return place_at(collider, a, b, normal, collider.axes)


def place_at(collider: Collider, a: Vec3, b: Vec3, normal: Vec3, axes: Frame) -> Placed:
    span = subtract(b, a)
    squared = dot3(span, span)
    return Placed(collider, a, b, normal, span, 1 / squared if squared > TINY_SQUARE else 0.0, axes)


def _from_box(size: Vec3, axes: Frame, offset: Vec3) -> tuple[float, Vec3]:
    """D and the normal, for a point at `offset` from the box's middle. Written out, for bisection's sake."""
    qx, qy, qz = affine.project(axes, offset)
    ox, oy, oz = abs(qx) - size[0] * 0.5, abs(qy) - size[1] * 0.5, abs(qz) - size[2] * 0.5
    sx, sy, sz = -1.0 if qx < 0 else 1.0, -1.0 if qy < 0 else 1.0, -1.0 if qz < 0 else 1.0
    x, y, z = sx * (0.0 if ox < 0 else ox), sy * (0.0 if oy < 0 else oy), sz * (0.0 if oz < 0 else oz)
    if (squared := (x * x + y * y) + z * z) > TINY_SQUARE:
        distance = sqrt(squared)
        f = 1 / distance
        return distance, carry(axes, (x * f, y * f, z * f))
    over, m = ox, (sx, 0.0, 0.0)
    if oy > over:
        over, m = oy, (0.0, sy, 0.0)
    if oz > over:
        over, m = oz, (0.0, 0.0, sz)
    return over, carry(axes, m)
