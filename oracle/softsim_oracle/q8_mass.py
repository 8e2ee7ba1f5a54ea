"""A q8 point in a run: its state, and a tick with sub-steps and a speed cap (spec 11.4, 11.5)."""

from collections.abc import Callable, Iterator
from math import floor, isqrt
from typing import NamedTuple

from . import q8
from .anchors import Anchors
from .arithmetic import INT64_MAX, divide
from .geometry import Pose, Vec3
from .ledgers import Ledger, Report
from .parts import Point
from .path import Curve
from .q8 import Q8, Branches, OutOfRange
from .scene import Scene

_GREATEST_COEFFICIENT = 1 << 40
_GREATEST_CAP = float(1 << 30)


class _Divided(NamedTuple):
    """What depends on the number of sub-steps."""

    spring: q8.Spring
    cap: int | None  # In Q8 a sub-step.


def substep_coefficients(point: Point, n: int) -> tuple[Branches, Branches]:
    """K_n and C_n, before the caps."""
    return _share(point.k, n * n), _share(point.c, n)


def _share(values: Branches, divisor: int) -> Branches:
    x, up, down, z = ((min(max(v, 0), _GREATEST_COEFFICIENT) + divisor // 2) // divisor for v in values)
    return x, up, down, z


class Q8Mass:
    """`heartbeat` is called in each sub-step."""

    def __init__(self, point: Point, scene: Scene, anchors: Anchors, heartbeat: Callable[[], None]) -> None:
        self.point = point
        self.parent: Q8Mass | None = None  # For the run to set, if the point hangs.
        self._scene = scene
        self._anchors = anchors
        self._heartbeat = heartbeat
        self._divided: dict[int, _Divided] = {}
        self._reseated = False
        self.anchor = self.position = self.velocity = q8.ZERO
        self.ledger = Ledger(self._divide(1).spring)

    def seat(self, pose: Pose) -> None:
        """Row 0. Raises OutOfRange."""
        self.anchor = self.position = self._anchor_in_row(pose)

    def reseat(self) -> None:
        """The new anchor waits for the step, since one out of range is refused there, after the kicks."""
        self.position, self.velocity, self._reseated = self.anchor, q8.ZERO, True
        self.ledger.reseat()

    def kick(self, w: Q8) -> None:
        """Raises OutOfRange."""
        self.velocity = q8.kick(self.velocity, w)

    def at_rest(self) -> bool:
        """For a still tracker, whose anchor in this tick's row is the one that the point has."""
        return self.velocity == q8.ZERO and self.position == self.anchor

    def own_move(self, _h: float) -> Vec3:
        """The second move of spec 11.3."""
        x, y, z = (q8.to_m(component, self._scene.unit_m) for component in self.velocity)
        return x, y, z

    def step(self, pose: Pose, curve: Curve | None, n: int) -> None:
        """One tick of n sub-steps, to the row that has `pose`. One needs no curve. Raises OutOfRange."""
        if self._reseated:
            self.seat(pose)
            self._reseated = False
        spring, cap = self._divide(n)
        ledger, p, v = self.ledger, self.position, self.velocity
        ledger.begin_tick(spring, n)
        ledger.book("kicks", v)
        if n > 1:
            v = divide(v[0], n), divide(v[1], n), divide(v[2], n)
            ledger.book("snap", q8.times(v, n))

        clamped = capped = False
        for q in self._substep_anchors(pose, curve, n):
            self._heartbeat()
            step = q8.step(spring, p, v, q)
            ledger.add(step)
            p, v = step.position, step.velocity
            clamped |= step.clamped
            if cap is not None and q8.square(v) > cap * cap:
                speed = isqrt(q8.square(v))
                v = divide(v[0] * cap, speed), divide(v[1] * cap, speed), divide(v[2] * cap, speed)
                ledger.book("clamp", q8.times(v, n))
                capped = True

        if n > 1:
            v = q8.times(v, n)
            if q8.square(v) > INT64_MAX:
                raise OutOfRange("jump", "the squared velocity over a whole tick exceeds 2^63 - 1")
        ledger.end_tick(clamped, capped)
        self.anchor, self.position, self.velocity = q, p, v

    def report(self) -> Report:
        return self.ledger.report(self._scene.unit_m)

    def _substep_anchors(self, pose: Pose, curve: Curve | None, n: int) -> Iterator[Q8]:
        """One at a time, so that a jump in one sub-step is found before a bad anchor in the next."""
        if curve is not None:
            d = curve.h / float(n)
            for j in range(1, n):
                yield self._anchors.within(self.point, curve, float(j) * d)
        yield self._anchor_in_row(pose)

    def _anchor_in_row(self, pose: Pose) -> Q8:
        if self.parent is None:
            return self._anchors.of(self.point, pose)
        return self._anchors.hanging(self.point, pose, self.parent.position)

    def _divide(self, n: int) -> _Divided:
        if n not in self._divided:
            point, scene, cap = self.point, self._scene, None
            if scene.speed_cap_m_s is not None:
                speed = ((scene.speed_cap_m_s / (scene.rate_hz * float(n))) / scene.unit_m) * 256
                cap = floor(min(speed, _GREATEST_CAP))
            k, c = substep_coefficients(point, n)
            self._divided[n] = _Divided(q8.make_spring(k, c, point.clamp_units, scene.snap, point.away), cap)
        return self._divided[n]
