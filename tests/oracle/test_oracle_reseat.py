"""Spec 3.4 and 5.2: reseating, and how it is booked."""

import json

import pytest

from oracle_fixtures import BUSY_SCENE, Json, assert_ledgers_close, at, kick, point, scene, wander
from softsim_oracle.errors import Refused
from softsim_oracle.replay import Run, replay
from softsim_oracle.scene import Scene, parse_scene

ORIGIN = (0, 0, 0)
FREE: Json = {"k": [0] * 4, "c": [0] * 4}


def parse(document: Json) -> Scene:
    return parse_scene(json.dumps(document))


def test_a_reseat_seats_the_points_of_its_tracker_only_and_before_the_kicks() -> None:
    points = [point("a", **FREE), point("b", follow="foot", **FREE), point("c", offset_m=[0, 7, 0], **FREE)]
    model = parse(scene(points=points, kicks=[kick(1, [10, 0, 0]), kick(2, [0, 0, 3])]))
    rows, _ = replay(model, [at(ORIGIN, ORIGIN)] * 2 + [at((100, 0, 0), (100, 0, 0))], [(2, "hand")])
    assert rows[2].positions == [(100, 0, 3), (20, 0, 3), (100, 7, 3)]
    assert rows[2].velocities == [(0, 0, 3), (10, 0, 3), (0, 0, 3)]


def test_after_a_reseat_of_every_tracker_a_run_goes_on_as_a_new_one() -> None:
    model, poses = parse(BUSY_SCENE | {"kicks": []}), wander(40, 2)
    reseated, _ = replay(model, poses, [(20, "hand"), (20, "hips")])
    fresh, _ = replay(model, poses[20:])
    assert [row[1:4] for row in reseated[20:]] == [row[1:4] for row in fresh]
    assert reseated[20].positions != replay(model, poses)[0][20].positions


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_reseat_is_booked_under_snap_and_its_tick_starts_from_rest(repeats: int) -> None:
    """Row 1 has x = v = -293 on y, below the anchor. Tick 2 books what a first tick would."""
    kicks = [kick(1, [0, -400, 0]), kick(2, [0, 300, 0])]
    poses = [at(ORIGIN), at(ORIGIN), at((5000, -5000, 0))]
    rows, (before,) = replay(parse(scene(kicks=kicks)), poses[:2])
    _, (alone,) = replay(parse(scene(kicks=[kick(1, [0, 300, 0])])), poses[:2])
    _, (both,) = replay(parse(scene(kicks=kicks)), poses, [(2, "hand")] * repeats)
    assert rows[1].positions == rows[1].velocities == [(0, -293, 0)]

    energy = [a + b for a, b in zip(before.energy_q8, alone.energy_q8, strict=True)]
    energy[5] -= (2048 - 819) * 293 * 293 / 2048
    momentum = [[0, a[1] + b[1], 0] for a, b in zip(before.momentum_q8, alone.momentum_q8, strict=True)]
    momentum[4][1] += 293
    assert (both.energy_q8, both.momentum_q8, both.clamp_ticks) == (energy, momentum, 0)


@pytest.mark.parametrize("seed", range(3))
def test_both_ledgers_close_exactly_across_reseats(seed: int) -> None:
    """With the snap off, only reseats fill its terms. Tick 7 has kicks too."""
    model = parse(BUSY_SCENE | {"snap": False})
    run = Run(model, [(tick, "hand") for tick in range(7, 60, 5)] + [(7, "hips"), (8, "hips"), (31, "hips")])
    for poses in wander(60, 2, seed):
        assert_ledgers_close(model, run, run.advance(poses))
    assert all(ledger.energy["snap"] < 0 and any(ledger.momentum["snap"]) for ledger in run.ledgers)


def test_a_reseat_carries_a_point_over_a_jump_that_would_be_refused() -> None:
    poses = [at(ORIGIN), at((2**46, 0, 0))]
    assert replay(parse(scene()), poses, [(1, "hand")])[0][1].positions == [(2**46, 0, 0)]
    with pytest.raises(Refused, match="the squared offset"):
        replay(parse(scene()), poses)


@pytest.mark.parametrize(
    ("kicks", "refusal"),
    [
        ([], "part a: a component of the anchor"),
        ([kick(1, [2**47, 0, 0], "b")], "part b: a component of a kick"),
    ],
)
def test_a_reseat_leaves_a_bad_anchor_for_the_step_to_refuse(kicks: list[Json], refusal: str) -> None:
    model = parse(scene(points=[point("a"), point("b")], kicks=kicks))
    with pytest.raises(Refused, match=f"tick 1, {refusal}"):
        replay(model, [at(ORIGIN), at((2**47, 0, 0))], [(1, "hand")])
