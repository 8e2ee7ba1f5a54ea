"""The three probes. Figures with no other source are those measured on the game's own arithmetic."""

import h5py
import numpy as np
import pytest
from scipy.optimize import curve_fit

from support import GAIT, cli, dataset, refusal, report, write_json


@pytest.mark.parametrize(
    ("preset", "predicted", "measured"),
    [
        ("hair", (4.321, 4.311, 0.0667), (4.30, 0.062)),
        ("skirt", (5.344, 5.329, 0.0727), (5.32, 0.070)),
        ("belly", (4.555, 3.845, 0.536), (4.51, 0.52)),
        ("thigh", (5.390, 4.511, 0.547), (5.31, 0.55)),
    ],
)
def test_ringdown_finds_what_the_body_delivers(preset, predicted, measured):
    result = report("ringdown", "--preset", preset)
    assert list(result["predicted"].values()) == pytest.approx(predicted, abs=5e-4)
    assert result["measured"]["natural_hz"] == pytest.approx(measured[0], rel=0.005)
    assert result["measured"]["zeta"] == pytest.approx(measured[1], rel=0.02)
    assert ("requested" in result) == (preset != "skirt")


@pytest.mark.parametrize(("amplitude", "natural_hz", "zeta"), [(100, 4.17, 0.033), (50, 4.15, 0.020)])
def test_a_small_swing_of_hair_gets_less_damping(amplitude, natural_hz, zeta):
    measured = report("ringdown", "--preset", "hair", "--amplitude", amplitude)["measured"]
    assert measured["natural_hz"] == pytest.approx(natural_hz, abs=0.015)
    assert measured["zeta"] == pytest.approx(zeta, abs=0.004)


@pytest.mark.parametrize("preset", ["hair", "belly"])
def test_scipy_fits_the_same_motion_alike(preset):
    result = report("ringdown", "--preset", preset)
    motion = np.array(result["branches"][0]["offset_q8"], dtype=float)

    def model(t, a, b, hz, zeta):
        turn = 2 * np.pi * hz * np.sqrt(1 - zeta**2) * t
        return np.exp(-2 * np.pi * hz * zeta * t) * (a * np.cos(turn) + b * np.sin(turn))

    start = [motion[0], 0, result["predicted"]["natural_hz"], result["predicted"]["zeta"]]
    fitted = curve_fit(model, np.arange(len(motion)) / 60, motion, start)[0][2:]
    assert [result["measured"]["natural_hz"], result["measured"]["zeta"]] == pytest.approx(fitted, rel=1e-5)


@pytest.mark.parametrize(("k", "c"), [(3, 1), (200, 60), (713, 819), (3000, 100), (500, 0)])
def test_a_swing_too_large_for_rounding_to_matter_rings_as_predicted(k, c):
    result = report("ringdown", "--k", k, "--c", c, "--clamp", 4000000, "--rate", 90)
    assert result["measured"] == pytest.approx(result["predicted"], rel=1e-4, abs=1e-7)


def test_the_chests_whole_period_is_that_of_its_real_two_sided_motion(tmp_path):
    plant = {"k": [0, 80, 713, 0], "c": [0, 274, 819, 0], "clamp_units": 4000000}
    scene = write_json(
        tmp_path / "scene.json", {"points": [plant], "kicks": [{"tick": 1, "velocity_q8": [0, 3 * 10**8, 0]}]}
    )
    cli("run", scene, "--ticks", 42, "-o", tmp_path / "run.h5")
    y = dataset(tmp_path / "run.h5", "points/position_q8")[:, 0, 1]
    falls = [t + y[t] / (y[t] - y[t + 1]) for t in range(42) if y[t] > 0 >= y[t + 1]]
    result = report("ringdown", scene)
    assert [branch["side"] for branch in result["branches"]] == ["above", "below"]
    assert result["method"] == "joined sides"
    assert result["measured"]["damped_hz"] == pytest.approx(60 / np.diff(falls).mean(), rel=0.01)


def test_the_chest_is_too_fast_from_side_to_side():
    assert report("ringdown", "--preset", "chest", "--axis", "x")["predicted"]["natural_hz"] == pytest.approx(
        6.22, abs=0.005
    )


