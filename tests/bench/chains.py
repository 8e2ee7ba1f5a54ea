"""The vrm solver beside three-vrm, on a head of hair."""

import json
import statistics
import subprocess
import sys

import numpy as np
from scipy.spatial.transform import Rotation
from sweep import verdict

from outside import three_vrm
from rigs import sphere, spring_model
from support import write_csv, write_json

TICKS = 600
ROUNDS = 5
WARM_UP = 3  # Repeats that are left out, so that Node has compiled its code.


def head_of_hair(chains, bones):
    """Every strand lists all eight colliders: a head, a neck, a trunk, shoulders and arms."""

    def capsule(offset, tail, radius):
        return {"shape": {"capsule": {"offset": offset, "tail": tail, "radius": radius}}}

    colliders = [sphere([0, 0, 0], 0.09), sphere([0, -0.3, 0], 0.11)]
    colliders += [capsule([0, -0.08, 0], [0, -0.2, 0], 0.04), capsule([0, -0.35, 0], [0, -0.6, 0], 0.1)]
    for side in (-1, 1):
        colliders.append(sphere([0.15 * side, -0.23, 0], 0.05))
        colliders.append(capsule([0.18 * side, -0.25, 0], [0.25 * side, -0.5, 0], 0.04))
    nodes, springs = [{"name": "head", "children": []}], []
    for turn in 2 * np.pi * (np.arange(chains) + 0.5) / chains:
        first = len(nodes)
        nodes[0]["children"].append(first)
        steps = [[0.11 * np.cos(turn), 0, 0.11 * np.sin(turn)]] + [[0, -0.4 / bones, 0]] * bones
        nodes += [
            {"name": f"n{first + n}", "translation": step, "children": [first + n + 1]}
            for n, step in enumerate(steps)
        ]
        del nodes[-1]["children"]
        values = {"stiffness": 1, "dragForce": 0.4, "gravityPower": 0.1, "hitRadius": 0.01}
        springs.append(
            {"joints": [{"node": node} | values for node in range(first, len(nodes))], "colliderGroups": [0]}
        )
    model = spring_model(colliders=colliders) | {"nodes": nodes}
    model["extensions"]["VRMC_springBone"]["springs"] = springs
    return model


def report_chains(program, folder):
    time = np.arange(TICKS + 1) / 60
    turns = Rotation.from_rotvec(np.sin(np.outer(time, [3, 2, 4])) * [0.2, 0.8, 0.2]).as_quat()
    poses = np.column_stack([np.sin(np.outer(time, [4, 9, 3])) * [0.15, 0.03, 0.15], turns])
    trace = write_csv(folder / "head.csv", time, root=poses)

    def ours(chains=64, bones=8, solver="vrm", kernel="auto", repeats=5):
        path = write_json(folder / "hair.gltf", head_of_hair(chains, bones))
        done = subprocess.run(
            [program, path, trace, solver, kernel, str(repeats)], check=True, capture_output=True
        )
        result = json.loads(done.stdout)
        return result | {
            key: np.divide(result[key], chains * bones * TICKS) for key in ("times_ns", "posed_times_ns")
        }

    model = head_of_hair(64, 8)
    pinned = three_vrm(model, poses, pins_lengths=True, repeats=1)["rows"][0]
    places = ours(repeats=1)["places"]
    gap_m = np.abs(pinned - [places[node["name"]] for node in model["nodes"]]).max()
    if gap_m > 1e-6:
        sys.exit(f"softsim ends {gap_m} m from three-vrm")
    ns = {}
    for _ in range(ROUNDS):
        usual = ours()
        found = {
            "three-vrm": three_vrm(model, poses, repeats=WARM_UP + 3)["times_ns"][WARM_UP:] / (512 * TICKS),
            "vrm": usual["times_ns"],
            "vrm, and posing every node": usual["posed_times_ns"],
            "vrm, no SIMD or broad phase": ours(kernel="plain")["times_ns"],
            "vrm, 8 chains": ours(chains=8)["times_ns"],
            "vrm, 512 chains": ours(chains=512)["times_ns"],
            "vrm, 64 bones a chain": ours(bones=64)["times_ns"],
            "matched, 12 sub-steps": ours(solver="matched", repeats=1)["times_ns"],
        }
        for name, times in found.items():
            ns.setdefault(name, []).extend(times)
    print(
        f"\n64 chains of 8 bones, 8 colliders, one thread. Median ns a bone-tick. Ends {gap_m:.0e} m apart."
    )
    for name, times in ns.items():
        ratio = statistics.median(ns["three-vrm"]) / statistics.median(times)
        goal = f" (goal 20x: {verdict(ratio >= 20)})" if name == "vrm" else ""
        print(f"  {name:<34}{statistics.median(times):7.1f}  {ratio:.2f}x three-vrm{goal}")
