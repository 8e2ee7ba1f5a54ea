"""sin, cos, exp, log and atan2, to the bit (spec 1.4). None raises: each has a value for every real."""

from math import copysign, floor, frexp, inf, isfinite, isnan, ldexp, nan

from .arithmetic import horner, round_half_away

_hex = float.fromhex


def factorial(n: int) -> float:
    """Exact up to 22!."""
    return 1.0 if n == 0 else n * factorial(n - 1)


_TWO_OVER_PI = _hex("0x1.45f306dc9c883p-1")
_HALF_PI_PIECES = (
    _hex("0x1.921fb544p+0"),
    _hex("0x1.0b4611a6p-34"),
    _hex("0x1.3198a2ep-69"),
    _hex("0x1.b839a252049c1p-104"),
)
_GREATEST_ANGLE = _hex("0x1p+20")
_TINY_ANGLE = _hex("0x1p-30")
_SIN = tuple((-1 if i % 2 else 1) / factorial(2 * i + 1) for i in range(1, 9))  # -1/3! ... 1/17!
_COS = tuple((-1 if i % 2 else 1) / factorial(2 * i) for i in range(1, 9))  # -1/2! ... 1/16!

_LN2_HIGH = _hex("0x1.62e42feep-1")
_LN2_LOW = _hex("0x1.a39ef35793c76p-33")
_ONE_OVER_LN2 = _hex("0x1.71547652b82fep+0")
_SQRT_HALF = _hex("0x1.6a09e667f3bcdp-1")
_EXP = tuple(1 / factorial(n) for n in range(2, 14))  # 1/2! ... 1/13!
_LOG = tuple(1 / float(n) for n in range(3, 24, 2))  # 1/3 ... 1/23

_PI = _hex("0x1.921fb54442d18p+1")
_ATAN = tuple((-1 if i % 2 else 1) / float(2 * i + 1) for i in range(1, 10))  # -1/3 ... -1/19
_ATAN_OF_EIGHTHS = (
    0.0,
    _hex("0x1.fd5ba9aac2f6ep-4"),
    _hex("0x1.f5b75f92c80ddp-3"),
    _hex("0x1.6f61941e4def1p-2"),
    _hex("0x1.dac670561bb4fp-2"),
    _hex("0x1.1e00babdefeb4p-1"),
    _hex("0x1.4978fa3269ee1p-1"),
    _hex("0x1.700a7c5784634p-1"),
    _hex("0x1.921fb54442d18p-1"),
)


def sin_and_cos(x: float) -> tuple[float, float]:
    """Both are NaN beyond 2^20 in magnitude."""
    if isnan(x) or abs(x) > _GREATEST_ANGLE:
        return nan, nan
    if abs(x) < _TINY_ANGLE:
        return x, 1.0
    n = round_half_away(x * _TWO_OVER_PI)
    m = float(n)
    r = x
    for piece in _HALF_PI_PIECES:
        r = r - m * piece
    z = r * r
    s = r + (r * z) * horner(z, _SIN)
    c = 1 + z * horner(z, _COS)
    return ((s, c), (c, -s), (-s, -c), (-c, s))[n % 4]


def sin(x: float) -> float:
    """NaN beyond 2^20 in magnitude."""
    return sin_and_cos(x)[0]


def cos(x: float) -> float:
    """NaN beyond 2^20 in magnitude."""
    return sin_and_cos(x)[1]


def exp(x: float) -> float:
    """Infinity where the result overflows."""
    if isnan(x):
        return nan
    if x > 710:
        return inf
    if x < -746:
        return 0.0
    n = round_half_away(x * _ONE_OVER_LN2)
    m = float(n)
    r = (x - m * _LN2_HIGH) - m * _LN2_LOW
    try:
        return ldexp(1 + (r + (r * r) * horner(r, _EXP)), n)
    except OverflowError:
        return inf


def log(x: float) -> float:
    """NaN below zero, and minus infinity for either zero."""
    if isnan(x) or x < 0:
        return nan
    if x == 0:
        return -inf
    if x == inf:
        return inf
    m, e = frexp(x)
    if m < _SQRT_HALF:
        m, e = m * 2, e - 1
    f = m - 1
    s = f / (2 + f)
    z = s * s
    g = f - s * (f - (2 * z) * horner(z, _LOG))
    return float(e) * _LN2_HIGH + (float(e) * _LN2_LOW + g)


def atan2(y: float, x: float) -> float:
    """NaN if either argument is infinite."""
    if not (isfinite(y) and isfinite(x)):
        return nan
    t = 0.0 if x == 0 and y == 0 else min(abs(x), abs(y)) / max(abs(x), abs(y))
    j = floor(t * 8)
    c = float(j) / 8
    u = (t - c) / (1 + t * c)
    z = u * u
    a = _ATAN_OF_EIGHTHS[j] + (u + (u * z) * horner(z, _ATAN))
    if abs(y) > abs(x):
        a = _PI / 2 - a
    if copysign(1.0, x) < 0:
        a = _PI - a
    return copysign(a, y)
