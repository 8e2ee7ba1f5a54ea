"""A sweep's scene as a JSON document, and the edits that its parameters make."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from softsim import _core
from softsim._errors import InputError
from softsim._sweep.probes import OFFSETS

_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")

#: The keys of a scene that take whole numbers. Any other number is real.
_WHOLE: tuple[str, ...] = ("k", "c", "clamp_units", "firmness", "seed", "tick", "velocity_q8")
_WHOLE += ("substeps", "min", "max", "budget", "release_tick", "end_tick", "layers", "mask")

#: Those of a VR body that take a name, where the scene may have null.
_NAMES = ("head", "held_by", "prop", "follow", "node")

HANDS = ("left_hand", "right_hand")

#: Those that hold a value for each branch, which one value sets alike.
_BY_BRANCH = ("k", "c", "frequency_hz", "zeta", "air_drag_per_s")


def is_path(name: str) -> bool:
    return "." in name or "[" in name


def steps_of(path: str) -> list[str | int]:
    """`kicks[0].tick`, or `$.kicks[0].tick` as an error names it, gives "kicks", 0 and "tick"."""
    text = "." + path.removeprefix("$.")
    if _STEP.sub("", text):
        raise InputError(f'{path}: this is not a path in a scene. Write one such as "points[0].offset_m[1]".')
    return [key or int(index) for key, index in _STEP.findall(text)]


def places_of(document: Mapping[str, Any], path: str) -> list[list[str | int]]:
    """The steps to each place that `path` sets. As in a scene's file, `vr_body.hands` is each hand."""
    steps = steps_of(path)
    hands = [hand for hand in HANDS if document.get("vr_body", {}).get(hand)]
    if steps[:2] == ["vr_body", "hands"] and hands:
        return [["vr_body", hand, *steps[2:]] for hand in hands]
    return [steps]


def last_key(path: str) -> str:
    return [step for step in steps_of(path) if isinstance(step, str)][-1]


def kind_at(document: Mapping[str, Any], path: str) -> type:
    """Of the values that `path` takes. Raises unless the scene has a place for one there."""
    kinds = [_kind_at(document, path, steps) for steps in places_of(document, path)]
    return kinds[0]


def _kind_at(document: Mapping[str, Any], path: str, steps: list[str | int]) -> type:
    place: Any = document
    for step in steps:
        keys: Any = place if isinstance(place, dict) else range(len(place)) if isinstance(place, list) else ()
        if step in keys:
            place = place[step]
        elif steps[0] == "bodies" and steps[2:] == [step] and step in ("firmness", "seed"):
            return int
        elif isinstance(place, dict):
            raise InputError(
                f"{path}: the scene has no {step!r} there. {_core.suggest(str(step), list(place))}"
            )
        else:
            single = "null" if place is None else "a single value"
            there = f"a list of {len(place)}" if isinstance(place, list) else single
            raise InputError(f"{path}: the scene has no {step!r} there, but {there}.")
    if steps[-1] in ("k", "c") or (last_key(path) in _WHOLE and isinstance(place, int)):
        return int
    if isinstance(place, dict | list) and steps[-1] not in _BY_BRANCH:
        raise InputError(f"{path}: it holds several values. Name one of them, as in kicks[0].velocity_q8[1].")
    if steps[0] == "vr_body" and steps[-1] in _NAMES:
        return str
    return type(place) if isinstance(place, bool | str) else float


def is_edit(name: str) -> bool:
    return is_path(name) or name in ("unit_m", *OFFSETS)


def edited(document: dict[str, Any], values: Mapping[str, Any], part: str | None) -> dict[str, Any]:
    """Those of `values` that are edits, made in a copy. A list is set before any one of its values."""
    names = sorted(filter(is_edit, values), key=lambda name: len(steps_of(name)))
    document = copy.deepcopy(document) if names else document
    for name in names:
        value = values[name]
        if name in OFFSETS:
            points = [point for point in document["points"] if part in (None, point["name"])]
            if not points or (part is None and document["bodies"]):
                raise InputError(f"{name}: only a scene's own points have an offset, and a body's do not.")
            for point in points:
                point["offset_m"][OFFSETS.index(name)] = value
            continue
        for *way, last in places_of(document, name):
            place: Any = document
            for step in way:
                place = place[step]
            if last in ("firmness", "seed"):
                place.pop("seed" if last == "firmness" else "firmness", None)
            place[last] = [value] * 4 if last in _BY_BRANCH and isinstance(place[last], list) else value
    return document
