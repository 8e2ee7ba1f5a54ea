"""Run files with matched points, sub-steps or frames, through every command that reads one."""

import json

import h5py
import numpy as np
import pytest
import xarray

import softsim
from support import (
    CORPORA,
    GAIT,
    assert_resumes_after_a_kill,
    cli,
    oracle,
    refusal,
    repair_content_hash,
    report,
    write_json,
)

MIXED = [
    "run",
    CORPORA / "scenes" / "adaptive-broken.json",
    "--trace",
    CORPORA / "traces" / "broken.csv",
    "--breaks",
    "reseat",
]


@pytest.fixture
def mixed(tmp_path):
    cli(*MIXED, "--frames", "hitching", "--hitch", 0.5, "-o", tmp_path / "mixed.h5")
    return tmp_path / "mixed.h5"


@pytest.mark.parametrize(
    ("words", "version"),
    [
        ([], 1),
        (["--substeps", 1], 1),
        (["--solver", "matched"], 2),
        (["--rounding", "away"], 2),
        (["--substeps", 2], 2),
        (["--speed-cap", 9], 2),
        (["--fps", 90], 2),
    ],
)
def test_a_run_has_version_2_only_if_it_needs_it_and_every_reader_takes_it(words, version, tmp_path):
    path, thinned, table = tmp_path / "run.h5", tmp_path / "thinned.h5", tmp_path / "run.csv"
    cli("run", "body", "--trace", GAIT, *words, "-o", path)
    cli("run", "body", "--trace", GAIT, *words, "--every", 7, "-o", thinned)
    assert report("info", path)["format_version"] == version
    oracle("verify", path, thinned)
    cli("conservation", path)
    cli("export", path, "-o", table)
    for pair in ((path, thinned), (path, table), (table, table)):
        cli("diff", *pair)
    with xarray.open_dataset(path, group="points", engine="h5netcdf") as points:
        assert np.array_equal(points.position_m, softsim.open(path).to_xarray().position_m)
        assert points.sizes["q8_point"] == (0 if "matched" in words else 6)


@pytest.mark.parametrize(
    "name",
    [
        "points/offset_m",
        "points/relative_velocity_m_s",
        "points/asleep",
        "points/frequency_hz",
        "input/substeps",
        "frames/steps",
        "frames/dropped_ticks",
        "frames/time_s",
        "probes/summary/cap_ticks",
        "probes/summary/sleep_ticks",
    ],
)
def test_one_changed_value_fails_both_verifiers(name, mixed):
    with h5py.File(mixed, "r+") as file:
        file[name][len(file[name]) // 2] += 1
    repair_content_hash(mixed)
    done = cli("verify", mixed, status=1)
    assert name.split("/")[0] in done.stdout + done.stderr
    oracle("verify", mixed, status=1)


def test_diff_finds_a_matched_point_that_is_off_by_a_micrometre(mixed, tmp_path):
    table = tmp_path / "port.csv"
    cli("export", mixed, "--part", "cuff", "-o", table)
    lines = table.read_text().splitlines()
    cells = lines[41].split(",")
    assert cells[3:15] == [""] * 12
    lines[41] = ",".join([*cells[:-1], repr(float(cells[-1]) + 1e-6)])
    table.write_text("\n".join([*lines, ""]))
    first = report("diff", mixed, table, "--part", "cuff", status=1)["first_difference"]
    assert (first["tick"], first["field"]) == (40, "position_m_z")
    cli("diff", mixed, table, "--part", "cuff", "--tolerance", "0.01mm")


def test_vectors_carry_the_rounding_and_refuse_what_they_cannot_hold(mixed, tmp_path):
    vectors = tmp_path / "vectors.json"
    assert "Export it as CSV" in refusal("export", mixed, "-o", vectors)
    cli("run", "body", "--trace", GAIT, "--rounding", "away", "-o", mixed)
    cli("export", mixed, "-o", vectors)
    assert json.loads(vectors.read_text())["format_version"] == 2
    oracle("vectors", vectors)


@pytest.mark.parametrize(
    "words", [[], ["--solver", "matched", "--jitter", 0.5, "--fps", 20_000, "--variable-step"]]
)
def test_a_killed_run_resumes_to_the_same_bytes(words, tmp_path):
    scene = json.loads(MIXED[1].read_text()) | {"rate_hz": 20_000}
    words = ["run", write_json(tmp_path / "scene.json", scene), *MIXED[2:], *words, "--threads", 1]
    assert_resumes_after_a_kill(words, tmp_path)


def test_every_result_of_a_mixed_run_is_drawn_and_reported(mixed, tmp_path):
    run = softsim.open(mixed)
    free = softsim.run({"points": [{"solver": "matched", "frequency_hz": 3, "zeta": 0.3}]}, GAIT)
    assert "no clamp" in " ".join(axes.get_title("right") for axes in free.plot().axes)
    units = [axes.get_xlabel() for axes in softsim.conservation(mixed).plot().axes]
    assert {"energy (J/kg)", "energy (Q8² per tick²)"} <= set(units)
    assert "Rest of cuff: decays" in run.deadzone["cuff"].plot().get_suptitle()
    assert softsim.ringdown(MIXED[1], part="cuff").plot().axes[0].get_ylabel() == "offset (mm)"
    cli("rates", "recoil", "--ticks", 300, "--rates", "30,90", "--plot", tmp_path / "rates.svg")
    cli("report", mixed, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Points with the matched solver" in page
    assert "Points with the q8 solver" in page
    assert "is not drawn" not in page


def test_a_file_of_format_2_still_opens_and_verifies():
    path = CORPORA / "runs" / "format-2.h5"
    info = report("info", path)
    assert info["format_version"] == 2
    assert info["final_hash"] in cli("verify", path).stdout
    assert info["final_hash"] in oracle("verify", path).stdout
