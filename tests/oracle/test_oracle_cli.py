"""The `verify` command as a user meets it: exit statuses, messages and JSON."""

import errno
import io
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import h5py
import numpy as np
import pytest

import softsim_oracle
from oracle_fixtures import BUSY_SCENE, ROOT, wander
from oracle_gate import PYTHONPATH
from oracle_run_files import seal, write_run
from softsim_oracle.cli import main

Capture = pytest.CaptureFixture[str]


@pytest.fixture
def run(tmp_path: Path) -> Path:
    return write_run(tmp_path / "run.h5", BUSY_SCENE, wander(20, 2))


@pytest.fixture
def wrong(tmp_path: Path) -> Path:
    path = write_run(tmp_path / "wrong.h5", BUSY_SCENE, wander(20, 2))
    with h5py.File(path, "r+") as file:
        file["/points/velocity_q8"][0, 3, 1] = -5
        seal(file)
    return path


def command(
    *arguments: object, stdout: Any = subprocess.PIPE, **variables: str
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "softsim_oracle", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": PYTHONPATH, **variables},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        timeout=60,
    )


def test_a_pass_says_what_it_covered_and_what_it_did_not(run: Path) -> None:
    result = command("verify", run)
    assert (result.returncode, result.stderr) == (0, "")
    first, second = result.stdout.splitlines()
    assert re.fullmatch(
        r"PASS .*run\.h5: 20 ticks, 8 points, \d+ words compared, final hash [0-9a-f]{16}", first
    )
    assert second.endswith("covered only by the content hash.")


@pytest.mark.parametrize("synthetic", [True, False, "no"])
def test_a_pass_says_when_the_input_is_synthetic(run: Path, capsys: Capture, synthetic: object) -> None:
    write_run(run, BUSY_SCENE, wander(2, 2), source={"synthetic": synthetic})
    assert main(["verify", str(run)]) == 0
    assert ("input is synthetic" in capsys.readouterr().out) == (synthetic is True)


def test_a_mismatch_names_the_tick_part_field_axis_and_both_values(wrong: Path, capsys: Capture) -> None:
    assert main(["verify", str(wrong)]) == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert "tick 0, part left.chest, field /points/velocity_q8, axis y: stored -5, oracle 0." in err


def test_every_file_is_checked_and_the_worst_status_wins(run: Path, wrong: Path, capsys: Capture) -> None:
    assert main(["verify", str(wrong), str(run)]) == 1
    capsys.readouterr()
    assert main(["verify", "--json", str(wrong), str(run.with_name("none.h5")), str(run)]) == 2
    report = json.loads(capsys.readouterr().out)
    assert (report["ok"], report["status"]) == (False, 2)
    assert [(file["ok"], file["status"]) for file in report["files"]] == [(False, 1), (False, 2), (True, 0)]
    assert report["files"][0]["difference"] == {
        "field": "/points/velocity_q8",
        "index": [0, 3, 1],
        "tick": 0,
        "part": "left.chest",
        "term": None,
        "axis": "y",
        "stored": "-5",
        "oracle": "0",
    }
    assert report["files"][2]["ticks"] == 20


@pytest.mark.parametrize(
    ("owner", "name"), [("/", "author"), ("/points", "note"), ("/time", "scale_factor"), ("/hash", "units")]
)
def test_an_added_attribute_alone_is_named_and_does_not_condemn_the_data(
    run: Path, capsys: Capture, owner: str, name: str
) -> None:
    with h5py.File(run, "r+") as file:
        file[owner].attrs[name] = 2
    assert main(["verify", str(run)]) == 1
    err = capsys.readouterr().err
    assert f"the added attribute {name} of {owner} does not belong" in err
    assert "the stored data may be intact" in err
    assert "Do not rely" not in err


def test_every_added_attribute_is_named(run: Path, capsys: Capture) -> None:
    with h5py.File(run, "r+") as file:
        file.attrs["author"] = file["/time"].attrs["note"] = "me"
    assert main(["verify", "--json", str(run)]) == 1
    (report,) = json.loads(capsys.readouterr().out)["files"]
    assert report["message"].startswith("the added attributes author of /, note of /time do not belong")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file["/time"].write_direct(np.zeros(21)),
        lambda file: file["/probes/ringdown/frequency_hz"].write_direct(np.zeros(8)),
        lambda file: file["/time"].dims[0].detach_scale(file["/tick"]),
        lambda file: file.create_group("extra"),
    ],
)
def test_an_added_attribute_does_not_excuse_another_fault(
    run: Path, capsys: Capture, spoil: Callable[[h5py.File], object]
) -> None:
    with h5py.File(run, "r+") as file:
        file.attrs["author"] = "me"
        spoil(file)
    assert main(["verify", str(run)]) == 1
    err = capsys.readouterr().err
    assert "Do not rely on this file" in err
    assert "intact" not in err


