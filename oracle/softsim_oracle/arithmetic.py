"""Integers and reals (spec 1.1, 1.2).

A Python `int` is exact, and a `float` is binary64 with each operation rounded once. What Python does
differently from the spec (`//`, `round`, `==` on reals) has its replacement here.
"""

import struct
import sys
from collections.abc import Sequence
from math import copysign, floor, inf, isfinite, isnan, nan

from .errors import OracleError

INT64_MIN = -(1 << 63)
INT64_MAX = (1 << 63) - 1


def divide(a: int, b: int) -> int:
    """The spec's integer `/`, which truncates toward zero. `b` is positive."""
    return a // b if a >= 0 else -(-a // b)


def divide_away(a: int, b: int) -> int:
    """The quotient rounded away from zero. `b` is positive."""
    return -(-a // b) if a >= 0 else a // b


def wrap(n: int) -> int:
    """`n` as a signed 64-bit integer, in two's complement."""
    return (n - INT64_MIN) % (1 << 64) + INT64_MIN


def quotient(a: float, b: float) -> float:
    """`a / b` by IEEE 754, where Python would raise for a `b` of zero."""
    if b != 0:
        return a / b
    return nan if a == 0 or isnan(a) else copysign(inf, a) * copysign(1.0, b)


def floor_real(x: float) -> float:
    """`floor` as in C, where Python would raise for an infinity or NaN and lose the sign of a zero."""
    return copysign(floor(x), x) if isfinite(x) else x


def round_half_away(x: float) -> int:
    """The integer nearest to a finite `x`, halves away from zero."""
    size = abs(x)
    whole = floor(size)
    if size - whole >= 0.5:  # This difference is exact, where `size + 0.5` is not.
        whole += 1
    return -whole if x < 0 else whole


def horner(z: float, coefficients: Sequence[float]) -> float:
    """`a0 + z * (a1 + z * (... + z * an))`."""
    value = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = coefficient + z * value
    return value


def bits(x: float) -> int:
    """The bit pattern of a real, as an unsigned word."""
    return int.from_bytes(struct.pack("<d", x), "little")


def check_float_mode() -> None:
    """Refuses to go on unless reals round once to nearest and keep subnormals.

    Loading a library built with `-ffast-math` can change the mode of the whole process.
    """
    # Read at run time, so that the compiler cannot fold the probes.
    ulp, least_normal = sys.float_info.epsilon, sys.float_info.min
    nearest = 1 + ulp / 2 == 1 and 1 + ulp * 0.75 == 1 + ulp
    rounded_once = 1 + (ulp / 2 + ulp * ulp) == 1 + ulp
    subnormals = (least_normal / 2) * 2 == least_normal
    if not (nearest and rounded_once and subnormals):
        raise OracleError(
            "this process does not round to nearest, or flushes subnormal numbers to zero. "
            "Run the oracle in a process that has loaded no library that changes the floating-point mode."
        )
