"""Long gaps and teleports: the policy, and the events that every tool then has to honour."""

import json

import h5py
import numpy as np
import pytest

import softsim
from support import CORPORA, cli, dataset, oracle, refusal, repair_content_hash, report, write_csv, write_json

BROKEN = CORPORA / "traces" / "broken.csv"
FIGURE = CORPORA / "scenes" / "broken-figure.json"
TIMES = np.arange(181) / 60
TAIL = {"points": [{"name": "tail", "k": 200, "c": 60, "clamp_units": 6, "follow": "head"}]}


def standing(teleport_m=0.0, missing=slice(0)):
    """A head at rest, which is elsewhere from frame 90 on."""
    head = np.tile([0.0, 1.6, 0.0], (len(TIMES), 1))
    head[90:, 0] += teleport_m
    head[missing] = np.nan
    return {"time_s": TIMES, "head": head}


def events_of(run):
    return [(each.start_tick, each.tick, each.kind, each.action) for each in run.events]


@pytest.mark.parametrize(
    ("missing", "start_tick", "kind"), [(slice(0), 90, "teleport"), (slice(60, 90), 60, "gap")]
)
def test_the_springs_feel_a_held_break_and_not_a_reseated_one(missing, start_tick, kind):
    held, reseated = (softsim.run(TAIL, standing(3, missing), breaks=policy) for policy in (None, "reseat"))
    for run, action in (held, "hold"), (reseated, "reseat"):
        assert events_of(run) == [(start_tick, 90, kind, action)]
        assert (run.events[0].tracker, run.events[0].distance_m) == ("head", 3)
        assert run["input/position_m"][:, 0, 0].tolist() == [0] * 90 + [3] * 91
        assert any(kind in line for line in run.warnings)
    assert held.summary["tail"].peak_offset_m == pytest.approx(6 / 64)
    assert reseated.summary["tail"].peak_offset_m == 0


def test_a_short_gap_is_bridged_unless_the_limit_is_lowered():
    trace = standing(0.1, slice(80, 90))
    bridged = softsim.run(TAIL, trace, breaks="refuse")
    assert bridged["input/position_m"][79:91, 0, 0] == pytest.approx(np.linspace(0, 0.1, 12))
    assert bridged.events == ()
    assert "gaps bridged: head 1 (longest 0.183 s, from 1.32 s)" in bridged.warnings
    assert events_of(softsim.run(TAIL, trace, max_gap_s=0.1)) == [(80, 90, "gap", "hold")]


def test_tracking_that_starts_late_or_ends_early_is_only_held():
    run = softsim.run(TAIL, standing(missing=np.r_[:30, 151:181]), breaks="reseat")
    assert events_of(run) == [(1, 30, "late_start", "hold"), (151, 180, "early_end", "hold")]


def test_refuse_names_the_break_and_writes_nothing(tmp_path):
    trace = write_csv(tmp_path / "take.csv", TIMES, head=standing(3)["head"])
    run = ["run", "body", "--trace", trace, "--breaks", "refuse"]
    assert "head teleports by 3.000 m at 1.500 s" in refusal(*run, "-o", tmp_path / "run.h5")
    assert list(tmp_path.iterdir()) == [trace]
    for outside in ["--to", 1.4], ["--from", 1.5], ["--ticks", 89]:
        assert report(*run, *outside)["events"] == []


def test_a_break_of_one_tracker_leaves_the_others_springs_swinging():
    swaying = np.c_[np.sin(9 * TIMES) / 9, 1 + 0 * TIMES, 0 * TIMES]
    scene = {"points": [*TAIL["points"], {"name": "belt", "k": 200, "c": 60, "follow": "hips"}]}
    broken, whole = (softsim.run(scene, standing(m) | {"hips": swaying}, breaks="reseat") for m in (3, 0))
    assert np.array_equal(broken["points/position_q8"][:, 1], whole["points/position_q8"][:, 1])
    belt = {"points": scene["points"][1:]}
    assert softsim.run(belt, standing(3) | {"hips": swaying}, breaks="refuse").events == ()


@pytest.mark.parametrize("kernel", softsim.kernels())
@pytest.mark.parametrize("policy", ["hold", "reseat"])
def test_a_sweeps_cells_meet_the_breaks_as_a_run_does(policy, kernel):
    point = {"c": 60, "clamp_units": 6, "follow": "right_hand"}
    grid = softsim.sweep(
        "run",
        {"points": [point | {"k": 1}]},
        BROKEN,
        breaks=policy,
        k=[90, 700],
        rate_hz=[60, 90],
        kernel=kernel,
    )
    for k, rate_hz in [(90, 60), (90, 90), (700, 60), (700, 90)]:
        run = softsim.run({"points": [point | {"k": k}]}, BROKEN, breaks=policy, rate_hz=rate_hz)
        cell = grid.sel(k=k, rate_hz=rate_hz)
        assert policy in [each.action for each in run.events]
        assert cell.final_hash.item() == run.hash[-1]
        assert cell.rms_offset_m.item() == next(iter(run.summary.values())).rms_offset_m


@pytest.fixture
def reseated(tmp_path):
    cli("run", FIGURE, "--trace", BROKEN, "--breaks", "reseat", "-o", tmp_path / "run.h5")
    return tmp_path / "run.h5"


def test_a_stored_run_keeps_its_events(reseated):
    events = softsim.run(FIGURE, BROKEN, breaks="reseat").events
    assert softsim.open(reseated).events == events
    assert dataset(reseated, "events/tick").tolist() == [each.tick for each in events]
    assert report("conservation", reseated)["closes"]


def test_a_thinned_run_is_replayed_with_its_reseats(reseated, tmp_path):
    thin = tmp_path / "thin.h5"
    cli("run", FIGURE, "--trace", BROKEN, "--breaks", "reseat", "--every", 7, "-o", thin)
    oracle("verify", thin)
    assert report("info", reseated)["final_hash"] in cli("verify", thin).stdout


def test_a_file_whose_events_were_changed_fails_both_verifiers(reseated):
    with h5py.File(reseated, "r+") as file:
        file["events/action"][file["events/action"].asstr()[...].tolist().index("reseat")] = "hold"
    repair_content_hash(reseated)
    assert "tick" in oracle("verify", reseated, status=1).stderr
    assert "tick" in cli("verify", reseated, status=1).stdout


def test_exported_vectors_carry_the_reseats(reseated, tmp_path):
    cli("export", reseated, "-o", tmp_path / "vectors.json")
    oracle("vectors", tmp_path / "vectors.json")
    vectors = json.loads((tmp_path / "vectors.json").read_text())
    assert [case.pop("reseats") for case in vectors["cases"] if "reseats" in case]
    oracle("vectors", write_json(tmp_path / "without.json", vectors), status=1)


@pytest.mark.parametrize(
    ("flags", "words"), [(["--breaks", "skip"], "reseat"), (["--max-gap", 0], "--max-gap: 0 is out of range")]
)
def test_a_bad_policy_is_refused(flags, words):
    assert words in refusal("run", "body", "--trace", BROKEN, *flags)
