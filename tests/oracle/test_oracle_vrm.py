"""Spec 14: the vrm solver against closed forms, and against a vector that three-vrm reproduces."""

import math

import pytest

from oracle_fixtures import IDENTITY, at
from oracle_rigs import DOWN, collider, dangling, poles, rows_of, tips

STILL = at((0, 0, 0))


def swing_deg(tip: tuple[float, ...], root_x: float = 0) -> float:
    return math.degrees(math.atan2(tip[0] - root_x, -tip[1]))


@pytest.mark.parametrize("profile", ["reference", "univrm", "godot"])
def test_two_bones_follow_the_test_vector(profile: str) -> None:
    document = dangling("vrm", [DOWN, DOWN], gravity_power=0.5) | {"profile": profile}
    wanted = [
        (-0.001534539, -0.191806097, 0),
        (-0.001607536, -0.193226725, 0),
        (0.003488393, -0.193985753, 0),
    ]
    found = tips(document, [STILL] + [at((0.05, 0, 0))] * 3)[1:]
    assert found == [pytest.approx(tip, abs=6e-10) for tip in wanted]


@pytest.mark.parametrize("rate_hz", [30, 240])
def test_gravity_as_strong_as_the_stiffness_and_across_it_rests_at_45_degrees(rate_hz: int) -> None:
    document = dangling("vrm", gravity_power=1, gravity_dir=(1, 0, 0)) | {"rate_hz": rate_hz}
    assert swing_deg(tips(document, [STILL] * 200)[-1]) == pytest.approx(45)


@pytest.mark.parametrize("rate_hz", [30, 60, 240])
def test_a_steady_speed_trails_by_drag_times_speed_over_stiffness(rate_hz: int) -> None:
    poses = [at((0.4 * tick / rate_hz, 0, 0)) for tick in range(301)]
    tip = tips(dangling("vrm") | {"rate_hz": rate_hz}, poses)[-1]
    assert swing_deg(tip, 120 / rate_hz) == pytest.approx(-math.degrees(math.atan(0.5 * 0.4)))


@pytest.mark.parametrize(
    ("rate_hz", "ring_hz", "half_life_ms"),
    [(30, 2.497, 136), (60, 3.694, 113), (144, 5.877, 81), (240, 7.630, 63)],
)
def test_a_small_swing_depends_on_the_rate(rate_hz: int, ring_hz: float, half_life_ms: int) -> None:
    found = tips(dangling("vrm", drag=0.05) | {"rate_hz": rate_hz}, [at((1e-6, 0, 0))] + [STILL] * 5)
    radius, cosine = poles([tip[0] for tip in found[2:]])
    kappa = 1 / rate_hz / 0.1
    assert radius == pytest.approx(math.sqrt(0.95 / (1 + kappa)))
    assert cosine == pytest.approx(1.95 / (2 * radius * (1 + kappa)))
    assert math.acos(cosine) * rate_hz / math.tau == pytest.approx(ring_hz, abs=5e-4)
    assert 1000 * math.log(0.5, radius) / rate_hz == pytest.approx(half_life_ms, abs=1)


def test_a_centre_that_moves_with_the_chain_leaves_it_no_inertia() -> None:
    assert tips(dangling("vrm", center="root"), [STILL, at((3, 0, 0))])[1] == pytest.approx((3, -0.1, 0))


def test_a_reseat_of_the_carrying_tracker_leaves_no_swing() -> None:
    assert tips(dangling("vrm"), [STILL, at((3, 0, 0))], [(1, "hand")])[1] == pytest.approx((3, -0.1, 0))


@pytest.mark.parametrize(("profile", "degrees"), [("reference", 20), ("univrm", 20), ("godot", 45)])
def test_a_cone_holds_a_bone_in_the_profiles_that_have_limits(profile: str, degrees: int) -> None:
    cone = {"shape": "cone", "angle_rad": math.radians(20), "rotation": IDENTITY}
    document = dangling("vrm", gravity_power=1, gravity_dir=(1, 0, 0), limit=cone) | {"profile": profile}
    assert swing_deg(tips(document, [STILL] * 100)[-1]) == pytest.approx(degrees)


def test_a_sphere_pushes_a_tail_out_and_the_bone_keeps_its_length() -> None:
    document = dangling("vrm", colliders=[collider("sphere", (-0.01, -0.1, 0), radius_m=0.03, inside=False)])
    assert [row.rig.touched for row in rows_of(document, [STILL] * 2)] == [[False], [True]]
    assert tips(document, [STILL] * 2)[1] == pytest.approx([x / math.hypot(0.2, 1) for x in (0.02, -0.1, 0)])
