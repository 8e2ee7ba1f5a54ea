"""The VR body beside MuJoCo, on the same recording."""

import json
import statistics
import subprocess
import sys
import time

import mujoco
import numpy as np
from mujoco import rollout
from sweep import verdict

from support import dataset, report, write_json

ROUNDS = 7
SABRE = {"shape": "capsule", "axis": "z", "length_m": 0.9, "radius_m": 0.015, "mass_kg": 0.3}
SABRES = [SABRE | {"position_m": [0, 0, -0.45], "held_by": hand} for hand in ("left_hand", "right_hand")]
SCENES = {
    "vr-body": {},
    "with two sabres and a floor": {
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
    """One call of its C rollout. Returns the seconds, and the median lag."""
    data = mujoco.MjData(model)
    start = np.r_[0, np.c_[places[0], turns[0]].ravel(), np.zeros(model.nv)]
    control = np.c_[places[1:].reshape(-1, 9), turns[1:].reshape(-1, 12)]
    spec = mujoco.mjtState.mjSTATE_MOCAP_POS.value | mujoco.mjtState.mjSTATE_MOCAP_QUAT.value
    began = time.perf_counter()
    states, _ = rollout.rollout(model, data, start, control, control_spec=spec)
    seconds = time.perf_counter() - began
    if any(warning.number for warning in data.warning):
        sys.exit("MuJoCo's run is not stable")
    found = states[0, :, 1:22].reshape(-1, 3, 7)[..., :3]
    return seconds, np.median(np.linalg.norm(found - places[1:], axis=-1)[:, :2])


def report_vr_body(program, trace, folder):
    print(f"\nThe VR body on {trace.name} at 90 Hz, one thread. Median seconds of {ROUNDS}.")
    for title, body in SCENES.items():
        scene, run = write_json(folder / "vr.json", {"rate_hz": 90, "vr_body": body}), folder / "vr.h5"
        ticks = report("run", scene, "--trace", trace, "-o", run)["ticks"]
        places, turns = dataset(run, "vr/target_m"), np.roll(dataset(run, "vr/target_rotation"), 1, axis=-1)
        models = {solver: welded_to_targets(bool(body), solver) for solver in ("Newton", "CG", "PGS")}
        times, lags = {name: [] for name in ("ticks", "command", *models)}, {}
        for _ in range(ROUNDS):
            bare = json.loads(
                subprocess.run([program, scene, trace, "1"], check=True, capture_output=True).stdout
            )
            if bare["last_m"] != dataset(run, "vr/position_m")[-1, -1].tolist():
                sys.exit("The timed ticks do not end where the run does")
            times["ticks"] += bare["times_s"]
            began = time.perf_counter()
            report("run", scene, "--trace", trace, "--threads", 1)
            times["command"].append(time.perf_counter() - began)
            for solver, model in models.items():
                seconds, lags[solver] = time_mujoco(model, places, turns)
                times[solver].append(seconds)
        median = {name: statistics.median(each) for name, each in times.items()}
        best = min(models, key=median.get)
        print(f"  {title}")
        for label, name in (("the ticks", "ticks"), ("the whole of softsim run", "command")):
            pace, ratio = ticks / 90 / median[name], median[best] / median[name]
            goal = f" (goals 1000x and 1x: {verdict(pace >= 1000 and ratio > 1)})" * (not body)
            print(f"    {label:<32}{median[name]:6.3f}  {pace:.0f}x real time, {ratio:.2f}x MuJoCo{goal}")
        print(
            f"    {'MuJoCo, ' + best:<32}{median[best]:6.3f}  median lag of hands {lags[best] * 1e3:.0f} mm"
        )
