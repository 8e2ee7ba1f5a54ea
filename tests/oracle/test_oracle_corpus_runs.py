"""Spec 7.2: what `corpus --runs` accepts and reports. What it refuses is in test_oracle_false_passes.py."""

import io
import json
import shutil
import sys

import pytest

from oracle_fixtures import point
from oracle_gate import SCENE, Project, snapshot
from oracle_run_files import editing, nudge
from softsim_oracle.cli import main

Capture = pytest.CaptureFixture[str]


def test_a_pass_counts_the_cases_and_the_files(project: Project, capsys: Capture) -> None:
    assert main(list(map(str, project.arguments("runs")))) == 0
    assert capsys.readouterr() == ("PASS far\nPASS walk\n2 of 2 cases passed, 1 run file compared\n", "")
    output = project.check("runs").output
    assert (output["runs"], output["runs_compared"]) == (str(project.runs), 1)


def test_a_run_may_be_thinned_and_may_spell_its_scene_in_another_way(project: Project) -> None:
    respelt = SCENE | {"rate_hz": 1.0, "points": [point(clamp_units=1, offset_m=[0.0, -0.0, 0])]}
    project.write_run(dict(reversed(respelt.items())), every=2)
    assert project.check("runs").status == 0


def test_a_run_with_no_trace_and_no_event_passes(project: Project) -> None:
    project.case().write_text(json.dumps({"scene": "s.json", "trace": None, "ticks": 1500}))
    assert project.gate("corpus", project.corpus, "--update").status == 0
    project.write_run(poses=[[((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))]] * 1501, events=[])
    assert project.check("runs").status == 0


def test_notes_and_hidden_files_may_lie_beside_cases_and_runs(project: Project) -> None:
    for name in "corpus/golden/README.md", "corpus/golden/.gitkeep", "runs/log.txt", "runs/.softsim-1-0.tmp":
        (project.root / name).touch()
    assert project.check("runs").status == 0


def test_a_run_that_does_not_verify_gives_its_first_difference(project: Project) -> None:
    with editing(project.run) as file:
        nudge(file["/points/position_q8"], (1, 0, 2))
    difference = project.check("runs").output["cases"][1]["difference"]
    assert (difference["field"], difference["tick"], difference["axis"]) == ("/points/position_q8", 1, "z")


@pytest.mark.parametrize("command", ["corpus", "runs", "verify"])
def test_only_update_writes_into_a_corpus(project: Project, command: str) -> None:
    """Not even a stale case, a new case or an abandoned draft draws a write."""
    (project.corpus / "scenes/s.json").write_text(json.dumps(SCENE | {"description": "another"}))
    project.case("new").write_text(json.dumps({"scene": "s.json", "trace": None, "ticks": 1}))
    (project.corpus / "golden/.softsim-1-0.tmp").touch()
    before = snapshot(project.corpus), snapshot(project.runs)
    assert project.check(command).status == (0 if command == "verify" else 1)
    assert (snapshot(project.corpus), snapshot(project.runs)) == before


def test_update_takes_no_results_from_run_files(project: Project, capsys: Capture) -> None:
    assert main([*map(str, project.arguments("runs")), "--update"]) == 2
    assert "not allowed with" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "labels"),
    [("corpus", ["case 1 of 2, far", "case 2 of 2, walk"]), ("verify", ["file 1 of 2", "file 2 of 2"])],
)
def test_a_terminal_is_told_which_file_or_case_is_in_hand(
    project: Project, monkeypatch: pytest.MonkeyPatch, capsys: Capture, command: str, labels: list[str]
) -> None:
    class Terminal(io.StringIO):
        def isatty(self) -> bool:
            return True

    second = shutil.copy(project.run, project.root)
    arguments = project.arguments("runs") if command == "corpus" else ["verify", project.run, second]
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    assert main([*map(str, arguments), "--json"]) == 0
    assert [label for label in (*labels, "ticks/s") if label not in terminal.getvalue()] == []
    assert json.loads(capsys.readouterr().out)["ok"] is True
