"""The torso, the arms, the play space and the avatar that they pose."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from humanoids import avatar, dance
from rigs import degrees_between, real_file, to_glb
from support import real_trace, refusal, write_csv
from vr_rigs import HEAD, LEFT, RIGHT, about, after, keyed, norm, path, standing

HAND = "right_hand"
UP = [0, 1, 0]
FULL_M = 0.66


def yaw_of(run):
    return run.turn("torso").as_euler("YXZ")[:, 0]


@pytest.mark.parametrize(("ahead_m", "share"), [(-0.1, 0), (0.15, 0.3), (0.3, 0.6), (0.4, 0.6)])
def test_the_torso_turns_toward_the_hands_by_how_far_forward_they_are(room, ahead_m, share):
    hands = {"left_hand": path([0.1, 1.3, -ahead_m]), HAND: path([0.3, 1.3, -ahead_m])}
    assert yaw_of(room.play({}, 0.1, **standing(**hands))) == pytest.approx(-share * np.arctan2(0.2, ahead_m))


@pytest.mark.parametrize("rate_hz", [45, 240])
@pytest.mark.parametrize("start", [0, 3.1])
def test_the_torsos_yaw_is_smoothed_at_twelve_a_second_the_short_way_round(room, rate_hz, start):
    head = path(HEAD, turn=about(UP, lambda t: start + after(0, 0.2)(t)))
    run = room.play({"hands": None}, 0.5, rate_hz=rate_hz, head=head)
    assert np.unwrap(yaw_of(run)) == pytest.approx(start + 0.2 * (1 - np.exp(-12 * run.time)))


def test_looking_straight_down_does_not_turn_the_torso(room):
    def bow(t):
        return Rotation.from_euler("YX", np.c_[0.7 + 0 * t, -2 * t]).as_rotvec()

    assert yaw_of(room.play({"hands": None}, 1, head=path(HEAD, turn=bow))) == pytest.approx(0.7)


def test_an_arm_keeps_its_lengths_and_reaches_98_percent_of_them(room):
    hand = path([0.2, 1.3, 0], z=lambda t: -0.3 - t, y=lambda t: 0.1 * np.sin(9 * t))
    run = room.play({"arms": {"lean_m": 0}}, 0.6, **standing(right_hand=hand))
    shoulder, elbow, wrist = (run[f"{joint}_m", HAND] for joint in ("shoulder", "elbow", "wrist"))
    assert norm(elbow - shoulder) == pytest.approx(0.3)
    assert norm(wrist - elbow) == pytest.approx(0.36)
    away = run["position_m", HAND] - shoulder
    assert 0 < (norm(away) < 0.98 * FULL_M).sum() < len(away)
    assert wrist == pytest.approx(shoulder + away * np.minimum(1, 0.98 * FULL_M / norm(away))[:, None])


def test_the_elbow_takes_a_quarter_of_the_hands_roll_smoothed_at_ten_a_second(room):
    hand = path([0.18, 1.39, -0.4], turn=about([0, 0, 1], after(0, 1.0)))
    run = room.play({"left_hand": None}, 1, head=path(HEAD), right_hand=hand)
    out = (run["elbow_m", HAND] - run["shoulder_m", HAND])[:, :2] @ [1, 1j]
    taken = 0.25 * (1 - np.exp(-10 * run.time))
    assert np.angle(out) == pytest.approx(np.angle((0.5 - 1j) * (1 - taken + taken * np.exp(1j))))


def test_a_hand_that_stays_out_of_reach_leans_the_torso_with_hysteresis(room):
    def lean_m(*reaches):
        reach = keyed((0, 0.5), *reaches)
        hand = path([0.18, 1.39, 0.08], z=lambda t: -FULL_M * reach(t))
        run = room.play({"left_hand": None}, 3, head=path(HEAD), right_hand=hand)
        return -0.5 * np.tan(run.turn("torso").as_rotvec()[:, 0])

    assert lean_m((0.5, 0.95)).max() == pytest.approx(0)
    assert lean_m((0.5, 0.95), (0.55, 1.1), (0.6, 0.95)).max() == pytest.approx(0)
    held = lean_m((0.5, 1.1), (1.5, 1.1), (1.6, 0.95))
    assert held[135] == pytest.approx(0.2 * FULL_M, rel=1e-3)
    assert held[-1] == pytest.approx(0.05 * FULL_M, rel=1e-3)
    assert lean_m((0.5, 1.1), (1, 1.1), (1.1, 0.85), (1.2, 0.95))[-1] == pytest.approx(0, abs=1e-6)
    assert lean_m((0.5, 1.9))[-1] == pytest.approx(0.2, rel=1e-3)


def moving(*moves, **keys):
    return {"play_space": {"moves": list(moves)} | keys}


def off_centre():
    return {
        name: path(np.add(place, [1, 0, 2]))
        for name, place in (("head", HEAD), ("left_hand", LEFT), (HAND, RIGHT))
    }


def test_travel_is_in_world_axes_however_the_play_space_is_turned(room):
    travel = {"kind": "travel", "velocity_m_s": [1, 0, 0], "from_s": 0.5, "to_s": 1.5}
    run = room.play(moving(travel, yaw_rad=1), 2, **off_centre())
    assert run["head_m"] - run["head_m"][0] == pytest.approx(
        np.outer(np.clip(run.time - 0.5, 0, 1), [1, 0, 0]), abs=1e-12
    )


@pytest.mark.parametrize(
    "turn",
    [{"kind": "turn", "rate_rad_s": np.pi / 2, "to_s": 1}, {"kind": "snap_turn", "angle_rad": np.pi / 2}],
)
def test_a_turn_is_about_the_head(room, turn):
    run = room.play(moving(turn), 1.2, **off_centre())
    assert run["head_m"] == pytest.approx(np.tile([1, 1.6, 2], (109, 1)))
    assert run["position_m", HAND][-1] == pytest.approx([0.7, 1.2, 1.75])
    assert yaw_of(run)[90:] == pytest.approx(np.pi / 2)
    assert run["lag_m"].max() < 1e-12


def test_a_teleport_puts_the_head_over_its_goal_at_the_same_height(room):
    moves = [
        {"kind": "teleport", "to_m": [8, 3, -4], "time_s": 0.1},
        {"kind": "teleport", "to_m": [0, 1, 0], "time_s": 0.2},
    ]
    run = room.play(moving(*moves), 0.3, **off_centre())
    assert run["head_m"][[9, 10, 19]] == pytest.approx(np.array([[1, 1.6, 2], [8, 4.6, -4], [0, 2.6, 0]]))
    assert run["lag_m"].max() < 1e-12
    assert run.events() == []


def test_a_pull_keeps_the_hand_where_it_is_and_moves_the_player(room):
    hand = path(RIGHT, y=keyed((0, 0), (1, -0.3), (2, 0)))
    run = room.play(moving(pulls=[{"hand": HAND, "to_s": 1}], yaw_rad=2), 2, **standing(right_hand=hand))
    assert run["position_m", HAND][:91] == pytest.approx(np.tile(run["position_m", HAND][0], (91, 1)))
    assert run["head_m"][90:, 1] == pytest.approx(1.9)


def test_lean_back_makes_a_reclined_player_upright(room):
    lying = Rotation.from_euler("YX", [0.8, 0.9])
    head = [0.3, 0.9, 0.2]
    places = {"head": HEAD, "left_hand": LEFT, HAND: RIGHT}
    trackers = {
        name: path(head + lying.apply(np.subtract(place, HEAD)), turn=lying.as_rotvec())
        for name, place in places.items()
    }
    run = room.play(moving(lean_back_rad=0.9, lean_back_m=[0, 0.7, 0]), 0.1, **trackers)
    upright = Rotation.from_euler("Y", 0.8)
    assert run["head_m"][-1] == pytest.approx([0.3, 1.6, 0.2])
    assert (Rotation.from_quat(run["head_rotation"][-1]) * upright.inv()).magnitude() < 1e-12
    assert run["position_m", HAND][-1] == pytest.approx(
        run["head_m"][-1] + upright.apply(np.subtract(RIGHT, HEAD))
    )


def test_points_ride_on_the_physics_hand_the_torso_and_a_prop(room):
    points = [
        {"name": name, "follow": name, "solver": "matched", "frequency_hz": 5, "zeta": 1}
        for name in (HAND, "torso", "ball")
    ]
    points.append({"name": "hair", "follow": "head", "k": 200, "c": 60})
    body = moving({"kind": "travel", "velocity_m_s": [9, 0, 0]}) | {
        "props": [{"name": "ball", "position_m": [0, 0, 3]}]
    }
    run = room.play(body, 0.5, scene={"points": points}, **standing()).verified()
    anchors = run.read("points/anchor_m")
    assert run["lag_m"].max() > 0.1
    for index, name in enumerate((HAND, "torso", "ball")):
        assert anchors[:, index] == pytest.approx(run["position_m", name])
    assert anchors[:, 3] == pytest.approx(run["head_m"], abs=1e-4)


@pytest.fixture(params=[False, True], ids=["vrm1", "vrm0"])
def model(request, tmp_path):
    (tmp_path / "avatar.vrm").write_bytes(to_glb(avatar(is_old=request.param)))
    return {"model": "avatar.vrm"}


def waving():
    def wave(size, speed):
        return lambda t: size * np.sin(speed * t)

    return {
        "head": path([0, 1.68, 0], x=wave(0.2, 2), turn=about([0.28, 0.96, 0], wave(0.8, 3))),
        "left_hand": path(LEFT, x=wave(0.3, 2), y=wave(0.2, 5)),
        HAND: path([0.25, 1.4, -0.3], x=wave(-0.5, 3), z=wave(0.6, 2), turn=about([0, 0, 1], wave(1, 4))),
    }


def test_three_trackers_pose_a_humanoid(room, model):
    run = room.play({}, 2, scene=model, **waving()).verified()
    for side in ("left", "right"):
        for bone, joint in (("UpperArm", "shoulder"), ("LowerArm", "elbow"), ("Hand", "wrist")):
            assert run.bone(side + bone) == pytest.approx(run[f"{joint}_m", f"{side}_hand"], abs=1e-9)
    assert run.bone("hips") == pytest.approx(
        run["position_m", "torso"] + run.turn("torso").apply([0, -0.3, 0])
    )
    across = run.bone("rightUpperLeg") - run.bone("leftUpperLeg")
    assert degrees_between(across, run.turn("torso").apply([1, 0, 0])).max() < 1e-6
    assert norm(run.bone("head") - run["head_m"]).max() < 0.35


def test_a_model_alone_gets_arms_from_a_recording_with_hands_and_its_chains_feel_them(room, model):
    time = np.arange(121) / 60
    trace = write_csv(room.folder / "take.csv", time, **{name: f(time) for name, f in waving().items()})
    run = room.run(room.folder / "avatar.vrm", "--trace", trace).verified()
    assert run.bone("rightHand") == pytest.approx(run["wrist_m", HAND], abs=1e-9)

    sleeve = {"name": "sleeve", "node": "rightHand", "bones_m": [[0, -0.1, 0]], "stiffness": 1}
    still = waving() | {"head": path([0, 1.68, 0])}
    for arms in (True, False):
        body = {"avatar": {"arms": arms}, "torso": {"hand_yaw_share": 0}, "arms": {"lean_m": 0}}
        found = room.play(body, 2, scene=model | {"chains": [sleeve]}, **still).findings["rig"]["chains"][-1]
        assert (found["peak_swing_rad"] > 0.05) == arms


def head_turns(run):
    """The head's turn from the first row, as a rigid chain on it shows."""
    turns = Rotation.from_quat(run.read("chains/rotation")[:, -2])
    return turns * turns[0].inv()


