"""Kills at any moment, checkpoints, and --resume."""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

import pytest

import softsim
from support import BIN, CORPORA, cli, limited, refusal, wait_until, write_json

OLD = b"the last good run"
TRACE = CORPORA / "traces" / "broken.csv"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The words of a run of several blocks, with kicks and reseats; its bytes; and how long it takes."""
    folder = tmp_path_factory.mktemp("unbroken")
    kicks = [{"tick": tick, "velocity_q8": [40, -300, 25]} for tick in range(97, 30_000, 997)]
    points = [{"name": name, "follow": name, "k": 200, "c": 60} for name in ("head", "left_hand")]
    scene = write_json(folder / "scene.json", {"rate_hz": 10_000, "points": points, "kicks": kicks})
    words = ["run", scene, "--trace", TRACE, "--breaks", "reseat", "--threads", 1]
    start = time.monotonic()
    cli(*words, "-o", folder / "run.h5", "--no-checkpoint")
    return words, (folder / "run.h5").read_bytes(), time.monotonic() - start


def started(*words):
    command = [BIN / "softsim", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("seed", range(4))
def test_sixty_kills_at_random_moments_lose_nothing(seed, unbroken, tmp_path):
    words, whole, seconds = unbroken
    output, draw = tmp_path / "run.h5", random.Random(seed)
    output.write_bytes(OLD)
    kills, resumed_at, finished = 0, set(), False
    while kills < 60 or not finished:
        number = draw.choice([signal.SIGKILL] * 5 + [signal.SIGINT])
        with started(*words, "-o", output, "--checkpoint-every", 0, "--resume") as process:
            try:
                process.wait(draw.uniform(0, seconds) if kills < 60 else 100)
            except subprocess.TimeoutExpired:
                process.send_signal(number)
            said = process.communicate()[1]
        assert "damaged" not in said
        resumed_at.update(re.findall(r"resuming after tick (\d+)", said))
        finished = process.returncode == 0
        if finished:
            assert output.read_bytes() == whole
            assert os.listdir(tmp_path) == ["run.h5"]
            output.write_bytes(OLD)
        else:
            assert process.returncode == -number, said
            assert output.read_bytes() in (OLD, whole)
            kills += number == signal.SIGKILL
    assert len(resumed_at) >= 3


@pytest.fixture
def stopped(unbroken, tmp_path):
    """The words of a run that filled the disk after some checkpoints."""
    words = [*unbroken[0], "-o", tmp_path / "run.h5"]
    (tmp_path / "run.h5").write_bytes(OLD)
    room = limited(resource.RLIMIT_FSIZE, len(unbroken[1]) * 3 // 4)
    assert "File too large" in cli(*words, "--checkpoint-every", 0, status=3, **room).stderr
    assert sorted(os.listdir(tmp_path)) == ["run.h5", "run.h5.checkpoint"]
    assert (tmp_path / "run.h5").read_bytes() == OLD
    return words


def assert_whole(unbroken, folder):
    assert (folder / "run.h5").read_bytes() == unbroken[1]
    assert os.listdir(folder) == ["run.h5"]


def test_a_run_resumes_after_a_full_disk_on_another_kernel(stopped, unbroken, tmp_path):
    assert "resuming after tick" in cli(*stopped, "--resume", "--kernel", "plain").stderr
    assert_whole(unbroken, tmp_path)


def test_python_resumes_what_the_command_began(stopped, unbroken, tmp_path):
    with pytest.raises(softsim.InputError, match="leave out resume"):
        softsim.run(stopped[1], TRACE, breaks="reseat", every=2, output=tmp_path / "run.h5", resume=True)
    softsim.run(stopped[1], TRACE, breaks="reseat", output=tmp_path / "run.h5", resume=True)
    assert_whole(unbroken, tmp_path)


def test_a_run_without_resume_says_what_it_discards_and_clears_it_away(stopped, unbroken, tmp_path):
    assert "about to be lost" in cli(*stopped).stderr
    assert_whole(unbroken, tmp_path)


@pytest.mark.parametrize("name", ["softsim-state", "softsim-chunks"])
def test_a_damaged_checkpoint_is_not_used(name, stopped, unbroken, tmp_path):
    path = tmp_path / "run.h5.checkpoint" / name
    content = bytearray(path.read_bytes())
    content[200] ^= 1
    path.write_bytes(content)
    assert "damaged, so the run starts at tick 0" in cli(*stopped, "--resume").stderr
    assert_whole(unbroken, tmp_path)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (["--no-snap"], "another scene"),
        (["--low-pass", 5], "another recording"),
        (["--every", 2], "--every 1"),
        (["--ticks", 29_999], "ticks|recording"),
    ],
)
def test_the_checkpoint_of_another_run_is_refused_and_kept(change, words, stopped):
    assert re.search(words, cli(*stopped, *change, "--resume", status=2).stderr.splitlines()[-1])
    assert "resuming after tick" in cli(*stopped, "--resume").stderr


def test_a_recording_that_was_edited_since_is_refused(stopped, tmp_path):
    edited = shutil.copy(TRACE, tmp_path)
    (tmp_path / TRACE.name).write_text(TRACE.read_text().replace("2.022,0.0055,", "2.022,0.0054,"))
    words = [edited if word == TRACE else word for word in stopped]
    assert "recording" in cli(*words, "--resume", status=2).stderr.splitlines()[-1]


def test_ctrl_c_keeps_the_checkpoint_and_a_second_run_leaves_the_first_alone(tmp_path):
    words = ["run", "body", "--ticks", 10**8, "--every", 1000, "-o", tmp_path / "run.h5"]
    with started(*words, "--checkpoint-every", 0) as process:
        try:
            wait_until((tmp_path / "run.h5.checkpoint" / "softsim-state").exists)
            assert "another run is using it" in refusal(*words, "--resume", status=3)
            cli("run", "body", "--ticks", 5, "-o", tmp_path / "other.h5")
            assert len(list(tmp_path.glob(".softsim-*.tmp"))) == 1
        finally:
            process.send_signal(signal.SIGINT)
        assert "repeat the command with --resume" in process.communicate()[1]
    assert sorted(os.listdir(tmp_path)) == ["other.h5", "run.h5.checkpoint"]


@pytest.mark.parametrize(
    "command",
    [["trace", "generate", "--seconds", 2], ["sweep", "ringdown", "--preset", "hair"]],
    ids=lambda words: words[0],
)
def test_any_later_output_in_the_folder_clears_a_killed_runs_draft(command, tmp_path):
    with started("run", "body", "--ticks", 10**8, "--every", 1000, "-o", tmp_path / "run.h5") as process:
        wait_until(lambda: os.listdir(tmp_path))
        process.kill()
    (tmp_path / ".softsim-notes.tmp").write_text("a user's file")
    cli(*command, "-o", tmp_path / "next")
    assert sorted(os.listdir(tmp_path)) == [".softsim-notes.tmp", "next"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--resume"], "Name one with -o"),
        (["-o", "run.h5", "--no-checkpoint", "--checkpoint-every", 1], "contradicts"),
        (["-o", "run.h5", "--checkpoint-every", -1], "out of range"),
    ],
)
def test_flags_that_cannot_be_obeyed_are_refused(flags, words, tmp_path):
    assert words in refusal("run", "body", "--ticks", 5, *flags, cwd=tmp_path)
