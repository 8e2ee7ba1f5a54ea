"""A tracker's curve as a matched point sees it: in the axes of each sub-step (spec 12.3)."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .geometry import Vec3, normalise, quat_lerp
from .parts import MOST_SUBSTEPS
from .path import WORLD_AXES, Axes, Basis, Curve, turned_axes


class Substep(NamedTuple):
    """The three bases are in `axes`, at the start of the sub-step."""

    axes: Axes
    velocity: Basis
    acceleration: Basis
    jerk: Basis
    end_s: float  # From the start of the tick.


def local(axes: Axes, w: Vec3) -> Vec3:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = axes
    x, y, z = w
    return (ax * x + ay * y) + az * z, (bx * x + by * y) + bz * z, (cx * x + cy * y) + cz * z


def world(axes: Axes, w: Vec3) -> Vec3:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = axes
    x, y, z = w
    return (ax * x + bx * y) + cx * z, (ay * x + by * y) + cy * z, (az * x + bz * y) + cz * z


def divide_tick(curve: Curve, n: int, world_axes: bool) -> Iterable[Substep]:
    """The n sub-steps of a tick whose rotations have passed step 1 of spec 12.5."""
    if n <= MOST_SUBSTEPS:
        return _shared(curve, n, world_axes)
    return (_substep(curve, n, j, world_axes) for j in range(n))  # Spec 12.5 can ask for millions.


@lru_cache(maxsize=16)
def _shared(curve: Curve, n: int, world_axes: bool) -> list[Substep]:
    """The points of one tracker, such as a body's regions, mostly need the same."""
    return [_substep(curve, n, j, world_axes) for j in range(n)]


def _substep(curve: Curve, n: int, j: int, world_axes: bool) -> Substep:
    d = curve.h / float(n)
    start = float(j) * d
    axes = WORLD_AXES
    if not world_axes:
        axes = turned_axes(normalise(quat_lerp(curve.q0, curve.q1, (float(j) + 0.5) / float(n))))
    return Substep(
        axes,
        _local_basis(axes, curve.velocity(start)),
        _local_basis(axes, curve.acceleration(start)),
        _local_basis(axes, curve.jerk),
        float(j + 1) * d,
    )


def _local_basis(axes: Axes, b: Basis) -> Basis:
    return [value for i in (0, 3, 6, 9) for value in local(axes, (b[i], b[i + 1], b[i + 2]))]
