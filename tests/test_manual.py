"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
import shutil

import numpy as np
import pytest

from humanoids import avatar, dance
from rigs import to_glb
from support import GAIT, ROOT, cli, execute

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "(?:sh|python|json)")],
    ids=lambda page: page.name,
)
def test_every_example_runs(page, run_file, monkeypatch):
    monkeypatch.chdir(run_file.parent)
    shutil.copyfile(GAIT, "take.bsor")  # A format is recognised by its content.
    (run_file.parent / "avatar.vrm").write_bytes(to_glb(avatar()))
    dance(run_file.parent / "dance.bvh")
    time_s = np.arange(400) / 100
    angle = np.exp(-time_s) * np.cos(20 * time_s)
    np.savetxt("decay.csv", np.c_[time_s, angle], delimiter=",", header="time_s,angle", comments="")
    cli("export", run_file, "-o", "port.csv")
    opaque = np.c_[1000 * time_s, np.tile([0, 160, 0, 1, 0, 0, 0, 0, 900, 0, 10, 20, 30], (400, 1))]
    np.savetxt("opaque.csv", opaque, delimiter=",", header="Zeit," + ",".join(f"K{n}" for n in range(1, 14)))
    for document in blocks(page, "json"):
        if '"trackers"' in document:
            (run_file.parent / "map.json").write_text(document)
            cli("trace", "info", "opaque.csv", "--map", "map.json")
        else:
            (run_file.parent / "scene.json").write_text(document)
            cli("run", "scene.json", "--trace", GAIT)
    for line in "".join(blocks(page, "sh")).splitlines():
        words = shlex.split(line, comments=True)
        if words[0].startswith("softsim"):
            execute(*words, status=1 if "# exits 1:" in line else 0)
    for code in blocks(page, "python"):
        execute("python", "-c", code)


def test_the_findings_in_the_readme_are_what_run_prints():
    (shown,) = blocks(ROOT / "README.md", "text")
    assert set(shown.splitlines()) <= set(cli("run", "body", "--ticks", 1).stdout.splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if "://" not in target and not (page.parent / target).exists()] == []
