"""Spec 11.3: the adaptive count of sub-steps."""

from typing import Any

import pytest

from oracle_fixtures import Json, at, kick, matched, point, scene
from oracle_motion import Poses, along_x, push, run, still

ASKS: Json = {"substeps": "adaptive"}
BOTH_SOLVERS = pytest.mark.parametrize("part", [point(**ASKS), matched(**ASKS)], ids=["q8", "matched"])


def adaptive_scene(points: list[Json], kicks: tuple[Json, ...] = (), **rule: Any) -> Json:
    """At 64 Hz and a metre to a step of Q8, every move here is exact."""
    adaptive = {"min": 2, "max": 9, "travel_m": 10, "budget": 99} | rule
    return scene(rate_hz=64, points=points, kicks=list(kicks), adaptive=adaptive)


def counts(document: Json, poses: Poses, reseats: tuple[tuple[int, str], ...] = ()) -> list[int]:
    return [row.substeps for row in run(document, poses, reseats)[0]]


@BOTH_SOLVERS
@pytest.mark.parametrize(("move", "count"), [(0, 2), (1, 2), (50, 5), (51, 6), (-70, 7), (1000, 9)])
def test_the_count_covers_the_greater_of_the_anchors_move_and_the_points(
    part: Json, move: int, count: int
) -> None:
    assert counts(adaptive_scene([part]), along_x(0, move)) == [0, count]
    kicked = adaptive_scene([part], (kick(1, [0, move, 0]),))
    assert counts(kicked, still(1)) == counts(kicked, along_x(0, move / 2)) == [0, count]


def test_a_turn_moves_an_anchor_that_is_off_the_tracker() -> None:
    document = adaptive_scene([matched(**ASKS, offset_m=[30, 0, 0])])
    assert counts(document, [*still(0), *still(0, (0, 1, 0, 0))]) == [0, 6]


def test_a_matched_points_move_is_over_the_step_of_its_frame() -> None:
    document = adaptive_scene([matched(**ASKS)], (push(1, [100, 0, 0]),))
    assert run(document, still(1), times=[0, 0.5])[0][1].substeps == 5


@pytest.mark.parametrize(("budget", "count"), [(99, 8), (14, 4), (1, 2)])
def test_the_budget_is_shared_but_never_takes_the_count_under_min(budget: int, count: int) -> None:
    points = [point("a", **ASKS), point("b", **ASKS), matched(**ASKS), point("fixed", substeps=7)]
    assert counts(adaptive_scene(points, budget=budget), along_x(0, 80)) == [0, count]


def test_a_point_at_rest_on_a_still_tracker_takes_none_of_the_budget() -> None:
    """A matched point is seated awake, so it counts in tick 1 and after a reseat."""
    points = [point("moving", **ASKS), point(**ASKS, follow="hips"), matched(**ASKS, follow="hips")]
    poses = [at((1000 * tick, 0, 0), (0, 0, 0)) for tick in range(6)]
    document = adaptive_scene(points, (kick(4, [1, 0, 0], "tip"),), budget=8)
    assert counts(document, poses[:5], ((3, "hips"),)) == [0, 4, 8, 4, 4]


def test_a_q8_point_stuck_beside_its_anchor_stays_active() -> None:
    stuck = point(**ASKS, follow="hips", k=[0] * 4, c=[0] * 4)
    poses = [at((1000 * tick, 0, 0), (min(tick, 1), 0, 0)) for tick in range(6)]
    assert counts(adaptive_scene([point("moving", **ASKS), stuck], budget=8), poses)[-1] == 4


def test_only_the_points_that_ask_set_the_count() -> None:
    document = adaptive_scene([matched(**ASKS), point()], (kick(1, [900, 0, 0], "tip"),))
    assert counts(document, still(2)) == [0, 2, 2]


@BOTH_SOLVERS
def test_a_leap_that_is_reseated_needs_no_sub_steps(part: Json) -> None:
    assert counts(adaptive_scene([part]), along_x(0, 1000), ((1, "hand"),)) == [0, 2]


def test_a_point_takes_the_count_as_if_it_had_asked_for_that_number() -> None:
    points = [point("a", **ASKS), point("b", substeps=5), matched("c", **ASKS), matched("d", substeps=5)]
    row = run(adaptive_scene(points), along_x(0, 50))[0][1]
    assert (row.velocities[0], row.matched[0]) == (row.velocities[1], row.matched[1])
