"""From `sweep`'s arguments to a `Study`. Whatever is wrong with the sweep as a whole is raised here."""

import json
import operator
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Scene, for_core
from softsim._errors import InputError
from softsim._sweep import scenes
from softsim._sweep.probes import BRANCHES, COEFFICIENTS, OFFSETS, PROBES, REQUEST
from softsim._sweep.study import Study
from softsim._sweep.values import MOST_CELLS, Between, as_values, draw, require_distinct_values

#: What a parameter is if it is not given, where the probe alone would do otherwise or not say.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "run": {"hold_s": 10.0},
    "deadzone": {"timing": False},
    "conservation": {"speed_m_s": 1.4},
    "response": {"drive_hz": 2.5},
}

#: The parameters that outrank a key of a scene, besides the one of its own name.
_OUTRANKED_BY: dict[str, Collection[str]] = {
    "k": [*REQUEST, *(f"k_{branch}" for branch in BRANCHES)],
    "c": [*REQUEST, *(f"c_{branch}" for branch in BRANCHES)],
    "frequency_hz": COEFFICIENTS,
    "zeta": COEFFICIENTS,
    "clamp_m": ["clamp_units"],
    "offset_m": OFFSETS,
    "firmness": ["seed"],
    "seed": ["firmness"],
}

#: All the parameters that outrank a key of a VR body's hand.
_OF_A_HAND: dict[str, Collection[str]] = {
    "force_n": ["force_n"],
    "torque_n_m": ["torque_n_m"],
    "steering": ["steering", "hand_frequency_hz", "hand_zeta"],
    "frequency_hz": ["hand_frequency_hz"],
    "zeta": ["hand_zeta"],
}


def _scene_for(probe: str, scene: Scene | None, given: Mapping[str, Any]) -> Scene:
    if "preset" in given:
        if scene is not None or "part" in given:
            raise InputError("preset: it names a region of the body. With a scene, give part instead.")
        return "body"
    if scene is not None:
        return scene
    if usual := PROBES[probe].scene:
        return usual

    def has(letter: str) -> bool:
        return letter in given or all(f"{letter}_{branch}" in given for branch in BRANCHES)

    if "part" in given or not ((has("k") and has("c")) or all(name in given for name in REQUEST)):
        raise InputError("no plant is given. Give a scene; or preset; or k and c; or frequency_hz and zeta.")
    if "matched" in np.ravel(given.get("solver", ())).tolist():
        return {"points": [{"name": "plant", "frequency_hz": 1, "zeta": 0}]}
    return {"points": [{"name": "plant", "k": 0, "c": 0}]}


def _outranking(path: str, given: Mapping[str, Any]) -> Collection[str]:
    """The parameters that would overrule what `path` sets."""
    key, steps = scenes.last_key(path), scenes.steps_of(path)
    if steps[0] != "vr_body":
        return [key, *_OUTRANKED_BY.get(key, ())]
    if key == "snap_m":
        return [] if np.all(given.get("snap", True)) else ["snap"]
    if key == "gravity_m_s2":
        return [key]
    return _OF_A_HAND.get(key, ()) if {"hands", *scenes.HANDS}.intersection(steps[1:2]) else ()


def _require_no_rivals(given: Mapping[str, Any]) -> None:
    """A dimension that another parameter overrules would show no effect, and be believed."""
    if any(name in given for name in COEFFICIENTS) and any(name in given for name in REQUEST):
        raise InputError("the spring is given in two ways. Give k and c, or frequency_hz and zeta.")
    for letter in "kc":
        if letter in given and all(f"{letter}_{branch}" in given for branch in BRANCHES):
            raise InputError(
                f"{letter}: every branch has its own value, so it would do nothing. Leave it out."
            )
    places: dict[tuple[str | int, ...], str] = {}
    for path in filter(scenes.is_path, given):
        rivals = [name for name in _outranking(path, given) if name in given]
        for steps in map(tuple, scenes.places_of({"vr_body": dict.fromkeys(scenes.HANDS, True)}, path)):
            if steps[0] == "bodies" and scenes.last_key(path) in ("firmness", "seed"):
                steps = steps[:2]
            if rival := next(iter(rivals), places.get(steps)):
                raise InputError(f"{path}: {rival} sets that too. Give one of them.")
            places[steps] = path


