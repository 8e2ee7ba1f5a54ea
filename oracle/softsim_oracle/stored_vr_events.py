"""A VR body's events in a run file. They are replayed, and a difference comes after tick T (spec 6.9)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .compare import Comparer, Difference, Mismatch
from .errors import Failure
from .layout import VR_EVENTS
from .rigid import VrEvent
from .wording import count


class VrEventCheck:
    """Compares events as the replay makes them, and keeps only the first difference.

    `stored` is how many the file holds, in datasets that have the right form.
    """

    def __init__(self, comparer: Comparer, stored: int) -> None:
        self._comparer, self._stored = comparer, stored
        self._replayed = 0
        self._difference: Difference | None = None
        self._first_missing: VrEvent | None = None

    def add(self, events: Sequence[VrEvent]) -> None:
        start, room = self._replayed, max(self._stored - self._replayed, 0)
        self._replayed += len(events)
        if self._first_missing is None and len(events) > room:
            self._first_missing = events[room]
        if self._difference is None and (shared := events[:room]):
            self._difference = self._find(shared, start)

    def finish(self) -> None:
        """Raises Failure unless the file has just the events of the replay."""
        if self._difference is not None:
            raise Mismatch(self._difference)
        if self._stored != self._replayed:
            fault = f"{VR_EVENTS} holds {count(self._stored, 'event')}, and the replay has {self._replayed}"
            if (event := self._first_missing) is not None:
                fault += f". The first that it lacks is the {event.kind} of {event.part} at tick {event.tick}"
            raise Failure(fault)
        if self._stored:
            self._comparer.require(f"{VR_EVENTS}/xyz", ["x", "y", "z"])

    def _find(self, events: Sequence[VrEvent], start: int) -> Difference | None:
        """The difference in the earliest event, with the tick and the part that the replay gives it."""
        stop = start + len(events)
        columns: dict[str, Any] = dict(zip(VrEvent._fields, zip(*events, strict=True), strict=True))
        columns["position_m"] = [x for event in events for x in event.position_m]
        columns["event"] = range(start, stop)
        found = [
            self._comparer.find(f"{VR_EVENTS}/{name}", values, start, stop)
            for name, values in columns.items()
        ]
        first = min(filter(None, found), key=lambda difference: difference.index[0], default=None)
        if first is None:
            return None
        event = events[first.index[0] - start]
        return replace(first, tick=event.tick, part=event.part)
