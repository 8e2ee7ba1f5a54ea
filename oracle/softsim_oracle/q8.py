"""One point of the q8 solver: a tick, its range, its read-outs and the checksum (spec 2.1 to 2.4, 2.7)."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

from .arithmetic import INT64_MAX, divide, divide_away
from .errors import Cause

Q8 = tuple[int, int, int]  # A position, offset or velocity: 256 to a model unit.
PerAxis = tuple[int, int, int]
Branches = tuple[int, int, int, int]  # x, y above the anchor, y below it, z

ZERO: Q8 = (0, 0, 0)
GREATEST_COMPONENT = 1 << 46
GREATEST_CLAMP_UNITS = 1 << 22


class OutOfRange(Exception):
    """A value outside spec 2.3 or 12.5. The run adds the tick and the point."""

    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


class Coefficients(NamedTuple):
    """K and C of each axis, after the caps."""

    k: PerAxis
    c: PerAxis


@dataclass(frozen=True, slots=True)
class Spring:
    """What a tick needs to know of a point. Made by `make_spring`."""

    above: Coefficients  # With the y axis's "above" pair.
    below: Coefficients  # With its "below" pair.
    limit: int  # Greatest distance from the anchor, in Q8. Zero pins the point to it.
    snap: bool
    away: bool = False  # Whether the damper is rounded away from zero, and not truncated.

    def branch(self, offset_y: int) -> Coefficients:
        """The coefficients that an offset `p.y - q.y` selects."""
        return self.below if offset_y < 0 else self.above


class Step(NamedTuple):
    """The outcome of a tick, and its stages under the names of spec 5.2."""

    position: Q8
    velocity: Q8
    clamped: bool
    spring: Q8
    damper: Q8
    x1: Q8
    v1: Q8
    x2: Q8
    v2: Q8
    x3: Q8
    v3: Q8
    x4: Q8  # The offset in the new row. Its velocity, v4, is `velocity`.


def cap_k(k: int) -> int:
    return min(max(k, 0), 3600)


def cap_c(c: int) -> int:
    return min(max(c, 0), 1000)


def make_spring(k: Branches, c: Branches, clamp_units: int, snap: bool, away: bool = False) -> Spring:
    """Applies the caps (step 2), which are the same on every tick."""
    kx, k_above, k_below, kz = map(cap_k, k)
    cx, c_above, c_below, cz = map(cap_c, c)
    return Spring(
        above=Coefficients((kx, k_above, kz), (cx, c_above, cz)),
        below=Coefficients((kx, k_below, kz), (cx, c_below, cz)),
        limit=256 * clamp_units,
        snap=snap,
        away=away,
    )


def check_components(value: Q8, cause: Cause, what: str) -> None:
    """Raises OutOfRange, naming `what`, if a component exceeds 2^46 in magnitude."""
    x, y, z = value
    if abs(x) > GREATEST_COMPONENT or abs(y) > GREATEST_COMPONENT or abs(z) > GREATEST_COMPONENT:
        raise OutOfRange(cause, f"a component of {what} exceeds 2^46 in magnitude")


def kick(v: Q8, w: Q8) -> Q8:
    """The velocity `v` after the kick `w`. Raises OutOfRange."""
    check_components(w, "kick", "a kick")
    v = _add(v, w)
    check_components(v, "kick", "the velocity after a kick")
    return v


def step(model: Spring, p: Q8, v: Q8, q: Q8) -> Step:
    """One tick from position `p` and velocity `v` against the anchor `q`. Raises OutOfRange.

    It works on the offset `x = p - q`, which is exact, and is what the ledgers need.
    """
    # 1 and 2. Branch and caps.
    x1 = x, y, z = p[0] - q[0], p[1] - q[1], p[2] - q[2]
    k, c = model.branch(y)

    # 3. Integrate.
    spring = divide(-x * k[0], 1024), divide(-y * k[1], 1024), divide(-z * k[2], 1024)
    quotient = divide_away if model.away else divide
    damper = -quotient(v[0] * c[0], 1024), -quotient(v[1] * c[1], 1024), -quotient(v[2] * c[2], 1024)
    v2 = _add(_add(v, spring), damper)
    x2 = _add(x1, v2)
    distance_squared = square(x2)
    if distance_squared > INT64_MAX:
        raise OutOfRange("jump", "the squared offset exceeds 2^63 - 1")
    if square(v2) > INT64_MAX:
        raise OutOfRange("jump", "the squared velocity exceeds 2^63 - 1")

    # 4. Clamp.
    x3, v3 = x2, v2
    limit = model.limit
    clamped = distance_squared > limit * limit
    if clamped:
        n = max(1, isqrt(distance_squared))
        x3 = divide(x2[0] * limit, n), divide(x2[1] * limit, n), divide(x2[2] * limit, n)
        v3 = divide(v2[0], 2), divide(v2[1], 2), divide(v2[2], 2)

    # 5. Snap.
    x4, v4 = x3, v3
    if model.snap:
        x, vx = _snap(x3[0], v3[0], k[0], c[0])
        y, vy = _snap(x3[1], v3[1], k[1], c[1])
        z, vz = _snap(x3[2], v3[2], k[2], c[2])
        x4, v4 = (x, y, z), (vx, vy, vz)

    return Step(_add(q, x4), v4, clamped, spring, damper, x1, v, x2, v2, x3, v3, x4)


def square(a: Q8) -> int:
    """`a·a`."""
    x, y, z = a
    return x * x + y * y + z * z


def times(a: Q8, n: int) -> Q8:
    return a[0] * n, a[1] * n, a[2] * n


def to_m(q8: float, unit_m: float) -> float:
    """A length in Q8, given as an integer or as a real, in metres (spec 3.3)."""
    return (float(q8) / 256) * unit_m


def checksum(words: Iterable[int]) -> int:
    """The game's checksum of the state words of every q8 point."""
    h = 5381
    for w in words:
        h = (33 * h + (2 * w if w >= 0 else 1 - 2 * w)) % 1000000007
    return h


def _add(a: Q8, b: Q8) -> Q8:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def _snap(x: int, v: int, k: int, c: int) -> tuple[int, int]:
    if abs(x) * k < 1024 and abs(v) * c < 1024 and k > 0 and c > 0:
        return 0, 0
    return x, v
