import json
import signal
import subprocess

import numpy as np
import pytest

import softsim
from support import BIN, GAIT, cli, refusal, report, wait_until, write_json


def test_the_command_saves_what_the_function_returns(tmp_path):
    scene = write_json(
        tmp_path / "scene.json",
        {"points": [{"k": 1, "c": 1}], "kicks": [{"tick": 5, "velocity_q8": [0, 9, 0]}]},
    )
    words = ["--clamp", "2,6", "--k", "100:300:100", "--c", 60, "--offset-y-m", "-0.1:0.2:0.1", "--no-snap"]
    words += ["--vary", "kicks[0].velocity_q8[1]=-50,50", "-o", "a.nc", "--csv", "a.csv", "--plot", "a.svg"]
    printed = report("sweep", "run", scene, "--trace", GAIT, *words, cwd=tmp_path)
    values = {"clamp_units": [2, 6], "k": [100, 200, 300], "c": 60, "offset_y_m": [-0.1, 0, 0.1, 0.2]}
    grid = softsim.sweep(
        "run", scene, GAIT, snap=False, vary={"kicks[0].velocity_q8[1]": [-50, 50]}, **values
    )
    assert softsim.open_sweep(tmp_path / "a.nc").identical(grid)
    assert (printed["cells"], printed["failed_cells"], printed["dimensions"]) == (48, 0, grid.sizes)
    assert printed["metrics"]["rms_offset_m"]["median"] == np.median(grid.rms_offset_m)
    assert printed["metrics"]["time_to_rest_s"]["infinite"] == np.isinf(grid.time_to_rest_s).sum() > 0
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 49
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_a_failed_cell_is_a_warning_and_is_left_out_of_the_table():
    done = cli("sweep", "deadzone", "--k", 300, "--c", "80,400", "--clamp", "-1,1")
    assert done.stderr.startswith("warning: 2 of 4 cells failed")
    assert "verdict: cycles 1; rests 1\n" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "PROBE"),
        (["ringdwn"], 'Did you mean "ringdown"?'),
        (["ringdown", "--clmap", 2], 'Did you mean "--clamp"?'),
        (["ringdown", "--k", "1,x", "--c", 1], '--k: "x" is not a whole number'),
        (["ringdown", "--k", 2**64, "--c", 1], "fits 64 bits"),
        (["ringdown", "--frequency", "1:1e9999999:1", "--zeta", 1], "no range"),
        (["ringdown", "--preset", "h\udcffr"], "not printable"),
        (["run", "--trace", GAIT, "body"], "before --trace"),
        (["response", "--preset", "hair", "--plot", "a.png", "--metric", "resonates"], "there is no"),
        (["ringdown", "--k", "9:1", "--c", 1], "must rise"),
        (["ringdown", "--k", "1:9:0", "--c", 1], "must rise"),
        (["ringdown", "--k", 1, "--k", 2, "--c", 1], "--k is given twice"),
        (["ringdown", "--frequency", "1.5:9", "--zeta", 1], "FIRST:LAST:STEP, or add --samples"),
        (["ringdown", "--frequency", "1:nan:1", "--zeta", 1], "no range"),
        (["ringdown", "--preset", "hair", "--hold-s", 1], "no parameter"),
        (["ringdown", "--preset", "hair", "-o", "a.csv"], "--csv"),
        (["ringdown", "--preset", "hair", "-o", "a", "--csv", "./a"], "the same file"),
        (["ringdown", "--preset", "hair", "--plot", "a.pdf"], ".png or .svg"),
        (["ringdown", "--preset", "hair", "--plot", "a.png", "--metric", "zeta"], "measured_zeta"),
        (["run", "body", "--ticks", 1, "--vary", "bodies[0].seed"], "PATH=VALUES"),
        (["run", "body", "--trace", "absent.csv"], "no such file"),
    ],
    ids=str,
)
def test_bad_usage_gets_one_line_and_leaves_nothing(arguments, words, tmp_path):
    assert words in refusal("sweep", *arguments, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_an_unwritable_output_is_an_io_failure():
    assert "Create its folder" in refusal(
        "sweep", "ringdown", "--preset", "hair", "-o", "absent/a.nc", status=3
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_a_signal_ends_it_with_a_whole_file_and_says_what_is_in_it(number, tmp_path):
    command = [BIN / "softsim", "sweep", "ringdown", "--k", "1:2000", "--c", "1:200", "-o", "a.nc"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        wait_until((tmp_path / "a.nc").exists)
        process.send_signal(number)
        try:
            (said,) = process.communicate(timeout=30)[1].decode().splitlines()
        finally:
            process.kill()
    assert process.returncode == -number
    assert [path.name for path in tmp_path.iterdir()] == ["a.nc"]
    assert f"{int(softsim.open_sweep(tmp_path / 'a.nc').done.sum()):,} of 400,000 cells saved" in said


def test_json_is_strict_where_a_metric_has_no_value():
    text = cli("sweep", "ringdown", "--k", 0, "--c", "1,2", "--json").stdout
    assert json.loads(text, parse_constant=pytest.fail)["metrics"]["measured_zeta"]["least"] is None
