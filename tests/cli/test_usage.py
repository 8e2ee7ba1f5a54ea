"""Options, messages and exit statuses."""

import contextlib
import os
import pty
import subprocess

import pytest

import softsim
from support import BIN, GAIT, cli, oracle, refusal, report

RUN = ["run", "body", "--trace", GAIT]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rnu"], 'Did you mean "run"?'),
        (["trace"], "softsim trace --help"),
        (["run"], "SCENE is required"),
        (["run", "body"], "--trace FILE"),
        (["run", "bdy", "--ticks", 5], 'Did you mean "body"?'),
        (["run", "absent.json", "--ticks", 5], "absent.json: there is no such file"),
        (["run", GAIT, "--ticks", 5], "goes after --trace"),
        (["run", "body", "--trace", "absent.bsor"], "absent.bsor: there is no such file"),
        (["run", "body", "--trace", GAIT.parent], "is a folder"),
        (["run", "body", "--ticks", 5, "--units", "cm"], "describe a recording"),
        ([*RUN, "--folow", "head"], 'Did you mean "--follow"?'),
        ([*RUN, "--follow", "rigth_hand"], 'Did you mean "right_hand"?'),
        ([*RUN, "--follow", ""], "--follow: the value is empty"),
        ([*RUN, "--every", 0], "--every: 0 is out of range"),
        ([*RUN, "--every", 1.5], "not a whole number"),
        ([*RUN, "--ticks", 361], "Give 1 to 360"),
        ([*RUN, "--rate", "nan"], "--rate: nan is out of range"),
        ([*RUN, "--threads", -1], "out of range"),
        ([*RUN, "--seed", 2**63], "fits 64 bits"),
        ([*RUN, "--seed", 1, "--firmness", 1], "Give one"),
        ([*RUN, "--solver", "verlet"], "Choose from: q8"),
        ([*RUN, "--anchor", "metres"], "Choose from: q8, units"),
        ([*RUN, "--units", "ft"], "Choose from: m, cm, mm, in"),
        ([*RUN, "--axes", "godot"], "Choose from: openxr, unity, unreal, z-up"),
        ([*RUN, "--kernel", "gpu"], "plain"),
        (["ringdown"], "no plant is given"),
        (["ringdown", "--k", 200], "--c: it is missing"),
        (["ringdown", "--k", "1,2,3", "--c", 1], "3 values"),
        (["ringdown", "--preset", "hair", "--k", 1], "more than one way"),
        (["ringdown", "--preset", "hiar"], "Choose from: hair, chest"),
        (["ringdown", "--preset", "hair", "--axis", "w"], "Give x, y or z"),
        (["ringdown", "--preset", "hair", "--amplitude", 1537], "clamp at 1536"),
        (["ringdown", "--frequency", 4], "--zeta: it is missing"),
        (["deadzone", "body"], "--part hair"),
        (["deadzone", "--preset", "hair", "--clamp", -1], "--clamp: a clamp of -1 units"),
        (["info", GAIT], "not an HDF5 file"),
        (["trace", "generate", "crawl", "-o", "unused.csv"], "Choose from: walk, run, jump, stop"),
    ],
    ids=str,
)
def test_bad_usage_gets_one_line_with_the_remedy(arguments, words, tmp_path):
    assert words in refusal(*arguments, cwd=tmp_path)
    assert os.listdir(tmp_path) == []


def test_a_leading_zero_does_not_make_a_number_octal():
    assert report("ringdown", "--k", "0200", "--c", "060")["plant"]["c"] == [60] * 4


def test_the_commands_and_the_module_are_one_release():
    assert cli("--version").stdout.split() == ["softsim", softsim.__version__]
    assert softsim.__version__ in oracle("--version").stdout


def test_a_full_standard_output_is_an_io_failure():
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [BIN / "softsim", "ringdown", "--preset", "hair"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 3


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_is_for_a_terminal_only_and_obeys_no_color(no_color):
    reader, writer = pty.openpty()
    command = [BIN / "softsim", "deadzone", "--preset", "hair"]
    subprocess.run(command, stdout=writer, env=os.environ | {"NO_COLOR": no_color}, check=True)
    os.close(writer)
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(reader, 4096):
            shown += piece
    os.close(reader)
    assert b"rests" in shown
    assert (b"\x1b[" in shown) == (no_color == "")
    assert "\x1b" not in cli("deadzone", "--preset", "hair").stdout
