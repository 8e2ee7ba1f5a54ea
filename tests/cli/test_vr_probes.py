"""What the probes say of a VR body, against the stored rows and closed forms."""

import json

import numpy as np
import pytest

from support import GAIT, cli, real_trace, refusal, report
from vr_rigs import FLOOR, NO_PLAYER, ONE_HAND, RIGHT, VR_METRICS, G, after, keyed, norm, path, standing, wall

HAND = "right_hand"
NO_SNAP = ONE_HAND | {HAND: {"snap_m": None}}


def swing(size_m, hz):
    return path(RIGHT, x=lambda t: size_m * (1 - np.cos(2 * np.pi * hz * t)))


def assert_as_stored(run, name):
    found, lag = run.found[name], run["lag_m", name][1:]
    for percent in (50, 90, 95, 99):
        exact = np.percentile(lag, percent, method="inverted_cdf")
        assert exact - 1e-9 <= found[f"lag_p{percent}_m"] <= exact * 1.004 + 1e-9
    assert (found["peak_lag_m"], found["rms_lag_m"]) == pytest.approx((lag.max(), np.sqrt(np.mean(lag**2))))
    assert found["force_budget_share"] == pytest.approx(np.mean(norm(run["force_n", name][1:]) > 90 - 1e-9))
    assert found["ghost_share"] == pytest.approx(np.mean(lag > 0.1))


def test_the_figures_are_those_of_the_rows_however_few_are_stored(room):
    run = room.play(ONE_HAND, 3, right_hand=swing(0.3, 5))
    assert run.found[HAND]["ghost_share"] > 0.05
    assert_as_stored(run, HAND)
    assert room.play(ONE_HAND, 3, "--every", 7, right_hand=swing(0.3, 5)).found == run.found


@pytest.mark.parametrize("frequency_hz", [10, 0.4])
def test_the_delay_of_a_hand_that_trails_steadily_is_its_lag_over_its_speed(room, frequency_hz):
    hand = {"steering": "spring", "frequency_hz": frequency_hz, "damping": "world", "snap_m": None}
    run = room.play(ONE_HAND | {HAND: hand}, 12, right_hand=path(RIGHT, x=lambda t: 0.5 * t))
    assert run.found[HAND]["peak_delay_s"] == pytest.approx(run["lag_m", HAND].max() / 0.5)
    assert run.found[HAND]["delay_p50_s"] == pytest.approx(1 / (np.pi * frequency_hz), rel=0.05)


def test_the_delay_of_a_stuck_hand_is_the_time_since_its_target_left_it(room):
    hand = path(RIGHT, x=keyed((0, 0), (1, 0.4)))
    run = room.play(NO_SNAP | {"obstacles": [wall(0.4)]}, 2.5, right_hand=hand)
    assert run.found[HAND]["peak_delay_s"] == pytest.approx(2.5 - 0.25, abs=1e-4)


def test_a_hand_that_is_flung_off_the_path_has_a_delay_whenever_it_lags(room):
    circle = path(RIGHT, x=lambda t: 0.3 * np.cos(30 * t), y=lambda t: 0.3 * np.sin(30 * t))
    found = room.play(ONE_HAND, 2, right_hand=circle).found[HAND]
    assert found["lag_p50_m"] > 0.02
    assert found["delay_p50_s"] == pytest.approx(2 * np.arcsin(found["lag_p50_m"] / 0.6) / 30, rel=0.02)


def test_the_step_response_is_that_of_full_thrust_and_full_braking_or_of_the_spring(room):
    step = room.play(ONE_HAND, 0.01, rate_hz=5000, right_hand=path(RIGHT)).found[HAND]["step"]
    whole_s = 2 * np.sqrt(0.3 / 225)
    assert step["overshoot"] == 0
    assert step["rise_s"] == pytest.approx(whole_s - 2 * np.sqrt(0.06 / 225), rel=0.005)
    assert step["settling_s"] == pytest.approx(whole_s - np.sqrt(0.012 / 225), rel=0.005)
    spring = {"steering": "spring", "frequency_hz": 2, "zeta": 0.3, "damping": "world"}
    run = room.play(ONE_HAND | {HAND: spring}, 0.01, rate_hz=1000, right_hand=path(RIGHT))
    assert run.found[HAND]["step"]["overshoot"] == pytest.approx(
        np.exp(-0.3 * np.pi / np.sqrt(0.91)), rel=1e-3
    )


