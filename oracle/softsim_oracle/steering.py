"""Steering a group toward the targets of its chasers, within their budgets (spec 17.2)."""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

from .affine import UP, Inverse, add_scaled, carry, unit
from .arithmetic import floor_real, quotient
from .elementary import exp
from .geometry import (
    IDENTITY,
    ORIGIN,
    Pose,
    Quat,
    Vec3,
    add,
    cross,
    dot,
    dot3,
    length,
    lerp,
    multiply,
    negate,
    normalise,
    quat_lerp,
    rotate,
    scale,
    subtract,
)
from .groups import Group, matrix
from .response import response
from .rigid import Driven, Effort, PadBody
from .rotations import TAU, angle, between, cap, inverse, short, toward, turned
from .vr_parts import Drive, Spring

_ROUNDS = 16  # Of finding the force again.
_SETTLED = 1e-6  # A change, in m/s, under which there is no further round.


class _Aim(NamedTuple):
    """What one chaser asks of its group, or what two hands ask together."""

    force_n: float  # F.
    torque_n_m: float  # T.
    here: Vec3
    start: Pose  # `from`, and E0.
    end: Pose  # `to`, and E1.
    share: float = 0.0  # s. Only two hands have it, and the line.
    line: Vec3 = ORIGIN


def steer(group: Group, gravity: Vec3, h: float) -> bool:
    """Kicks a group that is not free, and gives its chasers their efforts.

    Returns whether that makes the tick unswept.
    """
    body = group.body
    if isinstance(body, PadBody):
        _steer_pad(group, body, h)
        return False
    chasers: Sequence[Driven] = [body] if isinstance(body, Driven) else group.holders
    aim = _aim_of_one(*chasers) if len(chasers) == 1 else _aim_of_two(*chasers)
    weight = scale(gravity, body.mass) if group.holders else ORIGIN
    r = subtract(aim.here, group.centre)
    want_v, want_w = _wanted(group, chasers[0].drive, aim, r, weight, h)
    _precess(group, h)
    if group.holders:
        group.kick(scale(weight, h), cross(subtract(body.x, group.centre), scale(weight, h)))
    return _spend(group, chasers, aim, r, want_v, want_w, h)


@lru_cache(maxsize=256)
def _keep_and_pull(spring: Spring, h: float) -> tuple[float, float]:
    omega = TAU * spring.frequency_hz
    k, c = omega * omega, (2 * spring.zeta) * omega
    r0, r1, _, _ = response(k, c, h)
    return exp(-(c * h)), (k * (r1 * (k * r1 + c * r0) + r0 * r0)) / h


def _steer_pad(group: Group, pad: PadBody, h: float) -> None:
    keep, pull = _keep_and_pull(pad.keys.spring, h)
    start, end = pad.target[0], pad.new_target[0]
    coasting = add_scaled(scale(subtract(end, start), 1 / h), subtract(group.velocity, pad.drift), keep)
    p = scale(subtract(add_scaled(coasting, subtract(start, pad.x), pull), group.velocity), group.mass)
    group.kick(p, ORIGIN)
    pad.effort = Effort(scale(p, 1 / h))


def _aim_of_one(chaser: Driven) -> _Aim:
    (start, q0), (end, q1), undo = chaser.target, chaser.new_target, inverse(chaser.q)
    drive = chaser.drive
    return _Aim(
        drive.force_n, drive.torque_n_m, chaser.x, (start, multiply(q0, undo)), (end, multiply(q1, undo))
    )


def _aim_of_two(left_hand: Driven, right_hand: Driven) -> _Aim:
    left, right = _aim_of_one(left_hand), _aim_of_one(right_hand)
    force_n = left.force_n + right.force_n
    s, line = right.force_n / force_n, subtract(right.here, left.here)

    def joined(a: Pose, b: Pose) -> Pose:
        return lerp(a[0], b[0], s), _joined_turn(a[1], b[1], line, subtract(b[0], a[0]))

    start, end = joined(left.start, right.start), joined(left.end, right.end)
    return _Aim(
        force_n, left.torque_n_m + right.torque_n_m, lerp(left.here, right.here, s), start, end, s, line
    )


def _joined_turn(left: Quat, right: Quat, line: Vec3, apart: Vec3) -> Quat:
    left = short(left)
    mean = normalise(quat_lerp(left, negate(right) if dot(right, left) < 0 else right, 0.5))
    span = length(line) * length(apart)
    return multiply(toward(between(rotate(mean, line), apart, IDENTITY), span / (span + 0.01)), mean)


