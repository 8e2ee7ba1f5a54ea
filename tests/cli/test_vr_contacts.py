"""Props, obstacles and pads against closed forms."""

import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from vr_rigs import (
    FLOOR,
    HEAD,
    NO_PLAYER,
    ONE_HAND,
    RIGHT,
    SABRE,
    G,
    about,
    keyed,
    norm,
    path,
    standing,
    wall,
)

HAND = "right_hand"
BALL = {"name": "ball", "radius_m": 0.05}
ROD = {"name": "rod", "shape": "capsule", "axis": "x", "length_m": 0.6, "radius_m": 0.03, "mass_kg": 2}
SLAB = {"name": "floor", "shape": "box", "size_m": [20, 0.01, 20], "position_m": [0, -0.005, 0]}
WEIGHTLESS = {"gravity_m_s2": [0, 0, 0]}


def props(*each, obstacles=()):
    return NO_PLAYER | {"props": list(each), "obstacles": list(obstacles)}


def moments(part):
    """Of a solid along X, by slices."""
    radius, half = part["radius_m"], part.get("length_m", 0) / 2
    x = (np.arange(200_000) + 0.5) / 100_000 * (half + radius) - (half + radius)
    square = radius**2 - np.maximum(np.abs(x) - half, 0) ** 2
    mass = square / square.sum() * part.get("mass_kg", 1)
    return np.array([mass @ square / 2, *[mass @ (square / 4 + x**2)] * 2])


def angular_momentum(run, part):
    turn, name = run.turn(part["name"]), part["name"]
    own = turn.apply(moments(part) * turn.inv().apply(run["spin_rad_s", name]))
    return own + np.cross(run["position_m", name], run["velocity_m_s", name]) * part.get("mass_kg", 1)


def test_free_flight_is_exact(room):
    run = room.play(props(BALL | {"velocity_m_s": [1, 5, -2]}), 2, rate_hz=30)
    t = run.time[:, None]
    assert run["position_m", "ball"] == pytest.approx(t * [1, 5, -2] + t**2 * [0, -G / 2, 0], abs=1e-12)


@pytest.mark.parametrize("floor", [FLOOR, SLAB])
@pytest.mark.parametrize("rate_hz", [30, 90, 240])
@pytest.mark.parametrize("e", [0.3, 0.8, 1])
def test_a_dropped_prop_bounces_to_e_squared_of_its_height(room, e, rate_hz, floor):
    ball = BALL | {"position_m": [0, 1.05, 0], "restitution": e}
    run = room.play(props(ball, obstacles=[floor]), 1, rate_hz=rate_hz)
    fall_s, speed = np.sqrt(2 / G), np.sqrt(2 * G)
    since = run.time - fall_s
    rising = (since > 0) & (since < 2 * e * fall_s)
    height = run["position_m", "ball"][rising, 1] - 0.05
    assert height == pytest.approx(e * speed * since[rising] - G / 2 * since[rising] ** 2, abs=1e-9)
    assert height.max() == pytest.approx(e**2, rel=0.01 if rate_hz > 30 else 0.02)
    assert run["events/speed_m_s"][0] == pytest.approx(speed)
    assert run["events/impulse_n_s"][0] == pytest.approx((1 + e) * speed)
    assert run["events/position_m"][0] == pytest.approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize("part", [BALL, ROD, ROD | {"rotation": [0, 0, 0.3, 0.954]}])
@pytest.mark.parametrize("floor", [FLOOR, SLAB])
def test_a_prop_comes_to_rest_and_the_floor_bears_its_weight(room, part, floor):
    run = room.play(props(part | {"position_m": [0, 0.6, 0], "restitution": 0.5}, obstacles=[floor]), 4)
    name = part["name"]
    assert run["position_m", name][-1, 1] == pytest.approx(part["radius_m"], abs=1e-6)
    assert norm(run["velocity_m_s", name][-45:]).max() < 1e-6
    assert run["contact_force_n", name][-1] == pytest.approx([0, part.get("mass_kg", 1) * G, 0], abs=1e-4)
    assert run.found[name]["penetration_m"] < 1e-6