def _kind_of(name: str, probe: str, document: Mapping[str, Any]) -> type:
    parameters = PROBES[probe].parameters
    if scenes.is_path(name):
        return scenes.kind_at(document, name)
    if name not in parameters:
        raise InputError(f"{probe} has no parameter {name!r}. {_core.suggest(name, list(parameters))}")
    return parameters[name]


def _bodies_of(document: Mapping[str, Any]) -> list[str]:
    if names := [name for name in (*scenes.HANDS, "torso") if document.get("vr_body", {}).get(name)]:
        return names
    raise InputError("lag is of a VR body's hands and torso, and the scene has none. Give one like vr-body.")


def _points_of(
    probe: str, document: dict[str, Any], fixed: Mapping[str, Any], given: Collection[str]
) -> list[str]:
    if not document["points"] and not document["bodies"]:
        return ["vr_body"]  # It is checked as a whole.
    part = fixed.get("part", fixed.get("preset"))
    names = _core.point_names({"scene_json": json.dumps(document), "part": part})
    if "part" in given or "preset" in given:
        return [part or "part"]
    if len(names) > 1 and PROBES[probe].takes_one_point:
        raise InputError(f"the scene has {len(names)} points. Name one or several, as in part={names[0]!r}.")
    return names


def make_study(
    probe: str,
    scene: Scene | None,
    parameters: Mapping[str, Any],
    *,
    samples: int | None,
    sample_seed: int,
    has_trace: bool,
    kernel: str,
) -> Study:
    if not isinstance(probe, str):
        raise TypeError(f'probe must be a name such as "ringdown" or "run", not {type(probe).__name__}')
    if probe not in PROBES:
        raise InputError(
            f"there is no probe {probe!r}. {_core.suggest(probe, list(PROBES))} "
            'A scene comes second, as in sweep("run", "body", ...).'
        )
    if has_trace and not PROBES[probe].takes_trace:
        raise InputError(f"trace: {probe} keeps the anchor still. Leave it out.")
    if samples is not None and not 1 <= operator.index(samples) <= MOST_CELLS:
        raise InputError(f"samples: {samples} is out of range. Give 1 to {MOST_CELLS:,}.")
    if operator.index(sample_seed) < 0 or (sample_seed and samples is None):
        raise InputError("sample_seed: give 0 or more, together with samples.")
    given = {name: value for name, value in parameters.items() if value is not None}
    for name in given:
        if not scenes.is_path(name):
            _kind_of(name, probe, {})
    _require_no_rivals(given)
    document = json.loads(_core.scene_document(for_core({"scene": _scene_for(probe, scene, given)})))
    if probe not in ("lag", "check") and not document["points"] and not document["bodies"]:
        raise InputError(
            f"a sweep of {probe} is for points, and the scene has only a VR body. "
            "For that there is lag, as in: softsim sweep lag vr-body --trace FILE --force 30:300:10."
        )

    fixed = {name: value for name, value in _DEFAULTS.get(probe, {}).items() if name not in given}
    varied: dict[str, NDArray[Any]] = {}
    for name, value in given.items():
        kind = _kind_of(name, probe, document)
        source = value if isinstance(value, Between) else as_values(name, value, kind)
        if not isinstance(source, Between) and source.ndim == 0:
            fixed[name] = source.item()
        elif samples is not None:
            varied[name] = draw(name, source, kind, samples, sample_seed)
        elif isinstance(source, Between):
            raise InputError(
                f"{name}: an interval is for drawing from. Give samples=N too, or list the values."
            )
        else:
            require_distinct_values(name, source)
            varied[name] = source
    if samples is not None and not varied:
        raise InputError("samples: no parameter varies. Give a list or a Between for at least one.")
    for part in {*varied.get("part", ()), *varied.get("preset", ())} or {
        fixed.get("part", fixed.get("preset"))
    }:
        scenes.edited(document, {name: 0 for name in OFFSETS if name in given}, part)  # It may raise.
    parts = _bodies_of(document) if probe == "lag" else _points_of(probe, document, fixed, given)
    return Study(probe, document, fixed, varied, samples and int(samples), tuple(parts), has_trace, kernel)
