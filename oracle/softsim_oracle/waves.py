"""One wave of matched chains: its spans and links, and a sub-step of it (spec 15.3 to 15.5)."""

from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from .affine import UP, Inverse, at, unit
from .contacts import Contact, Span, find_contacts
from .geometry import ORIGIN, Vec3, distance, dot3, length, scale, subtract
from .posing import Bearing, Posed
from .rig import Grab, Link, Rig
from .strand import Mass, Motion, Strand

_ROUNDS = 4


class Hold:
    """The state of a grab."""

    def __init__(self, grab: Grab, strand: Strand) -> None:
        self.grab, self.strand = grab, strand
        self.bone = 0  # Within the chain.
        self.grip = ORIGIN

    def take(self, old: Posed) -> None:
        """Step 1 of spec 15.2."""
        hand, tails = old.world(self.grab.node), self.strand.tails
        if self.grab.bone is None:
            squares = [dot3(v, v) for v in (subtract(mass.x, hand[3]) for mass in tails)]
            self.bone = min(range(len(tails)), key=squares.__getitem__)
        else:
            self.bone = self.grab.bone
        self.grip = Inverse(hand).into(tails[self.bone].x)


class _Pull(NamedTuple):
    """An active grab in one sub-step."""

    mass: Mass
    goal: Vec3
    nudge: float


class Wave:
    def __init__(
        self,
        rig: Rig,
        members: Sequence[int],
        strands: Sequence[Strand],
        holds: Sequence[Hold],
        bearing: Bearing,
        met: Container[int],
    ) -> None:
        """`members` are its own chains, which meet no collider but `met`. The others are the whole rig's."""
        self.strands = [strands[index] for index in members]
        self._bearing = bearing
        self._holds = [hold for hold in holds if hold.grab.chain in members and hold.strand.nudge != 0]
        self._rungs = [
            rung for link in rig.links if link.first in members for rung in _rungs(rig, link, strands, met)
        ]
        self._spans = [
            Span(head, tail, bone.radius_m, strand.nudge, strand.chain.meets(met), True)
            for strand in self.strands
            for (head, tail), bone in zip(pairwise(strand.masses), strand.chain.bones, strict=True)
        ] + [span for span, _ in self._rungs]

    def substep(self, motion: Motion, d: float, tick: int) -> None:
        for strand in self.strands:
            strand.predict(motion, d)
        contacts = [contact for span in self._spans for contact in find_contacts(span, motion)]
        pulls = [
            _Pull(
                hold.strand.tails[hold.bone],
                at(motion.new.world(hold.grab.node), hold.grip),
                hold.strand.nudge,
            )
            for hold in self._holds
            if hold.grab.tick <= tick < hold.grab.release_tick
        ]
        for _ in range(_ROUNDS):
            for mass, goal, nudge in pulls:
                v = subtract(goal, mass.place)
                mass.move(v, nudge / max(length(v), nudge))
            self._correct(motion.new, contacts, pushing_out=False)
        for strand in self.strands:
            strand.take_velocities()
        if any(contact.is_sunk() for contact in contacts):
            for _ in range(_ROUNDS):
                self._correct(motion.new, contacts, pushing_out=True)
        for strand in self.strands:
            strand.fit(motion.new)

    def _correct(self, new: Posed, contacts: Sequence[Contact], pushing_out: bool) -> None:
        """Steps 2 to 5 of a round."""
        for strand in self.strands:
            strand.keep_limits(new)
        for span, most in self._rungs:
            v = subtract(span.b.place, span.a.place)
            if length(v) > most:
                w = scale(unit(v, UP), (length(v) - most) * 0.5)
                span.a.move(w, 1.0)
                span.b.move(w, -1.0)
        for contact in contacts:
            contact.resolve(pushing_out, self._bearing.touched)
        for strand in self.strands:
            strand.keep_lengths()


def _rungs(rig: Rig, link: Link, strands: Sequence[Strand], met: Container[int]) -> list[tuple[Span, float]]:
    """Each span of a link, and its greatest length."""
    first, second = strands[link.first], strands[link.second]
    shared = [index for index in first.chain.meets(met) if index in second.chain.colliders]
    return [
        (
            Span(a, b, (one.radius_m + other.radius_m) * 0.5, first.nudge, shared, False),
            distance(rig.tree.rest(one.tail)[3], rig.tree.rest(other.tail)[3]) * (1 + link.stretch),
        )
        for a, b, one, other in zip(
            first.tails, second.tails, first.chain.bones, second.chain.bones, strict=False
        )
    ]
