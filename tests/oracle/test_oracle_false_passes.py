"""The ways in which a gate can pass when it should fail.

Each test goes through the command line, and `Project.gate` holds the exit status, the JSON and the JUnit
report to one verdict. The command `runs` stands for `corpus --runs`.
"""

import json
import math
import shutil
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest

from oracle_fixtures import Json, at, point
from oracle_gate import EVENT, GREEN, POSES, SCENE, VECTORS, Project, python, read_junit
from oracle_run_files import datasets_of, editing, nudge, replace, text
from softsim_oracle import layout

Place = tuple[str | int, ...]  # The keys that lead to a value in a JSON document.

both = pytest.mark.parametrize("command", ["verify", "runs"])


def edit_case(project: Project, change: Callable[[Json], object]) -> None:
    case = json.loads(project.case().read_text())
    change(case)
    project.case().write_text(json.dumps(case))


# A file with only a header.


@both
def test_a_file_with_attributes_and_no_data_fails(project: Project, command: str) -> None:
    with editing(project.run) as file:
        for name in list(file):
            del file[name]
    project.check(command).assert_fails("the dataset /scene is missing")


@both
@pytest.mark.parametrize("rows", [0, 1, len(POSES) - 1])
def test_a_file_with_fewer_rows_than_ticks_fails(project: Project, command: str, rows: int) -> None:
    with editing(project.run) as file:
        for path, field in layout.VARIABLES.items():
            if field.needs is None and field.dimensions[0] in ("tick", "input_tick"):
                data, attributes = file[path][:rows], dict(file[path].attrs)
                del file[path]
                file.create_dataset(path, data=data).attrs["units"] = attributes.get("units", "")
    project.check(command).assert_fails(f"has the shape ({rows},)")


@both
def test_a_file_that_claims_no_ticks_fails(project: Project, command: str) -> None:
    with editing(project.run) as file:
        file.attrs["ticks"] = np.int64(0)
    project.check(command).assert_fails("ticks is 0")


def test_a_trace_with_only_a_header_fails(project: Project) -> None:
    trace = project.corpus / "traces/walk.csv"
    trace.write_text(trace.read_text().splitlines()[0])
    project.check("corpus").assert_fails("no frames")


# The run's length taken from the file under test.


@pytest.mark.parametrize("poses", [POSES[:-1], (*POSES, POSES[-1])], ids=["shorter", "longer"])
def test_a_sound_run_of_another_length_fails_its_case(project: Project, poses: object) -> None:
    project.write_run(poses=poses)
    assert project.check("verify").status == 0
    project.check("runs").assert_fails("is not the case's run: ticks: file")


def test_a_trace_of_another_length_fails_its_case_even_under_update(project: Project) -> None:
    trace = project.corpus / "traces/walk.csv"
    trace.write_text("\n".join(trace.read_text().splitlines()[:-1]))
    for options in [], ["--update"]:
        project.gate("corpus", project.corpus, *options).assert_fails("gives 2 ticks, and the case says 3")


# A field that is counted and never compared.


@both
@pytest.mark.usefixtures("no_child_process")
def test_a_change_to_any_dataset_fails(project: Project, command: str) -> None:
    """Against a corpus the content hash is made anew, except for the analysis, which only it covers."""
    original = project.run.read_bytes()
    with h5py.File(project.run) as file:
        paths = datasets_of(file)
    assert set(paths) > set(layout.required(events=1))
    for path in paths:
        project.run.write_bytes(original)
        reseal = command == "runs" and not layout.is_analysis(path)
        with editing(project.run, reseal) as file:
            nudge(file[path])
        assert project.check(command).status == 1, path


def change_attribute(owner: h5py.HLObject, name: str) -> None:
    """Gives an attribute another value of the same type."""
    value = owner.attrs[name]
    if name == "DIMENSION_LIST":
        value[-1][0] = owner.file["/tick" if owner.name == "/input/rotation" else "/input/xyzw"].ref
    elif name == "REFERENCE_LIST":
        value["dimension"][-1] += 1
    elif isinstance(value, str):
        value = value[:-1] + ("0" if value[-1] != "0" else "1")
    elif isinstance(value, bytes):
        value = np.bytes_(value[:-1] + b"0")
    else:
        value += 1
    owner.attrs.create(name, value, dtype=owner.attrs.get_id(name).dtype)


