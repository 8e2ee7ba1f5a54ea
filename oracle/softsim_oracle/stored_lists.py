"""A run file's VR events, impacts and changes. A difference in them comes after tick T (spec 6.9, 6.10)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from . import layout
from .compare import Comparer, Difference, Mismatch
from .errors import Failure
from .impacts import Impact
from .layout import CHANGES, FIELDS, IMPACTS, VR_EVENTS
from .policy import Change
from .replay import Row
from .rigid import VrEvent
from .wording import count

Entry = VrEvent | Impact | Change


class ListCheck:
    """Compares the entries of one of `layout.LISTS` as the replay makes them, and keeps the first difference.

    `stored` is how many the file holds, in datasets that have the right form.
    """

    def __init__(self, comparer: Comparer, group: str, stored: int) -> None:
        self._comparer, self._group, self._stored = comparer, group, stored
        self._columns = [path for path in layout.VARIABLES if layout.group_of(path) == group]
        self._numbers = layout.coordinate_of(self._columns[0], layout.LISTS[group])
        self._replayed = 0
        self._difference: Difference | None = None
        self._first_missing: Entry | None = None

    def add(self, rows: Sequence[Row]) -> None:
        entries = [entry for row in rows for entry in _entries(self._group, row)]
        start, room = self._replayed, max(self._stored - self._replayed, 0)
        self._replayed += len(entries)
        if self._first_missing is None and len(entries) > room:
            self._first_missing = entries[room]
        if self._difference is None and (shared := entries[:room]):
            self._difference = self._find(shared, start)

    def finish(self) -> None:
        """Raises Failure unless the file has just the entries of the replay."""
        if self._difference is not None:
            raise Mismatch(self._difference)
        if self._stored != self._replayed:
            held = count(self._stored, layout.name_of(self._numbers))
            fault = f"{self._group} holds {held}, and the replay has {self._replayed}"
            if (entry := self._first_missing) is not None:
                kind, part = _kind_and_part(entry)
                fault += f". The first that it lacks is the {kind} of {part} at tick {entry.tick}"
            raise Failure(fault)
        if self._stored and self._group == VR_EVENTS:
            self._comparer.require(f"{VR_EVENTS}/xyz", ["x", "y", "z"])

    def _find(self, entries: Sequence[Entry], start: int) -> Difference | None:
        """The difference in the earliest entry, with the tick and the part that the replay gives it."""
        stop = start + len(entries)
        columns: dict[str, Any] = {}
        for path in self._columns:
            values = [getattr(entry, layout.name_of(path)) for entry in entries]
            columns[path] = [x for v in values for x in v] if "xyz" in FIELDS[path].dimensions else values
        columns[self._numbers] = range(start, stop)
        found = [self._comparer.find(path, values, start, stop) for path, values in columns.items()]
        first = min(filter(None, found), key=lambda difference: difference.index[0], default=None)
        if first is None:
            return None
        entry = entries[first.index[0] - start]
        return replace(first, tick=entry.tick, part=_kind_and_part(entry)[1])


def _entries(group: str, row: Row) -> Sequence[Entry]:
    lists: dict[str, Sequence[Entry]] = {
        VR_EVENTS: row.vr.events if row.vr else (),
        IMPACTS: row.matter.impacts if row.matter else (),
        CHANGES: row.matter.changes if row.matter else (),
    }
    return lists[group]


def _kind_and_part(entry: Entry) -> tuple[str, str]:
    if isinstance(entry, Impact):
        return "impact", entry.particle
    return "change" if isinstance(entry, Change) else entry.kind, entry.part
