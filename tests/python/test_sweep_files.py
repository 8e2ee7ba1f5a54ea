"""Saving a sweep, stopping it, and going on."""

import csv
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import xarray

import softsim
from softsim import DamagedRunError, InputError, SoftsimWarning, open_sweep, sweep
from softsim._sweep.study import Study
from support import CORPORA, GAIT, wait_until

SMALL = {"k": [100, 200, 4000], "c": [60, 80], "clamp_units": [-1, 2], "snap": [True, False]}
SLOW = {"k": range(100, 400, 2), "c": range(40, 100), "threads": 1}


@pytest.fixture
def saved(tmp_path):
    sweep("run", trace=GAIT, output=tmp_path / "sweep.nc", **SMALL)
    return tmp_path / "sweep.nc"


@pytest.fixture
def computed(monkeypatch):
    """The sizes of the lots that have been computed since."""
    sizes, compute = [], Study.compute
    monkeypatch.setattr(Study, "compute", lambda *given: sizes.append(len(given[2])) or compute(*given))
    return sizes


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        (["run", None, GAIT], SMALL),
        (
            ["run", "body", [GAIT, "absent.csv"]],
            {"samples": 3, "seed": range(99), "follow": ["head", "hips"]},
        ),
        (["ringdown"], {"preset": "hair"}),
        (["check", "body"], {"vary": {"bodies[0].seed": [1, 2]}}),
    ],
)
def test_the_file_holds_the_result_for_softsim_and_for_xarray(arguments, keywords, tmp_path):
    result = sweep(*arguments, output=tmp_path / "sweep.nc", **keywords)
    assert open_sweep(tmp_path / "sweep.nc").identical(result)
    with xarray.open_dataset(tmp_path / "sweep.nc", engine="h5netcdf") as plain:
        assert plain.equals(result)
    assert os.listdir(tmp_path) == ["sweep.nc"]


def test_a_file_of_format_1_still_opens_and_is_the_same_sweep(tmp_path, computed):
    path = shutil.copy(CORPORA / "sweeps" / "format-1.nc", tmp_path)
    keywords = {"samples": 6, "k": softsim.Between(50, 4000), "clamp_units": [-1, 2, 6], "part": "chest"}
    assert sweep("run", "body", [GAIT], output=path, **keywords).equals(open_sweep(path))
    assert computed == []
    assert sweep("run", "body", [GAIT], **keywords).equals(open_sweep(path))


def test_a_finished_sweep_is_read_however_it_is_asked_for(saved, computed, tmp_path):
    before = saved.read_bytes()
    moved = shutil.copy(GAIT, tmp_path / "renamed.csv")
    again = sweep(
        "run", trace=moved, output=saved, threads=1, kernel="plain", **dict(reversed(SMALL.items()))
    )
    assert (computed, saved.read_bytes()) == ([], before)
    assert again.final_hash.variable.equals(open_sweep(saved).final_hash.variable.T)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"k": [100, 200, 4001]}, "k"),
        ({"c": 60}, "c"),
        ({"hold_s": 5}, "hold_s"),
        ({"samples": 24}, "samples"),
        ({"axes": "unity"}, "traces"),
        ({"trace": {"time_s": [0, 1], "head": np.eye(3)[:2]}}, "traces"),
        ({"scene": {"points": [{"k": 1, "c": 1, "follow": "head"}]}}, "scene"),
        ({"probe": "conservation"}, "probe"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_file_of_a_different_sweep_is_refused_and_kept(saved, change, named):
    before = saved.read_bytes()
    with pytest.raises(InputError, match=rf"a different sweep \(these differ:[^)]* {named}[,)]"):
        sweep(**{"probe": "run", "trace": GAIT, "output": saved} | SMALL | change)
    assert saved.read_bytes() == before


@pytest.mark.parametrize("text", ["gone", "", GAIT.read_text() + "\n"], ids=["bad", "empty", "good"])
def test_a_recording_that_changes_midway_stops_the_sweep_and_spoils_no_cell(text, tmp_path, monkeypatch):
    traces = [shutil.copy(GAIT, tmp_path / f"{index}.csv") for index in range(9)]
    arguments = {"trace": traces, "k": [100, 200], "c": 60, "threads": 1}
    compute = Study.compute
    with monkeypatch.context() as patch:
        patch.setattr(Study, "compute", lambda *given: (traces[-1].write_text(text), compute(*given))[1])
        with pytest.raises(OSError, match=r"8\.csv: the file has changed"):
            sweep("run", output=tmp_path / "sweep.nc", **arguments)
    assert open_sweep(tmp_path / "sweep.nc").done.any()
    shutil.copy(GAIT, traces[-1])
    assert sweep("run", output=tmp_path / "sweep.nc", **arguments).identical(sweep("run", **arguments))


def test_a_recording_that_was_missing_can_be_supplied(tmp_path, computed):
    arguments = {"trace": np.array([GAIT, tmp_path / "late.csv"]), "k": [100, 200], "c": 60}
    sweep("run", output=tmp_path / "sweep.nc", **arguments)
    shutil.copy(GAIT, tmp_path / "late.csv")
    sweep("run", output=tmp_path / "sweep.nc", **arguments)
    assert computed == [2, 2]
    assert open_sweep(tmp_path / "sweep.nc").identical(sweep("run", **arguments))


def test_no_other_file_is_replaced(run_file, tmp_path):
    trace = shutil.copy(GAIT, tmp_path / "take.txt")
    for output, words in ((run_file, "not a file that a sweep wrote"), (trace, "also an input")):
        before = output.read_bytes()
        with pytest.raises(InputError, match=words):
            sweep("run", trace=trace, output=output, **SMALL)
        assert output.read_bytes() == before


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, computed):
    with pytest.raises(OSError, match="Create its folder"):
        sweep("run", trace=GAIT, output=tmp_path / "absent" / "sweep.nc", **SMALL)
    assert computed == []


