"""Strict JSON, and typed access to it that names the place of each fault."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NoReturn

from .arithmetic import INT64_MAX, INT64_MIN
from .errors import BadInput


def parse_json(data: str | bytes, place: str) -> object:
    """Parses UTF-8 JSON. Unlike `json.loads`, it rejects NaN, Infinity and a key given twice."""
    try:
        text = data if isinstance(data, str) else data.decode("utf-8")
        return json.loads(text, object_pairs_hook=_unique_keys, parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{place} is not valid JSON: {error}") from error


def _unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} is given twice")
        members[key] = value
    return members


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


@dataclass(frozen=True)
class Node:
    """A JSON value and its place, such as `scene.points[2].k`. Each accessor raises BadInput."""

    value: object
    place: str

    def reject(self, problem: str) -> NoReturn:
        raise BadInput(f"{self.place} {problem}")

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def member(self, key: str) -> "Node":
        """One member of an object, whatever others it has."""
        if not isinstance(self.value, dict) or key not in self.value:
            self.reject(f"must be an object with the key {key!r}")
        return Node(self.value[key], f"{self.place}.{key}")

    def members(self, keys: Collection[str], optional: Collection[str] = ()) -> dict[str, "Node"]:
        """The members of an object that has all of `keys`, any of `optional`, and no other."""
        if not isinstance(self.value, dict):
            self.reject("must be an object")
        for key in keys:
            if key not in self.value:
                self.reject(f"lacks the key {key!r}")
        for key in self.value:
            if key not in keys and key not in optional:
                self.reject(f"must not have the key {key!r}")
        return {key: self.member(key) for key in (*keys, *optional) if key in self.value}

    def items(self, count: int | None = None) -> list["Node"]:
        if not isinstance(self.value, list):
            self.reject("must be a list")
        if count is not None and len(self.value) != count:
            self.reject(f"must have {count} items, not {len(self.value)}")
        return [Node(item, f"{self.place}[{index}]") for index, item in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.reject("must be text")
        if any("\ud800" <= character <= "\udfff" for character in self.value):
            self.reject("holds half of a surrogate pair, which UTF-8 cannot encode")
        return self.value

    def choice(self, *choices: str) -> str:
        if self.text() not in choices:
            self.reject(f"must be {' or '.join(map(repr, choices))}, not {self.value!r}")
        return self.text()

    def boolean(self) -> bool:
        if not isinstance(self.value, bool):
            self.reject("must be true or false")
        return self.value

    def integer(self, least: int = INT64_MIN, greatest: int = INT64_MAX) -> int:
        """A number written with neither a fraction nor an exponent."""
        if isinstance(self.value, bool) or not isinstance(self.value, int):
            self.reject("must be an integer")
        if not least <= self.value <= greatest:
            self.reject(f"must be from {least} to {greatest}, not {self.value}")
        return self.value

    def real(self, least: float = -math.inf, greatest: float = math.inf) -> float:
        """A finite number, with or without a fraction."""
        if isinstance(self.value, bool) or not isinstance(self.value, int | float):
            self.reject("must be a number")
        try:
            value = float(self.value)
        except OverflowError:
            value = math.inf
        if not math.isfinite(value):
            self.reject("must be finite")
        if not least <= value <= greatest:
            self.reject(f"must be from {least:g} to {greatest:g}, not {value!r}")
        return value
