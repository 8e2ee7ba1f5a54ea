"""Spec 4.3: leaps, a rest pose and spikes."""

from itertools import accumulate

import pytest

from oracle_fixtures import IDENTITY, above, below, on_x
from softsim_oracle.cleanup import clean
from softsim_oracle.frames import Sample
from softsim_oracle.track import Track, leaps

DT = 2**-7  # Times that are multiples of it are exact.
SPRINGING = [1.0, 2.0, 2.0, 2.0, 2.0]
STILL = [1.0] * 5


def frame_times(count: int) -> list[float]:
    return [i * DT for i in range(count)]


def leaps_of(xs: list[float], times: list[float] | None = None) -> list[int]:
    return leaps(Track(times or frame_times(len(xs)), [(x, 0, 0) for x in xs], None))


@pytest.mark.parametrize(
    ("d", "dt", "found"), [(0.2, DT, []), (above(0.2), DT, [0]), (1.5, 0.125, []), (above(1.5), 0.125, [0])]
)
def test_a_leap_is_long_and_fast(d: float, dt: float, found: list[int]) -> None:
    assert leaps_of([0, d], [0, dt]) == leaps_of([d, 0], [0, dt]) == found


def test_a_steps_distance_takes_all_three_axes() -> None:
    assert leaps(Track([0, DT], [(1, 1, 1), (1.12, 0.88, 1.12)], None)) == [0]


@pytest.mark.parametrize("near", [(1, 2), (1, 4), (2, 5), (4, 5)])
@pytest.mark.parametrize(("d", "found"), [(1, False), (1 + 2**-40, True)])
def test_a_leap_is_over_eight_times_the_second_fastest_of_its_four_neighbours(
    near: tuple[int, int], d: float, found: bool
) -> None:
    """Steps 0 and 6 are fast too, but too far away to count."""
    steps = [9, 0, 0, d, 0, 0, 9]
    steps[near[0]], steps[near[1]] = 0.125, 5
    assert (3 in leaps_of([0, *accumulate(steps)])) == found


def test_a_step_beyond_either_end_has_no_speed() -> None:
    assert leaps_of([0, 1, 2]) == [0, 1]
    assert leaps_of([0, 1, 2, 3]) == []
    assert leaps_of([0, 1, 1, 1, 1, 2, 3]) == [0, 4, 5]


def joint(xs: list[float]) -> list[Sample | None]:
    return [on_x(x, IDENTITY) for x in xs]


def shortened(*trackers: list[Sample | None]) -> list[int]:
    """Which of the trackers lose a sample."""
    tracks = clean(frame_times(len(trackers[0])), {str(i): samples for i, samples in enumerate(trackers)})
    return [i for i, own in enumerate(trackers) if len(tracks[str(i)].times) < len(own) - own.count(None)]


@pytest.mark.parametrize(
    ("springing", "joints", "dropped"),
    [
        (4, 4, False),
        (1, 5, False),
        (1, 8, False),
        (2, 5, True),
        (2, 16, True),
        (2, 17, False),
        (3, 24, True),
        (3, 25, False),
    ],
)
def test_a_rest_pose_takes_five_joints_and_two_and_an_eighth_of_them_springing(
    springing: int, joints: int, dropped: bool
) -> None:
    trackers = [joint(SPRINGING)] * springing + [joint(STILL)] * (joints - springing)
    assert shortened(*trackers) == (list(range(joints)) if dropped else [])


@pytest.mark.parametrize(
    ("xs", "springs"),
    [
        ([0.01, 0, 0, 0, 0, 0], False),
        ([above(0.01), 0, 0, 0, 0, 0], True),
        ([0.15625, 0, 2**-5, 2**-5, 2**-5, 2**-5], False),
        ([0.15625, 0, 0, 2**-5, 2**-5, 2**-5], False),
        ([0.15625, 0, 0, 0, 2**-5, 2**-5], False),
        ([above(0.15625), 0, 2**-5, 0, 2**-5, 0], True),
        ([0.15625, 0, 0, 0, 0, 0.15], True),
    ],
)
def test_a_joint_springs_by_1_cm_and_five_times_its_next_three_steps(xs: list[float], springs: bool) -> None:
    assert shortened(*[joint(xs)] * 5) == (list(range(5)) if springs else [])


