"""The proof of rest. Figures with no other source are those measured on the game's own arithmetic."""

import json
import random

import numpy as np
import pytest

import softsim
from softsim_oracle import q8 as oracle_q8
from softsim_oracle.rest import search
from support import cli, dataset, oracle, refusal, report, write_json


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
        assert (axis["cycles"][0]["amplitude_q8"], axis["cycles"][0]["amplitude_m"]) == (24, 24 / 256 / 64)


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


def test_the_caps_do_not_give_stability():
    result = report("deadzone", "--k", 3600, "--c", 1000, "--clamp", 1, status=1)
    widest = result["axes"]["y"]["cycles"][0]
    assert (widest["period_ticks"], widest["min_q8"], widest["max_q8"]) == (2, -256, 256)
    assert "unstable" in result["warnings"][0]


def test_a_kick_of_13_ends_in_the_games_known_bug():
    result = report("deadzone", "--k", 60, "--c", 100, "--clamp", 2, "--no-snap", status=1)
    restless = result["axes"]["y"]["kicks"]["restless"]
    assert {"kick_q8": 13, "period_ticks": 30, "min_q8": -52, "max_q8": 52} in restless


def test_245_of_600_kicks_never_leave_the_skirt_at_rest():
    kicks = report("deadzone", "--preset", "skirt", "--no-timing", status=1)["axes"]["y"]["kicks"]
    restless = [each["kick_q8"] for each in kicks["restless"]]
    assert (kicks["count"], len(restless), 100 in restless) == (600, 245, True)


def stable_pair(generator):
    while True:
        k, c = generator.randint(0, 3600), generator.randint(0, 1000)
        if k + 2 * c < 4096:
            return k, c


def test_the_proof_lists_what_the_oracles_brute_force_does_on_200_plants():
    generator = random.Random(3)
    restless = on_clamp = 0
    for index in range(200):
        above = stable_pair(generator)
        k, c = zip(above, stable_pair(generator) if index % 5 == 0 else above, strict=True)
        clamp_units, snap = 2 if index % 20 == 1 else 1, index % 4 != 3
        result = softsim.deadzone(
            k=[k[0], *k, k[0]], c=[c[0], *c, c[0]], clamp_units=clamp_units, snap=snap, search=0, kicks=0
        )
        ours, theirs = result.axes["y"], search(k, c, clamp_units, snap)
        cycles = [
            {key: value for key, value in vars(cycle).items() if "amplitude" not in key}
            for cycle in ours.cycles
        ]
        assert ours.complete
        assert {
            "rests": ours.rests,
            "cycles": cycles,
            "stuck_offsets_q8": list(ours.stuck_offsets_q8),
            "time_to_rest": vars(ours.time_to_rest),
        } == theirs, (k, c, clamp_units, snap)
        restless += not ours.rests
        on_clamp += any(cycle.hits_clamp for cycle in ours.cycles)
    assert 50 < restless < 180
    assert on_clamp > 10


def test_the_worst_time_to_rest_is_the_oracles():
    theirs = json.loads(oracle("deadzone", "--k", 179, "--c", 410, "--clamp", 2, "--json").stdout)[
        "time_to_rest"
    ]
    result = report("deadzone", "--preset", "belly")
    assert result["axes"]["x"]["time_to_rest"] == theirs
    assert result["worst_time_to_rest_s"] == theirs["worst_ticks"] / 60
    assert report("deadzone", "--preset", "belly", "--no-timing")["worst_time_to_rest_s"] is None


def test_there_is_no_worst_time_for_a_plant_that_may_never_rest():
    assert report("deadzone", "--k", 300, "--c", 80, "--clamp", 1, status=1)["worst_time_to_rest_s"] is None


def test_standing_still_on_the_clamp_is_sticking_and_no_cycle():
    result = report("deadzone", "--k", 0, "--c", 60, "--clamp", 1, status=1)
    assert (result["verdict"], result["coupled"]["cycling_starts"]) == ("sticks", 0)


def test_the_clamp_can_sustain_a_cycle_on_two_axes_that_neither_has_alone():
    plant = ["--k", 2435, "--c", 640, "--clamp", 1]
    result = report("deadzone", *plant, status=1)
    assert all(axis["rests"] for axis in result["axes"].values())
    assert (result["verdict"], result["worst_time_to_rest_s"]) == ("cycles", None)
    spring = oracle_q8.make_spring((2435,) * 4, (640,) * 4, 1, True)
    for cycle in result["coupled"]["cycles"]:
        state = start = tuple(cycle["start_offset_q8"]), tuple(cycle["start_velocity_q8"])
        for _ in range(cycle["period_ticks"]):
            state = oracle_q8.step(spring, *state, (0, 0, 0))[:2]
        assert state == start
        assert np.count_nonzero(cycle["max_q8"]) > 1
    assert report("deadzone", *plant, "--threads", 1, status=1) == result
    assert (
        report("deadzone", *plant, "--search-seed", 2, status=1)["coupled"]["cycles"]
        != result["coupled"]["cycles"]
    )
    assert "was not searched" in cli("deadzone", *plant, "--search", 0).stdout


def test_a_run_reports_that_cycle_too(tmp_path):
    scene = write_json(tmp_path / "scene.json", {"points": [{"k": 2435, "c": 640, "clamp_units": 1}]})
    assert "cycles on several axes" in cli("run", scene, "--ticks", 1).stdout


def test_the_atlas_gives_each_pairs_own_verdict():
    result = report("deadzone", "--atlas", "--k", "0:3600:600", "--c", "0:1000:250", "--clamp", 1)
    assert (result["k"], result["c"]) == (list(range(0, 3601, 600)), list(range(0, 1001, 250)))
    for k, verdicts in zip(result["k"], result["verdicts"], strict=True):
        for c, verdict in zip(result["c"], verdicts, strict=True):
            alone = softsim.deadzone(k=k, c=c, clamp_units=1, timing=False, search=0, kicks=0)
            assert verdict == (alone.verdict if k + 2 * c < 4096 else "unstable")
    assert min(result["counts"][name] for name in ("rests", "cycles", "sticks", "unstable")) > 0
    assert result["unstable_share"] == pytest.approx(0.158, abs=0.001)


def test_the_atlas_draws_k_across_and_c_upwards():
    lines = cli(
        "deadzone", "--atlas", "--k", "0:3600:3600", "--c", "0:1000:1000", "--clamp", 1
    ).stdout.splitlines()
    assert lines[2:4] == ["C 1000 |s#", "     0 |so"]


def test_a_fifth_of_soft_plants_never_rest_even_with_the_snap():
    verdicts = softsim.atlas(range(7, 1201, 24), range(13, 1001, 33), clamp_units=1).verdicts
    assert np.mean(verdicts != "rests") == pytest.approx(312 / 1500, abs=0.025)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--atlas --k 400:50", "is not a range"),
        ("--atlas --c 0:2000", "within 0 to 1000"),
        ("--atlas --k 0:10:0", "is not a range"),
        ("--atlas --preset hair", "has no other plant"),
        ("--preset hair --kicks -1", "--kicks: -1 is out of range"),
        ("--preset hair --rest 1", "judge a signal"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, words):
    assert words in refusal("deadzone", *options.split())
