"""The vrm solver for chains, with its four profiles (spec 14)."""

from .affine import UP, Frame, Inverse, add_scaled, at, carry, compose, spun, unit
from .bones import Bone
from .chains import Chain, VrmSprings
from .colliders import Placed
from .geometry import ORIGIN, Vec3, add, dot3, length, scale, subtract
from .posing import Bearing, Posed, Stance
from .rig import Rig


class VrmSolver:
    def __init__(self, rig: Rig, bearing: Bearing) -> None:
        self._rig = rig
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

    def step(self, tick: int, stance: Stance, h: float) -> None:
        for wave in self._rig.waves:
            posed = self._bearing.pose(stance)
            for index in wave:
                self._step_chain(self._rig.chains[index], posed, h)

    def reals(self) -> list[float]:
        bones = zip(self._now, self._before, self._end, self._bearing.turns, strict=True)
        return [x for now, before, end, turn in bones for x in now + before + end + turn]

    def _step_chain(self, chain: Chain, posed: Posed, h: float) -> None:
        springs, profile = chain.springs, self._rig.profile
        assert isinstance(springs, VrmSprings)
        g, center = posed.world(chain.parent), posed.world(chain.center)
        from_world = None if chain.center is None else Inverse(center)
        colliders = [posed.collider(index) for index in chain.colliders]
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
