"""A tracker's path between two rows: a cubic Hermite curve whose tangents come from the past (spec 11.2)."""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from .geometry import Pose, Quat, Vec3, dot, dot3, negate, rotate, scale

Basis = Sequence[float]  # Twelve numbers: the vectors P, X, Y and Z.
Axes = tuple[Vec3, Vec3, Vec3]

WORLD_AXES: Axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))

_ZERO: Basis = (0.0,) * 12


def turned_axes(rotation: Quat) -> Axes:
    x, y, z = WORLD_AXES
    return rotate(rotation, x), rotate(rotation, y), rotate(rotation, z)


def basis(pose: Pose) -> Basis:
    x, y, z = turned_axes(pose[1])
    return (*pose[0], *x, *y, *z)


def at(b: Basis, offset: Vec3) -> Vec3:
    """What a basis gives at an offset in the tracker's frame."""
    px, py, pz, xx, xy, xz, yx, yy, yz, zx, zy, zz = b
    x, y, z = offset
    return (
        px + ((xx * x + yx * y) + zx * z),
        py + ((xy * x + yy * y) + zy * z),
        pz + ((xz * x + yz * y) + zz * z),
    )


class Path(NamedTuple):
    """The state of a tracker in a row. `Path(pose)` is seated."""

    pose: Pose
    slope: Basis = _ZERO
    tangent: Basis = _ZERO

    def reals(self) -> list[float]:
        """In the order of the state hash (spec 3.5)."""
        return [*self.pose[0], *self.pose[1], *self.slope, *self.tangent]


class Curve:
    """A tracker's motion over one tick of `h` seconds. Both `h` and `last_step` are over 0."""

    def __init__(self, start: Path, new: Pose, h: float, last_step: float) -> None:
        old, s0, m0 = start
        weight, hh = h / (h + last_step), h * h
        s1 = [(b - a) / h for a, b in zip(basis(old), basis(new), strict=True)]
        m1 = [s + (s - before) * weight for s, before in zip(s1, s0, strict=True)]
        ends = list(zip(s1, m0, m1, strict=True))
        self.h = h
        self.old = old
        self._start = start
        self._step_ratio = h / last_step
        self.end = Path(new, s1, m1)
        self.jerk: Basis = [(((first - s) + (last - s)) * 6) / hh for s, first, last in ends]
        a = [((s - first) * 4 + (s - last) * 2) / h for s, first, last in ends]
        self._terms = list(zip(m0, a, self.jerk, strict=True))

        self.q0 = old[1]
        self.q1 = negate(new[1]) if dot(old[1], new[1]) < 0 else new[1]
        self.still = old[0] == new[0] and self.q0 == self.q1 and not any(s0) and not any(m0)

    def travel(self, t: float) -> Basis:
        sixth = t / 6
        return [(m + (a * 0.5 + j * sixth) * t) * t for m, a, j in self._terms]

    def velocity(self, t: float) -> Basis:
        half = t * 0.5
        return [m + (a + j * half) * t for m, a, j in self._terms]

    def acceleration(self, t: float) -> Basis:
        return [a + j * t for _, a, j in self._terms]

    def overshoot(self, j: int, n: int) -> Basis:
        """How far the velocity is over a steadier one, at the end of sub-step j of n."""
        velocity = self.velocity(float(j + 1) * (self.h / float(n)))
        ramp = float(2 * (j + 1) - n) / float(n)
        terms = zip(velocity, self.end.slope, self._lead, strict=True)
        return [v - (s + lead * ramp) for v, s, lead in terms]

    @cached_property
    def _lead(self) -> Basis:
        pairs = zip(_tangent_less_slope(self._start), _tangent_less_slope(self.end), strict=True)
        return [value for last, now in pairs for value in _borne_out(scale(last, self._step_ratio), now)]


def _tangent_less_slope(path: Path) -> list[Vec3]:
    _, s, m = path
    return [(m[i] - s[i], m[i + 1] - s[i + 1], m[i + 2] - s[i + 2]) for i in (0, 3, 6, 9)]


def _borne_out(before: Vec3, now: Vec3) -> Vec3:
    """One vector of the lead."""
    along, squared = dot3(before, now), dot3(now, now)
    share = along / squared if squared else along * inf  # As IEEE 754 divides by +0.
    return scale(now, min(share, 1.0) if share > 0 else 0.0)
