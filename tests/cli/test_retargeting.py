"""Fitting a recording to a humanoid of another size, facing and rest pose."""

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from outside import gltf_faults
from rigs import DOWN, along, degrees_between, eased, real_file, spring_model, still
from support import cli, dataset, oracle, refusal, write_csv

# Each bone's parent, and its place in a T-pose that faces +Z.
TRUNK = {"hips": (None, [0, 1, 0]), "spine": ("hips", [0, 1.1, 0]), "chest": ("spine", [0, 1.3, 0])}
TRUNK |= {"neck": ("chest", [0, 1.5, 0]), "head": ("neck", [0, 1.6, 0])}
BODY = dict(TRUNK)
for side, x in (("left", 1), ("right", -1)):
    BODY[f"{side}UpperArm"] = ("chest", [0.2 * x, 1.45, 0])
    BODY[f"{side}LowerArm"] = (f"{side}UpperArm", [0.5 * x, 1.45, 0])
    BODY[f"{side}Hand"] = (f"{side}LowerArm", [0.75 * x, 1.45, 0])
    BODY[f"{side}UpperLeg"] = ("hips", [0.1 * x, 0.9, 0])
    BODY[f"{side}LowerLeg"] = (f"{side}UpperLeg", [0.1 * x, 0.5, 0])
    BODY[f"{side}Foot"] = (f"{side}LowerLeg", [0.1 * x, 0.1, 0])
NAMES = list(BODY)


def avatar(size=1, is_old=False):
    """Its nodes have rest rotations of their own, and a ponytail hangs from its head. An old one faces -Z."""
    turns = dict(zip(NAMES, Rotation.random(len(NAMES), random_state=1), strict=True)) | {None: Rotation.identity()}
    places = {name: np.multiply(place, [-size, size, -size] if is_old else size) for name, (_, place) in BODY.items()}
    nodes = [
        {
            "name": f"J_{name}",
            "translation": turns[parent].inv().apply(places[name] - places.get(parent, 0)).tolist(),
            "rotation": (turns[parent].inv() * turns[name]).as_quat().tolist(),
            "children": [index for index, child in enumerate(NAMES) if BODY[child][0] == name],
        }
        for name, (parent, _) in BODY.items()
    ]
    tail = len(nodes)
    nodes[NAMES.index("head")]["children"].append(tail)
    nodes += [{"name": "pony", "children": [tail + 1]}, {"name": "tail", "translation": DOWN}]
    if is_old:
        bones = [{"bone": name, "node": index} for index, name in enumerate(NAMES)]
        extensions = {"VRM": {"humanoid": {"humanBones": bones}, "secondaryAnimation": {"boneGroups": [{"bones": [tail]}]}}}
    else:
        extensions = {
            "VRMC_vrm": {"humanoid": {"humanBones": {name: {"node": index} for index, name in enumerate(NAMES)}}},
            "VRMC_springBone": {"springs": [{"joints": [{"node": tail}, {"node": tail + 1}]}]},
        }
    return spring_model() | {"nodes": nodes, "extensions": extensions}


def dance(path, facing_degrees=0, arms_down_degrees=0):
    """Writes a BVH file in centimetres, and returns each joint's place in each frame in metres."""
    facing = Rotation.from_euler("y", facing_degrees, degrees=True)
    time = np.arange(31) / 60
    lines, columns, places = ["HIERARCHY"], [], {}

    def add(name, above, origin):
        parent, place = BODY[name]
        offset = np.subtract(place, BODY[parent][1]) if parent else np.zeros(3)
        if name.endswith(("LowerArm", "Hand")):
            offset = Rotation.from_euler("z", -np.sign(place[0]) * arms_down_degrees, degrees=True).apply(offset)
        offset = facing.apply(offset)
        angles = 25 * np.sin(np.outer(time, [3, 4, 5]) + NAMES.index(name))
        turn = above * Rotation.from_euler("ZXY", angles, degrees=True)
        places[name] = origin + above.apply(offset)
        lines.extend([f"{'JOINT' if parent else 'ROOT'} {name[0].upper()}{name[1:]}", "{", "OFFSET {} {} {}".format(*100 * offset)])
        lines.append(("CHANNELS 3" if parent else "CHANNELS 6 Xposition Yposition Zposition") + " Zrotation Xrotation Yrotation")
        columns.extend([angles] if parent else [100 * origin, angles])
        children = [child for child in NAMES if BODY[child][0] == name]
        for child in children:
            add(child, turn, places[name])
        lines.extend(["}"] if children else ["End Site", "{", "OFFSET 0 1 0", "}", "}"])

    add("hips", Rotation.identity(len(time)), along(x=time, y=0.95, z=0.2))
    lines += ["MOTION", f"Frames: {len(time)}", f"Frame Time: {1 / 60}"]
    path.write_text("\n".join(lines + [" ".join(map(str, row)) for row in np.hstack(columns)]) + "\n")
    return places


