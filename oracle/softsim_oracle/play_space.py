"""The play space, which takes tracked poses into the world, and its moves (spec 16.3)."""

from collections.abc import Mapping

from .affine import UNIT_X, add_scaled
from .geometry import IDENTITY, ORIGIN, Pose, Quat, Vec3, add, multiply, normalise, rotate, scale, subtract
from .rigid import HOME, Body, Cast, HandBody
from .rotations import heading, turned, yawed
from .torso import Posture
from .vr_body import VrBody
from .vr_script import Move


class PlaySpace:
    """Item 4 of the state."""

    def __init__(self, keys: VrBody, cast: Cast, posture: Posture) -> None:
        self._keys, self._head_tracker = keys.play_space, keys.head
        self._cast, self._posture = cast, posture
        self._tracked_head = HOME  # In the input row in hand.
        self.position, self.rotation, self.floor = ORIGIN, IDENTITY, 0.0

    def head(self) -> Pose:
        return self._world(self._tracked_head)

    def hand_target(self, hand: HandBody, row: Mapping[str, Pose]) -> Pose:
        """Spec 16.4."""
        position, rotation = self._world(row[hand.keys.follow])
        return add(position, rotate(rotation, hand.keys.offset_m)), rotation

    def seat(self, row: Mapping[str, Pose]) -> None:
        keys = self._keys
        self._track(row)
        self.position, self.rotation, self.floor = keys.origin_m, yawed(keys.yaw_rad), keys.origin_m[1]
        right = rotate(yawed(heading(self.head()[1])), UNIT_X)
        self._pivot(turned(scale(right, -keys.lean_back_rad)))
        self.position = add(self.position, keys.lean_back_m)

    def step(self, tick: int, row: Mapping[str, Pose], h: float) -> None:
        self._track(row)
        for move in self._keys.moves:
            if move.tick <= tick < move.end_tick:
                self._take(move, h)
        pulling = {pull.hand for pull in self._keys.pulls if pull.tick <= tick < pull.release_tick}
        for hand in (self._cast.hands[index] for index in sorted(pulling)):
            self.position = add(self.position, subtract(hand.target[0], self.hand_target(hand, row)[0]))

    def _track(self, row: Mapping[str, Pose]) -> None:
        self._tracked_head = HOME if self._head_tracker is None else row[self._head_tracker]

    def _world(self, pose: Pose) -> Pose:
        position = add(self.position, rotate(self.rotation, scale(pose[0], self._keys.scale)))
        return position, normalise(multiply(self.rotation, pose[1]))

    def _take(self, move: Move, h: float) -> None:
        if move.kind == "travel":
            self.position = add_scaled(self.position, move.vector, h)
        elif move.kind == "turn":
            self._pivot(yawed(move.real * h))
            self._posture.turn(move.real * h)
        elif move.kind == "snap_turn":
            self._jump(move.real, ORIGIN)
        else:
            (x, y, z), c = move.vector, self.head()[0]
            self._jump(0.0, (x - c[0], y - self.floor, z - c[2]))
            self.floor = y

    def _pivot(self, turn: Quat) -> None:
        c = self.head()[0]
        self.position = add(c, rotate(turn, subtract(self.position, c)))
        self.rotation = normalise(multiply(turn, self.rotation))

    def _jump(self, a: float, shift: Vec3) -> None:
        cast, c, turn = self._cast, self.head()[0], yawed(a)

        def jumped(position: Vec3, rotation: Quat) -> Pose:
            return add(add(c, rotate(turn, subtract(position, c))), shift), normalise(
                multiply(turn, rotation)
            )

        self.position, self.rotation = jumped(self.position, self.rotation)
        for chaser in cast.driven:
            chaser.target, chaser.fresh = jumped(*chaser.target), True
        held = {hand.holds for hand in cast.hands if hand.holds is not None}
        carried: list[Body] = [*cast.driven, *(cast.props[index] for index in held)]
        for body in carried:
            body.move_to(*jumped(body.x, body.q))
            body.velocity, body.spin = rotate(turn, body.velocity), rotate(turn, body.spin)
        self._posture.turn(a)
