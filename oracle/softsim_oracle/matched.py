"""A matched point in a run: its state, its tick and its rest (spec 12.1, 12.3, 12.5)."""

from collections.abc import Callable, Sequence
from math import ceil, sqrt
from typing import NamedTuple

from .geometry import ORIGIN, Pose, Vec3, add, dot, dot3, rotate, scale, subtract
from .growth import is_bounded
from .parts import MatchedPoint
from .path import Axes, Curve, at
from .q8 import OutOfRange
from .response import Branch, Change, Drive, advance, make_branch, step_response, switch
from .scene import Scene
from .substeps import Substep, divide_tick, local, world
from .summary import MatchedReport, Tally


class MatchedRow(NamedTuple):
    """A matched point in one row, in world axes."""

    anchor: Vec3
    offset: Vec3
    velocity: Vec3  # Relative to the anchor.
    asleep: bool


class MatchedMass:
    """`heartbeat` is called in each sub-step, since one tick can have enough of them to take minutes."""

    def __init__(self, point: MatchedPoint, scene: Scene, heartbeat: Callable[[], None]) -> None:
        self.point = point
        self._heartbeat = heartbeat
        self._offset_m = point.offset_m or ORIGIN
        self._height_m = float(point.height_units) * scene.unit_m
        self._cap = scene.speed_cap_m_s
        self._branches = branches = list(
            map(make_branch, point.frequency_hz, point.zeta, point.air_drag_per_s)
        )
        self._along_x, self._above, self._below, self._along_z = branches
        self._two_sided = _differ(self._above, self._below)
        self._least_k = min(branch.k for branch in branches)
        self._rest_m = point.rest_m if scene.snap and all(branch.c != 0 for branch in branches) else 0.0
        self._least_rate = 1.0  # Z, in sub-steps a second.
        while 3 * self._least_rate < max(self._above.omega, self._below.omega):
            self._least_rate *= 2

        self._anchor = self._x = self._u = ORIGIN
        self._asleep = False
        self._tally = Tally(0.0)
        self._sleep_ticks = 0

    def row(self) -> MatchedRow:
        return MatchedRow(self._anchor, self._x, self._u, self._asleep)

    def seat(self, pose: Pose) -> None:
        """Row 0. Raises OutOfRange."""
        self._follow(pose)

    def reseat(self) -> None:
        self._x = self._u = ORIGIN
        self._asleep = False

    def kick(self, w: Vec3) -> None:
        self._u = add(self._u, w)
        self._asleep = False

    def at_rest(self) -> bool:
        return self._asleep

    def own_move(self, h: float) -> Vec3:
        """The second move of spec 11.3."""
        return scale(self._u, h)

    def step(self, curve: Curve, n: int) -> None:
        """One tick of at least n sub-steps. Raises OutOfRange."""
        self._follow(curve.end.pose)
        clamped = capped = False
        if not (self._asleep and curve.still):
            self._asleep = False
            if self._two_sided:
                n = max(n, ceil(self._least_rate * curve.h))
            x0, u0, d = self._x, self._u, curve.h / float(n)
            for j, substep in enumerate(divide_tick(curve, n, self.point.world_axes)):
                self._heartbeat()
                self._x, self._u = integrate(
                    self._branches, self._offset_m, self.point.gravity_m_s2, substep, d, (self._x, self._u)
                )
                clamped |= self._clamp(curve, j, n)
                if self._cap is not None:
                    capped |= self._limit_speed(self._cap, at(curve.velocity(substep.end_s), self._offset_m))
            if not is_bounded(self._x, self._u):
                raise OutOfRange("growth", "the offset and the velocity have grown without bound")
            if curve.still:
                self._settle(substep.axes, curve.h, x0, u0, clamped)
        self._tally.add(self._x, dot3(self._x, self._x), clamped, capped)
        self._sleep_ticks += self._asleep

    def report(self) -> MatchedReport:
        return MatchedReport(**vars(self._tally.summary(float)), sleep_ticks=self._sleep_ticks)

    def _follow(self, pose: Pose) -> None:
        check_tracker(pose)
        position, rotation = pose
        x, y, z = position
        if self.point.offset_m is None:
            self._anchor = x, y + self._height_m, z
        else:
            self._anchor = add(position, rotate(rotation, self.point.offset_m))

    def _clamp(self, curve: Curve, j: int, n: int) -> bool:
        """Step 4 of spec 12.3, in sub-step j of n."""
        x, limit = self._x, self.point.clamp_m
        squared = dot3(x, x)
        if not squared > limit * limit:
            return False
        length = sqrt(squared)
        normal = x[0] / length, x[1] / length, x[2] / length
        self._x = _plus_zero(scale(normal, limit))
        out = dot3(self._u, normal)
        slack = dot3(at(curve.overshoot(j, n), self._offset_m), normal)
        if slack < 0:
            out += slack
        if out > 0:
            self._u = subtract(self._u, scale(normal, out))
        return True

    def _limit_speed(self, cap: float, anchor_velocity: Vec3) -> bool:
        w = add(self._u, anchor_velocity)
        squared = dot3(w, w)
        if not squared > cap * cap:
            return False
        self._u = _plus_zero(subtract(scale(w, cap / sqrt(squared)), anchor_velocity))
        return True

    def _settle(self, axes: Axes, h: float, x0: Vec3, u0: Vec3, clamped: bool) -> None:
        """Step 5 of spec 12.5. The scene's ranges keep every divisor over 0."""
        gx, gy, gz = local(axes, self.point.gravity_m_s2)
        along_y = self._below if gy < 0 else self._above
        e = world(axes, (gx / self._along_x.k, gy / along_y.k, gz / self._along_z.k))
        limit, k, rest = self.point.clamp_m, self._least_k, self._rest_m
        if dot3(e, e) <= limit * limit:
            if _squared_reach(subtract(self._x, e), self._u, k) <= rest * rest:
                self._x, self._u, self._asleep = _plus_zero(e), ORIGIN, True
        elif clamped:
            moved = _squared_reach(subtract(self._x, x0), subtract(self._u, u0), k)
            if moved / ((k * h) * h) <= rest * rest:
                self._u, self._asleep = ORIGIN, True


