"""Short ways to replay a scene, and a matched point's motion found by SciPy without the oracle."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from oracle_fixtures import IDENTITY, Json, at
from softsim_oracle.geometry import Pose, Quat
from softsim_oracle.pacing import Pacing
from softsim_oracle.replay import Reseat, Row, replay
from softsim_oracle.scene import parse_scene

Poses = list[list[Pose]]


def run(
    document: Json, poses: Poses, reseats: Sequence[Reseat] = (), times: Sequence[float] | None = None
) -> tuple[list[Row], list[Any]]:
    """The rows and the reports. `times` are those of frames with variable steps."""
    model = parse_scene(json.dumps(document))
    return replay(
        model, poses, reseats, None if times is None else Pacing(times, "variable", 1, model.rate_hz)
    )


def states(rows: Sequence[Row], index: int = 0) -> Any:
    """One matched point's x and u, six reals for each row."""
    return np.array([row.matched[index].offset + row.matched[index].velocity for row in rows])


def still(ticks: int, rotation: Quat = IDENTITY) -> Poses:
    return [[((0.0, 0.0, 0.0), rotation)]] * (ticks + 1)


def along_x(*xs: float) -> Poses:
    return [at((x, 0, 0)) for x in xs]


def push(tick: int, velocity_m_s: Sequence[float], part: str = "") -> Json:
    return {"tick": tick, "velocity_m_s": list(velocity_m_s), "part": part}


def turn(*rotation_vector: float) -> Quat:
    x, y, z, w = Rotation.from_rotvec(rotation_vector).as_quat().tolist()
    return x, y, z, w


def sway(times: Sequence[float], turning: float = 0.0, tilt: float = 0.0) -> Poses:
    """A smooth motion on every axis. The tracker swings by `turning` radians about a lean of `tilt`."""
    return [
        [
            (
                (0.05 * math.sin(11 * t), 1 + 0.04 * math.cos(17 * t), 0.3 * t * t),
                turn(tilt + turning * math.sin(7 * t), turning * math.sin(5 * t), -tilt),
            )
        ]
        for t in times
    ]


def integrate(bob: Json, poses: Poses, times: Sequence[float], velocity_m_s: Sequence[float]) -> Any:
    """As `states`, from the equation at the head of spec 12, for a point kicked in tick 1.

    It follows the mass in the world, so it needs neither the anchor's acceleration nor its jerk.
    """
    rotations = Rotation.from_quat([row[0][1] for row in poses])
    anchors = np.array([row[0][0] for row in poses]) + rotations.apply(bob["offset_m"])
    steps = np.diff(times)[:, np.newaxis]
    slopes = np.diff(anchors, axis=0) / steps
    tangents = np.zeros_like(anchors)
    tangents[1] = 1.5 * slopes[0]
    for row in range(2, len(times)):  # The end of the parabola through the last three rows.
        near = slice(row - 2, row + 1)
        tangents[row] = np.polyfit(np.array(times[near]) - times[row], anchors[near], 2)[1]
    anchor, axes_at = CubicHermiteSpline(times, anchors, tangents), Slerp(times, rotations)
    omegas = 2 * np.pi * np.array(bob["frequency_hz"])
    zetas, drags = np.array(bob["zeta"]), np.array(bob["air_drag_per_s"])
    fixed_axes = np.eye(3) if bob["axes"] == "world" else rotations[0].as_matrix()
    turns = bob["axes"] == "tracker" and len({row[0][1] for row in poses}) > 1

    def rates(t: float, state: Any) -> Any:
        p, v = state[:3], state[3:]
        axes = axes_at(min(t, times[-1])).as_matrix() if turns else fixed_axes
        x, u, w = (p - anchor(t)) @ axes, (v - anchor(t, 1)) @ axes, v @ axes
        branch = [0, 2 if x[1] < 0 else 1, 3]
        omega = omegas[branch]
        force = -omega * omega * x - 2 * zetas[branch] * omega * u - drags[branch] * w
        return np.concatenate([v, axes @ force + bob["gravity_m_s2"]])

    found = [np.concatenate([anchors[0], velocity_m_s])]
    for row in range(1, len(times)):
        span = times[row - 1], times[row]
        found.append(solve_ivp(rates, span, found[-1], "DOP853", rtol=1e-12, atol=1e-13).y[:, -1])
    relative = np.array(found) - np.hstack([anchors, tangents])
    relative[0] = 0
    return relative
