"""What is too large is refused before the work starts, and what is only long takes no more memory."""

import os
import resource

import numpy as np
import pytest

from support import cli, execute, limited, peak_megabytes, refusal, write_json

POINT = {"k": 200, "c": 60}
SWEEP = ["sweep", "ringdown", "-o", "out.nc"]


def under_a_gigabyte(*arguments, cwd):
    """The refusal. It may take 20 s of processor time, where the work would take from minutes to years."""

    def restrict():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    before = os.listdir(cwd)
    message = refusal(
        *arguments, cwd=cwd, preexec_fn=restrict, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    assert os.listdir(cwd) == before
    return message


@pytest.mark.parametrize(
    "command", [["run", "-o", "run.h5"], ["conservation"], ["check"]], ids=lambda it: it[0]
)
@pytest.mark.parametrize(
    ("bodies", "ticks", "words"),
    [
        (200_000, 10, "1200000 points"),
        (100_000, 10, "GB of memory"),
        (1000, 10**8, "too much for one run"),
        (1, 10**8 + 1, "out of range"),
    ],
)
def test_a_crowd_too_large_or_too_long_is_refused(command, bodies, ticks, words, tmp_path):
    scene = {"bodies": [{"name": f"b{index}"} for index in range(bodies)], "limits": {"*": {"rests": True}}}
    path = write_json(tmp_path / "scene.json", scene)
    assert words in under_a_gigabyte(*command, path, "--ticks", ticks, cwd=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "crowd.json", "--ticks", 10**8, "-o", "run.h5"], "--every"),
        (["run", "huge.json", "--ticks", 1], "too large for a scene"),
        (["run", "many.json", "--ticks", 1], "values"),
        (["trace", "generate", "--seconds", 3600, "--rate", 1000, "-o", "out.csv"], "10 million"),
        ([*SWEEP, "--k", "0:3600", "--c", "0:1000", "--clamp", "1:20"], "GB of memory"),
        ([*SWEEP, "--k", "0:90000000", "--c", 60], "GB of memory"),
        ([*SWEEP, "--frequency", "1:10:0.0000001", "--zeta", 0.5], "GB of memory"),
        ([*SWEEP, "--k", "0:3600", "--c", 60, "--samples", 10**8], "GB of memory"),
    ],
    ids=["file", "scene bytes", "scene values", "frames", "grid", "range", "steps", "samples"],
)
def test_other_oversized_work_is_refused(arguments, words, tmp_path):
    write_json(tmp_path / "crowd.json", {"bodies": [{"name": f"b{index}"} for index in range(100)]})
    os.truncate(write_json(tmp_path / "huge.json", {}), 2 << 30)
    if "many.json" in arguments:
        (tmp_path / "many.json").write_text('{"kicks": [' + "[]," * 30_000_000 + "[]]}")
    assert words in under_a_gigabyte(*arguments, cwd=tmp_path)


@pytest.mark.parametrize(
    ("command", "padding", "points"), [(["run", "-o", "run.h5"], 240, 50_000), (["check"], 0, 16_000)]
)
def test_a_scene_just_within_the_estimate_does_fit(command, padding, points, tmp_path):
    def words(count):
        crowd = [{"name": "p" * padding + str(index), **POINT} for index in range(count)]
        kicks = [{"tick": 1, "velocity_q8": [40, -300, 25]}]
        scene = {"points": crowd, "kicks": kicks, "limits": {"*": {"zeta": [0.01, 1]}}}
        return *command, write_json(tmp_path / "scene.json", scene), "--ticks", 2

    assert "GB of memory" in under_a_gigabyte(*words(points + 3000), cwd=tmp_path)
    cli(*words(points), cwd=tmp_path, **limited(resource.RLIMIT_AS, 10**9))


def test_python_refuses_a_run_that_it_could_not_hold():
    script = "import softsim; softsim.run('body', ticks=10**7)"
    done = execute("python", "-c", script, status=1, **limited(resource.RLIMIT_AS, 10**9))
    assert "InputError" in done.stderr
    assert "stream it to a file with output" in done.stderr


def test_memory_does_not_grow_with_the_output(tmp_path):
    short = peak_megabytes("run", "body", "--ticks", 40_000, "-o", tmp_path / "run.h5")
    assert short > 10
    long = peak_megabytes(
        "run", "body", "--ticks", 400_000, "-o", tmp_path / "run.h5", "--checkpoint-every", 0
    )
    assert long < short + 20, "the longer run holds 290 MB more before compression"


def test_ten_hours_take_no_more_memory_than_reading_them_and_a_constant(tmp_path):
    time_s = np.arange(360_001) / 10
    rows = np.column_stack([time_s, 0.1 * np.sin(time_s), 1.6 + 0.02 * np.sin(3 * time_s), 0 * time_s])
    trace = tmp_path / "day.csv"
    np.savetxt(trace, rows, "%.4f", ",", header="time_s,head_pos_x,head_pos_y,head_pos_z", comments="")
    scene = write_json(tmp_path / "scene.json", {"points": [POINT]})
    reading = peak_megabytes("trace", "info", trace)
    assert peak_megabytes("run", scene, "--trace", trace, "-o", tmp_path / "run.h5") < reading + 40