@pytest.mark.parametrize(
    "other",
    [
        [on_x(x) for x in [*SPRINGING, 2]],
        [on_x(x, (0, 0, 0, 0)) for x in [*SPRINGING, 2]],
        [*joint(SPRINGING[:4]), None, None],
        [None, *joint(SPRINGING)],
    ],
    ids=["positions only", "zero quaternions", "four samples", "late"],
)
def test_a_tracker_that_is_no_joint_neither_counts_nor_loses_a_sample(other: list[Sample | None]) -> None:
    springing = joint([*SPRINGING, 2])
    assert shortened(other, *[springing] * 4) == []
    assert shortened(other, *[springing] * 5) == [1, 2, 3, 4, 5]


def test_a_rest_pose_is_the_first_sample_and_goes_before_spikes_and_signs() -> None:
    """Were spikes first, they would take samples 1 to 5. Were signs first, the rotations would be negated."""
    xs = [1, 2, 2, 2, 2, 2, 1, 1]
    samples = [on_x(xs[0], (0, 0, 0, -1)), *joint(xs[1:])]
    track = clean(frame_times(8), dict.fromkeys("abcde", samples))["a"]
    assert track == Track(frame_times(8)[1:], [(x, 0, 0) for x in xs[1:]], [IDENTITY] * 7)


def despiked(xs: list[float], times: list[float] | None = None) -> list[float]:
    """As the root, whose spells at the origin stay."""
    track = clean(times or frame_times(len(xs)), {"root": [on_x(x) for x in xs]})["root"]
    return [position[0] for position in track.positions]


@pytest.mark.parametrize("width", [1, 2, 7])
def test_a_spike_loses_the_samples_between_its_leaps(width: int) -> None:
    assert despiked([0, 0.01, *[3] * width, 0.02, 0.03]) == [0, 0.01, 0.02, 0.03]


@pytest.mark.parametrize(("end", "kept"), [(0.25, [0, 0]), (above(0.25), [0, 9, 9, 0])])
def test_a_spike_lasts_at_most_a_quarter_of_a_second(end: float, kept: list[float]) -> None:
    assert despiked([0, 9, 9, 0], [0, 0.1, 0.2, end]) == kept


@pytest.mark.parametrize(("x", "dropped"), [(1, False), (below(1), True)])
def test_a_spike_comes_back_to_within_half_of_each_leap(x: float, dropped: bool) -> None:
    for xs in [0, -2, x], [x, -2, 0]:
        assert despiked(xs) == (xs[::2] if dropped else xs)


@pytest.mark.parametrize(
    ("xs", "kept"),
    [
        ([0, 0, 0, 5, 5, 5, 0, 0, 0, 5, 5, 5], [0] * 6 + [5] * 3),
        ([0, 0, 0, 5, 5, 5, 9, 9, 9, 5, 5, 5], [0] * 3 + [5] * 6),
        ([0, 0, 0, 5, 0, 0, 0, 7, 0, 0, 0], [0] * 9),
    ],
    ids=["a leap ends one spike at most", "a leap that ends none may begin one", "two spikes"],
)
def test_leaps_are_paired_in_order(xs: list[float], kept: list[float]) -> None:
    assert despiked(xs) == kept


def test_the_leaps_are_found_once() -> None:
    """Without the inner spike, the outer leaps would make another."""
    assert despiked([0, 5, 5, 5, 20, 5, 5, 5, 0]) == [0, *[5] * 6, 0]


def test_a_spikes_rotation_has_no_say_in_the_signs() -> None:
    samples = [on_x(1, IDENTITY), on_x(9, (0.8, 0, 0, 0.6)), on_x(1, (-0.8, 0, 0, 0.6))]
    assert clean(frame_times(3), {"a": samples})["a"].rotations == [IDENTITY, (-0.8, 0, 0, 0.6)]
