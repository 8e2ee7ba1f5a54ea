"""Spec 17: steering, contacts and flight, against closed forms."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from oracle_fixtures import Json, at
from oracle_motion import along_x, still, turn
from oracle_rigs import poles
from oracle_vr import (
    EYES,
    RATE_HZ,
    ZERO,
    G,
    box,
    capsule,
    grab,
    hand,
    happenings,
    obstacle,
    pad,
    plane,
    prop,
    sphere,
    torso,
    vr_rows,
    vr_scene,
)
from softsim_oracle.shapes import round_shape

H = 1 / RATE_HZ
FLOOR = obstacle(ZERO, plane(0, 1, 0), name="floor")
WALLS = [plane(-1, 0, 0), box(0.2, 1, 1), sphere(0.1), capsule(0.1, 1, "z")]


def wall_at(x: float, shape: Json) -> Json:
    """Its near side is at `x`."""
    return obstacle((x if shape["shape"] == "plane" else x + 0.1, 0, 0), shape)


def free(document: Json, ticks: int) -> list[Any]:
    """The rows of a scene with no tracker."""
    return vr_rows(document, [[]] * (ticks + 1))


@pytest.mark.parametrize("steering", ["velocity", "spring"])
@pytest.mark.parametrize("shape", WALLS, ids=lambda shape: shape["shape"])
def test_a_hand_whose_target_is_deep_in_a_wall_pushes_with_its_budget(steering: str, shape: Json) -> None:
    document = vr_scene(right_hand=hand(steering=steering), obstacles=[wall_at(0.1, shape)])
    rows = vr_rows(document, along_x(0, *[0.5] * 20))
    (body,), (chaser,) = rows[-1].bodies, rows[-1].chasers
    assert body.position == pytest.approx((0.05, 0, 0), abs=1e-6)
    assert body.contact_force == pytest.approx((-90, 0, 0), abs=1e-3)
    assert chaser.effort.force == pytest.approx((90, 0, 0))
    assert (chaser.effort.at_force_budget, chaser.effort.at_torque_budget, chaser.ghost) == (
        True,
        False,
        True,
    )
    assert happenings(rows) == [(2, "contact_begin", "right_hand", "wall")]


def test_a_hand_pressed_on_a_bouncy_wall_comes_to_rest_and_pushes_with_its_budget_on_every_tick() -> None:
    wall = wall_at(0.1, WALLS[0]) | {"restitution": 0.6}
    rows = vr_rows(vr_scene(right_hand=hand(), obstacles=[wall]), along_x(0, *[5] * 30))
    gain = 90 / 0.4 * H
    # It lands in tick 2 with the gain of two ticks, and only that of the first bounces.
    assert [row.bodies[0].velocity[0] for row in rows[1:4]] == pytest.approx([gain, -0.6 * gain, 0], abs=1e-9)
    for row in rows[1:]:
        assert row.chasers[0].effort.force == pytest.approx((90, 0, 0))
        assert row.chasers[0].effort.at_force_budget
    for (body,) in (row.bodies for row in rows[4:]):
        assert body.position + body.velocity == pytest.approx((0.05, 0, 0, 0, 0, 0), abs=1e-6)
        assert body.contact_force == pytest.approx((-90, 0, 0), abs=1e-3)
    assert happenings(rows) == [(2, "contact_begin", "right_hand", "wall")]


def test_a_saturated_hand_accelerates_by_its_budget_over_its_mass() -> None:
    rows = vr_rows(vr_scene(right_hand=hand()), along_x(0, *[5] * 6))
    assert np.diff([row.bodies[0].velocity[0] for row in rows]) / H == pytest.approx([225] * 6)


def test_velocity_steering_stops_on_its_target_and_never_passes_it() -> None:
    xs = [row.bodies[0].position[0] for row in vr_rows(vr_scene(right_hand=hand()), along_x(0, *[1] * 20))]
    assert max(xs) == pytest.approx(xs[-1], abs=1e-12) == pytest.approx(1, abs=1e-12)


def test_a_hand_within_its_budgets_is_on_its_target_in_every_row() -> None:
    poses = [[((0.1 * math.sin(t / 9), 0.0, 0.0), turn(t / 30, math.sin(t / 20), 0))] for t in range(30)]
    for row, (pose,) in zip(vr_rows(vr_scene(right_hand=hand()), poses), poses, strict=True):
        assert row.bodies[0].position + row.bodies[0].rotation == pytest.approx(pose[0] + pose[1], abs=1e-9)


@pytest.mark.parametrize("part", ["hand", "pad"])
def test_a_spring_has_the_poles_of_the_continuous_one(part: str) -> None:
    spring = {"frequency_hz": 4, "zeta": 0.1}
    if part == "hand":
        document = vr_scene(right_hand=hand(steering="spring", **spring))
    else:
        pebble = prop((0.102, 0, 0), velocity_m_s=[-1, 0, 0], restitution=1, mass_kg=0.01)
        document = vr_scene(props=[pebble], pads=[pad(follow="right", **spring)], gravity_m_s2=ZERO)
    offsets = [row.bodies[-1].position[0] - 0.001 for row in vr_rows(document, along_x(0, *[0.001] * 8))]
    step = 8 * math.pi * H
    assert poles(offsets[4:]) == pytest.approx((math.exp(-0.1 * step), math.cos(step * math.sqrt(0.99))))


@pytest.mark.parametrize(("mass_kg", "acceleration"), [(9, 0), (10, (90 - 10 * G) / 10.4)])
def test_a_hand_holds_9_kg_and_sinks_under_10(mass_kg: float, acceleration: float) -> None:
    document = vr_scene(right_hand=hand(), props=[prop(mass_kg=mass_kg, held_by="right_hand")])
    last = vr_rows(document, still(45))[-1]
    assert last.bodies[1].velocity == pytest.approx((0, acceleration * 0.5, 0), abs=1e-9)
    assert last.chasers[0].effort.force[1] == pytest.approx(min(mass_kg * G, 90))
    assert (last.chasers[0].effort.at_force_budget, last.chasers[0].holds) == (mass_kg == 10, 1)


@pytest.mark.parametrize(("arm_m", "droops"), [(0.4, False), (0.5, True)])
def test_a_wrist_holds_a_lever_up_to_its_torque_budget(arm_m: float, droops: bool) -> None:
    document = vr_scene(right_hand=hand(), props=[prop((arm_m, 0, 0), mass_kg=2, held_by="right_hand")])
    last = vr_rows(document, still(20))[-1]
    assert last.chasers[0].effort.torque[2] == pytest.approx(min(2 * G * arm_m, 8))
    assert (last.bodies[1].position[1] < -0.01) == droops
    assert last.chasers[0].lag < 1e-3


def test_two_hands_lift_twice_as_much_and_turn_a_bar_by_a_couple() -> None:
    hands = {"left_hand": hand("left", torque_n_m=1e-6), "right_hand": hand(torque_n_m=1e-6)}
    bar = prop((0.25, 0, 0), capsule(0.02, 0.6), mass_kg=12, held_by="left_hand")
    document = vr_scene(**hands, props=[bar], grabs=[grab(1, 99, "ball")])
    last = vr_rows(document, [at((0, 0, 0), (0.4, 0, 0))] * 20)[-1]
    assert [chaser.effort.force[1] for chaser in last.chasers] == pytest.approx([4.5 * G, 7.5 * G], rel=1e-4)
    assert last.bodies[2].position == pytest.approx((0.25, 0, 0), abs=1e-4)


def limply_held(hands: int, ball: Json, ticks: int) -> list[Any]:
    """The rows of a ball that strong hands with limp wrists hold at the origin, without gravity."""
    limp = {"force_n": 1e4, "torque_n_m": 1e-6}
    keys: Json = {"right_hand": hand(**limp), "props": [ball | {"held_by": "right_hand"}]}
    if hands == 2:
        keys |= {"left_hand": hand("left", **limp), "grabs": [grab(1, 99, "ball", "left_hand")]}
    return vr_rows(vr_scene(**keys, gravity_m_s2=ZERO), [at(*[ZERO] * hands)] * (ticks + 1))


@pytest.mark.parametrize("hands", [1, 2])
def test_limp_hands_hold_a_whirling_prop_in_place_with_the_centripetal_force(hands: int) -> None:
    rows = limply_held(hands, prop((0.2, 0, 0), velocity_m_s=[0, 8, 0], spin_rad_s=[0, 0, 40]), 6)
    for before, row in pairwise(rows[1:]):
        spins = [each.bodies[-1].spin[2] for each in (before, row)]
        assert min(spins) > 30
        # The centre goes along chords of a circle, and the force is what turns one into the next.
        first, second = (np.exp(1j * spin * H) for spin in spins)
        force = 0.2 * abs((second - 1) - (1 - 1 / first)) / H**2
        assert np.linalg.norm(sum(np.array(each.effort.force) for each in row.chasers)) == pytest.approx(
            force, rel=1e-6
        )
        assert all(each.lag < 1e-8 and each.effort.at_torque_budget for each in row.chasers)
        assert not row.unswept


@pytest.mark.parametrize("hands", [1, 2])
@pytest.mark.parametrize("turn_rad", [0.99, 1.01])
def test_a_tick_in_which_a_prop_turns_limp_hands_by_over_a_radian_is_unswept(
    hands: int, turn_rad: float
) -> None:
    # The ball shares its angular momentum with hands of its own size.
    spin = turn_rad / H * (1 + 0.4 * hands)
    last = limply_held(hands, prop(spin_rad_s=[0, 0, spin]), 1)[-1]
    assert last.bodies[-1].spin == pytest.approx((0, 0, turn_rad / H))
    assert last.unswept == (turn_rad > 1)


def test_a_tick_that_steering_leaves_unswept_still_stops_at_a_sheet() -> None:
    thrown = prop((1, 0, 0), name="thrown", velocity_m_s=[20, 0, 0])
    spinning = prop(spin_rad_s=[0, 0, 200], held_by="right_hand")
    sheet = obstacle((1.1, 0, 0), box(0.01, 9, 9))
    document = vr_scene(right_hand=hand(torque_n_m=1e-6), props=[spinning, thrown], obstacles=[sheet])
    last = vr_rows(document, still(1))[-1]
    assert last.unswept
    assert last.bodies[-1].position[0] == pytest.approx(1.045, abs=1e-6)


@pytest.mark.parametrize("shape", [sphere(0.02), capsule(0.02, 0.1, "y")], ids=["sphere", "capsule"])
def test_20_m_s_does_not_cross_a_box_of_1_cm(shape: Json) -> None:
    sheet = [obstacle((1, 0, 0), box(0.01, 9, 9))]
    thrown = prop(ZERO, shape, velocity_m_s=[20, 0, 0], spin_rad_s=[0, 0, 30])
    driven = vr_scene(right_hand=hand(shape=shape, force_n=1e4), obstacles=sheet)
    for rows in (
        free(vr_scene(props=[thrown], obstacles=sheet), 10),
        vr_rows(driven, along_x(*(20 * H * t for t in range(11)))),
    ):
        assert max(row.bodies[0].position[0] for row in rows) < 0.976
        assert not any(row.unswept for row in rows)
        assert rows[5].events[0].speed_m_s == pytest.approx(20, rel=0.1)


@pytest.mark.parametrize("e", [0.5, 0.9])
def test_a_dropped_prop_bounces_to_e_squared_of_its_height(e: float) -> None:
    rows = free(vr_scene(props=[prop((0, 1.05, 0), restitution=e)], obstacles=[FLOOR]), 50)
    last, speed = rows[-1].bodies[0], math.sqrt(2 * G)
    assert last.position[1] - 0.05 + last.velocity[1] ** 2 / (2 * G) == pytest.approx(e * e, abs=1e-5)
    begin, end = (event for row in rows for event in row.events)
    assert (begin.kind, begin.tick, end.kind) == ("contact_begin", math.ceil(speed / G / H), "contact_end")
    assert (begin.speed_m_s, begin.impulse_n_s) == pytest.approx((speed, (1 + e) * speed), abs=1e-4)


def test_a_free_capsule_keeps_its_angular_momentum_and_energy_and_obeys_eulers_equations() -> None:
    rod = prop(ZERO, capsule(0.03, 0.4), spin_rad_s=[9, 4, -2], velocity_m_s=[1, 2, 0])
    rows = free(vr_scene(props=[rod]), RATE_HZ)
    moments = np.array(round_shape(0.03, 0.4, 0).moments(1))
    for (body,) in (row.bodies for row in rows):
        axes = Rotation.from_quat(body.rotation).as_matrix()
        momentum = axes @ (moments * (body.spin @ axes))
        assert momentum == pytest.approx(moments * [9, 4, -2], rel=1e-11)
        assert momentum @ body.spin == pytest.approx(moments @ [81, 16, 4], rel=1e-11)
    euler = solve_ivp(
        lambda _, w: np.cross(moments * w, w) / moments, (0, 1), [9, 4, -2], rtol=1e-9, atol=1e-9
    )
    assert body.spin @ axes == pytest.approx(euler.y[:, -1], abs=1e-6)
    assert body.position == pytest.approx((1, 2 - G / 2, 0))


def test_the_moments_of_a_capsule_are_those_of_its_slices() -> None:
    x = np.linspace(-0.3, 0.3, 60001)
    squared = 0.01 - (abs(x) - 0.2).clip(0) ** 2
    along, across = (np.average(each, weights=squared) for each in (squared / 2, squared / 4 + x * x))
    assert round_shape(0.1, 0.4, 2).moments(1) == pytest.approx((across, across, along), rel=1e-6)


def test_a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() -> None:
    ball = prop((0, 0.05, 0), velocity_m_s=[1.4, 0, 0], friction=0.5)
    last = free(vr_scene(props=[ball], obstacles=[FLOOR | {"friction": 0.5}]), 20)[-1].bodies[0]
    assert last.velocity + last.spin == pytest.approx((1, 0, 0, 0, 0, -20), abs=1e-6)
    assert last.contact_force == pytest.approx((0, G, 0), abs=1e-6)


@pytest.mark.parametrize("table", [FLOOR, obstacle((0.1, -0.5, 0), box(0.3, 1, 1))], ids=["plane", "box"])
def test_a_capsule_lies_still_on_a_table(table: Json) -> None:
    rows = free(vr_scene(props=[prop((0, 0.03, 0), capsule(0.03, 0.4))], obstacles=[table]), 30)
    assert rows[-1].bodies[0].position == pytest.approx((0, 0.03, 0), abs=1e-6)
    assert len(happenings(rows)) == 1


@pytest.mark.parametrize("gap", [0.0009, 0.0011])
def test_the_raised_end_of_a_capsule_has_a_contact_within_a_millimetre(gap: float) -> None:
    tilt = math.asin(gap / 0.4)
    rotation = [0, 0, math.sin(tilt / 2), math.cos(tilt / 2)]
    rod = prop((0, 0.03 + gap / 2, 0), capsule(0.03, 0.4), rotation=rotation, velocity_m_s=[0, -1, 0])
    last = free(vr_scene(props=[rod], obstacles=[FLOOR], gravity_m_s2=ZERO), 1)[-1].bodies[0]
    # With a contact, that end takes the whole tick to close its gap. Without, it lands early and stops.
    closing = gap / H if gap < 0.001 else 0
    assert (last.velocity[1], last.spin[2]) == pytest.approx((-closing / 2, -closing / 0.4), abs=1e-4)


@pytest.mark.parametrize(("mass_kg", "rounds"), [(1, 29), (3, 50), (100, 937), (1000, 5000)])
def test_a_heavy_ball_on_a_light_one_is_stopped_in_up_to_5000_rounds(mass_kg: float, rounds: int) -> None:
    balls = [prop((0, 0.05, 0)), prop((0, 0.15, 0), name="heavy", mass_kg=mass_kg)]
    last = free(vr_scene(props=balls, obstacles=[FLOOR]), 1)[-1]
    # In each round but the first, the upper ball shares its momentum with one that the floor has stopped.
    # Its speed before that is the change, which is held to 1e-9, and from round 50 on to 1e-5.
    speed = G * H * (mass_kg / (mass_kg + 1)) ** (rounds - 1)
    assert last.bodies[1].velocity[1] == pytest.approx(-speed, rel=1e-5)
    assert last.unswept == (rounds == 5000)


def test_equal_elastic_balls_swap_their_velocities_unless_their_layers_keep_them_apart() -> None:
    for mask, velocities in (1, [0, 3]), (2, [3, 0]):
        balls = [prop(velocity_m_s=[3, 0, 0], restitution=1), prop((0.2, 0, 0), name="other", mask=mask)]
        last = free(vr_scene(props=balls, gravity_m_s2=ZERO), 5)[-1]
        assert [body.velocity[0] for body in last.bodies] == pytest.approx(velocities)


def test_a_ball_bounces_off_a_box_torso_which_meets_a_wall_as_a_capsule() -> None:
    ball = prop((1, 1.2, 0), velocity_m_s=[-20, 0, 0], restitution=1, mass_kg=1e-3)
    rows = vr_rows(vr_scene(head="head", torso=torso(), props=[ball], gravity_m_s2=ZERO), [at(EYES)] * 6)
    assert rows[4].events[0].position_m == pytest.approx((0.15, 1.2, 0), abs=1e-5)
    assert rows[5].bodies[0].velocity[0] == pytest.approx(20, rel=1e-3)
    document = vr_scene(head="head", torso=torso(), obstacles=[wall_at(0.3, WALLS[0])])
    last = vr_rows(document, [at(EYES)] + [at((1, 1.6, 0))] * 20)[-1]
    assert last.bodies[0].position[0] == pytest.approx(0.2, abs=1e-5)


def test_a_hand_that_starts_inside_a_wall_passes_through_it_until_it_is_clear() -> None:
    document = vr_scene(right_hand=hand(), obstacles=[obstacle(ZERO, sphere(0.1))])
    rows = vr_rows(document, along_x(*(0.02 * min(t, 20 - t) for t in range(21))))
    assert [event[:2] for event in happenings(rows)] == [
        (1, "touch_begin"),
        (8, "touch_end"),
        (13, "contact_begin"),
    ]


def test_an_obstacle_that_is_not_solid_only_senses() -> None:
    document = vr_scene(right_hand=hand(), obstacles=[obstacle((0.2, 0, 0), sphere(0.04), solid=False)])
    rows = vr_rows(document, along_x(*(0.02 * t for t in range(20))))
    assert [event[:2] for event in happenings(rows)] == [(6, "touch_begin"), (15, "touch_end")]
    assert rows[-1].chasers[0].lag < 1e-12


def test_a_prop_that_starts_in_the_floor_is_pushed_out_and_gains_no_speed() -> None:
    last = free(vr_scene(props=[prop((0, 0.01, 0))], obstacles=[FLOOR]), 1)[-1].bodies[0]
    assert last.position + last.velocity == pytest.approx((0, 0.05, 0, 0, 0, 0), abs=1e-12)


def test_a_tick_with_too_many_impacts_is_unswept() -> None:
    walls = [obstacle((x, 0, 0), plane(-x, 0, 0), name=str(x)) for x in (-0.051, 0.051)]
    rows = free(vr_scene(props=[prop(velocity_m_s=[20, 0, 0], restitution=1)], obstacles=walls), 1)
    assert [row.unswept for row in rows] == [False, True]
    assert abs(rows[1].bodies[0].position[0]) < 0.00101