@pytest.mark.parametrize(
    "support",
    [
        {"shape": "box", "size_m": [0.2, 0.2, 0.2]},
        {"shape": "box", "size_m": [0.5, 0.2, 0.2], "position_m": [0.2, 0, 0]},
    ],
)
def test_a_rod_lies_still_across_a_box_that_it_overhangs(room, support):
    run = room.play(props(ROD | {"position_m": [0, 0.14, 0]}, obstacles=[support]), 3)
    assert run["position_m", "rod"][-90:] == pytest.approx(np.tile([0, 0.13, 0], (90, 1)), abs=1e-6)
    assert run.turn("rod").magnitude().max() < 1e-5


def test_a_rod_slides_to_a_stop_as_coulomb_says(room):
    rod = ROD | {"position_m": [0, 0.03, 0], "velocity_m_s": [3, 0, 0], "friction": 0.9}
    run = room.play(props(rod, obstacles=[FLOOR | {"friction": 0.1}]), 2)
    assert run["velocity_m_s", "rod"][:, 0] == pytest.approx(np.maximum(3 - 0.3 * G * run.time, 0), abs=1e-6)
    assert (run.ledger["energy_j"]["contacts"], run.ledger["energy_j"]["gravity"]) == pytest.approx(
        (-9, 0), abs=1e-6
    )


def test_a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed(room):
    run = room.play(
        props(BALL | {"position_m": [0, 0.05, 0], "velocity_m_s": [2.1, 0, 2.8]}, obstacles=[FLOOR]), 1
    )
    assert run["velocity_m_s", "ball"][-1] == pytest.approx([1.5, 0, 2], abs=1e-7)
    assert norm(run["spin_rad_s", "ball"][-1]) == pytest.approx(2.5 / 0.05)


@pytest.mark.parametrize(("slope", "slides"), [(0.49, False), (0.51, True)])
def test_a_rod_holds_on_a_slope_up_to_its_friction(room, slope, slides):
    angle = np.arctan(slope)
    tilted = {"gravity_m_s2": [G * np.sin(angle), -G * np.cos(angle), 0]}
    run = room.play(props(ROD | {"position_m": [0, 0.03, 0]}, obstacles=[FLOOR]) | tilted, 1)
    expected = G * (np.sin(angle) - 0.5 * np.cos(angle)) if slides else 0
    assert run["velocity_m_s", "rod"][-1, 0] == pytest.approx(expected, abs=1e-5)


def test_a_row_of_elastic_balls_passes_a_blow_on_within_one_tick(room):
    balls = [{"position_m": [0.101 * n, 0, 0], "restitution": 1} for n in range(5)]
    balls[0] |= {"position_m": [-0.05, 0, 0], "velocity_m_s": [10, 0, 0]}
    run = room.play(props(*balls) | WEIGHTLESS, 0.1).verified()
    assert run["velocity_m_s"][1, :, 0] == pytest.approx([0, 0, 0, 0, 10], abs=1e-9)


@pytest.mark.parametrize("friction", [0, 0.6])
def test_a_glancing_blow_keeps_momentum_and_angular_momentum(room, friction):
    shared = {"restitution": 1, "friction": friction}
    rod = ROD | shared | {"spin_rad_s": [30, 2, 5]}
    ball = BALL | shared | {"position_m": [0.15, 0.02, -0.5], "velocity_m_s": [0, 0, 25]}
    run = room.play(props(rod, ball) | WEIGHTLESS, 0.5)
    assert len(run.events("contact_begin")) == 1
    assert 2 * run["velocity_m_s", "rod"] + run["velocity_m_s", "ball"] == pytest.approx(
        np.tile([0, 0, 25], (46, 1))
    )
    total = angular_momentum(run, rod) + angular_momentum(run, ball)
    assert total == pytest.approx(np.tile(total[0], (46, 1)), abs=1e-5)
    assert (abs(run.ledger["energy_change_j"]) < 1e-6) == (friction == 0)


def test_a_tumbling_rod_keeps_its_angular_momentum_and_energy(room):
    rod = ROD | {"spin_rad_s": [200, 10, -15]}
    run = room.play(props(rod) | WEIGHTLESS, 20)
    momentum = angular_momentum(run, rod)
    assert momentum == pytest.approx(np.tile(momentum[0], (1801, 1)), rel=1e-7)
    precessed = Rotation.from_rotvec(np.outer(run.time[:90], momentum[0] / moments(rod)[1])).apply([1, 0, 0])
    assert run.turn("rod")[:90].apply([1, 0, 0]) == pytest.approx(precessed, abs=1e-6)
    assert abs(run.ledger["energy_change_j"]) < 1e-9


