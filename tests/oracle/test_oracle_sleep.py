"""Spec 12.5: when a matched point falls asleep, and what wakes it."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from oracle_fixtures import Json, matched, scene
from oracle_motion import along_x, push, run, states, still, turn
from softsim_oracle.arithmetic import bits
from softsim_oracle.replay import Row

NUDGE = push(1, [0.1, 0.1, 0])


def k_of(frequency_hz: float) -> float:
    return (2 * math.pi * frequency_hz) ** 2


def asleep(rows: list[Row]) -> list[bool]:
    return [row.matched[0].asleep for row in rows]


def test_a_point_sleeps_from_the_first_row_in_which_its_softest_swing_is_within_rest_m() -> None:
    keys = {"frequency_hz": [5, 6, 6, 2], "zeta": 0.4}
    bobs = [matched(**keys, rest_m=1e-4), matched("restless", **keys, rest_m=0)]
    rows, (report, _) = run(scene(points=bobs, kicks=[NUDGE]), still(60))
    free = states(rows, 1)
    reach = np.sqrt((free[:, :3] ** 2).sum(axis=1) + (free[:, 3:] ** 2).sum(axis=1) / k_of(2))
    first = 1 + int(np.argmax(reach[1:] <= 1e-4))
    assert 10 < first < 50
    assert asleep(rows) == [tick >= first for tick in range(61)]
    assert np.array_equal(states(rows)[:first], free[:first])
    assert not states(rows)[first:].any()
    assert report.sleep_ticks == 61 - first


@pytest.mark.parametrize(
    ("angle", "frequency_hz"), [(0, 7), (math.pi, 4), (math.pi / 2, 5)], ids=["below", "above", "x"]
)
def test_a_point_sleeps_where_the_branch_that_bears_its_weight_hangs_it(
    angle: float, frequency_hz: float
) -> None:
    bob = matched(frequency_hz=[5, 4, 7, 6], zeta=0.8, gravity_m_s2=[0, -9.8, 0])
    rows, _ = run(scene(points=[bob]), still(60, turn(0, 0, angle)))
    assert asleep(rows)[-1]
    assert_allclose(states(rows)[-1], [0, -9.8 / k_of(frequency_hz), 0, 0, 0, 0], rtol=0, atol=1e-16)


def test_falling_asleep_leaves_no_negative_zero() -> None:
    """Divided by k, each component of this gravity underflows, so all of e is -0."""
    rows, _ = run(scene(points=[matched(gravity_m_s2=[-5e-324] * 3)]), still(1))
    assert asleep(rows)[1]
    assert list(map(bits, states(rows)[1])) == [0] * 6


def test_a_point_too_heavy_for_its_spring_sleeps_on_its_clamp() -> None:
    bob = matched(gravity_m_s2=[0, -9.8, 0], clamp_m=0.01)
    rows, (report,) = run(scene(points=[bob]), still(20))
    assert asleep(rows) == [tick >= 4 for tick in range(21)]  # It lands in tick 3.
    assert states(rows)[-1].tolist() == [0, -0.01, 0, 0, 0, 0]
    assert report.clamp_ticks == 2


def test_however_great_rest_m_a_heavy_point_does_not_sleep_before_it_lands() -> None:
    bob = matched(gravity_m_s2=[0, -9.8, 0], clamp_m=0.01, rest_m=1)
    assert asleep(run(scene(points=[bob]), still(3))[0]) == [False, False, False, True]


def test_a_point_that_slides_on_its_clamp_sleeps_only_near_the_bottom() -> None:
    bob = matched(gravity_m_s2=[0, -9.8, 0], clamp_m=0.01, rest_m=1e-5)
    rows, _ = run(scene(rate_hz=600, points=[bob], kicks=[push(1, [0.2, 0, 0])]), still(1500))
    assert asleep(rows)[-1]
    assert 0 < abs(rows[-1].matched[0].offset[0]) < 1e-5
    assert rows[-1].matched[0].velocity == (0, 0, 0)


@pytest.mark.parametrize(
    ("snap", "keys", "sleeps"),
    [
        (True, {}, True),
        (False, {}, False),
        (True, {"zeta": [1, 1, 1, 0]}, False),
        (True, {"zeta": [1, 1, 1, 0], "air_drag_per_s": [0, 0, 0, 1]}, True),
    ],
)
def test_a_moving_point_sleeps_only_with_the_snap_on_and_every_branch_damped(
    snap: bool, keys: Json, sleeps: bool
) -> None:
    rows, _ = run(scene(snap=snap, points=[matched(rest_m=1, **keys)], kicks=[NUDGE]), still(3))
    assert asleep(rows) == [False, sleeps, sleeps, sleeps]


def test_a_point_exactly_at_rest_sleeps_even_with_the_snap_off() -> None:
    assert asleep(run(scene(snap=False, points=[matched(zeta=0)]), still(1))[0]) == [False, True]


def test_a_move_wakes_a_point_until_the_trackers_slope_and_tangent_are_zero_again() -> None:
    rows, _ = run(scene(points=[matched(rest_m=1)]), along_x(0, 0, 1e-9, 1e-9, 1e-9, 1e-9))
    assert asleep(rows) == [False, True, False, False, False, True]


def test_a_turn_wakes_a_point_and_a_change_of_sign_does_not() -> None:
    poses = [*still(1), *still(0, (0, 0, 0, -1)), *still(0, turn(1e-9, 0, 0))]
    assert asleep(run(scene(points=[matched(rest_m=1)]), poses)[0]) == [False, True, True, False]


def test_a_kick_wakes_a_point() -> None:
    rows, _ = run(scene(points=[matched()], kicks=[push(3, [1, 0, 0])]), still(3))
    assert asleep(rows) == [False, True, True, False]


def test_a_kick_of_zero_wakes_a_point_too() -> None:
    """Awake, it meets its clamp once more before it sleeps again."""
    bob = matched(gravity_m_s2=[0, -9.8, 0], clamp_m=0.01)
    documents = (scene(points=[bob], kicks=kicks) for kicks in ([], [push(9, [0, 0, 0])]))
    assert [run(document, still(10))[1][0].clamp_ticks for document in documents] == [2, 3]


def test_a_reseat_wakes_a_point_to_fall_again() -> None:
    bob = matched(gravity_m_s2=[0, -9.8, 0], clamp_m=0.01)
    rows, _ = run(scene(points=[bob]), still(12), reseats=[(7, "hand")])
    assert asleep(rows)[6:8] == [True, False]
    assert np.array_equal(states(rows)[7:], states(rows)[1:7])
