"""A collapsed group: its shells, its binding energy, and what is kept of its particles (spec 20.2)."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

from .arithmetic import quotient
from .geometry import Vec3, dot3, scale
from .particles import Particles
from .pulls import Heartbeat
from .sums import total, weighed

_MOST_SHELLS = 4
_ROUNDS = 48


class Kept(NamedTuple):
    """What stands for a group's particles, about their centre. The last two have a value for each shell."""

    moments: list[Vec3]
    kinetic: list[float]
    binding: list[float]

    @property
    def spread(self) -> float:
        return (self.moments[0][0] + self.moments[1][1]) + self.moments[2][2]

    @property
    def total_binding(self) -> float:
        a, b, c, d = self.binding
        return ((a + b) + c) + d

    def reals(self) -> list[float]:
        return [*(x for moment in self.moments for x in moment), *self.kinetic, *self.binding]


class Binder:
    """The binding of a range of places in a list of offsets `r` and masses `m`."""

    def __init__(self, keys: Particles, heartbeat: Heartbeat) -> None:
        self.attraction, self._soft = keys.attraction, keys.soft
        self._heartbeat = heartbeat

    def binding(self, r: Sequence[Vec3], m: Sequence[float], places: range, f: float) -> tuple[float, float]:
        """The energy and its slope, with the range's offsets scaled by f."""
        energy = slope = 0.0
        for a in places:
            self._heartbeat(1 + a // 16)
            depths = slopes = 0.0
            ax, ay, az = r[a]
            for b in range(a):
                bx, by, bz = r[b]
                if b >= places.start:
                    ex, ey, ez = ax - bx, ay - by, az - bz
                    x, y, z = ex * f, ey * f, ez * f
                else:
                    ex, ey, ez = ax, ay, az
                    x, y, z = ex * f - bx, ey * f - by, ez * f - bz
                s = ((x * x + y * y) + z * z) + self._soft
                depth = m[b] / sqrt(s)
                depths, slopes = depths + depth, slopes + (depth * ((x * ex + y * ey) + z * ez)) / s
            pull = self.attraction * m[a]
            energy, slope = energy - pull * depths, slope + pull * slopes
        return energy, slope

    def bind(self, r: list[Vec3], m: Sequence[float], places: range, target: float, f: float) -> bool:
        """Scales the range's offsets to an energy, by a search from f. Says whether it could."""
        low, high = 0.0, inf
        for _ in range(_ROUNDS):
            energy, slope = self.binding(r, m, places, f)
            if abs(energy - target) <= target * -1e-13:
                for a in places:
                    r[a] = scale(r[a], f)
                return True
            if energy < target:
                low = f
            else:
                high = f
            following = f + quotient(energy * (1 - quotient(energy, target)), slope)
            f = following if low < following < high else min(f * 2, (low + high) * 0.5)
        return False


def shells(n: int) -> list[range]:
    k = max(1, min(n // 3, _MOST_SHELLS))
    return [range((s * n) // k, ((s + 1) * n) // k) for s in range(k)]


def outward(r: Sequence[Vec3]) -> list[int]:
    return sorted(range(len(r)), key=lambda i: dot3(r[i], r[i]))


def kinetic_energy(u: Sequence[Vec3], m: Sequence[float]) -> float:
    return total(dot3(each, each) * (mass * 0.5) for each, mass in zip(u, m, strict=True))


def collapse(binder: Binder, r: Sequence[Vec3], u: Sequence[Vec3], m: Sequence[float]) -> Kept:
    """From each particle's offset and velocity, relative to the group's."""
    order = outward(r)
    r, u, m = [r[i] for i in order], [u[i] for i in order], [m[i] for i in order]
    kept = Kept(
        [weighed((scale(each, each[axis]) for each in r), m) for axis in range(3)],
        [0.0] * _MOST_SHELLS,
        [0.0] * _MOST_SHELLS,
    )
    for s, shell in enumerate(shells(len(r))):
        kept.kinetic[s] = kinetic_energy(u[shell.start : shell.stop], m[shell.start : shell.stop])
        kept.binding[s] = binder.binding(r, m, shell, 1.0)[0]
    return kept