def test_the_ledger_books_a_lift_and_a_push(room):
    held = ONE_HAND | {"props": [{"mass_kg": 2, "held_by": HAND}]}
    lift = report("conservation", *room.write(held, 2, right_hand=path(RIGHT, y=keyed((0, 0), (1, 0.5)))))
    assert lift["passed"]
    energy = lift["vr"]["energy_j"]
    assert (energy["actuators"], energy["gravity"]) == pytest.approx((G, -G))
    assert lift["vr"]["momentum_n_s"]["actuators"] == pytest.approx([0, 4 * G, 0], abs=1e-9)

    push = room.play(NO_SNAP | {"obstacles": [wall(0.3)]}, 2, right_hand=path(RIGHT, x=after(0, 0.5)))
    assert push.ledger["momentum_n_s"]["contacts"] == pytest.approx([-180, 0, 0])
    assert push.ledger["supplied_j"] == pytest.approx(0, abs=1e-9)
    assert report("conservation", push.file)["vr"] == push.ledger


def test_a_prop_that_is_wedged_shows_as_penetration(room):
    lid = {"name": "lid", "shape": "plane", "position_m": [0, 0.08, 0], "normal": [0, -1, 0]}
    body = NO_PLAYER | {"props": [{"name": "ball", "position_m": [0, 0.04, 0]}], "obstacles": [FLOOR, lid]}
    found = room.play(body, 0.1).found["ball"]
    assert (found["penetration_m"], found["penetration_into"]) == (pytest.approx(0.02), "floor")
    checks = report("check", *room.write(body, 0.1), status=1)["checks"]
    assert [check["name"] for check in checks if check["status"] == "failed"] == ["ball/penetration_m"]


def test_check_holds_the_hands_to_their_limits(room):
    def failed(*flags, status=1, **scene):
        arguments = room.write({}, 2, scene=scene, **standing(right_hand=swing(0.3, 5)))
        checks = report("check", *arguments, *flags, status=status)["checks"]
        return [check["name"] for check in checks if check["status"] in ("failed", "error")]

    assert failed() == ["right_hand/ghost_share"]
    assert failed("--force", 200, status=0) == []
    limits = {"*_hand": {"ghost_share": None, "delay_p95_s": [None, 0.001]}}
    assert failed(limits=limits) == ["right_hand/delay_p95_s"]
    assert failed("--force", 200, limits={HAND: {"recovery_s": [None, 1]}}) == ["right_hand/recovery_s"]
    assert "left_hand/step_overshoot" in failed("--hand-zeta", 0.2)


@pytest.mark.parametrize(("shift", "status"), [(0, "passed"), (1e-9, "failed")])
def test_every_metric_is_the_figure_that_a_run_gives_and_can_miss(room, shift, status):
    body, hand = ONE_HAND | {"obstacles": [wall(0.4)]}, path(RIGHT, x=keyed((0, 0), (0.5, 0.6), (0.55, -1)))
    found = room.play(body, 1, right_hand=hand).found[HAND]
    found |= {f"step_{key}": value for key, value in found["step"].items()}
    limits = {HAND: {name: [found[name] + shift] * 2 for name in VR_METRICS if name != "unswept_ticks"}}
    limits["vr_body"] = {"unswept_ticks": [shift, shift], "balanced": None}
    arguments = room.write(body, 1, scene={"limits": limits}, right_hand=hand)
    checks = report("check", *arguments, status=int(shift > 0))["checks"]
    assert {check["metric"]: check["status"] for check in checks} == dict.fromkeys(VR_METRICS, status)


