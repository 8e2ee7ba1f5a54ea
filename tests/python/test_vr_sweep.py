"""Sweeps of a VR body: each cell is what a run of it gives."""

import csv

import numpy as np
import pytest

import softsim
from support import cli, refusal, report, same_bits, write_csv
from vr_rigs import LEFT, NO_PLAYER, RIGHT, SABRE, path, standing, wall

TIME = np.arange(181) / 90
WAVING = standing(
    left_hand=path(LEFT, y=lambda t: 0.1 * np.sin(20 * t)),
    right_hand=path(RIGHT, x=lambda t: 0.3 * np.sin(15 * t)),
)
TRACKS = {name: poses(TIME) for name, poses in WAVING.items()}
TAKE = {"time_s": TIME, **TRACKS}
BODIES = ["left_hand", "right_hand", "torso"]


def assert_is_run(cell, run):
    assert cell.closes == run.vr.ledger.closes
    assert cell.unswept_ticks == run.vr.unswept_ticks
    for body in run.vr.steered:
        for name, values in cell.data_vars.items():
            if "body" in values.dims:
                found = getattr(body.step, name[5:]) if name.startswith("step_") else getattr(body, name)
                assert same_bits(values.sel(body=body.name), np.nan if found is None else found), name


@pytest.fixture
def words(tmp_path):
    take = write_csv(tmp_path / "take.csv", TIME, **TRACKS)
    return ["sweep", "lag", "vr-body", "--trace", take, "--units", "m", "--axes", "openxr"]


@pytest.mark.filterwarnings("ignore::softsim.SoftsimWarning")
@pytest.mark.parametrize(
    "axes",
    [
        {"force_n": [15, 90], "steering": ["velocity", "spring"], "rate_hz": [72, 90]},
        {"hand_frequency_hz": [3, 9], "hand_zeta": [0.5, 1], "torque_n_m": [0.5, 9]},
    ],
)
def test_each_cell_is_what_a_run_gives(axes):
    scene = {"rate_hz": 90, "vr_body": {"props": [SABRE], "obstacles": [wall(0.5)]}}
    grid = softsim.sweep("lag", scene, TAKE, **axes)
    assert grid.lag_p99_m.dims == (*axes, "body")
    assert grid.body.values.tolist() == BODIES
    assert (grid.peak_force_n.units, grid.peak_torque_n_m.units) == ("N", "N m")
    for index in np.ndindex(grid.error.shape):
        values = {name: axes[name][at] for name, at in zip(axes, index, strict=True)}
        assert_is_run(grid.sel(values), softsim.run(scene, TAKE, **values))


def test_a_path_sets_both_hands_or_one_part():
    vary = {"vr_body.hands.mass_kg": [0.4, 2], "vr_body.torso.force_n": [10, 2400]}
    cell = softsim.sweep("lag", trace=TAKE, force_n=60, vary=vary).sel(dict(zip(vary, (2, 10), strict=True)))
    body = {"hands": {"mass_kg": 2, "force_n": 60}, "torso": {"force_n": 10}}
    assert_is_run(cell, softsim.run({"rate_hz": 90, "vr_body": body}, TAKE))
    assert cell["vr_body.hands.mass_kg"].units == "kg"


def test_a_hand_that_a_recording_lacks_has_no_figures():
    one_handed = softsim.Trace({key: TAKE[key] for key in TAKE if key != "left_hand"}, name="one")
    grid = softsim.sweep("lag", trace=[TAKE, one_handed], force_n=[15, 90])
    assert grid.peak_lag_m.sel(trace="one", body="left_hand").isnull().all()
    assert_is_run(grid.sel(trace="one", force_n=15), softsim.run("vr-body", one_handed, force_n=15))


def test_points_on_a_hand_feel_its_budget():
    scene = {"rate_hz": 90, "vr_body": {}, "points": [{"follow": "right_hand", "k": 200, "c": 60}]}
    grid = softsim.sweep("run", scene, TAKE, force_n=[15, 90], k=[100, 200])
    for force_n in (15, 90):
        run, cell = softsim.run(scene, TAKE, force_n=force_n), grid.sel(force_n=force_n, k=200)
        assert cell.final_hash == run.hash[-1]
        assert cell.rms_offset_m == next(iter(run.summary.values())).rms_offset_m


