"""Scenes and inputs for the oracle's tests."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from softsim_oracle.frames import Sample
from softsim_oracle.geometry import Pose, Quat
from softsim_oracle.replay import Row, Run
from softsim_oracle.scene import Scene

ROOT = Path(__file__).resolve().parents[2]
IDENTITY = (0.0, 0.0, 0.0, 1.0)

Json = dict[str, Any]

# Quaternions a second apart. The cutoff and the last are solved for, so that the filter makes the third zero.
CANCELLING_HZ = 0.11719552835494099
CANCELLING_TURNS = [(x, 0, 0, w) for x, w in [(0, 1), (1, 0), (1, -1), (-1, -1), (-1, 0.4158093967913984)]]


def assert_ledgers_close(model: Scene, run: Run, row: Row) -> None:
    """Each ledger's terms add up to the velocity and the energy that the row has."""
    for i, (spring, ledger) in enumerate(zip(model.points, run.ledgers, strict=True)):
        energy = 0
        for axis in range(3):
            x, v = row.positions[i][axis] - row.anchors[i][axis], row.velocities[i][axis]
            branch = (0, 2 if x < 0 else 1, 3)[axis]
            k, c = sorted([0, spring.k[branch], 3600])[1], sorted([0, spring.c[branch], 1000])[1]
            energy += (2048 - c) * v * v + 2 * k * x * x - 2 * k * x * v
            assert sum(term[axis] for term in ledger.momentum.values()) == v
        assert sum(ledger.energy.values()) == ledger.energy_change() == energy


def above(x: float) -> float:
    return math.nextafter(x, math.inf)


def below(x: float) -> float:
    return math.nextafter(x, -math.inf)


def on_x(x: float, rotation: Quat | None = None) -> Sample:
    return (x, 0.0, 0.0), rotation


def point(name: str = "tip", **changes: Any) -> Json:
    spring = {} if "frequency_hz" in changes else {"k": [298, 80, 713, 293], "c": [529, 274, 819, 525]}
    base = {"name": name, "follow": "hand", "offset_m": [0, 0, 0], "solver": "q8", "clamp_units": 2}
    return base | spring | changes


def matched(name: str = "bob", **changes: Any) -> Json:
    """A matched point. One number stands for all four branches."""
    base = {"name": name, "follow": "hand", "offset_m": [0, 0, 0], "solver": "matched"}
    spring = {"frequency_hz": 3, "zeta": 0.2, "air_drag_per_s": 0, "clamp_m": None}
    keys = base | spring | {"gravity_m_s2": [0, 0, 0], "axes": "tracker", "rest_m": 1e-6} | changes
    branched = ("frequency_hz", "zeta", "air_drag_per_s")
    return keys | {key: [keys[key]] * 4 for key in branched if not isinstance(keys[key], list)}


def kick(tick: int, velocity: Sequence[int], part: str = "") -> Json:
    return {"tick": tick, "velocity_q8": list(velocity), "part": part}


def scene(**changes: Any) -> Json:
    """By default a unit is 256 m, so that a metre is one step of Q8."""
    base = {"description": "", "rate_hz": 60, "unit_m": 256, "anchor": "q8", "snap": True}
    return base | {"points": [point()], "bodies": [], "kicks": []} | changes


def at(*positions: Sequence[float]) -> list[Pose]:
    """One input row: each tracker at its position, unrotated."""
    return [((float(x), float(y), float(z)), IDENTITY) for x, y, z in positions]


BUSY_SCENE = scene(
    description="both kinds of point, a body and kicks",
    rate_hz=90,
    unit_m=0.013,
    points=[
        point("tip", offset_m=[0.1, -0.05, 0.2]),
        point("pöm", offset_m=[0, 0.1, 0], frequency_hz=3.5, zeta=0.2, clamp_units=9),
    ],
    bodies=[{"name": "left", "follow": "hips", "seed": 42}],
    kicks=[kick(3, [40, -300, 25]), kick(7, [-900, 0, 11], "left"), kick(7, [5, 5, 5], "tip")],
)


MIXED_SCENE = scene(
    description="both solvers, and every key of spec 3.6",
    unit_m=0.013,
    speed_cap_m_s=1.2,
    adaptive={"min": 2, "max": 5, "travel_m": 0.01, "budget": 20},
    points=[
        matched("bob", offset_m=[0.1, 0, -0.2], frequency_hz=[4, 3, 7, 5], clamp_m=0.03, substeps="adaptive"),
        point("tip", offset_m=[0.1, -0.05, 0.2], substeps="adaptive", rounding="away"),
        matched("free", zeta=1, air_drag_per_s=9, gravity_m_s2=[0, -9.8, 0], axes="world", rest_m=0.01),
        point("stub", follow="hips", substeps=3),
    ],
    bodies=[
        {"name": "left", "follow": "hips", "firmness": 1, "solver": "matched"}
        | {"gravity_m_s2": [0, -1, 0], "air_drag_per_s": [0, 0.5, 0.5, 0]}
    ],
    kicks=[
        kick(3, [40, -300, 25]),
        {"tick": 5, "velocity_m_s": [1, 0, 0], "part": "left", "axes": "tracker"},
    ],
)


def wander(ticks: int, trackers: int, seed: int = 1) -> list[list[Pose]]:
    """An input that jerks, drifts and rests, so that points clamp, switch branch and snap."""
    rng = random.Random(seed)
    poses = at(*[(0.3, 1.0, -0.2)] * trackers)
    rows = [poses]
    for tick in range(ticks):
        reach = (0.03, 0.004, 0.0)[tick // 40 % 3]
        moved: list[Pose] = []
        for position, rotation in poses:
            x, y, z = (value + rng.uniform(-reach, reach) for value in position)
            a, b, c, d = (value + rng.uniform(-reach, reach) for value in rotation)
            norm = math.hypot(a, b, c, d)
            moved.append(((x, y, z), (a / norm, b / norm, c / norm, d / norm)))
        poses = moved
        rows.append(poses)
    return rows
