"""The VR body beside MuJoCo, which takes steps of 20 µs with its own servos, contacts and inertias."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from vr_rigs import ONE_HAND, SABRE, G, about, after, keyed, norm, path, wall

HAND = "right_hand"
OMEGA = 2 * np.pi * 5
SPRING = {"steering": "spring", "frequency_hz": 5, "zeta": 0.7, "damping": "world", "snap_m": None}
UNBREAKABLE = {"grip": {"break_m": 99, "strain_m": 99}}
START = [0, 1, 0]
FINE_S = 2e-5


def world(content):
    option = f'<option timestep="{FINE_S}" gravity="0 {-G} 0" integrator="implicitfast"/>'
    return mujoco.MjModel.from_xml_string(f"<mujoco>{option}{content}</mujoco>")


def slider(axis, target, time_s, load_kg=0, obstacle=""):
    """A hand on a rail, under a servo that is limited to 90 N. Returns its places and contact forces."""
    mass_kg = 0.4 + load_kg
    stiffness, damping = mass_kg * OMEGA**2, mass_kg * 1.4 * OMEGA
    load = f'<body><geom size="0.05" mass="{load_kg}" contype="0" conaffinity="0"/></body>' if load_kg else ""
    model = world(f"""
        <worldbody>{obstacle}
          <body gravcomp="1"><joint name="rail" type="slide" axis="{axis}"/>
            <geom size="0.05" mass="0.4" solref="0.0005 1"/>{load}</body>
        </worldbody>
        <actuator><position joint="rail" kp="{stiffness}" kv="{damping}" forcerange="-90 90"/></actuator>""")
    data = mujoco.MjData(model)
    fine_s = np.arange(round(time_s[-1] / FINE_S) + 1) * FINE_S
    rows = []
    for goal in target(fine_s) + load_kg * G / stiffness:
        rows.append((data.qpos[0], data.qfrc_constraint[0]))
        data.ctrl[0] = goal
        mujoco.mj_step(model, data)
    return [np.interp(time_s, fine_s, column) for column in np.transpose(rows)]


@pytest.mark.parametrize(("rate_hz", "bound_m"), [(90, 0.02), (1000, 0.0002)])
def test_a_free_chase_agrees(room, rate_hz, bound_m):
    """A swing of ±0.6 m at 5 Hz asks for more than the budget."""

    def target(t):
        return 0.6 * np.sin(10 * np.pi * t) * np.minimum(1, 4 * t)

    run = room.play(
        ONE_HAND | {HAND: SPRING | {"force_n": 90}}, 1, rate_hz=rate_hz, right_hand=path(START, x=target)
    )
    theirs, _ = slider("1 0 0", target, run.time)
    assert run.found[HAND]["force_budget_share"] > 0.5
    assert np.abs(run["position_m", HAND][:, 0] - theirs).max() < bound_m


@pytest.mark.parametrize(("rate_hz", "bound_m"), [(90, 0.001), (1000, 0.0003)])
def test_a_wall_push_agrees(room, rate_hz, bound_m):
    target = keyed((0, 0), (0.6, 0.6))
    body = ONE_HAND | {HAND: SPRING, "obstacles": [wall(0.15)]}
    run = room.play(body, 1, rate_hz=rate_hz, right_hand=path(START, x=target))
    plane = '<geom type="plane" size="1 1 1" pos="0.15 0 0" zaxis="-1 0 0" solref="0.0005 1"/>'
    places, forces = slider("1 0 0", target, run.time, obstacle=plane)
    assert np.abs(run["position_m", HAND][:, 0] - places).max() < bound_m
    assert abs(run["contact_force_n", HAND][-1, 0] - forces[-1]) < 0.01


@pytest.mark.parametrize(("rate_hz", "bound_m"), [(90, 0.005), (1000, 0.0005)])
@pytest.mark.parametrize("load_kg", [5, 9, 10])
def test_a_held_weight_agrees(room, load_kg, rate_hz, bound_m):
    target = keyed((0, 0), (0.5, 0.1))
    body = ONE_HAND | UNBREAKABLE | {HAND: SPRING, "props": [{"mass_kg": load_kg, "held_by": HAND}]}
    run = room.play(body, 1, rate_hz=rate_hz, right_hand=path(START, y=target))
    theirs, _ = slider("0 1 0", target, run.time, load_kg)
    assert np.abs(run["position_m", HAND][:, 1] - 1 - theirs).max() < bound_m


def test_a_hand_and_its_prop_move_under_their_recorded_effort_as_one_rigid_body_would(room):
    prop = SABRE | {"position_m": [0.05, 0.1, -0.25]}
    hand = path(START, x=after(0, 0.3), turn=about([0.6, 0.48, 0.64], after(0, 2.5)))
    run = room.play(ONE_HAND | UNBREAKABLE | {"props": [prop]}, 0.2, rate_hz=50_000, right_hand=hand)
    model = world("""
        <worldbody><body pos="0 1 0" gravcomp="1"><freejoint/><geom size="0.05" mass="0.4"/>
          <body pos="0.05 0.1 -0.25"><geom type="capsule" size="0.02 0.3" mass="0.5"/></body>
        </body></worldbody>""")
    data = mujoco.MjData(model)
    for force, torque in zip(run["force_n", HAND][1:], run["torque_n_m", HAND][1:], strict=True):
        data.xfrc_applied[1] = [*force, *torque]
        mujoco.mj_step(model, data)
    assert run.turn(HAND)[-1].magnitude() > 1.5
    assert norm(data.qpos[:3] - run["position_m", HAND][-1]) < 0.0005
    assert (
        Rotation.from_quat(data.qpos[3:], scalar_first=True) * run.turn(HAND)[-1].inv()
    ).magnitude() < 0.003
