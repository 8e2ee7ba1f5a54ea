"""Expanding a collapsed group: new particles, drawn to fit what was kept of the old (spec 20.2)."""

from collections.abc import Sequence
from math import sqrt

from .affine import UP, add_scaled, unit
from .arithmetic import quotient
from .collapsed import Binder, Kept, kinetic_energy, outward, shells
from .draws import Generator
from .geometry import ORIGIN, Vec3, dot3, scale, subtract
from .sums import centred, total

_ATTEMPTS = 128


def expand(
    kept: Kept, m: Sequence[float], close_on: str, binder: Binder, generator: Generator
) -> tuple[list[Vec3], list[Vec3]]:
    """Each particle's offset and velocity, relative to the group's."""
    r = _offsets(kept, m, close_on, binder, generator)
    order, u = outward(r), [ORIGIN] * len(m)
    for shell, wanted in zip(shells(len(m)), kept.kinetic, strict=False):
        members = order[shell.start : shell.stop]
        masses = [m[i] for i in members]
        drawn = centred([generator.ball() for _ in members], masses)
        f = 0.0 if len(m) == 1 else sqrt(quotient(wanted, kinetic_energy(drawn, masses)))
        for i, each in zip(members, drawn, strict=True):
            u[i] = scale(each, f)
    return r, u


def _offsets(
    kept: Kept, m: Sequence[float], close_on: str, binder: Binder, generator: Generator
) -> list[Vec3]:
    if close_on == "shells" and binder.attraction > 0:
        for number in range(_ATTEMPTS):
            if (found := _attempt(kept, m, number, binder, generator)) is not None:
                return found
    r = _with_the_moments(kept, m, generator)
    if close_on != "moments" and binder.attraction > 0:
        binder.bind(r, m, range(len(m)), kept.total_binding, 1.0)
    return r


def _with_the_moments(kept: Kept, m: Sequence[float], generator: Generator) -> list[Vec3]:
    """Orthonormal draws, times a pivoted Cholesky factor of the moments."""
    r, left = [ORIGIN] * len(m), kept.moments
    for weights in _orthonormal([generator.ball() for _ in m], m):
        diagonal = [left[axis][axis] for axis in range(3)]
        p = max(range(3), key=diagonal.__getitem__)
        if not diagonal[p] > kept.spread * 1e-14:
            break
        column = scale(left[p], 1 / sqrt(diagonal[p]))
        left = [subtract(left[b], scale(column, column[b])) for b in range(3)]
        r = [add_scaled(each, column, z) for each, z in zip(r, weights, strict=True)]
    return r


def _orthonormal(z: Sequence[Vec3], m: Sequence[float]) -> list[list[float]]:
    """For each axis that so many particles can span, that component of each z."""

    def inner(a: Sequence[float], b: Sequence[float]) -> float:
        return total((x * y) * mass for x, y, mass in zip(a, b, m, strict=True))

    axes = [[each[axis] for each in z] for axis in range(min(len(m) - 1, 3))]
    for _ in range(2):
        for a, values in enumerate(axes):
            middle = total(x * mass for x, mass in zip(values, m, strict=True)) * (1 / total(m))
            values = [x - middle for x in values]
            for earlier in axes[:a]:
                shared = inner(values, earlier)
                values = [x - y * shared for x, y in zip(values, earlier, strict=True)]
            size = sqrt(inner(values, values))
            axes[a] = [quotient(x, size) for x in values]
    return axes


def _attempt(
    kept: Kept, m: Sequence[float], number: int, binder: Binder, generator: Generator
) -> list[Vec3] | None:
    """Nested shells that each have their binding energy, or None."""
    order = list(range(len(m)))
    for i in range(1, len(m)):
        j = generator.word() % (i + 1)
        order[i], order[j] = order[j], order[i]
    listed, start = [m[i] for i in order], sqrt(kept.spread / total(m))
    r: list[Vec3] = []
    reach = -1.0
    for shell, target in zip(shells(len(m)), kept.binding, strict=False):
        r += _rough_sphere(listed[shell.start : shell.stop], 0.5 / float(number + 1), generator)
        if not binder.bind(r, listed, shell, target, start):
            return None
        squares = [dot3(each, each) for each in r[shell.start :]]
        if not all(square > reach * 1.000001 for square in squares):
            return None
        reach = max(squares)
    return [each for _, each in sorted(zip(order, r, strict=True))]


def _rough_sphere(m: Sequence[float], roughness: float, generator: Generator) -> list[Vec3]:
    """Steps 1 to 3 of an attempt."""
    r = [unit(generator.ball(), UP) for _ in m]
    for _ in range(4):
        r = [unit(each, UP) for each in centred(r, m)]
    return centred([scale(each, 1 + generator.draw() * roughness) for each in r], m)
