"""The torso's target: its yaw and its lean (spec 16.5)."""

from collections.abc import Sequence

from .affine import UP, add_scaled, clamp, unit
from .elementary import atan2
from .geometry import (
    IDENTITY,
    ORIGIN,
    Pose,
    Quat,
    Vec3,
    add,
    length,
    lerp,
    multiply,
    normalise,
    rotate,
    scale,
    subtract,
)
from .rigid import HandBody
from .rotations import between, cap, ease, heading, wrap_angle, yawed
from .vr_body import Arms
from .vr_parts import Torso


class Posture:
    """Item 5 of the state, which moves of the play space turn even if there is no torso."""

    def __init__(self, arms: Arms) -> None:
        self._arms = arms
        self.yaw, self.lean = 0.0, ORIGIN

    def turn(self, a: float) -> None:
        self.lean, self.yaw = rotate(yawed(a), self.lean), wrap_angle(self.yaw + a)

    def target(self, torso: Torso, head: Pose, hands: Sequence[HandBody], h: float | None) -> Pose:
        """The hands have their new targets. `h` is None in seating."""
        wanted = _wanted_yaw(torso, head, hands)
        self.yaw = wrap_angle(self.yaw + wrap_angle(wanted - self.yaw) * ease(torso.yaw_per_s, h))
        facing, half = yawed(self.yaw), torso.half
        neck = add(head[0], rotate(head[1], torso.neck_m))
        if h is not None:
            self._lean(hands, neck, facing, half, h)
        q = normalise(multiply(between(UP, (self.lean[0], torso.trunk_m, self.lean[2]), IDENTITY), facing))
        return add(subtract(neck, scale(half, 2.0)), rotate(q, half)), q

    def _lean(self, hands: Sequence[HandBody], neck: Vec3, facing: Quat, half: Vec3, h: float) -> None:
        arms, total = self._arms, ORIGIN
        full = arms.upper_m + arms.lower_m
        for hand in hands:
            v = subtract(hand.new_target[0], add(neck, rotate(facing, subtract(hand.shoulder_m, half))))
            if (size := length(v)) > full * arms.reach:
                hand.waited = hand.waited + h
                if hand.waited >= arms.lean_after_s - 1e-9:
                    hand.reaching = True
            else:
                hand.waited = 0.0
                if size < full * arms.lean_until:
                    hand.reaching = False
            if hand.reaching:
                total = add_scaled(
                    total, unit((v[0], 0.0, v[2]), ORIGIN), max(size - full * arms.lean_until, 0.0)
                )
        self.lean = lerp(self.lean, cap(total, arms.lean_m)[0], ease(arms.lean_per_s, h))


def _wanted_yaw(torso: Torso, head: Pose, hands: Sequence[HandBody]) -> float:
    wanted = heading(head[1])
    if len(hands) < 2:
        return wanted
    middle = scale(add(hands[0].new_target[0], hands[1].new_target[0]), 0.5)
    x, _, z = rotate(yawed(-wanted), subtract(middle, head[0]))
    return wanted + atan2(-x, -z) * (torso.hand_yaw_share * clamp(-z / torso.hand_yaw_full_m, 0.0, 1.0))
