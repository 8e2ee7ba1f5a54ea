"""diff and export, as the author of a port would use them."""

import csv
import json

import h5py
import numpy as np
import pytest

import softsim
from support import CORPORA, GAIT, REGIONS, cli, dataset, oracle, refusal, report, write_json

WORDS = "px,py,pz,vx,vy,vz"


@pytest.fixture
def states(pristine_run):
    """(tick, point, word)"""
    return np.dstack([dataset(pristine_run, f"points/{name}_q8") for name in ("position", "velocity")])


def write_rows(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def dump(tmp_path, states, names=REGIONS, first_tick=0):
    rows = [
        [first_tick + tick, name, *row[point]]
        for tick, row in enumerate(states)
        for point, name in enumerate(names)
    ]
    return write_rows(tmp_path / "port.csv", "tick,part," + WORDS, rows)


def test_a_port_that_floors_is_caught_at_the_tick_where_it_first_matters(pristine_run, tmp_path):
    anchors = dataset(pristine_run, "points/anchor_q8")[:, 0]

    def port(divide):
        p, v, rows = anchors[0], np.zeros(3, dtype=int), []
        for tick, q in enumerate(anchors[1:40], 1):
            v = v + divide((q - p) * 200) - divide(v * 60)
            p = p + v
            at_rest = (np.abs(p - q) * 200 < 1024) & (np.abs(v) * 60 < 1024)
            p, v = np.where(at_rest, q, p), np.where(at_rest, 0, v)
            rows.append([tick, *p, *v])
        return np.array(rows)

    right, wrong = port(lambda n: np.sign(n) * (np.abs(n) // 1024)), port(lambda n: n // 1024)
    options = ["--part", "hair", "--common"]
    assert (
        report("diff", pristine_run, write_rows(tmp_path / "a.csv", "tick," + WORDS, right), *options)[
            "ticks"
        ]
        == 39
    )
    result = report(
        "diff", pristine_run, write_rows(tmp_path / "b.csv", "tick," + WORDS, wrong), *options, status=1
    )
    row, word = np.argwhere(right != wrong)[0]
    assert result["first_difference"] == {
        "tick": row + 1,
        "part": "hair",
        "field": "position_q8_" + "xyz"[word - 1],
        "a": right[row, word],
        "b": wrong[row, word],
        "error_q8": abs(right[row, word] - wrong[row, word]),
    }
    assert result["values_differing"] == np.count_nonzero(right != wrong)
    assert result["worst_difference"]["error_q8"] == np.abs(right - wrong).max()


def test_points_between_thousands_are_not_taken_for_a_difference(pristine_run, states, tmp_path):
    rows = [[tick, f"{row[0, 1]:,}".replace(",", ".")] for tick, row in enumerate(states)]
    path = write_rows(tmp_path / "port.csv", "tick,position_q8_y", rows)
    assert "thousands separator" in refusal("diff", pristine_run, path, "--part", "hair", "--common")


def test_every_layout_of_a_dump_agrees(pristine_run, states, tmp_path):
    wide = ",".join(f"{name}.{word}" for name in REGIONS for word in WORDS.split(","))
    by_part = [[*row[point], point, tick] for point in range(6) for tick, row in enumerate(states)]
    for path in [
        dump(tmp_path, states[1:], [name.upper() for name in REGIONS], first_tick=1),
        write_rows(
            tmp_path / "wide.csv", "frame," + wide, [[tick, *row.ravel()] for tick, row in enumerate(states)]
        ),
        write_rows(tmp_path / "index.csv", "PosX,PosY,PosZ,vel_x,vel_y,velocity_z_q8,index,step", by_part),
    ]:
        result = report("diff", pristine_run, path)
        assert (result["complete"], result["growth"]) == (True, None)
        assert result["values_compared"] >= 360 * 36
        assert report("diff", path, pristine_run)["passed"]


@pytest.mark.parametrize(
    ("error", "trend"),
    [
        (np.arange(1, 262), "grows"),
        (np.arange(261) % 3 + 1, "stays bounded"),
        (np.arange(261) < 50, "dies out"),
    ],
)
def test_it_says_how_the_error_grows(error, trend, pristine_run, states, tmp_path):
    states[100:, 2, 4] += error
    result = report("diff", pristine_run, dump(tmp_path, states), status=1)
    assert {"tick": 100, "part": "skirt", "field": "velocity_q8_y"}.items() <= result[
        "first_difference"
    ].items()
    assert result["growth"]["trend"] == trend
    for window in result["growth"]["windows"]:
        assert window["max_error_q8"] == error[window["first_tick"] - 100 : window["last_tick"] - 99].max()
    assert (
        "first at tick 100, in velocity_q8_y of skirt"
        in cli("diff", pristine_run, tmp_path / "port.csv", status=1).stdout
    )


@pytest.mark.parametrize(
    ("tolerance", "tick"), [("0", 10), ("2", 20), ("0.2mm", 20), ("5", None), ("0.0004m", None)]
)
def test_a_tolerance_moves_the_first_difference(tolerance, tick, pristine_run, states, tmp_path):
    states[10, 0, 0] += 2
    states[20, 0, 0] -= 5
    result = softsim.diff(pristine_run, dump(tmp_path, states), tolerance=tolerance)
    assert (result.first_difference and result.first_difference.tick, result.passed) == (tick, tick is None)
    assert result.worst_difference.error_q8 == 5


def test_a_port_in_metres_is_compared_in_metres(pristine_run, tmp_path):
    rows = [
        [tick, *row] for tick, row in enumerate(dataset(pristine_run, "points/position_m")[:, 1].round(5))
    ]
    path = write_rows(tmp_path / "port.csv", "tick,x_m,y_m,z_m", rows)
    assert not softsim.diff(pristine_run, path, part="chest").passed
    assert softsim.diff(pristine_run, path, part="chest", tolerance="0.006mm").passed
    assert "name it like position_m_x" in refusal(
        "diff", pristine_run, write_rows(path, "tick,x,y,z", rows), "--part", "chest"
    )


@pytest.mark.parametrize("cell", ["nan", "-nan(ind)", "inf", "1.#INF", "", -(2**63)])
def test_a_value_that_is_no_number_differs_under_any_tolerance(cell, pristine_run, states, tmp_path):
    spoilt = states.astype(object)
    spoilt[7, 3, 2] = cell
    path = dump(tmp_path, spoilt)
    first = softsim.diff(pristine_run, path, tolerance=1e30).first_difference
    assert (first.tick, first.part, first.b) == (7, "belly", None)
    assert not softsim.diff(path, path)


def test_a_port_that_ends_in_nans_blows_up(pristine_run, states, tmp_path):
    spoilt = states.astype(object)
    spoilt[100:, 0] += 5
    spoilt[200:, 0] = "nan"
    growth = softsim.diff(pristine_run, dump(tmp_path, spoilt)).growth
    assert (growth.trend, growth.windows[0].max_error_q8, growth.windows[-1].max_error_q8) == (
        "blows up",
        5,
        None,
    )
    assert "blows up" in cli("diff", pristine_run, tmp_path / "port.csv", status=1).stdout


def test_a_dump_that_stops_short_or_lacks_a_part_does_not_pass_by_accident(pristine_run, states, tmp_path):
    short = report("diff", pristine_run, dump(tmp_path, states[:100]), status=1)
    assert (short["agrees"], short["a"]["first_unmatched_tick"], short["a"]["unmatched_rows"]) == (
        True,
        100,
        261 * 6,
    )
    cli("diff", pristine_run, tmp_path / "port.csv", "--common")
    assert (
        "Only A has thigh" in cli("diff", pristine_run, dump(tmp_path, states, REGIONS[:5]), status=1).stdout
    )


def test_a_dump_that_counts_its_first_step_as_0_can_be_lined_up(pristine_run, states, tmp_path):
    path = dump(tmp_path, states[1:])
    cli("diff", pristine_run, path, status=1)
    cli("diff", pristine_run, path, "--tick-offset", 1)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("tick,part,px\n", "", "no rows"),
        ("a,b\n1,2\n", "", "not a run file"),
        ("time,part,px\n1,hair,2\n", "", "no column counts the ticks"),
        ("tick,part,px\n1.5,hair,2\n", "", "is not a tick"),
        ("tick,part,px\n1,hair,two\n", "", "line 2"),
        ("tick,part,px,pos_x\n1,hair,2,2\n", "", "mean the same"),
        ("tick,px\n1,2\n1,3\n", "", "add a column part"),
        ("tick,px\n1,2\n", "", "--part"),
        ("tick,part,px\n1,cape,2\n", "--common", "no part in common"),
        ("tick,part,px\n999,hair,2\n", "--common", "no tick in common"),
        ("tick,part,px\n0,hair,0\n", "--common", "after tick 0"),
        ("tick,part,qx,out_x\n1,hair,0,5\n", "--common", "no position, velocity or offset"),
        ("tick,part,px\n1,hair,2\n", "--part hiar", 'Did you mean "hair"?'),
        ("tick,part,px\n1,hair,2\n", "--tolerance=-1", "not a distance"),
        ("tick,part,px\n1,hair,2\n", "--tolerance nan", "not a distance"),
    ],
)
def test_a_dump_that_cannot_be_compared_is_refused(text, options, words, pristine_run, tmp_path):
    (tmp_path / "port.csv").write_text(text)
    assert words in refusal("diff", pristine_run, tmp_path / "port.csv", *options.split())


def test_two_runs_differ_first_in_the_cause(pristine_run, run_file, tmp_path):
    other = tmp_path / "other.h5"
    cli("run", "body", "--trace", GAIT, "--every", 7, "-o", other)
    assert report("diff", pristine_run, other)["values_compared"] == 361 * 6 * 18
    cli("run", "body", "--trace", GAIT, "--anchor", "units", "-o", other)
    assert softsim.diff(pristine_run, other).first_difference.field.startswith("anchor_q8")
    cli("run", "body", "--trace", GAIT, "--firmness", 1, "-o", other)
    assert [first.part for first in softsim.diff(pristine_run, other).first_by_part] == ["chest"]
    with h5py.File(run_file, "r+") as file:
        file["points/position_m"][50, 4, 0] += 0.001
    result = softsim.diff(pristine_run, run_file)
    assert (result.first_difference.tick, result.first_difference.field) == (50, "position_m_x")
    assert "has changed" in result.warnings[0]


def test_the_csv_holds_the_runs_own_values(pristine_run, tmp_path):
    softsim.export(pristine_run, tmp_path / "run.csv")
    table = np.genfromtxt(
        tmp_path / "run.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    ).reshape(361, 6)
    assert table["part"][0].tolist() == REGIONS
    assert np.array_equal(table["time_s"][:, 0], dataset(pristine_run, "time"))
    for name in ("anchor_q8", "position_q8", "velocity_q8", "anchor_m", "position_m"):
        assert np.array_equal(
            np.dstack([table[f"{name}_{axis}"] for axis in "xyz"]), dataset(pristine_run, "points/" + name)
        )
    assert np.array_equal(table["offset_q8_y"], table["position_q8_y"] - table["anchor_q8_y"])
    assert report("diff", pristine_run, tmp_path / "run.csv")["values_compared"] == 361 * 6 * 18


def test_a_name_stays_text_in_a_spreadsheet_and_comes_back_whole(tmp_path):
    names = ["=1+1", "-x", "@a", "007", "1-2", "'quoted", 'a,"b";c', "Zöpfchen", " padded ", "TRUE"]
    run = tmp_path / "run.h5"
    softsim.run(
        {"points": [{"name": name, "k": 200 + len(name), "c": 60} for name in names]}, trace=GAIT, output=run
    )
    cli("export", run, "-o", tmp_path / "run.csv")
    with (tmp_path / "run.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["part"] for row in csv.DictReader(file)][: len(names)]
    assert cells == [name if name[0] in "aZ" else "'" + name for name in names]
    assert report("diff", run, tmp_path / "run.csv")["parts"] == len(names)


@pytest.mark.parametrize(
    ("scene", "options"), [("crowd-units", ["--trace", GAIT]), ("edges", ["--ticks", 40, "--no-snap"])]
)
def test_the_oracle_replays_the_vectors_and_a_thinned_run_gives_the_same(scene, options, tmp_path):
    for every in (1, 5):
        cli(
            "run",
            CORPORA / "scenes" / f"{scene}.json",
            *options,
            "--every",
            every,
            "-o",
            tmp_path / "run.h5",
        )
        cli("export", tmp_path / "run.h5", "-o", tmp_path / f"{every}.json")
    oracle("vectors", tmp_path / "1.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "5.json").read_bytes()
    vectors = json.loads((tmp_path / "1.json").read_text())
    assert any(case["kicks"] for case in vectors["cases"])
    vectors["cases"][0]["state_q8"][-1][0] += 1
    oracle("vectors", write_json(tmp_path / "1.json", vectors), status=1)


def test_export_loses_nothing_and_passes_on_no_altered_run(run_file, tmp_path):
    before = run_file.read_bytes()
    refusal("export", run_file, "-o", run_file)
    assert run_file.read_bytes() == before
    assert "not HDF5" in refusal("export", run_file, "-o", tmp_path / "copy.h5")
    (tmp_path / "out.csv").write_text("precious")
    with h5py.File(run_file, "r+") as file:
        file["points/position_q8"][50, 4, 0] += 1
    assert "tick 50" in refusal("export", run_file, "-o", tmp_path / "out.csv", status=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "run.h5"]
    assert (tmp_path / "out.csv").read_text() == "precious"