def with_feeler(model):
    return model | {"chains": [{"name": "feeler", "node": "head", "bones_m": [[0, 0, 0]], "stiffness": 1}]}


def test_the_avatars_head_turns_as_the_headset_does(room, model):
    run = room.play({}, 1, scene=with_feeler(model), **waving())
    assert (head_turns(run) * Rotation.from_quat(run["head_rotation"]).inv()).magnitude().max() < 1e-9


@pytest.mark.parametrize("player_pitch", [0, np.pi / 2], ids=["standing", "lying"])
def test_view_follow_turns_the_head_against_the_chest_over_any_animation(room, model, player_pitch):
    """The player looks 0.5 rad to their own left. So does the avatar, wherever its chest is."""
    dance(room.folder / "dance.bvh")

    def run(left_rad):
        def look(t):
            return (
                Rotation.from_euler("YX", [2, player_pitch])
                * Rotation.from_rotvec(np.outer(left_rad * (t > 0), UP))
            ).as_rotvec()

        flags = ("--animation", room.folder / "dance.bvh")
        return room.play({}, 0.5, *flags, rate_hz=60, scene=with_feeler(model), head=path(HEAD, turn=look))

    plain, looking = run(0), run(0.5).verified()
    assert looking.bone("rightHand") == pytest.approx(plain.bone("rightHand"))
    heads = [Rotation.from_quat(each.read("chains/rotation")[1:, -2]) for each in (looking, plain)]
    spine = (plain.bone("neck") - plain.bone("chest"))[1:]
    assert (heads[0] * heads[1].inv()).as_rotvec() == pytest.approx(
        0.5 * spine / norm(spine)[:, None], abs=1e-9
    )
    assert norm(plain.bone("hips") - plain.bone("hips")[0]).max() > 0.4


