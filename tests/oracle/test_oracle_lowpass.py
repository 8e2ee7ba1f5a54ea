"""Spec 4.5: the low-pass filter, against scipy and against its closed form."""

import math

import numpy as np
import pytest
from scipy import signal

from oracle_fixtures import CANCELLING_HZ, CANCELLING_TURNS, IDENTITY, below, on_x
from softsim_oracle.errors import BadInput
from softsim_oracle.geometry import dot, normalise
from softsim_oracle.lowpass import low_pass, smooth
from softsim_oracle.trace import Reading, prepare
from softsim_oracle.track import Track

TURNING = {"a": [on_x(1, q) for q in CANCELLING_TURNS]}


def filtfilt(x: object, cutoff: float, padlen: int) -> np.ndarray:
    return signal.filtfilt(*signal.butter(2, 2 * cutoff), x, axis=0, padlen=padlen)


def cancelled(hz: float) -> np.ndarray:
    """The quaternion of TURNING at 2 s as scipy filters it, not normalised."""
    return filtfilt(prepare(range(5), TURNING, 1, Reading()).tracks["a"].rotations, hz, 4)[2]


def zigzag(times: list[float], partings: frozenset[int] = frozenset()) -> Track:
    return Track(times, [(1 + 0.01 * (i % 2), 0, 0) for i in range(len(times))], None, partings)


@pytest.mark.parametrize(
    ("n", "cutoff", "padlen"),
    [(4, 0.1, 3), (20, 0.1, 19), (200, 0.125, 24), (200, 0.124, 25), (200, 0.449, 7), (900, 0.007, 429)],
)
def test_a_series_is_filtered_as_by_filtfilt_with_the_same_padding(
    n: int, cutoff: float, padlen: int
) -> None:
    x = np.random.default_rng(n).normal(1.6, 1, n)
    assert smooth(x.tolist(), cutoff) == pytest.approx(filtfilt(x, cutoff, padlen), rel=0, abs=1e-12)


@pytest.mark.parametrize("hz", [1, 3, 6, 12, 30])
def test_a_sine_has_butterworths_gain_squared_and_no_lag(hz: float) -> None:
    times = np.arange(1000) / 100
    x = np.sin(2 * np.pi * hz * times)
    track = low_pass(Track(times.tolist(), [(value, 0, 0) for value in x.tolist()], None), 6)
    gain = 1 / (1 + (math.tan(math.pi * hz / 100) / math.tan(math.pi * 6 / 100)) ** 4)
    assert np.array(track.positions)[300:700, 0] == pytest.approx(gain * x[300:700], rel=0, abs=1e-12)


def test_a_constant_keeps_its_very_bits_however_far_out() -> None:
    assert smooth([100000.1] * 50, 0.03) == [100000.1] * 50


@pytest.mark.parametrize("cutoff", [0.0, 5e-324])
def test_a_vanishing_cutoff_leaves_the_first_value_of_the_extension(cutoff: float) -> None:
    assert smooth([1, 2, 3, 5], cutoff) == [-3] * 4


@pytest.mark.parametrize(
    ("n", "hz", "filtered"),
    [(1, 1, False), (3, 1, False), (4, 1, True), (9, 3.6, False), (9, below(3.6), True)],
)
def test_a_piece_needs_four_samples_and_a_cutoff_under_045_of_its_rate(
    n: int, hz: float, filtered: bool
) -> None:
    track = zigzag([i / 8 for i in range(n)])
    assert (low_pass(track, hz) != track) == filtered


def test_uneven_samples_are_first_put_on_even_times() -> None:
    times = [0.1, 0.13, 0.3, 0.31, 0.5, 0.62, 0.7, 1.0]
    positions = np.random.default_rng(1).normal(size=(8, 3))
    track = low_pass(Track(times, [tuple(row) for row in positions.tolist()], None), 2)
    h = (1.0 - 0.1) / 7
    assert 0.1 + 7 * h != 1.0
    assert track.times == [0.1 + i * h for i in range(7)] + [1.0]
    even = np.column_stack([np.interp(track.times, times, column) for column in positions.T])
    assert np.array(track.positions) == pytest.approx(filtfilt(even, 2 * h, 7), rel=0, abs=1e-12)


