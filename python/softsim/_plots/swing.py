"""How far each chain's tip swings from where a rigid chain would have it, from a run's stored rows.

A run's findings have the peak and the RMS of this angle, but its file has no curve of it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from softsim._results import Reals
from softsim._run import Run


class _Pose(NamedTuple):
    """A node's world rotation, and its world frame's axes, which have its scale too. Each is (row, 3, 3)."""

    rotation: Reals
    axes: Reals


def matrix_of(quaternion: ArrayLike) -> Reals:
    """(..., 3, 3) from (..., xyzw) of any norm. Its columns are the turned axes."""
    unit = np.asarray(quaternion) / np.linalg.norm(np.asarray(quaternion), axis=-1, keepdims=True)
    cross = np.cross(np.eye(3), unit[..., None, :3])
    return np.asarray(np.eye(3) + 2 * unit[..., 3, None, None] * cross + 2 * cross @ cross)


def _lineage(nodes: dict[str, Any], name: str | None) -> list[dict[str, Any]]:
    """From the top of the tree down to that node."""
    line = []
    while name is not None:
        line.append(nodes[name])
        name = nodes[name]["parent"]
    return line[::-1]


def _rigid_tip(line: Sequence[dict[str, Any]]) -> Reals:
    """From the first of these nodes to the last at rest, in the frame of the first one's parent."""
    place = np.zeros(3)
    for node in reversed(line):
        place = node["translation_m"] + matrix_of(node["rotation"]) @ (node["scale"] * place)
    return np.asarray(place - line[0]["translation_m"])


class Swings:
    """Of some chains of a run, by their indices."""

    def __init__(self, run: Run, chains: Sequence[int]) -> None:
        scene = run.scene
        nodes = {node["name"]: node for node in scene["nodes"]}
        self._run = run
        self._trackers = run["input/name"].tolist()
        self._joints = {name: index for index, name in enumerate(run.chains.name.tolist())}
        self._chains = []
        for chain in chains:
            first, *_, last = scene["chains"][chain]["joints"]
            above = _lineage(nodes, nodes[first]["parent"])
            rigid = _rigid_tip(_lineage(nodes, last)[len(above) :])
            self._chains.append((above, rigid, self._joints[first], self._joints[last]))

    def _pose(self, line: Sequence[dict[str, Any]], inputs: Reals, joints: Reals) -> _Pose:
        """Of the last of `line`, which other chains may carry."""
        pose = _Pose(np.eye(3)[None], np.eye(3)[None])
        for node in line:
            if node["name"] in self._joints:
                local = pose.rotation.swapaxes(1, 2) @ matrix_of(joints[:, self._joints[node["name"]]])
            elif "follow" in node:
                local = matrix_of(inputs[:, self._trackers.index(node["follow"])])
            else:
                local = matrix_of(node["rotation"])
            pose = _Pose(pose.rotation @ local, pose.axes @ local * node["scale"])
        return pose

    def angles_rad(self, rows: range) -> Reals:
        """(row, chain), for stored rows in a row."""
        every = self._run.findings["every"]
        inputs = self._run.read("input/rotation", slice(rows.start * every, rows[-1] * every + 1, every))
        rotations, places = (
            self._run.read(f"chains/{name}", slice(rows.start, rows.stop))
            for name in ("rotation", "position_m")
        )
        angles = []
        for above, rigid, first, last in self._chains:
            home, tip = self._pose(above, inputs, rotations).axes @ rigid, places[:, last] - places[:, first]
            angles.append(np.arctan2(np.linalg.norm(np.cross(tip, home), axis=1), (tip * home).sum(axis=1)))
        return np.stack(angles, axis=1)
