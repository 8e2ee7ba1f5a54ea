"""What is expected of particles, tissues and levels, in a run file and a golden case (spec 6.10, 7)."""

from collections.abc import Sequence
from itertools import accumulate

from .compare import Values
from .matter import MatterRow
from .policy import Change
from .scene import Scene
from .sums import mean


def constants(scene: Scene) -> dict[str, Values]:
    groups, tissues = scene.particles.groups if scene.particles else [], scene.tissues
    firsts = accumulate((len(tissue.mesh.homes) for tissue in tissues), initial=0)
    return {
        "/particles/group": [group.name for group in groups for _ in group.mass_kg],
        "/particles/mass_kg": [m for group in groups for m in group.mass_kg],
        "/tissues/owner": [tissue.name for tissue in tissues for _ in tissue.mesh.homes],
        "/tissues/mass_kg": [m for tissue in tissues for m in tissue.mesh.masses],
        "/tissues/home_m": [x for tissue in tissues for home in tissue.mesh.homes for x in home],
        "/tissues/corners": [
            first + n
            for tissue, first in zip(tissues, firsts, strict=False)
            for tetrahedron in tissue.mesh.tetrahedra
            for n in tetrahedron.vertices
        ],
    }


def trajectory(rows: Sequence[MatterRow]) -> dict[str, Values]:
    """For the stored rows, in the order of preference."""
    groups = [group for row in rows for group in row.groups]
    tissues = [tissue for row in rows for tissue in row.tissues]
    return {
        "/particles/position_m": [x for group in groups for each in group.positions for x in each],
        "/particles/velocity_m_s": [x for group in groups for each in group.velocities for x in each],
        "/tissues/position_m": [x for tissue in tissues for each in tissue.positions for x in each],
        "/tissues/center_m": [x for tissue in tissues for x in tissue.center],
        "/tissues/anchor_m": [x for tissue in tissues for x in tissue.anchor],
        "/detail/level": [rank for row in rows for rank in row.ranks],
    }


class Tally:
    """The keys of a case's `expected` that they add."""

    def __init__(self) -> None:
        self._impacts = 0
        self._changes: list[Change] = []

    def add(self, row: MatterRow) -> None:
        self._impacts += len(row.impacts)
        self._changes += row.changes

    def results(self, scene: Scene, last: MatterRow) -> dict[str, object]:
        groups = zip(scene.particles.groups if scene.particles else (), last.groups, strict=True)
        centers = {group.name: list(mean(row.positions, group.mass_kg)) for group, row in groups}
        centers |= {
            each.name: list(row.center) for each, row in zip(scene.tissues, last.tissues, strict=True)
        }
        results: dict[str, object] = {"final_center_m": centers} if centers else {}
        if scene.particles is not None:
            results["impacts"] = self._impacts
        if scene.detail is not None:
            results["changes"] = list(map(list, self._changes))
        return results
