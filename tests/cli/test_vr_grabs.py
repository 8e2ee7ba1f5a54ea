"""Grabs: welds, two hands, broken grips and grip columns."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support import cli, real_trace, report, write_json
from vr_rigs import LEFT, ONE_HAND, RIGHT, SABRE, G, about, after, keyed, norm, path, wall

HAND = "right_hand"
BAR = {"name": "bar", "shape": "capsule", "axis": "x", "length_m": 1, "radius_m": 0.02, "mass_kg": 2}
BAR |= {"position_m": [0, 1.2, -0.3]}
BOTH = {
    "head": None,
    "props": [BAR],
    "grabs": [{"hand": "left_hand", "prop": "bar"}, {"hand": HAND, "prop": "bar"}],
}
WEIGHTLESS = {"gravity_m_s2": [0, 0, 0]}


def pose_in_hand(run, prop, hand=HAND):
    back = run.turn(hand).inv()
    return back.apply(run["position_m", prop] - run["position_m", hand]), back * run.turn(prop)


def test_a_prop_gripped_off_centre_keeps_its_pose_under_a_drag_and_a_fast_spin(room):
    prop = BAR | {"position_m": [0.5, 1.27, -0.33], "rotation": [0.1, 0.3, 0.05, 0.947], "mass_kg": 0.5}
    grip = {"break_m": 9, "strain_m": 9}
    body = ONE_HAND | {"props": [prop], "grabs": [{"hand": HAND, "from_s": 0.1}], "grip": grip} | WEIGHTLESS
    hand = path(RIGHT, z=keyed((0.2, 0), (0.5, 2)), turn=about([0.48, 0.6, 0.64], keyed((1, 0), (3, 50))))
    run = room.play(body, 4, right_hand=hand).verified()
    assert run.events("grab", "break", "release") == [(10, "grab", HAND, "bar")]
    offset, turn = pose_in_hand(run, "bar")
    assert norm(offset - offset[0]).max() < 1e-12
    assert (turn[0].inv() * turn).magnitude().max() < 1e-12
    assert norm(run["spin_rad_s", "bar"]).max() > 20
    assert run.found[HAND]["peak_lag_m"] > 0.1
    assert run["lag_m", HAND][-1] < 1e-9


def test_the_pair_accelerates_as_its_joint_mass_and_inertia_predict(room):
    ball = {"name": "ball", "mass_kg": 1.6, "radius_m": 0.1, "position_m": [0, 0, -0.25], "held_by": HAND}
    body = (
        ONE_HAND
        | {"props": [ball], "grip": {"break_m": 9, "strain_m": 9}, HAND: {"snap_m": None}}
        | WEIGHTLESS
    )
    dragged = room.play(body, 0.1, right_hand=path(RIGHT, z=after(0, 5)))
    assert np.diff(dragged["velocity_m_s", "ball"][:, 2]) * 90 == pytest.approx(90 / 2)

    twist = path(RIGHT, turn=about([0, 1, 0], after(0, 3)))
    twisted = room.play(body, 0.004, "--torque", 1, rate_hz=10_000, right_hand=twist)
    about_hand = 0.4 * 0.4 * 0.05**2 + 1.6 * (0.4 * 0.1**2 + 0.25**2)
    assert np.diff(twisted["spin_rad_s", "ball"][2:, 1]) * 10_000 == pytest.approx(1 / about_hand, rel=1e-3)
    assert twisted["lag_m", HAND].max() < 1e-6


def test_a_light_sabre_is_tracked_one_to_one(room):
    def swing(t):
        return 0.4 * (1 - np.cos(5 * t))

    run = room.play(
        ONE_HAND | {"props": [SABRE]}, 2, right_hand=path(RIGHT, x=swing, turn=about([1, 2, 2], swing))
    )
    assert run.found[HAND]["torque_budget_share"] == 0
    assert run["lag_m", HAND].max() < 1e-12
    assert run.found[HAND]["peak_twist_rad"] < 1e-12


def test_a_prop_too_heavy_for_the_wrist_hangs_down_from_a_hand_that_stays(room):
    run = room.play(ONE_HAND | {"props": [SABRE | {"mass_kg": 5}]}, 10, right_hand=path(RIGHT))
    lever_m = -pose_in_hand(run, "sabre")[0][0, 2] * np.cos(run.turn("sabre").magnitude()[-1])
    assert lever_m * 5 * G <= 9 * 1.05
    assert run["lag_m", HAND][-90:].max() < 1e-3
    assert norm(run["torque_n_m", HAND]).max() == pytest.approx(9)


@pytest.mark.parametrize(("spin_rad_s", "is_trusted"), [(60, True), (400, False)])
def test_a_strong_hand_with_a_weak_wrist_brakes_a_whirling_prop_or_says_that_it_cannot(
    room, spin_rad_s, is_trusted
):
    prop = SABRE | {"mass_kg": 1, "spin_rad_s": [0, spin_rad_s, 0], "velocity_m_s": [-0.3 * spin_rad_s, 0, 0]}
    run = room.play(ONE_HAND | {"props": [prop]}, 2, "--force", 1e5, right_hand=path(RIGHT))
    assert (run.findings["vr"]["unswept_ticks"] == 0) == is_trusted
    if is_trusted:
        assert run["lag_m"].max() < 1e-6
        assert norm(run["spin_rad_s", "sabre"][-1]) < 1e-6


def test_a_catch_keeps_momentum_and_a_release_keeps_the_hands_velocity(room):
    ball = {"name": "ball", "mass_kg": 1.2, "position_m": [-0.5, 1.32, -0.3], "velocity_m_s": [4, 0, 0]}
    body = ONE_HAND | {"props": [ball], "grabs": [{"hand": HAND, "from_s": 0.17, "to_s": 1.5}]} | WEIGHTLESS
    run = room.play(body, 2, right_hand=path(RIGHT, y=keyed((1, 0), (2, 3))))
    assert run.ledger["momentum_n_s"]["welds"] == [0, 0, 0]
    assert -0.5 * 0.3 * 4**2 <= run.ledger["energy_j"]["welds"] < -0.1
    assert run["velocity_m_s", "ball"][-1] == pytest.approx([0, 3, 0], abs=1e-9)
    assert list(run["holds", HAND][[15, 16, 135, 136]]) == [-1, 1, 1, -1]


def test_a_grab_takes_the_nearest_prop_within_reach_or_misses(room):
    near = [{"name": name, "position_m": [x, 1.2, -0.3]} for name, x in (("far", 0.43), ("near", 0.1))]
    body = ONE_HAND | {"props": near, "grabs": [{"hand": HAND}]} | WEIGHTLESS
    assert room.play(body, 0.1, right_hand=path(RIGHT)).events() == [(1, "grab", HAND, "near")]
    short = body | {"grip": {"reach_m": 0.04}}
    assert room.play(short, 0.1, right_hand=path(RIGHT)).events() == [(1, "miss", HAND, "")]


def test_two_hands_share_a_weight_that_one_cannot_hold(room):
    run = room.play(
        BOTH | {"props": [BAR | {"mass_kg": 18}]}, 1, left_hand=path(LEFT), right_hand=path(RIGHT)
    )
    assert run["force_n"][-1] == pytest.approx(np.tile([0, 9 * G, 0], (2, 1)), abs=1e-6)
    assert run["lag_m"].max() < 1e-12


def test_two_hands_lever_a_load_that_their_wrists_cannot_bear(room):
    body = BOTH | {"props": [BAR | {"mass_kg": 6, "position_m": [0.45, 1.2, -0.3]}]}
    run = room.play(body, 1, left_hand=path(LEFT), right_hand=path(RIGHT)).verified()
    assert 6 * G * 0.45 > 18
    assert run["lag_m"].max() < 1e-9
    force, torque = run["force_n"][-1], run["torque_n_m"][-1]
    assert 0.25 * (force[1, 1] - force[0, 1]) + torque[:, 2].sum() == pytest.approx(6 * G * 0.45)


def test_two_hands_steer_a_prop_by_the_line_between_them(room):
    lift = keyed((0, 0), (1, 0.15))
    run = room.play(BOTH, 1.5, left_hand=path(LEFT, y=lambda t: -lift(t)), right_hand=path(RIGHT, y=lift))
    assert run.turn("bar").as_rotvec()[-1, 2] == pytest.approx(np.arctan2(0.3, 0.5), rel=0.05)


def test_a_conflict_shows_as_lag_and_when_one_lets_go_the_other_keeps_hold(room):
    grabs = [{"hand": "left_hand", "prop": "bar", "to_s": 1}, {"hand": HAND, "prop": "bar"}]
    run = room.play(
        BOTH | {"grabs": grabs}, 2, left_hand=path(LEFT), right_hand=path(RIGHT, x=keyed((0, 0), (0.5, 0.2)))
    )
    assert run["lag_m"][85] == pytest.approx([0.1, 0.1])
    offset, _ = pose_in_hand(run, "bar")
    assert norm(offset - offset[0]).max() < 1e-12
    assert run["lag_m"][-1].max() < 1e-6
    assert run.events("release", "break") == [(91, "release", "left_hand", "bar")]


def pulled_against_a_wall(room, pull, **keys):
    body = ONE_HAND | {"props": [{"name": "ball", "held_by": HAND}], "obstacles": [wall(0.3, 0.01)]}
    return room.play(body | keys, 2, right_hand=path(RIGHT, x=pull))


@pytest.mark.parametrize(
    ("pull", "keys", "kind", "stretch_m"),
    [
        (keyed((0, 0), (0.2, 0.9)), {}, "break_far", 0.8),
        (keyed((0, 0), (0.2, 0.7)), {HAND: {"snap_m": 0.5}}, "break_snap", 0.5),
    ],
)
def test_a_grip_breaks_in_the_tick_after_it_is_stretched_too_far(room, pull, keys, kind, stretch_m):
    run = pulled_against_a_wall(room, pull, **keys)
    ((tick, found, _, _),) = run.events("break")
    assert found == kind
    assert run["lag_m", HAND][tick - 2] <= stretch_m < run["lag_m", HAND][tick - 1]
    assert [event[0] for event in run.events("snap")] == [tick + 1] * (kind == "break_snap")


def test_a_grip_breaks_after_a_quarter_second_of_strain_and_not_after_two_shorter_ones(room):
    run = pulled_against_a_wall(room, after(0, 0.3))
    assert run.events("break") == [(24, "break_strain", HAND, "ball")]
    assert run.found["ball"]["passing_s"] == 0

    def twice(t):
        return np.where(t % 0.3 < 0.22, 0.3, 0.2) * (t > 0)

    assert pulled_against_a_wall(room, twice).events("break") == []


def test_of_two_hands_that_are_pulled_apart_one_keeps_hold(room):
    run = room.play(BOTH, 1, left_hand=path(LEFT), right_hand=path(RIGHT, x=keyed((0, 0), (0.25, 0.85))))
    ((tick, kind, _, _),) = run.events("break")
    assert kind == "break_two_hands"
    assert run["lag_m"][tick - 2].max() <= 0.4 < run["lag_m"][tick - 1].max()
    assert sorted(run["holds"][-1]) == [-1, 2]


def squeezed(room, header, cells):
    """A still hand beside a ball, with a grip column at 10 Hz."""
    lines = [f"time_s,right_hand_pos_x,right_hand_pos_y,right_hand_pos_z,{header}"]
    lines += [f"{row / 10},0.25,1.2,-0.3,{cell}" for row, cell in enumerate(cells)]
    (room.folder / "grip.csv").write_text("\n".join(lines) + "\n")
    ball = {"name": "ball", "position_m": [0.4, 1.2, -0.3]}
    scene = write_json(room.folder / "ball.json", {"rate_hz": 90, "vr_body": {"props": [ball]} | WEIGHTLESS})
    return scene, "--trace", room.folder / "grip.csv"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("right_grip", [0, 0, 1, 1, 1, 0, 1, 1]),
        ("RightHandTrigger", [0, 0.49, 0.5, 0.45, 0.41, 0.39, 0.9, ""]),
        ("right_controller_squeeze", ["False", "false", "True", "TRUE", "true", "FALSE", "true", "true"]),
        ("R Grip Button", [0, 0, 1, "NaN", 1, 0, 1, 1]),
    ],
)
def test_a_grip_column_grabs_and_lets_go(room, header, cells):
    run = room.run(*squeezed(room, header, cells)).verified()
    assert [event[:2] for event in run.events()] == [(18, "grab"), (45, "release"), (54, "grab")]
    assert any(header in line and "2 grabs" in line for line in run.findings["source"]["assumptions"])


def test_a_grip_column_keeps_its_time_in_a_span_and_in_a_converted_trace(room):
    scene, _, trace = squeezed(room, "right_grip", [0, 0, 1, 1, 1, 0, 1, 1])
    cli("trace", "convert", trace, "--from", 0.3, "-o", room.folder / "cut.h5")
    for arguments in ([trace, "--from", 0.3], [room.folder / "cut.h5"]):
        events = room.run(scene, "--trace", *arguments).events()
        assert [event[:2] for event in events] == [(1, "grab"), (18, "release"), (27, "grab")]


@pytest.mark.parametrize("header", ["right_grip_touch", "RightIndexTrigger", "left_grip", "grip"])
def test_other_columns_grab_nothing(room, header):
    assert room.run(*squeezed(room, header, [0, 1, 1, 0])).events() == []


def test_a_grip_column_that_is_no_button_is_ignored_with_a_warning(room):
    run = room.run(*squeezed(room, "right_grip", [0, 1, 255, 0]))
    assert run.events() == []
    assert any('line 4 has "255"' in warning for warning in run.findings["warnings"])


def test_a_table_with_a_row_for_each_device_gives_each_hand_its_grip(tmp_path):
    lines = ["time,device,pos_x,pos_y,pos_z,grip"]
    for row in range(30):
        lines += [
            f"{row / 10},{name},{x},1,0,{int(row % every == 1)}"
            for name, x, every in (("left", -1, 10), ("right", 1, 15))
        ]
    (tmp_path / "devices.csv").write_text("\n".join(lines) + "\n")
    grips = report("trace", "info", tmp_path / "devices.csv")["grips"]
    assert [(grip["tracker"], grip["presses"]) for grip in grips] == [("left_hand", 3), ("right_hand", 2)]


def test_the_real_quest_log_has_one_squeeze_which_pulls_the_player(room):
    scene = write_json(room.folder / "pull.json", {"vr_body": {"grip": {"button": "pull"}}})
    run = room.run(scene, "--trace", real_trace("vr_questset_oculus.csv")).verified()
    (pull,) = run.scene["vr_body"]["play_space"]["pulls"]
    held = run["target_m", HAND][pull["tick"] - 1 : pull["release_tick"]]
    assert len(held) > 5
    assert norm(held - held[0]).max() < 1e-12


def test_a_teleport_takes_the_held_prop_along(room):
    moves = [
        {"kind": "teleport", "to_m": [5, 2, 1], "tick": 9},
        {"kind": "snap_turn", "angle_rad": 1, "tick": 19},
    ]
    run = room.play(
        ONE_HAND | {"props": [SABRE], "play_space": {"moves": moves}}, 0.3, right_hand=path(RIGHT)
    )
    assert run["lag_m"].max() < 1e-12
    assert pose_in_hand(run, "sabre")[0][-1] == pytest.approx([0, 0, -0.3])
    assert (run.turn("sabre")[-1] * Rotation.from_rotvec([0, -1, 0])).magnitude() < 1e-12
