"""Reading VRM 1.0 and 0.x models: what they mean, what is linted, and what is refused."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rigs import DOWN, along, extended, sphere, spring_model, springs_of, sway, to_glb
from support import cli, refusal, report, write_json


def old_model(colliders=(), **group):
    animation = {
        "boneGroups": [{"bones": [1], "colliderGroups": [0]} | group],
        "colliderGroups": [{"node": 0, "colliders": list(colliders)}],
    }
    return spring_model() | {
        "extensionsUsed": ["VRM"],
        "extensions": {"VRM": {"secondaryAnimation": animation}},
    }


def changed(model, path, value):
    *steps, last = [int(step) if step.isdigit() else step for step in path.split("/")]
    place = model
    for step in steps:
        place = place["extensions"]["VRMC_springBone"] if step == "S" else place[step]
    place[last] = value
    return model


def test_a_model_is_the_same_in_any_container_and_as_an_editor_saves_it(bench, tmp_path):
    model, trace = spring_model(colliders=[sphere([0.05, -0.2, 0], 0.04)]), bench.trace(1, root=sway(0.1))
    text = json.dumps(model, indent=2).replace("\n", "\r\n")
    files = {"a.vrm": to_glb(model), "B.GLB": to_glb(model, bytes(8)), "nameless": to_glb(model)}
    files |= {"c.gltf": text.encode("utf-8-sig"), "d.gltf": text.encode("utf-16"), "e.json": text.encode()}
    expected = bench.report("run", model, trace)["final_hash"]
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        assert bench.report("run", tmp_path / name, trace)["final_hash"] == expected, name


def test_a_matrix_is_its_translation_rotation_and_scale(bench):
    turn, scale, trace = Rotation.from_rotvec([0.3, 2, -1]), [2, 0.5, 1], bench.trace(1, root=sway(0.1))
    apart, together = spring_model(), spring_model()
    apart["nodes"][0] |= {"translation": [1, 2, 3], "rotation": turn.as_quat().tolist(), "scale": scale}
    together["nodes"][0]["matrix"] = (
        np.block([[turn.as_matrix() * scale, np.c_[[1, 2, 3]]], [0, 0, 0, 1]]).T.ravel().tolist()
    )
    np.testing.assert_allclose(
        bench.run(together, trace).position, bench.run(apart, trace).position, atol=1e-12
    )


def test_an_old_model_has_unitys_axes_its_own_defaults_and_a_tail_added(bench):
    run = bench.run(
        old_model([{"offset": {"x": 1, "y": 2, "z": 3}, "radius": 0.1}], stiffiness=3, gravityDir={"z": 1}), 1
    )
    (chain,), (collider,) = run.scene["chains"], run.scene["colliders"]
    assert (chain["stiffness"], chain["drag"], chain["radius_m"]) == ([3] * 3, [0.4] * 3, [0.02] * 3)
    assert (chain["gravity_dir"][0], collider["offset_m"]) == ([0, 0, -1], [1, 2, -3])
    np.testing.assert_allclose(run.joint("j2 (tail)")[0], [0, -0.27, 0])


def test_each_branch_of_an_old_model_is_a_chain(bench):
    model = old_model()
    model["nodes"] += [
        {"name": "b0", "translation": [0.1, 0, 0], "children": [5]},
        {"name": "b1", "translation": DOWN},
    ]
    model["nodes"][1]["children"].append(4)
    assert bench.run(model, 1).names == ["j0", "j1", "j2", "j2 (tail)", "b0", "b1", "b1 (tail)"]
    assert bench.run(model, 1, "--profile", "univrm").names[4:] == ["b1", "b1 (tail)"]


def test_nodes_with_one_name_or_none_are_told_apart(bench):
    model = spring_model(3)
    for node, name in zip(model["nodes"][1:], ["髪", "髪", "", "a\nb"], strict=True):
        node["name"] = name
    names = bench.run(model, 1).names
    assert names[:3] == ["髪", "髪_2", "node_3"]
    assert "\n" not in names[3]


@pytest.mark.parametrize(
    ("path", "value", "kind", "part"),
    [
        ("nodes/2/translation", [0, 0, 0], "zero_bone", "j0"),
        ("nodes/3/translation", [0, -0.0005, 0], "tiny_bone", "j1"),
        ("nodes/3/scale", [1, 0, 1], "zero_scale", "j2"),
        ("nodes/0/scale", [2, 2, 2], "scaled_collider", "top"),
        ("nodes/0/scale", [1, 0.995, 1.009], "uneven_scale", "tail"),
        ("S/springs/0/center", 3, "bad_center", "tail"),
        ("S/colliders/0/shape/sphere/offset", [0, -0.2, 0.01], "rest_penetration", "tail"),
        (
            "S/springs",
            [{"joints": [{"node": 1}, {"node": 3}]}, {"joints": [{"node": 2}, {"node": 3}]}],
            "shared_node",
            "j1",
        ),
        (
            "S/springs",
            [{"joints": [{"node": 1}, {"node": 2}]}, {"joints": [{"node": 3}]}],
            "lone_joint",
            "j2",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_lint_names_what_is_likely_not_meant(path, value, kind, part, bench):
    model = spring_model(colliders=[sphere([1, 0, 0], 0.05)])
    assert bench.report("run", model, 1)["rig"]["lint"] == []
    findings = bench.report("run", changed(model, path, value), 1)
    (lint,) = findings["rig"]["lint"]
    assert (lint["kind"], lint["part"]) == (kind, part)
    assert f"{part}: {lint['message']}" in findings["warnings"]


def test_a_root_that_an_old_model_lists_twice_is_stepped_once(bench):
    run = bench.run(old_model(bones=[1, 2, -1], colliderGroups=[0, -1], center=None), 1)
    assert (len(run.chains), [lint["kind"] for lint in run.findings["rig"]["lint"]]) == (1, ["shared_node"])


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("nodes/3/children", [0], "a node is its own ancestor"),
        ("nodes/3/children", [3], "node 3 has two parents"),
        ("nodes/0/children", [1, 9], "$.nodes[0].children[1]: there is no node 9: the file has 4"),
        ("nodes/2/translation", [0, float("nan"), 0], "$.nodes[2].translation[1]: this is not valid JSON"),
        ("nodes/2/translation", [0, "NaN", 0], "$.nodes[2].translation[1]"),
        ("nodes/2/translation", [0, None, 0], "$.nodes[2].translation[1]"),
        ("nodes/2/translation", [0, 1e30, 0], "$.nodes[2].translation[1]"),
        ("nodes/2/rotation", [0, 0, 0, 0], "a unit quaternion"),
        ("nodes/2/matrix", [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "no shear"),
        ("asset/version", "1.0", "its version is not 2"),
        ("S/specVersion", "2.0", "the version that softsim reads"),
        ("S/springs", [], "the model has no spring bones"),
        ("S/springs/0/center", -1, "there is no node -1"),
        ("S/springs/0/colliderGroups", [1], "there is no collider group 1"),
        ("S/springs/0/joints/1/node", 0, '"top" is not under the joint before it'),
        ("S/springs/0/joints/0/dragForce", 1.5, "joints[0].dragForce: 1.5 is not allowed here. Give 0 to 1"),
        ("S/springs/0/joints/0/stiffness", -1, "joints[0].stiffness"),
        ("S/springs/0/joints/0/extensions", {"VRMC_springBone_limit": {"limit": {}}}, "exactly one of: cone"),
        ("S/colliderGroups/0/colliders", [2], "there is no collider 2"),
        ("S/colliders/0/node", 1.5, "a whole number"),
        ("S/colliders/0/shape", {"sphere": {}, "capsule": {}}, "exactly one of: sphere, capsule"),
        ("S/colliders/0", {"node": 0} | extended(plane={"normal": [0, 0, 0]}), "Give a direction"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_model_is_refused_by_its_place(path, value, words, tmp_path):
    (tmp_path / "broken.vrm").write_bytes(
        to_glb(changed(spring_model(colliders=[sphere(DOWN, 1)]), path, value))
    )
    message = refusal("check", tmp_path / "broken.vrm")
    assert "broken.vrm" in message
    assert words in message


@pytest.mark.parametrize(
    "content", [b"", b"glTF", to_glb(spring_model())[:-40], b"PK\3\4", b"version https://git-lfs"]
)
def test_a_file_that_is_no_whole_model_is_refused(content, tmp_path):
    (tmp_path / "broken.vrm").write_bytes(content)
    assert "broken.vrm" in refusal("check", tmp_path / "broken.vrm")


@pytest.mark.parametrize(
    "uri", ["../secret.bin", "%2e%2e/secret.bin", "link.bin", "{}", "file://{}", "scheme://secret.bin"]
)
@pytest.mark.parametrize("kind", ["buffers", "images"])
def test_a_model_cannot_have_a_file_outside_its_folder_read(uri, kind, tmp_path):
    secret, folder = tmp_path / "secret.bin", tmp_path / "model"
    secret.write_text("a secret")
    folder.mkdir()
    (folder / "link.bin").symlink_to(secret)
    model = write_json(
        folder / "m.gltf", spring_model() | {kind: [{"uri": uri.format(secret), "byteLength": 8}]}
    )
    assert "outside its folder" in cli("run", model, "--ticks", 1, "-o", tmp_path / "run.h5").stderr
    assert "no mesh" in cli("export", tmp_path / "run.h5", "-o", tmp_path / "baked.glb").stderr
    assert b"a secret" not in (tmp_path / "baked.glb").read_bytes()


def test_a_scene_adds_to_a_model_and_changes_its_chains(bench, tmp_path):
    model = spring_model()
    springs_of(model)[0]["name"] = "hair.L"
    write_json(tmp_path / "m.gltf", model)
    scene = {
        "model": "m.gltf",
        "colliders": [{"name": "hand", "shape": "sphere", "follow": "left_hand", "radius_m": 0.05}],
        "chains": [
            {"change": "hair*", "drag": [0.1, 0.9]},
            {"name": "charm", "node": "j2", "bones_m": [DOWN]},
        ],
    }
    run = bench.run(
        scene, bench.trace(1, root=sway(), left_hand=lambda t: sway(0.2, 1)(t + 0.25) + along(y=-0.2))
    )
    hair, charm = run.scene["chains"]
    assert (hair["drag"], hair["colliders"], charm["colliders"]) == ([0.1, 0.9], ["hand"], ["hand"])
    assert run.touched.any()
    np.testing.assert_allclose(run.joint("charm.0"), run.joint("j2"), atol=1e-15)
    assert report("verify", run.path)["files"][0]["chains"] == 2
