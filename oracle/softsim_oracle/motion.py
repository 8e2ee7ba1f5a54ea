"""The motion of a tick: its passes, pushing out, and the pairs' standings (spec 17.6)."""

from collections.abc import Callable, Sequence

from . import impulses
from .affine import add_scaled
from .geometry import ORIGIN, scale, subtract
from .groups import GROUND, Ground, Group, make_groups
from .pairs import SLOP, TOUCHING, Pair, make_pairs
from .rigid import Cast, Driven, Piece
from .steering import steer
from .sweeping import impact
from .vr_body import VrBody

_PUSHING_ROUNDS = 4
_SUNK = -1e-9
_COST = 16  # Of a group or a pair in a pass, in sub-steps of a point.


class Motion:
    """`heartbeat` is called within each pass, with a cost in sub-steps of a point."""

    def __init__(self, keys: VrBody, cast: Cast, heartbeat: Callable[[int], None]) -> None:
        self._keys, self._cast, self._heartbeat = keys, cast, heartbeat
        self.pairs = make_pairs(keys, cast)
        self.unswept = False  # Of the last tick.

    def step(self, h: float) -> None:
        cast = self._cast
        groups = make_groups(cast, self._keys.gravity_m_s2)
        group_of: dict[Piece, Ground] = {body: group for group in groups for body in group.bodies}
        for pad in cast.pads:
            pad.move_to(pad.x, pad.new_target[1])
        for body in cast.bodies:
            body.pushed = ORIGIN
        for pair in self.pairs:
            pair.group_a, pair.group_b, pair.impulse = group_of[pair.a], group_of.get(pair.b, GROUND), 0.0
            if pair.live and (_is_fresh(pair.a) or _is_fresh(pair.b)) and pair.nearest().gap < -SLOP:
                pair.set(TOUCHING, cast)
        live = [pair for pair in self.pairs if pair.live]
        self._take_passes(groups, live, h)
        _push_out(live)
        for pair in self.pairs:
            pair.set(pair.standing_after_motion(), cast)

    def _take_passes(self, groups: Sequence[Group], live: Sequence[Pair], h: float) -> None:
        gravity, bounce_m_s = self._keys.gravity_m_s2, self._keys.bounce_m_s
        left, last = h, 16 + 2 * len(self._cast.bodies)
        self.unswept = False
        for number in range(1, last + 1):
            self._heartbeat(_COST * (len(groups) + len(self.pairs)))
            for group in groups:
                group.gather()
            contacts = [each for pair in live for each in impulses.find_contacts(pair, bounce_m_s, left)]
            for group in groups:
                if number == 1 and not group.free:
                    velocity, spin = group.velocity, group.spin
                    self.unswept |= steer(group, gravity, h)
                    group.steered_velocity = subtract(group.velocity, velocity)
                    group.steered_spin = subtract(group.spin, spin)
            if contacts:
                impulses.weigh(contacts, gravity, left)
                self.unswept |= impulses.resolve(contacts, self._heartbeat)
            for group in groups:
                group.find_sweep()
            self.unswept |= number == last
            t = left
            for pair in () if number == last else live:
                t = impact(pair, t, left)
            for group in groups:
                group.move(t)
            if not t < left:
                return
            left = left - t


def _is_fresh(piece: Piece) -> bool:
    return isinstance(piece, Driven) and piece.fresh


def _push_out(live: Sequence[Pair]) -> None:
    for _ in range(_PUSHING_ROUNDS):
        moved = False
        for pair in live:
            a, b, deepest = pair.group_a, pair.group_b, pair.nearest()
            if not deepest.gap < _SUNK:
                continue
            v, moved = scale(deepest.normal, -deepest.gap / (a.per_mass + b.per_mass)), True
            for body in a.bodies:
                body.move_to(add_scaled(body.x, v, a.per_mass), body.q)
            for body in b.bodies:
                body.move_to(subtract(body.x, scale(v, b.per_mass)), body.q)
        if not moved:
            return
