"""Spec 16: the play space, the torso, grips, arms, the avatar, the row and the state hash."""

import math
import struct
from typing import Any

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from oracle_fixtures import IDENTITY, Json, at, matched, point
from oracle_motion import along_x, run, still, turn
from oracle_rigs import rows_of
from oracle_run_files import fnv
from oracle_vr import (
    EYES,
    RATE_HZ,
    ZERO,
    at_rest,
    grab,
    grip,
    hand,
    happenings,
    humanoid,
    obstacle,
    pad,
    plane,
    play_space,
    player,
    prop,
    torso,
    vr_rows,
    vr_scene,
)
from softsim_oracle.errors import Refused

STANDING = at(EYES, (-0.3, 1.2, -0.3), (0.3, 1.2, -0.3))
WALL = obstacle((0.1, 0, 0), plane(-1, 0, 0))
HELD = prop((-0.2, 0, 0), held_by="right_hand")


def vector(rotation: Any) -> Any:
    return Rotation.from_quat(rotation).as_rotvec()


def test_the_state_hash_has_the_reals_in_the_order_of_the_spec() -> None:
    space = play_space(origin_m=[1, 2, 3])
    document = vr_scene(right_hand=hand(), props=[HELD | {"spin_rad_s": [4, 5, 6]}], play_space=space)
    bodies = [1.5, 2, 3, *IDENTITY, *ZERO, *ZERO, 1.3, 2, 3, *IDENTITY, *ZERO, 4, 5, 6]
    chaser, held = [1.5, 2, 3, *IDENTITY, *ZERO], [0, 0, 0, 0, *ZERO]
    reals = [*bodies, *chaser, *held, 1, 2, 3, *IDENTITY, 2, 0, *ZERO, *IDENTITY, *ZERO, *IDENTITY, 0]
    assert rows_of(document, along_x(0.5, 0.5))[0].state_hash == fnv(
        struct.pack(f"<q{len(reals)}d", 0, *reals)
    )


def test_the_play_space_scales_turns_and_leans_back_about_the_head() -> None:
    space = play_space(
        origin_m=[1, 0, 0], yaw_rad=math.pi / 2, scale=2, lean_back_rad=0.3, lean_back_m=[0, -1, 0]
    )
    position, rotation = vr_rows(player(play_space=space), [STANDING] * 2)[0].head
    assert position == pytest.approx((1, 2.2, 0))
    assert rotation == pytest.approx(Rotation.from_euler("YX", [math.pi / 2, -0.3]).as_quat())


def test_travel_and_turning_move_the_targets_which_the_hands_chase() -> None:
    travel = {"kind": "travel", "tick": 1, "end_tick": 10, "velocity_m_s": [1, 0, 0]}
    turning = {"kind": "turn", "tick": 10, "end_tick": 40, "rate_rad_s": 1.5 * math.pi}
    last = vr_rows(player(play_space=play_space(moves=[travel, turning])), [STANDING] * 45)[-1]
    assert last.head[0] == pytest.approx((0.1, 1.6, 0))
    assert last.bodies[1].position == pytest.approx((-0.2, 1.2, -0.3))
    assert vector(last.bodies[2].rotation) == pytest.approx((0, math.pi / 2, 0), abs=1e-9)


def test_a_snap_turn_and_a_teleport_carry_the_body_and_what_it_holds_with_no_lag() -> None:
    moves = [
        {"kind": "snap_turn", "tick": 2, "angle_rad": math.pi},
        {"kind": "teleport", "tick": 3, "to_m": [5, 1, 0]},
    ]
    rows = vr_rows(player(props=[HELD], play_space=play_space(moves=moves)), [STANDING] * 5)
    assert max(chaser.lag for row in rows for chaser in row.chasers) < 1e-9
    assert rows[-1].head[0] == pytest.approx((5, 2.6, 0))
    assert rows[-1].bodies[2].position == pytest.approx((4.9, 2.2, 0.3))


def test_a_pull_keeps_the_hand_still_and_moves_the_world() -> None:
    pulls = [{"hand": "right_hand", "tick": 1, "release_tick": 3}]
    rows = vr_rows(
        vr_scene(right_hand=hand(), play_space=play_space(pulls=pulls)), along_x(0, 0.25, 0.5, 0.75)
    )
    assert [row.play_space[0][0] for row in rows] == [0, -0.25, -0.5, -0.5]
    assert [row.chasers[0].target[0][0] for row in rows] == [0, 0, 0, 0.25]


def test_the_torso_hangs_under_the_neck_and_eases_to_the_heading() -> None:
    rows = vr_rows(vr_scene(head="head", torso=torso()), [at(EYES)] + [[(EYES, turn(0, 1, 0))]] * 9)
    assert rows[0].bodies[0].position == pytest.approx((0, 1.2, 0))
    assert vector(rows[-1].chasers[0].target[1]) == pytest.approx((0, 1 - math.exp(-0.8), 0))


