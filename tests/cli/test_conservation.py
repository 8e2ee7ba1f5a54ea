"""The ledgers and the laws. tests/lib/laws_test.cpp shows that each law can fail."""

import h5py
import numpy as np
import pytest

import softsim
from softsim_oracle.hashes import fnv1a, word_bytes
from support import GAIT, cli, refusal, repair_content_hash, report, write_csv, write_json


def test_conservation_is_the_same_from_a_scene_a_run_and_a_thinned_run(run_file, tmp_path):
    cli("run", "body", "--trace", GAIT, "--every", 9, "-o", tmp_path / "thin.h5")
    results = [
        report("conservation", *target)
        for target in (["body", "--trace", GAIT], [run_file], [tmp_path / "thin.h5"])
    ]
    assert [result["trajectory"] for result in results] == ["simulated", "stored", "replayed"]
    assert results[0]["points"] == results[1]["points"] == results[2]["points"]
    assert results[0]["closes"]
    chest = results[0]["points"][1]
    assert np.sum(list(chest["momentum_q8"].values()), axis=0).tolist() == chest["momentum_change_q8"]
    assert all(
        chest["energy_q8"][term] != 0 for term in ("anchor", "damping", "rounding", "clamp", "snap", "branch")
    )


def test_a_kicks_energy_goes_to_the_damper(tmp_path):
    scene = {
        "points": [{"k": 200, "c": 60, "clamp_units": 100000}],
        "kicks": [{"tick": 2, "velocity_q8": [10**6, 0, 0]}],
    }
    (ledger,) = report("conservation", write_json(tmp_path / "scene.json", scene), "--ticks", 2000)["points"]
    assert ledger["momentum_q8"]["kicks"] == [10**6, 0, 0]
    assert ledger["energy_q8"]["kicks"] == (1 - 60 / 2048) * 1e12
    assert ledger["energy_q8"]["damping"] == pytest.approx(-ledger["energy_q8"]["kicks"], rel=1e-4)
    assert ledger["energy_change_q8"] == 0


@pytest.mark.parametrize(
    ("name", "field", "tick"), [("position_q8", "offset_q8", 200), ("velocity_q8", "velocity_q8", 0)]
)
def test_one_altered_word_opens_a_ledger(name, field, tick, run_file):
    with h5py.File(run_file, "r+") as file:
        file["points"][name][tick, 3, 2] += 1
    points = report("conservation", run_file, status=1)["points"]
    assert [point["closes"] for point in points] == [True, True, True, False, True, True]
    assert {"tick": tick, "field": field, "axis": "z"}.items() <= points[3]["first_imbalance"].items()
    assert f"belly first fails at tick {tick}" in cli("conservation", run_file, status=1).stdout


def test_conservation_says_when_it_makes_up_the_drive():
    assert "synthetic" in cli("conservation", "body").stdout.splitlines()[0]


def test_a_stored_run_takes_no_scene_options(run_file):
    assert "its own scene" in refusal("conservation", run_file, "--no-snap")


@pytest.mark.parametrize("tick", [0, 200, 360])
def test_a_position_altered_by_one_q8_fails_though_every_hash_is_repaired(tick, run_file):
    def state_hash(points):
        words = np.hstack([points["position_q8"][tick], points["velocity_q8"][tick]]).ravel().tolist()
        return fnv1a(word_bytes([tick, *words]))

    with h5py.File(run_file, "r+") as file:
        assert file["hash"][tick] == state_hash(file["points"])
        file["points/position_q8"][tick, 0, 1] += 1
        file["points/position_m"][tick, 0, 1] += 1 / 256 / 64
        file["hash"][tick] = file["input/state_hash"][tick] = state_hash(file["points"])
    repair_content_hash(run_file)
    cli("info", run_file)
    result = report("conservation", run_file, status=1)
    first = result["points"][0]["first_imbalance"]
    assert (result["passed"], first["tick"], first["found"] - first["expected"]) == (False, tick, 1)


def test_a_trajectory_that_balances_but_is_not_of_its_input_fails(run_file):
    with h5py.File(run_file, "r+") as file:
        for name in ("anchor_q8", "position_q8"):
            file["points"][name][:, 0, 1] += 1
    repair_content_hash(run_file)
    assert "tick 0" in refusal("conservation", run_file, status=1)


