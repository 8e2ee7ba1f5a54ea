"""The masses of one matched chain, and all that it does to them alone (spec 15.1 to 15.3, 15.5, 15.6)."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from .affine import TINY_SQUARE, UP, Frame, Inverse, add_scaled, at, carry, compose, spun, unit
from .chains import Chain, MatchedSprings
from .elementary import exp
from .geometry import ORIGIN, Vec3, add, cross, dot3, length, scale, subtract
from .nodes import Tree
from .posing import Bearing, Posed
from .response import Branch, make_branch, step_response
from .sums import total

Tails = tuple[list[Vec3], list[Vec3]]  # The place, and the velocity, of each of a chain's.


class Motion:
    """How the nodes move over one sub-step, as a wave sees it."""

    def __init__(self, old: Posed, new: Posed) -> None:
        self.old, self.new = old, new
        self._frames: dict[int | None, tuple[Inverse, Frame]] = {}

    def moved(self, node: int | None, p: Vec3) -> Vec3:
        if node not in self._frames:
            self._frames[node] = Inverse(self.old.world(node)), self.new.world(node)
        before, after = self._frames[node]
        return subtract(at(after, before.into(p)), p)


class Tail(NamedTuple):
    """What a solver is given of a bone when it takes over from a bob: the X, V, T and TV of spec 20.4."""

    place: Vec3
    velocity: Vec3
    target: Vec3
    target_velocity: Vec3


class Mass:
    """`bone` is the index, among the rig's, of the bone whose tail it is. Mass 0 has None, and no weight."""

    __slots__ = "bone", "cv", "home", "place", "start", "tv", "u", "x"

    def __init__(self, bone: int | None, home: Vec3) -> None:
        self.bone, self.home = bone, home
        self.x = self.u = self.tv = self.cv = self.start = self.place = ORIGIN

    def move(self, v: Vec3, f: float) -> None:
        """Moves it by `v * f`."""
        if self.bone is not None:
            self.place = add_scaled(self.place, v, f)


class _Spring(NamedTuple):
    """For one length of sub-step."""

    k: float
    drag: float
    keep: float
    gain: float
    soft: float


