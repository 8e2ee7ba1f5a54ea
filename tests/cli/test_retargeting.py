"""Fitting a recording to a humanoid of another size, facing and rest pose."""

import re

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from humanoids import NAMES, avatar, dance
from outside import gltf_faults
from rigs import along, degrees_between, eased, real_file, springs_of, still
from support import cli, dataset, oracle, refusal, write_csv


def humanoid_of(run):
    with h5py.File(run.path) as file:
        return dict(
            zip(
                file["humanoid/bone"].asstr(),
                np.moveaxis(file["humanoid/position_m"][...], 1, 0),
                strict=True,
            )
        )


@pytest.mark.parametrize(
    ("size", "is_old", "facing", "arms_down"),
    [(1, False, 0, 0), (0.5, True, 0, 45), (1.5, False, 90, 80), (1, True, 180, 0)],
)
def test_an_avatar_of_the_performers_shape_takes_the_performers_pose(
    size, is_old, facing, arms_down, bench, tmp_path
):
    expected = dance(tmp_path / "dance.bvh", facing, arms_down)
    found = humanoid_of(bench.run(avatar(size, is_old), tmp_path / "dance.bvh"))
    for name in NAMES:
        np.testing.assert_allclose(
            found[name] - found["hips"], size * (expected[name] - expected["hips"]), atol=1e-9, err_msg=name
        )
    np.testing.assert_allclose(found["hips"], size * expected["hips"], atol=0.03 * size)


def test_a_root_tracker_moves_the_whole_model_in_its_own_frame(bench):
    turn = Rotation.from_rotvec([0.2, 1, 0])
    trace = write_csv(bench.new("csv"), [0, 1], root=[[1, 2, 3, *turn.as_quat()]] * 2)
    found = humanoid_of(bench.run(avatar(is_old=True), trace))
    np.testing.assert_allclose(
        found["leftHand"][-1], turn.apply([-0.75, 1.45, 0]) + np.array([1, 2, 3]), atol=1e-12
    )


@pytest.mark.parametrize("is_old", [False, True])
def test_a_headset_moves_the_head_at_once_and_the_hips_follow(is_old, bench):
    def head(t):
        turns = Rotation.from_rotvec(
            np.outer(np.exp(-(((t - 1) / 0.1) ** 2)) + np.pi / 2 * eased(t - 2), [0, 1, 0])
        )
        return np.column_stack([along(x=eased(t - 4), y=1.68), turns.as_quat()])

    run = bench.run(avatar(0.5, is_old), bench.trace(8, 60, head=head, wand=still))
    found = humanoid_of(run)
    right = found["rightUpperLeg"] - found["leftUpperLeg"]
    assert degrees_between(right[0], [1, 0, 0]) < 1
    assert 5 < degrees_between(right[60], [1, 0, 0]) < 30
    assert degrees_between(right[-1], [0, 0, -1]) < 1
    np.testing.assert_allclose(found["head"][-1] - found["head"][235], [0.5, 0, 0], atol=1e-6)
    np.testing.assert_allclose(found["leftFoot"][[0, -1], 1], 0.05, atol=1e-3)
    assert 1 < degrees_between(found["head"] - found["hips"], [0, 1, 0]).max() < 20
    oracle("verify", run.path)


def test_a_root_carries_the_model_at_full_size_while_the_head_moves_on_it(bench):
    def trace(head_share):
        return bench.trace(
            4, 60, root=lambda t: along(x=t), head=lambda t: along(x=head_share * t, y=1.68, z=t / 4)
        )

    run = bench.run(avatar(0.5), trace(1))
    head = humanoid_of(run)["head"]
    np.testing.assert_allclose(head[-1] - head[0], [4, 0, 0.5], atol=1e-9)
    assert run.findings["warnings"] == []
    assert "from its root" in " ".join(bench.report("run", avatar(0.5), trace(0))["warnings"])


def test_a_tracker_on_the_hips_is_used_however_it_is_worn(bench):
    def hips(t):
        twist = Rotation.from_rotvec(np.outer(0.5 * np.sin(2 * np.pi * t), [0, 1, 0]))
        place = along(x=0.1 * np.sin(4 * np.pi * t), y=1, z=0.08) + twist.apply([0, 0, 0.15])
        return np.column_stack([place, (twist * Rotation.from_rotvec([1, 2, 0.5])).as_quat()])

    run = bench.run(avatar(), bench.trace(4, 60, head=lambda t: along(x=0 * t, y=1.68), hips=hips))
    found = humanoid_of(run)
    assert np.ptp(found["hips"][:, 0]) == pytest.approx(0.19, abs=0.015)  # The neck leans half as far.
    assert degrees_between(found["rightUpperLeg"] - found["leftUpperLeg"], [1, 0, 0])[15] == pytest.approx(
        28.6, abs=1
    )


