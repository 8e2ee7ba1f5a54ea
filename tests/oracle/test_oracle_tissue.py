"""Spec 19 and 20.3: the tissue, against geometry and linear elasticity."""

import json
import math
from typing import Any

import numpy as np
import pytest

from oracle_fixtures import Json, at
from oracle_matter import ZERO, detailed, matter_rows, tissue, tissues
from softsim_oracle.errors import BadInput, Refused
from softsim_oracle.matter import MatterRow
from softsim_oracle.mesh import Mesh
from softsim_oracle.sags import find_sags
from softsim_oracle.scene import parse_scene

STILL = [at(ZERO)] * 61
DOWN = [0, -10, 0]


def mesh_of(**changes: Any) -> Mesh:
    return parse_scene(json.dumps(tissues(tissue(**changes)))).tissues[0].mesh


def volume(mesh: Mesh, positions: Any) -> float:
    corners = np.array(positions)[[each.vertices for each in mesh.tetrahedra]]
    return float(np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 6)


def offsets(rows: list[MatterRow]) -> Any:
    """Of the centre from its anchor."""
    return np.array([np.subtract(row.tissues[0].center, row.tissues[0].anchor) for row in rows])


@pytest.mark.parametrize("facing", ["+x", "+y", "+z", "-x", "-y", "-z"])
def test_a_block_stands_on_its_pinned_face_and_its_tetrahedra_fill_it(facing: str) -> None:
    size, cells, axis = [0.1, 0.2, 0.3], [2, 3, 2], "xyz".index(facing[1])
    mesh = mesh_of(facing=facing, size_m=size, cells=cells)
    homes, free = np.array(mesh.homes), np.array(mesh.weights) > 0
    assert np.ptp(homes, axis=0) == pytest.approx(size)
    assert (np.sign(homes[:, axis]) == free * int(f"{facing[0]}1")).all()
    assert sum(each.volume for each in mesh.tetrahedra) == pytest.approx(0.006)
    assert sum(mesh.masses) == pytest.approx(6 * (1 - 0.5 / cells[axis]))


def test_neighbouring_cells_share_their_faces_triangles() -> None:
    """Then only the surface's, two to a square, belong to one tetrahedron alone."""
    faces: set[frozenset[int]] = set()
    for each in mesh_of(cells=[2, 2, 2]).tetrahedra:
        faces ^= {frozenset(each.vertices) - {n} for n in each.vertices}
    assert len(faces) == 6 * 4 * 2


def test_a_dome_is_half_an_ellipsoid() -> None:
    mesh = mesh_of(shape="dome", size_m=[0.2, 0.1, 0.4], cells=[10, 5, 10])
    assert np.linalg.norm(np.array(mesh.homes) / [0.1, 0.1, 0.2], axis=1).max() == pytest.approx(1)
    assert volume(mesh, mesh.homes) == pytest.approx(2 / 3 * math.pi * 0.1 * 0.1 * 0.2, rel=0.02)


def test_a_hanging_column_stretches_as_hookes_law_says() -> None:
    """By rho g L² / 2 E."""
    material = {"youngs_modulus_pa": 5e4, "poisson_ratio": 0.01, "viscosity_pa_s": 500}
    column = tissue(cells=[1, 2, 1], gravity_m_s2=DOWN, substeps_per_s=6000, **material)
    first, *_, last = (np.array(row.tissues[0].positions) for row in matter_rows(tissues(column), STILL[:13]))
    assert (first - last)[first[:, 1] == -0.1, 1].mean() == pytest.approx(0.001, rel=0.05)


def test_a_tissue_that_is_nearly_incompressible_keeps_its_volume() -> None:
    def swelling(ratio: float) -> float:
        keys = {"poisson_ratio": ratio, "gravity_m_s2": DOWN, "viscosity_pa_s": 200, "substeps_per_s": 2400}
        last = matter_rows(tissues(tissue(**keys)), STILL[:21])[-1]
        return volume(mesh_of(), last.tissues[0].positions) / 0.001 - 1

    assert swelling(0.1) > 0.03
    assert 0 < swelling(0.499) < 0.001