@both
@pytest.mark.usefixtures("no_child_process")
def test_a_change_to_any_attribute_fails_but_for_the_units_of_the_analysis(
    project: Project, command: str
) -> None:
    """The spec does not give those units, and the content hash does not cover them."""
    original = project.run.read_bytes()
    with h5py.File(project.run) as file:
        owners = ["/"]
        file.visit(lambda name: owners.append(f"/{name}"))
        attributes = [(owner, name) for owner in owners for name in file[owner].attrs]
    assert len(attributes) > 2 * len(layout.required(events=1))
    passed = []
    for owner, name in attributes:
        project.run.write_bytes(original)
        with editing(project.run, reseal=False) as file:
            change_attribute(file[owner], name)
        status = project.check(command).status
        assert status != 3, (owner, name)
        if status == 0:
            passed.append((owner, name))
    assert passed == [
        (owner, name) for owner, name in attributes if layout.is_analysis(owner) and name == "units"
    ]


def places(value: object, place: Place = ()) -> Iterator[tuple[Place, object]]:
    """Every value inside a JSON document."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key), item
            yield from places(item, (*place, key))


def look_alikes(value: object) -> list[object]:
    """Values near a leaf, and values that loose code takes for it."""
    if isinstance(value, bool):
        return [not value, int(value), None]
    if isinstance(value, int):
        return [value + 1, float(value), str(value), *([bool(value)] if value in (0, 1) else [None])]
    if isinstance(value, str):
        return [value[:-1] + ("0" if value[-1] != "0" else "1"), value.upper(), None]
    return [type(value)()]


@pytest.mark.parametrize("name", ["walk", "far"])
def test_changing_or_removing_any_value_of_a_golden_file_fails(project: Project, name: str) -> None:
    original = json.loads(project.case(name).read_text())
    absent = object()
    changes = [(place, new) for place, old in places(original) for new in (*look_alikes(old), absent)]
    assert {place[0] for place, _ in changes} == set(original)
    for place, new in changes:
        case = deepcopy(original)
        parent: Any = reduce(getitem, place[:-1], case)
        if new is absent:
            del parent[place[-1]]
        else:
            parent[place[-1]] = new
        project.case(name).write_text(json.dumps(case))
        verdict = project.check("corpus")
        assert (verdict.status, list(verdict.faults)) == (1, [name]), (place, new)


@pytest.mark.parametrize(
    ("target", "key"),
    [("/input/state_hash", "trajectory_hash"), ("/probes/summary/clamp_ticks", "clamp_ticks")],
)
def test_a_runs_results_are_held_to_the_case_even_if_its_own_replay_checks_nothing(
    project: Project, monkeypatch: pytest.MonkeyPatch, target: str, key: str
) -> None:
    monkeypatch.setattr("softsim_oracle.compare.Comparer.find", lambda *_: None)
    monkeypatch.setattr("softsim_oracle.verify._count_words", lambda *_: 0)
    with editing(project.run) as file:
        nudge(file[target])
    project.check("runs").assert_fails(f"is not the case's run: {key}")


# NaN, which passes any range check that is written as two refusals.


@both
def test_nan_in_any_replayed_real_fails(project: Project, command: str) -> None:
    original = project.run.read_bytes()
    with h5py.File(project.run) as file:
        paths = [p for p in datasets_of(file) if file[p].dtype.kind == "f" and not layout.is_analysis(p)]
    assert "/events/distance_m" in paths
    for path in paths:
        project.run.write_bytes(original)
        with editing(project.run) as file:
            file[path][(-1,) * file[path].ndim] = math.nan
        project.check(command).assert_fails("nan")


@both
@pytest.mark.parametrize("number", ["NaN", "1e999"])
def test_a_stored_scene_with_a_real_that_is_not_finite_fails(
    project: Project, command: str, number: str
) -> None:
    with editing(project.run) as file:
        replace(file, "/scene", text([json.dumps(SCENE).replace("[0, 0, 0]", f"[{number}, 0, 0]")]))
    project.check(command).assert_fails("the stored scene")


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("golden/walk.json", '"ticks": 3', '"ticks": NaN', "NaN is not a number"),
        ("golden/walk.json", '"breaks"', '"max_gap_s": 1e999, "breaks"', "must be finite"),
        ("scenes/s.json", '"unit_m": 256', '"unit_m": NaN', "NaN is not a number"),
        ("traces/walk.csv", "2001", "nan", "has 'nan'"),
        ("golden/walk.json", '"ticks": 3', '"ticks": 9, "ticks": 3', "given twice"),
        ("golden/walk.json", '"input_hash"', '"input_hash": "0", "input_hash"', "given twice"),
        ("scenes/s.json", '"snap": true', '"snap": false, "snap": true', "given twice"),
    ],
)
def test_nan_or_a_repeated_key_in_a_corpus_fails_even_under_update(
    project: Project, name: str, old: str, new: str, reason: str
) -> None:
    path = project.corpus / name
    path.write_text(path.read_text().replace(old, new))
    for options in [], ["--update"]:
        project.gate("corpus", project.corpus, *options).assert_fails(reason)


# A missing metric, a crashed check, and an empty list.


@both
@pytest.mark.parametrize("path", ["/probes/summary/clamp_ticks", "/probes/conservation", "/events"])
def test_a_missing_metric_fails(project: Project, command: str, path: str) -> None:
    with editing(project.run) as file:
        del file[path]
    assert project.check(command).status == 1


def test_a_case_with_no_results_fails_even_beside_a_sound_run(project: Project) -> None:
    edit_case(project, lambda case: case.pop("expected"))
    project.check("runs").assert_fails("lacks the key 'expected'")


@pytest.mark.parametrize("crash", [lambda *_: 1 / 0, lambda *_: sys.exit(0)], ids=["error", "exit"])
@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("verify", "scales.check"),
        ("corpus", "corpus._compare"),
        ("corpus", "corpus.find_strays"),
        ("runs", "corpus_runs._input_hash"),
        ("runs", "corpus_runs.RunFolder.faults"),
        ("vectors", "vectors._check_case"),
    ],
)
def test_a_crash_is_an_error(
    project: Project, monkeypatch: pytest.MonkeyPatch, command: str, target: str, crash: object
) -> None:
    monkeypatch.setattr(f"softsim_oracle.{target}", crash)
    verdict = project.check(command)
    verdict.assert_fails("a bug in the oracle", status=3)
    assert {case.kind for case in verdict.cases} <= {"pass", "error"}


@pytest.mark.parametrize("command", ["corpus", "runs"])
def test_a_corpus_with_no_cases_fails(project: Project, command: str) -> None:
    for path in (project.corpus / "golden").iterdir():
        path.unlink()
    project.check(command).assert_fails("has no cases")
    shutil.rmtree(project.corpus)
    project.check(command).assert_fails("no such folder", status=2)


def test_a_missing_or_empty_folder_of_runs_fails(project: Project) -> None:
    project.run.unlink()
    verdict = project.check("runs")
    verdict.assert_fails("there is no run file")
    assert list(verdict.faults) == ["walk", str(project.runs)]
    project.runs.rmdir()
    project.check("runs").assert_fails("no such folder", status=2)


def test_a_corpus_whose_cases_are_all_refused_compares_no_run_and_fails(project: Project) -> None:
    project.run.unlink()
    project.case().unlink()
    project.check("runs").assert_fails("no run file was compared")


@pytest.mark.parametrize("command", ["verify", "vectors"])
@pytest.mark.parametrize("name", ["*.h5", ".", ""])
def test_a_pattern_that_matched_nothing_or_a_folder_is_an_error(
    project: Project, command: str, name: str
) -> None:
    verdict = project.gate(command, name and project.runs / name)
    assert (verdict.status, [case.kind for case in verdict.cases]) == (2, ["error"])


# Another scenario that satisfies a golden result.


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"document": SCENE | {"description": "another"}}, "scene.description"),
        (
            {"document": SCENE | {"kicks": [*SCENE["kicks"], SCENE["kicks"][0] | {"tick": 9}]}},
            "number of scene",
        ),
        ({"document": SCENE | {"points": [point(clamp_units=1, offset_m=[1e-9, 0, 0])]}}, "scene.points[0]"),
        ({"poses": (*POSES[:-1], at((2001.25, 0, 0)))}, "input_hash"),
        ({"poses": (*POSES[:-1], at((2001, -0.0, 0)))}, "input_hash"),
        ({"events": [(*EVENT[:3], "gap", *EVENT[4:])]}, "events[0].kind"),
        ({"events": [EVENT, EVENT]}, "number of events"),
    ],
)
def test_another_run_with_the_same_trajectory_fails_its_case(
    project: Project, change: Json, reason: str
) -> None:
    with h5py.File(project.run) as file:
        trajectory = file["/input/state_hash"][...].tolist()
    project.write_run(**change)
    with h5py.File(project.run) as file:
        assert file["/input/state_hash"][...].tolist() == trajectory
    project.check("runs").assert_fails(f"is not the case's run: {reason}")


def test_another_scene_with_the_same_results_fails_the_golden_file(project: Project) -> None:
    (project.corpus / "scenes/other.json").write_text(json.dumps(SCENE | {"description": "another"}))
    edit_case(project, lambda case: case.update(scene="other.json"))
    project.check("corpus").assert_fails("scene_sha256")


@both
def test_another_scene_put_into_a_file_fails(project: Project, command: str) -> None:
    with editing(project.run) as file:
        replace(file, "/scene", text([json.dumps(SCENE | {"kicks": []})]))
    project.check(command).assert_fails("first difference at tick 1")


# Files that go unchecked, and failures that get lost.


@pytest.mark.parametrize("bad", range(3))
@pytest.mark.parametrize("command", ["verify", "vectors", "corpus", "runs"])
def test_one_bad_file_among_good_ones_fails_in_any_position(project: Project, command: str, bad: int) -> None:
    names = ["walk", "walk1", "walk2"]
    vectors = json.loads(VECTORS.read_text())
    for name in names:
        (project.root / f"{name}.json").write_text(json.dumps(vectors | {"cases": vectors["cases"][:1]}))
        project.case(name).write_bytes(project.case().read_bytes())
        (project.runs / f"{name}.h5").write_bytes(project.run.read_bytes())
    pattern = {"vectors": "{}.json", "corpus": "corpus/golden/{}.json"}.get(command, "runs/{}.h5")
    paths = [project.root / pattern.format(name) for name in names]
    paths[bad].write_bytes(paths[bad].read_bytes()[:-2])
    given = command in ("verify", "vectors")
    verdict = project.gate(command, *paths) if given else project.check(command)
    assert verdict.status == (2 if given else 1)
    assert [case.kind != "pass" for case in verdict.cases[-3:]] == [index == bad for index in range(3)]


@pytest.mark.parametrize("name", ["far.JSON", "far.jsn", "far.json.bak", "far", ".json", "old/far.json"])
def test_a_case_under_a_name_that_is_not_read_fails_the_corpus(project: Project, name: str) -> None:
    path = project.corpus / "golden" / name
    path.parent.mkdir(exist_ok=True)
    project.case("far").rename(path)
    for options in [], ["--update"]:
        verdict = project.gate("corpus", project.corpus, *options)
        assert (verdict.status, list(verdict.faults)) == (1, [f"golden/{Path(name).parts[0]}"])


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("gone")], ids=["folder", "link"])
def test_a_case_or_a_run_that_is_no_file_fails(project: Project, make: Callable[[Path], None]) -> None:
    make(project.case("other"))
    project.run.unlink()
    make(project.run)
    make(project.runs / "far.h5")
    assert list(project.check("runs").faults) == ["far", "other", "walk"]


@pytest.mark.parametrize("name", ["extra.h5", "extra.H5", "walk.hdf5", ".h5"])
def test_a_run_file_with_no_case_fails(project: Project, name: str) -> None:
    shutil.copy(project.run, project.runs / name)
    verdict = project.check("runs")
    assert (verdict.status, list(verdict.faults)) == (1, [str(project.runs / name)])


def test_a_refused_case_with_a_run_file_fails(project: Project) -> None:
    shutil.copy(project.run, project.runs / "far.h5")
    project.check("runs").assert_fails("must be refused and leave no file")


# The way in which the command is started.


@pytest.mark.parametrize(
    "start", [["-OO", "-m", "softsim_oracle"], ["-m", "softsim_oracle.cli"]], ids=" ".join
)
def test_a_wrong_run_fails_however_python_starts_the_command(project: Project, start: list[str]) -> None:
    with editing(project.run) as file:
        nudge(file["/hash"])
    result = python(*start, *project.arguments("runs"), "--junit", project.report)
    assert result.returncode == 1
    assert [case.kind for case in read_junit(project.report)] == ["pass", "failure"]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_stdout_is_an_error_in_the_report_too(project: Project, options: list[str]) -> None:
    project.report.write_text(GREEN)
    arguments = *project.arguments("corpus"), *options, "--junit", project.report
    result = python("-m", "softsim_oracle", *arguments, shell_suffix=">&-")
    reason = "cannot write the report: standard output is closed"
    assert (result.returncode, result.stderr) == (3, f"softsim-oracle: {reason}\n")
    assert read_junit(project.report) == [("softsim-oracle", "error", reason)]


def test_a_closed_stderr_loses_no_failure_and_leaves_the_json_whole(project: Project) -> None:
    project.case().write_text("{}")
    result = python("-m", "softsim_oracle", *project.arguments("corpus"), "--json", shell_suffix="2>&-")
    assert (result.returncode, json.loads(result.stdout)["status"]) == (1, 1)
