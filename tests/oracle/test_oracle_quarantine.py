"""Every run file is read in a child process, so no damage can crash or hang the oracle, seal or no seal."""

import errno
import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import pytest

from oracle_fixtures import ROOT
from oracle_gate import Project, python
from oracle_run_files import editing, nudge
from softsim_oracle import quarantine
from softsim_oracle.progress import Progress
from softsim_oracle.verify import verify

UNSEALED = ROOT / "corpora/runs/format-1.h5"
CRASHED = "the process that read it crashed or hung"
BROKEN = "Its seal is broken"


def crash(*_: object) -> None:
    os.abort()


def hang_holding_the_gil(*_: object) -> None:
    re.match("(a*)*b", "a" * 99)


def be_killed(*_: object) -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def refuse_to_fork() -> NoReturn:
    raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))


def break_seal(run: Path) -> None:
    run.write_bytes(run.read_bytes() + b"SOFTSEAL" + bytes(8))


def test_flips_that_crash_hdf5_fail_an_unsealed_file_and_the_next_is_still_checked(tmp_path: Path) -> None:
    paths = []
    for offset in 14395, 16901:  # Each leaves a chunk of 2 bytes, shorter than its checksum.
        data = bytearray(UNSEALED.read_bytes())
        data[offset] ^= 1 << 5
        paths.append(tmp_path / f"{offset}.h5")
        paths[-1].write_bytes(data)
    result = python("-X", "faulthandler", "-m", "softsim_oracle", "verify", "--json", *paths, UNSEALED)
    assert result.returncode == 1
    assert [file["status"] for file in json.loads(result.stdout)["files"]] == [1, 1, 0]
    for line, path in zip(result.stderr.splitlines(), paths, strict=True):
        assert re.match(f"FAIL {re.escape(str(path))}: .* is damaged", line)


@pytest.mark.parametrize("fault", [crash, hang_holding_the_gil])
def test_a_child_that_crashes_or_hangs_fails_the_file(
    project: Project, monkeypatch: pytest.MonkeyPatch, fault: Callable[..., None]
) -> None:
    monkeypatch.setattr("h5py.File", fault)
    monkeypatch.setattr("softsim_oracle.verify._PATIENCE_S", 0.05)
    for command in "verify", "runs":
        project.check(command).assert_fails(f"the file is damaged: {CRASHED}")
    break_seal(project.run)
    project.check("verify").assert_fails(f"{CRASHED}. {BROKEN}")


@pytest.mark.parametrize(
    ("target", "fault", "reason"),
    [
        ("h5py.File", be_killed, "stopped by SIGKILL"),
        ("os.fork", refuse_to_fork, "no process could be started"),
    ],
)
def test_a_child_that_the_system_denies_leaves_the_file_unchecked_unless_its_seal_is_broken(
    project: Project, monkeypatch: pytest.MonkeyPatch, target: str, fault: object, reason: str
) -> None:
    monkeypatch.setattr(target, fault)
    for command in "verify", "runs":
        project.check(command).assert_fails(reason, status=3)
    break_seal(project.run)
    verdict = project.check("verify")
    verdict.assert_fails(reason)
    verdict.assert_fails(BROKEN)


def test_neither_waiting_nor_long_work_that_shows_progress_is_a_hang() -> None:
    def job(progress: Progress) -> str:
        time.sleep(0.15)
        for step in range(15):
            until = time.process_time() + 0.01
            while time.process_time() < until:
                pass
            progress(step, 15)
        return "done"

    assert quarantine.run(job, 0.1, None) == "done"


def test_an_interrupt_leaves_no_child_behind() -> None:
    pids = []

    def job(progress: Progress) -> None:
        progress(os.getpid(), 0)
        time.sleep(60)

    def interrupt(pid: int, _total: int) -> None:
        pids.append(pid)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quarantine.run(job, 1, interrupt)
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)


def test_without_fork_a_fresh_interpreter_gives_the_same_verdicts(
    project: Project, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(quarantine, "_CAN_FORK", False)
    assert project.check("runs").status == 0

    with editing(project.run) as file:
        nudge(file["/points/position_q8"], (3, 0, 0))
    spawned = project.check("verify")
    spawned.assert_fails("first difference at tick 3")
    monkeypatch.setattr(quarantine, "_CAN_FORK", True)
    assert project.check("verify") == spawned


def test_without_fork_a_child_that_dies_or_cannot_start_is_reported(
    project: Project, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(quarantine, "_CAN_FORK", False)
    monkeypatch.setattr(quarantine, "_START", "print('hello'); print('softsim-oracle:80', end='')")
    with pytest.raises(quarantine.Crashed):
        verify(project.run)
    monkeypatch.setattr(sys, "executable", str(project.root / "no-python"))
    project.check("verify").assert_fails("no process could be started", status=3)
