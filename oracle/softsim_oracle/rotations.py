"""The terms at the head of spec 16. None raises: each has a value for every real."""

from functools import lru_cache, reduce

from .affine import UP, unit
from .arithmetic import floor_real
from .elementary import atan2, exp, sin_and_cos
from .geometry import (
    IDENTITY,
    Pose,
    Quat,
    Vec3,
    add,
    cross,
    dot3,
    length,
    multiply,
    negate,
    normalise,
    quat_lerp,
    rotate,
    scale,
    subtract,
)

TAU = float.fromhex("0x1.921fb54442d18p+2")

_TINY = 1e-12
_ASKEW = 3.0, 1.0, 2.0


def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


def times(*factors: Quat) -> Quat:
    """The spec's `a · b · c`, which goes left to right."""
    return reduce(multiply, factors)


def turned(v: Vec3) -> Quat:
    """The rotation about `v` by its length."""
    a = length(v)
    if not a > _TINY:
        return (*scale(v, 0.5), 1.0)
    sine, cosine = sin_and_cos(a * 0.5)
    return (*scale(v, sine / a), cosine)


def short(q: Quat) -> Quat:
    return negate(q) if q[3] < 0 else q


def angle(q: Quat) -> Vec3:
    """The shortest vector that `turned` takes to this rotation."""
    x, y, z, w = short(q)
    s = length((x, y, z))
    return scale((x, y, z), (2 * atan2(s, w)) / s if s > _TINY else 2.0)


def toward(q: Quat, share: float) -> Quat:
    return normalise(quat_lerp(IDENTITY, short(q), share))


def between(a: Vec3, b: Vec3, other: Quat) -> Quat:
    """The least rotation from the direction of `a` to that of `b`, or `other` if there is no one such."""
    size = length(a) * length(b)
    w = size + dot3(a, b)
    return normalise((*cross(a, b), w)) if w > size * 1e-9 else other


def yawed(a: float) -> Quat:
    sine, cosine = sin_and_cos(a * 0.5)
    return 0.0, sine, 0.0, cosine


def heading(q: Quat) -> float:
    return 2 * atan2(q[1], q[3])


def wrap_angle(a: float) -> float:
    return a - TAU * floor_real(a / TAU + 0.5)


@lru_cache(maxsize=64)
def ease(rate: float, h: float | None) -> float:
    """`h` is None in seating."""
    return 1.0 if h is None else 1 - exp(-(rate * h))


def flat(v: Vec3, axis: Vec3) -> Vec3:
    return subtract(v, scale(axis, dot3(v, axis)))


def side(v: Vec3) -> Vec3:
    return unit(cross(v, _ASKEW), UP)


def cap(v: Vec3, most: float) -> tuple[Vec3, bool]:
    """The vector, and whether it was capped. `most` is not negative."""
    size = length(v)
    return (scale(v, most / size), True) if size > most else (v, False)


def put(a: Pose, b: Pose) -> Pose:
    return add(a[0], rotate(a[1], b[0])), normalise(multiply(a[1], b[1]))
