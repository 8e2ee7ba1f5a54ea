"""The events of a run file. A replay trusts them, once they pass the checks of spec 6.5."""

from collections.abc import Iterator, Sequence

from .breaks import KINDS
from .errors import Failure
from .events import ACTIONS, Event, reseats
from .layout import EVENTS, IMPACTS
from .replay import Reseat
from .runfile import Contents
from .structure import coordinate_length

_BLOCK_EVENTS = 4096  # A damaged file can claim any number of events.


def count(contents: Contents, group: str = EVENTS) -> int:
    """The length of `/events` or one of `LISTS`, which its datasets must then match. Zero with no group."""
    if group not in contents.groups:
        return 0
    noun = "impact" if group == IMPACTS else "event"
    events = coordinate_length(contents, f"{group}/{noun}")
    if not events:
        raise Failure(f"the group {group} does not belong in a run file with no {noun}")
    return events


def read_reseats(contents: Contents, events: int, trackers: Sequence[str], ticks: int) -> list[Reseat]:
    """Checks every event of datasets that have the right form, and returns the reseats. Raises Failure."""
    return reseats(_checked(read(contents, events), trackers, ticks))


def read(contents: Contents, events: int) -> Iterator[Event]:
    """The events of datasets that have the right form, unchecked."""
    for start in range(0, events, _BLOCK_EVENTS):
        stop = start + _BLOCK_EVENTS
        columns = [contents.read(f"{EVENTS}/{name}", start, stop).tolist() for name in Event._fields]
        for start_tick, tick, *texts, distance_m in zip(*columns, strict=True):
            # A byte that is not UTF-8 becomes a surrogate, which no name holds.
            tracker, kind, action = (text.decode(errors="surrogateescape") for text in texts)
            yield Event(start_tick, tick, tracker, kind, action, distance_m)


def _checked(events: Iterator[Event], trackers: Sequence[str], ticks: int) -> Iterator[Event]:
    least_tick = 1
    for index, event in enumerate(events):
        for name, choices in ("tracker", trackers), ("kind", KINDS), ("action", ACTIONS):
            if (value := getattr(event, name)) not in choices:
                allowed = " or ".join(map(repr, choices)) or "one of the scene's, which has none"
                raise Failure(f"{EVENTS}/{name} of event {index} must be {allowed}, not {value!r}")
        for name, least, greatest in ("tick", least_tick, ticks + 1), ("start_tick", 0, event.tick):
            if not least <= (value := getattr(event, name)) <= greatest:
                raise Failure(
                    f"{EVENTS}/{name} of event {index} must be from {least} to {greatest}, not {value}"
                )
        if not event.distance_m >= 0:  # Also true of NaN. A length may overflow to infinity (spec 4.4).
            raise Failure(f"{EVENTS}/distance_m of event {index} must be a length, not {event.distance_m}")
        least_tick = event.tick
        yield event
