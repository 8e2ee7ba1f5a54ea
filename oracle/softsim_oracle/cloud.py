"""One group of particles in a run: its state, its bodies in a tick, and its level (spec 18.2, 18.3, 20.2)."""

from collections.abc import Mapping
from math import sqrt

from . import pulls
from .affine import add_scaled
from .coarse import WINDOW_TICKS, Fit, make_fit
from .collapsed import Binder, Kept, collapse
from .detail import COARSE, COLLAPSED, FINE, Detail
from .draws import Generator
from .expansion import expand
from .geometry import ORIGIN, Pose, Vec3, add, dot3, length, rotate, scale, subtract
from .growth import check_growth
from .particles import Particles
from .pulls import Body, Heartbeat
from .sums import centred, mean, total


class Cloud:
    """Its lists `x` and `v` are replaced and never changed, so a row may keep them."""

    def __init__(self, keys: Particles, index: int, detail: Detail | None, heartbeat: Heartbeat) -> None:
        self.group = group = keys.groups[index]
        self._keys, self._index, self._detail, self._heartbeat = keys, index, detail, heartbeat
        self._names = group.particle_names
        self._binder = Binder(keys, heartbeat)
        self.rank = FINE
        self.x, self.v = group.position_m, group.velocity_m_s
        self.bodies: list[Body] = []  # In the tick in hand.
        self._goals = self.x
        self._fit: Fit | None = None  # While it is coarse.
        self._kept: Kept | None = None  # While it is collapsed.

    @property
    def coarse(self) -> bool:
        return self._fit is not None

    @property
    def active(self) -> bool:
        return not (self.group.frozen or self.coarse)

    def seat(self, row: Mapping[str, Pose]) -> None:
        """For row 0, and for a reseat of its tracker."""
        self.x = self._find_goals(row)

    def begin(self, row: Mapping[str, Pose], h: float) -> None:
        """Makes the bodies of a tick."""
        masses = [total(self.group.mass_kg)] if self._kept is not None else self.group.mass_kg
        self.bodies = list(map(Body, masses, self.x, self.v, self._names))
        if self.group.frozen:
            self._goals = self._find_goals(row)
            for body, x, goal in zip(self.bodies, self.x, self._goals, strict=True):
                body.w, body.u, body.c = 0.0, ORIGIN, scale(subtract(goal, x), 1 / h)
        elif self._fit is not None:
            for body, o, u in zip(self.bodies, self._fit.owed_moves, self._fit.owed_velocities, strict=True):
                body.o, body.u = o, u

    def place_bodies(self, f: float, h: float) -> None:
        if self.group.frozen:
            for body, x in zip(self.bodies, self.x, strict=True):
                body.p = add_scaled(x, body.c, f * h)
        elif self._fit is not None:
            self._fit.place(self.bodies, f)

    def drift(self, d: float) -> None:
        if self.active:
            pulls.drift(self.bodies, d)
        elif self.coarse:
            for body in self.bodies:
                body.o = add_scaled(body.o, body.u, d * 0.5)

    def kick(self, d: float) -> None:
        if self.active:
            pulls.kick(self.bodies, self._keys.gravity_m_s2, d)
        elif self.coarse:
            for body in self.bodies:
                body.u = add_scaled(body.u, body.j, body.w)

    def finish(self, tick: int, h: float) -> None:
        """Raises Refused."""
        bodies, fit = self.bodies, self._fit
        if self.group.frozen:
            self.x, self.v = self._goals, [body.c for body in bodies]
        elif fit is None:
            bodies = bodies * (len(self.x) // len(bodies))
            self.x, self.v = [body.p for body in bodies], [body.u for body in bodies]
        else:
            fit.place(bodies, 1.0)
            self.x, self.v = [body.p for body in bodies], [body.c for body in bodies]
            fit.owed_moves, fit.owed_velocities = [body.o for body in bodies], [body.u for body in bodies]
        check_growth(tick, self.group.name, self.x, self.v)
        if fit is not None and self._detail is not None:
            fit.age += 1
            if fit.age == WINDOW_TICKS or any(length(o) > self._detail.drift_m for o in fit.owed_moves):
                self.change(COARSE, tick, h)

    def change(self, rank: int, tick: int, h: float) -> None:
        """From `coarse` to `coarse`, it starts a new window."""
        detail, masses, n = self._detail, self.group.mass_kg, len(self.x)
        assert detail is not None
        if self._fit is not None:
            self._shift(self._fit.owed_moves, self._fit.owed_velocities)
        elif self._kept is not None:
            generator = Generator(detail.seed, self._index, tick)
            self._shift(*expand(self._kept, masses, detail.close_on, self._binder, generator))
        self.rank, self._fit, self._kept = rank, None, None
        if rank == COARSE:
            steps = detail.coarse_steps
            self._fit = make_fit(self._keys, self._index, self.x, self.v, steps, h, self._heartbeat)
        elif rank == COLLAPSED:
            self._kept = collapse(self._binder, centred(self.x, masses), centred(self.v, masses), masses)
            self.x, self.v = [mean(self.x, masses)] * n, [mean(self.v, masses)] * n

    def shown(self) -> list[Vec3]:
        return self.x

    def extent(self, row: Mapping[str, Pose]) -> tuple[Vec3, float]:
        """Its place and its size (spec 20.5)."""
        masses = self.group.mass_kg
        s = 0.0 if self._kept is None else self._kept.spread
        for r, m in zip(centred(self.x, masses), masses, strict=True):
            s = s + dot3(r, r) * m
        return mean(self.x, masses), 2 * sqrt(s / total(masses))

    def reals(self) -> list[float]:
        reals = [float(self.rank), *(each for x, v in zip(self.x, self.v, strict=True) for each in x + v)]
        if self._fit is not None:
            reals += self._fit.reals()
        elif self._kept is not None:
            reals += (*self.x[0], *self.v[0], *self._kept.reals())
        return reals

    def _shift(self, moves: list[Vec3], velocities: list[Vec3]) -> None:
        self.x, self.v = list(map(add, self.x, moves)), list(map(add, self.v, velocities))

    def _find_goals(self, row: Mapping[str, Pose]) -> list[Vec3]:
        if self.group.follow is None:
            return self.x
        position, rotation = row[self.group.follow]
        return [add(position, rotate(rotation, offset)) for offset in self.group.position_m]
