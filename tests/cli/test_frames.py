"""Frames: the accumulator, dropped time, variable steps, and tables of frame times."""

import numpy as np
import pytest

import softsim
from support import GAIT, cli, dataset, oracle, real_trace, refusal, report

SPRING = {
    "points": [{"solver": "matched", "frequency_hz": 2, "zeta": 0.2}],
    "kicks": [{"tick": 1, "velocity_m_s": [1, 0, 0]}],
}


def kicked(time_s):
    turn = 4 * np.pi * np.sqrt(1 - 0.2**2)
    return np.exp(-0.8 * np.pi * time_s) * np.sin(turn * time_s) / turn


@pytest.mark.parametrize(("rate_hz", "dropped_s"), [(60, 0), (120, 1 / 3)])
def test_frames_of_1_ms_and_then_of_100_ms_neither_hurry_nor_slow_a_spring(rate_hz, dropped_s):
    """A step with a floor and a cap does both. Here what is not simulated is reported."""
    times = np.r_[np.arange(1000) / 1000, 1 + np.arange(11) / 10]
    run = softsim.run(SPRING, frames=times, rate_hz=rate_hz)
    assert (run.frames.input_s, run.frames.dropped_s) == (2, pytest.approx(dropped_s))
    assert run.frames.simulated_s + run.frames.dropped_s == pytest.approx(2, abs=1e-12)
    assert any("was dropped" in each for each in run.warnings) == (dropped_s > 0)
    assert run.points.offset_m[:, 0, 0] == pytest.approx(kicked(run.time), abs=1e-12)
    variable = softsim.run(SPRING, frames=times, variable_step=True, rate_hz=rate_hz)
    assert np.array_equal(variable.time, times)
    assert variable.points.offset_m[:, 0, 0] == pytest.approx(kicked(times), abs=1e-12)


@pytest.mark.parametrize("kind", ["steady", "jittery", "hitching", "recording"])
def test_every_kind_of_frames_accounts_for_its_time_and_replays(kind, tmp_path):
    path = tmp_path / "run.h5"
    found = report("run", "body", "--trace", GAIT, "--frames", kind, "-o", path)
    frames = found["frames"]
    assert frames["simulated_s"] + frames["dropped_s"] + frames["unspent_s"] == pytest.approx(
        frames["input_s"], abs=1e-12
    )
    assert -1e-4 < frames["unspent_s"] < 1 / 60
    assert frames["input_s"] == pytest.approx(6, abs=0.02)
    assert dataset(path, "frames/steps").sum() == found["ticks"]
    assert (
        dataset(path, "frames/dropped_ticks").sum()
        == frames["dropped_ticks"]
        == (14 if kind == "hitching" else 0)
    )
    cli("verify", path)
    oracle("verify", path)


def test_frames_that_drop_nothing_change_no_bit():
    plain = softsim.run("body", GAIT)
    framed = softsim.run("body", GAIT, frames="jittery", fps=41, jitter=0.9)
    assert np.array_equal(framed.hash, plain.hash[: len(framed.hash)])
    assert len(framed.hash) > 355


def test_a_hitch_drops_its_oldest_ticks_and_the_input_goes_on():
    plain = softsim.run("body", GAIT)["input/position_m"]
    hitched = softsim.run("body", GAIT, frames=[0, 0.05, 0.55, 0.6], max_steps=4)["input/position_m"]
    assert np.array_equal(hitched, plain[[0, 1, 2, 3, 30, 31, 32, 33, 34, 35, 36]])


def test_with_variable_steps_q8_runs_as_fast_as_the_frames_and_says_so():
    scene = {"points": [{"k": 200, "c": 60}], "kicks": [{"tick": 1, "velocity_q8": [100, 0, 0]}]}
    fixed, fast = softsim.run(scene, ticks=120), softsim.run(scene, ticks=60, fps=120, variable_step=True)
    assert np.array_equal(fast.points.position_q8, fixed.points.position_q8)
    assert fast.time[-1] == 1
    assert "given for 60 Hz, and in this run they are 2 times those" in fast.warnings[0]
    assert (
        "120 ticks at a mean of 120 Hz"
        in cli("run", "body", "--ticks", 60, "--fps", 120, "--variable-step").stdout
    )


def test_a_hitch_that_outlasts_the_input_is_a_warning():
    run = softsim.run("body", ticks=240, hitch_s=3)
    assert "the last whole frame ends after 2 s of the input's 4" in run.warnings