def test_the_torso_turns_toward_the_hands() -> None:
    row = vr_rows(player(), [at(EYES, (-0.4, 1.2, -0.3), (-0.2, 1.2, -0.3))] * 2)[0]
    assert vector(row.bodies[2].rotation) == pytest.approx((0, math.pi / 8, 0))


def test_the_torso_leans_after_a_wait_toward_a_hand_that_is_out_of_reach() -> None:
    rows = vr_rows(player(left_hand=None), [at(EYES, (0.18, 1.4, -1))] * 100)
    pitches = [vector(row.chasers[1].target[1])[0] for row in rows]
    assert np.flatnonzero(pitches)[0] == 0.1 * RATE_HZ
    assert pitches[-1] == pytest.approx(-math.atan2(0.2, 0.6), rel=1e-3)


@pytest.mark.parametrize("z", [-0.1, -0.4, -2])
def test_arms_keep_their_lengths_and_mirror_each_other(z: float) -> None:
    left, right = vr_rows(player(), [at(EYES, (-0.3, 1.2, z), (0.3, 1.2, z))] * 2)[0].arms
    assert math.dist(right.shoulder, right.elbow) == pytest.approx(0.3)
    assert math.dist(right.elbow, right.wrist) == pytest.approx(0.28)
    reach = min(math.dist(right.shoulder, (0.3, 1.2, z)), 0.58 * 0.99)
    assert math.dist(right.shoulder, right.wrist) == pytest.approx(reach)
    assert left.elbow == pytest.approx(np.multiply(right.elbow, (-1, 1, 1)))
    assert right.elbow[0] > right.shoulder[0]


def test_a_grab_takes_the_nearest_prop_in_reach_or_misses() -> None:
    props = [
        prop((0, 0.18, 0), name="near"),
        prop((0, -0.15, 0), name="nearest"),
        prop((0, 0, 9), name="far"),
    ]
    grabs = [grab(1, 2), grab(2, 3, "far"), grab(20, 21)]
    document = vr_scene(right_hand=hand(), props=props, grabs=grabs, gravity_m_s2=ZERO)
    assert [
        (tick, kind, other)
        for tick, kind, _, other in happenings(vr_rows(document, along_x(*[0] * 4, *[1] * 17)))
    ] == [
        (1, "grab", "nearest"),
        (2, "release", "nearest"),
        (2, "grab", "far"),
        (3, "release", "far"),
        (20, "miss", ""),
    ]


def test_a_released_prop_keeps_the_velocity_of_the_hand() -> None:
    document = vr_scene(right_hand=hand(), props=[HELD], grabs=[grab(1, 20, "ball")], gravity_m_s2=ZERO)
    last = vr_rows(document, along_x(*(0.02 * min(t, 19) for t in range(22))))[-1]
    assert last.bodies[1].velocity == pytest.approx((1.8, 0, 0))


@pytest.mark.parametrize(
    ("changes", "events"),
    [
        ({"grip": grip(break_m=0.3)}, [(2, "break_far")]),
        ({"grip": grip(strain_m=0.3, strain_s=0.1)}, [(10, "break_strain")]),
        ({"right_hand": hand(snap_m=0.3)}, [(2, "break_snap"), (3, "snap")]),
        ({"grip": grip(two_hand_break_m=0.3)}, []),
    ],
)
def test_a_grip_breaks_when_its_hand_is_kept_from_its_target(changes: Json, events: list[Any]) -> None:
    document = vr_scene(**{"right_hand": hand(), "props": [HELD], "obstacles": [WALL]} | changes)
    found = happenings(vr_rows(document, along_x(0, *[0.5] * 12)))
    assert [event[:2] for event in found if event[1].startswith(("break", "snap"))] == events


def test_of_two_hands_that_are_pulled_apart_the_left_lets_go() -> None:
    hands = {"left_hand": hand("left"), "right_hand": hand()}
    grabs = [grab(1, 99, "ball", by="left_hand")]
    document = vr_scene(**hands, props=[HELD], grabs=grabs, grip=grip(two_hand_break_m=0.1))
    rows = vr_rows(document, [at((-0.2, 0, 0), (0.2, 0, 0))] + [at((-0.5, 0, 0), (0.5, 0, 0))] * 4)
    assert happenings(rows)[1:] == [(2, "break_two_hands", "left_hand", "ball")]


def test_a_reseat_puts_a_hand_on_its_target_and_drops_its_prop() -> None:
    document = vr_scene(right_hand=hand(), props=[HELD], pads=[pad((0, 1, 0), follow="chest")])
    rows = vr_rows(document, [at(ZERO, ZERO), at((7, 0, 0), (0, 0, 7))], [(1, "right")])
    assert [body.position[::2] for body in rows[1].bodies] == [(7, 0), (-0.2, 0), (0, 7)]
    assert happenings(rows) == [(1, "release", "right_hand", "ball")]


