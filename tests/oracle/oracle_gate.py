"""A small corpus with its run files, and ways to run the command as a CI job does."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from oracle_fixtures import ROOT, Json, at, kick, point, scene
from oracle_run_files import StoredEvent, write_run
from softsim_oracle.cli import main
from softsim_oracle.corpus import update_case

GREEN = (
    '<testsuites tests="1" failures="0" errors="0"><testsuite><testcase name="old"/></testsuite></testsuites>'
)
SCENE = scene(rate_hz=1, kicks=[kick(1, [900, 0, 0])], points=[point(clamp_units=1)])
POSES = at((1, 0, 0)), at((1, 0, 0)), at((2000, 0, 0)), at((2001, 0, 0))
EVENT: StoredEvent = (2, 2, "hand", "teleport", "reseat", 1999.0)
VECTORS = ROOT / "corpora/vectors/q8_points.json"
PYTHONPATH = os.pathsep.join(filter(None, [str(ROOT / "oracle"), os.environ.get("PYTHONPATH")]))


class Project(NamedTuple):
    """The corpus has `walk`, whose run is in `runs`, and `far`, which is refused."""

    root: Path

    @property
    def corpus(self) -> Path:
        return self.root / "corpus"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def run(self) -> Path:
        return self.runs / "walk.h5"

    @property
    def report(self) -> Path:
        return self.root / "report.xml"

    def case(self, name: str = "walk") -> Path:
        return self.corpus / f"golden/{name}.json"

    def arguments(self, command: str) -> list[object]:
        """A command line that passes until something is spoilt."""
        lines: dict[str, list[object]] = {
            "verify": ["verify", self.run],
            "corpus": ["corpus", self.corpus],
            "runs": ["corpus", self.corpus, "--runs", self.runs],
            "vectors": ["vectors", VECTORS],
        }
        return lines[command]

    def write_run(self, document: Json = SCENE, poses: Any = POSES, **options: Any) -> None:
        write_run(self.run, document, list(poses), **{"events": [EVENT], **options})

    def gate(self, *arguments: object) -> "Verdict":
        """Runs a command over an older green report. The status, the JSON and the JUnit must agree."""
        self.report.write_text(GREEN)
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = main([*map(str, arguments), "--json", "--junit", str(self.report)])
        output, cases = json.loads(out.getvalue()), read_junit(self.report)
        verdict = Verdict(status, output, cases)
        assert (output["ok"], output["status"]) == (status == 0, status)
        assert bool(verdict.faults) == bool(err.getvalue()) == (status != 0)
        if listed := output.get("files", output.get("cases")):
            assert [item["ok"] for item in listed] == [case.kind == "pass" for case in cases]
        return verdict

    def check(self, command: str) -> "Verdict":
        return self.gate(*self.arguments(command))


class Case(NamedTuple):
    """A JUnit testcase."""

    name: str
    kind: str  # "pass", "failure" or "error".
    message: str


class Verdict(NamedTuple):
    status: int
    output: Json
    cases: list[Case]

    @property
    def faults(self) -> dict[str, str]:
        return {case.name: case.message for case in self.cases if case.kind != "pass"}

    def assert_fails(self, reason: str, status: int = 1) -> None:
        assert self.status == status
        assert reason in "\n".join(self.faults.values())


def read_junit(path: Path) -> list[Case]:
    """The testcases of a report, which must have some, and must count them rightly."""
    root = ElementTree.parse(path).getroot()
    cases = [
        Case(case.attrib["name"], *((case[0].tag, case[0].attrib["message"]) if len(case) else ("pass", "")))
        for case in root.iter("testcase")
    ]
    kinds = [case.kind for case in cases]
    assert cases
    for element in root, *root.iter("testsuite"):
        counts = [int(element.attrib[key]) for key in ("tests", "failures", "errors")]
        assert counts == [len(cases), kinds.count("failure"), kinds.count("error")]
    return cases


def make_project(root: Path) -> Project:
    project = Project(root)
    header = "time,hand_pos_x,hand_pos_y,hand_pos_z\n"
    walk = {"scene": "s.json", "trace": "walk.csv", "reading": {"breaks": "reseat"}, "ticks": 3}
    files = {
        "scenes/s.json": json.dumps(SCENE),
        "traces/walk.csv": header + "0,1,0,0\n1,1,0,0\n2,2000,0,0\n3,2001,0,0\n",
        "traces/far.csv": header + "0,1,0,0\n1,1,0,0\n2,1e10,0,0\n",
        "golden/walk.json": json.dumps(walk),
        "golden/far.json": json.dumps({"scene": "s.json", "trace": "far.csv", "ticks": 2, "refused": True}),
    }
    for name, content in files.items():
        (project.corpus / name).parent.mkdir(parents=True, exist_ok=True)
        (project.corpus / name).write_text(content)
    project.runs.mkdir()
    project.write_run()
    assert project.gate("corpus", project.corpus, "--update").status == 0
    assert project.check("runs").status == 0
    project.report.unlink()
    return project


def make_case(corpus: Path, document: Json, trace: str | None = None) -> Path:
    """A corpus of one case of 9 ticks, with its results, and an empty folder for its run."""
    for folder in "scenes", "traces", "golden", "runs":
        (corpus / folder).mkdir()
    (corpus / "scenes/case.json").write_text(json.dumps(document))
    (corpus / "traces/case.csv").write_text(trace or "")
    case = corpus / "golden/case.json"
    case.write_text(json.dumps({"scene": "case.json", "trace": trace and "case.csv", "ticks": 9}))
    update_case(case)
    return case


def snapshot(folder: Path) -> dict[Path, object]:
    """All that a write, a rename or a passing draft would change."""
    return {
        path: (path.stat().st_ino, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }


def python(*arguments: object, shell_suffix: str = "") -> subprocess.CompletedProcess[str]:
    """Runs Python with the oracle on its path. `shell_suffix` may redirect or close its streams."""
    return subprocess.run(
        ["sh", "-c", f'exec "$@" {shell_suffix}', "sh", sys.executable, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": PYTHONPATH},
        capture_output=True,
        text=True,
        timeout=120,
    )
