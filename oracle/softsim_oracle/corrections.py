"""The corrections of a tissue's shapes, volumes and strains (spec 19.4).

A run spends its time here, so vectors are written out, and a frame is the nine reals of its axes.
"""

from collections.abc import Sequence

from .arithmetic import quotient
from .geometry import ORIGIN, Vec3
from .mesh import Mesh, Tetrahedron

_Nine = tuple[float, float, float, float, float, float, float, float, float]


def correct_shapes(mesh: Mesh, x: list[Vec3], shear_pa: float, d: float) -> None:
    weights, softness = mesh.weights, 1 / ((shear_pa * d) * d)
    for tetrahedron in mesh.tetrahedra:
        xx, xy, xz, yx, yy, yz, zx, zy, zz = _gradient(tetrahedron, x)
        ax, ay, az = yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx
        j = (ax * xx + ay * xy) + az * xz
        squares = ((xx * xx + xy * xy) + xz * xz) + ((yx * yx + yy * yy) + yz * yz)
        excess = (squares + ((zx * zx + zy * zy) + zz * zz)) + j * (j - 4)
        if not excess > 0:
            continue
        f = j - 2
        stress = (
            xx + ax * f,
            xy + ay * f,
            xz + az * f,
            yx + (zy * xz - zz * xy) * f,
            yy + (zz * xx - zx * xz) * f,
            yz + (zx * xy - zy * xx) * f,
            zx + (xy * yz - xz * yy) * f,
            zy + (xz * yx - xx * yz) * f,
            zz + (xx * yy - xy * yx) * f,
        )
        slopes, give = _slopes(tetrahedron, stress, weights)
        size = quotient(excess, give + quotient(softness, tetrahedron.volume) * excess)
        _push(x, tetrahedron.vertices, slopes, size, weights)


