"""A figure that is true, and would be taken for more than it is, comes with what it leaves out."""

import numpy as np
import pytest

from support import cli, real_trace, report, write_csv, write_json

TIME_S = np.arange(1000) / 100


def warnings_of_decay(values, folder, *options):
    noise = np.random.default_rng(0).normal(0, 1e-3, len(values))
    np.savetxt(
        folder / "decay.csv", np.c_[TIME_S, values + noise], delimiter=",", header="time_s,x", comments=""
    )
    return " ".join(report("ringdown", "--signal", folder / "decay.csv", *options)["warnings"])


def test_a_linear_decay_raises_no_doubt(tmp_path):
    assert warnings_of_decay(np.exp(-TIME_S) * np.cos(30 * TIME_S), tmp_path) == ""


def test_a_decay_that_ends_in_a_limit_cycle_does_not_settle(tmp_path):
    scene = {
        "points": [{"k": 300, "c": 80, "clamp_units": 2}],
        "kicks": [{"tick": 1, "velocity_q8": [0, 200, 0]}],
    }
    cli("run", write_json(tmp_path / "scene.json", scene), "--ticks", 600, "-o", tmp_path / "run.h5")
    cli("export", tmp_path / "run.h5", "-o", tmp_path / "run.csv")
    result = report(
        "ringdown", "--signal", tmp_path / "run.csv", "--column", "offset_q8_y", "--time-column", "time_s"
    )
    assert "does not settle as the fit says" in " ".join(result["warnings"])


def test_a_damping_that_changes_is_not_hidden_by_the_interval_of_its_mean(tmp_path):
    values = np.exp(-0.3 * TIME_S - 0.01 * TIME_S**2) * np.cos(30 * TIME_S)
    assert "two of the modes overlap" in warnings_of_decay(values, tmp_path)
    assert "ζ goes from 0.01" in warnings_of_decay(values, tmp_path, "--modes", 1)


def hands(folder, jump_m):
    """They sway gently, but for one frame at 2 s."""
    time_s = np.arange(361) / 90
    sway = np.outer(0.05 * np.sin(3 * time_s) + jump_m * (np.arange(361) == 180), [0, 0, 1])
    places = {"head": [0, 1.6, 0], "left_hand": [-0.3, 1.2, -0.4], "right_hand": [0.3, 1.2, -0.4]}
    poses = {
        name: np.c_[place + sway * (name != "head"), np.tile([0, 0, 0, 1], (361, 1))]
        for name, place in places.items()
    }
    return write_csv(folder / "take.csv", time_s, **poses)


def test_tune_says_when_a_few_ticks_decide_a_budget(tmp_path):
    tune = ("tune", "vr-body", "--trace", hands(tmp_path, 0.1), "--max-lag", 0.02)
    assert "first fails at 2.0" in " ".join(report(*tune)["warnings"])
    assert "first fails" not in " ".join(report(*tune, "--percentile", 95)["warnings"])


def test_the_lag_after_a_drop_is_of_an_empty_hand():
    sabres = ("run", "vr-sabres", "--trace", real_trace("beatsaber_steam.bsor"), "--to", 10)
    assert "right_hand drops right_sabre at 5.01 s of 10.00" in cli(*sabres).stderr
    assert "drops" not in cli(*sabres, "--force", 400).stderr


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_recording_with_no_hands_says_nothing_of_them(command, tmp_path):
    trace = write_csv(tmp_path / "head.csv", TIME_S, head=np.tile([0, 1.6, 0, 0, 0, 0, 1], (1000, 1)))
    assert "the recording has no hands" in cli(command, "vr-body", "--trace", trace).stderr


def test_conservation_says_that_it_leaves_chains_out(tmp_path):
    scene = {
        "points": [{"k": 200, "c": 60}],
        "chains": [{"bones_m": [[0, -0.1, 0]], "frequency_hz": 3, "zeta": 0.3}],
    }
    assert "a chain has no ledger" in cli("conservation", write_json(tmp_path / "scene.json", scene)).stderr


def test_diff_shows_the_whole_of_the_first_row_that_differs(tmp_path):
    (tmp_path / "a.csv").write_text("tick,px,py,pz,vx,vy,vz\n1,5,6,7,1,2,3\n2,6,8,10,0,2,3\n")
    (tmp_path / "b.csv").write_text("tick,px,py,pz,vx,vy,vz\n1,5,6,7,1,2,3\n2,7,8,10,12,2,3\n")
    rows = [
        line.split() for line in cli("diff", "a.csv", "b.csv", cwd=tmp_path, status=1).stdout.splitlines()
    ]
    assert ["velocity_q8", "0,", "2,", "3", "12,", "2,", "3"] in rows
