"""Completion, as the program offers it and as each shell then gives it."""

import os
import pty
import re
import select
import subprocess
import time

import pytest

from support import BIN, GAIT, cli, refusal


def offered(line):
    return cli("__complete", *line.split(" ")).stdout.splitlines()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("r", "rates report response ringdown run"),
        ("--v", "--version"),
        ("tr", "trace"),
        ("trace ", "convert generate info"),
        ("trace info ", ":files"),
        ("trace generate walk j", "jump"),
        ("run v", "vr-body vr-sabres :files"),
        ("run --json --ticks 5 b", "body :files"),
        ("run body --tr", "--trace"),
        ("run body --trace ", ":files"),
        ("run body -o ", ":files"),
        ("run body --ticks ", ""),
        ("run body --axes = un", "unity unreal"),
        ("run body --frames j", "jittery :files"),
        ("export run.h5 --format ", "csv glb vectors wav"),
        ("verify a.h5 ", ":files"),
        ("info a.h5 ", "--help --json --plot"),
        ("completion ", "bash fish zsh"),
        ("sweep r", "response ringdown run"),
        ("sweep run b", "body :files"),
        ("sweep run body --k-y", "--k-y-down --k-y-up"),
        ("sweep run --rounding ", "away truncate"),
        ("sweep run --k ", ""),
        ("sweep run --trace ", ":files"),
        ("report ", ":files"),
        ("report run.h5 --o", "--output"),
        ("report -o page.html r", ":files"),
        ("run --substeps 1 : 4 b", "body :files"),
        ("nothing ", ""),
    ],
)
def test_a_word_becomes_what_may_stand_there(line, words):
    assert offered(line) == words.split()


@pytest.mark.parametrize(
    "line",
    [
        *(f"run body --trace {GAIT} --{name}" for name in ("anchor", "axes", "breaks", "kernel", "rounding")),
        f"run body --trace {GAIT} --units",
        "run vr-body --ticks 1 --steering",
        *(f"ringdown --preset hair --{name}" for name in ("axis", "protocol", "side")),
        "ringdown --preset",
    ],
)
def test_the_values_offered_are_those_that_the_command_lists_when_it_refuses_another(line):
    remedy = refusal(*line.split(), "bogus").rpartition('"bogus"')[2]
    values = set(offered(f"{line} ")) - {"auto"}
    assert values
    assert values <= set(re.findall(r"[\w-]+", remedy))


def typed_into(shell, folder, text):
    """What the line is once the shell has completed it."""
    start, command = {
        "bash": ('eval "$(softsim completion bash)"', ["bash", "--norc", "-i"]),
        "zsh": ('eval "$(softsim completion zsh)"', ["zsh", "-f", "-i"]),
        "fish": ("softsim completion fish | source", ["fish", "--no-config", "-i"]),
    }[shell]
    ours, theirs = pty.openpty()
    environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(folder), "TERM": "xterm"}
    with subprocess.Popen(
        ["setsid", "--ctty", *command],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=folder,
        env=environment,
    ) as process:

        def wait_for(name):
            deadline = time.monotonic() + 60
            while not (folder / name).exists() and time.monotonic() < deadline:
                if select.select([ours], [], [], 0.05)[0]:
                    os.read(ours, 4096)

        os.write(ours, f"{start}; touch ready\n".encode())
        wait_for("ready")
        os.write(ours, f"{text}\x01printf '%s|' \x05 >line; touch done\n".encode())
        wait_for("done")
        process.kill()
    os.close(ours)
    os.close(theirs)
    return (folder / "line").read_text()


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_shell_completes_commands_presets_options_values_and_files(shell, tmp_path):
    (tmp_path / "my take.bsor").touch()
    line = typed_into(shell, tmp_path, "softsim conse\tvr-b\t--tra\tmy\t--axes uni\t")
    assert line == "softsim|conservation|vr-body|--trace|my take.bsor|--axes|unity|"


def test_an_unknown_shell_is_refused():
    assert "Choose from: bash, zsh, fish" in refusal("completion", "tcsh")
