"""Recordings from arrays, and recordings that are read once."""

import dataclasses
import json
import pickle
import shutil

import numpy as np
import pytest

import softsim
from softsim import InputError, Trace
from support import GAIT, cli, oracle, report, write_csv

TIMES = np.cumsum(np.random.default_rng(0).uniform(0.008, 0.014, 300))
TURN = np.sin(3 * TIMES) / 2
HEAD = np.c_[np.sin(9 * TIMES) / 9, 1.6 + 0 * TIMES, TIMES, 0 * TIMES, np.sin(TURN), 0 * TIMES, np.cos(TURN)]
TAIL = {"points": [{"k": 200, "c": 60, "offset_m": [0, 0.05, 0.12]}]}


@pytest.mark.parametrize("reading", [{}, {"units": "cm", "axes": "unreal"}], ids=str)
@pytest.mark.parametrize("width", [3, 7])
def test_arrays_give_the_bits_of_a_table_of_the_same_numbers(reading, width, tmp_path):
    head = HEAD[:, :width].copy()
    head[40:43] = np.nan
    table = write_csv(tmp_path / "take.csv", TIMES, hmd=head)
    table.write_text(table.read_text().replace("nan", ""))
    run = softsim.run(TAIL, {"time_s": TIMES, "HMD": np.asfortranarray(head)}, **reading)
    assert run.hash.tolist() == softsim.run(TAIL, table, **reading).hash.tolist()
    assert "missing samples: head 3" in run.warnings
    run.save(tmp_path / "run.h5")
    oracle("verify", tmp_path / "run.h5")


def test_every_function_that_takes_a_file_takes_arrays(tmp_path):
    table, arrays = write_csv(tmp_path / "take.csv", TIMES, head=HEAD), {"time_s": TIMES, "head": HEAD}
    for result in (
        lambda trace: softsim.check(TAIL, trace).checks,
        lambda trace: softsim.conservation(TAIL, trace).points[0].energy_q8,
        lambda trace: softsim.response(TAIL, trace=trace).recording.peak_to_peak_m,
        lambda trace: softsim.sweep("run", TAIL, trace).final_hash.item(),
    ):
        assert result(arrays) == result(Trace(arrays)) == result(table)


def test_a_trace_outlives_its_file_and_its_arrays(tmp_path):
    path, head = shutil.copy(GAIT, tmp_path / "take.csv"), HEAD.copy()
    traces = [Trace(path), Trace({"time_s": TIMES, "head": head}, name="nod")]
    before = [softsim.run(TAIL, trace).findings for trace in traces]
    with pytest.raises(InputError, match="also an input"):
        softsim.run(TAIL, traces[0], output=path)
    path.unlink()
    head[:] = 0
    assert [softsim.run(TAIL, pickle.loads(pickle.dumps(trace))).findings for trace in traces] == before
    assert repr(traces[1]).startswith("<Trace: nod, 3.")


@pytest.mark.parametrize(
    ("trace", "kind", "words"),
    [
        (HEAD, TypeError, "time_s"),
        ({"head": HEAD}, InputError, "time_s"),
        ({"time_s": TIMES, "head": HEAD.T}, InputError, r"Give \(300, 3\)"),
        ({"time_s": TIMES, "head": HEAD.astype(str)}, TypeError, "real numbers"),
        ({"time_s": TIMES[::-1], "head": HEAD}, InputError, "frame 1: time runs backwards"),
        ({"time_s": TIMES * np.nan, "head": HEAD}, InputError, "frame 0: the time is not finite"),
        ({"time_s": TIMES, "head": HEAD + np.inf}, InputError, "infinite"),
        ({"time_s": TIMES, "head": HEAD, "HMD": HEAD}, InputError, "mean the same"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_arrays_are_refused(trace, kind, words):
    with pytest.raises(kind, match=words):
        softsim.run(TAIL, trace)


def test_a_trace_that_is_read_takes_no_other_units():
    with pytest.raises(InputError, match="already read"):
        softsim.run(TAIL, Trace(GAIT), units="cm")


def test_the_trace_commands_give_what_the_command_line_does(tmp_path):
    info = json.loads(json.dumps(dataclasses.asdict(softsim.trace.info(GAIT, axes="unity"))))
    assert info == report("trace", "info", GAIT, "--axes", "unity")
    cli("trace", "generate", "jump", "stop", "--seconds", 2, "--rate", 50, "-o", tmp_path / "a.csv")
    made = softsim.trace.generate("jump", "stop", seconds=2, rate_hz=50, output=tmp_path / "b.csv")
    assert made.read_bytes() == (tmp_path / "a.csv").read_bytes()
