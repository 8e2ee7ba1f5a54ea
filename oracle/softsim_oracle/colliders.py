"""Colliders: their keys, their places, and how far a ball is from one (spec 13.1, 13.3, 15.4)."""

from dataclasses import dataclass
from typing import NamedTuple

from . import affine
from .affine import TINY_SQUARE, UP, WORLD, Frame, add_scaled, at, carry, clamp, quotient, unit
from .document import Node
from .geometry import ORIGIN, Vec3, dot3, length, scale, subtract
from .nodes import Tree, quaternion
from .parts import filled_name, vector

Meeting = tuple[float, Vec3, Vec3]  # The gap, the normal and the witness.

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


def parse_collider(item: Node, tree: Tree) -> Collider:
    shape = item.member("shape").choice(*_SHAPE_KEYS)
    keys = item.members(("name", "node", "shape", "offset_m", "friction", *_SHAPE_KEYS[shape]))
    node = tree.find_or_world(keys["node"])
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
        friction=keys["friction"].real(0, 1e6),
        radius_m=keys["radius_m"].real(0, 1e6) if "radius_m" in keys else 0.0,
        inside="inside" in keys and keys["inside"].boolean(),
        tail_m=tail,
        normal=normal,
        size_m=size,
        axes=affine.frame(quaternion(keys["rotation"])) if "rotation" in keys else WORLD,
    )


class Placed(NamedTuple):
    """A collider in the world. Made by `place`."""

    collider: Collider
    a: Vec3
    b: Vec3
    normal: Vec3  # A plane's N.
    span: Vec3  # B - A.
    per_square: float  # A capsule's w.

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
            distance, n = _from_box(collider, subtract(p, self.a))
        else:
            core = self.core(p)
            v = subtract(p, core)
            if collider.inside:
                return (collider.radius_m - length(v)) - r, scale(unit(v, UP), -1.0), core
            return (length(v) - collider.radius_m) - r, unit(v, UP), core
        return distance - r, n, subtract(p, scale(n, distance))


def place(collider: Collider, world: Frame, profile: str | None) -> Placed:
    """`world` is the frame of its node."""
    a = b = at(world, collider.offset_m)
    normal, per_square = ORIGIN, 0.0
    if collider.shape == "capsule":
        b = at(world, collider.tail_m)
    elif collider.shape == "plane" and profile == "univrm":
        normal = unit(carry(world, collider.normal), UP)
    elif collider.shape == "plane":
        turned = carry(affine.cofactors(world), collider.normal)
        normal = unit(scale(turned, quotient(1.0, affine.det(world))), UP)
    span = subtract(b, a)
    if (squared := dot3(span, span)) > TINY_SQUARE:
        per_square = 1 / squared
    return Placed(collider, a, b, normal, span, per_square)


def _from_box(box: Collider, offset: Vec3) -> tuple[float, Vec3]:
    """D and the normal, for a point at `offset` from the box's middle."""
    q = affine.project(box.axes, offset)
    over = [abs(x) - size * 0.5 for x, size in zip(q, box.size_m, strict=True)]
    side = [-1.0 if x < 0 else 1.0 for x in q]
    v = side[0] * max(over[0], 0.0), side[1] * max(over[1], 0.0), side[2] * max(over[2], 0.0)
    if dot3(v, v) > TINY_SQUARE:
        return length(v), carry(box.axes, unit(v, UP))
    nearest = max(range(3), key=over.__getitem__)
    x, y, z = (side[axis] if axis == nearest else 0.0 for axis in range(3))
    return over[nearest], carry(box.axes, (x, y, z))
