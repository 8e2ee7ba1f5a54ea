"""A run: seating, reseats, kicks and steps in their order, and the state hash (spec 3.4, 3.5, 13.7, 16)."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from . import q8
from .adaptive import adaptive_count
from .anchors import Anchors
from .arithmetic import INT64_MAX, INT64_MIN, check_float_mode
from .errors import BadInput, Failure, Refused
from .geometry import Pose, rotate
from .hashes import fnv1a, real_bytes, word_bytes
from .matched import MatchedMass, MatchedRow
from .matter import MatterRow, MatterRun
from .pacing import Pacing
from .parts import Point
from .path import Curve, Path
from .q8 import Q8, OutOfRange
from .q8_mass import Q8Mass
from .rig_run import RigRow, RigRun
from .scene import Kick, Scene
from .summary import Summary
from .vr_run import VrRow, VrRun

Reseat = tuple[int, str]  # A tick, and the tracker whose points it seats anew.

_SUBSTEPS_PER_HEARTBEAT = 1 << 14


class Row(NamedTuple):
    """The state after a tick. The first three lists have one item for each of the scene's q8 points."""

    tick: int
    anchors: list[Q8]
    positions: list[Q8]
    velocities: list[Q8]
    state_hash: int
    checksum: int
    matched: list[MatchedRow]
    time_s: float
    step_s: float  # The tick's h. In row 0, `1 / rate_hz`.
    substeps: int  # The adaptive count. Zero in row 0, and in a scene that has none.
    rig: RigRow | None
    vr: VrRow | None
    matter: MatterRow | None


