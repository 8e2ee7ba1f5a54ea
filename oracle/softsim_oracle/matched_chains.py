"""The matched solver for chains: its state, its seating and its tick (spec 15.1, 15.2, 20.4)."""

from collections.abc import Callable, Container, Iterable
from math import ceil

from .courses import Course
from .geometry import add, distance
from .posing import Bearing, Posed, Stance
from .rig import Rig
from .strand import Motion, Strand, Tail, Tails
from .waves import Hold, Wave


class MatchedSolver:
    """`heartbeat` is called in each sub-step, since one tick can have enough of them to take minutes.

    `kept` are the colliders that chains meet at the level `reduced`.
    """

    def __init__(
        self, rig: Rig, bearing: Bearing, kept: Container[int], rate_hz: float, heartbeat: Callable[[], None]
    ) -> None:
        self._rig = rig
        self._bearing = bearing
        self._heartbeat = heartbeat
        self._strands = [Strand(chain, rig.tree, bearing) for chain in rig.chains]
        self._holds = [Hold(grab, self._strands[grab.chain]) for grab in rig.grabs]
        self._waves, self._reduced_waves = (
            [Wave(rig, members, self._strands, self._holds, bearing, met) for members in rig.waves]
            for met in (range(len(rig.colliders)), kept)
        )
        self._courses: dict[str, Course] = {}  # In the order of a stance, which is the scene's.
        self._last_step = 1 / rate_hz
        self._teleports = 0.0

    def seat(self, stance: Stance) -> None:
        self._courses = {tracker: Course(pose) for tracker, pose in stance.poses.items()}
        self._bearing.relax()
        for wave in self._waves:
            posed = self._bearing.pose(stance)
            for strand in wave.strands:
                strand.seat(posed)

    def reseat_tracker(self, tracker: str, stance: Stance) -> None:
        if tracker in self._courses:
            self._courses[tracker] = Course(stance.poses[tracker])

    def step(self, tick: int, stance: Stance, h: float, reduced: bool = False) -> None:
        courses, roles, pose = self._courses, stance.roles, self._bearing.pose
        new = {tracker: course.facing(stance.poses[tracker]) for tracker, course in courses.items()}
        start = Stance(roles, {tracker: course.pose for tracker, course in courses.items()})
        old, ahead = pose(start), pose(Stance(roles, new))
        for hold in self._holds:
            if hold.grab.tick == tick:
                hold.take(old)
        if self._leaps(old, ahead, h):
            for strand in self._strands:
                strand.teleport(old, ahead)
            self._courses = {
                tracker: course._replace(pose=new[tracker]) for tracker, course in courses.items()
            }
            self._teleports += 1
            return

        n = max(1, ceil(h * 180 - 0.001)) if reduced else max(self._rig.substeps, ceil(h * 720 - 0.001))
        ends = {
            tracker: course.after(new[tracker], h, self._last_step) for tracker, course in courses.items()
        }
        for i in range(1, n + 1):
            self._heartbeat()
            end = Stance(
                roles, {name: course.toward(ends[name], h, i, n) for name, course in courses.items()}
            )
            old = pose(start)
            for wave in self._reduced_waves if reduced else self._waves:
                wave.substep(Motion(old, pose(end)), h / float(n), tick)
            start = end
        self._courses, self._last_step = ends, h

    def tails(self) -> list[Tails]:
        """For each chain."""
        chains = (strand.tails for strand in self._strands)
        return [([mass.x for mass in own], [add(mass.tv, mass.u) for mass in own]) for own in chains]

    def resume(self, tails: Iterable[Iterable[Tail]], motion: Motion, h: float) -> None:
        """Takes over each chain's tails from its bob, after a tick of `motion`."""
        for strand, own in zip(self._strands, tails, strict=True):
            strand.resume(own, motion, h)
        for tracker, pose in motion.old.stance.poses.items():
            course = Course(pose)
            new, slope, _ = course.after(course.facing(motion.new.stance.poses[tracker]), h, h)
            self._courses[tracker] = Course(new, slope, slope)
        self._last_step = h

    def reals(self) -> list[float]:
        reals: list[float] = []
        tails = (mass for strand in self._strands for mass in strand.tails)
        for mass, turn, extension in zip(tails, self._bearing.turns, self._bearing.extensions, strict=True):
            reals += (*mass.x, *mass.u, *mass.tv, *mass.cv, *turn, extension)
        for course in self._courses.values():
            reals += course.reals()
        for hold in self._holds:
            reals += (float(hold.bone), *hold.grip)
        return [*reals, self._last_step, self._teleports]

    def _leaps(self, old: Posed, ahead: Posed, h: float) -> bool:
        if self._rig.teleport_m is None:
            return False
        most = max(self._rig.teleport_m, 12 * h)
        return any(distance(strand.root(old), strand.root(ahead)) > most for strand in self._strands)