def test_a_stepper_takes_steps_of_any_length_and_keeps_the_time():
    stepper = softsim.Stepper(SPRING)
    for step_s in (0.001, 0.1, 0.013):
        stepper.step(step_s=step_s)
    state = stepper.copy().read()
    assert state.time_s == pytest.approx(0.114)
    assert state.offset_m[0, 0] == pytest.approx(kicked(0.114), abs=1e-14)
    with pytest.raises(softsim.InputError, match="step_s"):
        stepper.step(step_s=0)


def test_a_real_recordings_own_frames_step_once_each(tmp_path):
    trace, path = real_trace("beatsaber_steam.bsor"), tmp_path / "run.h5"
    words = ["--trace", trace, "--to", 20, "--frames", "recording", "--variable-step", "--solver", "matched"]
    found = report("run", "body", *words, "-o", path)
    assert found["ticks"] == found["frames"]["count"] == pytest.approx(1800, abs=10)
    oracle("verify", path)


LENGTHS_MS = [11.1, 12.5, 10.0, 250.0, 11.2, 9.9]
STAMPS_MS = np.cumsum([0, *LENGTHS_MS]).round(1).tolist()


@pytest.mark.parametrize(
    ("lines", "is_guessed"),
    [
        (["time_s", *(f"{100 + each / 1000:.4f}" for each in STAMPS_MS)], False),
        (
            [
                "frame;Frame time (ms)",
                *(f"{n};{each}".replace(".", ",") for n, each in enumerate(LENGTHS_MS)),
            ],
            False,
        ),
        (
            ["Application,TimeInSeconds,MsBetweenPresents", *(f"game.exe,9,{each}" for each in LENGTHS_MS)],
            False,
        ),
        (["dt", *(each / 1000 for each in LENGTHS_MS)], True),
        (["ms", *LENGTHS_MS], False),
        (["Frame time, ms", *(str(each).replace(".", ",") for each in LENGTHS_MS)], False),
        (["frame,frame_time_ms", *(f"{n},{each:E}" for n, each in enumerate(LENGTHS_MS))], False),
        (["frame,time_us", *(f"{n},{round(1000 * each)}" for n, each in enumerate(STAMPS_MS))], False),
        (["frame,delta_time,note", "-,ms,", *(f"{n},{each},ok" for n, each in enumerate(LENGTHS_MS))], False),
        (["# from the profiler", *LENGTHS_MS], True),
        (STAMPS_MS, True),
    ],
)
def test_a_table_gives_frames_by_their_times_or_their_lengths(lines, is_guessed, tmp_path):
    (tmp_path / "frames.csv").write_text("\r\n".join(map(str, [*lines, ""])), encoding="utf-8-sig")
    run = softsim.run("body", frames=tmp_path / "frames.csv", max_steps=100)
    assert 1000 * run["frames/time_s"] == pytest.approx(STAMPS_MS)
    assert any("are taken to be" in each for each in run.warnings) == is_guessed


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        (["--frames", "jitery"], "", 'Did you mean "jittery"?'),
        (["--frames", "recording"], "", "no recording"),
        (["--frames", "log.csv"], "time_s\n0\n0.2\n0.1\n", "line 4: time runs backwards"),
        (["--frames", "log.csv"], "fps\n90\n89\n", "not a table of frames"),
        (["--frames", "log.csv"], "frame,time_s\n0,\n1,\n", "the frame has no time"),
        (["--frames", "log.csv"], "a,b\n1,2\n3,4\n", "not a table of frames"),
        (["--frames", "log.csv"], "time_s\n0\n0.001\n", "less than one tick"),
        (["--frames", "log.csv", "--fps", 90], "time_s\n0\n1\n", "made up"),
        (["--frames", "log.csv", "-o", "log.csv"], "time_s\n0\n1\n", "log.csv"),
        (["--variable-step", "--max-steps", 2], "", "each frame is one step"),
        (["--max-steps", 0], "", "--max-steps: 0 is out of range"),
    ],
)
def test_bad_frames_are_refused_by_their_cause(words, text, cause, tmp_path):
    (tmp_path / "log.csv").write_text(text)
    assert cause in refusal("run", "body", "--ticks", 60, *words, cwd=tmp_path)
    assert (tmp_path / "log.csv").read_text() == text
