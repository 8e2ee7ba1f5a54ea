"""Vectors and quaternions, with the spec's order of evaluation (spec 1.3)."""

from math import sqrt

from .arithmetic import quotient
from .elementary import atan2, sin

Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # x, y, z, w
Pose = tuple[Vec3, Quat]  # A position and a rotation.

ORIGIN: Vec3 = (0.0, 0.0, 0.0)
IDENTITY: Quat = (0.0, 0.0, 0.0, 1.0)

_LEAST_SLERP_ANGLE = float.fromhex("0x1p-20")


def add(a: Vec3, b: Vec3) -> Vec3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(a: Vec3, f: float) -> Vec3:
    return a[0] * f, a[1] * f, a[2] * f


def dot3(a: Vec3, b: Vec3) -> float:
    return (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]


def length(a: Vec3) -> float:
    x, y, z = a
    return sqrt((x * x + y * y) + z * z)


def distance(a: Vec3, b: Vec3) -> float:
    return length(subtract(b, a))


def cross(a: Vec3, b: Vec3) -> Vec3:
    ax, ay, az = a
    bx, by, bz = b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def lerp(a: Vec3, b: Vec3, f: float) -> Vec3:
    return add(a, scale(subtract(b, a), f))


def dot(a: Quat, b: Quat) -> float:
    return ((a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]) + a[3] * b[3]


def negate(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], -q[3]


def normalise(q: Quat) -> Quat:
    """It is not finite if the norm is zero, or underflows."""
    x, y, z, w = q
    norm = sqrt(((x * x + y * y) + z * z) + w * w)
    if norm == 0:
        return quotient(x, norm), quotient(y, norm), quotient(z, norm), quotient(w, norm)
    return x / norm, y / norm, z / norm, w / norm


def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b`, then the rotation `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        ((aw * bx + ax * bw) + ay * bz) - az * by,
        ((aw * by - ax * bz) + ay * bw) + az * bx,
        ((aw * bz + ax * by) - ay * bx) + az * bw,
        ((aw * bw - ax * bx) - ay * by) - az * bz,
    )


def rotate(q: Quat, v: Vec3) -> Vec3:
    """`(v + t * q.w) + cross(u, t)` with `t = cross(u, v) * 2`, written out for speed."""
    ux, uy, uz, w = q
    x, y, z = v
    tx, ty, tz = (uy * z - uz * y) * 2.0, (uz * x - ux * z) * 2.0, (ux * y - uy * x) * 2.0
    return (
        (x + tx * w) + (uy * tz - uz * ty),
        (y + ty * w) + (uz * tx - ux * tz),
        (z + tz * w) + (ux * ty - uy * tx),
    )


def quat_lerp(a: Quat, b: Quat, f: float) -> Quat:
    return _quat_add(a, _quat_scale(_quat_subtract(b, a), f))


def slerp(a: Quat, b: Quat, f: float) -> Quat:
    """`a` and `b` are unit quaternions with `dot(a, b) >= 0`."""
    difference = _quat_subtract(b, a)
    total = _quat_add(b, a)
    chord = sqrt(dot(difference, difference))
    angle = 2 * atan2(chord, sqrt(dot(total, total)))
    if angle < _LEAST_SLERP_ANGLE:
        return normalise(quat_lerp(a, b, f))
    return normalise(_quat_add(_quat_scale(a, sin((1 - f) * angle)), _quat_scale(b, sin(f * angle))))


def _quat_add(a: Quat, b: Quat) -> Quat:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]


def _quat_subtract(a: Quat, b: Quat) -> Quat:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


def _quat_scale(q: Quat, f: float) -> Quat:
    return q[0] * f, q[1] * f, q[2] * f, q[3] * f
