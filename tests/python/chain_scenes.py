"""Small rigs for the tests of chains."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

TAIL = {"name": "tail", "follow": "head", "bones_m": [[0, -0.1, 0]] * 2, "radius_m": 0.02}
BALL = {"name": "ball", "shape": "sphere", "follow": "head", "offset_m": [0, -0.15, 0.1], "radius_m": 0.06}

#: On the synthetic gait, the first is clear of its ball, and the second's shaft goes into it.
MATCHED = {"chains": [TAIL | {"frequency_hz": 3, "zeta": 0.2}], "colliders": [BALL]}
CLIPPING = {"chains": [TAIL | {"stiffness": 0.5}], "colliders": [BALL]}
MIXED = CLIPPING | {"points": [{"name": "hair", "k": 200, "c": 60, "follow": "head"}]}


def fringe(count):
    """Chains side by side, each stiffer than the last, in front of one long capsule."""
    chains = [
        TAIL | {"name": f"lock{index}", "offset_m": [0.01 * index, 0, 0], "stiffness": 0.3 + index / count}
        for index in range(count)
    ]
    return {
        "chains": chains,
        "colliders": [BALL | {"shape": "capsule", "tail_m": [0.01 * count, -0.15, 0.1]}],
    }


def write_avatar(path):
    """A VRM 1.0 figure with no mesh, whose ponytail hangs behind a sphere on its head."""
    bones = {
        "hips": (None, [0, 0.9, 0]),
        "spine": ("hips", [0, 0.2, 0]),
        "head": ("spine", [0, 0.4, 0]),
    }
    for side, sign in (("left", 1), ("right", -1)):
        bones |= {
            f"{side}UpperLeg": ("hips", [0.1 * sign, 0, 0]),
            f"{side}LowerLeg": (f"{side}UpperLeg", [0, -0.4, 0]),
            f"{side}Foot": (f"{side}LowerLeg", [0, -0.45, 0]),
            f"{side}UpperArm": ("spine", [0.2 * sign, 0.3, 0]),
            f"{side}LowerArm": (f"{side}UpperArm", [0.25 * sign, 0, 0]),
            f"{side}Hand": (f"{side}LowerArm", [0.25 * sign, 0, 0]),
        }
    hair = {"hair0": ("head", [0, 0.15, -0.15]), "hair1": ("hair0", [0, -0.1, 0])}
    tree = bones | hair | {"hair2": ("hair1", [0, -0.1, 0])}
    at = {name: index for index, name in enumerate(tree)}
    nodes = [{"name": name, "translation": offset} for name, (_, offset) in tree.items()]
    for name, (parent, _) in list(tree.items())[1:]:
        nodes[at[parent]].setdefault("children", []).append(at[name])
    joints = [{"node": at[f"hair{n}"], "hitRadius": 0.02, "stiffness": 1, "dragForce": 0.3} for n in range(3)]
    extensions = {
        "VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": {n: {"node": at[n]} for n in bones}}},
        "VRMC_springBone": {
            "specVersion": "1.0",
            "colliders": [{"node": at["head"], "shape": {"sphere": {"offset": [0, 0, 0], "radius": 0.12}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [{"name": "ponytail", "joints": joints, "colliderGroups": [0]}],
        },
    }
    document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes}
    path.write_text(json.dumps(document | {"extensionsUsed": list(extensions), "extensions": extensions}))
    return path


def real_model(name):
    if "SOFTSIM_DATA" not in os.environ:
        pytest.skip("set SOFTSIM_DATA to the folder of real models and recordings")
    return Path(os.environ["SOFTSIM_DATA"], "models", name)


def shaken(seconds, jolt_s):
    """A head that sways, and once darts forward, which throws a tail into its ball."""
    time_s = np.arange(60 * seconds + 1) / 60
    dart = -0.12 * np.clip((time_s - jolt_s) / 0.08, 0, 1)
    return {"time_s": time_s, "head": np.c_[0.01 * np.sin(5 * time_s), 1.6 + 0 * time_s, dart]}
