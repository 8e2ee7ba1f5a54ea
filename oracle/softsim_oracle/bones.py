"""A bone's constants, its rest direction, and the turn that aims it (spec 13.5)."""

from collections.abc import Sequence
from dataclasses import dataclass

from .affine import UP, WORLD, Frame, adjoint, at, carry, compose, det, frame, product, scaled, unit
from .document import Node
from .geometry import IDENTITY, Quat, Vec3, cross, dot3, length
from .limits import Limit, parse_limit
from .nodes import Tree


@dataclass(frozen=True, slots=True)
class Bone:
    head: int
    skipped: Sequence[int]  # From the top down.
    tail: int
    radius_m: float
    limit: Limit | None
    o: Vec3
    reach: Vec3
    length_m: float  # L
    idle: bool
    step: Frame  # K, which leads from the frame of the bone before, or of the chain's parent.
    axis: Vec3
    line: Vec3
    weigh: Vec3
    across: Vec3
    snaps: bool  # Whether a very small turn is none, as with the profile `univrm`.

    def rest_direction(self, g: Frame) -> Vec3:
        return unit(carry(g, self.line), UP)

    def limited(self, g: Frame, d: Vec3) -> Vec3:
        return d if self.limit is None else self.limit.apply(g, d)

    def aim(self, g: Frame, v: Vec3) -> Quat:
        if self.idle:
            return IDENTITY
        u = product(adjoint(g, v), self.weigh)
        size, along = length(u), dot3(self.axis, u)
        if self.snaps and along > size * 0.999999:
            return IDENTITY
        w = size + along
        if not w > size * 1e-12:
            return (*self.across, 0.0)
        return (*cross(self.axis, u), w)


def make_bone(
    tree: Tree, path: Sequence[int], before: Bone | None, radius_m: float, limit: Node, profile: str | None
) -> Bone:
    """`path` is the head, the skipped nodes and the tail. The matched solver has no `profile`."""
    head, skipped, tail = tree.nodes[path[0]], path[1:-1], tree.nodes[path[-1]]
    s = head.scale
    true = at(tree.descend(WORLD, skipped), tail.translation_m)
    o = tail.translation_m if profile in ("three-vrm", "univrm") else true
    length_m = length(carry(head.rest, o if profile == "univrm" else true))

    step = frame(head.rotation, head.translation_m)
    if before is not None:
        between = tree.descend(WORLD, before.skipped)
        step = compose(scaled(WORLD, tree.nodes[before.head].scale), compose(between, step))

    sign = -1.0 if det(tree.rest(head.parent)) < 0 else 1.0
    if profile is None:
        axis = line = unit(product(s, o), UP)
        weigh, mirror = (sign, sign, sign), (1.0, 1.0, 1.0)
    else:
        axis = unit(o, UP)
        line, weigh, mirror = product(s, axis), (sign / s[0], sign / s[1], sign / s[2]), s
    ax, ay, az = axis
    checked_limit = parse_limit(limit, axis, mirror)
    return Bone(
        head=path[0],
        skipped=skipped,
        tail=path[-1],
        radius_m=radius_m,
        limit=None if profile in ("three-vrm", "godot") else checked_limit,
        o=o,
        reach=product(s, true),
        length_m=length_m,
        idle=length_m < 1e-6,
        step=step,
        axis=axis,
        line=line,
        weigh=weigh,
        across=(-ay, ax, 0.0) if abs(ax) > abs(az) else (0.0, -az, ay),
        snaps=profile == "univrm",
    )