def _wanted(group: Group, drive: Drive, aim: _Aim, r: Vec3, weight: Vec3, h: float) -> tuple[Vec3, Vec3]:
    """`want_v` and `want_w`."""
    (start, e0), (end, e1) = aim.start, aim.end
    gap, twist = subtract(start, aim.here), angle(e0)
    tv = tw = ORIGIN
    if not (drive.by_spring and drive.world_damping):
        tv, tw = scale(subtract(end, start), 1 / h), scale(angle(multiply(e1, inverse(e0))), 1 / h)
    if drive.by_spring:
        keep, pull = _keep_and_pull(drive.spring, h)
        return (
            add_scaled(add_scaled(tv, subtract(group.velocity_at(r), tv), keep), gap, pull),
            add_scaled(add_scaled(tw, subtract(group.spin, tw), keep), twist, pull),
        )
    f, aid = aim.force_n, -dot3(weight, unit(gap, ORIGIN))
    spare = max(aid + sqrt(max((f * f - dot3(weight, weight)) + aid * aid, 0.0)), f * 0.01)
    moment = length(carry(group.tensor, unit(twist, UP))) + group.mass * dot3(r, r)
    return (
        add(tv, _brake(gap, spare * group.per_mass, h)),
        add(tw, _brake(twist, quotient(aim.torque_n_m, moment), h)),
    )


def _brake(e: Vec3, a: float, h: float) -> Vec3:
    """`a` is not negative."""
    n = floor_real((sqrt(1 + quotient(8 * length(e), (a * h) * h)) - 1) * 0.5)
    return add_scaled(scale(e, 1 / ((n + 1) * h)), unit(e, ORIGIN), (n * (a * h)) * 0.5)


def _precess(group: Group, h: float) -> None:
    """The gyroscopic term."""
    tensor = group.tensor
    momentum = carry(tensor, group.spin)
    k = scale(momentum, h * 0.5)
    implicit = matrix(lambda e: subtract(carry(tensor, e), cross(k, e)))
    group.spin = Inverse(implicit).back(add(momentum, cross(k, group.spin)))


def _spend(
    group: Group, chasers: Sequence[Driven], aim: _Aim, r: Vec3, want_v: Vec3, want_w: Vec3, h: float
) -> bool:
    """The impulses. Returns whether they make the tick unswept."""
    w, j, most = group.per_mass, group.per_tensor, aim.force_n * h

    def swing(spin: Vec3) -> Vec3:
        return scale(subtract(rotate(turned(scale(spin, h)), r), r), 1 / h) if group.holders else ORIGIN

    p, at_force = cap(scale(subtract(subtract(want_v, swing(want_w)), group.velocity), group.mass), most)
    need = subtract(carry(group.tensor, subtract(want_w, group.spin)), cross(r, p))
    a, at_torque = cap(need, aim.torque_n_m * h)
    s, line = aim.share, aim.line
    wanted = scale(cross(subtract(need, a), line), 1 / max(dot3(line, line), 1e-6))

    def couple_and_about(p: Vec3) -> tuple[Vec3, Vec3]:
        couple, _ = cap(wanted, max(most - length(p), 0.0) * min(s, 1 - s))
        return couple, add(add(a, cross(r, p)), cross(line, couple))

    couple, about = couple_and_about(p)
    again = bool(group.holders) and at_torque
    if again:
        give = Inverse(matrix(lambda e: add(scale(e, w), cross(carry(j, cross(r, e)), r))))
        for _ in range(_ROUNDS):
            before, spin = p, add(group.spin, carry(j, about))
            miss = subtract(want_v, add(add_scaled(group.velocity, p, w), swing(spin)))
            p, at_force = cap(add(p, give.back(miss)), most)
            couple, about = couple_and_about(p)
            if length(subtract(p, before)) * w < _SETTLED:
                break
    group.kick(p, about)
    unswept = again and length(group.spin) * h > 1
    if len(chasers) == 1:
        chasers[0].effort = Effort(scale(p, 1 / h), scale(a, 1 / h), at_force, at_torque)
        return unswept

    pushes = subtract(scale(p, 1 - s), couple), add(scale(p, s), couple)
    for hand, push in zip(chasers, pushes, strict=True):
        torque = scale(scale(a, hand.drive.torque_n_m / aim.torque_n_m), 1 / h)
        hand.effort = Effort(scale(push, 1 / h), torque, at_force, at_torque)
    return unswept