@pytest.mark.parametrize("prefix", ["Miku_", "Troll:", "Neckless:"])
def test_a_characters_name_changes_nothing(prefix, bench, tmp_path):
    dance(path := tmp_path / "dance.bvh")
    expected = bench.report("run", avatar(), path)["final_hash"]
    path.write_text(re.sub("(ROOT|JOINT) ", rf"\1 {prefix}", path.read_text()))
    assert bench.report("run", avatar(), path)["final_hash"] == expected


def test_a_wrist_with_a_hand_under_it_is_the_humanoids_hand(bench, tmp_path):
    dance(path := tmp_path / "dance.bvh")
    expected = bench.report("run", avatar(), path)["final_hash"]
    hand = r"JOINT \1Wrist\2JOINT \1Hand\n{\nOFFSET 5 0 0\nCHANNELS 0\n\3\n}"
    path.write_text(re.sub(r"JOINT (\w+)Hand(.*?)(End Site.*?})", hand, path.read_text(), flags=re.DOTALL))
    assert bench.report("run", avatar(), path)["final_hash"] == expected


@pytest.mark.parametrize(
    ("old", "words"), [("LeftFoot", "no left leg was found"), ("Head", "moves as one piece")]
)
def test_what_a_skeleton_does_not_drive_is_named(old, words, bench, tmp_path):
    dance(path := tmp_path / "dance.bvh")
    path.write_text(path.read_text().replace(old, "Bone.006"))
    assert words in " ".join(bench.report("run", avatar(), path)["warnings"])


def test_a_centre_that_nothing_moves_is_named(bench, tmp_path):
    dance(path := tmp_path / "dance.bvh")
    model = avatar()
    springs_of(model)[0]["center"] = len(model["nodes"])
    model["nodes"].append({"name": "Root", "children": [0]})
    assert "the centre Root stays still" in " ".join(bench.report("run", model, path)["warnings"])


def test_follow_moves_the_model_as_one_piece(bench, tmp_path):
    dance(tmp_path / "dance.bvh")
    found = humanoid_of(bench.run(avatar(), tmp_path / "dance.bvh", "--follow", "hips"))
    np.testing.assert_allclose(np.linalg.norm(found["leftHand"] - found["rightHand"], axis=1), 1.5)


def test_a_skeleton_that_does_not_stand_is_refused(bench, tmp_path):
    dance(path := tmp_path / "dance.bvh")
    path.write_text(path.read_text().replace(" -40.0", " 40.0"))
    assert "is not a standing figure" in refusal("run", bench.scene(avatar()), "--trace", path)


@pytest.mark.parametrize(
    "name",
    [
        "bvh_cmu_01_01_jumps.bvh",
        "bvh_mocopi_jump.bvh",
        "bvh_pymo_walk_xyz.bvh",
        "bvh_rokoko_beatsaber.bvh",
        "beatsaber_steam.bsor",
        "vrma_threevrm_handmade.vrma",
    ],
)
def test_godette_stands_on_the_floor_in_each_real_recording_and_the_oracle_agrees(name, bench):
    run = bench.run(real_file("models", "Godette_vrm_v4.vrm"), real_file("traces", name), "--to", 10)
    found = humanoid_of(run)
    assert 0 < np.median(np.minimum(found["leftFoot"], found["rightFoot"])[:, 1]) < 0.15
    if name.endswith(".bvh"):
        points = [
            {"follow": tracker, "k": 0, "c": 0} for tracker in ("hips", "head", "left_hand", "right_hand")
        ]
        bench.report(
            "run", {"points": points}, real_file("traces", name), "--to", 10, "-o", source := bench.new("h5")
        )
        hips, head, left, right = np.moveaxis(dataset(source, "input/position_m"), 1, 0)
        assert np.median(degrees_between(found["head"] - found["hips"], head - hips)) < 15
        assert np.median(degrees_between(found["leftHand"] - found["rightHand"], left - right)) < 15
    oracle("verify", run.path)
    cli("export", run.path, "-o", baked := bench.new("glb"))
    own = {fault["code"] for fault in gltf_faults(real_file("models", "Godette_vrm_v4.vrm"))}
    assert [fault for fault in gltf_faults(baked) if fault["severity"] == 0 or fault["code"] not in own] == []