def test_tune_finds_the_force_that_a_swing_needs_and_writes_it(room):
    arguments = room.write(ONE_HAND, 1, rate_hz=1000, right_hand=swing(0.3, 5))
    tuned = report("tune", *arguments, "--max-lag", 1e-6, "-o", room.folder / "tuned.json")
    assert (tuned["force_n"], tuned["failing_force_n"]) == (np.ceil(0.4 * 0.3 * (10 * np.pi) ** 2), 118)
    assert not tuned["leaves_out_contacts"]
    assert room.run(room.folder / "tuned.json", *arguments[1:]).found[HAND] == tuned["after"][0]
    assert room.run(*arguments, "--force", 118).found[HAND]["peak_lag_m"] > 1e-6


def test_tune_to_a_percentile_lets_that_share_of_ticks_miss(room):
    arguments = room.write(ONE_HAND, 2, right_hand=path(RIGHT, x=after(0.5, 0.3)))
    tuned = report("tune", *arguments, "--max-lag", 0.01, "--percentile", 95)
    for key, passes in (("force_n", True), ("failing_force_n", False)):
        misses = (room.run(*arguments, "--force", tuned[key])["lag_m", HAND] > 0.01).sum()
        assert (misses <= 9) == passes


def test_tune_does_not_keep_up_by_dropping_the_prop(room):
    arguments = room.write(
        ONE_HAND | {"props": [{"mass_kg": 10, "held_by": HAND}]}, 9, right_hand=path(RIGHT)
    )
    tuned = report("tune", *arguments, "--max-lag", 0.02, "--percentile", 80)
    assert tuned["force_n"] == pytest.approx(10 * G, abs=0.11)


def test_tune_leaves_out_a_contact_and_says_so_and_fails_where_no_budget_will_do(room):
    hand = path(RIGHT, x=keyed((0, 0), (0.5, 0.3), (1, 0)))
    tuned = report(
        "tune", *room.write(ONE_HAND | {"obstacles": [wall(0.4)]}, 1, right_hand=hand), "--max-lag", 0.02
    )
    assert tuned["leaves_out_contacts"]
    assert "left out" in tuned["warnings"][-1]
    slack = ONE_HAND | {HAND: {"steering": "spring", "frequency_hz": 1, "damping": "world"}}
    output = room.folder / "tuned.json"
    done = cli("tune", *room.write(slack, 1, right_hand=hand), "--max-lag", 0.02, "-o", output, status=1)
    assert "No force budget" in done.stdout
    assert not output.exists()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["tune", "vr-body", "--trace", GAIT], "--max-lag"),
        (["tune", "vr-body", "--max-lag", 0.1], "--trace"),
        (["tune", "vr-body", "--trace", GAIT, "--max-lag", 0.1, "--part", "torsoo"], '"torso"'),
        (["tune", "body", "--trace", GAIT, "--max-lag", 0.1], "VR body"),
        (["run", "body", "--ticks", 5, "--force", 5], "no hand"),
        (["run", "vr-body", "--ticks", 5, "--force", 0], "--force"),
        (["run", "vr-body", "--ticks", 5, "--steering", "velocity", "--hand-zeta", 1], "no frequency"),
        (["run", "vr-body", "--ticks", 5, "--substeps", 2], "--rate"),
        *(([probe, "vr-body"], "VR body") for probe in ("ringdown", "deadzone", "response", "rates")),
    ],
)
def test_what_does_not_suit_a_vr_body_is_refused(words, said):
    assert said in refusal(*words)


def test_on_real_play_the_oracle_agrees_and_the_figures_are_those_of_the_rows(room):
    run = room.run("vr-body", "--trace", real_trace("beatsaber_steam.bsor")).verified()
    assert len(run.time) == 27_930
    assert run.events("contact_begin")
    for hand in ("left_hand", HAND):
        assert_as_stored(run, hand)
    assert json.loads(cli("info", run.file, "--json").stdout)["vr"] == run.findings["vr"]
