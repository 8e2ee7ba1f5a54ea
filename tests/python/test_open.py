"""Stored runs, from Python."""

import dataclasses
import pickle
import shutil

import h5py
import numpy as np
import pytest

import softsim
from softsim import DamagedRunError, InputError
from support import CORPORA, GAIT, dataset_names, repair_content_hash, report, unseal


def spoil_a_chunk(path, name):
    with h5py.File(path) as file:
        place = file[name].id.get_chunk_info(0).byte_offset + 20
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("every", [1, 7])
def test_an_opened_run_is_the_run_that_was_saved(every, tmp_path):
    run = softsim.run("body", GAIT, every=every)
    run.save(tmp_path / "run.h5")
    with softsim.open(tmp_path / "run.h5") as opened:
        assert (opened.findings, opened.scene, repr(opened)) == (run.findings, run.scene, repr(run))
        assert (opened.ringdown, opened.deadzone) == (run.ringdown, run.deadzone)
        for name in dataset_names(tmp_path / "run.h5"):
            for rows in (slice(5, 40, 3), slice(None, None, -2), slice(9, 3), slice(None)):
                np.testing.assert_array_equal(opened.read(name, rows), run.read(name, rows))
        assert np.array_equal(opened.points.length_q8, run.points.length_q8)
        with h5py.File(tmp_path / "run.h5"):  # A handle of the user's is no obstacle.
            lazy, whole = opened.to_xarray(), run.to_xarray()
            some = {"tick": [40, 3], "point": 2, "xyz": slice(None, None, -1)}
            assert lazy.isel(some).identical(whole.isel(some))
            assert pickle.loads(pickle.dumps(lazy)).identical(whole)
    pickle.loads(pickle.dumps(opened)).save(tmp_path / "copy.h5")
    assert (tmp_path / "copy.h5").read_bytes() == (tmp_path / "run.h5").read_bytes()


def test_only_what_is_asked_for_is_read_and_damage_there_is_noticed(run_file):
    spoil_a_chunk(unseal(run_file), "points/velocity_q8")
    run = softsim.open(run_file)
    assert run.points.position_m.shape == (361, 6, 3)
    with pytest.raises(DamagedRunError, match="damaged"):
        run.points.velocity_q8  # noqa: B018
    with pytest.raises(DamagedRunError):
        softsim.info(run_file)
    with pytest.raises(KeyError):
        run["points"]


def test_a_dataset_that_was_never_written_does_not_read_as_zeros(run_file):
    with h5py.File(unseal(run_file), "r+") as file:
        del file["points/position_m"]
        file.create_dataset("points/position_m", (361, 6, 3), float, chunks=True)
    with pytest.raises(DamagedRunError, match="is missing"):
        softsim.open(run_file)["points/position_m"]


def test_arrays_of_two_runs_are_never_mixed(run_file):
    run = softsim.open(run_file)
    lazy = run.to_xarray()
    softsim.run("body", GAIT, firmness=3, output=run_file)
    with pytest.raises(InputError, match="another run has replaced"):
        lazy.position_m.load()
    with pytest.raises(InputError, match="another run has replaced"):
        run["hash"]
    run_file.unlink()
    with pytest.raises(OSError, match="cannot read it now"):
        run["hash"]


def test_what_is_no_run_is_refused(tmp_path):
    softsim.sweep("ringdown", preset="hair", output=tmp_path / "sweep.nc")
    for path, words in (
        (GAIT, "not an HDF5"),
        (tmp_path / "sweep.nc", "not a softsim run"),
        ("absent", "no such"),
    ):
        with pytest.raises(InputError, match=words):
            softsim.open(path)


def test_a_file_of_format_1_opens_whole(tmp_path):
    run = softsim.open(CORPORA / "runs" / "format-1.h5")
    assert run.hash[-1] == int(run.findings["final_hash"], 16)
    assert list(run.summary) == list(run.ringdown) == list(run.deadzone) == run.points.name.tolist()
    assert run.conservation.closes
    softsim.report(run, tmp_path / "report.html")
    assert "replay verified" in (tmp_path / "report.html").read_text()


def test_info_and_verify_give_what_the_commands_print(run_file, pristine_run, tmp_path):
    assert softsim.info(run_file) == report("info", run_file)
    assert softsim.verify(run_file)
    with h5py.File(run_file, "r+") as file:
        file["points/position_q8"][7, 2, 1] += 1
    repair_content_hash(run_file)
    files = [pristine_run, run_file, shutil.copy(GAIT, tmp_path)]
    result = softsim.verify(*files)
    assert not result
    for found, printed in zip(result.files, report("verify", *files, status=2)["files"], strict=True):
        assert {
            key: value for key, value in dataclasses.asdict(found).items() if value is not None
        } == printed
