"""A VR body in a run: seating, the layers of a tick, and what a row shows (spec 16.2, 16.4, 16.9)."""

from collections.abc import Callable, Collection, Sequence
from math import isfinite
from typing import NamedTuple

from .affine import at
from .arms import Arm, pose_arm
from .avatar import UNCALIBRATED, AvatarRun
from .errors import Refused
from .geometry import ORIGIN, Pose, Quat, Vec3, add, multiply, normalise, scale, subtract
from .grips import Grips
from .motion import Motion
from .play_space import PlaySpace
from .rigid import Cast, Chaser, Driven, Effort, HandBody, VrEvent
from .rotations import put
from .scene import Scene
from .skeleton import Skeleton
from .torso import Posture
from .vr_body import VrBody
from .vr_parts import Pad

Poses = dict[str, Pose]  # A row, by tracker, in the scene's order.


class BodyRow(NamedTuple):
    position: Vec3
    rotation: Quat
    velocity: Vec3
    spin: Vec3
    contact_force: Vec3


class ChaserRow(NamedTuple):
    target: Pose
    lag: float
    effort: Effort
    ghost: bool
    holds: int  # Among the bodies, or -1.


class VrRow(NamedTuple):
    bodies: list[BodyRow]
    chasers: list[ChaserRow]
    arms: list[Arm]
    play_space: Pose
    head: Pose
    unswept: bool
    events: list[VrEvent]  # Of this tick.


