"""Particles, tissues and detail levels in a run: their order, and what a row shows (spec 3.4, 3.5, 20.6)."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .chain_levels import ChainLevels
from .cloud import Cloud
from .geometry import Pose, Vec3
from .impacts import Impact
from .leapfrog import step_particles
from .policy import Change, Levelled, Policy
from .pulls import Heartbeat
from .scene import Scene
from .tissue_run import TissueRow, TissueRun


class GroupRow(NamedTuple):
    positions: list[Vec3]
    velocities: list[Vec3]


class MatterRow(NamedTuple):
    """A list is empty if the scene has no such thing."""

    groups: list[GroupRow]
    tissues: list[TissueRow]
    ranks: list[int]  # For each part.
    impacts: list[Impact]  # Of this tick, as are the changes.
    changes: list[Change]


class MatterRun:
    """`chains` are those of a scene that has both a rig and `detail`. They take their own ticks."""

    def __init__(self, scene: Scene, chains: ChainLevels | None, heartbeat: Heartbeat) -> None:
        keys, detail = scene.particles, scene.detail
        self._scene, self._chains, self._heartbeat = scene, chains, heartbeat
        self._clouds = [Cloud(keys, i, detail, heartbeat) for i in range(len(keys.groups))] if keys else []
        self._tissues = [
            TissueRun(tissue, detail.tissue_springs[i] if detail else None, scene.rate_hz, heartbeat)
            for i, tissue in enumerate(scene.tissues)
        ]
        parts: list[Levelled] = [cloud for cloud in self._clouds if not cloud.group.frozen]
        parts += (*self._tissues, *([chains] if chains else ()))
        self._policy = None if detail is None else Policy(detail, parts)
        self._impacts: list[Impact] = []
        self._changes: list[Change] = []

    def seat(self, poses: Sequence[Pose]) -> None:
        """Row 0, after the rig."""
        row = dict(zip(self._scene.trackers, poses, strict=True))
        self._reseat(row, row)
        if self._policy is not None:
            self._changes = self._policy.choose(0, row, 1 / self._scene.rate_hz)

    def step(self, tick: int, poses: Sequence[Pose], reseated: Collection[int], h: float) -> None:
        """After the rig. `reseated` has indices into the scene's trackers. Raises Refused."""
        keys, trackers = self._scene.particles, self._scene.trackers
        row = dict(zip(trackers, poses, strict=True))
        self._reseat(row, [trackers[index] for index in reseated])
        if keys is not None:
            self._impacts = step_particles(keys, self._clouds, tick, row, h, self._heartbeat)
        for run in self._tissues:
            run.step(tick, row[run.tissue.follow], h)
        if self._policy is not None:
            self._changes = self._policy.choose(tick, row, h)

    def reals(self) -> list[float]:
        """The state, in the order of the hash."""
        holders = (*self._clouds, *self._tissues, self._chains, self._policy)
        return [x for holder in holders if holder is not None for x in holder.reals()]

    def row(self) -> MatterRow:
        return MatterRow(
            groups=[GroupRow(cloud.x, cloud.v) for cloud in self._clouds],
            tissues=[run.row() for run in self._tissues],
            ranks=self._policy.ranks() if self._policy else [],
            impacts=self._impacts,
            changes=self._changes,
        )

    def _reseat(self, row: dict[str, Pose], trackers: Collection[str]) -> None:
        for cloud in self._clouds:
            if cloud.group.follow in trackers:
                cloud.seat(row)
        for run in self._tissues:
            if run.tissue.follow in trackers:
                run.seat(row[run.tissue.follow])
