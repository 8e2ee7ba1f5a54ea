"""The bodies that stand for particles within a tick, and the forces between them (spec 18.3)."""

from collections.abc import Callable, Iterator, Sequence
from math import sqrt

from .affine import add_scaled, unit
from .geometry import ORIGIN, Vec3, add, length, scale, subtract
from .particles import Particles, Spring
from .sums import mean, total

Heartbeat = Callable[[int], None]  # Called with the work done, in sub-steps of a point.

_PAIRS_PER_BEAT = 16


class Body:
    """The spec's m, w, p, u, c, o and J."""

    __slots__ = "c", "j", "m", "name", "o", "p", "u", "w"

    def __init__(self, m: float, p: Vec3 = ORIGIN, u: Vec3 = ORIGIN, name: str = "") -> None:
        self.name, self.m, self.w = name, m, 1 / m
        self.p, self.u = p, u
        self.c = self.o = self.j = ORIGIN


def pairs(
    first: Sequence[Body], second: Sequence[Body], heartbeat: Heartbeat
) -> Iterator[tuple[Body, Sequence[Body]]]:
    """Each body a of a group, with the bodies b of its pairs. A group with itself is the same list twice."""
    for i, a in enumerate(first):
        heartbeat(1 + len(second) // _PAIRS_PER_BEAT)
        yield a, second[i + 1 :] if second is first else second


def attract(
    keys: Particles, first: Sequence[Body], second: Sequence[Body], d: float, heartbeat: Heartbeat
) -> None:
    """Each pair of two groups attracts. Written out, since a tick spends most of its time here."""
    strength, soft = keys.attraction * d, keys.soft
    for a, others in pairs(first, second, heartbeat):
        (ax, ay, az), (jx, jy, jz), pull = a.p, a.j, strength * a.m
        for b in others:
            bx, by, bz = b.p
            x, y, z = bx - ax, by - ay, bz - az
            s = ((x * x + y * y) + z * z) + soft
            f = (pull * b.m) / (s * sqrt(s))
            x, y, z = x * f, y * f, z * f
            jx, jy, jz = jx + x, jy + y, jz + z
            bx, by, bz = b.j
            b.j = bx - x, by - y, bz - z
        a.j = jx, jy, jz


def attract_as_wholes(
    keys: Particles, first: Sequence[Body], second: Sequence[Body], d: float, heartbeat: Heartbeat
) -> None:
    a, b = _whole(first), _whole(second)
    attract(keys, [a], [b], d, heartbeat)
    for whole, bodies in (a, first), (b, second):
        for body in bodies:
            body.j = add_scaled(body.j, whole.j, body.m / whole.m)


def stretch(spring: Spring, a: Body, b: Body, d: float) -> None:
    r = subtract(b.p, a.p)
    j = scale(unit(r, ORIGIN), (spring.stiffness_n_m * d) * (length(r) - spring.rest_m))
    a.j, b.j = add(a.j, j), subtract(b.j, j)


def drift(bodies: Sequence[Body], d: float) -> None:
    """Half of a sub-step of d, for active bodies."""
    for body in bodies:
        body.p = add_scaled(body.p, body.u, d * 0.5)


def kick(bodies: Sequence[Body], gravity_m_s2: Vec3, d: float) -> None:
    """Active bodies take their impulses."""
    for body in bodies:
        body.u = add(body.u, add_scaled(scale(body.j, body.w), gravity_m_s2, d))


def clear(bodies: Sequence[Body]) -> None:
    for body in bodies:
        body.j = ORIGIN


def _whole(bodies: Sequence[Body]) -> Body:
    masses = [body.m for body in bodies]
    return Body(total(masses), mean((body.p for body in bodies), masses))
