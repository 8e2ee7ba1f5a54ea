"""`--junit`: the report is valid, is never green by mistake, and never takes the place of an input."""

import errno
import json
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

import pytest

from oracle_gate import GREEN, VECTORS, Project, python, read_junit, snapshot
from softsim_oracle import junit
from softsim_oracle.cli import main

Capture = pytest.CaptureFixture[str]


def run(*arguments: object) -> int:
    return main(list(map(str, arguments)))


def test_each_file_or_case_is_one_testcase(project: Project) -> None:
    assert project.check("runs").cases == [("far", "pass", ""), ("walk", "pass", "")]
    assert project.check("vectors").cases == [(str(VECTORS), "pass", "")]
    verdict = project.gate("verify", project.run, project.case())
    assert [case[:2] for case in verdict.cases] == [
        (str(project.run), "pass"),
        (str(project.case()), "error"),
    ]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("a<b>&\"']]>é😀", "a<b>&\"']]>é😀"),
        ("a\x01\x1b[2J\nPASS b", r"a\x01\x1b[2J\x0aPASS b"),
        ("a\uffff", r"a\uffff"),
        pytest.param(
            os.fsdecode(b"a\xff"),
            r"a\xff",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8"),
        ),
    ],
    ids=["markup", "controls", "noncharacter", "undecodable"],
)
def test_any_name_gives_valid_xml_and_one_line(
    project: Project, capsys: Capture, name: str, shown: str
) -> None:
    project.case("far").rename(project.case(name))
    (project.runs / f"{name}.h5").touch()
    verdict = project.check("runs")
    assert f"{shown}.h5" in verdict.faults[shown]
    assert verdict.output["cases"][0]["name"] == name
    assert run("corpus", project.corpus) == 0
    assert capsys.readouterr().out.splitlines() == [f"PASS {shown}", "PASS walk", "2 of 2 cases passed"]


def test_a_report_of_nothing_is_a_failure(tmp_path: Path) -> None:
    junit.write(tmp_path / "r.xml", "suite", [])
    assert read_junit(tmp_path / "r.xml") == [("suite", "failure", "nothing was checked")]


def test_the_report_of_an_update_says_that_it_is_one(project: Project) -> None:
    project.gate("corpus", project.corpus, "--update")
    assert 'classname="softsim-oracle.corpus.update"' in project.report.read_text()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["verify"], "arguments are required"),
        (["vectors", "--json"], "arguments are required"),
        (["verfy", "a.h5"], "invalid choice"),
        (["corpus", "--run", "runs"], "unrecognized arguments"),
        (["corpus", ""], "must not be empty"),
        (["corpus", "--runs", ""], "must not be empty"),
        (["corpus", "--runs"], "expected one argument"),
        (["corpus", "--runs", "a", "--runs", "b"], "only once"),
        (["corpus", "--junit"], "expected one argument"),
    ],
)
def test_bad_usage_replaces_an_older_report(
    tmp_path: Path, capsys: Capture, arguments: list[str], reason: str
) -> None:
    report = tmp_path / "report.xml"
    for option in ["--junit", report], [f"--junit={report}"]:
        report.write_text(GREEN)
        assert run(*arguments, *option) == 2
        ((_, kind, message),) = read_junit(report)
        assert (kind, capsys.readouterr().out) == ("error", "")
        assert reason in message


def test_two_reports_are_bad_usage_and_neither_stays_green(project: Project) -> None:
    reports = [project.root / "a.xml", project.root / "b.xml"]
    for report in reports:
        report.write_text(GREEN)
    assert run("verify", project.run, "--junit", reports[0], "--junit", reports[1]) == 2
    assert [read_junit(report)[0].kind for report in reports] == ["error", "error"]


