"""Frames: three axes of any length and an origin (spec 13.2)."""

from math import sqrt

from .arithmetic import quotient
from .geometry import ORIGIN, Quat, Vec3, cross, dot3, scale, subtract

Frame = tuple[Vec3, Vec3, Vec3, Vec3]  # X, Y, Z, P

UNIT_X: Vec3 = (1.0, 0.0, 0.0)
UP: Vec3 = (0.0, 1.0, 0.0)
UNIT_Z: Vec3 = (0.0, 0.0, 1.0)
WORLD: Frame = (UNIT_X, UP, UNIT_Z, ORIGIN)  # The spec's I.

TINY_SQUARE = 1e-24  # A vector whose square is no more than this has no direction.


def clamp(x: float, low: float, high: float) -> float:
    return low if x < low else high if high < x else x


def product(a: Vec3, b: Vec3) -> Vec3:
    """Component by component."""
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


def add_scaled(a: Vec3, b: Vec3, f: float) -> Vec3:
    """`a + b * f`."""
    return a[0] + b[0] * f, a[1] + b[1] * f, a[2] + b[2] * f


def unit(v: Vec3, other: Vec3) -> Vec3:
    x, y, z = v
    squared = (x * x + y * y) + z * z
    if not squared > TINY_SQUARE:
        return other
    f = 1 / sqrt(squared)
    return x * f, y * f, z * f


def carry(f: Frame, v: Vec3) -> Vec3:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz), _ = f
    x, y, z = v
    return (xx * x + yx * y) + zx * z, (xy * x + yy * y) + zy * z, (xz * x + yz * y) + zz * z


def at(f: Frame, v: Vec3) -> Vec3:
    x, y, z = carry(f, v)
    px, py, pz = f[3]
    return px + x, py + y, pz + z


def compose(a: Frame, b: Frame) -> Frame:
    """`carry` and `at`, written out, since posing spends most of its time here."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz), (px, py, pz) = a
    (ix, iy, iz), (jx, jy, jz), (kx, ky, kz), (x, y, z) = b
    return (
        ((xx * ix + yx * iy) + zx * iz, (xy * ix + yy * iy) + zy * iz, (xz * ix + yz * iy) + zz * iz),
        ((xx * jx + yx * jy) + zx * jz, (xy * jx + yy * jy) + zy * jz, (xz * jx + yz * jy) + zz * jz),
        ((xx * kx + yx * ky) + zx * kz, (xy * kx + yy * ky) + zy * kz, (xz * kx + yz * ky) + zz * kz),
        (
            px + ((xx * x + yx * y) + zx * z),
            py + ((xy * x + yy * y) + zy * z),
            pz + ((xz * x + yz * y) + zz * z),
        ),
    )


def cofactors(f: Frame) -> Frame:
    """The frame whose axes are the three cross products of `adjoint`. It keeps the origin."""
    x, y, z, p = f
    return cross(y, z), cross(z, x), cross(x, y), p


def project(f: Frame, v: Vec3) -> Vec3:
    """The `dot3` of each axis with `v`."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz), _ = f
    x, y, z = v
    return (xx * x + xy * y) + xz * z, (yx * x + yy * y) + yz * z, (zx * x + zy * y) + zz * z


def adjoint(f: Frame, v: Vec3) -> Vec3:
    return project(cofactors(f), v)


def det(f: Frame) -> float:
    return dot3(cross(f[1], f[2]), f[0])


class Inverse:
    """`back` and `into` of one frame."""

    __slots__ = "_cofactors", "_per_det"

    def __init__(self, f: Frame) -> None:
        self._cofactors = cofactors(f)
        self._per_det = quotient(1.0, dot3(self._cofactors[0], f[0]))

    def back(self, v: Vec3) -> Vec3:
        return scale(project(self._cofactors, v), self._per_det)

    def into(self, p: Vec3) -> Vec3:
        return self.back(subtract(p, self._cofactors[3]))


def scaled(f: Frame, s: Vec3) -> Frame:
    return scale(f[0], s[0]), scale(f[1], s[1]), scale(f[2], s[2]), f[3]


def frame(q: Quat, p: Vec3 = ORIGIN) -> Frame:
    """The axes of a quaternion of any norm."""
    x, y, z, w = q
    s = quotient(2.0, ((x * x + y * y) + z * z) + w * w)
    xs, ys, zs = x * s, y * s, z * s
    return (
        (1 - (y * ys + z * zs), x * ys + w * zs, x * zs - w * ys),
        (x * ys - w * zs, 1 - (x * xs + z * zs), y * zs + w * xs),
        (x * zs + w * ys, y * zs - w * xs, 1 - (x * xs + y * ys)),
        p,
    )


def spun(f: Frame, q: Quat) -> Frame:
    x, y, z, _ = compose(f, frame(q))
    return x, y, z, f[3]
