"""The three shapes in which a tissue bends as one spring: its sag under a load on each axis (spec 20.3)."""

from collections.abc import Sequence
from typing import NamedTuple

from .affine import Frame, Inverse, add_scaled
from .arithmetic import quotient
from .geometry import ORIGIN, Vec3, dot3, scale, subtract
from .mesh import Tetrahedron
from .pulls import Heartbeat
from .sums import mean, total, weighed
from .tissues import Tissue


class Sags(NamedTuple):
    frames: list[Frame]  # Ψ, for each vertex.
    participation: Inverse  # Of N.
    anchor: Vec3


def find_sags(tissue: Tissue, heartbeat: Heartbeat) -> Sags:
    masses = tissue.mesh.masses
    on_x = _shape(tissue, [(m, 0.0, 0.0) for m in masses], heartbeat)
    on_y = _shape(tissue, [(0.0, m, 0.0) for m in masses], heartbeat)
    on_z = _shape(tissue, [(0.0, 0.0, m) for m in masses], heartbeat)
    frames = [(x, y, z, ORIGIN) for x, y, z in zip(on_x, on_y, on_z, strict=True)]
    shares = [((x[0] + y[1]) + z[2]) * m for (x, y, z, _), m in zip(frames, masses, strict=True)]
    participation = weighed(on_x, masses), weighed(on_y, masses), weighed(on_z, masses), ORIGIN
    return Sags(frames, Inverse(participation), mean(tissue.mesh.homes, shares))


def _shape(tissue: Tissue, load: list[Vec3], heartbeat: Heartbeat) -> list[Vec3]:
    """One axis of every Ψ, by conjugate gradients."""
    sag, left, way = [ORIGIN] * len(load), load, load
    square = _inner(load, load)
    enough = square * 1e-16
    while square > enough:
        heartbeat(len(tissue.mesh.tetrahedra))
        held = _stiff(tissue, way)
        stride = quotient(square, _inner(way, held))
        sag = [add_scaled(a, b, stride) for a, b in zip(sag, way, strict=True)]
        left = [subtract(a, scale(b, stride)) for a, b in zip(left, held, strict=True)]
        last, square = square, _inner(left, left)
        way = [add_scaled(a, b, square / last) for a, b in zip(left, way, strict=True)]
    inertia = total(dot3(each, each) * m for each, m in zip(sag, tissue.mesh.masses, strict=True))
    f = quotient(_inner(sag, load), inertia)
    return [scale(each, f) for each in sag]


def _inner(a: Sequence[Vec3], b: Sequence[Vec3]) -> float:
    return total(map(dot3, a, b))


def _stiff(tissue: Tissue, y: Sequence[Vec3]) -> list[Vec3]:
    """The force that holds each free vertex at a small displacement y."""
    forces, weights = [ORIGIN] * len(y), tissue.mesh.weights
    for cell in tissue.mesh.cells:
        swelling = total(
            dot3(y[n], g) * each.volume
            for each in cell.tetrahedra
            for n, g in zip(each.vertices, each.g, strict=True)
        )
        pressure = (tissue.lame_pa * swelling) / cell.volume
        for each in cell.tetrahedra:
            for n, g in zip(each.vertices, each.g, strict=True):
                if weights[n]:
                    stress = add_scaled(scale(_shear(each, y, g), tissue.shear_pa), g, pressure)
                    forces[n] = add_scaled(forces[n], stress, each.volume)
    return forces


def _shear(tetrahedron: Tetrahedron, y: Sequence[Vec3], own: Vec3) -> Vec3:
    """At the vertex whose gradient is `own`. Written out, for speed."""
    ix, iy, iz = own
    sx = sy = sz = 0.0
    for j, (gx, gy, gz) in enumerate(tetrahedron.g):
        yx, yy, yz = y[tetrahedron.vertices[j]]
        a, b = (gx * ix + gy * iy) + gz * iz, (yx * ix + yy * iy) + yz * iz
        sx, sy, sz = sx + (yx * a + gx * b), sy + (yy * a + gy * b), sz + (yz * a + gz * b)
    return sx, sy, sz
