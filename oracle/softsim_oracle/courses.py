"""The curve on which a tracker takes matched chains from one row to the next (spec 15.1, 15.2)."""

from collections.abc import Sequence
from typing import NamedTuple

from .geometry import Pose, dot, negate

_ZEROS = (0.0,) * 7


class Course(NamedTuple):
    """The slope and the tangent have seven reals each: a position's, and then a quaternion's."""

    pose: Pose
    slope: tuple[float, ...] = _ZEROS
    tangent: tuple[float, ...] = _ZEROS

    def reals(self) -> tuple[float, ...]:
        return (*_flat(self.pose), *self.slope, *self.tangent)

    def facing(self, row: Pose) -> Pose:
        """A row's pose, with the sign of its quaternion that is nearer to this course's."""
        return (row[0], negate(row[1])) if dot(row[1], self.pose[1]) < 0 else row

    def after(self, new: Pose, h: float, last_step: float) -> "Course":
        """The course at the end of a tick that leads to `new`."""
        slope = tuple((b - a) / h for a, b in zip(_flat(self.pose), _flat(new), strict=True))
        share = h / (h + last_step)
        return Course(
            new, slope, tuple(s + (s - s0) * share for s, s0 in zip(slope, self.slope, strict=True))
        )

    def toward(self, end: "Course", h: float, i: int, n: int) -> Pose:
        """The pose at the end of sub-step i of n, from 1."""
        if i == n:
            return end.pose
        f = float(i) / float(n)
        b = 1 - f
        early, middle, late = (f * b) * b, (f * f) * (3 - 2 * f), (f * f) * b
        terms = zip(_flat(self.pose), self.tangent, end.slope, end.tangent, strict=True)
        return _pose([p + ((m0 * early + s * middle) - m1 * late) * h for p, m0, s, m1 in terms])


def _flat(pose: Pose) -> tuple[float, ...]:
    return pose[0] + pose[1]


def _pose(reals: Sequence[float]) -> Pose:
    px, py, pz, x, y, z, w = reals
    return (px, py, pz), (x, y, z, w)
