"""Scenes with chains, for the oracle's tests."""

import json
from collections.abc import Sequence
from typing import Any

from oracle_fixtures import IDENTITY, Json, scene
from softsim_oracle.geometry import Pose, Vec3
from softsim_oracle.replay import Reseat, Row, replay
from softsim_oracle.scene import parse_scene

DOWN = (0, -0.1, 0)

_FOR_EACH_BONE = {
    "vrm": {"stiffness": 1, "gravity_power": 0, "drag": 0.5, "gravity_dir": (0, -1, 0)},
    "matched": {"frequency_hz": 2, "zeta": 0.1, "stretch": 0, "air_drag_per_s": 0},
}
_FOR_THE_CHAIN = {
    "vrm": {"virtual_tail": False},
    "matched": {"gravity_m_s2": [0, 0, 0], "wind_m_s": [0, 0, 0], "inertia": 1},
}
_FOR_THE_SCENE = {"vrm": {"profile": "reference"}, "matched": {"chain_substeps": 1, "teleport_m": None}}


def node(name: str, parent: str | None, translation: Sequence[float] = (0, 0, 0), **changes: Any) -> Json:
    place = {"translation_m": list(translation), "rotation": list(IDENTITY), "scale": [1, 1, 1]}
    return {"name": name, "parent": parent} | place | changes


def collider(shape: str, offset: Sequence[float], **keys: Any) -> Json:
    return {"name": shape, "node": None, "shape": shape, "offset_m": list(offset), "friction": 0} | keys


def chain(solver: str, joints: Sequence[str], **changes: Any) -> Json:
    """A value that is no list stands for every bone."""
    each = {"radius_m": 0, "limit": None} | _FOR_EACH_BONE[solver]
    base = {"name": "tail", "solver": solver, "joints": list(joints), "center": None, "colliders": []}
    keys = base | each | _FOR_THE_CHAIN[solver] | changes
    return keys | {key: [keys[key]] * (len(joints) - 1) for key in each if not isinstance(keys[key], list)}


def dangling(
    solver: str, steps: Sequence[Vec3] = (DOWN,), colliders: Sequence[Json] = (), **keys: Any
) -> Json:
    """One chain of the joints j0, j1, ... on a node that follows the hand. `keys` are the chain's."""
    nodes = [node("root", None, follow="hand"), node("j0", "root")]
    nodes += [node(f"j{i + 1}", f"j{i}", step) for i, step in enumerate(steps)]
    names = [each["name"] for each in colliders]
    chains = [chain(solver, [each["name"] for each in nodes[1:]], colliders=names, **keys)]
    rig = {"nodes": nodes, "chains": chains, "colliders": list(colliders), "links": [], "grabs": []}
    return scene(points=[], **rig, **_FOR_THE_SCENE[solver])


def rows_of(document: Json, poses: Sequence[Sequence[Pose]], reseats: Sequence[Reseat] = ()) -> list[Row]:
    return replay(parse_scene(json.dumps(document)), poses, reseats)[0]


def tips(document: Json, poses: Sequence[Sequence[Pose]], reseats: Sequence[Reseat] = ()) -> list[Vec3]:
    """Where the scene's last node is in each row."""
    return [row.rig.posed.origin(len(document["nodes"]) - 1) for row in rows_of(document, poses, reseats)]


def poles(series: Sequence[float]) -> tuple[float, float]:
    """The radius of a ringing series' poles and the cosine of their angle, from its first four values."""
    a, b, c, d = series[:4]
    squared = (c * c - b * d) / (b * b - a * c)
    return squared**0.5, (c + squared * a) / b / (2 * squared**0.5)