def set_attribute(path: Path, name: str, value: object) -> None:
    with h5py.File(path, "r+") as file:
        file.attrs[name] = value


def overwrite(path: Path, offset: int, data: bytes) -> None:
    with path.open("r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def make_a_folder(path: Path) -> None:
    path.unlink()
    path.mkdir()


def make_a_pipe(path: Path) -> None:
    path.unlink()
    os.mkfifo(path)


def damage_a_chunk(path: Path) -> None:
    with h5py.File(path) as file:
        offset = file["/points/position_q8"].id.get_chunk_info(0).byte_offset
    overwrite(path, offset, b"junk")


@pytest.mark.parametrize(
    ("spoil", "status", "cause"),
    [
        (lambda path: path.unlink(), 2, "no such file"),
        (make_a_folder, 2, "a folder"),
        (make_a_pipe, 2, "not a regular file"),
        (lambda path: path.write_bytes(b""), 2, "empty"),
        (lambda path: path.write_text("time,x\n0,1\n"), 2, "not an HDF5 file"),
        (lambda path: os.truncate(path, 5), 2, "truncated"),
        (lambda path: os.truncate(path, path.stat().st_size - 1), 2, "truncated"),
        (lambda path: h5py.File(path, "w").close(), 2, "not a run file"),
        (lambda path: set_attribute(path, "format", "other"), 2, "its format is 'other'"),
        (lambda path: set_attribute(path, "format", 5), 2, "format of / is not text"),
        (lambda path: set_attribute(path, "format_version", np.int64(6)), 2, "newer softsim-oracle"),
        (lambda path: overwrite(path, path.read_bytes().index(b"GCOL") + 16, bytes(512)), 2, "global heap"),
        (lambda path: overwrite(path, path.read_bytes().rindex(b"OHDR") + 20, b"junk"), 1, "damaged"),
        (damage_a_chunk, 1, "/points/position_q8 is damaged"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_cause(
    run: Path, spoil: Callable[[Path], object], status: int, cause: str
) -> None:
    spoil(run)
    result = command("verify", run)
    assert (result.returncode, result.stdout) == (status, "")
    (line,) = result.stderr.splitlines()
    assert cause in line.partition(f"{run}: ")[2]


def test_no_permission_to_read_is_status_3(
    run: Path, capsys: Capture, monkeypatch: pytest.MonkeyPatch
) -> None:
    """Simulated, since mode bits do not stop root."""

    def refuse(*_: object) -> NoReturn:
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "open", refuse)
    assert main(["verify", str(run)]) == 3
    assert "Permission denied. Check its permissions." in capsys.readouterr().err


def test_a_file_that_is_being_written_is_status_3(run: Path) -> None:
    with h5py.File(run, "r+", locking=True):
        result = command("verify", run, HDF5_USE_FILE_LOCKING="TRUE")
    assert result.returncode == 3
    assert "open for writing" in result.stderr


@pytest.mark.parametrize(
    "target", ["ledgers.Ledger.report", "structure.check_storage", "compare.Comparer.require"]
)
def test_a_crash_inside_a_check_is_not_a_pass(
    run: Path, capsys: Capture, monkeypatch: pytest.MonkeyPatch, target: str
) -> None:
    monkeypatch.setattr(f"softsim_oracle.{target}", lambda *_: 1 / 0)
    assert main(["verify", str(run)]) == 3
    out, err = capsys.readouterr()
    assert out == ""
    assert "bug in the oracle (ZeroDivisionError" in err


def test_a_skipped_comparison_is_not_a_pass(run: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("softsim_oracle.verify._compare_rows", lambda *_: None)
    assert main(["verify", str(run)]) == 3


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_report_that_cannot_be_written_is_status_3(run: Path) -> None:
    with Path("/dev/full").open("w") as full:
        result = command("verify", run, stdout=full)
    assert result.returncode == 3
    assert result.stderr == "softsim-oracle: cannot write the report: No space left on device\n"


def test_a_name_that_the_terminal_cannot_show_is_escaped(run: Path) -> None:
    result = command("verify", run.rename(run.with_name("läuft.h5")), PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    assert r"l\xe4uft.h5" in result.stdout


def test_a_terminal_gets_a_progress_bar(run: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    class Terminal(io.StringIO):
        def isatty(self) -> bool:
            return True

    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    assert main(["verify", str(run)]) == 0
    assert "ticks/s" in terminal.getvalue()


@pytest.mark.parametrize("arguments", [[], ["verify"], ["verify", "--json"], ["check"], ["corpus", "--up"]])
def test_bad_usage_is_status_2(arguments: list[str], capsys: Capture) -> None:
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err[:6]) == ("", "usage:")


def test_the_version_is_that_of_the_package(capsys: Capture) -> None:
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"softsim-oracle {softsim_oracle.__version__}\n"
    assert f'\nversion = "{softsim_oracle.__version__}"\n' in (ROOT / "oracle/pyproject.toml").read_text()