def integrate(
    branches: Sequence[Branch], o: Vec3, g: Vec3, substep: Substep, d: float, state: tuple[Vec3, Vec3]
) -> tuple[Vec3, Vec3]:
    """Steps 1 to 3 of spec 12.3, for an offset and a velocity. `o` is the anchor in the tracker's frame."""
    along_x, above, below, along_z = branches
    axes, velocity, acceleration, jerk, _ = substep
    (x, y, z), (sx, sy, sz) = local(axes, state[0]), local(axes, state[1])
    on_x, on_y, on_z = zip(local(axes, g), at(velocity, o), at(acceleration, o), at(jerk, o), strict=True)
    first, other = (below, above) if y < 0 else (above, below)

    dx, dsx = _whole_substep(along_x, d, x, sx, on_x)
    dy, dsy = _whole_substep(first, d, y, sy, on_y)
    dz, dsz = _whole_substep(along_z, d, z, sz, on_z)
    if (y + dy < 0) != (y < 0) and _differ(above, below):
        dy, dsy = switch(first, other, d, y, sy, dy, on_y)
    return add(state[0], world(axes, (dx, dy, dz))), add(state[1], world(axes, (dsx, dsy, dsz)))


def check_tracker(pose: Pose) -> None:
    """Step 1 of spec 12.5. Raises OutOfRange."""
    (x, y, z), rotation = pose
    if not (abs(x) <= 1e12 and abs(y) <= 1e12 and abs(z) <= 1e12):
        raise OutOfRange("anchor", "a component of its tracker's position exceeds 1e12 m in magnitude")
    if not 0.25 <= dot(rotation, rotation) <= 4:
        raise OutOfRange("anchor", "the norm of its tracker's rotation is not from 0.5 to 2")


def _differ(above: Branch, below: Branch) -> bool:
    """In k, c or the drag."""
    return above[1:] != below[1:]


def _plus_zero(v: Vec3) -> Vec3:
    """The `+ 0` of spec 12.1, which turns -0 into +0 and changes nothing else."""
    return add(v, ORIGIN)


def _whole_substep(branch: Branch, d: float, y: float, s: float, drive: Drive) -> Change:
    return advance(branch, step_response(branch.k, branch.c, d), y, s, drive)


def _squared_reach(x: Vec3, u: Vec3, k: float) -> float:
    """The square of the amplitude with which a spring of stiffness `k` would swing."""
    return dot3(x, x) + dot3(u, u) / k
