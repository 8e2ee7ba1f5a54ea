"""The trackers' rotations as chains take them. A run stores its input as it was before a VR body posed it.

This follows docs/spec/vr-body.md, 16.8 and 16.9, from the stored poses of the bodies.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from softsim._results import Reals
from softsim._run import Run


class _Frame(NamedTuple):
    """A node's world rotation, the axes of its world frame, which have its scale too, and its origin."""

    rotation: Reals
    axes: Reals
    origin: Reals


def matrix_of(quaternion: ArrayLike) -> Reals:
    """(..., 3, 3) from (..., xyzw) of any norm. Its columns are the turned axes."""
    cross = np.cross(np.eye(3), (unit := _unit(np.asarray(quaternion)))[..., None, :3])
    return np.asarray(np.eye(3) + 2 * unit[..., 3, None, None] * cross + 2 * cross @ cross)


def lineage(nodes: dict[str, Any], name: str | None) -> list[dict[str, Any]]:
    """From the top of the tree down to that node."""
    line = []
    while name is not None:
        line.append(nodes[name])
        name = nodes[name]["parent"]
    return line[::-1]


def _unit(vectors: Reals) -> Reals:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def _back(rotation: Reals) -> Reals:
    return rotation.swapaxes(-1, -2)


def _carry(matrix: ArrayLike, vectors: ArrayLike) -> Reals:
    return np.asarray((np.asarray(matrix) @ np.asarray(vectors)[..., None])[..., 0])


def _toward(turn: Reals, share: float) -> Reals:
    skew = turn - _back(turn)
    whole = np.c_[skew[:, 2, 1], skew[:, 0, 2], skew[:, 1, 0], 1 + np.trace(turn, axis1=1, axis2=2)]
    return matrix_of(share * _unit(whole) + np.array([0, 0, 0, 1 - share]))


def _basis(along: Reals, across: Reals) -> Reals:
    first, second = np.broadcast_arrays(_unit(along), _unit(across))
    return np.stack([first, second, np.cross(first, second)], axis=-1)


class _Row:
    """Some stored rows of the input, each tracker's pose by its name."""

    def __init__(self, run: Run, scene: dict[str, Any], rows: range) -> None:
        every = run.findings["every"]
        ticks = slice(rows.start * every, rows[-1] * every + 1, every)
        self.run, self.rows = run, slice(rows.start, rows.stop)
        self.trackers = run["input/name"].tolist()
        self.nodes = {node["name"]: node for node in scene["nodes"]}
        self.bones = {node["bone"]: node["name"] for node in scene["nodes"] if "bone" in node}
        turns, places = (run.read(f"input/{name}", ticks) for name in ("rotation", "position_m"))
        self.turns = dict(zip(self.trackers, matrix_of(turns).swapaxes(0, 1), strict=True))
        self.places = dict(zip(self.trackers, places.swapaxes(0, 1), strict=True))

    def stored(self, path: str, names: str | None = None, name: str = "") -> Reals:
        values = self.run.read(path, self.rows)
        return values if names is None else values[:, self.run[names].tolist().index(name)]

    def rotation_of(self, body: str) -> Reals:
        return matrix_of(self.stored("vr/rotation", "vr/body", body))

    def frame(self, name: str | None, at_rest: bool = False) -> _Frame:
        frame = _Frame(np.eye(3), np.eye(3), np.zeros(3))
        for node in lineage(self.nodes, name):
            if "follow" in node and not at_rest:
                turn, place = self.turns[node["follow"]], self.places[node["follow"]]
            else:
                turn, place = matrix_of(node["rotation"]), node["translation_m"]
            origin = frame.origin + _carry(frame.axes, place)
            frame = _Frame(frame.rotation @ turn, frame.axes @ turn * node["scale"], origin)
        return frame

    def world(self, bone: str, at_rest: bool = False) -> Reals:
        return self.frame(self.bones[bone], at_rest).rotation

    def stance(self, name: str | None, facing: Reals) -> Reals:
        return self.frame(name).rotation @ _back(facing @ self.frame(name, at_rest=True).rotation)

    def turn(self, bone: str, rotation: Reals) -> None:
        node = self.nodes[self.bones[bone]]
        self.turns[node["follow"]] = _back(self.frame(node["parent"]).rotation) @ rotation

    def look(self, turn: Reals, neck_share: float) -> None:
        wanted = turn @ self.world("head")
        if "neck" in self.bones:
            self.turn("neck", _toward(turn, neck_share) @ self.world("neck"))
        self.turn("head", wanted)


