"""One tissue in a run: its state, its tick at each level, and its changes of level (spec 19.3, 20.3)."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil
from typing import NamedTuple

from .affine import Frame, Inverse, add_scaled, at, carry
from .corrections import correct_shapes, correct_volumes, slow_strains
from .detail import FINE, REDUCED, RIGID, SPRING, TissueSpring
from .geometry import IDENTITY, ORIGIN, Pose, Vec3, add, rotate, scale, subtract
from .growth import check_growth
from .matched import integrate
from .path import Basis, Curve, Path, basis
from .pulls import Heartbeat
from .sags import Sags, find_sags
from .substeps import divide_tick
from .sums import mean, weighed
from .tissues import Tissue

_VOLUME_ROUNDS = 32


class TissueRow(NamedTuple):
    positions: list[Vec3]  # Where each vertex is shown.
    center: Vec3
    anchor: Vec3


class TissueRun:
    """`spring` is None in a scene with no `detail`."""

    def __init__(
        self, tissue: Tissue, spring: TissueSpring | None, rate_hz: float, heartbeat: Heartbeat
    ) -> None:
        self.tissue, self._mesh = tissue, tissue.mesh
        self._spring, self._heartbeat = spring, heartbeat
        self.rank = FINE
        self._last_step = 1 / rate_hz
        self.seat((ORIGIN, IDENTITY))

    def seat(self, pose: Pose) -> None:
        """For row 0, and for a reseat."""
        self._path = Path(pose)
        self._x = self._carried(basis(pose))
        self._v = [ORIGIN] * len(self._x)
        self._q = self._u = ORIGIN

    def step(self, tick: int, pose: Pose, h: float) -> None:
        """Raises Refused."""
        curve = Curve(self._path, pose, h, self._last_step)
        self._path, self._last_step = curve.end, h
        if self.rank < SPRING:
            self._step_mesh(curve)
            check_growth(tick, self.tissue.name, self._x, self._v)
            return
        if self.rank == SPRING:
            self._step_spring(curve)
        check_growth(tick, self.tissue.name, [add(pose[0], self._q)], [self._u])

    def change(self, rank: int, tick: int, h: float) -> None:
        b, masses = self._frame(), self._mesh.masses
        into_tracker = Inverse(b).back
        if self.rank < SPRING <= rank:
            moved = weighed(map(subtract, self._x, self._carried(basis(self._path.pose))), masses)
            moving = weighed(map(subtract, self._v, self._carried(self._path.tangent)), masses)
            self._q = self._sags.participation.back(into_tracker(moved))
            self._u = carry(b, self._sags.participation.back(into_tracker(moving)))
        if rank == RIGID:
            self._u = ORIGIN
        if rank < SPRING <= self.rank:
            u = into_tracker(self._u)
            own = (carry(b, carry(shape, u)) for shape in self._sags.frames)
            self._x, self._v = self.shown(), list(map(add, self._carried(self._path.tangent), own))
            for _ in range(_VOLUME_ROUNDS):
                self._heartbeat(len(self._mesh.cells))
                correct_volumes(self._mesh, self._x, 0.0)
        self.rank = rank

    def shown(self) -> list[Vec3]:
        if self.rank < SPRING:
            return list(self._x)
        b, shapes = self._frame(), zip(self._mesh.homes, self._sags.frames, strict=True)
        return [at(b, add(home, carry(shape, self._q))) for home, shape in shapes]

    def extent(self, row: Mapping[str, Pose]) -> tuple[Vec3, float]:
        """Its place and its size (spec 20.5)."""
        position, rotation = row[self.tissue.follow]
        return add(position, rotate(rotation, self.tissue.offset_m)), max(self.tissue.size_m)

    def row(self) -> TissueRow:
        shown = self.shown()
        return TissueRow(shown, mean(shown, self._mesh.masses), at(self._frame(), self._mesh.center))

    def reals(self) -> list[float]:
        pairs = zip(self._x, self._v, strict=True) if self.rank < SPRING else [(self._q, self._u)]
        state = (each for x, v in pairs for each in x + v)
        return [float(self.rank), *self._path.reals(), self._last_step, *state]

    @cached_property
    def _sags(self) -> Sags:
        return find_sags(self.tissue, self._heartbeat)

    def _frame(self) -> Frame:
        """The spec's B."""
        return _as_frame(basis(self._path.pose))

    def _carried(self, b: Basis) -> list[Vec3]:
        f = _as_frame(b)
        return [at(f, home) for home in self._mesh.homes]

    def _step_mesh(self, curve: Curve) -> None:
        tissue, mesh = self.tissue, self._mesh
        rate = tissue.substeps_per_s * 0.25 if self.rank == REDUCED else tissue.substeps_per_s
        n = max(1, ceil(curve.h * rate - 0.001))
        d = curve.h / float(n)
        old, fall = basis(curve.old), scale(tissue.gravity_m_s2, d)
        for j in range(1, n + 1):
            self._heartbeat(len(mesh.tetrahedra))
            if j == n:
                base = self._frame()
            else:
                base = _as_frame([a + b for a, b in zip(old, curve.travel(float(j) * d), strict=True)])
            x = [
                add_scaled(start, add(v, fall), d) if w else at(base, home)
                for start, v, w, home in zip(self._x, self._v, mesh.weights, mesh.homes, strict=True)
            ]
            correct_shapes(mesh, x, tissue.shear_pa, d)
            correct_volumes(mesh, x, 1 / ((tissue.lame_pa * d) * d))
            self._v = [scale(subtract(end, start), 1 / d) for end, start in zip(x, self._x, strict=True)]
            self._x = x
            slow_strains(mesh, x, self._v, tissue.viscosity_pa_s, d)

    def _step_spring(self, curve: Curve) -> None:
        assert self._spring is not None
        (substep,) = divide_tick(curve, 1, world_axes=False)
        along_x, along_y, along_z = self._spring
        state = carry(_as_frame(basis(curve.old)), self._q), self._u
        branches = along_x, along_y, along_y, along_z
        x, self._u = integrate(branches, self._sags.anchor, self.tissue.gravity_m_s2, substep, curve.h, state)
        self._q = Inverse(self._frame()).back(x)


def _as_frame(b: Basis) -> Frame:
    px, py, pz, xx, xy, xz, yx, yy, yz, zx, zy, zz = b
    return (xx, xy, xz), (yx, yy, yz), (zx, zy, zz), (px, py, pz)
