"""Spec 1: rounding, hashes, quaternions and the elementary functions."""

import ctypes
import ctypes.util
import math
import platform
import random
from collections.abc import Callable
from typing import Any

import mpmath  # type: ignore[import-untyped,unused-ignore]
import pytest

from softsim_oracle import elementary, geometry
from softsim_oracle.arithmetic import bits, check_float_mode, divide, round_half_away
from softsim_oracle.elementary import atan2, cos, exp, log, sin
from softsim_oracle.errors import OracleError
from softsim_oracle.hashes import fnv1a, hash_text, word_bytes

SAMPLES = 4000


def test_integer_division_truncates_toward_zero() -> None:
    assert [divide(a, 2) for a in (-8, -7, -1, 0, 7)] == [-4, -3, 0, 0, 3]


@pytest.mark.parametrize(
    ("x", "n"),
    [(0.49999999999999994, 0), (0.5, 1), (2.5, 3), (2.4, 2), (4503599627370497.0, 4503599627370497)],
)
def test_round_takes_halves_away_from_zero_exactly(x: float, n: int) -> None:
    assert (round_half_away(x), round_half_away(-x)) == (n, -n)


def test_fnv_gives_its_published_values() -> None:
    assert hash_text(fnv1a(b"")) == "cbf29ce484222325"
    assert hash_text(fnv1a(b"bar", fnv1a(b"foo"))) == "85944171f73967e8"
    assert hash_text(1) == "0000000000000001"


def test_words_are_little_endian_twos_complement() -> None:
    assert word_bytes([258, -2, 2**64 - 2]) == b"\x02\x01" + bytes(6) + 2 * (b"\xfe" + b"\xff" * 7)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the modes' numbers are those of x86-64")
@pytest.mark.parametrize("mode", [0x400, 0x800, 0xC00])
def test_another_rounding_mode_is_refused(mode: int) -> None:
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    libm.fesetround(mode)
    try:
        with pytest.raises(OracleError, match="round to nearest"):
            check_float_mode()
    finally:
        libm.fesetround(0)
    check_float_mode()


def worst_ulps(
    ours: Callable[..., float], exact: Callable[..., Any], arguments: list[tuple[float, ...]]
) -> float:
    worst = 0.0
    with mpmath.workprec(200):
        for argument in arguments:
            true = exact(*map(mpmath.mpf, argument))
            error = float(abs(ours(*argument) - true) / math.ulp(float(true)))
            assert not math.isnan(error), argument
            worst = max(worst, error)
    return worst


def arguments_of(name: str, samples: int) -> list[tuple[float, ...]]:
    """Both the whole domain and the places where the reduction is at its worst."""
    rng = random.Random(name)
    arguments: list[tuple[float, ...]] = []
    for _ in range(samples):
        sign = rng.choice([-1, 1])
        if name in ("sin", "cos"):
            near_zero = rng.randrange(1, 667000) * (math.pi / 2)
            arguments += [(rng.uniform(-7, 7),), (sign * 2 ** rng.uniform(-35, 20),), (sign * near_zero,)]
        elif name == "exp":
            arguments += [
                (rng.uniform(-746, 709.7),),
                (rng.uniform(-2, 2),),
                (sign * 2 ** rng.uniform(-60, 0),),
            ]
        elif name == "log":
            near_one = 1 + sign * 2 ** rng.uniform(-52, -1)
            arguments += [(2 ** rng.uniform(-1074, 1023),), (rng.uniform(0.5, 2),), (near_one,)]
        else:
            x = rng.uniform(-2, 2)
            wide = sign * 2 ** rng.uniform(-500, 500), x * 2 ** rng.uniform(-500, 500)
            arguments += [(rng.uniform(-2, 2), x), (x * rng.uniform(0, 0.27), x), wide]
    return arguments


@pytest.mark.parametrize("name", ["sin", "cos", "exp", "log", "atan2"])
def test_each_elementary_function_is_within_three_ulps(name: str) -> None:
    worst = worst_ulps(getattr(elementary, name), getattr(mpmath, name), arguments_of(name, SAMPLES))
    print(f"{name}: worst error {worst:.3f} ulp")
    assert worst <= 3


def test_atan2_of_eighths_is_the_nearest_real() -> None:
    with mpmath.workprec(200):
        assert [atan2(j, 8.0) for j in range(9)] == [float(mpmath.atan2(j, 8)) for j in range(9)]


def test_arguments_outside_a_domain_give_nan() -> None:
    beyond = math.nextafter(2.0**20, math.inf)
    results = [f(x) for f in (sin, cos) for x in (beyond, -beyond, math.inf, math.nan)]
    results += [exp(math.nan), log(math.nan), log(-5e-324), log(-math.inf)]
    results += [atan2(*pair) for x in (math.nan, math.inf, -math.inf) for pair in ((x, 1.0), (1.0, x))]
    assert all(map(math.isnan, results))
    assert sin(2.0**20) == pytest.approx(math.sin(2.0**20))


def test_the_edges_of_each_domain_have_their_fixed_values() -> None:
    pairs = [
        (sin(-0.0), -0.0),
        (sin(5e-324), 5e-324),
        (cos(-0.0), 1.0),
        (exp(0.0), 1.0),
        (exp(709.9), math.inf),
        (exp(math.inf), math.inf),
        (exp(-745.0), 5e-324),
        (exp(-math.inf), 0.0),
        (log(1.0), 0.0),
        (log(-0.0), -math.inf),
        (log(math.inf), math.inf),
        (atan2(-0.0, 0.0), -0.0),
        (atan2(0.0, -0.0), math.pi),
        (atan2(-0.0, -1.0), -math.pi),
        (atan2(1.0, -0.0), math.pi / 2),
    ]
    assert [bits(ours) for ours, _ in pairs] == [bits(fixed) for _, fixed in pairs]


def test_quaternions_multiply_by_hamiltons_rule() -> None:
    assert geometry.multiply((2, 3, 4, 1), (6, 7, 8, 5)) == (12, 30, 24, -60)


def test_a_third_of_a_turn_about_the_diagonal_cycles_the_axes() -> None:
    assert geometry.rotate((0.5, 0.5, 0.5, 0.5), (1, 2, 3)) == (3, 1, 2)


def test_dot_adds_from_x_to_w() -> None:
    assert geometry.dot((1e16, 1, -1e16, 1), (1, 1, 1, 1)) == 1


@pytest.mark.parametrize("angle", [0, 1e-7, 1e-3, 1.5])
def test_slerp_turns_at_a_steady_rate(angle: float) -> None:
    def turn(a: float) -> geometry.Quat:
        return math.sin(a) * 0.48, math.sin(a) * 0.6, math.sin(a) * 0.64, math.cos(a)

    between = geometry.slerp(turn(0.2), turn(0.2 + angle), 0.25)
    assert between == pytest.approx(turn(0.2 + angle / 4), rel=0, abs=1e-15)
