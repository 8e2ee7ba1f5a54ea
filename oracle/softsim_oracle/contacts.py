"""Contacts of matched chains: finding them, and resolving one (spec 15.4, step 4 of 15.5)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .affine import UP, add_scaled, unit
from .colliders import Meeting, Placed
from .geometry import ORIGIN, Vec3, cross, dot3, length, scale, subtract
from .strand import Mass, Motion

_END_ON = -0.95  # The cosine between a span and a normal, under which the span is tipped over.
_ASKEW = 3.0, 1.0, 2.0


class Span(NamedTuple):
    """A bone, or one rung of a link."""

    a: Mass
    b: Mass
    radius_m: float
    nudge: float
    colliders: Sequence[int]
    is_bone: bool

    def travel(self, t: float) -> Vec3:
        a, b = self.a, self.b
        return add_scaled(scale(subtract(a.place, a.start), 1 - t), subtract(b.place, b.start), t)


class Contact(NamedTuple):
    """A half-space that moves with its collider, for the point of a span at `t`."""

    span: Span
    t: float
    gap: float
    normal: Vec3
    least: float
    shift: Vec3
    slide: Vec3
    friction: float

    def is_sunk(self) -> bool:
        """Whether it calls for pushing out."""
        return self._clearance(self.span.travel(self.t)) < self.least - 1e-9

    def resolve(self, pushing_out: bool, touched: list[bool]) -> None:
        span, t, n = self.span, self.t, self.normal
        travel = span.travel(t)
        clearance = self._clearance(travel)
        depth = min(self.least - clearance, span.nudge) if pushing_out else min(0.0, self.gap) - clearance
        if not depth > 0:
            return
        for mass in (span.b,) if span.is_bone else (span.a, span.b):
            assert mass.bone is not None
            touched[mass.bone] = True
        v = scale(n, depth)
        if pushing_out:
            along = unit(subtract(span.b.place, span.a.place), ORIGIN)
            cosine = dot3(along, n)
            if cosine < _END_ON:
                side = unit(subtract(along, scale(n, cosine)), unit(cross(n, _ASKEW), UP))
                v = add_scaled(v, side, min(depth * 4, span.nudge))
        else:
            slip = subtract(travel, self.slide)
            slip = subtract(slip, scale(n, dot3(slip, n)))
            v = subtract(v, scale(unit(slip, ORIGIN), min(length(slip), self.friction * depth)))
        weight = 0.0 if span.a.bone is None else 1.0
        m = max(weight * ((1 - t) * (1 - t)) + t * t, 0.1)
        span.a.move(v, (1 - t) / m)
        span.b.move(v, t / m)

    def _clearance(self, travel: Vec3) -> float:
        return self.gap + dot3(self.normal, subtract(travel, self.shift))


def find_contacts(span: Span, motion: Motion) -> Iterator[Contact]:
    s = subtract(span.b.start, span.a.start)
    for index in span.colliders:
        placed = motion.old.collider(index)
        node, friction = placed.collider.node, placed.collider.friction
        for t, least, (gap, normal, witness) in _candidates(span, s, placed):
            shift = motion.moved(node, witness)
            if gap < length(subtract(span.travel(t), shift)) + span.nudge * 12.5:
                slide = motion.moved(node, add_scaled(span.a.start, s, t))
                yield Contact(span, t, gap, normal, least, shift, slide, friction)


def _candidates(span: Span, s: Vec3, placed: Placed) -> Iterator[tuple[float, float, Meeting]]:
    """The tail and the shaft, each as its t, its `least` and what `meet` gives for it."""
    start, r, collider = span.a.start, span.radius_m, placed.collider
    gb, nb, _ = at_b = placed.meet(span.b.start, r)
    if span.is_bone:
        yield 1.0, 0.0, at_b
    if collider.shape == "plane" or collider.inside or not dot3(nb, s) > 0:
        return
    ga, na, _ = placed.meet(start, r)
    if dot3(na, s) < 0:
        t = placed.nearest_on_shaft(start, s)
        yield t, min(0.0, min(ga, gb)), placed.meet(add_scaled(start, s, t), r)
