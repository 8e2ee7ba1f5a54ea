"""Reseats, snaps, and taking and losing props (spec 16.6)."""

from collections.abc import Collection

from .geometry import ORIGIN, scale, subtract
from .rigid import Cast, Driven, HandBody
from .shapes import nearest
from .vr_body import VrBody


class Grips:
    def __init__(self, keys: VrBody, cast: Cast) -> None:
        self._keys, self._cast = keys, cast
        hands = cast.hands
        self._takes = {(hands[grab.hand], grab.tick): grab.prop for grab in keys.grabs}
        self._releases = {*self._takes, *((hands[grab.hand], grab.release_tick) for grab in keys.grabs)}

    def step(self, reseated: Collection[str], h: float) -> None:
        """`reseated` has the names of trackers. The new targets have been found."""
        cast = self._cast
        if reseated:
            self._reseat(reseated)
        for body in cast.driven:
            if not (isinstance(body, HandBody) and body.holds is not None) and _is_beyond_snap(body):
                cast.note("snap", body)
                body.move_to(*body.target)
                body.velocity = scale(subtract(body.new_target[0], body.target[0]), 1 / h)
                body.spin, body.fresh = ORIGIN, True
        for hand in cast.hands:
            if hand.holds is not None and (kind := self._strain(hand, h)):
                self._let_go(hand, kind)
        for hand in cast.hands:
            if (hand, cast.tick) in self._releases:
                self._let_go(hand, "release")
        for hand in cast.hands:
            if (hand, cast.tick) in self._takes:
                self._grab(hand, self._takes[hand, cast.tick])

    def _reseat(self, reseated: Collection[str]) -> None:
        cast = self._cast
        for hand in cast.hands:
            if hand.keys.follow in reseated:
                self._let_go(hand, "release")
                hand.seat()
                hand.fresh = True
        for pad in cast.pads:
            pad.seat()
        if cast.torso is not None and self._keys.head in reseated:
            cast.torso.seat()
            cast.torso.fresh = True

    def _strain(self, hand: HandBody, h: float) -> str | None:
        """Updates the strain of a hand that holds a prop, and returns the kind of any break."""
        grip, lag = self._keys.grip, hand.lag()
        hand.strain = hand.strain + h if lag > grip.strain_m else 0.0
        shared = any(other is not hand and other.holds == hand.holds for other in self._cast.hands)
        if lag > grip.break_m:
            return "break_far"
        if shared and lag > grip.two_hand_break_m:
            return "break_two_hands"
        if _is_beyond_snap(hand):
            return "break_snap"
        return "break_strain" if lag > grip.strain_m and hand.strain >= grip.strain_s - 1e-9 else None

    def _let_go(self, hand: HandBody, kind: str) -> None:
        if hand.holds is not None:
            self._cast.note(kind, hand, self._cast.props[hand.holds])
            hand.holds, hand.strain, hand.fresh = None, 0.0, True

    def _grab(self, hand: HandBody, named: int | None) -> None:
        hand.holds = self._nearest_prop(hand) if named is None else named
        if hand.holds is None:
            self._cast.note("miss", hand)
        else:
            self._cast.note("grab", hand, self._cast.props[hand.holds])

    def _nearest_prop(self, hand: HandBody) -> int | None:
        found, least = None, self._keys.grip.reach_m
        for index, prop in enumerate(self._cast.props):
            if (gap := nearest(hand.placed(hand.part.shape), prop.placed(prop.part.shape)).gap) < least:
                found, least = index, gap
        return found


def _is_beyond_snap(body: Driven) -> bool:
    return body.drive.snap_m is not None and body.lag() > body.drive.snap_m