@pytest.mark.parametrize("speed_m_s", [20, 300])
@pytest.mark.parametrize("shape", [{}, {"shape": "capsule", "length_m": 0.1, "axis": "z"}])
def test_a_fast_hand_never_crosses_a_thin_wall(room, speed_m_s, shape):
    hand = shape | {"snap_m": None, "radius_m": 0.01, "force_n": 90 if speed_m_s == 20 else 1e5}
    for phase in np.arange(8) / 8:
        x = speed_m_s * (0.5 + phase / 90)
        body = ONE_HAND | {HAND: hand, "obstacles": [wall(x, 0.01)]}
        run = room.play(body, 0.7, right_hand=path([0, 1, 0], x=lambda t: speed_m_s * t))
        assert run["events/speed_m_s"][0] == pytest.approx(speed_m_s)
        assert run["position_m", HAND][:, 0].max() == pytest.approx(x - 0.01, abs=1e-6)


def test_a_swung_sabre_never_crosses_a_thin_post(room):
    strong = {"force_n": 5000, "torque_n_m": 2000, "snap_m": None}
    for phase in np.arange(6) / 6:
        place = Rotation.from_rotvec([0, 1.2 + 0.44 * phase, 0]).apply([0, 0, -0.55])
        post = {
            "name": "post",
            "shape": "capsule",
            "radius_m": 0.002,
            "length_m": 9,
            "position_m": list(place),
        }
        body = ONE_HAND | {HAND: strong, "props": [SABRE | {"radius_m": 0.002}], "obstacles": [post]}
        run = room.play(body, 0.06, right_hand=path(y=1e-3, turn=about([0, 1, 0], lambda t: 40 * t)))
        assert run.events("contact_begin")[0][2:] == ("sabre", "post")
        assert run["events/speed_m_s"][0] == pytest.approx(22, rel=0.05)


def test_a_near_miss_at_speed_is_a_miss(room):
    ball = BALL | {"position_m": [-1, 0.101, 0], "velocity_m_s": [37, 0, 0]}
    run = room.play(props(ball, obstacles=[{"radius_m": 0.05}]) | WEIGHTLESS, 0.1)
    assert run.events() == []
    assert run["velocity_m_s", "ball"][-1] == pytest.approx([37, 0, 0])


@pytest.mark.parametrize("torso", [{}, {"shape": "box"}])
def test_a_hand_passes_through_its_torso_and_a_prop_bounces_off(room, torso):
    ball = BALL | {"position_m": [0, 1.27, 2], "velocity_m_s": [0, 0, -20], "restitution": 1, "mass_kg": 0.01}
    hand = path(RIGHT, x=keyed((0.5, 0), (1, -0.25)), z=keyed((1, 0), (2, 1)))
    run = room.play({"torso": torso, "props": [ball]} | WEIGHTLESS, 2, **standing(right_hand=hand)).verified()
    assert [event[1:] for event in run.events("contact_begin", "touch")] == [
        ("contact_begin", "ball", "torso"),
        ("touch_begin", HAND, "torso"),
        ("touch_end", HAND, "torso"),
    ]
    assert run["events/position_m"][0, 2] == pytest.approx(0.08 + (0.11 if torso else 0.15))
    assert run["lag_m", HAND].max() < 1e-12


@pytest.mark.parametrize(("torso", "half_m"), [({}, 0.15), ({"shape": "box"}, 0.11)])
def test_a_wall_stops_the_torso_at_its_budget(room, torso, half_m):
    run = room.play(
        {"hands": None, "torso": torso, "obstacles": [wall(0.5)]}, 1, head=path(HEAD, x=lambda t: t)
    )
    assert run["position_m", "torso"][-1, 0] == pytest.approx(0.5 - half_m)
    assert run["contact_force_n", "torso"][-1] == pytest.approx([-2400, 0, 0], abs=1e-3)


def test_two_hands_that_press_together_each_push_with_their_budget(room):
    press = keyed((0, 0), (0.5, 0.5))
    trackers = {"left_hand": path([-0.2, 1, 0], x=press), HAND: path([0.2, 1, 0], x=lambda t: -press(t))}
    run = room.play({"head": None}, 1, **trackers)
    assert run["position_m"][-1, :, 0] == pytest.approx([-0.05, 0.05])
    assert run["contact_force_n"][-1, :, 0] == pytest.approx([-90, 90])


