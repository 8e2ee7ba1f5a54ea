"""The library's own sin, cos, exp, log and atan2."""

import math

import mpmath
import numpy as np
import pytest

from softsim import _core
from softsim_oracle import elementary

RANDOM = np.random.default_rng(0)
SPECIAL = [
    0.0,
    -0.0,
    5e-324,
    -5e-324,
    2.0**-30,
    1.0,
    -1.0,
    2.0**20,
    2.0**21,
    709.78,
    709.79,
    -745.1,
    -745.2,
    1e308,
]


def spread(least_exponent, most_exponent, count=3000):
    return RANDOM.choice([-1, 1], count) * 2.0 ** RANDOM.uniform(least_exponent, most_exponent, count)


ANGLES = np.concatenate(
    [spread(-40, 20), RANDOM.uniform(-7, 7, 3000), RANDOM.integers(1, 600000, 3000) * (np.pi / 2)]
)
ARGUMENTS = {
    "sin": [ANGLES],
    "cos": [ANGLES],
    "exp": [np.concatenate([spread(-60, 2), RANDOM.uniform(-745, 709.7, 5000)])],
    "log": [np.concatenate([np.abs(spread(-1074, 1023)), 1 + spread(-52, -1), RANDOM.uniform(0.5, 2, 3000)])],
    "atan2": [np.concatenate([spread(-3, 3), spread(-300, 300)]) for _ in range(2)],
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_each_is_within_3_ulp_of_a_200_bit_value(name):
    results = getattr(_core, name)(*ARGUMENTS[name])
    with mpmath.workprec(200):
        exact = [
            getattr(mpmath, name)(*map(float, arguments)) for arguments in zip(*ARGUMENTS[name], strict=True)
        ]
        errors = [
            abs(float(ours) - true) / math.ulp(float(true)) for ours, true in zip(results, exact, strict=True)
        ]
    assert all(error <= 3 for error in errors)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_oracle_gets_the_same_bits_edges_included(name):
    edges = np.meshgrid(*[[*SPECIAL, math.inf, -math.inf, math.nan]] * len(ARGUMENTS[name]))
    columns = [
        np.concatenate([column, edge.ravel()]) for column, edge in zip(ARGUMENTS[name], edges, strict=True)
    ]
    ours = getattr(_core, name)(*columns).tolist()
    theirs = map(getattr(elementary, name), *(column.tolist() for column in columns))
    assert [value.hex() for value in ours] == [value.hex() for value in theirs]
