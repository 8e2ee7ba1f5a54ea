"""The manual's examples work, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from humanoids import avatar, dance
from rigs import to_glb
from support import BIN, CORPORA, GAIT, ROOT, cli, execute

PAGES = [ROOT / "README.md", ROOT / "oracle" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

#: The commands that build or install, each with a file that runs it and the words that do so there.
RUN_ELSEWHERE = {
    "make demo": (".ci/run", "make demo"),
    "make test": (".ci/run", "make test"),
    "make packages": ("Makefile", "| packages"),
    "make wheel": ("tests/packaging/test_pip.py", '"make", "wheel"'),
    "pip install .": ("Makefile", "pip install --quiet --no-build-isolation ."),
    "pip install git+file:///path/to/softsim": ("tests/packaging/test_pip.py", "git+{checkout.as_uri()}"),
    "pip install dist/softsim-*.whl": ("tests/packaging/test_pip.py", '"from wheel"), wheel)'),
    "pip install ./oracle": ("tests/packaging/test_pip.py", 'checkout / "oracle"'),
    "cmake -G Ninja -B build/install": ("tests/packaging/test_cmake.py", '"Ninja", "-B", "build/install"'),
    "cmake --build build/install": ("tests/packaging/test_cmake.py", '"--build", "build/install"'),
    "cmake --install build/install --prefix ~/.local": ("tests/packaging/test_cmake.py", '"--install"'),
}

#: An example that takes minutes is run on a sample.
THINNED = {"0:3600": "0:3600:150", "0:1000": "0:1000:50"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def write_inputs(run_file):
    """The files that the examples name, in the current folder."""
    shutil.copyfile(GAIT, "take.bsor")  # A format is recognised by its content.
    Path("avatar.vrm").write_bytes(to_glb(avatar()))
    dance(Path("dance.bvh"))
    time_s = np.arange(400) / 100
    angle = np.exp(-time_s) * np.cos(20 * time_s)
    np.savetxt("decay.csv", np.c_[time_s, angle], delimiter=",", header="time_s,angle", comments="")
    cli("export", run_file, "-o", "port.csv")
    opaque = np.c_[1000 * time_s, np.tile([0, 160, 0, 1, 0, 0, 0, 0, 900, 0, 10, 20, 30], (400, 1))]
    np.savetxt("opaque.csv", opaque, delimiter=",", header="Zeit," + ",".join(f"K{n}" for n in range(1, 14)))
    for source, target in (
        (GAIT, "motion/take.bsor"),
        (CORPORA / "scenes" / "body.json", "motion/scene.json"),
        (GAIT, "cases/traces/gait.csv"),
        *(
            (CORPORA / each / "body-gait.json", f"cases/{each}/body-gait.json")
            for each in ("golden", "scenes")
        ),
        (CORPORA / "vectors" / "q8_points.json", "vectors.json"),
    ):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    Path("runs").mkdir()
    cli("run", "cases/scenes/body-gait.json", "--trace", GAIT, "-o", "runs/body-gait.h5")
    cli("run", "avatar.vrm", "--trace", "dance.bvh", "-o", "hits.h5")
    cli("export", "hits.h5", "-o", "hits.wav")


def run_line(line):
    words = shlex.split(line, comments=True)
    if words[0].startswith("softsim"):
        execute(*(THINNED.get(word, word) for word in words), status=1 if "# exits 1:" in line else 0)
    elif words[0] in (".", "eval"):
        path = {"PATH": f"{BIN}:{os.environ['PATH']}"}
        subprocess.run(["bash", "-c", line], cwd=ROOT, env=path, check=True)
    else:
        file, text = RUN_ELSEWHERE[" ".join(words)]
        assert text in (ROOT / file).read_text()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "(?:sh|python|json)")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_every_example_runs(page, run_file, monkeypatch):
    monkeypatch.chdir(run_file.parent)
    write_inputs(run_file)
    for document in blocks(page, "json"):
        if '"trackers"' in document:
            Path("map.json").write_text(document)
            cli("trace", "info", "opaque.csv", "--map", "map.json")
        else:
            Path("scene.json").write_text(document)
            cli("run", "scene.json", "--trace", GAIT)
    for line in "".join(blocks(page, "sh")).splitlines():
        run_line(line)
    for code in blocks(page, "python"):
        execute("python", "-c", code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_example_is_in_a_block_that_nothing_runs(page):
    """The C++ and the CMake are built in packaging/test_cmake.py."""
    assert set(re.findall(r"```(\w+)", page.read_text())) <= {"sh", "python", "json", "text", "cpp", "cmake"}
    assert not re.search(r"^(softsim|make|pip)\b|softsim\.\w+\(", "".join(blocks(page, "text")), re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r'(?:\]\(|src=")([^)#"]+)', page.read_text())
    assert [target for target in targets if "://" not in target and not (page.parent / target).exists()] == []
