"""What is reported of a recording's faults, its span, and the low-pass filter."""

import numpy as np
import pytest
from scipy import signal
from scipy.spatial.transform import Rotation

import softsim
from support import GAIT, refusal, report, write_csv

TIMES = np.arange(900) / 90
TAIL = {"points": [{"k": 200, "c": 60, "follow": "head"}]}


def jogging(seed=0):
    noise = np.random.default_rng(seed).normal(0, 3e-4, (len(TIMES), 3))
    return np.c_[0.03 * np.sin(8 * TIMES), 1.6 + 0.04 * np.sin(16 * TIMES), -2.5 * TIMES] + noise


def info_of(head, times=TIMES, **reading):
    return softsim.trace.info({"time_s": times, "head": head}, **reading)


def test_rate_and_jitter_are_those_of_the_steps():
    steps = np.random.default_rng(0).uniform(0.008, 0.014, len(TIMES) - 1)
    info = info_of(jogging(), np.r_[0, np.cumsum(steps)])
    assert (info.median_rate_hz, info.mean_rate_hz) == pytest.approx([1 / np.median(steps), 1 / steps.mean()])
    assert (info.jitter_s, info.longest_step_s) == pytest.approx([steps.std(), steps.max()])


@pytest.mark.parametrize("seed", range(3))
def test_brisk_noisy_motion_is_not_called_faulty(seed):
    assert info_of(jogging(seed)).warnings == ()


@pytest.mark.parametrize("frames", [1, 2, 5, 30, 900], ids=lambda count: f"{count} frames")
@pytest.mark.parametrize("size_m", [0.025, 0.06, 0.19, 0.25, 3, 500])
def test_no_displaced_sample_passes_for_a_kick_unreported(size_m, frames):
    random = np.random.default_rng(frames)
    for first in 0, 1, 2, *random.integers(3, 897, 12), 897, 898, 899:
        head, direction = jogging(), Rotation.random(rng=random).apply([1, 0, 0])
        head[first : first + frames] += size_m * direction
        if (first, frames) != (0, 900):
            warnings = softsim.run(TAIL, {"time_s": TIMES, "head": head}).warnings
            assert any(word in line for line in warnings for word in ("jumps", "spikes", "teleports")), first


def test_a_spike_is_dropped_and_a_jump_is_placed():
    head = jogging()
    head[300:302, 0] += 1
    head[450:, 1] += 0.05
    run = softsim.run(TAIL, {"time_s": TIMES, "head": head}, rate_hz=90)
    assert np.abs(run["input/position_m"][:, 0, 0]).max() < 0.04
    tracker = info_of(head).trackers["head"]
    assert (tracker.mended["spike_samples"], tracker.jump_times_s, tracker.breaks) == (2, (5,), ())


def test_frozen_spells_stalls_and_a_parked_tracker_are_told_apart():
    head = jogging()
    head[100:130] = head[100]
    head[500:502] = head[500]
    info = softsim.trace.info({"time_s": TIMES, "head": head, "chest": np.tile([0, 1.3, 0], (900, 1))})
    assert [(each.frozen_spells, each.stalls, each.never_moves) for each in info.trackers.values()] == [
        (1, 1, False),
        (0, 0, True),
    ]
    assert "chest never moves" in info.warnings


def test_a_snap_turn_is_reported_and_a_steady_spin_is_not():
    def turns(yaw_deg):
        head = np.c_[jogging(), Rotation.from_euler("y", yaw_deg[:, None], degrees=True).as_quat()]
        return info_of(head).trackers["head"].sudden_turns

    assert (turns(45.0 * (TIMES >= 5)), turns(1200 * TIMES)) == (1, 0)
    assert turns(170.0 * np.isin(np.arange(900), [300, 302])) == 4, "two faults do not hide each other"


def test_a_jump_that_a_fast_tracker_spreads_over_many_samples_is_one():
    times = np.arange(2000) / 500
    head = np.c_[0.15 * np.clip((times - 2) / 0.02, 0, 1), 1.6 + times / 100, 0 * times]
    assert info_of(head, times).trackers["head"].jump_times_s == pytest.approx([2.01], abs=0.011)


def test_a_flicker_is_reported_though_it_is_all_around():
    wand = jogging() * [1, 1, 0]
    wand[300:400:2, 0] += 0.04
    assert softsim.trace.info({"time_s": TIMES, "wand": wand}).trackers["wand"].jumps > 0