class Strand:
    def __init__(self, chain: Chain, tree: Tree, bearing: Bearing) -> None:
        assert isinstance(chain.springs, MatchedSprings)
        self.chain = chain
        self._authored = chain.springs
        self._bearing = bearing
        self.masses = list(map(Mass, (None, *chain.bone_indices), chain.homes(tree)))
        self.tails = self.masses[1:]
        self.nudge = (total(bone.length_m for bone in chain.bones) / float(len(chain.bones))) * 0.02
        # No bone after the last that has a limit can be bent back.
        limited = [j + 1 for j, bone in enumerate(chain.bones) if bone.limit is not None]
        self._bendable = chain.bones[: max(limited, default=0)]
        self._d = 0.0
        self._springs: list[_Spring] = []
        self._loads: list[float] = []

    def root(self, posed: Posed) -> Vec3:
        """The target of mass 0."""
        return at(posed.world(self.chain.parent), self.masses[0].home)

    def seat(self, posed: Posed) -> None:
        parent = posed.world(self.chain.parent)
        for mass in self.masses:
            mass.place = at(parent, mass.home)
            mass.u = mass.tv = mass.cv = ORIGIN
        self.fit(posed)

    def teleport(self, old: Posed, ahead: Posed) -> None:
        before, after = Inverse(old.world(self.chain.parent)), ahead.world(self.chain.parent)
        for mass in self.tails:
            mass.x, mass.u = at(after, before.into(mass.x)), carry(after, before.back(mass.u))

    def resume(self, tails: Iterable[Tail], motion: Motion, h: float) -> None:
        """From a level at which the solver took no tick (spec 20.4)."""
        for mass, (x, v, target, tv) in zip(self.tails, tails, strict=True):
            mass.x, mass.u, mass.tv = x, subtract(v, tv), tv
            mass.cv = scale(motion.moved(self.chain.center, target), (1 - self._authored.inertia) / h)

    def predict(self, motion: Motion, d: float) -> None:
        """Step 1 of spec 15.3."""
        if d != self._d:
            self._d, self._springs = d, [self._spring(j, d) for j in range(len(self.tails))]
        authored, center = self._authored, self.chain.center
        before, after = motion.old.world(self.chain.parent), motion.new.world(self.chain.parent)
        self.masses[0].start, self.masses[0].place = self.root(motion.old), self.root(motion.new)
        for mass, (k, drag, keep, gain, _) in zip(self.tails, self._springs, strict=True):
            target = at(before, mass.home)
            tv = scale(subtract(at(after, mass.home), target), 1 / d)
            cv = scale(motion.moved(center, target), (1 - authored.inertia) / d)
            outside = add_scaled(authored.gravity_m_s2, subtract(authored.wind_m_s, subtract(tv, cv)), drag)
            force = subtract(outside, scale(subtract(mass.x, target), k))
            jolt = subtract(subtract(tv, mass.tv), subtract(cv, mass.cv))
            mass.u = add_scaled(scale(mass.u, keep), subtract(scale(force, d), jolt), gain)
            mass.start, mass.place = mass.x, add_scaled(mass.x, add(tv, mass.u), d)
            mass.tv, mass.cv = tv, cv
        self._loads = [0.0] * len(self.tails)

    def take_velocities(self) -> None:
        """Step 4 of spec 15.3."""
        for mass in self.tails:
            mass.u = subtract(scale(subtract(mass.place, mass.start), 1 / self._d), mass.tv)

    def keep_limits(self, new: Posed) -> None:
        """Step 2 of spec 15.5."""
        g, masses = new.world(self.chain.parent), self.masses
        for j, bone in enumerate(self._bendable):
            g = compose(g, bone.step)
            e = bone.rest_direction(g)
            v = subtract(masses[j + 1].place, masses[j].place)
            along = unit(v, e)
            miss = subtract(bone.limited(g, along), along)
            if not bone.idle and dot3(miss, miss) > TINY_SQUARE:
                self._bend_back(j, along, miss, length(v))
            if j + 1 < len(self._bendable):
                g = spun(g, bone.aim(g, unit(subtract(masses[j + 1].place, masses[j].place), e)))

    def keep_lengths(self) -> None:
        """Step 5 of spec 15.5: a tridiagonal system, solved down the chain and back up."""
        rows: list[tuple[Vec3, float, float, float]] = []  # N, E, D and O.
        bones = zip(pairwise(self.masses), self.chain.bones, self._springs, self._loads, strict=True)
        for (head, tail), bone, spring, load in bones:
            v = subtract(tail.place, head.place)
            n, error = unit(v, UP), (length(v) - bone.length_m) - spring.soft * load
            if rows:
                n0, error0, diagonal0, _ = rows[-1]
                overlap = dot3(n0, n)
                f = overlap / diagonal0
                rows.append((n, error + f * error0, (2 + spring.soft) - f * overlap, overlap))
            else:
                rows.append((n, error, 1 + spring.soft, 0.0))

        n, error, diagonal, overlap = rows.pop()
        pull = error / diagonal
        self._loads[-1] += pull
        self.tails[-1].move(n, -pull)
        for j in reversed(range(len(rows))):
            below, carried = scale(n, pull), overlap * pull
            n, error, diagonal, overlap = rows[j]
            pull = (error + carried) / diagonal
            self._loads[j] += pull
            self.tails[j].move(subtract(below, scale(n, pull)), 1.0)

    def fit(self, posed: Posed) -> None:
        """Spec 15.6."""
        g, head, bearing = posed.world(self.chain.parent), self.masses[0].place, self._bearing
        bones = zip(self.chain.bones, self.tails, self._authored.stretch, strict=True)
        for i, (bone, mass, stretch) in enumerate(bones, self.chain.first_bone):
            g = compose(g, bone.step)
            e, v = bone.rest_direction(g), subtract(mass.place, head)
            along = e if bone.idle else bone.limited(g, unit(v, e))
            extension = max(length(v) / bone.length_m, 0.1) if stretch > 0 and not bone.idle else 1.0
            head = mass.x = add_scaled(head, along, bone.length_m * extension)
            bearing.turns[i], bearing.extensions[i] = bone.aim(g, along), extension
            g = spun(g, bearing.turns[i])

    def _bend_back(self, j: int, along: Vec3, miss: Vec3, size: float) -> None:
        masses, n, g = self.masses, unit(miss, UP), ORIGIN
        if j > 0 and not self.chain.bones[j - 1].idle:
            p = subtract(masses[j].place, masses[j - 1].place)
            g = scale(cross(cross(along, n), p), size / max(dot3(p, p), TINY_SQUARE))
        both, m = add(n, g), 1.0
        if j > 0:
            m = m + dot3(both, both)
        if j > 1:
            m = m + dot3(g, g)
        push = (length(miss) * size) / m
        masses[j + 1].move(n, push)
        masses[j].move(both, -push)
        if j > 0:
            masses[j - 1].move(g, push)

    def _spring(self, j: int, d: float) -> _Spring:
        authored = self._authored
        branch = make_branch(authored.frequency_hz[j], authored.zeta[j], authored.air_drag_per_s[j])
        soft = authored.stretch[j] / ((branch.k * d) * d)
        return _Spring(branch.k, branch.drag, *keep_and_gain(branch, d), soft)


def keep_and_gain(branch: Branch, d: float) -> tuple[float, float]:
    """What gives a step of d the poles of the continuous spring (spec 15.2)."""
    _, k, c, _ = branch
    r0, r1, _, _ = step_response(k, c, d)
    return exp(-(c * d)), (r1 * (k * r1 + c * r0) + r0 * r0) / (d * d)