def test_a_frequency_is_derived_for_the_tick_rate():
    assert report("ringdown", "--frequency", 4, "--zeta", 0.48)["plant"]["k"] == [179] * 4
    faster = report("ringdown", "--frequency", 4, "--zeta", 0.1, "--rate", 120)
    assert faster["requested"]["natural_hz"] == 4
    assert faster["measured"]["natural_hz"] == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize(
    ("plant", "status"),
    [
        ("--k 0 --c 60", "no spring"),
        ("--k 3600 --c 1000", "unstable"),
        ("--k 20 --c 900", "overdamped"),
        ("--k 2600 --c 700", "alternates every tick"),
        ("--k 3000 --c 100 --amplitude 1500", "hit the clamp"),
        ("--k 200 --c 60 --amplitude 10", "too small to measure"),
        ("--k 826 --c 995 --clamp 1", "too small to measure"),
        ("--k 200 --c 60 --clamp 0", "too small to measure"),
        ("--k 300 --c 80 --amplitude 100 --no-snap", "poor fit"),
    ],
)
def test_ringdown_gives_a_reason_in_place_of_a_made_up_number(plant, status):
    exit_status = 1 if status == "unstable" else 0
    result = report("ringdown", *plant.split(), status=exit_status)
    assert (result["status"], result["measured"]) == (status, None)
    assert f"Not measured: {status}" in cli("ringdown", *plant.split(), status=exit_status).stdout


def test_deadzone_finds_the_games_known_bug():
    result = report("deadzone", "--k", 60, "--c", 100, "--clamp", 2, "--no-snap", status=1)
    y = result["axes"]["y"]
    assert not result["rests"]
    assert (30, -52, 52) in [
        (cycle["period_ticks"], cycle["min_q8"], cycle["max_q8"]) for cycle in y["cycles"]
    ]
    assert (len(y["cycles"]), y["cycles"][0]["max_q8"], len(y["stuck_offsets_q8"])) == (53, 53, 34)
    assert report("deadzone", "--k", 60, "--c", 100, "--clamp", 2)["rests"]


def test_the_skirt_has_nine_cycles_of_period_12():
    for axis in report("deadzone", "--preset", "skirt", status=1)["axes"].values():
        assert [cycle["period_ticks"] for cycle in axis["cycles"]] == [12] * 9
        assert (axis["cycles"][0]["min_q8"], axis["cycles"][0]["max_q8"]) == (-24, 24)


@pytest.mark.parametrize("plant", ["hair", "belly", "thigh", "chest", "chest --firmness 3"])
def test_the_other_regions_rest(plant):
    assert report("deadzone", "--preset", *plant.split())["rests"]


def test_the_clamp_sustains_a_cycle_of_its_own():
    (cycle,) = report("deadzone", "--k", 2378, "--c", 708, "--clamp", 2, status=1)["axes"]["x"]["cycles"]
    assert (cycle["period_ticks"], cycle["start_offset_q8"], cycle["start_velocity_q8"]) == (2, 512, 515)
    assert cycle["hits_clamp"]


def test_dead_zones_are_the_widest_values_that_truncate_to_nothing():
    assert list(report("deadzone", "--preset", "hair")["axes"]["y"]["dead_zone"].values()) == [5, 5, 17, 17]
    zones = report("deadzone", "--k", "0,256,1024,1", "--c", 512, "--clamp", 1, status=1)["axes"]
    assert list(zones["y"]["dead_zone"].values()) == [3, 0, 1, 1]
    assert (zones["x"]["dead_zone"]["spring_above_q8"], zones["x"]["verdict"]) == (None, "sticks")


def test_too_many_states_is_unproved_and_never_rests():
    result = report("deadzone", "--preset", "chest", "--max-states", 100000, status=1)
    assert (result["rests"], result["verdict"]) == (False, "unproved")
    assert result["axes"]["x"]["rests"]


def test_a_search_that_was_cut_short_says_so_wherever_it_is_shown(tmp_path):
    printed = cli("deadzone", "--k", 3, "--c", 3, "--no-snap", "--max-states", 1000, status=1).stdout
    assert "stick at no fewer than" in printed
    scene = write_json(
        tmp_path / "scene.json", {"points": [{"k": [200, 200, 300, 200], "c": 60, "clamp_units": 99}]}
    )
    cli("run", scene, "--ticks", 1, "-o", tmp_path / "run.h5")
    assert dataset(tmp_path / "run.h5", "probes/deadzone/complete").tolist() == [[1, 0, 1]]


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
