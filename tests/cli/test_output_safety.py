"""An output appears whole or not at all."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pytest

from support import BIN, GAIT, cli, limited, refusal, write_json


@pytest.fixture
def old(tmp_path):
    """An existing output, alone in its folder. It must be just so when the test ends."""
    path = tmp_path / "out" / "run.h5"
    path.parent.mkdir()
    path.write_text("the last good run")
    yield path
    assert os.listdir(path.parent) == ["run.h5"]
    assert path.read_text() == "the last good run"


def test_a_refusal_midway_leaves_the_old_output(old, tmp_path):
    scene = {"bodies": [{}], "kicks": [{"tick": 9000, "part": "skirt", "velocity_q8": [0, 10**10, 0]}]}
    message = refusal("run", write_json(tmp_path / "scene.json", scene), "--ticks", 10000, "-o", old)
    assert 'tick 9000, point "skirt"' in message


@pytest.mark.parametrize("limit", [0, 3000, 60_000, 150_000])
@pytest.mark.parametrize(
    "command", [["run", "body", "--trace", GAIT], ["trace", "generate"]], ids=["run", "generate"]
)
def test_running_out_of_room_leaves_the_old_output(command, limit, old):
    assert "File too large" in refusal(*command, "-o", old, status=3, **limited(resource.RLIMIT_FSIZE, limit))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_stop_leaves_the_old_output(number, old):
    command = [BIN / "softsim", "run", "body", "--ticks", "100000000", "--every", "1000", "-o", old]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        while len(os.listdir(old.parent)) == 1 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number


def test_an_unwritable_output_is_an_io_failure(tmp_path):
    missing = refusal("run", "body", "--ticks", 5, "-o", tmp_path / "absent" / "run.h5", status=3)
    assert "Create its folder" in missing
    assert "folder" in refusal("run", "body", "--ticks", 5, "-o", tmp_path, status=3)
    assert os.listdir(tmp_path) == []


def test_an_input_is_never_overwritten_even_through_a_link(tmp_path):
    trace = shutil.copyfile(GAIT, tmp_path / "take.csv")
    scene = write_json(tmp_path / "scene.json", {"bodies": [{}]})
    (tmp_path / "link.h5").symlink_to(trace)
    for output in (trace, scene, tmp_path / "link.h5"):
        assert "also an input" in refusal("run", scene, "--trace", trace, "-o", output)
    assert trace.read_bytes() == GAIT.read_bytes()


def test_replacing_an_output_keeps_its_link_and_its_permissions(tmp_path):
    target = tmp_path / "target.h5"
    target.write_text("old")
    target.chmod(0o600)
    (tmp_path / "latest.h5").symlink_to(target)
    cli("run", "body", "--ticks", 5, "-o", tmp_path / "latest.h5")
    cli("verify", target)
    assert (tmp_path / "latest.h5").is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
