"""From a frequency to q8's coefficients, and the six-region body (spec 2.5, 2.6).

`f` is a frequency in mHz, `z` a damping ratio in thousandths, and `d` the square of the tick rate in mHz.
"""

from math import isqrt
from typing import NamedTuple, TypeVar

from .arithmetic import divide, wrap
from .q8 import Branches

T = TypeVar("T")

GAME_D = 3600000000

_B = 1000 + 100000 // isqrt(660 * 10000 // 74)
_TISSUE_Z = 480


class Region(NamedTuple):
    """One of a body's six points. Its coefficients are before the caps."""

    name: str
    k: Branches
    c: Branches
    clamp_units: int
    height_units: int  # Of its anchor above the root.


def k_sym(f: int, d: int = GAME_D) -> int:
    return divide(40426 * f * f, d)


def damping(k: int, z: int) -> int:
    """The spec's `c(K, z)`. `k` is as derived, before any cap."""
    return divide(z * 2 * isqrt(1024 * k), 1000)


def chest_k(f: int) -> Branches:
    """`k_x`, `k_up`, `k_down` and `k_z`, at the game's tick rate."""
    k_up = divide(divide(divide(10106 * f * f * _B, 1000) * _B, 1000), GAME_D)
    return divide(k_sym(f) * 1000, 600), k_up, divide(k_up * 660, 74), divide(k_sym(f) * 1000, 610)


def seed_hash(seed: int, salt: int) -> int:
    """The game's hash. Python's `>>` is the arithmetic shift that it needs."""
    h = wrap(seed * 2654435761 + salt * 1013904223 + 1442695040888963407)
    h = h ^ (h >> 15)
    h = wrap(h * 2246822519)
    h = h ^ (h >> 13)
    return h & ((1 << 58) - 1)


def fullness(seed: int) -> int:
    return seed_hash(seed, 101) % 1001


def frequency_from_seed(seed: int) -> int:
    return 5200 - divide(fullness(seed) * 1200, 1000)


def frequency_from_firmness(firmness: int) -> int:
    return 4000 + divide(min(max(firmness, 0), 3) * 1200, 3)


def all_branches(value: T) -> tuple[T, T, T, T]:
    return value, value, value, value


def body(chest_f: int) -> tuple[Region, ...]:
    """The six regions, in order, of a body whose chest has the frequency `chest_f`."""
    return (
        Region("hair", all_branches(200), all_branches(60), clamp_units=6, height_units=17),
        _tissue("chest", chest_k(chest_f), height_units=12),
        Region("skirt", all_branches(300), all_branches(80), clamp_units=5, height_units=7),
        _tissue("belly", all_branches(k_sym(4000)), height_units=7),
        _tissue("glute", all_branches(k_sym(4000)), height_units=7),
        _tissue("thigh", all_branches(k_sym(4600)), height_units=7),
    )


def _tissue(name: str, k: Branches, height_units: int) -> Region:
    x, y_up, y_down, z = (damping(value, _TISSUE_Z) for value in k)
    return Region(name, k, (x, y_up, y_down, z), clamp_units=2, height_units=height_units)
