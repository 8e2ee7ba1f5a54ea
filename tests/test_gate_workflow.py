"""The workflow that the manual offers passes on a sound repository, and fails on each kind of change."""

import os
import shutil
import subprocess

import pytest
import yaml

from support import BIN, GAIT, ROOT, cli, write_json

STEPS = yaml.safe_load((ROOT / "docs" / "gate.yml").read_text())["jobs"]["gate"]["steps"]


def scene(k=200, most_zeta=0.1):
    return {"points": [{"name": "tail", "k": k, "c": 60}], "limits": {"*": {"zeta": [0.01, most_zeta]}}}


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({}, []),
        ({"k": 201}, ["The motion is as approved"]),
        ({"most_zeta": 0.02}, ["The springs are within their limits"]),
    ],
)
def test_only_the_step_that_should_fail_does(change, failed, tmp_path):
    motion = tmp_path / "motion"
    motion.mkdir()
    trace = shutil.copyfile(GAIT, motion / "take.bsor")
    cli("run", write_json(motion / "scene.json", scene()), "--trace", trace, "-o", motion / "approved.h5")
    write_json(motion / "scene.json", scene(**change))
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    statuses = {
        step["name"]: subprocess.run(["sh", "-e", "-c", step["run"]], cwd=tmp_path, env=env).returncode
        for step in STEPS
        if step.get("run", "").startswith("softsim")
    }
    assert len(statuses) == 3
    assert {name: status for name, status in statuses.items() if status} == dict.fromkeys(failed, 1)
    assert sorted(path.name for path in tmp_path.glob("*.xml")) == ["limits.xml", "oracle.xml"]