def test_viscosity_stills_a_wobble_and_does_not_drag_on_a_steady_motion() -> None:
    def wobble(viscosity_pa_s: float) -> float:
        document = tissues(tissue(viscosity_pa_s=viscosity_pa_s, substeps_per_s=1800))
        return np.abs(offsets(matter_rows(document, [at((0.002 * t, 0, 0)) for t in range(31)]))[20:]).max()

    assert wobble(0) > 5e-4
    assert wobble(350) < 2e-5


def test_a_reseat_carries_a_tissue_with_no_jolt() -> None:
    rows = matter_rows(tissues(tissue()), [at(ZERO), *[at((5, 0, 0))] * 3], [(1, "hand")])
    assert rows[-1].tissues[0].center == pytest.approx((5, -0.1, 0), abs=1e-9)


@pytest.mark.parametrize("level", ["fine", "rigid"])
def test_a_tissue_out_of_range_is_refused(level: str) -> None:
    with pytest.raises(Refused) as caught:
        matter_rows(detailed(tissues(tissue()), (0, "flesh", level)), [at(ZERO), at(ZERO), at((1e60, 0, 0))])
    assert (caught.value.tick, caught.value.part, caught.value.cause) == (2, "flesh", "growth")


def test_a_column_sags_along_itself_in_a_parabola() -> None:
    column = parse_scene(json.dumps(tissues(tissue(cells=[2, 4, 2], poisson_ratio=0.01)))).tissues[0]
    depth = np.array(column.mesh.homes)[:, 1] / -0.1
    sag = np.array([frame[1][1] for frame in find_sags(column, lambda _: None).frames])
    layers = [np.average(sag[depth == s], weights=np.array(column.mesh.masses)[depth == s]) for s in (0.5, 1)]
    assert layers[0] / layers[1] == pytest.approx(0.75, abs=0.01)


def test_as_a_spring_it_hangs_by_gravity_over_omega_squared() -> None:
    """For a move y of each vertex, and equal masses, that offset is the sum of |y|² over that of y."""
    rows = matter_rows(detailed(tissues(tissue(gravity_m_s2=DOWN)), (0, "flesh", "spring")), STILL)
    y = np.subtract(rows[-1].tissues[0].positions, rows[0].tissues[0].positions)
    assert (y * y).sum() / y[:, 1].sum() == pytest.approx(-10 / (10 * math.pi) ** 2)


def test_going_rigid_keeps_the_centre_and_then_holds_it_to_the_tracker() -> None:
    document, poses = tissues(tissue(cells=[2, 2, 1])), [at((0.001 * t * t, 0, 0)) for t in range(9)]
    fine = offsets(matter_rows(document, poses[:4]))[3]
    assert fine[0] < -0.001
    held = offsets(matter_rows(detailed(document, (3, "flesh", "rigid")), poses))
    assert held[3:] == pytest.approx(np.tile(fine, (6, 1)), abs=1e-12)


def test_coming_back_from_a_spring_restores_the_volume() -> None:
    document = tissues(tissue(gravity_m_s2=DOWN))
    rows = matter_rows(detailed(document, (0, "flesh", "spring"), (20, "flesh", "fine")), STILL[:21])
    before, after = (volume(mesh_of(), row.tissues[0].positions) for row in rows[-2:])
    assert before > 0.00102
    assert after == pytest.approx(0.001)


def test_a_reduced_tissue_takes_a_quarter_of_the_substeps() -> None:
    reduced = detailed(tissues(tissue(gravity_m_s2=DOWN, substeps_per_s=960)), (0, "flesh", "reduced"))
    slow = tissues(tissue(gravity_m_s2=DOWN, substeps_per_s=240))
    assert matter_rows(reduced, STILL[:5])[-1].tissues == matter_rows(slow, STILL[:5])[-1].tissues


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (tissues(), "must have 1 to 64 items"),
        (tissues(tissue(), tissue()), "'flesh' a second time"),
        (tissues(tissue(cells=[1, 17, 1])), "must be from 1 to 16"),
        (tissues(tissue(size_m=[0.01, 0.1, 0.3])), "over 20 times another"),
        (tissues(tissue(facing="y")), "facing must be"),
    ],
)
def test_a_scene_that_breaks_a_rule_is_rejected(document: Json, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(document))