@pytest.mark.parametrize("rest_m", [0, 0.3])
def test_a_rest_pose_is_dropped_and_does_not_kick(rest_m):
    joints = {name: np.tile([0, 1.6, 0, 0, 0, 0, 1.0], (900, 1)) for name in ["head", "a", "b", "c", "d"]}
    for name in "head", "a":
        joints[name][0, 0] = rest_m
    trace = softsim.Trace({"time_s": TIMES, **joints})
    run = softsim.run(TAIL, trace)
    assert trace.info.rest_pose == any("rest pose" in line for line in run.warnings) == (rest_m > 0)
    assert (run["points/position_q8"] == run["points/position_q8"][0]).all()


def test_a_span_is_that_part_of_the_whole_and_reports_only_its_own_faults(tmp_path):
    head = jogging()
    head[90:, 1] += 0.05
    trace = write_csv(tmp_path / "take.csv", 1000 + TIMES, head=head)
    whole, part = softsim.run(TAIL, trace), softsim.run(TAIL, trace, from_s=2, to_s=4.5)
    assert part["input/position_m"] == pytest.approx(whole["input/position_m"][120:271], abs=1e-9)
    assert (len(whole.warnings), part.warnings) == (1, ())
    info = report("trace", "info", trace, "--from", 1.995, "--to", 4.505)
    assert (info["frames"], info["duration_s"]) == (226, pytest.approx(2.51))
    assert "before --to 60" in report("trace", "info", trace, "--to", 60)["warnings"][0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--from", 7], "no span from 7"),
        (["--from", 3, "--to", 2], "no span from 3 to 2"),
        (["--from=-1"], "no span from -1"),
        (["--from", 1, "--to", 1.001], "tick"),
        (["--low-pass", 0], "--low-pass: 0 is out of range"),
        (["--low-pass", 200], "0.45 of the recording's rate"),
    ],
)
def test_a_span_or_a_filter_that_cannot_be_is_refused(flags, words):
    assert words in refusal("run", "body", "--trace", GAIT, *flags)


@pytest.mark.parametrize("cutoff_hz", [2, 12, 35])
def test_the_filter_is_scipys_butterworth_forwards_and_backwards(cutoff_hz):
    quaternions = Rotation.from_rotvec(np.random.default_rng(1).normal(0, 0.02, (900, 3))).as_quat()
    head = np.c_[jogging(), quaternions]
    run = softsim.run(TAIL, {"time_s": TIMES, "head": head}, low_pass_hz=cutoff_hz, rate_hz=90)
    padding = int(np.ceil(3 * 90 / cutoff_hz))
    expected = signal.filtfilt(*signal.butter(2, cutoff_hz, fs=90), head, axis=0, padlen=padding)
    assert run["input/position_m"][:, 0] == pytest.approx(expected[:, :3], abs=1e-9)
    unit = expected[:, 3:] / np.linalg.norm(expected[:, 3:], axis=1, keepdims=True)
    assert run["input/rotation"][:, 0] == pytest.approx(unit, abs=1e-9)


def test_a_rotation_that_the_filter_cancels_is_refused():
    turns = [
        [0, 1.6, 0, x, 0, 0, w] for x, w in [(0, 1), (1, 0), (1, -1), (-1, -1), (-1, 0.4158093967913984)]
    ]
    cancelling_hz = 0.11719552835494099  # The oracle's limit lies between the two below.
    with pytest.raises(softsim.InputError, match="spins too fast"):
        info_of(turns, np.arange(5), low_pass_hz=cancelling_hz + 7.09e-8)
    assert info_of(turns, np.arange(5), low_pass_hz=cancelling_hz + 7.1e-8).frames == 5


def test_the_filter_neither_smears_a_teleport_nor_hides_a_jump():
    head = np.tile([0, 1.6, 0], (900, 1))
    head[300:, 0] += 2
    head[600:, 1] += 0.05
    run = softsim.run(TAIL, {"time_s": TIMES, "head": head}, low_pass_hz=3, rate_hz=90)
    assert run["input/position_m"][:, 0, 0] == pytest.approx(head[:, 0], abs=1e-9)
    assert np.diff(run["input/position_m"][:, 0, 1]).max() < 0.005
    assert any(line.startswith("jumps left in") for line in run.warnings)
    assert info_of(head, low_pass_hz=3, from_s=6.7).trackers["head"].jumps == 1, "it reaches into the span"