def correct_volumes(mesh: Mesh, x: list[Vec3], softness: float) -> None:
    weights = mesh.weights
    for corners, tetrahedra, rest_volume in mesh.cells:
        volume, slopes = 0.0, [ORIGIN] * 8
        for (n0, n1, n2, n3), (c0, c1, c2, c3), _, sixth, _ in tetrahedra:
            (px, py, pz), (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = x[n0], x[n1], x[n2], x[n3]
            xx, xy, xz = xx - px, xy - py, xz - pz
            yx, yy, yz = yx - px, yy - py, yz - pz
            zx, zy, zz = zx - px, zy - py, zz - pz
            ax, ay, az = (yy * zz - yz * zy) * sixth, (yz * zx - yx * zz) * sixth, (yx * zy - yy * zx) * sixth
            bx, by, bz = (zy * xz - zz * xy) * sixth, (zz * xx - zx * xz) * sixth, (zx * xy - zy * xx) * sixth
            cx, cy, cz = (xy * yz - xz * yy) * sixth, (xz * yx - xx * yz) * sixth, (xx * yy - xy * yx) * sixth
            volume = volume + ((ax * xx + ay * xy) + az * xz)
            sx, sy, sz = slopes[c0]
            slopes[c0] = sx - ((ax + bx) + cx), sy - ((ay + by) + cy), sz - ((az + bz) + cz)
            sx, sy, sz = slopes[c1]
            slopes[c1] = sx + ax, sy + ay, sz + az
            sx, sy, sz = slopes[c2]
            slopes[c2] = sx + bx, sy + by, sz + bz
            sx, sy, sz = slopes[c3]
            slopes[c3] = sx + cx, sy + cy, sz + cz
        give = 0.0
        for n, (sx, sy, sz) in zip(corners, slopes, strict=True):
            give = give + ((sx * sx + sy * sy) + sz * sz) * weights[n]
        _push(x, corners, slopes, quotient(volume - rest_volume, give + softness * rest_volume), weights)


def slow_strains(mesh: Mesh, x: Sequence[Vec3], v: list[Vec3], viscosity_pa_s: float, d: float) -> None:
    weights, drag_per_volume = mesh.weights, (2 * viscosity_pa_s) * d
    for tetrahedron in mesh.tetrahedra:
        xx, xy, xz, yx, yy, yz, zx, zy, zz = _gradient(tetrahedron, x)
        ax, ay, az, bx, by, bz, cx, cy, cz = _gradient(tetrahedron, v)
        rxx = (xx * ax + xy * ay) + xz * az
        ryy = (yx * bx + yy * by) + yz * bz
        rzz = (zx * cx + zy * cy) + zz * cz
        rxy = (((xx * bx + xy * by) + xz * bz) + ((yx * ax + yy * ay) + yz * az)) * 0.5
        ryz = (((yx * cx + yy * cy) + yz * cz) + ((zx * bx + zy * by) + zz * bz)) * 0.5
        rzx = (((zx * ax + zy * ay) + zz * az) + ((xx * cx + xy * cy) + xz * cz)) * 0.5
        sxy, syz, szx = rxy * rxy, ryz * ryz, rzx * rzx
        square = (((rxx * rxx + sxy) + szx) + ((sxy + ryy * ryy) + syz)) + ((szx + syz) + rzz * rzz)
        if not square > 1e-200:
            continue
        stress = (
            (xx * rxx + yx * rxy) + zx * rzx,
            (xy * rxx + yy * rxy) + zy * rzx,
            (xz * rxx + yz * rxy) + zz * rzx,
            (xx * rxy + yx * ryy) + zx * ryz,
            (xy * rxy + yy * ryy) + zy * ryz,
            (xz * rxy + yz * ryy) + zz * ryz,
            (xx * rzx + yx * ryz) + zx * rzz,
            (xy * rzx + yy * ryz) + zy * rzz,
            (xz * rzx + yz * ryz) + zz * rzz,
        )
        slopes, give = _slopes(tetrahedron, stress, weights)
        drag = drag_per_volume * tetrahedron.volume
        _push(v, tetrahedron.vertices, slopes, (drag * square) / (square + drag * (give * 0.5)), weights)


def _gradient(tetrahedron: Tetrahedron, y: Sequence[Vec3]) -> _Nine:
    (n0, n1, n2, n3), _, (_, (ax, ay, az), (bx, by, bz), (cx, cy, cz)), _, _ = tetrahedron
    (px, py, pz), (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = y[n0], y[n1], y[n2], y[n3]
    xx, xy, xz = xx - px, xy - py, xz - pz
    yx, yy, yz = yx - px, yy - py, yz - pz
    zx, zy, zz = zx - px, zy - py, zz - pz
    return (
        (xx * ax + yx * bx) + zx * cx,
        (xy * ax + yy * bx) + zy * cx,
        (xz * ax + yz * bx) + zz * cx,
        (xx * ay + yx * by) + zx * cy,
        (xy * ay + yy * by) + zy * cy,
        (xz * ay + yz * by) + zz * cy,
        (xx * az + yx * bz) + zx * cz,
        (xy * az + yy * bz) + zy * cz,
        (xz * az + yz * bz) + zz * cz,
    )


def _slopes(tetrahedron: Tetrahedron, p: _Nine, w: Sequence[float]) -> tuple[Sequence[Vec3], float]:
    """The spec's `slopes(P)`, and their `give`."""
    (n0, n1, n2, n3), _, (_, g1, g2, g3), _, _ = tetrahedron
    xx, xy, xz, yx, yy, yz, zx, zy, zz = p
    x, y, z = g1
    ax, ay, az = (xx * x + yx * y) + zx * z, (xy * x + yy * y) + zy * z, (xz * x + yz * y) + zz * z
    x, y, z = g2
    bx, by, bz = (xx * x + yx * y) + zx * z, (xy * x + yy * y) + zy * z, (xz * x + yz * y) + zz * z
    x, y, z = g3
    cx, cy, cz = (xx * x + yx * y) + zx * z, (xy * x + yy * y) + zy * z, (xz * x + yz * y) + zz * z
    x, y, z = -((ax + bx) + cx), -((ay + by) + cy), -((az + bz) + cz)
    give = ((x * x + y * y) + z * z) * w[n0] + ((ax * ax + ay * ay) + az * az) * w[n1]
    give = (give + ((bx * bx + by * by) + bz * bz) * w[n2]) + ((cx * cx + cy * cy) + cz * cz) * w[n3]
    return ((x, y, z), (ax, ay, az), (bx, by, bz), (cx, cy, cz)), give


def _push(
    y: list[Vec3], vertices: Sequence[int], slopes: Sequence[Vec3], size: float, weights: Sequence[float]
) -> None:
    for i, n in enumerate(vertices):
        if w := weights[n]:
            (px, py, pz), (sx, sy, sz), f = y[n], slopes[i], size * w
            y[n] = px - sx * f, py - sy * f, pz - sz * f
