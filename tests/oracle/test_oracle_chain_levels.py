"""Spec 20.4: chains at each level, and between them."""

import math

import numpy as np
import pytest

from oracle_fixtures import at
from oracle_matter import ZERO, detailed
from oracle_rigs import DOWN, collider, dangling, poles, rows_of, tips

both = pytest.mark.parametrize("solver", ["vrm", "matched"])

STILL = [at(ZERO)] * 121
NUDGED = [at(ZERO), *[at((1e-5, 0, 0))] * 8]
SWAYING = [at((0.02 * math.sin(0.2 * t), 0, 0)) for t in range(21)]


@both
def test_as_a_spring_a_chain_has_the_poles_of_its_frequency_and_damping(solver: str) -> None:
    document = detailed(dangling(solver, [DOWN] * 3), (0, "chains", "spring"))
    radius, cosine = poles([x - 1e-5 for x, _, _ in tips(document, NUDGED)[3:]])
    turn = 2 * math.tau / 60
    assert (radius, cosine) == pytest.approx((math.exp(-0.1 * turn), math.cos(turn * math.sqrt(0.99))))


@pytest.mark.parametrize(
    "spring", [{"rest_m": [0.1, 0, 0]}, {"gravity_m_s2": [0.1 * (2 * math.tau) ** 2, 0, 0]}]
)
def test_a_bob_that_rests_a_bones_length_aside_swings_it_by_45_degrees(spring: dict[str, object]) -> None:
    document = detailed(dangling("vrm"), (0, "chains", "spring"), spring=spring | {"zeta": 1})
    assert tips(document, STILL)[-1] == pytest.approx((0.1 / math.sqrt(2), -0.1 / math.sqrt(2), 0), rel=0.005)


def test_a_bob_ignores_a_teleport_and_a_motion_that_its_centre_carries() -> None:
    document = detailed(dangling("vrm"), (0, "chains", "spring"))
    assert tips(document, [at(ZERO), *[at((9, 0, 0))] * 3])[-1] == pytest.approx((9, -0.1, 0))
    carried = detailed(dangling("vrm", center="root"), (0, "chains", "spring"), spring={"inertia": 0})
    assert tips(carried, SWAYING)[-1] == pytest.approx((0.02 * math.sin(4), -0.1, 0))


@both
def test_a_rigid_chain_keeps_its_swing_until_it_is_reseated(solver: str) -> None:
    document = detailed(dangling(solver), (5, "chains", "rigid"), (18, "chains", "spring"))
    lag = np.array(tips(document, SWAYING, [(15, "hand")]))[:, 0] - [row[0][0][0] for row in SWAYING]
    assert abs(lag[5]) > 1e-3
    assert lag[5:15] == pytest.approx(lag[5])
    assert lag[15:19] == pytest.approx(0)


@pytest.mark.parametrize("level", ["fine", "reduced"])
def test_a_matched_bone_moves_much_the_same_through_a_spell_as_a_spring(level: str) -> None:
    document = dangling("matched")
    changed = tips(detailed(document, (6, "chains", "spring"), (12, "chains", level)), SWAYING)
    assert 0 < np.abs(np.subtract(changed, tips(document, SWAYING))).max() < 0.004


@both
@pytest.mark.parametrize("level", ["fine", "reduced"])
def test_a_chain_that_is_handed_back_in_a_steady_motion_does_not_swing(solver: str, level: str) -> None:
    keys = {"center": "root"} if solver == "vrm" else {}
    document = detailed(dangling(solver, **keys), (0, "chains", "rigid"), (4, "chains", level))
    assert tips(document, [at((0.01 * t, 0, 0)) for t in range(11)])[-1] == pytest.approx((0.1, -0.1, 0))


def test_a_reduced_vrm_chain_steps_every_other_tick_and_hangs_where_a_fine_one_does() -> None:
    document = dangling("vrm", gravity_power=1, gravity_dir=(1, 0, 0))
    fine, reduced = tips(document, STILL), tips(detailed(document, (0, "chains", "reduced")), STILL)
    assert reduced[0] == reduced[1] != reduced[2] == reduced[3]
    assert reduced[-1] == pytest.approx(fine[-1])


@both
@pytest.mark.parametrize("kept", [[], ["sphere"]])
def test_a_reduced_chain_meets_only_the_listed_colliders(solver: str, kept: list[str]) -> None:
    ball = collider("sphere", (0.01, -0.1, 0), radius_m=0.03, inside=False)
    document = detailed(dangling(solver, colliders=[ball]), (0, "chains", "reduced"), colliders=kept)
    assert rows_of(document, STILL[:3])[2].rig.touched == [bool(kept)]


def test_a_touch_lasts_through_a_skipped_tick_unless_the_rig_is_reseated() -> None:
    ball = collider("sphere", (0.01, -0.1, 0), radius_m=0.03, inside=False)
    document = detailed(dangling("vrm", colliders=[ball]), (0, "chains", "reduced"), colliders=["sphere"])
    assert rows_of(document, STILL[:4])[3].rig.touched == [True]
    assert rows_of(document, STILL[:4], [(3, "hand")])[3].rig.touched == [False]


def test_the_pop_is_how_far_straightening_a_chain_moves_a_bone() -> None:
    document = dangling("matched", [DOWN] * 2, gravity_m_s2=[9, 0, 0], zeta=1)
    bent = rows_of(document, STILL[:11])[-1].rig.posed
    last = rows_of(detailed(document, (10, "chains", "spring")), STILL[:11])[-1]
    first, second = (np.array(last.rig.posed.origin(node)) for node in (2, 3))
    assert second == pytest.approx(2 * first)
    moves = [math.dist(bent.origin(node), last.rig.posed.origin(node)) for node in (2, 3)]
    assert last.matter.changes[0].pop_m == pytest.approx(max(moves))
    assert max(moves) > 0.005
