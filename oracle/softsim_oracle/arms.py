"""Arms of two bones, from the torso to each hand (spec 16.7)."""

from math import sqrt
from typing import NamedTuple

from .affine import UP, add_scaled, unit
from .geometry import ORIGIN, Vec3, add, cross, length, lerp, multiply, rotate, subtract
from .rigid import Body, HandBody
from .rotations import ease, flat, inverse, side
from .vr_body import Arms


class Arm(NamedTuple):
    shoulder: Vec3
    elbow: Vec3
    wrist: Vec3
    hinge: Vec3


def bend(shoulder: Vec3, goal: Vec3, pole: Vec3, a: float, b: float, reach: float) -> Arm:
    """`a` and `b` are the lengths of the upper and the lower arm."""
    line = subtract(goal, shoulder)
    axis = unit(line, UP)
    out = unit(flat(pole, axis), side(axis))
    d = max(min(length(line), (a + b) * reach), max(abs(a - b), 1e-6))
    along = ((a * a - b * b) + d * d) / (2 * d)
    elbow = add_scaled(add_scaled(shoulder, axis, along), out, sqrt(max(a * a - along * along, 0.0)))
    return Arm(shoulder, elbow, add_scaled(shoulder, axis, d), cross(axis, out))


def pose_arm(keys: Arms, torso: Body, hand: HandBody, h: float | None) -> Arm:
    """It eases the hand's pole too. `h` is None in seating."""
    undo, p = inverse(torso.q), hand.rest_pole
    shoulder = add(torso.x, rotate(torso.q, hand.shoulder_m))
    axis = unit(rotate(undo, subtract(hand.x, shoulder)), UP)
    with_hand = rotate(multiply(undo, hand.q), p)
    wanted = lerp(unit(flat(p, axis), ORIGIN), unit(flat(with_hand, axis), ORIGIN), keys.pole_hand_share)
    hand.pole = lerp(hand.pole, wanted, ease(keys.pole_per_s, h))
    return bend(shoulder, hand.x, rotate(torso.q, hand.pole), keys.upper_m, keys.lower_m, keys.reach)
