"""An avatar in a run: its overrides, and its hips, head and arms posed from the bodies (spec 16.8)."""

from collections.abc import Sequence

from .affine import UNIT_Z, UP, unit
from .arms import bend
from .geometry import IDENTITY, Pose, Quat, Vec3, add, cross, distance, multiply, rotate, scale, subtract
from .rigid import HOME, Body, HandBody
from .rotations import between, inverse, side, times, toward
from .skeleton import Skeleton
from .vr_avatar import Avatar

UNCALIBRATED = (*IDENTITY, *HOME[0], *HOME[1])  # Item 6 of the state, where there is no avatar.


class AvatarRun:
    def __init__(self, keys: Avatar, skeleton: Skeleton) -> None:
        self._keys, self._skeleton = keys, skeleton
        self._view, self._base = IDENTITY, HOME

    def reals(self) -> tuple[float, ...]:
        return self._view + self._base[0] + self._base[1]

    def override(self, tick: int, headset: Quat, controller: Pose | None, space: Quat, size: float) -> None:
        """The spec's H and C, and the play space's Q and `scale`."""
        keys, skeleton = self._keys, self._skeleton
        if tick <= keys.calibrate_tick:
            self._view, self._base = headset, controller or self._base
        if controller is not None:
            moved = rotate(space, scale(subtract(controller[0], self._base[0]), size))
            p = add(skeleton.origin(keys.hips), moved)
            turn = times(space, controller[1], inverse(self._base[1]), inverse(space))
            skeleton.turn(keys.hips, multiply(turn, skeleton.rotation(keys.hips)))
            skeleton.place(keys.hips, p)
        if keys.head_from == "view":
            f = self._stance(skeleton.nodes[keys.head if keys.neck is None else keys.neck].parent)
            self._look(times(f, inverse(self._view), headset, inverse(f)))

    def pose_trunk(self, torso: Body, half: Vec3, head: Quat) -> None:
        """Steps 1 and 2 of posing. `head` is the headset's rotation in the world."""
        keys, skeleton = self._keys, self._skeleton
        rest = skeleton.rest_rotations
        if keys.hips_from == "torso":
            g = multiply(torso.q, keys.facing)
            skeleton.turn(keys.hips, multiply(g, rest[keys.hips]))
            down = subtract(skeleton.nodes[keys.hips].rest[3], skeleton.nodes[keys.head].rest[3])
            skeleton.place(keys.hips, add(add(torso.x, rotate(torso.q, half)), rotate(g, down)))
        if keys.head_from == "headset":
            self._look(times(head, keys.facing, rest[keys.head], inverse(skeleton.rotation(keys.head))))

    def pose_arms(self, torso: Body, hands: Sequence[HandBody], reach: float) -> None:
        """Step 4 of posing."""
        for limb in self._keys.limbs:
            hand = hands[limb.hand]
            u, f, n = map(self._skeleton.origin, (limb.upper, limb.lower, limb.end))
            arm = bend(u, hand.x, rotate(torso.q, hand.pole), distance(u, f), distance(f, n), reach)
            self._point(limb.upper, limb.lower, arm.elbow, arm.hinge)
            self._point(limb.lower, limb.end, arm.wrist, arm.hinge)
            self._skeleton.turn(limb.end, multiply(hand.q, limb.rotation))

    def _stance(self, node: int | None) -> Quat:
        skeleton = self._skeleton
        return times(
            skeleton.rotation(node), inverse(skeleton.rest_rotations[node]), inverse(self._keys.facing)
        )

    def _look(self, turn: Quat) -> None:
        keys, skeleton = self._keys, self._skeleton
        q = multiply(turn, skeleton.rotation(keys.head))
        if keys.neck is not None:
            skeleton.turn(keys.neck, multiply(toward(turn, keys.neck_share), skeleton.rotation(keys.neck)))
        skeleton.turn(keys.head, q)

    def _point(self, node: int, child: int, goal: Vec3, hinge: Vec3) -> None:
        skeleton = self._skeleton
        joint = skeleton.origin(node)
        bone, to = subtract(skeleton.origin(child), joint), unit(subtract(goal, joint), UP)
        swing = between(bone, to, (*side(bone), 0.0))
        own = rotate(swing, cross(bone, rotate(self._stance(node), UNIT_Z)))
        skeleton.turn(node, times(between(own, hinge, (*to, 0.0)), swing, skeleton.rotation(node)))
