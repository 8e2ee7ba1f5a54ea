"""Reports and golden files appear whole or not at all, by the convention that softsim shares."""

import fcntl
import json
import os
import stat
from pathlib import Path

import pytest

from oracle_gate import Project
from softsim_oracle import atomic


def is_locked(path: Path) -> bool:
    with path.open("rb") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_update_syncs_a_locked_draft_then_renames_it_then_syncs_the_folder(
    project: Project, monkeypatch: pytest.MonkeyPatch
) -> None:
    path, golden = project.case(), project.case().parent
    new = path.read_bytes()
    old = json.dumps(json.loads(new)).encode()
    path.write_bytes(old)
    syncs = []

    def watch(descriptor: int) -> None:
        drafts = [(draft.name, draft.read_bytes(), is_locked(draft)) for draft in golden.glob(".*")]
        if drafts or os.path.samestat(os.fstat(descriptor), golden.stat()):
            syncs.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), path.read_bytes(), drafts))

    monkeypatch.setattr(os, "fsync", watch)
    assert project.gate("corpus", project.corpus, "--update").status == 0
    assert syncs == [(False, old, [(f".softsim-{os.getpid()}-0.tmp", new, True)]), (True, new, [])]


def test_a_write_removes_abandoned_drafts_and_nothing_else(tmp_path: Path) -> None:
    held = tmp_path / f".softsim-{os.getpid()}-0.tmp"
    for name in ".softsim-1-0.tmp", ".softsim-any.tmp", held.name, "softsim-1-0.tmp", ".softsim-1-0.tmp.txt":
        (tmp_path / name).write_text("draft")
    (tmp_path / ".softsim-2-0.tmp").mkdir()
    (tmp_path / ".softsim-3-0.tmp").symlink_to("softsim-1-0.tmp")
    os.mkfifo(tmp_path / ".softsim-4-0.tmp")
    before = set(os.listdir(tmp_path))
    with held.open("rb") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        atomic.write(tmp_path / "out", b"new")
    assert set(os.listdir(tmp_path)) == before - {".softsim-1-0.tmp", ".softsim-any.tmp"} | {"out"}
    assert (held.read_text(), (tmp_path / "out").read_text()) == ("draft", "new")


def test_a_draft_that_is_swept_before_it_is_locked_is_made_again(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    flock, swept = fcntl.flock, []

    def lock_late(descriptor: int, operation: int) -> None:
        if not swept:
            swept.extend(tmp_path.iterdir())
            atomic.sweep(tmp_path)
            assert os.listdir(tmp_path) == []
        flock(descriptor, operation)

    monkeypatch.setattr(fcntl, "flock", lock_late)
    atomic.write(tmp_path / "out", b"new")
    assert len(swept) == 1
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "new"}


def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path: Path) -> None:
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target)
    atomic.write(link, b"new")
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (
        True,
        "new",
        0o640,
    )


def test_update_sweeps_even_if_no_case_changes(project: Project) -> None:
    draft = project.corpus / "golden/.softsim-1-0.tmp"
    draft.touch()
    output = project.gate("corpus", project.corpus, "--update").output
    assert ([case["updated"] for case in output["cases"]], draft.exists()) == ([False, False], False)
