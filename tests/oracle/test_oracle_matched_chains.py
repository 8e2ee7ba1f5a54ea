"""Spec 15: the matched solver for chains, against closed forms."""

import math
from typing import Any

import pytest

from oracle_fixtures import IDENTITY, at
from oracle_rigs import DOWN, collider, dangling, node, poles, rows_of, tips

STILL = at((0, 0, 0))


@pytest.mark.parametrize("rate_hz", [30, 144])
@pytest.mark.parametrize("steps", [[DOWN], [DOWN, (0, -0.3, 0.1), (0, 0.02, 0.05)]])
def test_a_chain_of_any_shape_rings_at_its_frequency_and_damping(steps: list[Any], rate_hz: int) -> None:
    document = dangling("matched", steps, frequency_hz=3, zeta=0.15) | {"rate_hz": rate_hz}
    found = tips(document, [at((1e-6, 0, 0))] + [STILL] * 9)
    radius, cosine = poles([tip[0] for tip in found[6:]])
    decay, ring = -math.log(radius) * rate_hz, math.acos(cosine) * rate_hz
    assert math.hypot(decay, ring) / math.tau == pytest.approx(3, rel=1e-4)
    assert decay / math.hypot(decay, ring) == pytest.approx(0.15, rel=1e-4)


@pytest.mark.parametrize(
    "force", [{"gravity_m_s2": [30, 0, 0]}, {"wind_m_s": [5, 0, 0], "air_drag_per_s": 6}]
)
def test_a_steady_force_leans_a_bone_until_the_spring_balances_it(force: dict[str, Any]) -> None:
    x, y, _ = tips(dangling("matched", frequency_hz=5, zeta=1, **force), [STILL] * 60)[-1]
    assert x / -y == pytest.approx(30 / ((5 * math.tau) ** 2 * 0.1), rel=1e-6)
    assert math.hypot(x, y) == pytest.approx(0.1, rel=1e-12)


def test_stretch_is_a_second_spring_along_the_bone() -> None:
    document = dangling("matched", frequency_hz=5, zeta=1, stretch=3, gravity_m_s2=[0, -10, 0])
    sag = -tips(document, [STILL] * 60)[-1][1] - 0.1
    assert sag == pytest.approx(10 / ((5 * math.tau) ** 2 * (1 + 1 / 3)), rel=0.02)


def test_with_no_share_of_inertia_a_chain_moves_rigidly_with_its_centre() -> None:
    document = dangling("matched", center="root", inertia=0)
    assert tips(document, [STILL, at((0.1, 0, 0)), at((0.4, 0, 0))])[2] == pytest.approx((0.4, -0.1, 0))


def test_a_teleport_carries_the_swing_and_takes_no_step() -> None:
    document = dangling("matched", gravity_m_s2=[9, 0, 0]) | {"teleport_m": 1}
    *_, (x, y, z), after = tips(document, [STILL] * 5 + [at((0, 0, 2))])
    assert x > 0.01
    assert after == pytest.approx((x, y, z + 2))


def test_a_tail_comes_to_rest_on_a_plane() -> None:
    floor = collider("plane", (0, -0.05, 0), normal=[0, 1, 0])
    document = dangling("matched", [(0.1, 0, 0)], [floor], gravity_m_s2=[0, -30, 0], radius_m=0.01)
    last = rows_of(document, [STILL] * 30)[-1].rig
    assert last is not None
    assert last.posed.origin(2)[1] == pytest.approx(-0.04, abs=1e-5)
    assert last.touched == [True]


def test_a_shaft_comes_to_rest_on_a_sphere_that_its_tail_misses() -> None:
    peg = collider("sphere", (0.05, -0.02, 0), radius_m=0.01, inside=False)
    x, y, _ = tips(dangling("matched", [(0.1, 0, 0)], [peg], gravity_m_s2=[0, -30, 0]), [STILL] * 30)[-1]
    tangent = math.atan2(0.02, 0.05) - math.asin(0.01 / math.hypot(0.02, 0.05))
    assert math.atan2(-y, x) == pytest.approx(tangent, abs=1e-4)


def test_a_hinge_keeps_a_bone_in_its_plane_and_within_its_angle() -> None:
    hinge = {"shape": "hinge", "angle_rad": 0.3, "rotation": IDENTITY}
    tip = tips(dangling("matched", gravity_m_s2=[30, 0, 30], limit=hinge), [STILL] * 20)[-1]
    assert tip == pytest.approx((0, -0.1 * math.cos(0.3), 0.1 * math.sin(0.3)))


def test_a_grab_holds_the_nearest_tail_until_its_release() -> None:
    document = dangling("matched", gravity_m_s2=[9, 0, 0])
    document["nodes"].insert(1, node("post", None))
    document["grabs"] = [{"chain": "tail", "joint": None, "node": "post", "tick": 1, "release_tick": 6}]
    found = tips(document, [STILL] * 7)
    assert found[5] == pytest.approx((0, -0.1, 0), abs=1e-9)
    assert found[6][0] > 1e-3


@pytest.mark.parametrize("lean", [0, 1e-3])
def test_a_straight_chain_lowered_onto_a_floor_stays_out_of_it(lean: float) -> None:
    floor = collider("plane", (0, -0.31, 0), normal=[0, 1, 0])
    document = dangling("matched", [(lean, -0.1, 0)] * 3, [floor])
    rows = rows_of(document, [at((0, -0.005 * tick, 0)) for tick in range(30)])
    lowest = min(row.rig.posed.origin(joint)[1] for row in rows if row.rig for joint in (2, 3, 4))
    assert lowest == pytest.approx(-0.31, abs=1e-3)