def test_the_look_is_calibrated_once(room, model):
    head = path(HEAD, turn=about([1, 0, 0], keyed((0, 0), (0.5, 1.5), (1, 1.2))))
    body = {"avatar": {"hips": "animation", "head": "view", "calibrate_tick": 45}}
    turns = head_turns(room.play(body, 1, scene=with_feeler(model), head=head)).magnitude()
    assert turns[:46].max() < 1e-9
    assert turns[-1] == pytest.approx(0.3)


def test_one_controller_can_drive_the_hips_or_the_other_hand(room, model):
    controller = path(RIGHT, x=lambda t: 0.2 * t, turn=about([1, 0, 0], lambda t: 0.3 + t))
    body = {"hands": None, "play_space": {"scale": 1}, "avatar": {"controller": HAND, "head": "animation"}}
    run = room.play(body, 1, scene=model, head=path(HEAD), right_hand=controller).verified()
    assert run.bone("hips")[-1] == pytest.approx([0.2, 1, 0])
    assert (run.bone("head") - run.bone("hips"))[-1] == pytest.approx([0, 0.6 * np.cos(1), 0.6 * np.sin(1)])

    swapped = room.play(
        {"left_hand": {"follow": HAND}, HAND: None}, 1, head=path(HEAD), right_hand=controller
    )
    assert swapped["position_m", "left_hand"][-1] == pytest.approx([0.45, 1.2, -0.3])


