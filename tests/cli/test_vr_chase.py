"""Chase bodies against closed forms, and against users' reports of physics hands."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from vr_rigs import HEAD, ONE_HAND, RIGHT, G, about, after, keyed, norm, path, standing, wall

HAND = "right_hand"
NO_SNAP = ONE_HAND | {HAND: {"snap_m": None}}


@pytest.mark.parametrize("rate_hz", [50, 90, 240])
def test_within_its_budget_a_hand_tracks_one_to_one(room, rate_hz):
    def swing(size, hz):
        return lambda t: size * (1 - np.cos(2 * np.pi * hz * t))

    hand = path(RIGHT, x=swing(0.2, 2), y=swing(0.1, 3), turn=about([0.6, 0, 0.8], swing(1.2, 2)))
    run = room.play(ONE_HAND, 2, rate_hz=rate_hz, right_hand=hand)
    assert run["lag_m", HAND].max() < 1e-14
    assert (run.turn(HAND).inv() * Rotation.from_quat(hand(run.time)[:, 3:])).magnitude().max() < 1e-12
    assert 10 < run.found[HAND]["peak_force_n"] < 90
    assert run.found[HAND]["force_budget_share"] == 0


@pytest.mark.parametrize("steering", ["velocity", "spring"])
def test_a_saturated_hand_accelerates_at_its_budget_over_its_mass(room, steering):
    run = room.play(NO_SNAP, 1, "--steering", steering, right_hand=path(RIGHT, x=after(0, 3), y=after(0, 4)))
    acceleration = np.diff(run["velocity_m_s", HAND][:9], axis=0) * 90
    first = 0 if steering == "velocity" else 1
    assert acceleration[first:] == pytest.approx(np.tile([0.6 * 225, 0.8 * 225, 0], (8 - first, 1)))
    assert run["at_force_budget", HAND][2:9].all()


def test_a_saturated_torso_accelerates_at_80_and_never_moves_the_head(room):
    run = room.play({"hands": None}, 1, head=path(HEAD, x=after(0, 1.5)))
    assert np.diff(run["velocity_m_s", "torso"][:8, 0]) * 90 == pytest.approx(2400 / 30)
    assert run["head_m"][1:] == pytest.approx(np.tile([1.5, 1.6, 0], (90, 1)))
    assert run.events() == []


def test_a_saturated_turn_accelerates_at_the_torque_budget_over_the_moment(room):
    run = room.play(ONE_HAND, 1, "--torque", 0.01, right_hand=path(RIGHT, turn=about([0, 0, 1], after(0, 3))))
    assert np.diff(run["spin_rad_s", HAND][:10, 2]) * 90 == pytest.approx(0.01 / (0.4 * 0.4 * 0.05**2))
    angle = run.turn(HAND).as_rotvec()[:, 2]
    assert angle.max() <= 3 + 1e-9
    assert angle[-1] == pytest.approx(3)


@pytest.mark.parametrize("rate_hz", [30, 90, 500])
@pytest.mark.parametrize("step_m", [0.001, 0.03, 0.31, 0.95])
def test_velocity_steering_never_overshoots_and_arrives_as_soon_as_can_be(room, rate_hz, step_m):
    run = room.play(ONE_HAND, 0.4, rate_hz=rate_hz, right_hand=path(RIGHT, x=after(0, step_m)))
    x = run["position_m", HAND][:, 0] - RIGHT[0]
    assert x.max() <= step_m + 1e-12
    arrival_s = run.time[np.argmax(x > step_m - 1e-9)]
    assert arrival_s == pytest.approx(2 * np.sqrt(step_m / 225), abs=1.01 / rate_hz)


@pytest.mark.parametrize("rate_hz", [45, 90, 1000])
def test_a_spring_rings_at_its_frequency_and_damping_at_any_rate(room, rate_hz):
    flags = ("--hand-frequency", 3, "--hand-zeta", 0.2)
    run = room.play(ONE_HAND, 1, *flags, rate_hz=rate_hz, right_hand=path(RIGHT, x=after(0, 0.01)))
    x = run["position_m", HAND][3:, 0] - RIGHT[0] - 0.01
    (first, second), *_ = np.linalg.lstsq(np.c_[x[1:-1], x[:-2]], x[2:], rcond=None)
    pole = np.log(np.roots([1, -first, -second])[0]) * rate_hz
    assert (abs(pole) / (2 * np.pi), -pole.real / abs(pole)) == pytest.approx((3, 0.2), rel=1e-7)


@pytest.mark.parametrize("rate_hz", [50, 90, 240])
@pytest.mark.parametrize("obstacle", [wall(0.4), wall(0.4, 0.01), wall(0.4, restitution=0.6)])
def test_a_hand_deep_in_a_wall_pushes_with_its_budget(room, obstacle, rate_hz):
    hand = path(RIGHT, x=keyed((0, 0), (0.5, 1.5)))
    run = room.play(NO_SNAP | {"obstacles": [obstacle]}, 1.5, rate_hz=rate_hz, right_hand=hand)
    assert run["contact_force_n", HAND][-20:] == pytest.approx(np.tile([-90, 0, 0], (20, 1)))
    assert run["position_m", HAND][:, 0].max() == pytest.approx(0.35, abs=1e-6)
    assert norm(run["force_n", HAND]).max() <= 90 + 1e-9
    assert run.found[HAND]["ends_held_back"]


@pytest.mark.parametrize("steering", ["velocity", "spring"])
def test_a_hand_holds_nine_kilograms_and_sinks_under_ten(room, steering):
    def holding(mass_kg):
        body = ONE_HAND | {"props": [{"mass_kg": mass_kg, "held_by": HAND}]}
        return room.play(body, 1.5, "--steering", steering, right_hand=path(RIGHT))

    light, heavy = holding(9), holding(10)
    assert light["lag_m", HAND].max() < 1e-12
    assert light["force_n", HAND][1:] == pytest.approx(np.tile([0, 9 * G, 0], (135, 1)))
    assert np.diff(heavy["velocity_m_s", HAND][:40, 1]) * 90 == pytest.approx(-(10 * G - 90) / 10.4)
    assert [kind for _, kind, _, _ in heavy.events("break")] == ["break_strain"]


def test_an_empty_hand_has_no_weight(room):
    run = room.play({}, 1, **standing())
    assert np.abs(run["force_n"]).max() < 1e-9
    assert run["lag_m"].max() < 1e-15


def test_a_hand_is_a_ghost_past_ten_centimetres(room):
    run = room.play(ONE_HAND | {"obstacles": [wall(0.3)]}, 1, right_hand=path(RIGHT, x=lambda t: 0.4 * t))
    assert (run["ghost", HAND] == (run.time > 0.25)).all()
    assert run.found[HAND]["ghost_s"] == run.found[HAND]["longest_ghost_s"] == pytest.approx(68 / 90)


def test_the_torso_snaps_at_two_metres(room):
    body = {"hands": None, "obstacles": [wall(0.5, 0.1)]}
    run = room.play(body, 4, head=path(HEAD, x=lambda t: t))
    ((tick, _, part, _),) = run.events("snap")
    assert part == "torso"
    assert run["lag_m", part][tick - 2] <= 2 < run["lag_m", part][tick - 1]
    assert run["lag_m", part][tick:].max() < 1e-9


def test_a_torso_that_is_knocked_over_rights_itself(room):
    ball = {"mass_kg": 20, "radius_m": 0.1, "position_m": [-0.6, 1.5, 0.08], "velocity_m_s": [12, 0, 0]}
    run = room.play({"hands": None, "props": [ball]}, 2, head=path(HEAD))
    tilt = run.turn("torso").magnitude()
    assert tilt.max() > 0.1
    assert tilt[-1] < 1e-9
    assert norm(run["torque_n_m", "torso"]).max() == pytest.approx(600)


def test_a_hand_that_snaps_into_a_wall_passes_through_until_it_is_clear(room):
    hand = path(RIGHT, x=keyed((0, 0), (1, 1.5), (2, -0.5), (3, 0.5)))
    run = room.play(ONE_HAND | {"obstacles": [wall(0.4)]}, 3, right_hand=hand).verified()
    kinds = ["contact_begin", "snap", "contact_end", "touch_begin", "touch_end", "contact_begin"]
    assert [kind for _, kind, _, _ in run.events()] == kinds
    assert run["position_m", HAND][-1, 0] == pytest.approx(0.35)
    assert any("passed through it" in warning for warning in run.findings["warnings"])


@pytest.mark.parametrize("policy", ["hold", "reseat"])
def test_a_teleport_in_the_recording_is_chased_or_reseated(room, policy):
    moved = {name: path(pose(np.zeros(1))[0, :3], x=after(0.5, 0.9)) for name, pose in standing().items()}
    run = room.play({}, 1, "--breaks", policy, **moved).verified()
    assert run["lag_m"].max() == (pytest.approx(0) if policy == "reseat" else pytest.approx(0.9, abs=0.02))


def travelling(speed_m_s):
    return {"play_space": {"moves": [{"kind": "travel", "velocity_m_s": [speed_m_s, 0, 0]}]}}


def test_hands_judder_on_a_faster_display_unless_drawn_in_the_play_space(room):
    """A rig at 10 m/s with physics at 50 Hz moves 0.2 m a step, and a 90 Hz display sees 8/9 of that."""
    run = room.play(travelling(10) | {"hands": {"force_n": 1000}}, 2, rate_hz=50, **standing())
    assert np.diff(run["position_m", HAND][:, 0]) == pytest.approx(0.2)
    assert run.found[HAND]["shown_in_world_m"] == pytest.approx(0.2 * 8 / 9)
    assert run.found[HAND]["shown_in_play_space_m"] < 1e-12
    assert room.play(travelling(10), 2, rate_hz=50, **standing())["lag_m", HAND][25:].max() < 1e-12


@pytest.mark.parametrize(("rate_hz", "share"), [(90, 0.01), (1000, 1e-4)])
def test_hands_trail_during_locomotion_only_if_damped_against_the_world(room, rate_hz, share):
    """ω = 30/s and ζ = 1 at 3 m/s: the lag is 2ζv/ω = 0.2 m, and the delay 2ζ/ω."""

    def run(damping):
        spring = {"steering": "spring", "frequency_hz": 30 / (2 * np.pi), "zeta": 1, "damping": damping}
        return room.play(travelling(3) | {"hands": spring}, 3, rate_hz=rate_hz, **standing())

    faulty = run("world")
    assert faulty["lag_m", HAND][-1] == pytest.approx(0.2, rel=share)
    assert faulty.found[HAND]["delay_p50_s"] == pytest.approx(2 / 30, rel=share + 0.004)
    assert run("target")["lag_m", HAND][-1] < 1e-12


@pytest.mark.parametrize("steering", ["velocity", "spring"])
def test_a_hand_moves_alike_in_a_moving_frame(room, steering):
    def offsets(speed_m_s):
        trackers = standing(right_hand=path(RIGHT, y=after(2, 0.4), x=after(2, 0.2)))
        run = room.play(travelling(speed_m_s), 3, "--steering", steering, **trackers)
        return (run["position_m", HAND] - run["play_space_m"])[170:]

    assert offsets(3) == pytest.approx(offsets(0), abs=1e-9)


def test_a_separated_hand_returns(room):
    """The target goes 1 m behind a wall for 2 s, and then the player steps round its edge."""
    screen = wall(0.3, 0.02) | {"size_m": [0.02, 1, 1], "position_m": [0.31, 1.2, -0.3], "friction": 0}
    hand = path(RIGHT, x=keyed((0, 0), (0.5, 1.05)), z=keyed((2.5, 0), (3, 0.7)))
    snapped = room.play(ONE_HAND | {"obstacles": [screen]}, 4, right_hand=hand)
    assert snapped.found[HAND]["snaps"] == 1
    assert 1 < snapped.found[HAND]["peak_lag_m"] < 1.03
    assert snapped.found[HAND]["recovery_s"] == pytest.approx(1 / 90)
    assert snapped["lag_m", HAND][50:].max() < 1e-9

    stuck = room.play(NO_SNAP | {"obstacles": [screen]}, 4, right_hand=hand)
    found = stuck.found[HAND]
    assert found["peak_lag_m"] == pytest.approx(1.05, abs=0.01)
    assert found["longest_ghost_s"] > 2.5
    assert found["release_speed_m_s"] == pytest.approx(np.sqrt(225 * 1.05), rel=0.15)
    assert found["recovery_s"] < 2 * np.sqrt(1.05 / 225)
    assert stuck["lag_m", HAND][-1] < 1e-9
