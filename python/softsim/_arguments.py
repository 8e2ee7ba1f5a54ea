"""Keyword arguments, put into the plain forms that the core takes."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from softsim._errors import InputError

Path: TypeAlias = str | os.PathLike[str]
Scene: TypeAlias = Path | Mapping[str, Any]
Branches: TypeAlias = int | Sequence[int]


def path_bytes(path: Path, name: str) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(path).__name__}")
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise InputError(f"{name}: {path!r} is not a file name.")
    return encoded


def _as_json(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a scene cannot hold a value of type {type(value).__name__}")


def for_core(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`arguments` is a public function's locals, so the core sees each under its documented name."""
    result = dict(arguments)
    if isinstance(result.get("scene"), Mapping):
        result["scene_json"] = json.dumps(result.pop("scene"), default=_as_json)
    for key in ("scene", "trace"):
        if result.get(key) is not None:
            result[key] = path_bytes(result[key], key)
    for key in ("k", "c"):
        if result.get(key) is not None:
            result[key] = np.ravel(result[key]).tolist()
    return result