class VrRun:
    """`heartbeat` is called within each tick, with a cost in sub-steps of a point."""

    def __init__(self, scene: Scene, keys: VrBody, heartbeat: Callable[[int], None]) -> None:
        self._keys, self._trackers = keys, scene.trackers
        self._cast = cast = Cast(keys)
        self._posture = Posture(keys.arms)
        self._space = PlaySpace(keys, cast, self._posture)
        self._grips = Grips(keys, cast)
        self._motion = Motion(keys, cast, heartbeat)
        self._skeleton = None if scene.rig is None else Skeleton(scene.rig)
        self._avatar = AvatarRun(keys.avatar, self._skeleton) if keys.avatar and self._skeleton else None
        given = set(keys.givers).intersection(scene.trackers)
        self._givers = [(hand.keys.follow, hand) for hand in cast.hands] + [
            (body.part.name, body) for body in cast.bodies if body.part.name in given
        ]
        self._arms: list[Arm] = []
        self._h: float | None = None  # None in seating.

    def seat(self, poses: Sequence[Pose]) -> list[Pose]:
        """Turns input row 0 into the row that points and chains see."""
        cast, row = self._cast, dict(zip(self._trackers, poses, strict=True))
        self._space.seat(row)
        self._find_targets(row)
        for chaser in cast.chasers:
            chaser.seat()
        for index, (prop, keys) in enumerate(zip(cast.props, self._keys.props, strict=True)):
            prop.move_to(*keys.pose)
            prop.velocity, prop.spin = keys.velocity_m_s, keys.spin_rad_s
            if keys.held_by is not None:
                hand = cast.hands[keys.held_by]
                prop.move_to(*put((hand.x, hand.q), keys.pose))
                hand.holds = index
        return self._pose(row)

    def step(self, tick: int, poses: Sequence[Pose], reseated: Collection[int], h: float) -> list[Pose]:
        """Likewise for a later row. `reseated` has indices into the scene's trackers."""
        cast, row = self._cast, dict(zip(self._trackers, poses, strict=True))
        self._h = h
        cast.begin(tick)
        self._space.step(tick, row, h)
        self._find_targets(row)
        self._grips.step([self._trackers[index] for index in reseated], h)
        self._motion.step(h)
        for chaser in cast.chasers:
            chaser.drift = scale(subtract(chaser.new_target[0], chaser.target[0]), 1 / h)
            chaser.target = chaser.new_target
        return self._pose(row)

    def check_places(self) -> None:
        """Raises Refused for a run that no writer would store."""
        for body in self._cast.bodies:
            if not all(map(isfinite, body.x)):
                raise Refused(self._cast.tick, body.part.name, "it is not at a finite place")

    def reals(self) -> list[float]:
        """The state, in the order of the hash."""
        space, posture = self._space, self._posture
        return [
            *self._cast.reals(),
            *(*space.position, *space.rotation, space.floor),
            *(posture.yaw, *posture.lean),
            *(UNCALIBRATED if self._avatar is None else self._avatar.reals()),
            *(float(pair.standing) for pair in self._motion.pairs),
        ]

    def row(self) -> VrRow:
        cast, space, h = self._cast, self._space, self._h
        return VrRow(
            bodies=[
                BodyRow(body.x, body.q, body.velocity, body.spin, scale(body.pushed, 1 / h) if h else ORIGIN)
                for body in cast.bodies
            ],
            chasers=list(map(self._chaser_row, cast.chasers)),
            arms=self._arms,
            play_space=(space.position, space.rotation),
            head=space.head(),
            unswept=self._motion.unswept,
            events=cast.events,
        )

    def _chaser_row(self, chaser: Chaser) -> ChaserRow:
        lag, holds = chaser.lag(), -1
        if isinstance(chaser, HandBody) and chaser.holds is not None:
            holds = len(self._cast.hands) + chaser.holds
        ghost = isinstance(chaser, Driven) and lag > chaser.drive.ghost_m
        return ChaserRow(chaser.target, lag, chaser.effort, ghost, holds)

    def _find_targets(self, row: Poses) -> None:
        """After the avatar's overrides, which change the row."""
        cast, keys, space = self._cast, self._keys, self._space
        if self._skeleton is not None:
            self._skeleton.read(row)
        if self._avatar and keys.avatar and keys.head:
            controller = None if keys.avatar.controller is None else row[keys.avatar.controller]
            self._avatar.override(
                cast.tick, row[keys.head][1], controller, space.rotation, keys.play_space.scale
            )
        for hand in cast.hands:
            hand.new_target = space.hand_target(hand, row)
        for pad in cast.pads:
            pad.new_target = self._pad_target(pad.keys, row)
        if cast.torso and keys.torso:
            cast.torso.new_target = self._posture.target(keys.torso, space.head(), cast.hands, self._h)

    def _pad_target(self, pad: Pad, row: Poses) -> Pose:
        if pad.follow is not None:
            return put(row[pad.follow], pad.pose)
        if pad.node is None or self._skeleton is None:
            return pad.pose
        world, rotation = self._skeleton.world(pad.node), self._skeleton.rotation(pad.node)
        return at(world, pad.pose[0]), normalise(multiply(rotation, pad.pose[1]))

    def _pose(self, row: Poses) -> list[Pose]:
        """Spec 16.7 to 16.9."""
        cast, keys, torso, head = self._cast, self._keys, self._cast.torso, self._space.head()
        if torso is not None:
            self._arms = [pose_arm(keys.arms, torso, hand, self._h) for hand in cast.hands]
        if self._avatar and torso and keys.torso:
            self._avatar.pose_trunk(torso, keys.torso.half, head[1])
        for pad in cast.pads:
            self._displace(pad.keys, subtract(pad.x, pad.target[0]), row)
        if self._avatar and torso:
            self._avatar.pose_arms(torso, cast.hands, keys.arms.reach)
        if keys.head is not None:
            row[keys.head] = head
        for tracker, body in self._givers:
            row[tracker] = body.x, body.q
        return list(row.values())

    def _displace(self, pad: Pad, offset: Vec3, row: Poses) -> None:
        """Step 3 of posing."""
        if pad.follow is not None:
            row[pad.follow] = add(row[pad.follow][0], offset), row[pad.follow][1]
            if self._skeleton is not None:
                self._skeleton.read(row)
        elif pad.node is not None and self._skeleton is not None:
            self._skeleton.shift(pad.node, offset)
