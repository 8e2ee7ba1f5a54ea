"""A run's span of a recording (spec 4.6), and the breaks that fall in it (spec 4.7)."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from math import floor, isfinite
from typing import NamedTuple

from .breaks import PARTING_KINDS, Break
from .errors import BadInput
from .pacing import Pacing

ACTIONS = ("hold", "reseat")
POLICIES = (*ACTIONS, "refuse")


class Span(NamedTuple):
    """The times of rows 0 to T."""

    from_s: float
    rate_hz: float
    ticks: int
    pacing: Pacing | None = None  # The frames, if any drive the run.

    def time(self, row: int) -> float:
        return self.from_s + (float(row) / self.rate_hz if self.pacing is None else self.pacing.elapsed(row))


class Event(NamedTuple):
    start_tick: int  # The first row after the break begins.
    tick: int  # The first row at or after its end, or T + 1.
    tracker: str
    kind: str
    action: str  # One of ACTIONS.
    distance_m: float


def tick_count(seconds: float, rate_hz: float) -> int:
    """T for a span of this length. Raises BadInput unless T >= 1."""
    ticks = seconds * rate_hz + 0.001
    if ticks < 1:
        raise BadInput(
            f"the span of the recording lasts {max(seconds, 0.0)!r} s, which is less than one tick"
        )
    if not isfinite(ticks):
        raise BadInput("the recording is too long")
    return floor(ticks)


def make_span(from_s: float, to_s: float, rate_hz: float, pacing: Pacing | None) -> Span:
    """Raises BadInput if it has no tick, or if the frames outlast it."""
    seconds = to_s - from_s
    if pacing is None:
        return Span(from_s, rate_hz, tick_count(seconds, rate_hz))
    if pacing.time_s[-1] > seconds:
        raise BadInput(
            f"the span of the recording lasts {max(seconds, 0.0)!r} s, "
            f"and the frames go on to {pacing.time_s[-1]!r} s"
        )
    return Span(from_s, rate_hz, pacing.ticks, pacing)


def find_events(breaks: Mapping[str, Sequence[Break]], span: Span, policy: str) -> list[Event]:
    """The events among the breaks of the scene's trackers, which are given in the scene's order.

    Raises BadInput if there is one and the policy is `refuse`.
    """
    rows = range(span.ticks + 1)
    events: list[Event] = []
    for tracker, own in breaks.items():
        for kind, begin, end, distance_m in own:
            if end > span.time(0) and begin < span.time(span.ticks):
                start_tick = bisect_right(rows, begin, key=span.time)
                tick = bisect_left(rows, end, key=span.time)
                is_reseat = policy == "reseat" and kind in PARTING_KINDS and tick <= span.ticks
                events.append(
                    Event(start_tick, tick, tracker, kind, "reseat" if is_reseat else "hold", distance_m)
                )
    events.sort(key=lambda event: event.tick)  # Stable, so ties stay in order of tracker and time.
    if events and policy == "refuse":
        first = events[0]
        raise BadInput(
            f"the policy refuses breaks, and the tracker {first.tracker!r} has one "
            f"({first.kind}) from tick {first.start_tick}"
        )
    return events


def reseats(events: Iterable[Event]) -> list[tuple[int, str]]:
    """The tick and tracker of each event that reseats."""
    return [(event.tick, event.tracker) for event in events if event.action == "reseat"]
