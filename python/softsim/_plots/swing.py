"""How far each chain's tip swings from where a rigid chain would have it, from a run's stored rows.

A run's findings have the peak and the RMS of this angle, but its file has no curve of it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from softsim._plots.posed import lineage, matrix_of, tracker_rotations
from softsim._results import Reals
from softsim._run import Run


class _Pose(NamedTuple):
    """A node's world rotation, and its world frame's axes, which have its scale too. Each is (row, 3, 3)."""

    rotation: Reals
    axes: Reals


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
        self._run, self._scene = run, scene
        self._joints = {name: index for index, name in enumerate(run.chains.name.tolist())}
        self._chains = []
        for chain in chains:
            first, *_, last = scene["chains"][chain]["joints"]
            above = lineage(nodes, nodes[first]["parent"])
            rigid = _rigid_tip(lineage(nodes, last)[len(above) :])
            self._chains.append((above, rigid, self._joints[first], self._joints[last]))

    def _pose(self, line: Sequence[dict[str, Any]], inputs: dict[str, Reals], joints: Reals) -> _Pose:
        """Of the last of `line`, which other chains may carry."""
        pose = _Pose(np.eye(3)[None], np.eye(3)[None])
        for node in line:
            if node["name"] in self._joints:
                local = pose.rotation.swapaxes(1, 2) @ matrix_of(joints[:, self._joints[node["name"]]])
            elif "follow" in node:
                local = inputs[node["follow"]]
            else:
                local = matrix_of(node["rotation"])
            pose = _Pose(pose.rotation @ local, pose.axes @ local * node["scale"])
        return pose

    def angles_rad(self, rows: range) -> Reals:
        """(row, chain), for stored rows in a row."""
        inputs = tracker_rotations(self._run, self._scene, rows)
        rotations, places = (
            self._run.read(f"chains/{name}", slice(rows.start, rows.stop))
            for name in ("rotation", "position_m")
        )
        angles = []
        for above, rigid, first, last in self._chains:
            home, tip = self._pose(above, inputs, rotations).axes @ rigid, places[:, last] - places[:, first]
            angles.append(np.arctan2(np.linalg.norm(np.cross(tip, home), axis=1), (tip * home).sum(axis=1)))
        return np.stack(angles, axis=1)
