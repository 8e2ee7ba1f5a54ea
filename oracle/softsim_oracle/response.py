"""One axis of a matched point: the exact solution, and a switch of branch (spec 12.2, 12.4)."""

from functools import lru_cache
from typing import NamedTuple

from .elementary import factorial

Response = tuple[float, float, float, float]  # R0 to R3.
Drive = tuple[float, float, float, float]  # Gravity, and the anchor's velocity, acceleration and jerk.
Change = tuple[float, float]  # Of the offset, and of the velocity.

_TWO_PI = float.fromhex("0x1.921fb54442d18p+2")
_TERMS = 16
_WEIGHTS = [tuple(1 / factorial(i + m) for m in range(4)) for i in range(_TERMS + 1)]  # W[i + m]
_ROUNDS = 16
_TOLERANCE = float.fromhex("0x1p-30")


class Branch(NamedTuple):
    """Made by `make_branch`. All are for a unit mass, in seconds."""

    omega: float
    k: float
    c: float  # With the drag.
    drag: float


def make_branch(frequency_hz: float, zeta: float, air_drag_per_s: float) -> Branch:
    omega = _TWO_PI * frequency_hz
    return Branch(omega, omega * omega, (2 * zeta) * omega + air_drag_per_s, air_drag_per_s)


def change(r: Response, k: float, c: float, y: float, s: float, f0: float, f1: float, f2: float) -> Change:
    """What the force `f0 + f1 t + f2 t²/2` does to an offset `y` and a velocity `s`."""
    r0, r1, r2, r3 = r
    pull = f0 - k * y
    return ((r0 * s + r1 * pull) + r2 * f1) + r3 * f2, (r0 * (pull - c * s) + r1 * (f1 - k * s)) + r2 * f2


def response(k: float, c: float, t: float) -> Response:
    """`t` is not infinite."""
    e, halvings = t, 0
    while c * e > 0.5 or (k * e) * e > 0.25:
        e, halvings = e * 0.5, halvings + 1

    r = _series(k, c, e)
    for _ in range(halvings):
        r0, r1, r2, r3 = r
        dy1, ds1 = change(r, k, c, r1, r0, 1.0, 0.0, 0.0)
        dy2, _ds2 = change(r, k, c, r2, r1, e, 1.0, 0.0)
        dy3, _ds3 = change(r, k, c, r3, r2, (e * e) * 0.5, e, 1.0)
        r, e = (r0 + ds1, r1 + dy1, r2 + dy2, r3 + dy3), e * 2

    if c != 0:
        return r
    r0, r1, r2, r3 = r
    excess = (r0 * r0 - r1 * (2 - k * r1)) * 0.5
    return r0 - (r0 * k) * excess, r1 + (1 - k * r1) * excess, r2, r3


# For whole sub-steps, whose lengths recur. The cache takes -0 for 0, so it must not be given a `t` of zero.
step_response = lru_cache(maxsize=4096)(response)


def _series(k: float, c: float, e: float) -> Response:
    p, q = c * e, (k * e) * e
    b = [0.0, 1.0]
    for i in range(2, _TERMS + 1):
        b.append(-(p * b[i - 1] + q * b[i - 2]))
    s0 = s1 = s2 = s3 = 0.0
    for i in range(_TERMS, 0, -1):
        term, (w0, w1, w2, w3) = b[i], _WEIGHTS[i]
        s0, s1, s2, s3 = s0 + term * w0, s1 + term * w1, s2 + term * w2, s3 + term * w3
    return s0 * e, (s1 * e) * e, ((s2 * e) * e) * e, (((s3 * e) * e) * e) * e


def advance(branch: Branch, r: Response, y: float, s: float, drive: Drive) -> Change:
    """The change over the time whose response, for this branch, is `r`."""
    _, k, c, drag = branch
    g, v, a, j = drive
    return change(r, k, c, y, s, (g - a) - drag * v, -(j + drag * a), -(drag * j))


def switch(first: Branch, other: Branch, d: float, y: float, s: float, dy: float, drive: Drive) -> Change:
    """The change over a sub-step of `d` seconds in which `dy`, found with `first` alone, crosses zero."""
    low, high = 0.0, d
    # A point that rises from its anchor has a root at t = 0 too, which is not the crossing.
    # Just one of y and y + dy is under 0, so the divisor is not 0.
    t = d * 0.5 if y == 0 and s > 0 else d * (y / (y - (y + dy)))
    for round_number in range(1, _ROUNDS + 1):
        dy1, ds1 = advance(first, response(first.k, first.c, t), y, s, drive)
        y1, s1 = y + dy1, s + ds1
        if y1 == 0 or round_number == _ROUNDS:
            break
        if (y1 < 0) == (y < 0):
            low = t
        else:
            high = t
        # A division by zero would give an infinity or NaN, and neither is within the bracket.
        if s1 == 0 or not low <= (following := t - y1 / s1) <= high:
            following = (low + high) * 0.5
        if abs(following - t) <= d * _TOLERANCE:
            break
        t = following

    g, v, a, j = drive
    later = g, v + (a + j * (t * 0.5)) * t, a + j * t, j
    dy2, ds2 = advance(other, response(other.k, other.c, d - t), y1, s1, later)
    return dy1 + dy2, ds1 + ds2