def _override(row: _Row, body: dict[str, Any], facing: Reals) -> None:
    avatar = body["avatar"]

    def calibrated(tracker: str) -> Reals:
        """The tracker's own rotation, until the tick of calibration."""
        tick = min(avatar["calibrate_tick"], row.run.findings["ticks"])
        held = matrix_of(
            row.run.read("input/rotation", slice(tick, tick + 1))[:, row.trackers.index(tracker)]
        )
        return np.where((row.stored("tick") <= tick)[:, None, None], row.turns[tracker], held)

    if avatar["hips"] == "controller":
        space, controller = matrix_of(row.stored("vr/play_space_rotation")), avatar["controller"]
        row.turn(
            "hips", space @ row.turns[controller] @ _back(space @ calibrated(controller)) @ row.world("hips")
        )
    if avatar["head"] == "view":
        stance = row.stance(row.nodes[row.bones.get("neck", row.bones["head"])]["parent"], facing)
        look = _back(calibrated(body["head"])) @ row.turns[body["head"]]
        row.look(stance @ look @ _back(stance), avatar["neck_share"])


def _pose_arm(row: _Row, side: str, facing: Reals, grip: Reals) -> None:
    bones = [side + name for name in ("UpperArm", "LowerArm", "Hand")]
    places = [row.stored("humanoid/position_m", "humanoid/bone", bone) for bone in bones]
    hinge = np.cross(places[2] - places[0], places[1] - places[0])
    # An arm that is quite straight, or folded flat, does not show which way it bends.
    hinge[np.linalg.norm(hinge, axis=1) < 1e-12] = np.nan
    for index, bone in enumerate(bones[:2]):
        own, child = (row.frame(row.bones[each]) for each in bones[index : index + 2])
        along = child.origin - own.origin
        before = _basis(along, np.cross(along, row.stance(row.bones[bone], facing)[..., 2]))
        row.turn(bone, _basis(places[index + 1] - places[index], hinge) @ _back(before) @ own.rotation)
    row.turn(bones[2], row.rotation_of(f"{side}_hand") @ grip)


def _pose_avatar(row: _Row, body: dict[str, Any]) -> None:
    avatar, facing = body["avatar"], matrix_of(body["avatar"]["facing"])
    _override(row, body, facing)
    if avatar["hips"] == "torso":
        row.turn("hips", row.rotation_of("torso") @ facing @ row.world("hips", at_rest=True))
    if avatar["head"] == "headset":
        wanted = matrix_of(row.stored("vr/head_rotation")) @ facing @ row.world("head", at_rest=True)
        row.look(wanted @ _back(row.world("head")), avatar["neck_share"])
    for pad in (each for each in body["pads"] if each["node"]):
        node = row.nodes[pad["node"]]
        offset = row.stored("vr/position_m", "vr/body", pad["name"])
        offset = offset - row.stored("vr/target_m", "vr/chaser", pad["name"])
        shift = _carry(np.linalg.inv(row.frame(node["parent"]).axes), offset)
        row.places[node["follow"]] = row.places[node["follow"]] + shift
    for side in ("left", "right"):
        if grip := avatar[f"{side}_hand_rotation"]:
            _pose_arm(row, side, facing, matrix_of(grip))


def tracker_rotations(run: Run, scene: dict[str, Any], rows: range) -> dict[str, Reals]:
    """(row, 3, 3) by each tracker's name, for stored rows in a row. It is NaN where that cannot be told."""
    row = _Row(run, scene, rows)
    if run.vr:
        body = scene["vr_body"]
        if body["avatar"]:
            _pose_avatar(row, body)
        if body["head"]:
            row.turns[body["head"]] = matrix_of(row.stored("vr/head_rotation"))
        for each in run.vr.bodies:
            tracker = body[each.name]["follow"] if each.role == "hand" else each.name
            if each.role != "pad" and tracker in row.turns:
                row.turns[tracker] = row.rotation_of(each.name)
    return row.turns
