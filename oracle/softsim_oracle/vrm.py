"""The vrm solver for chains, with its four profiles (spec 14, 20.4)."""

from collections.abc import Container, Iterable

from .affine import UP, Frame, Inverse, add_scaled, at, carry, compose, spun, unit
from .bones import Bone
from .chains import Chain, VrmSprings
from .colliders import Placed
from .geometry import ORIGIN, Vec3, add, dot3, length, scale, subtract
from .posing import Bearing, Posed, Stance
from .rig import Rig
from .strand import Motion, Tail, Tails

Stride = tuple[Vec3, Vec3]  # Where a tail is, and where it was one tick before, in its centre's frame.


class VrmSolver:
    """`kept` are the colliders that chains meet at the level `reduced`, whose step is two ticks long."""

    def __init__(self, rig: Rig, bearing: Bearing, kept: Container[int]) -> None:
        self._rig = rig
        self._kept = kept
        self._bearing = bearing
        self._now, self._before, self._end = ([ORIGIN] * len(rig.bones) for _ in range(3))

    def seat(self, stance: Stance) -> None:
        self._bearing.relax()
        posed = self._bearing.pose(stance)
        for chain in self._rig.chains:
            for i, bone in enumerate(chain.bones, chain.first_bone):
                now = at(posed.world(bone.head), bone.o)
                if chain.center is not None:
                    now = Inverse(posed.world(chain.center)).into(now)
                self._now[i] = self._before[i] = now
                self._end[i] = posed.origin(bone.tail)

    def reseat_tracker(self, tracker: str, stance: Stance) -> None:
        """This solver keeps nothing of a tracker."""

    def step(self, tick: int, stance: Stance, h: float, reduced: bool = False) -> None:
        for wave in self._rig.waves:
            posed = self._bearing.pose(stance)
            for index in wave:
                chain = self._rig.chains[index]
                assert isinstance(chain.springs, VrmSprings)
                if reduced:
                    self._step_chain(chain, _doubled(chain.springs), chain.meets(self._kept), posed, h * 2)
                else:
                    self._step_chain(chain, chain.springs, chain.colliders, posed, h)

    def strides(self, reduced: bool, due: bool) -> list[Stride]:
        """For each of the rig's bones."""
        strides = list(zip(self._now, self._before, strict=True))
        if not reduced:
            return strides
        halves = ((now, scale(subtract(now, before), 0.5)) for now, before in strides)
        return [(add(now, half), now) if due else (now, subtract(now, half)) for now, half in halves]

    def give(self, strides: Iterable[Stride], reduced: bool) -> None:
        for i, (a, b) in enumerate(strides):
            self._now[i], self._before[i] = a, subtract(a, scale(subtract(a, b), 2.0)) if reduced else b

    def tails(self, motion: Motion, h: float, reduced: bool, due: bool) -> list[Tails]:
        """For each chain."""
        strides = self.strides(reduced, due)
        tails: list[Tails] = []
        for chain in self._rig.chains:
            before, after = motion.old.world(chain.center), motion.new.world(chain.center)
            places = [at(after, strides[i][0]) for i in chain.bone_indices]
            moves = map(subtract, places, (at(before, strides[i][1]) for i in chain.bone_indices))
            tails.append((places, [scale(move, 1 / h) for move in moves]))
        return tails

    def resume(self, tails: Iterable[Iterable[Tail]], motion: Motion, h: float, reduced: bool) -> None:
        """Takes over each chain's tails from its bob, after a tick of `motion`."""
        strides: list[Stride] = []
        for chain, own in zip(self._rig.chains, tails, strict=True):
            before, after = Inverse(motion.old.world(chain.center)), Inverse(motion.new.world(chain.center))
            for i, (x, v, _, _) in enumerate(own, chain.first_bone):
                strides.append((after.into(x), before.into(subtract(x, scale(v, h)))))
                self._end[i] = x
        self.give(strides, reduced)

    def reals(self) -> list[float]:
        bones = zip(self._now, self._before, self._end, self._bearing.turns, strict=True)
        return [x for now, before, end, turn in bones for x in now + before + end + turn]

    def _step_chain(self, chain: Chain, springs: VrmSprings, met: list[int], posed: Posed, h: float) -> None:
        profile = self._rig.profile
        g, center = posed.world(chain.parent), posed.world(chain.center)
        from_world = None if chain.center is None else Inverse(center)
        colliders = [posed.collider(index) for index in met]
        virtual = len(chain.bones) - 1 if springs.virtual_tail else None

        for j, bone in enumerate(chain.bones):
            i = chain.first_bone + j
            g = compose(g, bone.step)
            head, e = g[3], bone.rest_direction(g)
            size = bone.length_m
            if profile == "three-vrm" and j != virtual:
                size = length(subtract(self._end[i], head))

            now = self._now[i]
            y = add_scaled(now, subtract(now, self._before[i]), 1 - springs.drag[j])
            gravity = scale(springs.gravity_dir[j], springs.gravity_power[j])
            if from_world is not None:
                y = at(center, y)
                if profile == "godot":
                    axes = unit(center[0], UP), unit(center[1], UP), unit(center[2], UP), ORIGIN
                    gravity = carry(axes, gravity)
            y = _held(bone, g, e, size, add_scaled(y, add(scale(e, springs.stiffness[j]), gravity), h))

            for placed in () if bone.idle else colliders:
                if (z := _pushed(placed, y, head, bone.radius_m, profile)) is not None:
                    self._bearing.touched[i] = True
                    bounds = placed.collider.inside or placed.collider.shape == "plane"
                    loose = profile == "univrm" and bounds and bone.limit is None
                    y = z if loose else _held(bone, g, e, size, z)

            self._before[i] = now
            self._now[i] = y if from_world is None else from_world.into(y)
            turn = self._bearing.turns[i] = bone.aim(g, subtract(y, head))
            g = spun(g, turn)
            if profile == "three-vrm":
                self._end[i] = at(g, bone.reach)


def _doubled(springs: VrmSprings) -> VrmSprings:
    """For one step in the place of two."""
    keeps = [1 - drag for drag in springs.drag]
    return springs._replace(
        drag=[1 - keep * keep for keep in keeps],
        stiffness=[x * (1 + keep) for x, keep in zip(springs.stiffness, keeps, strict=True)],
        gravity_power=[x * (1 + keep) for x, keep in zip(springs.gravity_power, keeps, strict=True)],
    )


def _held(bone: Bone, g: Frame, e: Vec3, size: float, v: Vec3) -> Vec3:
    return add_scaled(g[3], bone.limited(g, unit(subtract(v, g[3]), e)), size)


def _pushed(placed: Placed, y: Vec3, head: Vec3, r: float, profile: str | None) -> Vec3 | None:
    """Where a collider puts a tail that hits it."""
    collider = placed.collider
    if collider.shape == "box":
        return None
    if collider.shape == "plane":
        gap = dot3(subtract(y, placed.a), placed.normal) - r
        return subtract(y, scale(placed.normal, gap)) if gap < 0 else None
    core = placed.core(head if profile == "univrm" and not collider.inside else y)
    v = subtract(y, core)
    if collider.inside:
        reach = collider.radius_m - r
        hit = dot3(v, v) > reach * abs(reach)
    else:
        reach = collider.radius_m + r
        hit = dot3(v, v) < reach * reach
    return add_scaled(core, unit(v, UP), reach) if hit else None