@pytest.mark.parametrize(("layers", "mask"), list(itertools.product([1, 2, 3], [0, 1, 2])))
def test_parts_meet_only_if_each_is_in_the_others_mask(room, layers, mask):
    ball = BALL | {"position_m": [0, 0.1, 0], "layers": layers, "mask": mask}
    run = room.play(props(ball, obstacles=[FLOOR | {"layers": 2, "mask": 1}]), 0.5)
    assert (run["position_m", "ball"][-1, 1] > 0) == (layers != 2 and mask == 2)


def test_an_obstacle_that_is_not_solid_only_reports_touches(room):
    body = ONE_HAND | {"obstacles": [wall(0.504, 0.2, solid=False)]}
    run = room.play(body, 1, right_hand=path([0, 1, 0], x=lambda t: 0.9 * t))
    assert run.events() == [(46, "touch_begin", HAND, "wall"), (76, "touch_end", HAND, "wall")]
    assert run["lag_m"].max() < 1e-12


def test_too_many_impacts_in_a_tick_are_reported(room):
    ball = BALL | {"velocity_m_s": [500, 0, 0], "restitution": 1}
    walls = [wall(0.06), wall(-0.06, name="other", normal=[1, 0, 0])]
    run = room.play(props(ball, obstacles=walls) | WEIGHTLESS, 0.05).verified()
    assert run.findings["vr"]["unswept_ticks"] == run["unswept"].sum() > 0
    assert any("more impacts than can be followed" in warning for warning in run.findings["warnings"])


def test_a_rod_that_tumbles_to_the_floor_stops_rocking(room):
    rod = ROD | {
        "axis": "y",
        "radius_m": 0.02,
        "position_m": [0, 1.05, 0],
        "rotation": [0, 0, 0.4794, 0.8776],
    }
    run = room.play(props(rod | {"spin_rad_s": [3, 1, 2]}, obstacles=[FLOOR]), 10)
    assert run["position_m", "rod"][-90:, 1] == pytest.approx(0.02, abs=1e-6)
    assert run.ledger["energy_j"]["gravity"] == pytest.approx(2 * G * 1.03, rel=0.01)


def test_a_hand_does_not_press_a_light_ball_through_a_table(room):
    ball = BALL | {"mass_kg": 0.003, "position_m": [0, 0.05, 0]}
    hand = path([0, 0.2, 0], y=keyed((0, 0), (0.5, -0.4)))
    run = room.play(ONE_HAND | {"props": [ball], "obstacles": [SLAB]}, 2, right_hand=hand)
    assert run["position_m"][-1, :, 1] == pytest.approx([0.15, 0.05], abs=1e-5)
    assert run["contact_force_n", HAND][-1, 1] == pytest.approx(90, rel=1e-3)
    assert run.findings["vr"]["unswept_ticks"] == 0


def test_a_body_that_is_crushed_by_a_far_heavier_one_is_reported(room):
    stack = [{"position_m": [0, 0.05, 0], "mass_kg": 0.001}, {"position_m": [0, 0.15, 0], "mass_kg": 50}]
    warnings = room.play(props(*stack, obstacles=[FLOOR]), 0.1).findings["warnings"]
    assert "9 ticks cannot be trusted" in warnings[0]
    assert "mm inside" in warnings[1]


def test_a_pressed_pad_gives_way_by_force_over_stiffness_and_springs_back(room):
    pad = {"name": "belly", "follow": "hips", "mass_kg": 2, "frequency_hz": 4, "zeta": 0.48}
    point = {"name": "belt", "follow": "hips", "solver": "matched", "frequency_hz": 5, "zeta": 1}
    hand = path([0, 1, 0], x=keyed((0, 0), (0.5, 0.9), (2, 0.9), (2.2, 0)))
    hips = path([0.4, 1, 0], x=lambda t: np.where(t > 4, 0.1 * np.sin(9 * (t - 4)), 0))
    run = room.play(
        ONE_HAND | {"pads": [pad]}, 5, scene={"points": [point]}, rate_hz=1000, right_hand=hand, hips=hips
    )
    offset = run["lag_m", "belly"]
    assert offset[1900] == pytest.approx(90 / (2 * (8 * np.pi) ** 2), rel=0.02)
    assert run.read("points/anchor_m")[1900, 0] == pytest.approx([0.4 + offset[1900], 1, 0])
    assert offset[3900:].max() < 1e-9
