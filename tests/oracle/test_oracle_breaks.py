"""Spec 4.4, 4.6 and 4.7: breaks, spans and events."""

import math

import pytest

from oracle_fixtures import IDENTITY, above, below, on_x
from softsim_oracle.breaks import Break, gap_limit, part, usual_step
from softsim_oracle.errors import BadInput
from softsim_oracle.events import Event, Span, find_events
from softsim_oracle.trace import Reading, prepare, resample
from softsim_oracle.track import Track, pieces

SPAN = Span(from_s=1.0, rate_hz=4.0, ticks=8)  # Rows at 1, 1.25, ... 3.


@pytest.mark.parametrize(
    ("times", "step"), [([0, 3], 3), ([0, 9, 10, 12], 2), ([0, 4, 5, 8, 10], 3), ([0, 0, 0, 0, 1, 3, 6], 2)]
)
def test_the_usual_step_is_the_upper_median_of_the_rises(times: list[float], step: float) -> None:
    assert usual_step(times) == step


@pytest.mark.parametrize(
    ("step", "given", "limit"), [(0.01, None, 0.25), (0.125, None, 0.3125), (0.125, 0.01, 0.01), (0.01, 9, 9)]
)
def test_the_gap_limit_follows_a_slow_recording_unless_given(step: float, given: float, limit: float) -> None:
    assert gap_limit([0, step], given) == limit


@pytest.mark.parametrize("given", [0.0, -0.0, below(0), -math.inf, math.inf, math.nan])
def test_a_gap_limit_is_refused_unless_finite_and_over_zero(given: float) -> None:
    with pytest.raises(BadInput, match="max_gap_s must be"):
        Reading(max_gap_s=given)


@pytest.mark.parametrize(("given", "gaps"), [(above(0), 1), (below(math.inf), 0)])
def test_a_gap_limit_may_be_the_least_or_the_greatest_positive_real(given: float, gaps: int) -> None:
    assert len(prepare([0, 1], {"a": [on_x(1)] * 2}, 1, Reading(max_gap_s=given)).breaks["a"]) == gaps


def test_the_usual_step_is_the_frames_and_not_a_trackers() -> None:
    samples = [None if i % 4 else on_x(1) for i in range(9)]
    breaks = prepare([7 + i / 8 for i in range(9)], {"a": samples}, 8, Reading()).breaks["a"]
    assert breaks == [Break("gap", 0, 0.5, 0), Break("gap", 0.5, 1, 0)]


def parted(times: list[float], xs: list[float], duration: float) -> tuple[Track, list[Break]]:
    return part(Track(times, [(x, 0, 0) for x in xs], None), 0.5, duration)


def test_a_break_must_be_over_the_gap_limit() -> None:
    assert parted([0.5, 1], [0, 1], 1.5)[1] == []
    assert parted([above(0.5), 1], [0, 1], 1.5)[1] == [Break("late_start", 0, above(0.5), 0)]
    assert parted([0.5, above(1)], [0, 1], 1.5)[1] == [Break("gap", 0.5, above(1), 1)]
    assert parted([0.5, 1], [0, 1], above(1.5))[1] == [Break("early_end", 1, above(1.5), 0)]


def test_a_leap_is_a_teleport_unless_it_is_a_gap_and_both_part_the_samples() -> None:
    track, breaks = parted([1, 1.125, 1.25, 1.375, 2, 2.125], [0, 0, 3, 3, 99, 99], 4)
    assert breaks == [
        Break("late_start", 0, 1, 0),
        Break("teleport", 1.125, 1.25, 3),
        Break("gap", 1.375, 2, 96),
        Break("early_end", 2.125, 4, 0),
    ]
    assert pieces(track) == [range(2), range(2, 4), range(4, 6)]


def test_breaks_are_found_on_the_cleaned_samples() -> None:
    """The spike is no teleport, but it leaves a gap."""
    samples = {"a": [on_x(1), on_x(9), on_x(1)]}
    assert prepare([0, 0.1, 0.2], samples, 10, Reading()).breaks == {"a": []}
    assert prepare([0, 0.1, 0.2], samples, 10, Reading(max_gap_s=0.15)).breaks == {"a": [("gap", 0, 0.2, 0)]}


def xs_of(xs: list[float], reading: Reading) -> list[float]:
    """Frames a second apart, from 10 s, and two rows a second."""
    poses = resample([10 + i for i in range(len(xs))], {"a": [on_x(x) for x in xs]}, 2, reading)["a"]
    return [position[0] for position, _ in poses]


