"""One axis of the q8 solver, stepped for many states at once (spec 8.1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .q8 import cap_c, cap_k

Integers = NDArray[np.int32]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Axis:
    """Made by `make_axis`. Its states are numbered from 0 by rising x, and then by rising v."""

    k: tuple[int, int]  # Above and below, after the caps.
    c: tuple[int, int]
    limit: int  # L
    top_speed: int  # V
    snap: bool
    away: bool = False  # Whether the damper is rounded away from zero.

    @property
    def offsets(self) -> int:
        """How many values x takes."""
        return 2 * self.limit + 1

    @property
    def velocities(self) -> int:
        """How many values v takes."""
        return 2 * self.top_speed + 1

    @property
    def states(self) -> int:
        return self.offsets * self.velocities

    @property
    def rest(self) -> int:
        """The number of the state (0, 0)."""
        return self.limit * self.velocities + self.top_speed

    def state(self, numbers: Integers) -> tuple[Integers, Integers]:
        """The x and the v of numbered states."""
        row, column = np.divmod(numbers, self.velocities)
        return row - self.limit, column - self.top_speed

    def step(self, x: Integers, v: Integers) -> tuple[Integers, Integers, Flags]:
        """The next x and v, and whether the tick is clamped. 32 bits suffice while |x|, |v| < 2^19."""
        k = np.where(x < 0, np.int32(self.k[1]), np.int32(self.k[0]))
        c = np.where(x < 0, np.int32(self.c[1]), np.int32(self.c[0]))

        drag = v * c
        if self.away:
            drag += np.sign(drag) * 1023
        v = v + _divide(-x * k, 1024) - _divide(drag, 1024)
        x = x + v

        # On one axis isqrt(d·d) is |d|, so (d * limit) / n is the limit with the sign of d.
        clamped = np.abs(x) > self.limit
        x = np.clip(x, -self.limit, self.limit)
        v = np.where(clamped, _divide(v, 2), v)

        if self.snap:
            snaps = (k > 0) & (c > 0) & (np.abs(x) * k < 1024) & (np.abs(v) * c < 1024)
            x[snaps] = 0
            v[snaps] = 0
        return x, v, clamped

    def tabulate(self) -> tuple[Integers, Flags]:
        """For every state, the number of the next one and whether the tick to it is clamped."""
        following = np.empty((self.offsets, self.velocities), np.int32)
        clamped = np.empty(following.shape, np.bool_)
        every_x = np.arange(-self.limit, self.limit + 1, dtype=np.int32)[:, np.newaxis]
        every_v = np.arange(-self.top_speed, self.top_speed + 1, dtype=np.int32)
        height = 1 + (1 << 14) // self.velocities  # A block this small stays in the cache.
        for first in range(0, self.offsets, height):
            block = slice(first, first + height)
            x, v, clamped[block] = self.step(every_x[block], every_v)
            if np.abs(v).max() > self.top_speed:
                raise AssertionError("a tick passed the speed V of spec 8.1")
            following[block] = x * self.velocities + v + self.rest
        return following.ravel(), clamped.ravel()


def make_axis(
    k: tuple[int, int], c: tuple[int, int], clamp_units: int, snap: bool, away: bool = False
) -> Axis:
    """Each pair is (above, below), before the caps."""
    k, c = (cap_k(k[0]), cap_k(k[1])), (cap_c(c[0]), cap_c(c[1]))
    limit = 256 * clamp_units
    return Axis(k, c, limit, max(2 * limit, limit * max(k) // 1024), snap, away)


def _divide(a: Integers, b: int) -> Integers:
    """The spec's integer `/`, which truncates toward zero. `b` is positive."""
    quotient: Integers = np.sign(a) * (np.abs(a) // b)
    return quotient
