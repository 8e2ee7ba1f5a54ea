"""`tune`: from each kind of target to a spring, which the other probes then confirm."""

import json

import numpy as np
import pytest
from scipy.signal import lsim
from scipy.spatial.transform import Rotation

import softsim
from support import GAIT, cli, oracle, real_trace, refusal, report


def measured(result):
    return softsim.ringdown(result.scene).measured


def test_it_finds_a_skirt_that_rests_within_3_percent_of_the_present_one(tmp_path):
    path = tmp_path / "skirt.json"
    found = report("tune", "--preset", "skirt", "-o", path)
    assert (found["before"]["verdict"], found["after"]["verdict"]) == ("cycles", "rests")
    assert "the damping gave way" in found["warnings"][0]
    was, now = (
        report("ringdown", *plant)["measured"]["natural_hz"] for plant in (["--preset", "skirt"], [path])
    )
    assert now == pytest.approx(was, rel=0.03)
    cli("deadzone", path, "--no-timing")
    point = found["point"]
    oracle("deadzone", "--k", point["k"], "--c", point["c"], "--clamp", 1)


def test_a_stated_damping_does_not_give_way_and_then_nothing_is_written(tmp_path):
    done = cli("tune", "--preset", "skirt", "--zeta-tolerance", 0.1, "-o", tmp_path / "skirt.json", status=1)
    assert "Outside the target" in done.stdout
    assert list(tmp_path.iterdir()) == []
    assert softsim.tune(preset="skirt", zeta_tolerance=0.1, rounding="away").point["k"] == 300


def test_the_fragment_pastes_into_a_scene():
    fragment = cli("tune", "--frequency", 4.5, "--zeta", 0.4, "--rate", 90).stdout.splitlines()[-1]
    run = softsim.run({"rate_hz": 90, "points": [json.loads(fragment)]}, GAIT)
    assert run.ringdown["tuned"]["y"].predicted.natural_hz == pytest.approx(4.5, rel=0.005)
    assert run.deadzone["tuned"].rests


@pytest.mark.parametrize("seed", range(6))
def test_whatever_it_returns_is_stable_rests_and_has_the_error_that_it_reports(seed):
    numbers = np.random.default_rng(seed)
    hz, zeta = numbers.uniform(2, 20), numbers.uniform(0.02, 0.7)
    result = softsim.tune(frequency_hz=hz, zeta=zeta, clamp_units=2, substeps=1 + seed % 2)
    assert softsim.deadzone(result.scene, timing=False).rests
    branch, mode = result.branches[1], softsim.ringdown(result.scene).predicted
    assert branch.predicted.frequency_error == pytest.approx(mode.natural_hz / hz - 1)
    assert branch.predicted.zeta_error == pytest.approx(mode.zeta / zeta - 1)
    assert result.passed == (abs(mode.natural_hz / hz - 1) <= 0.03 and abs(mode.zeta / zeta - 1) <= 0.1)


def test_no_nearer_pair_of_integers_is_passed_over():
    result = softsim.tune(frequency_hz=4, zeta=0.48)
    k, c = result.point["k"], result.point["c"]
    near = softsim.sweep("ringdown", k=range(k - 4, k + 5), c=range(c - 6, c + 7))
    distance = np.hypot((near.predicted_natural_hz / 4 - 1) / 0.03, (near.predicted_zeta / 0.48 - 1) / 0.1)
    assert distance.sel(k=k, c=c) == distance.min()


def test_a_safe_plant_is_its_own_nearest_and_an_unstable_one_gets_a_safe_one():
    assert softsim.tune(preset="chest").after.plant == softsim.ringdown(preset="chest").plant
    result = softsim.tune(k=3600, c=1000)
    assert (result.before.verdict, result.after.verdict) == ("unstable", "rests")


def test_it_carries_each_branch_to_another_rate():
    result = softsim.tune(preset="chest", to_rate_hz=90)
    assert result.scene["rate_hz"] == 90
    for axis in "xyz":
        was, now = (
            softsim.ringdown(**plant, axis=axis).predicted
            for plant in ({"preset": "chest"}, {"scene": result.scene})
        )
        assert (now.natural_hz, now.zeta) == pytest.approx((was.natural_hz, was.zeta), rel=0.01)


def test_a_q8_plant_becomes_the_matched_one_that_it_really_is():
    result, was = softsim.tune(preset="belly", solver="matched"), softsim.ringdown(preset="belly").predicted
    assert (measured(result).natural_hz, measured(result).zeta) == pytest.approx(
        (was.natural_hz, was.zeta), rel=1e-5
    )
    assert result.point["clamp_m"] == 2 / 64


def test_air_drag_counts_toward_the_damping_of_a_matched_spring():
    asked = {"frequency_hz": 4, "zeta": 0.3, "solver": "matched"}
    result = softsim.tune(**asked, air_drag_per_s=5)
    assert result
    assert result.point["zeta"] == pytest.approx(0.3 - 5 / (16 * np.pi), rel=1e-5)
    assert softsim.ringdown(result.scene).measured.zeta == pytest.approx(0.3, rel=1e-5)
    again = softsim.tune(result.scene)
    assert (again.point, again.warnings) == (result.point, ())
    assert not softsim.tune(**asked, air_drag_per_s=50)