def test_the_body_obeys_the_laws_and_comes_near_the_bound_on_rounding():
    result = report("conservation", "body")
    assert (result["passed"], result["holds"]) == (True, True)
    assert all(point["invariance"]["holds"] for point in result["points"])
    hair, chest = (plant["passivity"] for plant in result["plants"][:2])
    assert hair["bound_q8"] == pytest.approx(2046**2 / 60 / 2048)
    assert 0.9 * hair["bound_q8"] < hair["gain_q8"] <= hair["bound_q8"]
    assert hair["branch_gain_q8"] == 0
    assert chest["branch_gain_q8"] > 100 * chest["bound_q8"]
    assert all(0 < plant["undamped"]["drift"] < plant["undamped"]["bound"] for plant in result["plants"])


def test_an_unstable_spring_closes_its_ledgers_and_still_fails(tmp_path):
    scene = write_json(tmp_path / "scene.json", {"points": [{"k": 3600, "c": 1000}]})
    result = report("conservation", scene, status=1)
    assert (result["closes"], result["holds"]) == (True, False)
    assert "is unstable" in cli("conservation", scene, status=1).stdout


def test_the_textbook_energy_rises_where_the_integrators_own_falls(tmp_path):
    scene = {
        "points": [{"k": 200, "c": 60, "clamp_units": 100000}],
        "kicks": [{"tick": 1, "velocity_q8": [10**6, 0, 0]}],
    }
    cli("run", write_json(tmp_path / "scene.json", scene), "--ticks", 60, "-o", tmp_path / "run.h5")
    with h5py.File(tmp_path / "run.h5") as file:
        x, v = (file["points"][name][1:, 0, 0].astype(float) for name in ("position_q8", "velocity_q8"))
    k, c = 200 / 1024, 60 / 1024
    own = (1 - c / 2) * v**2 + k * x**2 - k * x * v
    assert np.diff(v**2 + k * x**2).max() > 0.05 * own[0]
    assert np.diff(own) == pytest.approx(-c / 2 * (v[1:] + v[:-1]) ** 2, abs=1e-5 * own[0])
    (ledger,) = report("conservation", tmp_path / "run.h5")["points"]
    assert ledger["energy_change_q8"] == pytest.approx(own[-1], rel=1e-12)


def test_the_chest_trails_a_walk_and_sits_on_its_clamp_in_a_run_while_hair_leads():
    hair, chest = (
        {lag["speed_m_s"]: lag for lag in plant["lag"] if lag["axis"] == "z"}
        for plant in report("conservation", "body", "--ticks", 1)["plants"][:2]
    )
    assert chest[1.4]["measured_m"] == pytest.approx(0.018, abs=0.0006)
    assert (chest[3]["measured_m"], chest[3]["clamp_share"]) == (2 / 64, 1)
    assert hair[1.4]["measured_m"] == pytest.approx(1.4 / 60 * (60 / 200 - 1), rel=0.005)


def test_the_lag_is_as_predicted_at_any_speed_clear_of_the_clamp():
    for plant in report("conservation", "body", "--ticks", 1, "--speed", 0.5)["plants"]:
        assert [lag["axis"] for lag in plant["lag"]] == ["x", "y", "z"]
        for lag in plant["lag"]:
            assert lag["measured_m"] == pytest.approx(lag["predicted_m"], abs=0.0003)


def test_a_whole_run_is_the_same_far_away_and_in_a_mirror(tmp_path):
    def offsets(sign, shift_m):
        path_m = np.cumsum(np.random.default_rng(1).integers(-200, 201, (300, 3)), axis=0) / 256 / 64
        trace = write_csv(tmp_path / "path.csv", np.arange(300) / 64, root=path_m * sign + shift_m)
        return softsim.run("body", trace=trace, rate_hz=64, units="m").points.offset_q8

    assert np.abs(offsets(1, 0)).max() > 500
    assert np.array_equal(offsets(1, [50000, -300, 7]), offsets(1, 0))
    assert np.array_equal(offsets([-1, 1, -1], 0), offsets(1, 0) * [-1, 1, -1])
