"""Choosing each part's level, by events, by the view and by the budget (spec 20.5, 20.6)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from .detail import Detail, Hold
from .geometry import Pose, Vec3, add, distance, rotate


class Levelled(Protocol):
    """A part in a run."""

    rank: int

    def extent(self, row: Mapping[str, Pose]) -> tuple[Vec3, float]:
        """Its place and its size."""

    def shown(self) -> Sequence[Vec3]:
        """Where its particles, vertices or bones are shown. A change leaves the list as it is."""

    def change(self, rank: int, tick: int, h: float) -> None: ...


class Change(NamedTuple):
    """The fields are named after their datasets."""

    tick: int
    part: str
    from_level: str
    to_level: str
    cause: str
    pop_m: float


class Policy:
    """`parts` are in the order of those of `detail`."""

    def __init__(self, detail: Detail, parts: Sequence[Levelled]) -> None:
        self._detail, self._parts = detail, parts
        self._bands = [0] * len(parts)
        self._held: dict[int, int] = {}  # The rank of each part that is held.
        self._holds: dict[int, list[Hold]] = {}
        for hold in detail.holds:
            self._holds.setdefault(hold.tick, []).append(hold)

    def choose(self, tick: int, row: Mapping[str, Pose], h: float) -> list[Change]:
        """Ends a row, and returns its changes."""
        for _, index, rank in self._holds.get(tick, ()):
            if rank is None:
                self._held.pop(index, None)
            else:
                self._held[index] = rank
        remoteness = self._remoteness(row)
        self._bands = list(map(self._next_band, self._bands, remoteness))
        granted = self._grant(remoteness)
        return [
            self._change(index, *granted[index], tick, h)
            for index, part in enumerate(self._parts)
            if granted[index][0] != part.rank
        ]

    def ranks(self) -> list[int]:
        return [part.rank for part in self._parts]

    def reals(self) -> list[float]:
        held = self._held
        return [float(x) for i, band in enumerate(self._bands) for x in (band, i in held, held.get(i, 0))]

    def _remoteness(self, row: Mapping[str, Pose]) -> list[float]:
        detail, eye = self._detail, self._detail.eye_m
        if detail.observer is not None:
            position, rotation = row[detail.observer]
            eye = add(position, rotate(rotation, eye))
        return [
            distance(eye, place) / max(size, 1e-9) if detail.by_size else distance(eye, place)
            for place, size in (part.extent(row) for part in self._parts)
        ]

    def _next_band(self, band: int, remoteness: float) -> int:
        edges, hysteresis = self._detail.edges, self._detail.hysteresis
        while band < len(edges) and remoteness > edges[band] * (1 + hysteresis):
            band += 1
        while band > 0 and remoteness < edges[band - 1] * (1 - hysteresis):
            band -= 1
        return band

    def _grant(self, remoteness: Sequence[float]) -> dict[int, tuple[int, str]]:
        """Steps 3 and 4: each part's rank, and its cause."""

        def priority(index: int) -> float:
            value = remoteness[index]
            for _ in range(self._parts[index].rank):
                value = value * (1 + self._detail.hysteresis)
            return value

        joints, checks = self._detail.budget
        free = sorted((i for i in range(len(self._parts)) if i not in self._held), key=priority)
        granted: dict[int, tuple[int, str]] = {}
        for index in (*self._held, *free):
            _, levels, costs = self._detail.parts[index]
            if index in self._held:
                rank, cause = self._held[index], "event"
            else:
                rank, cause = min(self._bands[index], len(levels) - 1), "view"
                while rank < len(levels) - 1 and (costs[rank][0] > joints or costs[rank][1] > checks):
                    rank, cause = rank + 1, "budget"
            granted[index] = rank, cause
            joints, checks = max(joints - costs[rank][0], 0), max(checks - costs[rank][1], 0)
        return granted

    def _change(self, index: int, rank: int, cause: str, tick: int, h: float) -> Change:
        part, (name, levels, _) = self._parts[index], self._detail.parts[index]
        old, before = part.rank, part.shown()
        part.change(rank, tick, h)
        pop_m = max(0.0, *map(distance, before, part.shown()))
        return Change(tick, name, levels[old], levels[rank], cause, pop_m)
