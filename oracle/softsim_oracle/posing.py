"""Posing a rig (spec 13.3). A node is posed when it is first asked for, which changes no bit."""

from collections.abc import Mapping, Sequence

from .affine import WORLD, Frame, compose, frame, scaled
from .colliders import Placed, place
from .geometry import IDENTITY, Pose, Quat, Vec3, multiply, normalise, scale
from .rig import Rig


class Roles:
    """What the chains do to each node of a rig. If it is `stiff`, no turn or extension is multiplied in."""

    def __init__(self, rig: Rig, stiff: bool = False) -> None:
        bones = [] if stiff else rig.bones
        self.rig = rig
        self.turned_by = {bone.head: i for i, bone in enumerate(bones)}
        self.extended_by = {node: i for i, bone in enumerate(bones) for node in (*bone.skipped, bone.tail)}
        self.swings: list[bool] = []  # Whether any chain moves it.
        for i, node in enumerate(rig.tree.nodes):
            self.swings.append(i in self.turned_by or (node.parent is not None and self.swings[node.parent]))


class Stance:
    """A pose for each tracker that a node follows, and the world frames that depend on nothing else."""

    def __init__(self, roles: Roles, poses: Mapping[str, Pose]) -> None:
        self.roles = roles
        self.poses = poses
        self.frames: dict[int | None, Frame] = {None: WORLD}


class Posed:
    """The rig in a stance, with a copy of the turns and extensions as they stand."""

    def __init__(self, stance: Stance, turns: Sequence[Quat], extensions: Sequence[float]) -> None:
        self.stance = stance
        self._rig = stance.roles.rig
        self._nodes = self._rig.tree.nodes
        self._turns, self._extensions = tuple(turns), tuple(extensions)
        self._frames: dict[int | None, Frame] = {}  # Of the nodes that swing.
        self._rotations: dict[int | None, Quat] = {None: IDENTITY}
        self._placed: dict[int, Placed] = {}

    def world(self, index: int | None) -> Frame:
        steady, roles = self.stance.frames, self.stance.roles
        missing: list[int] = []
        while (world := steady.get(index) or self._frames.get(index)) is None:
            assert index is not None
            missing.append(index)
            index = self._nodes[index].parent
        for index in reversed(missing):
            node = self._nodes[index]
            if node.follow is None and index not in roles.turned_by and index not in roles.extended_by:
                local = node.own
            else:
                local = scaled(frame(self._rotation(index), self._translation(index)), node.scale)
            world = compose(world, local)
            (self._frames if roles.swings[index] else steady)[index] = world
        return world

    def origin(self, index: int) -> Vec3:
        return self.world(index)[3]

    def world_rotation(self, index: int | None) -> Quat:
        missing: list[int] = []
        while (q := self._rotations.get(index)) is None:
            assert index is not None
            missing.append(index)
            index = self._nodes[index].parent
        for index in reversed(missing):
            q = self._rotations[index] = normalise(multiply(q, self._rotation(index)))
        return q

    def collider(self, index: int) -> Placed:
        if index not in self._placed:
            collider = self._rig.colliders[index]
            self._placed[index] = place(collider, self.world(collider.node), self._rig.profile)
        return self._placed[index]

    def _translation(self, index: int) -> Vec3:
        node = self._nodes[index]
        if node.follow is not None:
            return self.stance.poses[node.follow][0]
        bone = self.stance.roles.extended_by.get(index)
        return node.translation_m if bone is None else scale(node.translation_m, self._extensions[bone])

    def _rotation(self, index: int) -> Quat:
        node = self._nodes[index]
        if node.follow is not None:
            return self.stance.poses[node.follow][1]
        bone = self.stance.roles.turned_by.get(index)
        return node.rotation if bone is None else multiply(node.rotation, self._turns[bone])


class Bearing:
    """What both solvers keep for each of the rig's bones."""

    def __init__(self, rig: Rig) -> None:
        self.turns = [IDENTITY] * len(rig.bones)
        self.extensions = [1.0] * len(rig.bones)
        self.touched = [False] * len(rig.bones)  # In the tick in hand.

    def relax(self) -> None:
        self.turns = [IDENTITY] * len(self.turns)
        self.extensions = [1.0] * len(self.turns)

    def untouch(self) -> None:
        """With a new list, since a row keeps the last."""
        self.touched = [False] * len(self.touched)

    def pose(self, stance: Stance) -> Posed:
        return Posed(stance, self.turns, self.extensions)
