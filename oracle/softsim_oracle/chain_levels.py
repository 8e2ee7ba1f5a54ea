"""A rig's chains as one part: their tick at each level, and their changes of level (spec 20.4)."""

from collections.abc import Callable, Collection, Mapping, Sequence

from .affine import Inverse, at, carry
from .bobs import Bob
from .detail import FINE, REDUCED, RIGID, SPRING, Detail
from .geometry import ORIGIN, Pose, Vec3
from .matched_chains import MatchedSolver
from .posing import Bearing, Stance
from .rig import Rig
from .strand import Motion
from .sums import total
from .vrm import VrmSolver


class ChainLevels:
    """`stance` makes one from a pose for each of the scene's trackers."""

    def __init__(
        self,
        rig: Rig,
        detail: Detail,
        solver: MatchedSolver | VrmSolver,
        bearing: Bearing,
        stance: Callable[[Sequence[Pose]], Stance],
    ) -> None:
        self._rig, self._solver, self._bearing, self._stance = rig, solver, bearing, stance
        self._bobs = [
            Bob(chain, rig.tree, spring, bearing)
            for chain, spring in zip(rig.chains, detail.chain_springs, strict=True)
        ]
        self._size_m = max(total(bone.length_m for bone in chain.bones) for chain in rig.chains)
        self.rank = FINE
        self._due = False
        self._row: list[Pose] = []
        self._before: list[Pose] = []

    def seat(self, poses: Sequence[Pose], h: float) -> None:
        """After the solver's seating, in row 0 or a later one."""
        self._row, self._before, self._due = list(poses), list(poses), False
        self._bearing.untouch()
        if self.rank >= SPRING:
            motion = self._motion()
            for bob in self._bobs:
                bob.anchor(motion, h)
                bob.stop()

    def step(self, tick: int, poses: Sequence[Pose], reseated: Collection[int], h: float) -> None:
        """The solver's tick. `reseated` has indices into the scene's trackers."""
        self._before = [poses[i] if i in reseated else pose for i, pose in enumerate(self._row)]
        self._row, stance = list(poses), self._stance(poses)
        if self.rank == REDUCED and isinstance(self._solver, VrmSolver):
            self._due = not self._due
            if self._due:
                return
        self._bearing.untouch()
        if self.rank < SPRING:
            self._solver.step(tick, stance, h, self.rank == REDUCED)
        elif self.rank == SPRING:
            for wave in self._rig.waves:
                posed = self._bearing.pose(stance)
                for index in wave:
                    self._bobs[index].step(posed, h)

    def change(self, rank: int, tick: int, h: float) -> None:
        if self.rank < SPRING <= rank:
            self._gather(h)
        if rank >= SPRING:
            self._anchor(rank, h)
        elif self.rank >= SPRING:
            self._scatter(rank, h)
        elif isinstance(self._solver, VrmSolver):
            self._solver.give(self._solver.strides(self.rank == REDUCED, self._due), rank == REDUCED)
        self.rank, self._due = rank, False

    def shown(self) -> list[Vec3]:
        posed = self._bearing.pose(self._stance(self._row))
        return [posed.origin(bone.tail) for bone in self._rig.bones]

    def extent(self, row: Mapping[str, Pose]) -> tuple[Vec3, float]:
        """Its place and its size (spec 20.5)."""
        tree = self._rig.tree
        parent, tracker = next((node.parent, node.follow) for node in tree.nodes if node.follow is not None)
        return at(tree.rest(parent), row[tracker][0]), self._size_m

    def reals(self) -> list[float]:
        """Item 1 of spec 20.6."""
        poses = (x for position, rotation in self._row for x in position + rotation)
        bobs = (x for bob in self._bobs if self.rank >= SPRING for x in bob.reals())
        return [float(self.rank), float(self._due), *poses, *bobs]

    def _motion(self) -> Motion:
        """From `before` to `row`, with the turns and extensions as they stand."""
        pose = self._bearing.pose
        return Motion(pose(self._stance(self._before)), pose(self._stance(self._row)))

    def _gather(self, h: float) -> None:
        """Step 2 of a change."""
        solver = self._solver
        if isinstance(solver, MatchedSolver):
            tails = solver.tails()
        else:
            tails = solver.tails(self._motion(), h, self.rank == REDUCED, self._due)
        self._bearing.untouch()
        for wave in self._rig.waves:
            motion = self._motion()
            for index in wave:
                self._bobs[index].gather(*tails[index], motion, h)

    def _anchor(self, rank: int, h: float) -> None:
        """Step 3."""
        motion = self._motion()
        for bob in self._bobs:
            bob.anchor(motion, h)
            parent = motion.new.world(bob.chain.parent)
            if self.rank == RIGID:
                bob.offset = carry(parent, bob.offset)
            if rank == RIGID:
                bob.offset, bob.velocity = Inverse(parent).back(bob.offset), ORIGIN

    def _scatter(self, rank: int, h: float) -> None:
        """Step 4."""
        motion = self._motion()
        tails = [bob.scatter(motion, h) for bob in self._bobs]
        if isinstance(self._solver, MatchedSolver):
            self._solver.resume(tails, motion, h)
        else:
            self._solver.resume(tails, motion, h, rank == REDUCED)