def test_points_follow_the_bodies_and_not_the_input() -> None:
    document = vr_scene(right_hand=hand(), props=[prop((0, 5, 0))], obstacles=[WALL])
    document["points"] = [matched("ring", follow="right"), matched("tag", follow="ball")]
    for row in rows_of(document, [at(ZERO, (9, 9, 9))] + [at((0.5, 0, 0), (9, 9, 9))] * 5):
        assert [each.anchor for each in row.matched] == [body.position for body in row.vr.bodies]


def test_a_pad_that_is_pressed_moves_its_tracker() -> None:
    document = vr_scene(right_hand=hand(), pads=[pad((0.2, 0, 0), follow="chest")])
    document["points"] = [matched(follow="chest")]
    last = rows_of(document, [at(ZERO, (0.005 * min(t, 24), 0, 0)) for t in range(60)])[-1]
    dent = last.vr.bodies[1].position[0] - 0.2
    assert last.matched[0].anchor == pytest.approx((dent, 0, 0))
    assert 0.015 < dent <= 0.02


def test_variable_steps_keep_a_props_flight_exact() -> None:
    rows, _ = run(vr_scene(props=[prop(velocity_m_s=[1, 0, 0])]), [[]] * 4, times=[0, 0.01, 0.5, 2])
    assert rows[-1].vr.bodies[0].position == pytest.approx((2, -19.62, 0))


def test_an_avatar_has_its_head_on_the_headset_and_its_wrists_on_the_hands() -> None:
    document, gaze = humanoid(), turn(0.3, 0.2, 0)
    row = rows_of(document, [[*at_rest(document), (EYES, gaze), *STANDING[1:]]] * 2)[-1]
    posed, (left, right, _) = row.rig.posed, row.vr.bodies
    wanted = Rotation.from_quat(gaze) * Rotation.from_quat([0, 1, 0, 0])
    assert (Rotation.from_quat(posed.world_rotation(2)) * wanted.inv()).magnitude() < 1e-12
    assert posed.origin(0)[1] == pytest.approx(0.9, abs=0.01)
    assert posed.origin(5) + posed.origin(8) == pytest.approx(left.position + right.position)
    assert vector(posed.world_rotation(8)) == pytest.approx(vector(right.rotation), abs=1e-12)
    assert posed.origin(7)[1] < posed.origin(6)[1]


def test_a_controller_and_the_view_move_an_avatar_from_where_they_were_calibrated() -> None:
    keys = {"hips": "controller", "controller": "stick", "head": "view", "calibrate_tick": 1}
    document = humanoid(keys, pads=[pad((0, 0, 0.1), node="hips")])
    poses = [
        [*at_rest(document), (EYES, turn(0, yaw, 0)), *STANDING[1:], ((x, 0.0, 0.0), IDENTITY)]
        for yaw, x in [(0, 5), (0.2, 1), (0.7, 1.001)]
    ]
    _, calibrated, moved = rows_of(document, poses)
    assert calibrated.rig.posed.origin(0) == pytest.approx((0, 0.9, 0))
    assert moved.vr.chasers[2].target[0] == pytest.approx((0.001, 0.9, 0.1))
    assert moved.rig.posed.origin(0) == pytest.approx((0.001, 0.9, 0))
    assert vector(moved.rig.posed.world_rotation(2)) == pytest.approx((0, 0.5, 0))
    assert vector(moved.rig.posed.world_rotation(1)) == pytest.approx((0, 0.2, 0), abs=1e-3)


@pytest.mark.parametrize("bad", [(EYES, (0.0,) * 4), (EYES, (1e-200,) * 4), ((1e308, -1e308, 0.0), IDENTITY)])
@pytest.mark.parametrize("tracker", range(-3, 0))
@pytest.mark.parametrize("tick", [0, 2])
def test_input_that_divides_by_zero_or_overflows_is_refused(bad: Any, tracker: int, tick: int) -> None:
    document = humanoid(props=[HELD], obstacles=[WALL | {"position_m": [0.4, 0, 0]}])
    poses = [[*at_rest(document), *STANDING] for _ in range(5)]
    poses[tick][tracker] = bad
    with pytest.raises(Refused):
        rows_of(document, poses)


def test_a_body_that_is_at_no_finite_place_is_refused_after_the_points() -> None:
    document = vr_scene(right_hand=hand())
    poses = [*still(1), *still(0, (0.0,) * 4)]
    with pytest.raises(Refused, match="tick 2, part right_hand: it is not at a finite place"):
        rows_of(document, poses)
    with pytest.raises(Refused, match="tick 2, part tip") as caught:
        rows_of(document | {"points": [point(follow="right")]}, poses)
    assert caught.value.cause == "anchor"