def test_a_hand_that_presses_an_animated_character_displaces_its_bones(room, model):
    dance(room.folder / "dance.bvh")
    flags = ("--animation", room.folder / "dance.bvh")
    body = {"head": None, "left_hand": None, "pads": [{"name": "chest", "node": "chest", "friction": 0}]}
    alone = room.play(body, 1.5, *flags, scene=model, right_hand=path([9, 9, 9]))
    assert alone["lag_m", "chest"].max() < 1e-12
    hand = path(alone.bone("chest")[-1], y=keyed((0.6, 0.3), (0.9, 0.12)))
    pressed = room.play(body, 1.5, *flags, scene=model, right_hand=hand).verified()
    offset = pressed["position_m", "chest"] - pressed["target_m", "chest"]
    assert offset[-1, 1] < -0.015
    assert pressed.bone("head") - alone.bone("head") == pytest.approx(offset, abs=1e-9)
    assert pressed.bone("hips") == pytest.approx(alone.bone("hips"))


def test_an_animation_needs_a_humanoid_and_a_skeleton(room, model):
    dance(room.folder / "dance.bvh")
    arguments = room.write({}, 0.1, **standing())
    assert "--animation" in refusal("run", *arguments, "--animation", room.folder / "dance.bvh")
    arguments = room.write({}, 0.1, scene=model, **standing())
    assert "skeleton" in refusal("run", *arguments, "--animation", room.folder / "trace.csv")


def test_godette_holds_the_real_controllers(room):
    model = real_file("models", "Godette_vrm_v4.vrm")
    run = room.run(model, "--trace", real_trace("beatsaber_steam.bsor"), "--from", 20, "--to", 25).verified()
    for side in ("left", "right"):
        hand, shoulder = run["position_m", f"{side}_hand"], run.bone(f"{side}UpperArm")
        assert degrees_between(run.bone(f"{side}Hand") - shoulder, hand - shoulder).max() < 1e-3
        assert np.median(norm(run.bone(f"{side}Hand") - hand)) < 0.05
