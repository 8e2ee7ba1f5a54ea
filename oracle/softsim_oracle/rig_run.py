"""A rig in a run: its range, its reseats, its solver and what a row shows of it (spec 13.7)."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from .chain_levels import ChainLevels
from .errors import Refused
from .geometry import Pose
from .matched import check_tracker
from .matched_chains import MatchedSolver
from .posing import Bearing, Posed, Roles, Stance
from .q8 import OutOfRange
from .rig import Rig
from .scene import Scene
from .vrm import VrmSolver


class RigRow(NamedTuple):
    posed: Posed
    touched: list[bool]  # For each of the rig's bones.


class RigRun:
    """`heartbeat` is called in each sub-step, with its cost in sub-steps of a point."""

    def __init__(self, scene: Scene, rig: Rig, heartbeat: Callable[[int], None]) -> None:
        nodes = rig.tree.nodes
        self._roles = Roles(rig)
        self._bearing = Bearing(rig)
        self._stance = Stance(self._roles, {})
        self._trackers, self._rate_hz = scene.trackers, scene.rate_hz
        self._followed = {name: i for i, name in enumerate(scene.trackers) if name in rig.trackers}
        self._followers = [(node.name, node.follow) for node in nodes if node.follow is not None]
        self._carriers = {nodes[i].follow for chain in rig.chains for i in rig.tree.lineage(chain.parent)}
        cost = len(nodes) + len(rig.bones) * (8 + len(rig.colliders))
        kept = scene.detail.colliders if scene.detail else ()
        self._solver = (
            MatchedSolver(rig, self._bearing, kept, scene.rate_hz, lambda: heartbeat(cost))
            if rig.profile is None
            else VrmSolver(rig, self._bearing, kept)
        )
        self.levels: ChainLevels | None = None
        if scene.detail is not None:
            self.levels = ChainLevels(rig, scene.detail, self._solver, self._bearing, self._stance_of)

    def seat(self, poses: Sequence[Pose]) -> None:
        """Row 0. Raises Refused."""
        self._follow(0, poses)
        self._seat(poses, 1 / self._rate_hz)

    def step(self, tick: int, poses: Sequence[Pose], reseated: Collection[int], h: float) -> None:
        """`reseated` has indices into the scene's trackers. Raises Refused."""
        self._follow(tick, poses)
        names = [self._trackers[index] for index in reseated]
        if self._carriers.isdisjoint(names):
            for name in names:
                self._solver.reseat_tracker(name, self._stance)
        else:
            self._seat(poses, h)
        if self.levels is None:
            self._bearing.untouch()
            self._solver.step(tick, self._stance, h)
        else:
            self.levels.step(tick, poses, reseated, h)

    def reals(self) -> list[float]:
        """The solver's state, in the order of the hash."""
        return self._solver.reals()

    def row(self) -> RigRow:
        return RigRow(self._bearing.pose(self._stance), self._bearing.touched)

    def _seat(self, poses: Sequence[Pose], h: float) -> None:
        self._solver.seat(self._stance)
        if self.levels is not None:
            self.levels.seat(poses, h)

    def _stance_of(self, poses: Sequence[Pose]) -> Stance:
        return Stance(self._roles, {name: poses[index] for name, index in self._followed.items()})

    def _follow(self, tick: int, poses: Sequence[Pose]) -> None:
        self._stance = self._stance_of(poses)
        for node, tracker in self._followers:
            try:
                check_tracker(self._stance.poses[tracker])
            except OutOfRange as error:
                raise Refused(tick, node, str(error), error.cause) from None