def test_each_piece_is_filtered_alone_at_its_own_rate() -> None:
    first, short, last = [i / 64 for i in range(10)], [1, 1.01, 1.05], [2 + i / 32 for i in range(8)]
    whole = zigzag(first + short + last, frozenset({9, 12}))
    track = low_pass(whole, 4)
    assert (track.times, track.partings) == (whole.times, whole.partings)
    assert track.positions[10:13] == whole.positions[10:13]
    for piece, cutoff, padlen in (slice(10), 4 / 64, 9), (slice(13, 21), 4 / 32, 7):
        expected = filtfilt(whole.positions[piece], cutoff, padlen)
        assert np.array(track.positions[piece]) == pytest.approx(expected, rel=0, abs=1e-12)


def test_quaternions_are_filtered_by_component_and_normalised() -> None:
    rough = np.random.default_rng(2).normal([0, 0, 0, 1], 0.2, (40, 4))
    rough /= np.linalg.norm(rough, axis=1, keepdims=True)
    track = low_pass(
        Track([i / 64 for i in range(40)], [(0, 0, 0)] * 40, [tuple(q) for q in rough.tolist()]), 8
    )
    expected = filtfilt(rough, 0.125, 24)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.array(track.rotations) == pytest.approx(expected, rel=0, abs=1e-12)


def test_norms_and_signs_are_mended_again_in_a_piece_that_is_left_as_it_is() -> None:
    track = Track([0, 1], [(0, 0, 0)] * 2, [IDENTITY, (0, 1, 0, -2)], frozenset({0}))
    assert low_pass(track, 0.1).rotations == [IDENTITY, normalise((0, -1, 0, 2))]


def test_the_least_cutoff_is_a_hundredth_of_a_hertz() -> None:
    track = zigzag([float(i) for i in range(9)])
    samples = {"a": [(position, None) for position in track.positions]}
    assert prepare(track.times, samples, 1, Reading(low_pass_hz=0.01)).tracks["a"] == low_pass(track, 0.01)
    with pytest.raises(BadInput, match=r"low_pass_hz must be at least 0\.01"):
        Reading(low_pass_hz=below(0.01))


@pytest.mark.parametrize(("offset_hz", "norm"), [(0, 0), (1e-14, 0), (7.09e-8, 0.9991e-6)])
@pytest.mark.parametrize("to_s", [None, 1], ids=["in the span", "beyond it"])
def test_a_quaternion_that_the_filter_shrinks_under_a_millionth_is_refused(
    offset_hz: float, norm: float, to_s: float | None
) -> None:
    hz = CANCELLING_HZ + offset_hz
    assert math.hypot(*cancelled(hz)) == pytest.approx(norm, rel=0, abs=1e-10)
    with pytest.raises(BadInput, match=r"'a', the low-pass filter leaves the quaternion at 2\.0 s too short"):
        prepare(range(5), TURNING, 1, Reading(to_s=to_s, low_pass_hz=hz))


def test_a_quaternion_that_the_filter_leaves_just_over_a_millionth_is_normalised() -> None:
    hz = CANCELLING_HZ + 7.1e-8
    expected = cancelled(hz)
    assert 1e-6 < math.hypot(*expected) < 1.001e-6
    _, q = prepare(range(5), TURNING, 1, Reading(low_pass_hz=hz)).poses("a")[2]
    assert abs(np.dot(q, expected / math.hypot(*expected))) == pytest.approx(1)


def test_a_dot_of_exactly_the_limit_is_kept_and_the_real_below_it_is_refused() -> None:
    """One sample is too few to filter, so the check sees these very bits."""
    at, under = (0, 0, 0, 1e-6), (1.5e-14, 0, 0, below(1e-6))
    assert (dot(at, at), dot(under, under)) == (1e-12, below(1e-12))
    assert low_pass(Track([0], [(0, 0, 0)], [at]), 1).rotations == [IDENTITY]
    with pytest.raises(BadInput, match="too short"):
        low_pass(Track([0], [(0, 0, 0)], [under]), 1)


def test_the_filter_changes_no_break_and_sees_beyond_the_span() -> None:
    times = [i / 64 for i in range(64)]
    samples = {"a": [on_x(1 + 0.01 * (i % 2) + 5 * (i > 40)) for i in range(64)]}
    raw, whole, cut = (
        prepare(times, samples, 64, reading)
        for reading in (Reading(), Reading(low_pass_hz=4), Reading(from_s=0.25, to_s=0.5, low_pass_hz=4))
    )
    assert [found.kind for found in raw.breaks["a"]] == ["teleport"]
    assert whole.breaks == raw.breaks
    assert cut.poses("a") == whole.poses("a")[16:33] != raw.poses("a")[16:33]
