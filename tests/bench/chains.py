"""The vrm solver beside three-vrm, on a head of hair."""

import numpy as np
from scipy.spatial.transform import Rotation
from table import Row, json_from, medians, require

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


def rows(bench):
    time = np.arange(TICKS + 1) / 60
    turns = Rotation.from_rotvec(np.sin(np.outer(time, [3, 2, 4])) * [0.2, 0.8, 0.2]).as_quat()
    poses = np.column_stack([np.sin(np.outer(time, [4, 9, 3])) * [0.15, 0.03, 0.15], turns])
    trace = write_csv(bench.folder / "head.csv", time, root=poses)
    model = head_of_hair(64, 8)
    path = write_json(bench.folder / "hair.gltf", model)

    def ours(solver="vrm", kernel="auto", repeats=5):
        return json_from(bench.programs / "softsim_bare_chains", path, trace, solver, kernel, repeats)

    pinned = three_vrm(model, poses, pins_lengths=True, repeats=1)["rows"][0]
    places = ours(repeats=1)["places"]
    gap_m = np.abs(pinned - [places[node["name"]] for node in model["nodes"]]).max()
    require(gap_m <= 1e-6, f"softsim ends {gap_m} m from three-vrm")

    def measure():
        usual = ours()
        times = {
            "three-vrm": three_vrm(model, poses, repeats=WARM_UP + 3)["times_ns"][WARM_UP:],
            "Chains, `vrm`": usual["times_ns"],
            "Chains, and posing each node": usual["posed_times_ns"],
            "Chains, `vrm` with no SIMD": ours(kernel="plain")["times_ns"],
            "Chains, `matched`": ours(solver="matched", repeats=1)["times_ns"],
        }
        return {name: np.median(each) / (64 * 8 * TICKS) for name, each in times.items()}

    ns = medians(ROUNDS, measure)
    peer = ns.pop("three-vrm")
    goals = {"Chains, `vrm`": 40, "Chains, and posing each node": 40}
    return [
        Row(work, "ns a bone-tick", ours, "three-vrm", peer, goals.get(work)) for work, ours in ns.items()
    ]