def humanoid_of(run):
    with h5py.File(run.path) as file:
        return dict(zip(file["humanoid/bone"].asstr(), np.moveaxis(file["humanoid/position_m"][...], 1, 0), strict=True))


@pytest.mark.parametrize(("size", "is_old", "facing", "arms_down"), [(1, False, 0, 0), (0.5, True, 0, 45), (1.5, False, 90, 80), (1, True, 180, 0)])
def test_an_avatar_of_the_performers_shape_takes_the_performers_pose(size, is_old, facing, arms_down, bench, tmp_path):
    expected = dance(tmp_path / "dance.bvh", facing, arms_down)
    found = humanoid_of(bench.run(avatar(size, is_old), tmp_path / "dance.bvh"))
    for name in NAMES:
        np.testing.assert_allclose(found[name] - found["hips"], size * (expected[name] - expected["hips"]), atol=1e-9, err_msg=name)
    np.testing.assert_allclose(found["hips"], size * expected["hips"], atol=0.03 * size)


def test_a_root_tracker_moves_the_whole_model_in_its_own_frame(bench):
    turn = Rotation.from_rotvec([0.2, 1, 0])
    trace = write_csv(bench.new("csv"), [0, 1], root=[[1, 2, 3, *turn.as_quat()]] * 2)
    found = humanoid_of(bench.run(avatar(is_old=True), trace))
    np.testing.assert_allclose(found["leftHand"][-1], turn.apply([-0.75, 1.45, 0]) + [1, 2, 3], atol=1e-12)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_headset_moves_the_head_at_once_and_the_hips_follow(is_old, bench):
    def head(t):
        turns = Rotation.from_rotvec(np.outer(np.exp(-(((t - 1) / 0.1) ** 2)) + np.pi / 2 * eased(t - 2), [0, 1, 0]))
        return np.column_stack([along(x=eased(t - 4), y=1.68), turns.as_quat()])

    run = bench.run(avatar(0.5, is_old), bench.trace(8, 60, head=head, left_hand=still))
    found = humanoid_of(run)
    right = found["rightUpperLeg"] - found["leftUpperLeg"]
    assert degrees_between(right[0], [1, 0, 0]) < 1
    assert 5 < degrees_between(right[60], [1, 0, 0]) < 30
    assert degrees_between(right[-1], [0, 0, -1]) < 1
    np.testing.assert_allclose(found["head"][-1] - found["head"][235], [0.5, 0, 0], atol=1e-6)
    np.testing.assert_allclose(found["leftFoot"][[0, -1], 1], 0.05, atol=1e-3)
    assert 1 < degrees_between(found["head"] - found["hips"], [0, 1, 0]).max() < 20
    oracle("verify", run.path)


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
    ["bvh_cmu_01_01_jumps.bvh", "bvh_mocopi_jump.bvh", "bvh_pymo_walk_xyz.bvh", "bvh_rokoko_beatsaber.bvh", "beatsaber_steam.bsor", "vrma_threevrm_handmade.vrma"],
)
def test_godette_stands_on_the_floor_in_each_real_recording_and_the_oracle_agrees(name, bench):
    run = bench.run(real_file("models", "Godette_vrm_v4.vrm"), real_file("traces", name), "--to", 10)
    found = humanoid_of(run)
    assert 0 < np.median(np.minimum(found["leftFoot"], found["rightFoot"])[:, 1]) < 0.15
    if name.endswith(".bvh"):
        points = [{"follow": tracker, "k": 0, "c": 0} for tracker in ("hips", "head", "left_hand", "right_hand")]
        bench.report("run", {"points": points}, real_file("traces", name), "--to", 10, "-o", source := bench.new("h5"))
        hips, head, left, right = np.moveaxis(dataset(source, "input/position_m"), 1, 0)
        assert np.median(degrees_between(found["head"] - found["hips"], head - hips)) < 15
        assert np.median(degrees_between(found["leftHand"] - found["rightHand"], left - right)) < 15
    oracle("verify", run.path)
    cli("export", run.path, "-o", baked := bench.new("glb"))
    own = {fault["code"] for fault in gltf_faults(real_file("models", "Godette_vrm_v4.vrm"))}
    assert [fault for fault in gltf_faults(baked) if fault["severity"] == 0 or fault["code"] not in own] == []
