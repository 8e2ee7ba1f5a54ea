"""Keyword arguments, put into the plain forms that the core takes."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softsim._errors import InputError

Path: TypeAlias = str | os.PathLike[str]
Scene: TypeAlias = Path | Mapping[str, Any]
Branches: TypeAlias = int | Sequence[int]
Signal: TypeAlias = Path | tuple[ArrayLike, ArrayLike]

_PATHS = ("scene", "trace", "test", "signal", "junit", "a", "b", "run", "output", "frames", "animation")


def path_bytes(path: Path, name: str) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(path).__name__}")
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise InputError(f"{name}: {path!r} is not a file name.")
    return encoded


def are_exact_integers(values: NDArray[Any]) -> NDArray[np.bool_]:
    """From 2^53 on, a float may be the rounding of another integer."""
    return np.asarray((np.abs(values) < 2**53) & (values == np.floor(values)))


def word_array(values: ArrayLike, name: str) -> NDArray[np.int64]:
    """`values` as C-ordered int64: itself if it already is. No value is ever rounded or wrapped."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold integers that fit 64 bits, not {array.dtype}")
    if array.dtype.kind != "i":
        exact = are_exact_integers(array)
        if not exact.all():
            place = [int(index) for index in np.argwhere(~exact)[0]]
            raise InputError(
                f"{name}{place}: {array[tuple(place)]} is not an exact integer. Round it, and pass int64."
            )
    return np.require(array, np.int64, ["C", "A"])


def real_array(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """A C-ordered copy, with NaN for what is masked."""
    try:
        array = np.asanyarray(values)
    except ValueError:
        raise InputError(f"{name}: its rows differ in length.") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return np.asarray(np.ma.filled(array.astype(np.float64, order="C"), np.nan))


def _as_json(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a scene or a mapping cannot hold a value of type {type(value).__name__}")


def to_json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, default=_as_json)


def _as_samples(signal: Sequence[ArrayLike]) -> list[list[float]]:
    if len(signal) != 2 or any(
        np.ndim(each) != 1 or np.asarray(each).dtype.kind not in "iuf" for each in signal
    ):
        raise TypeError(
            "signal must be a path, or two flat arrays of real numbers: times in seconds, and values"
        )
    return [real_array(each, "signal").tolist() for each in signal]


def _as_amplitudes(amplitudes: ArrayLike | None) -> list[int] | None:
    """To the core, an empty list asks for the default ones."""
    if amplitudes is None or isinstance(amplitudes, bool):
        return [] if amplitudes else None
    return np.ravel(amplitudes).tolist() or None


def for_core(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`arguments` is a public function's locals, so the core sees each under its documented name."""
    result = dict(arguments)
    if isinstance(result.get("scene"), Mapping):
        result["scene_json"] = to_json(result.pop("scene"))
    if isinstance(result.get("signal"), tuple | list):
        result["signal_time_s"], result["signal_values"] = _as_samples(result.pop("signal"))
    if "amplitudes" in result:
        result["amplitudes"] = _as_amplitudes(result["amplitudes"])
    if not isinstance(result.get("frames"), str | bytes | os.PathLike | None):
        result["frame_times_s"] = real_array(result.pop("frames"), "frames").tolist()
    for key in _PATHS:
        if result.get(key) is not None:
            result[key] = path_bytes(result[key], key)
    for key in ("k", "c"):
        if result.get(key) is not None:
            result[key] = np.ravel(result[key]).tolist()
    return result