def test_any_damage_is_noticed(saved):
    whole = saved.read_bytes()
    for place in np.linspace(0, len(whole) - 1, 40, dtype=int):
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with pytest.raises(DamagedRunError, match="has changed"):
            open_sweep(saved)
    saved.write_bytes(whole[:-1])
    with pytest.raises(InputError, match="cut short"):
        open_sweep(saved)


def test_a_killed_sweep_goes_on_from_its_last_save(tmp_path, computed):
    path = tmp_path / "sweep.nc"
    code = f"import softsim; softsim.sweep('ringdown', output={str(path)!r}, **{SLOW!r})"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        wait_until(path.exists)
        process.kill()
    with pytest.warns(SoftsimWarning) as warned:
        part = open_sweep(path)
    assert "unfinished" in str(warned[-1].message)
    assert np.isnan(part.predicted_zeta.values[~part.done.values]).all()

    resumed = sweep("ringdown", output=path, **SLOW | {"threads": 0})
    assert 0 < sum(computed) == int((~part.done).sum()) < part.done.size
    assert resumed.identical(sweep("ringdown", **SLOW | {"threads": 0}))
    assert open_sweep(path).identical(resumed)


@pytest.mark.parametrize(
    "keywords",
    [
        {"probe": "run", "k": range(3000), "c": range(10), "ticks": 10**8, "snap": False},
        {"probe": "deadzone", "k": range(20, 40), "c": 5, "clamp_units": 20, "timing": True},
    ],
    ids=lambda each: each["probe"],
)
def test_ctrl_c_stops_every_thread_in_the_middle_of_a_cell(keywords):
    """Either would take minutes to finish the cells in hand."""
    threads = threading.active_count()
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    sweep("ringdown", preset="hair")  # The imports are not what is to be interrupted.
    started = time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        sweep(**keywords)
    timer.join()
    assert time.monotonic() - started < 5
    assert threading.active_count() == threads


def test_a_csv_has_every_cell_and_keeps_names_as_text(tmp_path):
    names = ["=1+1", 'a,"b"', "@x", "007", "髪"]
    scene = {"points": [{"name": name, "k": 200, "c": 60} for name in names]}
    grid = sweep("run", scene, softsim.Trace(GAIT, name="-2+3"), clamp_units=[-1, 2])
    grid.to_csv(tmp_path / "grid.csv")
    with open(tmp_path / "grid.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    bad, good = ([row for row in rows if row["clamp_units"] == value] for value in ("-1", "2"))
    assert [row["point"] for row in good] == ["'=1+1", 'a,"b"', "'@x", "'007", "髪"]
    assert {row["trace"] for row in rows} == {"'-2+3"}
    assert [float(row["rms_offset_m"]) for row in good] == grid.rms_offset_m.values[1].tolist()
    assert int(good[0]["final_hash"], 16) == grid.final_hash.values[1]
    assert (bad[0]["rms_offset_m"], bad[0]["error"]) == ("", grid.error.values[0])
