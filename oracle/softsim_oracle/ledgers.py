"""A point's summary and its momentum and energy ledgers (spec 5)."""

from dataclasses import dataclass
from math import isqrt, sqrt

from .anchors import to_m
from .q8 import Q8, ZERO, Spring, Step, square

MOMENTUM_TERMS = ("kicks", "spring", "damper", "clamp", "snap")
ENERGY_TERMS = ("kicks", "anchor", "damping", "rounding", "clamp", "snap", "branch")


@dataclass(frozen=True)
class Report:
    """A point's results, each named and shaped like its row of a dataset under `/probes` (spec 6.2)."""

    rms_offset_m: float
    peak_offset_m: float
    peak_to_peak_m: list[float]
    peak_length_q8: int
    peak_energy_proxy: int
    clamp_ticks: int
    clamp_share: float
    momentum_q8: list[list[int]]  # For each of MOMENTUM_TERMS, the three axes.
    momentum_change_q8: list[int]
    energy_q8: list[float]  # For each of ENERGY_TERMS.
    energy_change_q8: float


def energy(k: int, c: int, x: int, v: int) -> int:
    """The integrator's own energy H on one axis, times 2048."""
    return (2048 - c) * v * v + 2 * k * x * (x - v)


class Ledger:
    """Exact sums over the ticks of one point, from the row in which it was seated."""

    def __init__(self, model: Spring) -> None:
        self._model = model
        self._x = self._v = ZERO  # The offset and velocity in the last row.
        self._ticks = 0
        self._offset_squared_sum = 0
        self._peak_offset_squared = 0
        self._peak_speed_squared = 0
        self._least_offset = [0, 0, 0]
        self._greatest_offset = [0, 0, 0]
        self.clamp_ticks = 0
        self.momentum = {term: [0, 0, 0] for term in MOMENTUM_TERMS}
        self.energy = dict.fromkeys(ENERGY_TERMS, 0)

    def add(self, step: Step) -> None:
        """Enters the next tick."""
        self._add_to_summary(step)
        self._add_to_ledgers(step)
        self._x, self._v = step.x4, step.velocity

    def reseat(self) -> None:
        """Books a reseat under `snap` (spec 5.2). It comes before the `add` of its tick."""
        for axis in 0, 1, 2:
            self.momentum["snap"][axis] -= self._v[axis]
        self.energy["snap"] -= self.energy_change()
        self._x = self._v = ZERO

    def energy_change(self) -> int:
        """H in the last row. In row 0 a seated point has none."""
        k, c = self._model.branch(self._x[1])
        x, y, z = map(energy, k, c, self._x, self._v)
        return x + y + z

    def report(self, unit_m: float) -> Report:
        """The results after at least one tick."""
        spans = zip(self._least_offset, self._greatest_offset, strict=True)
        return Report(
            rms_offset_m=to_m(sqrt(float(self._offset_squared_sum) / float(self._ticks)), unit_m),
            peak_offset_m=to_m(sqrt(float(self._peak_offset_squared)), unit_m),
            peak_to_peak_m=[to_m(greatest - least, unit_m) for least, greatest in spans],
            # Both read-outs (spec 2.4) rise with the square, so they peak where it does.
            peak_length_q8=isqrt(self._peak_offset_squared),
            peak_energy_proxy=self._peak_speed_squared // 256,
            clamp_ticks=self.clamp_ticks,
            clamp_share=float(self.clamp_ticks) / float(self._ticks),
            momentum_q8=[list(self.momentum[term]) for term in MOMENTUM_TERMS],
            momentum_change_q8=list(self._v),
            energy_q8=[float(self.energy[term]) / 2048 for term in ENERGY_TERMS],
            energy_change_q8=float(self.energy_change()) / 2048,
        )

    def _add_to_summary(self, step: Step) -> None:
        d: Q8 = step.x4
        offset_squared, speed_squared = square(d), square(step.velocity)
        self._ticks += 1
        self.clamp_ticks += step.clamped
        self._offset_squared_sum += offset_squared
        if offset_squared > self._peak_offset_squared:
            self._peak_offset_squared = offset_squared
        if speed_squared > self._peak_speed_squared:
            self._peak_speed_squared = speed_squared
        for axis in 0, 1, 2:
            if d[axis] < self._least_offset[axis]:
                self._least_offset[axis] = d[axis]
            elif d[axis] > self._greatest_offset[axis]:
                self._greatest_offset[axis] = d[axis]

    def _add_to_ledgers(self, step: Step) -> None:
        """The tables of spec 5.3 and 5.4. A term is skipped only where its two sides are the same."""
        momentum, terms, h = self.momentum, self.energy, energy
        _, v4s, clamped, springs, dampers, x1s, v1s, x2s, v2s, x3s, v3s, x4s = step
        x0s, v0s = self._x, self._v
        branch = self._model.branch
        h0, h1, h4 = branch(x0s[1]), branch(x1s[1]), branch(x4s[1])
        (k0s, c0s), (k1s, c1s) = h0, h1

        for axis in 0, 1, 2:
            k0, c0, k, c = k0s[axis], c0s[axis], k1s[axis], c1s[axis]
            x0, x1, x3, x4 = x0s[axis], x1s[axis], x3s[axis], x4s[axis]
            v0, v1, v2, v3, v4 = v0s[axis], v1s[axis], v2s[axis], v3s[axis], v4s[axis]
            spring, damper = springs[axis], dampers[axis]

            if v1 != v0:
                momentum["kicks"][axis] += v1 - v0
                terms["kicks"] += h(k0, c0, x0, v1) - h(k0, c0, x0, v0)
            terms["anchor"] += h(k0, c0, x1, v1) - h(k0, c0, x0, v1)
            momentum["spring"][axis] += spring
            momentum["damper"][axis] += damper
            terms["damping"] -= c * (v1 + v2) * (v1 + v2)
            terms["rounding"] += 2 * (v1 + v2) * ((1024 * spring + k * x1) + (1024 * damper + c * v1))
            if clamped:
                momentum["clamp"][axis] += v3 - v2
                terms["clamp"] += h(k, c, x3, v3) - h(k, c, x2s[axis], v2)
            if x4 != x3 or v4 != v3:
                momentum["snap"][axis] += v4 - v3
                terms["snap"] += h(k, c, x4, v4) - h(k, c, x3, v3)
            if axis == 1:
                if h1 != h0:
                    terms["branch"] += h(k, c, x1, v1) - h(k0, c0, x1, v1)
                if h4 != h1:
                    terms["branch"] += h(h4.k[1], h4.c[1], x4, v4) - h(k, c, x4, v4)
