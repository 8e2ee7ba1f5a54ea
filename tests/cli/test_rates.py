"""`rates`: each setting against a reference."""

import numpy as np
import pytest

import softsim
from support import GAIT, cli, real_trace, refusal, report

TIME_S = np.arange(5761) / 1440
SWAY = {"time_s": TIME_S, "head": np.outer(0.05 * np.sin(2 * np.pi * TIME_S) ** 4, [1, 0.5, 0])}
POINT = {"frequency_hz": 3, "zeta": 0.3, "clamp_units": 40_000}


def test_the_error_is_that_of_the_run_against_the_closed_form():
    scene = {"unit_m": 1e-4, "points": [POINT], "kicks": [{"time_s": 0, "velocity_m_s": [1, 0, 0]}]}
    result = softsim.rates(scene, ticks=120, rates_hz=[50, 90], substeps=[1, 2])
    turn = 6 * np.pi * np.sqrt(1 - 0.09)
    for setting in result.settings:
        run = softsim.run(
            scene, ticks=int(2 * setting.rate_hz), rate_hz=setting.rate_hz, substeps=setting.substeps
        )
        found = run.points.position_m[:, 0, 0]
        error = (found - np.exp(-1.8 * np.pi * run.time) * np.sin(turn * run.time) / turn)[1:]
        assert setting.rms_error_m == pytest.approx(np.sqrt(np.mean(error**2)), rel=1e-6)
        assert setting.peak_error_m == pytest.approx(np.abs(error).max(), rel=1e-6)
        assert setting.peak_acceleration_m_s2 == pytest.approx(
            np.abs(np.diff(found, 2)).max() * setting.rate_hz**2
        )
        assert setting.points[0].delivered.measured.zeta == run.ringdown["point0"]["y"].measured.zeta
        assert setting.cost_ns > 0


@pytest.mark.parametrize(("solver", "least", "most"), [("q8", 0.8, 1.2), ("matched", 2.5, 4.5)])
def test_the_observed_order_is_the_integrators(solver, least, most):
    scene = {"unit_m": 1e-4, "points": [POINT]}
    result = softsim.rates(scene, SWAY, solver=solver, rates_hz=[30, 60, 120], substeps=1)
    assert least < result.order_by_substeps[0].order < most
    assert [each.order for each in result.order_by_rate] == [None] * 3


def test_it_names_the_cheapest_setting_within_the_tolerance_or_exits_1():
    words = ["rates", "body", "--solver", "matched", "--trace", GAIT]
    found = report(*words, "--tolerance", 0.06)
    assert len(found["settings"]) == 40
    within = [each for each in found["settings"] if each["error_share"] <= 0.06]
    assert 0 < len(within) < 40
    assert found["settings"][found["cheapest"]]["substeps_per_s"] == min(
        each["substeps_per_s"] for each in within
    )
    assert [each for each in found["settings"] if each["within"]] == within
    assert (
        "No setting is within 1e-05 mm" in cli(*words, "--rates", 60, "--tolerance-m", 1e-8, status=1).stdout
    )


def test_the_games_body_rings_faster_as_the_rate_rises_and_is_told_how_to_carry_it():
    result = softsim.rates("body", GAIT, part="hair", rates_hz=[60, 120], substeps=1)
    slow, fast = (each.points[0].delivered.measured.natural_hz for each in result.settings)
    assert fast == pytest.approx(2 * slow)
    assert "tune --to-rate" in result.warnings[-1]
    assert not result


def test_a_kick_keeps_its_time_and_its_speed_at_every_rate():
    scene = {
        "points": [{"solver": "matched", "frequency_hz": 3, "zeta": 0.3}],
        "kicks": [{"tick": 31, "velocity_q8": [100, 0, 0]}],
    }
    result = softsim.rates(scene, ticks=120, rates_hz=[30, 144], substeps=1)
    assert max(each.error_share for each in result.settings) < 1e-9


def test_a_kick_between_two_ticks_is_named_as_the_cause_of_its_error_and_gives_no_order():
    scene = {
        "points": [{"solver": "matched", "frequency_hz": 3, "zeta": 0.3}],
        "kicks": [{"time_s": 0.5, "velocity_m_s": [1, 0, 0]}],
    }
    result = softsim.rates(scene, ticks=90, rates_hz=[30, 45, 60], substeps=1)
    assert [each.kick_shift_s for each in result.settings] == pytest.approx([0, 1 / 90, 0])
    assert "at 45 Hz a kick falls between two ticks, and comes up to 11 ms early" in result.warnings[-1]
    assert result.order_by_substeps[0].order is None


def test_a_setting_that_the_solver_refuses_is_a_row_and_not_the_end():
    scene = {"unit_m": 1e-6, "points": [POINT], "kicks": [{"time_s": 0, "velocity_m_s": [900, 0, 0]}]}
    slow, fast = softsim.rates(scene, ticks=60, rates_hz=[30, 240], substeps=1).settings
    assert (slow.status, slow.error_share, slow.within, fast.status) == ("refused", None, False, "ok")
    assert "tick 1" in slow.refusal


def test_on_a_real_recording_the_matched_body_is_within_5_percent_from_45_hz():
    result = softsim.rates("body", real_trace("beatsaber_steam.bsor"), solver="matched", to_s=60, substeps=1)
    assert (result.best.rate_hz, result.best.substeps) == (45, 1)
    assert {round(each.points[0].delivered.measured.natural_hz, 6) for each in result.settings} == {4.221}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--ticks", 60], "nothing moves"),
        (["--rates", "60,fast"], '"fast" is not a number'),
        (["--rates", 0], "--rates: 0 is out of range"),
        (["--substeps", 65], "--substeps: 65 is out of range"),
        (["--tolerance", 0.1, "--tolerance-m", 0.1], "Give one"),
        (["--part", "tail"], 'there is no point "tail"'),
    ],
)
def test_bad_options_are_refused_by_their_cause(words, cause):
    assert cause in refusal("rates", "body", *words)
