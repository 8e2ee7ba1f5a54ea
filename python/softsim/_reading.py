"""How to read a recording: the keyword arguments that every function with a trace takes."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Path, path_bytes, to_json
from softsim._results import Reals


class Reading(TypedDict, total=False):
    """`Trace` describes each."""

    units: str | float | None
    axes: str | None
    time_unit: str | None
    frame_rate_hz: float | None
    euler: str | None
    angle_unit: str | None
    map: Path | Mapping[str, Any] | None
    from_s: float | None
    to_s: float | None
    breaks: str | None
    max_gap_s: float | None
    low_pass_hz: float | None


READING = tuple(Reading.__annotations__)


def given_of(reading: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not None. Raises for a keyword that is none of them."""
    for key in reading.keys() - READING:
        raise TypeError(f"got an unexpected keyword argument {key!r}")
    return {key: value for key, value in reading.items() if value is not None}


def settled(reading: Mapping[str, Any]) -> dict[str, Any]:
    """As the core takes them. A mapping's file is read now, so that the result no longer depends on it."""
    result = given_of(reading)
    if isinstance(result.get("units"), int | float):
        result["units"] = repr(float(result["units"]))
    if isinstance(result.get("map"), Mapping):
        result["map_json"] = to_json(result.pop("map")).encode()
    elif "map" in result:
        result["map"] = path_bytes(result["map"], "map")
        result["map_json"] = _core.read_file(result["map"])
    return result


def digest_of(
    content: bytes | NDArray[Any] | Mapping[str, Reals],
    reading: Mapping[str, Any],
    buffers: Iterable[bytes] = (),
) -> str:
    """Equal for two recordings only if they read alike. `reading` is settled. Stored sweeps hold these."""
    first = READING[:3]
    others = {key: str(value) for key, value in reading.items() if key not in (*first, "map")}
    others |= {key: repr(float(reading[key])) for key in others if key.endswith(("_s", "_hz"))}
    described = [reading.get(key) for key in first] + sorted(others.items())
    digest = hashlib.sha256(json.dumps(described).encode())
    if isinstance(content, Mapping):
        for name in sorted(content):
            digest.update(json.dumps([name, content[name].shape]).encode() + content[name].tobytes())
    else:
        digest.update(content if isinstance(content, bytes) else content.data)
    for buffer in buffers:
        digest.update(buffer)
    return digest.hexdigest()
