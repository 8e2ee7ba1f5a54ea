"""softsim's own trace file."""

import json
import shutil

import h5py
import numpy as np
import pytest
import xarray

import softsim
from support import CORPORA, GAIT, cli, dataset, oracle, refusal, repair_content_hash, report

BROKEN = CORPORA / "traces" / "broken.csv"
FIGURE = CORPORA / "scenes" / "broken-figure.json"


@pytest.fixture
def converted(tmp_path):
    return softsim.trace.convert(GAIT, tmp_path / "take.h5")


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--axes", "unity", "--units", "0.9", "--breaks", "reseat"],
        ["--low-pass", 9, "--max-gap", 0.05, "--to", 3],
    ],
    ids=str,
)
def test_a_converted_trace_gives_the_originals_run_with_no_flags(flags, tmp_path):
    path = tmp_path / "take.h5"
    cli("trace", "convert", BROKEN, *flags, "-o", path)
    original = report("run", FIGURE, "--trace", BROKEN, *flags)
    again = report("run", FIGURE, "--trace", path, "-o", tmp_path / "run.h5")
    assert again["final_hash"] == original["final_hash"]
    # Breaks are found anew, and the filter moves the samples beside one by a hair.
    hair_m = 1e-4 if "--low-pass" in flags else 0
    assert again["events"] == [pytest.approx(event, abs=hair_m) for event in original["events"]]
    assert again["source"]["synthetic"]
    oracle("verify", tmp_path / "run.h5")


def test_what_was_mended_and_assumed_is_still_reported(tmp_path):
    original = softsim.Trace(BROKEN)
    again = softsim.trace.info(softsim.trace.convert(original, tmp_path / "take.h5"))
    assert (again.trackers, again.warnings) == (original.info.trackers, original.info.warnings)
    assert again.assumptions == tuple(f"when it was converted, {line}" for line in original.info.assumptions)


def test_a_jump_that_the_filter_smoothed_is_still_reported(tmp_path):
    times = np.arange(200) / 90
    head = np.c_[0.05 * (times > 1), 1.6 + times / 100, 0 * times]
    path = softsim.trace.convert({"time_s": times, "head": head}, tmp_path / "take.h5", low_pass_hz=4)
    assert any(line.startswith("before the filter, jumps") for line in softsim.trace.info(path).warnings)


def test_a_span_starts_at_zero(tmp_path):
    path = softsim.trace.convert(BROKEN, tmp_path / "take.h5", from_s=0.513, to_s=3.1)
    original, again = softsim.run(FIGURE, BROKEN, from_s=0.513, to_s=3.1), softsim.run(FIGURE, path)
    assert again["input/position_m"] == pytest.approx(original["input/position_m"], abs=1e-12)
    assert again.events == original.events != ()


def test_other_tools_can_read_it(converted):
    table = np.genfromtxt(GAIT, delimiter=",", names=True)
    with xarray.open_datatree(converted, engine="h5netcdf") as tree:
        assert tree["trackers"].tracker[0] == "head"
        heights = tree["samples/position_m"].sel(xyz="y")[: int(tree["trackers/samples"][0])]
        assert (heights.values.tolist(), heights.units) == (table["head_pos_y"].tolist(), "m")


def test_a_trace_of_format_1_still_opens():
    case = json.loads((CORPORA / "golden" / "broken-reseat.json").read_text())
    run = softsim.run(FIGURE, CORPORA / "traces" / "format-1.h5")
    last = np.hstack([run["points/position_q8"][-1], run["points/velocity_q8"][-1]])
    assert last.tolist() == list(case["expected"]["final_state_q8"].values())


@pytest.mark.parametrize(
    ("name", "index", "value", "repaired", "words"),
    [
        ("samples/position_m", (5, 1), 1.7, False, "hash"),
        ("samples/position_m", (5, 1), np.nan, True, "sample 5 is not a clean one"),
        ("samples/time_s", 5, 0, True, "sample 5 is not a clean one"),
        ("trackers/samples", 0, 2**60, True, "do not add up"),
        ("trackers/samples", 0, -1, True, "do not add up"),
        ("duration_s", 0, 1e9, True, "out of range"),
    ],
)
def test_an_altered_trace_is_refused(name, index, value, repaired, words, converted, monkeypatch):
    with h5py.File(converted, "r+") as file:
        file[name][index] = value
    if repaired:
        monkeypatch.setattr("softsim_oracle.runfile.root_integer", lambda *_: 0)  # Its ticks and its every.
        repair_content_hash(converted)
    assert words in refusal("trace", "info", converted)


def test_a_damaged_trace_is_refused_or_reads_the_same(converted):
    whole, expected = converted.read_bytes(), softsim.run("body", converted).hash[-1]
    refused = 0
    for at in np.random.default_rng(0).integers(8, len(whole), 60):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]:
            converted.write_bytes(content)
            try:
                assert softsim.run("body", converted).hash[-1] == expected
            except softsim.InputError:
                refused += 1
    assert refused > 60, "every cut, and some of the flips: much of so small a file is padding"


def test_runs_and_traces_are_not_taken_for_each_other(converted, pristine_run):
    assert "not a softsim trace" in refusal("trace", "info", pristine_run)
    assert "not a softsim run" in refusal("info", converted)
    assert "Give those options to trace convert" in refusal("trace", "info", converted, "--axes", "unity")


def test_converting_never_replaces_the_recording(tmp_path):
    path = shutil.copy(GAIT, tmp_path / "take")
    assert "also an input" in refusal("trace", "convert", path, "-o", path)
    assert "Name it .h5" in refusal("trace", "convert", path, "-o", tmp_path / "other.csv")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [GAIT.read_bytes()]


def test_converting_again_changes_no_sample(converted, tmp_path):
    again = softsim.trace.convert(converted, tmp_path / "again.h5")
    for name in "samples/time_s", "samples/position_m", "samples/rotation":
        assert np.array_equal(dataset(again, name), dataset(converted, name))
