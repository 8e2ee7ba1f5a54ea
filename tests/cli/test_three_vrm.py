"""The loader and the vrm solver against three-vrm itself, on random rigs and on real ones."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from outside import three_vrm
from rigs import extended, from_glb, real_file, sphere, spring_model, sway
from support import write_csv

TIME = np.arange(61) / 60
TURNS = Rotation.from_rotvec(np.outer(np.sin(5 * TIME), [0.3, 0.8, -0.2]) + np.array([0, 0.4, 0.1])).as_quat()
POSES = np.column_stack([0.15 * np.sin(np.outer(TIME, [9, 13, 6])) + [1, 0.5, 0], TURNS])


def random_nodes(random, scales):
    """A trunk of two nodes, and four lines of four from it. The last line hangs from the one before."""
    nodes = []

    def add(parent):
        nodes.append(
            {
                "name": f"n{len(nodes)}",
                "translation": random.normal(0, 0.06, 3).tolist(),
                "rotation": Rotation.from_rotvec(random.normal(0, 0.7, 3)).as_quat().tolist(),
                "scale": (np.ones(3) * random.uniform(0.8, 1.25, scales)).tolist(),
            }
        )
        if parent is not None:
            nodes[parent].setdefault("children", []).append(len(nodes) - 1)
        return len(nodes) - 1

    lines = []
    for parent in (add(add(None)), 0, 1, 11):
        lines.append([parent := add(parent) for _ in range(4)])
    return nodes, lines


def values_of(random, stiffness_key):
    keys = (stiffness_key, "dragForce", "gravityPower", "hitRadius")
    return dict(zip(keys, random.uniform([0.3, 0.2, 0, 0], [2, 0.9, 0.5, 0.02]), strict=True))


def version_1(seed, *, has_quirks):
    """The quirks are what three-vrm reads in its own way: skipped nodes, and a drag that is left out."""
    random = np.random.default_rng(seed)
    nodes, lines = random_nodes(random, 3 if seed % 2 else 1)

    def point():
        return random.normal(0, 0.08, 3).tolist()

    normal = Rotation.random(random_state=seed).apply([0, 0, 1])
    model = spring_model(
        colliders=[
            sphere(point(), 0.05) | {"node": 1},
            {"shape": {"capsule": {"offset": point(), "tail": point(), "radius": 0.04}}},
            extended(plane={"offset": (-0.15 * normal).tolist(), "normal": normal.tolist()}),
            extended(sphere={"offset": point(), "radius": 0.4, "inside": True}),
            extended(capsule={"offset": point(), "tail": point(), "radius": 0.3, "inside": True}),
        ]
    )
    springs = [
        {
            "joints": [
                {"node": node, "gravityDir": [0.6, -0.5, 0.3]} | values_of(random, "stiffness")
                for node in line
            ],
            "colliderGroups": [0],
        }
        for line in lines
    ]
    springs[2]["center"] = 1
    if has_quirks:
        del springs[0]["joints"][1], springs[1]["joints"][0]["dragForce"]
    model["extensions"]["VRMC_springBone"]["springs"] = springs[::-1]
    return model | {"nodes": nodes}


def version_0(seed):
    random = np.random.default_rng(seed)
    nodes, lines = random_nodes(random, 1)
    way = {"x": 0.6, "y": -0.5, "z": 0.3}
    groups = [
        {"bones": [line[0]], "center": center, "colliderGroups": [0], "gravityDir": way}
        | values_of(random, "stiffiness")
        for line, center in zip(lines, (-1, 0, -1), strict=False)
    ]
    spheres = [
        {"offset": dict(zip("xyz", random.normal(0, 0.08, 3), strict=True)), "radius": 0.06} for _ in range(3)
    ]
    animation = {"boneGroups": groups, "colliderGroups": [{"node": 1, "colliders": spheres}]}
    return spring_model() | {
        "nodes": nodes,
        "extensionsUsed": ["VRM"],
        "extensions": {"VRM": {"secondaryAnimation": animation}},
    }


def gap_m(bench, model, profile, poses=POSES, path=None):
    trace = write_csv(bench.new("csv"), np.arange(len(poses)) / 60, root=poses)
    run = bench.run(path or model, trace, "--profile", profile)
    theirs = three_vrm(model, poses, pins_lengths=profile == "reference")["rows"]
    sources = {node["name"]: node["source"] for node in run.scene["nodes"] if "source" in node}
    assert run.touched.any() or not run.scene["colliders"]
    return max(
        np.abs(run.joint(name) - theirs[:, sources[name]]).max() for name in run.names if name in sources
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_reference_is_three_vrm_with_its_lengths_pinned(seed, bench):
    assert gap_m(bench, version_1(seed, has_quirks=False), "reference") < 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_the_profile_is_three_vrm_as_it_is(seed, bench):
    assert gap_m(bench, version_1(seed, has_quirks=True), "three-vrm") < 1e-9
    assert gap_m(bench, version_0(seed), "three-vrm") < 1e-9


@pytest.mark.parametrize("profile", ["reference", "three-vrm"])
@pytest.mark.parametrize(
    "name", ["Godette_vrm_v4.vrm", "inside-collider.gltf", "plane-collider.gltf", "sphere-collider.gltf"]
)
def test_real_models_agree_on_another_motion(name, profile, bench):
    path = real_file("models", name)
    model = from_glb(path.read_bytes())[0] if name.endswith(".vrm") else json.loads(path.read_text())
    assert gap_m(bench, model, profile, POSES * [3, 3, 3, 1, 1, 1, 1], path) < 1e-6


def test_the_sway_of_report_16_agrees(bench):
    poses = np.column_stack([sway(0.1, 2)(TIME), np.tile([0, 0, 0, 1], (len(TIME), 1))])
    assert gap_m(bench, spring_model(4), "three-vrm", poses) < 1e-9
