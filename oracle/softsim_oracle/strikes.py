"""The strikes that a run's contacts give to its resonators (spec 21.1)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .geometry import ORIGIN, Vec3, distance, scale, subtract
from .replay import Row
from .rig import Rig
from .rig_run import RigRow
from .scene import Scene


class Strike(NamedTuple):
    time_s: float  # That of its row.
    names: tuple[str, str]
    speed_m_s: float


class _Tail(NamedTuple):
    """A bone in one row."""

    place: Vec3
    velocity: Vec3
    touched: bool


class Listener:
    """Takes a run's rows in order. With a `part`, it keeps only the strikes that have that name."""

    def __init__(self, part: str | None) -> None:
        self._part = part
        self._tails: list[_Tail] = []
        self.strikes: list[Strike] = []
        self.end_s = 0.0  # The time of the last row.
        self.has_sound = False

    def add(self, scene: Scene, rows: Sequence[Row]) -> None:
        self.has_sound = bool(scene.vr_body or scene.rig or scene.particles)
        for row in rows:
            self.end_s = row.time_s
            for names, speed in self._contacts(scene, row):
                if self._part is None or self._part in names:
                    self.strikes.append(Strike(row.time_s, names, speed))

    def _contacts(self, scene: Scene, row: Row) -> Iterator[tuple[tuple[str, str], float]]:
        for event in row.vr.events if row.vr else ():
            if event.kind == "contact_begin":
                yield (event.part, event.other), max(event.speed_m_s, 0.0)
        if scene.rig is not None and row.rig is not None:
            yield from self._touches(scene.rig, row.rig, row.step_s)
        for impact in row.matter.impacts if row.matter else ():
            yield impact.owners, impact.speed_m_s

    def _touches(self, rig: Rig, row: RigRow, h: float) -> Iterator[tuple[tuple[str, str], float]]:
        before, places = self._tails, [row.posed.origin(bone.tail) for bone in rig.bones]
        self._tails = [
            _Tail(p, scale(subtract(p, before[i].place), 1 / h) if before else ORIGIN, row.touched[i])
            for i, p in enumerate(places)
        ]
        for chain in rig.chains:
            for i in chain.bone_indices:
                if row.touched[i] and not before[i].touched:  # None is in row 0.
                    yield (chain.name, ""), distance(before[i].velocity, self._tails[i].velocity)
