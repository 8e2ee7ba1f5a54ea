"""The VR body beside MuJoCo, on the same recording."""

import time

import mujoco
import numpy as np
from mujoco import rollout
from table import Row, json_from, medians, require, seconds_of

from support import dataset, report, write_json

ROUNDS = 7
SABRE = {"shape": "capsule", "axis": "z", "length_m": 0.9, "radius_m": 0.015, "mass_kg": 0.3}
SABRES = [SABRE | {"position_m": [0, 0, -0.45], "held_by": hand} for hand in ("left_hand", "right_hand")]
SCENES = {
    "VR body": {},
    "VR body with sabres": {
        "props": SABRES,
        "obstacles": [{"shape": "plane"}],
        "hands": {"snap_m": None},
        "grip": {"break_m": 99, "strain_m": 99},
    },
}


def welded_to_targets(has_sabres, solver):
    """MuJoCo's own way to chase: each free body is welded, softly, to a mocap body."""
    hand = '<geom size="0.05" mass="0.4"/>'
    hand += '<geom type="capsule" size="0.015 0.45" pos="0 0 -0.45" mass="0.3"/>' * has_sabres
    torso = '<geom type="capsule" size="0.15 0.15" zaxis="0 1 0" mass="30"/>'
    bodies = "".join(
        f'<body name="t{n}" mocap="true"/><body name="b{n}"><freejoint/>{geoms}</body>'
        for n, geoms in enumerate([hand, hand, torso])
    )
    welds = "".join(f'<weld body1="t{n}" body2="b{n}" solref="0.023 1"/>' for n in range(3))
    floor = '<geom type="plane" size="0 0 1" zaxis="0 1 0"/>' * has_sabres
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco><option timestep="{1 / 90}" gravity="0 0 0" solver="{solver}" integrator="implicitfast"/>
          <worldbody>{floor}{bodies}</worldbody><equality>{welds}</equality>
          <contact><exclude body1="b0" body2="b2"/><exclude body1="b1" body2="b2"/></contact>
        </mujoco>""")


def time_mujoco(model, places, turns):
    """One call of its C rollout. Returns the seconds."""
    data = mujoco.MjData(model)
    start = np.r_[0, np.c_[places[0], turns[0]].ravel(), np.zeros(model.nv)]
    control = np.c_[places[1:].reshape(-1, 9), turns[1:].reshape(-1, 12)]
    spec = mujoco.mjtState.mjSTATE_MOCAP_POS.value | mujoco.mjtState.mjSTATE_MOCAP_QUAT.value
    began = time.perf_counter()
    states, _ = rollout.rollout(model, data, start, control, control_spec=spec)
    seconds = time.perf_counter() - began
    require(not any(warning.number for warning in data.warning), "MuJoCo's run is not stable")
    lag_m = np.linalg.norm(states[0, :, 1:22].reshape(-1, 3, 7)[..., :3] - places[1:], axis=-1)
    require(np.median(lag_m) < 0.2, "MuJoCo's bodies do not follow their targets")
    return seconds


def compare(bench, body):
    scene, run = (
        write_json(bench.folder / "vr.json", {"rate_hz": 90, "vr_body": body}),
        bench.folder / "vr.h5",
    )
    ticks = report("run", scene, "--trace", bench.recording, "-o", run)["ticks"]
    places, turns = dataset(run, "vr/target_m"), np.roll(dataset(run, "vr/target_rotation"), 1, axis=-1)
    models = {solver: welded_to_targets(bool(body), solver) for solver in ("Newton", "CG", "PGS")}

    def measure():
        bare = json_from(bench.programs / "softsim_bare_vr", scene, bench.recording)
        require(bare["last_m"] == dataset(run, "vr/position_m")[-1, -1].tolist(), "the ticks end elsewhere")
        command = seconds_of(report, "run", scene, "--trace", bench.recording, "--threads", 1)
        peers = {solver: time_mujoco(model, places, turns) for solver, model in models.items()}
        return {"ticks": bare["seconds"], "command": command} | peers

    us = {name: seconds * 1e6 / ticks for name, seconds in medians(ROUNDS, measure).items()}
    return us.pop("ticks"), us.pop("command"), min(us.values())


def rows(bench):
    for work, body in SCENES.items():
        ticks, command, peer = compare(bench, body)
        yield Row(work, "µs a tick", ticks, "MuJoCo", peer, 1)
        yield Row(f"{work}, all of `run`", "µs a tick", command, "MuJoCo", peer)