def test_an_interrupt_shows_in_the_report(project: Project, monkeypatch: pytest.MonkeyPatch) -> None:
    def interrupt(*_: object) -> NoReturn:
        raise KeyboardInterrupt

    monkeypatch.setattr("softsim_oracle.corpus._compare", interrupt)
    project.report.write_text(GREEN)
    assert run("corpus", project.corpus, "--junit", project.report) == 130
    assert read_junit(project.report) == [
        ("softsim-oracle", "error", "interrupted before the check finished")
    ]


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("cli._dispatch = lambda _: os.kill(os.getpid(), 9)", -signal.SIGKILL, "did not finish"),
        ("sys.modules['h5py'] = None", 3, "a module cannot be loaded"),
    ],
    ids=["killed", "broken install"],
)
def test_a_process_that_cannot_go_on_leaves_an_error(
    project: Project, fault: str, status: int, reason: str
) -> None:
    project.report.write_text(GREEN)
    script = f"import os, sys; from softsim_oracle import cli; {fault}; sys.exit(cli.main())"
    assert python("-c", script, "verify", project.run, "--junit", project.report).returncode == status
    ((_, kind, message),) = read_junit(project.report)
    assert kind == "error"
    assert reason in message


@pytest.mark.parametrize("syncs", range(4))
def test_a_report_that_cannot_be_written_fails_the_command_and_leaves_none(
    project: Project, capsys: Capture, monkeypatch: pytest.MonkeyPatch, syncs: int
) -> None:
    """The report is written before the check and after it, and each write syncs a file and a folder."""
    allowed = iter(range(syncs))

    def sync(descriptor: int) -> None:
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    project.report.write_text(GREEN)
    assert run("corpus", project.corpus, "--json", "--junit", project.report) == 3
    output = json.loads(capsys.readouterr().out)
    assert (output["ok"], output["status"]) == (False, 3)
    assert "No space left" in output["message"]
    assert sorted(project.root.iterdir()) == [project.corpus, project.runs]


@pytest.mark.parametrize(
    ("name", "reason"), [("no/r.xml", "does not exist"), (".", "a folder"), ("pipe", "regular")]
)
def test_a_path_that_cannot_hold_a_report_is_refused(
    project: Project, capsys: Capture, name: str, reason: str
) -> None:
    os.mkfifo(project.root / "pipe")
    assert run("verify", project.run, "--json", "--junit", project.root / name) == 2
    output = json.loads(capsys.readouterr().out)
    assert (output["ok"], output["files"], (project.root / "pipe").is_fifo()) == (False, [], True)
    assert reason in output["message"]


@pytest.mark.parametrize("usage", [[], ["--no-such-option"]])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("verify", "runs/walk.h5"),
        ("runs", "runs/walk.h5"),
        ("corpus", "corpus/golden/walk.json"),
        ("corpus", "corpus/traces/walk.csv"),
    ],
)
def test_an_input_is_refused_as_the_report_by_any_name(
    project: Project, capsys: Capture, command: str, name: str, link: object, usage: list[str]
) -> None:
    report = project.runs / ".." / name
    if callable(link):
        link(project.root / name, report := project.report)
    before = snapshot(project.root)
    assert run(*project.arguments(command), "--junit", report, *usage) == 2
    assert ("usage:" if usage else "would replace the input") in capsys.readouterr().err
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("corpus", "corpus/golden/report.xml"),
        ("corpus", "corpus/scenes/report.xml"),
        ("vectors", "corpus/golden/walk.json"),
        ("vectors", "corpus/golden/new.json"),
        ("verify", "empty.h5"),  # As from `--junit *.h5`, which must not drop the first file from the check.
        ("verify", "nameless"),
    ],
)
def test_a_report_does_not_go_into_a_corpus_or_over_another_commands_input(
    project: Project, capsys: Capture, command: str, name: str
) -> None:
    (project.root / "empty.h5").touch()
    (project.root / "nameless").write_bytes(project.run.read_bytes())
    before = snapshot(project.root)
    assert run(*project.arguments(command), "--junit", project.root / name) == 2
    assert "Give --junit another path" in capsys.readouterr().err
    assert snapshot(project.root) == before


def test_a_report_may_lie_beside_the_runs(project: Project) -> None:
    for _ in range(2):
        assert run(*project.arguments("runs"), "--junit", project.runs / "report.xml") == 0
    assert len(read_junit(project.runs / "report.xml")) == 2
