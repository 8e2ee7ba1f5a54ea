"""Scenes with a VR body, for the oracle's tests."""

import copy
from collections.abc import Sequence
from typing import Any

from oracle_fixtures import IDENTITY, Json, scene
from oracle_rigs import chain, node, rows_of
from softsim_oracle.geometry import Pose
from softsim_oracle.replay import Reseat
from softsim_oracle.vr_run import VrRow

RATE_HZ = 90
G = 9.81
ZERO = (0, 0, 0)
EYES = (0, 1.6, 0)

_SURFACE = {"friction": 0, "restitution": 0, "layers": 1, "mask": 1}
_DRIVE = {"steering": "velocity", "frequency_hz": 10, "zeta": 1, "damping": "target"}
_LAG = {"ghost_m": 0.05, "snap_m": None}
_ARMS = {"shoulder_m": [0.18, 0.2, 0], "pole": [0.5, -1, 0.3], "upper_m": 0.3, "lower_m": 0.28, "reach": 0.99}
_EASING = {"pole_hand_share": 0.3, "pole_per_s": 10, "lean_per_s": 8}
_LEAN = {"lean_until": 0.9, "lean_after_s": 0.1, "lean_m": 0.2}


def sphere(radius_m: float = 0.05) -> Json:
    return {"shape": "sphere", "radius_m": radius_m}


def capsule(radius_m: float, length_m: float, axis: str = "x") -> Json:
    return {"shape": "capsule", "radius_m": radius_m, "length_m": length_m, "axis": axis}


def box(*size_m: float) -> Json:
    return {"shape": "box", "size_m": list(size_m)}


def plane(*normal: float) -> Json:
    return {"shape": "plane", "normal": list(normal)}


def hand(follow: str = "right", shape: Json | None = None, **changes: Any) -> Json:
    own = {"mass_kg": 0.4, "force_n": 90, "torque_n_m": 8, "follow": follow, "offset_m": ZERO}
    return (shape or sphere()) | _SURFACE | _DRIVE | _LAG | own | changes


def torso(**changes: Any) -> Json:
    budgets = {"mass_kg": 30, "force_n": 2000, "torque_n_m": 300}
    own = {
        "neck_m": [0, -0.1, 0],
        "trunk_m": 0.6,
        "hand_yaw_full_m": 0.3,
        "hand_yaw_share": 0.5,
        "yaw_per_s": 8,
    }
    return box(0.3, 0.6, 0.2) | _SURFACE | _DRIVE | _LAG | budgets | own | changes


def _placed(name: str, position: Sequence[float], shape: Json | None) -> Json:
    return (shape or sphere()) | _SURFACE | {"name": name, "position_m": list(position), "rotation": IDENTITY}


def prop(position: Sequence[float] = ZERO, shape: Json | None = None, **changes: Any) -> Json:
    own = {"mass_kg": 1, "velocity_m_s": ZERO, "spin_rad_s": ZERO, "held_by": None}
    return _placed("ball", position, shape) | own | changes


def pad(position: Sequence[float] = ZERO, **changes: Any) -> Json:
    own = {"mass_kg": 0.5, "frequency_hz": 4, "zeta": 0.5, "follow": None, "node": None}
    return _placed("pad", position, None) | own | changes


def obstacle(position: Sequence[float], shape: Json, **changes: Any) -> Json:
    return _placed("wall", position, shape) | {"solid": True} | changes


def grab(tick: int, release_tick: int, name: str | None = None, by: str = "right_hand") -> Json:
    return {"hand": by, "prop": name, "tick": tick, "release_tick": release_tick}


def grip(**changes: float) -> Json:
    """By default it never breaks."""
    breaks = {"break_m": 1e3, "two_hand_break_m": 1e3, "strain_m": 1e3, "strain_s": 1}
    return {"reach_m": 0.1, "button": "grab"} | breaks | changes


def play_space(**changes: Any) -> Json:
    level = {"origin_m": ZERO, "lean_back_m": ZERO, "yaw_rad": 0, "lean_back_rad": 0, "scale": 1}
    return level | {"moves": [], "pulls": []} | changes


def vr_scene(**changes: Any) -> Json:
    """A scene of a VR body alone, with these keys of `vr_body`."""
    parts = dict.fromkeys(("head", "left_hand", "right_hand", "torso", "avatar"))
    lists = {"props": [], "pads": [], "obstacles": [], "grabs": []}
    settings = {"arms": _ARMS | _EASING | _LEAN, "grip": grip(), "play_space": play_space()}
    world = {"gravity_m_s2": [0, -G, 0], "bounce_m_s": 0.5, "step_m": 0.01, "display_hz": 90}
    return scene(
        rate_hz=RATE_HZ, points=[], vr_body=copy.deepcopy(parts | lists | settings | world | changes)
    )


def player(**changes: Any) -> Json:
    """Its trackers are `head`, `left` and `right`."""
    return vr_scene(
        **{"head": "head", "left_hand": hand("left"), "right_hand": hand(), "torso": torso()} | changes
    )


def humanoid(avatar: Json | None = None, **changes: Any) -> Json:
    """A player whose avatar has a plait, and faces +Z in a T-pose. Each bone follows a tracker `a.BONE`."""
    bones = [("hips", None, (0, 0.9, 0)), ("neck", "hips", (0, 0.5, 0)), ("head", "neck", (0, 0.1, 0))]
    for side, x in ("left", 1), ("right", -1):
        bones += [
            (f"{side}UpperArm", "hips", (0.18 * x, 0.45, 0)),
            (f"{side}LowerArm", f"{side}UpperArm", (0.3 * x, 0, 0)),
            (f"{side}Hand", f"{side}LowerArm", (0.28 * x, 0, 0)),
        ]
    nodes = [node(name, parent, place, bone=name, follow=f"a.{name}") for name, parent, place in bones]
    nodes += [node("plait", "head", (0, 0, -0.1)), node("tip", "plait", (0, -0.2, 0))]
    rig = {"nodes": nodes, "chains": [chain("vrm", ["plait", "tip"])], "profile": "reference"}
    keys = {"hips": "torso", "controller": None, "head": "headset", "neck_share": 0.4, "calibrate_tick": 0}
    turns = {"facing": [0, 1, 0, 0], "left_hand_rotation": IDENTITY, "right_hand_rotation": IDENTITY}
    return (
        player(avatar=keys | turns | (avatar or {}), **changes)
        | rig
        | {"colliders": [], "links": [], "grabs": []}
    )


def at_rest(document: Json) -> list[Pose]:
    """The start of an input row that leaves a rig in its rest pose."""
    followers = [each for each in document["nodes"] if "follow" in each]
    return [(tuple(map(float, each["translation_m"])), IDENTITY) for each in followers]


def vr_rows(document: Json, poses: Sequence[Sequence[Pose]], reseats: Sequence[Reseat] = ()) -> list[VrRow]:
    return [row.vr for row in rows_of(document, poses, reseats)]


def happenings(rows: Sequence[VrRow]) -> list[tuple[int, str, str, str]]:
    """The tick, kind, part and other of each event."""
    return [event[:4] for row in rows for event in row.events]