def test_a_band_or_a_range_is_met_in_its_middle():
    assert softsim.tune(band="soft_tissue", solver="matched").point == {
        "name": "tuned",
        "solver": "matched",
        "frequency_hz": 4.6,
        "zeta": 0.475,
    }
    mode = measured(softsim.tune(frequency_hz=(6, 7), zeta=(0.2, 0.3)))
    assert 6 < mode.natural_hz < 7
    assert 0.2 < mode.zeta < 0.3


def test_a_measured_decay_is_matched_at_the_rate_asked(tmp_path):
    time_s = np.arange(400) / 100
    np.savetxt(
        tmp_path / "decay.csv",
        np.c_[time_s, np.exp(-5 * time_s) * np.cos(20 * time_s)],
        delimiter=",",
        header="time_s,angle",
        comments="",
    )
    found = report("tune", "--signal", tmp_path / "decay.csv", "--rate", 90)
    mode = found["branches"][0]["predicted"]
    assert found["rate_hz"] == 90
    assert (mode["natural_hz"], mode["zeta"]) == pytest.approx(
        (np.hypot(5, 20) / (2 * np.pi), 5 / np.hypot(5, 20)), rel=0.01
    )


def test_a_real_decay_is_matched():
    signal = real_trace("ringdown_wheel_torsion.csv")
    result, was = softsim.tune(signal=signal, solver="matched"), softsim.ringdown(signal=signal).measured
    assert (measured(result).natural_hz, measured(result).zeta) == pytest.approx(
        (was.natural_hz, was.zeta), rel=1e-5
    )


def marker_trace(hz, zeta, noise_m):
    """A head that sways and turns, and a marker that SciPy hangs from it, seen at 120 Hz."""
    numbers, time_s = np.random.default_rng(3), np.arange(14400) / 1200

    def wander(size):
        waves = numbers.uniform(0.5, 6, (12, 3))
        return size * (
            np.sin(2 * np.pi * waves * time_s[:, None, None] + numbers.uniform(0, 7, (12, 3))) / waves
        ).sum(axis=1)

    place, turn = wander(0.004), Rotation.from_rotvec(wander(0.05))
    anchor, omega = place + turn.apply([0.02, -0.05, 0.15]), 2 * np.pi * hz
    mass = ([2 * zeta * omega, omega**2], [1, 2 * zeta * omega, omega**2])
    marker = np.column_stack([lsim(mass, each - each[0], time_s)[1] + each[0] for each in anchor.T])
    marker += numbers.normal(0, noise_m, marker.shape)
    return {"time_s": time_s[::10], "head": np.c_[place, turn.as_quat()][::10], "tail": marker[::10]}


@pytest.mark.parametrize(("hz", "zeta"), [(2.2, 0.15), (4.5, 0.5), (8, 0.08)])
def test_a_marker_beside_its_anchor_gives_its_spring_and_where_it_hangs(hz, zeta):
    result = softsim.tune(trace=marker_trace(hz, zeta, 2e-4), marker="tail", follow="head", solver="matched")
    assert result.point["frequency_hz"] == pytest.approx(hz, rel=0.01)
    assert result.point["zeta"] == pytest.approx(zeta, rel=0.05)
    assert result.point["offset_m"] == pytest.approx([0.02, -0.05, 0.15], abs=0.002)
    assert result.point["follow"] == "head"


def test_a_marker_that_is_no_spring_is_refused():
    rigid = marker_trace(2000, 1, 2e-4)
    for trace, marker in ((rigid, "tail"), (rigid, "head"), (GAIT, "left_hand")):
        with pytest.raises(softsim.InputError, match="does not move as a mass on a spring"):
            softsim.tune(trace=trace, marker=marker, follow="head")


def test_a_real_hand_is_no_spring_from_the_head():
    with pytest.raises(softsim.InputError, match="does not move as a mass on a spring"):
        softsim.tune(
            trace=real_trace("beatsaber_steam.bsor"), marker="left_hand", follow="head", from_s=10, to_s=40
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "there is no whole target"),
        (["--frequency", 4], "there is no whole target"),
        (["--frequency", "5:4", "--zeta", 0.3], "LOW:HIGH"),
        (["--frequency", 4, "--zeta", -1], "--zeta: -1 is out of range"),
        (["--band", "hair"], 'there is no band "hair"'),
        (["--preset", "hair", "--trace", GAIT], "more than one way"),
        (["--trace", GAIT, "--marker", "head"], "--follow"),
        (["--trace", GAIT, "--marker", "haed", "--follow", "hips"], 'Did you mean "head"?'),
        (["--k", 0, "--c", 60], "no spring"),
        (["--preset", "hair", "--substeps", "adaptive"], "Give a fixed count"),
        (["suspension", "--part", "rear_left", "--solver", "q8"], "q8 has neither"),
    ],
)
def test_a_bad_target_is_refused_by_its_cause(words, cause):
    assert cause in refusal("tune", *words)
