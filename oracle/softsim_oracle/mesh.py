"""A tissue's mesh: its vertices, tetrahedra, cells and masses (spec 19.2)."""

from collections.abc import Iterator, Sequence
from math import copysign, sqrt
from typing import NamedTuple

from .affine import cofactors, det
from .arithmetic import quotient
from .geometry import ORIGIN, Vec3, add, scale, subtract
from .sums import mean, total

_TETRAHEDRA = ((0, 3, 5, 6), (1, 0, 3, 5), (2, 0, 3, 6), (4, 0, 5, 6), (7, 3, 5, 6))


class Vertex(NamedTuple):
    home: Vec3
    free: bool


class Tetrahedron(NamedTuple):
    vertices: Sequence[int]  # Four, among the mesh's.
    corners: Sequence[int]  # The same four, among its cell's eight.
    g: Sequence[Vec3]  # The gradient of each one's shape function.
    sixth: float
    volume: float


class Cell(NamedTuple):
    corners: Sequence[int]  # Eight vertices.
    tetrahedra: list[Tetrahedron]
    volume: float


class Mesh(NamedTuple):
    """The first three lists have a value for each vertex. A pinned one has no mass and no weight."""

    homes: list[Vec3]
    masses: list[float]
    weights: list[float]
    center: Vec3
    cells: list[Cell]
    tetrahedra: list[Tetrahedron]


def make_vertices(
    counts: Sequence[int], offset_m: Vec3, size_m: Vec3, facing: str, dome: bool
) -> list[Vertex]:
    """`counts` are of the cells along each axis."""
    outward = "xyz".index(facing[1])
    sides = [0.5 if axis != outward else 1.0 if facing[0] == "+" else -1.0 for axis in range(3)]

    def vertex(index: Sequence[int]) -> Vertex:
        shares = (float(i) / float(count) for i, count in zip(index, counts, strict=True))
        q = [s if axis == outward else s * 2 - 1 for axis, s in enumerate(shares)]
        x, y, z = (
            (q[axis] * (_rounding(q[axis - 2], q[axis - 1]) if dome else 1.0)) * (size_m[axis] * sides[axis])
            for axis in range(3)
        )
        return Vertex(add(offset_m, (x, y, z)), index[outward] != 0)

    return list(map(vertex, _indices([count + 1 for count in counts])))


def make_mesh(counts: Sequence[int], vertices: Sequence[Vertex], density_kg_m3: float) -> Mesh:
    homes = [vertex.home for vertex in vertices]
    cells = [_cell(index, counts, homes) for index in _indices(counts)]
    masses = [0.0] * len(homes)
    for cell in cells:
        for n in cell.corners:
            if vertices[n].free:
                masses[n] = masses[n] + (density_kg_m3 * cell.volume) / 8
    weights = [1 / m if vertex.free else 0.0 for m, vertex in zip(masses, vertices, strict=True)]
    tetrahedra = [each for cell in cells for each in cell.tetrahedra]
    return Mesh(homes, masses, weights, mean(homes, masses), cells, tetrahedra)


def _rounding(following: float, last: float) -> float:
    """What takes a cube to a ball along one axis, from q of the two that come after it."""
    a, b = following * following, last * last
    return sqrt((1 - (a + b) * 0.5) + (a * b) / 3)


def _indices(counts: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    return ((i, j, k) for k in range(counts[2]) for j in range(counts[1]) for i in range(counts[0]))


def _cell(index: tuple[int, int, int], counts: Sequence[int], homes: Sequence[Vec3]) -> Cell:
    i, j, k = index
    corners = [
        (i + a) + (counts[0] + 1) * ((j + b) + (counts[1] + 1) * (k + c)) for a, b, c in _indices((2, 2, 2))
    ]
    flip = (i + j + k) % 2
    tetrahedra = [_tetrahedron([c ^ flip for c in four], corners, homes) for four in _TETRAHEDRA]
    return Cell(corners, tetrahedra, total(each.volume for each in tetrahedra))


def _tetrahedron(own: Sequence[int], corners: Sequence[int], homes: Sequence[Vec3]) -> Tetrahedron:
    vertices = [corners[c] for c in own]
    x, y, z = (subtract(homes[n], homes[vertices[0]]) for n in vertices[1:])
    size = det((x, y, z, ORIGIN))
    g1, g2, g3 = (scale(axis, quotient(1.0, size)) for axis in cofactors((x, y, z, ORIGIN))[:3])
    sixth = copysign(1 / 6, size)
    return Tetrahedron(vertices, own, (scale(add(add(g1, g2), g3), -1.0), g1, g2, g3), sixth, size * sixth)