def test_a_check_is_swept_over_budgets():
    grid = softsim.sweep("check", "vr-body", TAKE, force_n=[5, 900])
    alone = [softsim.check("vr-body", TAKE, force_n=force_n).passed for force_n in (5, 900)]
    assert grid.passed.values.tolist() == alone == [False, True]


@pytest.mark.parametrize(
    ("probe", "scene", "parameters", "message"),
    [
        ("run", "vr-body", {"force_n": [1, 2]}, "only a VR body.*sweep lag"),
        ("ringdown", "vr-body", {}, "only a VR body.*sweep lag"),
        ("lag", "body", {}, "the scene has none"),
        ("lag", {"vr_body": NO_PLAYER | {"props": [{}]}}, {}, "the scene has none"),
        ("lag", None, {"k": [1, 2]}, "no parameter 'k'"),
        ("lag", None, {"force_n": [1, 2], "vr_body.left_hand.force_n": 5}, "force_n sets that too"),
        ("lag", None, {"hand_zeta": 1, "vr_body.hands.steering": "velocity"}, "hand_zeta sets that too"),
        ("lag", None, {"snap": False, "vr_body.torso.snap_m": [1, 2]}, "snap sets that too"),
        ("lag", None, {"vr_body.hands.mass_kg": [1, 2], "vr_body.left_hand.mass_kg": 5}, "sets that too"),
        ("lag", None, {"vr_body.hands.mas_kg": [1, 2]}, "mass_kg"),
    ],
)
def test_a_sweep_that_could_mislead_is_refused(probe, scene, parameters, message):
    with pytest.raises(softsim.InputError, match=message):
        softsim.sweep(probe, scene, vary=parameters)


def test_the_command_prints_each_budgets_lag_and_writes_its_files(words, tmp_path):
    files = ["-o", tmp_path / "lag.nc", "--csv", tmp_path / "lag.csv", "--plot", tmp_path / "lag.svg"]
    lines = cli(*words, "--force", "20:40:10", *files).stdout.splitlines()
    assert lines[0] == "lag in 3 cells, over force_n (3), body (3)"
    hand = softsim.run("vr-body", TAKE, force_n=20).vr.body("right_hand")
    row = next(line.split() for line in lines if "right_hand" in line)
    figures = (hand.lag_p95_m, hand.lag_p99_m, hand.peak_lag_m, hand.delay_p99_s)
    assert row[:6] == ["right_hand", "20", *(f"{1000 * each:.1f}" for each in figures)]
    assert next(line.split()[1] for line in lines if "torso" in line) == "any"
    with open(tmp_path / "lag.csv", encoding="utf-8-sig") as file:
        rows = {(row["force_n"], row["body"]): row for row in csv.DictReader(file)}
    assert (len(rows), float(rows["20.0", "right_hand"]["peak_lag_m"])) == (9, hand.peak_lag_m)
    assert softsim.open_sweep(tmp_path / "lag.nc").peak_lag_m[0, 1] == hand.peak_lag_m
    assert "lag_p99_m" in (tmp_path / "lag.svg").read_text()
    assert report(*words, "--force", "20:40:10")["metrics"]["peak_lag_m"]["greatest"] == hand.peak_lag_m
    assert "40 of 61 cells" in cli(*words, "--force", "20:80").stdout
    lines = cli("sweep", "lag", "--vary", "vr_body.hands.mass_kg=1,2").stdout
    assert "on the synthetic trace" in lines
    assert "sweep lag" in refusal("sweep", "run", *words[2:], "--force", "20,30")


def test_a_stopped_sweep_goes_on_from_its_file(tmp_path):
    take, late = write_csv(tmp_path / "a.csv", TIME, **TRACKS), tmp_path / "b.csv"
    arguments = {"trace": [take, late], "force_n": [15, 90], "units": "m", "axes": "openxr"}
    with pytest.warns(softsim.SoftsimWarning):
        softsim.sweep("lag", output=tmp_path / "lag.nc", **arguments)
    write_csv(late, 2 * TIME, **TRACKS)
    resumed = softsim.sweep("lag", output=tmp_path / "lag.nc", **arguments)
    assert resumed.identical(softsim.sweep("lag", **arguments))
    assert softsim.open_sweep(tmp_path / "lag.nc").peak_lag_m.equals(resumed.peak_lag_m)
