"""The values that a parameter takes: one, a list, or seeded samples."""

import math
import zlib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import are_exact_integers
from softsim._errors import InputError

MOST_CELLS = 100_000_000
_BYTES_A_VALUE = 80

_NOUNS = {int: "whole numbers that fit 64 bits", float: "numbers", bool: "True or False", str: "strings"}


@dataclass(frozen=True)
class Between:
    """An interval for `sweep` to draw `samples` from, evenly, or with `log` evenly in the logarithm.

    For a parameter that takes whole numbers, both ends can be drawn.
    """

    low: float
    high: float
    log: bool = False


def require_room(name: str, count: int) -> None:
    """For so many values of one parameter, and the copies that checking them takes."""
    _core.require_memory(_BYTES_A_VALUE * count, name, f"{count:,} values", "Give fewer")


def kind_of(values: NDArray[Any]) -> type:
    return {"i": int, "u": int, "f": float, "b": bool, "U": str}.get(values.dtype.kind, object)


def _listed(name: str, given: Any) -> NDArray[Any]:
    if isinstance(given, range):
        if given[MOST_CELLS:]:
            raise InputError(f"{name}: {given} has over {MOST_CELLS:,} values. Give a step, or use samples.")
        require_room(name, len(given))
        return (
            np.array(given)
            if max(abs(given.start), abs(given.stop)) >= 2**62
            else np.arange(given.start, given.stop, given.step)
        )
    if (
        isinstance(given, Iterable)
        and not isinstance(given, str | bytes | Mapping)
        and not hasattr(given, "ndim")
    ):
        given = sorted(given) if isinstance(given, Set) else list(given)
        if any(isinstance(each, list | tuple | range) for each in given):
            given = [[]]
        elif len({isinstance(each, str) + 2 * isinstance(each, bool | np.bool_) for each in given}) > 1:
            raise TypeError(f"{name} mixes values of different kinds")  # NumPy would make them alike.
    if np.ma.is_masked(given):
        raise InputError(f"{name}: some values are masked. Leave them out, as compressed() does.")
    values = np.array(given)
    if values.ndim > 1:
        raise InputError(
            f"{name}: each value must be a single one. For one branch of a spring give k_x, k_y_up, k_y_down "
            "or k_z, or the same for c; for an offset give offset_x_m, offset_y_m or offset_z_m."
        )
    if values.dtype == object and all(isinstance(each, str) for each in values.flat):
        return values.astype(str)
    return values


def as_values(name: str, given: Any, kind: type) -> NDArray[Any]:
    """With no dimension if it is one value, and else with one."""
    values = _listed(name, given)
    if values.size == 0:
        raise InputError(f"{name}: there are no values.")
    found = kind_of(values)
    if found is not kind and {found, kind} != {int, float}:
        raise TypeError(f"{name} must hold {_NOUNS[kind]}, not {given!r:.60}")
    if kind is int and values.dtype.kind != "i":
        exact = are_exact_integers(values)
        if not exact.all():
            raise InputError(f"{name}: {values[~exact].flat[0]} is not an exact whole number. Round it.")
    if kind is str and not all(each and each.isprintable() for each in values.flat):
        raise InputError(f"{name}: a value is empty, or is not printable text.")
    return values.astype({int: np.int64, float: np.float64}.get(kind, values.dtype))


def require_distinct_values(name: str, values: NDArray[Any]) -> None:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < len(values):
        hint = " To set a spring's branches, give k_x, k_y_up, k_y_down and k_z, or the same for c."
        raise InputError(
            f"{name}: {distinct[counts > 1][0]} is listed twice, so it could not label a cell. List each "
            f"value once.{hint * (name in ('k', 'c') and len(values) == 4)}"
        )


def draw(name: str, source: Between | NDArray[Any], kind: type, count: int, seed: int) -> NDArray[Any]:
    """Each parameter has its own stream, so more samples or another parameter leave the draws as they were.

    NumPy keeps a generator's raw stream the same in every release, but not its distributions.
    """
    require_room("samples", count)
    words = np.random.PCG64([seed, zlib.crc32(name.encode())]).random_raw(count)
    shares = (words >> np.uint64(11)) * 2.0**-53
    if not isinstance(source, Between):
        return source[(shares * len(source)).astype(np.int64)]

    if kind not in (int, float):
        raise InputError(f"{name}: it takes {_NOUNS[kind]}, which have no interval. Give a list.")
    low, high = as_values(name, (source.low, source.high), kind).tolist()
    if not (low <= high and math.isfinite(high - low)) or (source.log and low <= 0):
        raise InputError(f"{name}: {source} is no interval. Its ends must rise, and with log be above 0.")
    top = high + (kind is int)
    drawn = low * _core.exp(shares * _core.log(top / low)) if source.log else low + shares * (top - low)
    values: NDArray[Any] = np.clip(np.floor(drawn).astype(np.int64) if kind is int else drawn, low, high)
    return values
