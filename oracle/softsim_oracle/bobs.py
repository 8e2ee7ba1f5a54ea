"""A chain as one mass on one spring, which swings it about its first joint (spec 20.4)."""

from itertools import accumulate

from .affine import Frame, Inverse, add_scaled, at, carry
from .chains import Chain
from .detail import ChainSpring
from .geometry import IDENTITY, ORIGIN, Vec3, add, cross, dot3, length, scale, subtract
from .nodes import Tree
from .posing import Bearing, Posed
from .strand import Motion, Tail, keep_and_gain
from .sums import mean, total, vector_total


class Bob:
    """At the level `rigid` its offset is in the frame of the chain's parent, and else in the world's."""

    def __init__(self, chain: Chain, tree: Tree, spring: ChainSpring, bearing: Bearing) -> None:
        self.chain = chain
        self._spring, self._bearing = spring, bearing
        root, *self._homes = chain.homes(tree)
        reaches = list(accumulate((bone.length_m for bone in chain.bones), initial=1e-9))[1:]
        typical = total(reach * reach for reach in reaches) / total(reaches)
        self._shares = [reach / typical for reach in reaches]
        self._per_mass = 1 / total(self._shares)
        self._spot = mean(self._homes, self._shares)
        self._into_head = Inverse(chain.bones[0].step).back
        self._lever = self._into_head(self._per_unit_mass(self._homes, [root] * len(reaches)))
        self.offset = self.velocity = self._anchor = self._held = self._drive = ORIGIN

    def gather(self, places: list[Vec3], velocities: list[Vec3], motion: Motion, h: float) -> None:
        """Takes its offset and its velocity from the tails' X and V, and straightens the chain."""
        targets, target_velocities = self._targets(motion, h)
        self.offset = self._per_unit_mass(places, targets)
        self.velocity = self._per_unit_mass(velocities, target_velocities)
        for i in self.chain.bone_indices:
            self._bearing.turns[i], self._bearing.extensions[i] = IDENTITY, 1.0
        self._swing(motion.new.world(self.chain.parent))

    def scatter(self, motion: Motion, h: float) -> list[Tail]:
        bones = zip(self.chain.bones, self._shares, *self._targets(motion, h), strict=True)
        return [
            Tail(motion.new.origin(bone.tail), add_scaled(tv, self.velocity, share), target, tv)
            for bone, share, target, tv in bones
        ]

    def anchor(self, motion: Motion, h: float) -> None:
        self._anchor = at(motion.old.world(self.chain.parent), self._spot)
        self._held = Inverse(motion.old.world(self.chain.center)).into(self._anchor)
        self._drive = self._move(motion.new, h)

    def stop(self) -> None:
        self.offset = self.velocity = self._drive = ORIGIN

    def step(self, posed: Posed, h: float) -> None:
        """A tick at the level `spring`."""
        spring, v = self._spring, self._move(posed, h)
        if length(v) > max(0.5 / h, 12.0):
            return
        keep, gain = keep_and_gain(spring.branch, h)
        outside = subtract(spring.gravity_m_s2, scale(v, spring.trail_per_s))
        parent = posed.world(self.chain.parent)
        stretch = subtract(self.offset, carry(parent, spring.rest_m))
        force = subtract(outside, scale(stretch, spring.branch.k))
        impulse = subtract(scale(force, h), subtract(v, self._drive))
        self.velocity = add_scaled(scale(self.velocity, keep), impulse, gain)
        self.offset, self._drive = add_scaled(self.offset, self.velocity, h), v
        self._swing(parent)

    def reals(self) -> tuple[float, ...]:
        return self.offset + self.velocity + self._anchor + self._held + self._drive

    def _targets(self, motion: Motion, h: float) -> tuple[list[Vec3], list[Vec3]]:
        """Each bone's T and TV."""
        before, after = motion.old.world(self.chain.parent), motion.new.world(self.chain.parent)
        places = [at(after, home) for home in self._homes]
        moves = map(subtract, places, (at(before, home) for home in self._homes))
        return places, [scale(move, 1 / h) for move in moves]

    def _per_unit_mass(self, own: list[Vec3], less: list[Vec3]) -> Vec3:
        return scale(vector_total(map(subtract, own, less)), self._per_mass)

    def _move(self, posed: Posed, h: float) -> Vec3:
        """Moves the anchor, and returns the velocity that the spring feels."""
        old, new = self._anchor, at(posed.world(self.chain.parent), self._spot)
        center = posed.world(self.chain.center)
        carried = scale(subtract(at(center, self._held), old), 1 - self._spring.inertia)
        self._anchor, self._held = new, Inverse(center).into(new)
        return scale(subtract(subtract(new, old), carried), 1 / h)

    def _swing(self, parent: Frame) -> None:
        lever, first = self._lever, self.chain.first_bone
        to = add(lever, self._into_head(Inverse(parent).back(self.offset)))
        w = max(length(lever) * length(to) + dot3(lever, to), 1e-30)
        self._bearing.turns[first], self._bearing.extensions[first] = (*cross(lever, to), w), 1.0
