"""A rig posed by a row that is being rewritten, with its chains at rest (spec 16.4, 16.8)."""

from .affine import Frame, Inverse
from .geometry import IDENTITY, Pose, Quat, Vec3, add, multiply, normalise
from .posing import Posed, Roles, Stance
from .rig import Rig
from .rotations import inverse


class Skeleton:
    """`turn`, `place` and `shift` take a node that has a `follow`, and change its tracker in the row."""

    def __init__(self, rig: Rig) -> None:
        self.nodes = rig.tree.nodes
        self._roles = Roles(rig, stiff=True)
        self.rest_rotations: dict[int | None, Quat] = {None: IDENTITY}  # R0.
        for index, node in enumerate(self.nodes):
            self.rest_rotations[index] = normalise(multiply(self.rest_rotations[node.parent], node.rotation))
        self.read({})

    def read(self, row: dict[str, Pose]) -> None:
        """Takes a new row, or one that something else has changed."""
        self._row = row
        self._posed = Posed(Stance(self._roles, row), (), ())

    def world(self, index: int | None) -> Frame:
        return self._posed.world(index)

    def origin(self, index: int) -> Vec3:
        return self._posed.origin(index)

    def rotation(self, index: int | None) -> Quat:
        return self._posed.world_rotation(index)

    def turn(self, index: int, q: Quat) -> None:
        """To a world rotation."""
        parent = self.rotation(self.nodes[index].parent)
        self._write(index, self._tracked(index)[0], normalise(multiply(inverse(parent), q)))

    def place(self, index: int, p: Vec3) -> None:
        """At a place in the world."""
        self._write(index, self._above(index).into(p), self._tracked(index)[1])

    def shift(self, index: int, offset: Vec3) -> None:
        """By an offset in the world."""
        position, rotation = self._tracked(index)
        self._write(index, add(position, self._above(index).back(offset)), rotation)

    def _above(self, index: int) -> Inverse:
        return Inverse(self.world(self.nodes[index].parent))

    def _tracker(self, index: int) -> str:
        follow = self.nodes[index].follow
        assert follow is not None
        return follow

    def _tracked(self, index: int) -> Pose:
        return self._row[self._tracker(index)]

    def _write(self, index: int, position: Vec3, rotation: Quat) -> None:
        self._row[self._tracker(index)] = position, rotation
        self.read(self._row)
