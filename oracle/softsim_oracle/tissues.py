"""The tissues of a resolved scene, checked and with their meshes made (spec 19.1)."""

from dataclasses import dataclass

from .document import Node
from .geometry import Vec3
from .mesh import Mesh, make_mesh, make_vertices
from .nodes import add_name
from .parts import filled_name, vector

_MOST_TISSUES = 64
_FACINGS = ("+x", "+y", "+z", "-x", "-y", "-z")
_PLACE_KEYS = ("name", "follow", "offset_m", "gravity_m_s2", "shape", "facing", "size_m", "cells")
_MATERIAL_KEYS = ("density_kg_m3", "youngs_modulus_pa", "poisson_ratio", "viscosity_pa_s", "substeps_per_s")


@dataclass(frozen=True, slots=True)
class Tissue:
    name: str
    follow: str
    offset_m: Vec3
    gravity_m_s2: Vec3
    size_m: Vec3
    shear_pa: float  # Lamé's μ.
    lame_pa: float  # Lamé's λ.
    viscosity_pa_s: float
    substeps_per_s: float
    mesh: Mesh

    @property
    def vertex_names(self) -> list[str]:
        return [f"{self.name}.{n}" for n in range(len(self.mesh.homes))]


def parse_tissues(node: Node, names: dict[str, int]) -> list[Tissue]:
    """`names` has those that a tissue may not have, and takes theirs."""
    items = node.items()
    if not 1 <= len(items) <= _MOST_TISSUES:
        node.reject(f"must have 1 to {_MOST_TISSUES} items, not {len(items)}")
    tissues: list[Tissue] = []
    for item in items:
        tissues.append(_tissue(item))
        add_name(names, item, tissues[-1].name)
    return tissues


def _tissue(item: Node) -> Tissue:
    keys = item.members((*_PLACE_KEYS, *_MATERIAL_KEYS))
    x, y, z = (each.real(0.001, 100) for each in keys["size_m"].items(3))
    if max(x, y, z) > min(x, y, z) * 20:
        keys["size_m"].reject("must have no side over 20 times another")
    counts = [each.integer(1, 16) for each in keys["cells"].items(3)]
    offset_m, dome = vector(keys["offset_m"]), keys["shape"].choice("dome", "block") == "dome"
    vertices = make_vertices(counts, offset_m, (x, y, z), keys["facing"].choice(*_FACINGS), dome)
    ratio = keys["poisson_ratio"].real(0.01, 0.499)
    shear_pa = keys["youngs_modulus_pa"].real(1, 1e9) / (2 * (1 + ratio))
    return Tissue(
        name=filled_name(keys["name"]),
        follow=filled_name(keys["follow"]),
        offset_m=offset_m,
        gravity_m_s2=vector(keys["gravity_m_s2"]),
        size_m=(x, y, z),
        shear_pa=shear_pa,
        lame_pa=((2 * shear_pa) * ratio) / (1 - 2 * ratio),
        viscosity_pa_s=keys["viscosity_pa_s"].real(0, 1e6),
        substeps_per_s=keys["substeps_per_s"].real(1, 1e7),
        mesh=make_mesh(counts, vertices, keys["density_kg_m3"].real(1, 1e5)),
    )
