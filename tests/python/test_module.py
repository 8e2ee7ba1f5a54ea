"""`run` and the probes from Python."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import softsim
from support import GAIT, dataset, dataset_names, report


def test_a_run_holds_what_the_command_writes_and_saves_the_same_bytes(pristine_run, tmp_path):
    run = softsim.run("body", trace=GAIT)
    for name in dataset_names(pristine_run):
        stored = dataset(pristine_run, name)
        np.testing.assert_array_equal(
            run[name], np.char.decode(stored) if stored.dtype.kind == "S" else stored
        )
    run.save(tmp_path / "saved.h5")
    assert (tmp_path / "saved.h5").read_bytes() == pristine_run.read_bytes()
    assert repr(run) == "<Run: body on gait.csv, 6 points, 360 ticks at 60 Hz>"


def test_a_streamed_run_gives_its_arrays_when_asked(pristine_run, tmp_path):
    run = softsim.run("body", GAIT, output=tmp_path / "run.h5")
    assert (tmp_path / "run.h5").read_bytes() == pristine_run.read_bytes()
    assert np.array_equal(run.hash, dataset(pristine_run, "hash"))


def test_arrays_are_read_only_views_that_outlive_their_run():
    run = softsim.run("body", GAIT, every=2)
    positions = run.points.position_m
    kept = positions.copy()
    assert not positions.flags.owndata
    assert not positions.flags.writeable
    table = run.to_xarray()
    assert np.shares_memory(table.position_m.values, positions)
    assert table.position_m.sel(tick=10, point="chest", xyz="y") == positions[5, 1, 1]
    assert (table.position_m.units, float(table.time[30])) == ("m", 1.0)
    del run, table
    gc.collect()
    softsim.run("body", GAIT, every=2, follow="head")
    assert np.array_equal(positions, kept)


def test_a_run_offers_its_findings_and_read_outs_by_name():
    run = softsim.run("body", GAIT)
    assert run.deadzone["skirt"].axes["y"].cycle_count == 9
    assert run.ringdown["glute"]["y"].measured == softsim.ringdown(preset="glute").measured
    assert run.deadzone["glute"].plant.name == "glute"
    assert run.conservation.closes
    offsets = run.points.offset_q8
    assert np.array_equal(run.points.length_q8, np.floor(np.linalg.norm(offsets, axis=2)))
    assert np.array_equal(run.points.energy_proxy, (run.points.velocity_q8**2).sum(axis=2) // 256)
    assert run.summary["chest"].peak_length_q8 == run.points.length_q8[:, 1].max()


def test_a_scene_can_be_a_dict_with_numpy_values():
    scene = {
        "points": [{"k": np.int32(200), "c": np.full(4, 60)}],
        "kicks": [{"tick": 1, "velocity_q8": (64, -128, 30)}],
    }
    assert softsim.run(scene, ticks=np.int64(2)).points.position_q8[2, 0].tolist() == [108, -212, 52]
    assert softsim.ringdown(scene).plant.k == (200,) * 4
    assert softsim.conservation(scene, ticks=9).points[0].momentum_q8["kicks"].tolist() == [64, -128, 30]


def test_the_probes_return_what_the_commands_print(pristine_run):
    ringdown = softsim.ringdown(k=200, c=60)
    printed = report("ringdown", "--k", 200, "--c", 60)
    assert (ringdown.measured.zeta, ringdown.requested) == (printed["measured"]["zeta"], None)
    assert ringdown.trials[0].offset_q8.tolist() == printed["trials"][0]["offset_q8"]
    assert softsim.ringdown(frequency_hz=4, zeta=0.48).requested.zeta == 0.48
    assert softsim.ringdown(k=20, c=900).measured is None

    deadzone = softsim.deadzone(k=60, c=[100] * 4, clamp_units=2, snap=False)
    assert (deadzone.rests, deadzone.axes["y"].cycles[1].period_ticks) == (False, 30)

    ledgers = softsim.conservation(pristine_run)
    assert (ledgers.closes, ledgers.trajectory) == (True, "stored")
    assert ledgers.points[0].energy_q8 == report("conservation", pristine_run)["points"][0]["energy_q8"]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: softsim.run("body", "absent.bsor"), FileNotFoundError, "no such file"),
        (lambda: softsim.run("body", "absent.bsor"), softsim.InputError, "no such file"),
        (lambda: softsim.run("body", GAIT, follow="tail"), ValueError, "no tracker"),
        (
            lambda: softsim.run({"points": [{"k": np.nan, "c": 1}]}, ticks=1),
            softsim.InputError,
            r"points\[0\].k",
        ),
        (lambda: softsim.run("body", GAIT, output="absent/run.h5"), OSError, "cannot write"),
        (lambda: softsim.run("body", GAIT).save(GAIT), softsim.Error, "also an input"),
        (lambda: softsim.run("body", GAIT, every=1.5), TypeError, "every must be an integer"),
        (lambda: softsim.run("body", np.zeros((9, 3))), TypeError, "trace must be a path"),
        (lambda: softsim.ringdown(zeta=1), ValueError, "^frequency_hz: .* both frequency_hz and zeta"),
        (lambda: softsim.run(None), TypeError, "scene"),
        (lambda: softsim.ringdown(k=200.5, c=60), TypeError, "k must be one integer or four"),
        (lambda: softsim.ringdown(k=np.float32(200.5), c=60), TypeError, "k must be"),
        (lambda: softsim.deadzone(preset="hair", snap="no"), TypeError, "snap must be True or False"),
    ],
)
def test_errors_are_python_exceptions(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_a_capped_coefficient_is_a_python_warning():
    with pytest.warns(softsim.SoftsimWarning, match="C 1065 is capped") as caught:
        run = softsim.run("body", ticks=1, firmness=3)
    assert (run.points.c[1, 2], run["points/c_uncapped"][1, 2]) == (1000, 1065)
    assert caught[0].filename == __file__


ENDLESS = {
    "run": lambda: softsim.run("body", ticks=10**8, every=10**6, output=os.environ["OUTPUT"]),
    "step_batch": lambda: softsim.step_batch(
        np.full((10**5, 4), 200), np.full((10**5, 4), 60), np.full(10**5, 6), np.zeros((10**6, 3), int), 2
    ),
    "deadzone": lambda: softsim.deadzone(k=200, c=1, clamp_units=100000, max_states=2**36),
    "conservation": lambda: softsim.conservation("body", ticks=10**8),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_long_work_releases_the_gil_and_stops_on_ctrl_c(name, tmp_path, monkeypatch):
    """Each call would take minutes. The Python thread that interrupts it needs the GIL."""
    monkeypatch.setenv("OUTPUT", str(tmp_path / "run.h5"))
    threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[name]()
    assert time.monotonic() - start < 30, "it ran to its end"
    assert os.listdir(tmp_path) == []


def test_threads_can_write_runs_at_once(pristine_run, tmp_path):
    paths = [tmp_path / f"{index}.h5" for index in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: softsim.run("body", GAIT, output=path), paths))
    assert {path.read_bytes() for path in paths} == {pristine_run.read_bytes()}


@pytest.mark.parametrize("imports", ["h5py, softsim", "softsim, h5py"])
def test_h5py_and_softsim_share_a_process_in_either_order(imports, tmp_path):
    code = f"""
import {imports}
softsim.run("body", ticks=3, output="run.h5")
print(h5py.File("run.h5")["time"].shape)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "(4,)\n", "")


def test_a_failed_write_does_not_spoil_the_next(tmp_path):
    code = """
import resource, softsim
soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
for limit in (0, 5000, 100000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, hard))
    try:
        softsim.run("body", ticks=20000, output="run.h5")
    except OSError:
        print("refused")
resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
softsim.run("body", ticks=20000, output="run.h5")
print(softsim.conservation("run.h5").closes)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, ["refused"] * 3 + ["True"], "")