class Run:
    """A run in progress. It keeps the last row and the ledgers, so its size does not grow with T.

    `heartbeat` is called with the tick in hand after every so many sub-steps. Raises Failure.
    """

    def __init__(
        self,
        scene: Scene,
        reseats: Iterable[Reseat] = (),
        pacing: Pacing | None = None,
        heartbeat: Callable[[int], None] | None = None,
    ) -> None:
        check_float_mode()
        self._scene = scene
        self._variable_times = pacing.time_s if pacing is not None and pacing.variable else None
        if self._variable_times is not None and scene.particles and scene.detail:
            raise Failure("a scene that has both 'particles' and 'detail' cannot run with variable steps")
        self._heartbeat = heartbeat
        self._beats = 0
        anchors = Anchors(scene)
        self._masses = [
            Q8Mass(point, scene, anchors, self._beat)
            if isinstance(point, Point)
            else MatchedMass(point, scene, self._beat)
            for point in scene.points
        ]
        self._q8 = [mass for mass in self._masses if isinstance(mass, Q8Mass)]
        self._matched = [mass for mass in self._masses if isinstance(mass, MatchedMass)]
        self.ledgers = [mass.ledger for mass in self._q8]
        by_name = {mass.point.name: mass for mass in self._q8}
        for mass in self._q8:
            if mass.point.parent is not None:
                mass.parent = by_name[mass.point.parent]
        self._rig = None if scene.rig is None else RigRun(scene, scene.rig, self._beat)
        self._vr = None if scene.vr_body is None else VrRun(scene, scene.vr_body, self._beat)
        chains = self._rig.levels if self._rig else None
        self._matter = MatterRun(scene, chains, self._beat) if scene.has_matter else None

        tracker_index = {name: index for index, name in enumerate(scene.trackers)}
        self._followers = [(mass, tracker_index[mass.point.follow]) for mass in self._masses]
        self._kicks: dict[int, list[Kick]] = {}
        for kick in scene.kicks:
            self._kicks.setdefault(kick.tick, []).append(kick)
        self._reseats: dict[int, set[int]] = {}
        for tick, tracker in reseats:
            self._reseats.setdefault(tick, set()).add(tracker_index[tracker])

        self._tick = -1
        self._paths: list[Path] = []  # Empty unless the scene has paths.
        self._h = self._last_step = 1 / scene.rate_hz

    def advance(self, poses: Sequence[Pose]) -> Row:
        """The next row, from row 0 on, given one pose for each of the scene's trackers.

        Raises Refused, after which the run is of no further use.
        """
        self._tick += 1
        substeps = 0
        if self._tick == 0:
            self._seat(poses if self._vr is None else self._vr.seat(poses))
        else:
            substeps = self._take_tick(poses)
        if self._vr is not None:
            self._vr.check_places()  # Last, so that a refusal which spec 7.1 can name comes first.
        return self._row(substeps)

    def check_end(self) -> None:
        """Raises Refused if the run cannot end here, because a momentum sum is beyond 64 bits (spec 5.3)."""
        for mass in self._q8:
            for term, sums in mass.ledger.momentum.items():
                if not all(INT64_MIN <= total <= INT64_MAX for total in sums):
                    reason = f"the momentum term {term} ends outside 64 signed bits"
                    raise Refused(self._tick, mass.point.name, reason)

    def reports(self) -> list[Summary]:
        """Each point's `Report` or `MatchedReport`, after at least one tick. Raises Refused."""
        self.check_end()
        return [mass.report() for mass in self._masses]

    def _seat(self, poses: Sequence[Pose]) -> None:
        if self._scene.has_paths:
            self._paths = [Path(pose) for pose in poses]
        for mass, tracker in self._followers:
            try:
                mass.seat(poses[tracker])
            except OutOfRange as error:
                raise self._refusal(mass, error) from None
        if self._rig is not None:
            self._rig.seat(poses)
        if self._matter is not None:
            self._matter.seat(poses)

    def _take_tick(self, poses: Sequence[Pose]) -> int:
        """Returns the adaptive count."""
        times, tick = self._variable_times, self._tick
        h = self._h = 1 / self._scene.rate_hz if times is None else times[tick] - times[tick - 1]
        reseated = self._reseats.get(tick, ())
        if self._vr is not None:
            poses = self._vr.step(tick, poses, reseated, h)
        self._reseat(poses)
        self._apply_kicks(poses)
        substeps = self._step(poses, self._move_trackers(poses, h))
        if self._rig is not None:
            self._rig.step(tick, poses, reseated, h)
        if self._matter is not None:
            self._matter.step(tick, poses, reseated, h)
        return substeps

    def _reseat(self, poses: Sequence[Pose]) -> None:
        for reseated in self._reseats.get(self._tick, ()):
            if self._paths:
                self._paths[reseated] = Path(poses[reseated])
            for mass, tracker in self._followers:
                if tracker == reseated:
                    mass.reseat()

    def _apply_kicks(self, poses: Sequence[Pose]) -> None:
        for kick in self._kicks.get(self._tick, ()):
            for index in kick.points:
                mass, tracker = self._followers[index]
                if isinstance(mass, MatchedMass):
                    w = kick.velocity_m_s
                    mass.kick(rotate(poses[tracker][1], w) if kick.tracker_axes else w)
                    continue
                try:
                    mass.kick(kick.velocity)
                except OutOfRange as error:
                    raise self._refusal(mass, error) from None

    def _move_trackers(self, poses: Sequence[Pose], h: float) -> list[Curve]:
        """Each tracker's curve over this tick, or none if the scene has no paths."""
        if not self._paths:
            return []
        curves = [
            Curve(path, pose, h, self._last_step) for path, pose in zip(self._paths, poses, strict=True)
        ]
        self._paths, self._last_step = [curve.end for curve in curves], h
        return curves

    def _step(self, poses: Sequence[Pose], curves: list[Curve]) -> int:
        """Steps every point, and returns the adaptive count."""
        count = 0
        if self._scene.adaptive is not None:
            askers = ((mass, curves[i]) for mass, i in self._followers if mass.point.substeps == "adaptive")
            count = adaptive_count(self._scene.adaptive, askers)
        for mass, tracker in self._followers:
            n = mass.point.substeps if isinstance(mass.point.substeps, int) else count
            try:
                if isinstance(mass, MatchedMass):
                    mass.step(curves[tracker], n)
                else:
                    mass.step(poses[tracker], curves[tracker] if curves else None, n)
            except OutOfRange as error:
                raise self._refusal(mass, error) from None
        return count

    def _row(self, substeps: int) -> Row:
        tick, times = self._tick, self._variable_times
        words = [word for mass in self._q8 for word in mass.position + mass.velocity]
        matched = [mass.row() for mass in self._matched]
        state = [word_bytes([tick, *words])]
        if self._paths:
            state += [real_bytes(row.offset + row.velocity) + word_bytes([row.asleep]) for row in matched]
            state += [real_bytes(path.reals()) for path in self._paths]
            state.append(real_bytes([self._last_step]))
        state += [
            real_bytes(each.reals()) for each in (self._rig, self._vr, self._matter) if each is not None
        ]
        return Row(
            tick=tick,
            anchors=[mass.anchor for mass in self._q8],
            positions=[mass.position for mass in self._q8],
            velocities=[mass.velocity for mass in self._q8],
            state_hash=fnv1a(b"".join(state)),
            checksum=q8.checksum(words),
            matched=matched,
            time_s=float(tick) / self._scene.rate_hz if times is None else times[tick],
            step_s=self._h,
            substeps=substeps,
            rig=None if self._rig is None else self._rig.row(),
            vr=None if self._vr is None else self._vr.row(),
            matter=None if self._matter is None else self._matter.row(),
        )

    def _refusal(self, mass: Q8Mass | MatchedMass, error: OutOfRange) -> Refused:
        return Refused(self._tick, mass.point.name, str(error), error.cause)

    def _beat(self, cost: int = 1) -> None:
        self._beats += cost
        if self._heartbeat is not None and self._beats >= _SUBSTEPS_PER_HEARTBEAT:
            self._beats = 0
            self._heartbeat(self._tick)


def replay(
    scene: Scene,
    input_rows: Iterable[Sequence[Pose]],
    reseats: Iterable[Reseat] = (),
    pacing: Pacing | None = None,
) -> tuple[list[Row], list[Summary]]:
    """A whole run in memory: rows 0 to T, and each point's report. Raises Refused and BadInput."""
    run = Run(scene, reseats, pacing)
    rows: list[Row] = []
    for poses in input_rows:
        if len(poses) != len(scene.trackers):
            raise BadInput(f"input row {len(rows)} has {len(poses)} poses for {len(scene.trackers)} trackers")
        rows.append(run.advance(poses))
    if len(rows) < 2:
        raise BadInput("a run needs input rows 0 and 1 at least")
    return rows, run.reports()