def test_rows_hold_across_a_teleport_or_a_gap() -> None:
    assert xs_of([1, 2, 50, 51], Reading()) == [1, 1.5, 2, 2, 50, 50.5, 51]
    assert xs_of([1, 2, 3], Reading(max_gap_s=below(1))) == [1, 1, 2, 2, 3]
    turned = resample([0, 1], {"a": [on_x(1, IDENTITY), on_x(50, (1, 0, 0, 0))]}, 2)["a"]
    assert turned[1] == ((1, 0, 0), IDENTITY)


@pytest.mark.parametrize(
    ("reading", "xs"),
    [
        (Reading(from_s=1.25), [2.25, 2.75, 3.25, 3.75]),
        (Reading(to_s=1.4), [1, 1.5, 2]),
        (Reading(from_s=2, to_s=99), [3, 3.5, 4]),
        (Reading(from_s=1, to_s=1.4996), [2, 2.5]),
    ],
)
def test_a_span_counts_from_the_first_frame_and_ends_with_the_last(reading: Reading, xs: list[float]) -> None:
    assert xs_of([1, 2, 3, 4], reading) == xs


def test_a_span_may_start_at_either_zero_and_no_earlier() -> None:
    assert xs_of([1, 2], Reading(from_s=0.0)) == xs_of([1, 2], Reading(from_s=-0.0)) == [1, 1.5, 2]
    with pytest.raises(BadInput, match="from_s must be at least 0"):
        Reading(from_s=below(0))


@pytest.mark.parametrize(
    "reading",
    [Reading(from_s=1, to_s=1.499), Reading(from_s=2, to_s=1), Reading(from_s=4), Reading(from_s=1e308)],
)
def test_a_span_under_one_tick_is_refused(reading: Reading) -> None:
    with pytest.raises(BadInput, match="less than one tick"):
        xs_of([1, 2, 3, 4], reading)


@pytest.mark.parametrize(
    ("begin", "end", "found"),
    [
        (0, 1, None),
        (0, above(1), (0, 1, "reseat")),
        (below(1), 1.25, (0, 1, "reseat")),
        (1, above(1.25), (1, 2, "reseat")),
        (1.3, 1.4, (2, 2, "reseat")),
        (2, 3, (5, 8, "reseat")),
        (2, above(3), (5, 9, "hold")),
        (below(3), 9, (8, 9, "hold")),
        (3, 9, None),
        (0, 9, (0, 9, "hold")),
    ],
)
def test_an_event_is_a_break_within_the_rows(
    begin: float, end: float, found: tuple[int, int, str] | None
) -> None:
    events = find_events({"a": [Break("gap", begin, end, 0.5)]}, SPAN, "reseat")
    assert events == ([] if found is None else [Event(found[0], found[1], "a", "gap", found[2], 0.5)])


@pytest.mark.parametrize(
    ("policy", "actions"), [("hold", ["hold"] * 4), ("reseat", ["hold", "reseat", "reseat", "hold"])]
)
def test_only_gaps_and_teleports_are_reseated_and_only_by_policy(policy: str, actions: list[str]) -> None:
    breaks = [Break(kind, 1, 2, 0) for kind in ("late_start", "gap", "teleport", "early_end")]
    assert [event.action for event in find_events({"a": breaks}, SPAN, policy)] == actions


def test_events_go_by_tick_then_by_the_scenes_order_of_trackers_then_by_time() -> None:
    breaks = {
        "z": [Break("teleport", 1.8, 1.85, 1), Break("gap", 1.85, 1.9, 2), Break("gap", 2.1, 2.2, 4)],
        "a": [Break("gap", 1.1, 1.2, 0), Break("gap", 1.2, 1.8, 3)],
    }
    assert [event.distance_m for event in find_events(breaks, SPAN, "hold")] == [0, 1, 2, 3, 4]


def test_refuse_minds_only_the_scenes_trackers_within_the_span() -> None:
    samples = {"calm": [on_x(1)] * 3, "wild": [on_x(1), on_x(1), on_x(50)]}
    whole = prepare([0, 1, 2], samples, 1, Reading(breaks="refuse"))
    assert whole.events(["calm"]) == []
    assert prepare([0, 1, 2], samples, 1, Reading(to_s=1, breaks="refuse")).events(["wild"]) == []
    with pytest.raises(BadInput, match=r"'wild' has one \(teleport\) from tick 2"):
        whole.events(["calm", "wild"])
