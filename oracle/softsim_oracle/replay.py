"""A run: seating, reseats, kicks and steps in their order, and the state hash (spec 3.4, 3.5)."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from . import q8
from .anchors import Anchors
from .arithmetic import INT64_MAX, INT64_MIN, check_float_mode
from .errors import BadInput, Refused
from .geometry import Pose
from .hashes import fnv1a, word_bytes
from .ledgers import Ledger, Report
from .q8 import Q8, OutOfRange
from .scene import Kick, Scene

Reseat = tuple[int, str]  # A tick, and the tracker whose points it seats anew.


class Row(NamedTuple):
    """The state after a tick. Each list has one item for each of the scene's points."""

    tick: int
    anchors: list[Q8]
    positions: list[Q8]
    velocities: list[Q8]
    state_hash: int
    checksum: int


class Run:
    """A run in progress. It keeps the last row and the ledgers, so its size does not grow with T."""

    def __init__(self, scene: Scene, reseats: Iterable[Reseat] = ()) -> None:
        check_float_mode()
        self._scene = scene
        self._anchors = Anchors(scene)
        self._springs = [q8.make_spring(p.k, p.c, p.clamp_units, scene.snap) for p in scene.points]
        tracker_index = {name: index for index, name in enumerate(scene.trackers)}
        self._followed = [tracker_index[point.follow] for point in scene.points]
        self._kicks: dict[int, list[Kick]] = {}
        for kick in scene.kicks:
            self._kicks.setdefault(kick.tick, []).append(kick)
        self._reseats: dict[int, set[str]] = {}
        for tick, tracker in reseats:
            self._reseats.setdefault(tick, set()).add(tracker)
        self._last: Row | None = None
        self.ledgers = [Ledger(spring) for spring in self._springs]

    def advance(self, poses: Sequence[Pose]) -> Row:
        """The next row, from row 0 on, given one pose for each of the scene's trackers.

        Raises Refused, after which the run is of no further use.
        """
        last = self._last
        tick = 0 if last is None else last.tick + 1
        reseated = self._reseats.get(tick, ())
        kicked = [] if last is None else self._apply_kicks(tick, self._stop(reseated, last.velocities))
        anchors: list[Q8] = []
        positions: list[Q8] = []
        velocities: list[Q8] = []
        words: list[int] = []
        for index, point in enumerate(self._scene.points):
            try:
                q = self._anchors.of(point, poses[self._followed[index]])
                if last is None:
                    p, v = q, q8.ZERO
                else:
                    p = q if point.follow in reseated else last.positions[index]
                    step = q8.step(self._springs[index], p, kicked[index], q)
                    self.ledgers[index].add(step)
                    p, v = step.position, step.velocity
            except OutOfRange as error:
                raise Refused(tick, point.name, str(error), error.cause) from None
            anchors.append(q)
            positions.append(p)
            velocities.append(v)
            words += p + v
        state_hash = fnv1a(word_bytes([tick, *words]))
        self._last = Row(tick, anchors, positions, velocities, state_hash, q8.checksum(words))
        return self._last

    def check_end(self) -> None:
        """Raises Refused if the run cannot end here, because a momentum sum is beyond 64 bits (spec 5.3)."""
        tick = 0 if self._last is None else self._last.tick
        for point, ledger in zip(self._scene.points, self.ledgers, strict=True):
            for term, sums in ledger.momentum.items():
                if not all(INT64_MIN <= total <= INT64_MAX for total in sums):
                    raise Refused(tick, point.name, f"the momentum term {term} ends outside 64 signed bits")

    def reports(self) -> list[Report]:
        """Each point's summary and ledgers, after at least one tick. Raises Refused."""
        self.check_end()
        return [ledger.report(self._scene.unit_m) for ledger in self.ledgers]

    def _stop(self, reseated: Collection[str], velocities: list[Q8]) -> list[Q8]:
        """The velocities after a reseat of these trackers, which it books.

        The positions wait for the step, since an anchor out of range is refused there, after the kicks.
        """
        if not reseated:
            return velocities
        stopped = list(velocities)
        for index, point in enumerate(self._scene.points):
            if point.follow in reseated:
                stopped[index] = q8.ZERO
                self.ledgers[index].reseat()
        return stopped

    def _apply_kicks(self, tick: int, velocities: list[Q8]) -> list[Q8]:
        if tick not in self._kicks:
            return velocities
        kicked = list(velocities)
        for kick in self._kicks[tick]:
            for index in kick.points:
                try:
                    kicked[index] = q8.kick(kicked[index], kick.velocity)
                except OutOfRange as error:
                    raise Refused(tick, self._scene.points[index].name, str(error), error.cause) from None
        return kicked


def replay(
    scene: Scene, input_rows: Iterable[Sequence[Pose]], reseats: Iterable[Reseat] = ()
) -> tuple[list[Row], list[Report]]:
    """A whole run in memory: rows 0 to T, and each point's report. Raises Refused and BadInput."""
    run = Run(scene, reseats)
    rows: list[Row] = []
    for poses in input_rows:
        if len(poses) != len(scene.trackers):
            raise BadInput(f"input row {len(rows)} has {len(poses)} poses for {len(scene.trackers)} trackers")
        rows.append(run.advance(poses))
    if len(rows) < 2:
        raise BadInput("a run needs input rows 0 and 1 at least")
    return rows, run.reports()
