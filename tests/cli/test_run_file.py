"""What `run` writes, and what `info` and the two verifiers make of it."""

import json
import shutil
import time

import h5py
import numpy as np
import pytest
import xarray

import softsim
from softsim_oracle import cli as oracle_cli
from support import (
    GAIT,
    REGIONS,
    cli,
    dataset,
    dataset_names,
    oracle,
    refusal,
    repair_content_hash,
    report,
    unseal,
    write_json,
)


def flip_last_bit(path, name):
    """In the last element: its lowest bit if it is a number, or that of its first letter."""
    with h5py.File(path, "r+") as file:
        values = file[name][...]
        values.reshape(-1).view(np.uint8)[-values.itemsize] ^= 1
        file[name][...] = values


def test_every_group_opens_in_xarray_with_dimensions_and_units(run_file):
    with xarray.open_dataset(run_file, group="points", engine="h5netcdf") as points:
        assert points.position_m.dims == ("tick", "point", "xyz")
        assert points.position_m.units == "m"
        assert points.position_q8.dims == ("tick", "q8_point", "xyz")
        assert points.position_q8.dtype == np.int64
        assert list(points.point.values) == REGIONS
        assert points.anchor_m.sel(tick=0, point="hair", xyz="y") == pytest.approx(0.95 + 17 / 64, abs=1e-4)
    with xarray.open_dataset(run_file, engine="h5netcdf") as root:
        assert (root.format, root.format_version) == ("softsim-run", 1)
        assert root.time.values[-1] == 6.0
    for group in {name.rpartition("/")[0] for name in dataset_names(run_file)} - {""}:
        with xarray.open_dataset(run_file, group=group, engine="h5netcdf") as opened:
            assert set(opened.dims) == set(opened.coords)


def test_the_probes_are_in_the_file_as_they_are_printed(run_file):
    findings = report("run", "body", "--trace", GAIT)
    assert json.loads(dataset(run_file, "probes/findings")[0]) == findings
    assert findings.items() <= report("info", run_file).items()
    assert dataset(run_file, "probes/deadzone/cycle_count")[:, 1].tolist() == [0, 0, 9, 0, 0, 0]
    assert dataset(run_file, "probes/deadzone/widest_max_q8")[2].tolist() == [24, 24, 24]
    hair = findings["plants"][0]["ringdown"]["y"]
    assert dataset(run_file, "probes/ringdown/measured_zeta")[0, 1] == hair["measured"]["zeta"]
    assert np.isnan(dataset(run_file, "probes/ringdown/requested_zeta")[2]).all(), (
        "nothing was asked of the skirt"
    )


def test_the_summary_is_what_numpy_makes_of_the_trajectory(run_file):
    offsets = dataset(run_file, "points/position_m") - dataset(run_file, "points/anchor_m")
    lengths = np.linalg.norm(offsets[1:], axis=2)
    assert dataset(run_file, "probes/summary/rms_offset_m") == pytest.approx(
        np.sqrt((lengths**2).mean(axis=0))
    )
    assert dataset(run_file, "probes/summary/peak_to_peak_m") == pytest.approx(np.ptp(offsets, axis=0))
    near_clamp = (lengths > dataset(run_file, "points/clamp_units") / 64 - 2 / 16384).mean(axis=0)
    assert dataset(run_file, "probes/summary/clamp_share") == pytest.approx(near_clamp, abs=0.01)
    assert near_clamp[1] > 0.05


def test_info_prints_what_run_printed_and_says_that_the_trace_is_synthetic(run_file):
    printed = cli("run", "body", "--trace", GAIT).stdout.splitlines()
    assert cli("info", run_file).stdout.splitlines()[1:] == printed[:-1]
    assert "synthetic" in printed[0]


def test_the_bytes_depend_on_no_kernel_thread_count_folder_or_clock(tmp_path):
    scene = {
        "bodies": [{"seed": seed % 3} for seed in range(40)],
        "kicks": [{"tick": 70, "velocity_q8": [9, 9, 9]}],
    }
    files = set()
    for index, kernel in enumerate(softsim.kernels()):
        folder = tmp_path / kernel
        folder.mkdir()
        options = ["--kernel", kernel, "--threads", [1, 2, 7][index % 3], "-o", folder / "run.h5"]
        cli("run", write_json(folder / "crowd.json", scene), "--trace", shutil.copy(GAIT, folder), *options)
        files.add((folder / "run.h5").read_bytes())
        time.sleep(1.1 if index == 0 else 0)
    assert len(files) == 1


