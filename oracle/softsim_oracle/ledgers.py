"""A q8 point's summary and its momentum and energy ledgers (spec 5)."""

from dataclasses import dataclass
from functools import partial
from math import isqrt

from .q8 import Q8, ZERO, Spring, Step, square, times, to_m
from .summary import Summary, Tally

MOMENTUM_TERMS = ("kicks", "spring", "damper", "clamp", "snap")
ENERGY_TERMS = ("kicks", "anchor", "damping", "rounding", "clamp", "snap", "branch")


@dataclass(frozen=True)
class Report(Summary):
    """A q8 point's results."""

    peak_length_q8: int
    peak_energy_proxy: int
    momentum_q8: list[list[int]]  # For each of MOMENTUM_TERMS, the three axes.
    momentum_change_q8: list[int]
    energy_q8: list[float]  # For each of ENERGY_TERMS.
    energy_change_q8: float


def energy(k: int, c: int, x: int, v: int) -> int:
    """The integrator's own energy H on one axis, times 2048. That of n sub-steps is H of `n * x`."""
    return (2048 - c) * v * v + 2 * k * x * (x - v)


class Ledger:
    """Exact sums over the ticks of one point, from the row in which it was seated.

    A tick is entered in the order of spec 5.5, of which 5.2 to 5.4 are the case of one sub-step.
    """

    def __init__(self, model: Spring) -> None:
        self._model, self._n = model, 1
        self._x = self._v = ZERO  # The offset, and the velocity in Q8 a tick, as booked so far.
        self._tally = Tally(0)
        self._peak_speed_squared = 0
        self.momentum = {term: [0, 0, 0] for term in MOMENTUM_TERMS}
        self.energy = dict.fromkeys(ENERGY_TERMS, 0)

    def reseat(self) -> None:
        """Books a reseat under `snap` (spec 5.2). It comes before `begin_tick`."""
        self.book("snap", ZERO)
        self.energy["snap"] -= self.energy_change()
        self._x = ZERO

    def begin_tick(self, model: Spring, n: int) -> None:
        """Goes over to n sub-steps, whose spring is `model`."""
        if n != self._n:
            before = self.energy_change()
            self._model, self._n = model, n
            self.energy["branch"] += self.energy_change() - before

    def book(self, term: str, v: Q8) -> None:
        """Books a change of the velocity alone, to `v` in Q8 a tick, under a term of both ledgers."""
        if v != self._v:
            before = self.energy_change()
            for axis in 0, 1, 2:
                self.momentum[term][axis] += v[axis] - self._v[axis]
            self._v = v
            self.energy[term] += self.energy_change() - before

    def add(self, step: Step) -> None:
        """A sub-step, by spec 5.3 and 5.4. A term is skipped only where its two sides are the same."""
        momentum, terms, h = self.momentum, self.energy, energy
        _, v4s, clamped, springs, dampers, x1s, v1s, x2s, v2s, x3s, v3s, x4s = step
        x0s, n, nn = self._x, self._n, self._n * self._n
        branch = self._model.branch
        h0, h1, h4 = branch(x0s[1]), branch(x1s[1]), branch(x4s[1])
        (k0s, c0s), (k1s, c1s) = h0, h1

        for axis in 0, 1, 2:
            k0, c0, k, c = k0s[axis], c0s[axis], k1s[axis], c1s[axis]
            x0, x1, x3, x4 = x0s[axis], x1s[axis], x3s[axis], x4s[axis]
            v1, v2, v3, v4 = v1s[axis], v2s[axis], v3s[axis], v4s[axis]
            spring, damper = springs[axis], dampers[axis]

            terms["anchor"] += (h(k0, c0, x1, v1) - h(k0, c0, x0, v1)) * nn
            momentum["spring"][axis] += spring * n
            momentum["damper"][axis] += damper * n
            terms["damping"] -= c * (v1 + v2) * (v1 + v2) * nn
            terms["rounding"] += 2 * (v1 + v2) * ((1024 * spring + k * x1) + (1024 * damper + c * v1)) * nn
            if clamped:
                momentum["clamp"][axis] += (v3 - v2) * n
                terms["clamp"] += (h(k, c, x3, v3) - h(k, c, x2s[axis], v2)) * nn
            if x4 != x3 or v4 != v3:
                momentum["snap"][axis] += (v4 - v3) * n
                terms["snap"] += (h(k, c, x4, v4) - h(k, c, x3, v3)) * nn
            if axis == 1:
                if h1 != h0:
                    terms["branch"] += (h(k, c, x1, v1) - h(k0, c0, x1, v1)) * nn
                if h4 != h1:
                    terms["branch"] += (h(h4.k[1], h4.c[1], x4, v4) - h(k, c, x4, v4)) * nn
        self._x, self._v = x4s, times(v4s, n)

    def end_tick(self, clamped: bool, capped: bool) -> None:
        """Enters the new row in the summary."""
        self._tally.add(self._x, square(self._x), clamped, capped)
        self._peak_speed_squared = max(self._peak_speed_squared, square(self._v))

    def energy_change(self) -> int:
        """H as booked so far. In row 0 a seated point has none."""
        k, c = self._model.branch(self._x[1])
        x, y, z = map(energy, k, c, times(self._x, self._n), self._v)
        return x + y + z

    def report(self, unit_m: float) -> Report:
        """The results after at least one tick."""
        return Report(
            **vars(self._tally.summary(partial(to_m, unit_m=unit_m))),
            # Both read-outs (spec 2.4) rise with the square, so they peak where it does.
            peak_length_q8=isqrt(self._tally.peak_squared),
            peak_energy_proxy=self._peak_speed_squared // 256,
            momentum_q8=[list(self.momentum[term]) for term in MOMENTUM_TERMS],
            momentum_change_q8=list(self._v),
            energy_q8=[float(self.energy[term]) / 2048 for term in ENERGY_TERMS],
            energy_change_q8=float(self.energy_change()) / 2048,
        )
