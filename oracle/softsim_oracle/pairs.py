"""Pairs of parts that can meet, and their standings (spec 17.4)."""

from math import sqrt

from .colliders import Placed
from .geometry import ORIGIN
from .groups import GROUND, Ground
from .rigid import Body, Cast, HandBody, PadBody, Piece, VrEvent
from .shapes import Reading, nearest
from .vr_body import VrBody

SKIN = 1e-4
SLOP = 5e-4
APART, IN_CONTACT, TOUCHING = 0, 1, 2


class Pair:
    def __init__(self, a: Body, b: Piece, senses: bool) -> None:
        self.a, self.b, self.senses = a, b, senses
        self.shape_a = a.part.shape if isinstance(b, Body) else a.part.shape.against_obstacles()
        self.shape_b = b.part.shape
        self.friction = sqrt(a.part.friction * b.part.friction)
        self.restitution = max(a.part.restitution, b.part.restitution)
        self.standing = APART
        # Of the tick in hand:
        self.group_a: Ground = GROUND
        self.group_b: Ground = GROUND
        self.point, self.speed, self.impulse = ORIGIN, 0.0, 0.0
        self._last: tuple[Placed, Placed, Reading] | None = None

    @property
    def joined(self) -> bool:
        return self.group_a is self.group_b

    @property
    def live(self) -> bool:
        return not self.senses and not self.joined and self.standing != TOUCHING

    def placed(self) -> tuple[Placed, Placed]:
        return self.a.placed(self.shape_a), self.b.placed(self.shape_b)

    def nearest(self) -> Reading:
        """As the parts stand. It is found again only when one has moved."""
        a, b = self.placed()
        if self._last is None or self._last[0] is not a or self._last[1] is not b:
            self._last = a, b, nearest(a, b)
        return self._last[2]

    def set(self, standing: int, cast: Cast) -> None:
        if standing == self.standing:
            return
        if self.standing != APART:
            cast.note("contact_end" if self.standing == IN_CONTACT else "touch_end", self.a, self.b)
        if standing == IN_CONTACT:
            names = self.a.part.name, self.b.part.name
            cast.events.append(
                VrEvent(cast.tick, "contact_begin", *names, self.point, self.speed, self.impulse)
            )
        elif standing == TOUCHING:
            cast.note("touch_begin", self.a, self.b)
        self.standing = standing

    def standing_after_motion(self) -> int:
        if self.joined:
            return APART
        if not self.live:
            return TOUCHING if self.nearest().gap < 0 else APART
        if self.impulse > 0 or (self.standing == IN_CONTACT and self.nearest().gap < SKIN):
            return IN_CONTACT
        return APART


def make_pairs(keys: VrBody, cast: Cast) -> list[Pair]:
    hollow = {piece for piece, own in zip(cast.obstacles, keys.obstacles, strict=True) if not own.solid}
    parts = [*cast.bodies, *cast.obstacles]
    return [
        Pair(a, b, senses=b in hollow or (isinstance(a, HandBody) and b is cast.torso))
        for index, a in enumerate(cast.bodies)
        for b in parts[index + 1 :]
        if _can_meet(a, b)
    ]


def _can_meet(a: Body, b: Piece) -> bool:
    if isinstance(a, PadBody) and (isinstance(b, PadBody) or not isinstance(b, Body)):
        return False
    return bool(a.part.layers & b.part.mask and b.part.layers & a.part.mask)