@pytest.mark.parametrize("every", [7, 360, 1000])
def test_thinning_keeps_every_nth_row_and_all_of_the_findings(every, run_file, tmp_path):
    thin = tmp_path / "thin.h5"
    findings = report("run", "body", "--trace", GAIT, "--every", every, "-o", thin)
    for name in ("tick", "time", "hash", "points/position_q8", "points/anchor_m"):
        assert np.array_equal(dataset(thin, name), dataset(run_file, name)[::every])
    assert findings["summary"] == report("info", run_file)["summary"]
    assert np.array_equal(dataset(thin, "input/state_hash"), dataset(run_file, "hash"))
    cli("verify", thin)
    oracle("verify", thin)


def test_one_changed_bit_in_any_dataset_fails_both_verifiers(pristine_run, tmp_path):
    names = dataset_names(pristine_run)
    assert len(names) > 60
    for name in names:
        path = shutil.copyfile(pristine_run, tmp_path / "run.h5")
        flip_last_bit(path, name)
        cli("verify", path, status=1)
        assert oracle_cli.main(["verify", str(path)]) == 1, name


def test_repairing_the_content_hash_hides_no_change_to_a_replayed_dataset(pristine_run, tmp_path):
    not_replayed = ("probes/ringdown", "probes/deadzone", "probes/findings", "probes/document", "scene")
    given = ("input/source", "input/position_m", "input/rotation")
    for name in dataset_names(pristine_run):
        if name.startswith(not_replayed + given):
            continue
        path = shutil.copyfile(pristine_run, tmp_path / "run.h5")
        flip_last_bit(path, name)
        repair_content_hash(path)
        assert report("verify", path, status=1)["files"][0]["mismatch"]["field"].startswith("/" + name)
        assert oracle_cli.main(["verify", str(path)]) == 1, name


def test_both_verifiers_name_the_first_tick_part_and_field_with_both_values(run_file):
    true = dataset(run_file, "points/velocity_q8")[100, 2, 1]
    with h5py.File(run_file, "r+") as file:
        file["points/velocity_q8"][100, 2, 1] = 12345
        file["points/position_q8"][200, 0, 0] += 1
    ours = cli("verify", run_file, status=1).stdout
    assert f'tick 100, point "skirt", /points/velocity_q8[y]: stored 12345, replayed {true}' in ours
    theirs = oracle("verify", run_file, status=1).stderr
    assert f"tick 100, part skirt, field /points/velocity_q8, axis y: stored 12345, oracle {true}" in theirs


@pytest.mark.parametrize(
    ("spoil", "status", "words"),
    [
        (lambda file: file.attrs.modify("ticks", 359), 1, "shape"),
        (lambda file: file.attrs.modify("every", 2), 1, "shape"),
        (lambda file: file.attrs.modify("softsim_version", "9"), 1, "content hash"),
        (lambda file: file.attrs.pop("content_hash"), 1, "content_hash is missing"),
        (lambda file: file.attrs.modify("format_version", 6), 2, "newer softsim"),
        (lambda file: file.attrs.modify("format_version", 2), 1, "version"),
        (lambda file: file.attrs.modify("format", "other"), 2, "not a softsim run"),
        (lambda file: file.pop("points/velocity_q8"), 1, "velocity_q8 is missing"),
        (lambda file: file.create_dataset("extra", data=[1]), 1, "content hash"),
        (lambda file: file["points/position_m"].attrs.modify("units", "cm"), 1, "unit"),
        (lambda file: file["input/rotation"].__setitem__((5, 0, 0), np.nan), 1, "not finite at tick 5"),
        (lambda file: file["input/position_m"].__setitem__((5, 0, 0), 1e9), 1, "refused (tick 5"),
    ],
)
def test_a_spoilt_structure_fails_both_verifiers(spoil, status, words, run_file):
    with h5py.File(unseal(run_file), "r+") as file:
        spoil(file)
    assert words in refusal("verify", run_file, status=status)
    oracle("verify", run_file, status=status)


def test_info_does_not_show_the_findings_of_an_edited_file(run_file):
    flip_last_bit(run_file, "points/position_m")
    assert "damaged or was edited" in refusal("info", run_file, status=1)


def test_verify_checks_every_file_and_returns_the_worst(run_file, pristine_run, tmp_path):
    flip_last_bit(run_file, "hash")
    result = report("verify", run_file, pristine_run, status=1)
    assert [file["passed"] for file in result["files"]] == [False, True]
    assert not result["passed"]
    assert "no such file" in cli("verify", pristine_run, tmp_path / "absent.h5", status=2).stderr
