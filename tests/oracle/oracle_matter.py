"""Scenes with particles, tissues and detail levels, for the oracle's tests."""

from collections.abc import Sequence
from typing import Any

from oracle_fixtures import Json, scene
from oracle_rigs import rows_of
from softsim_oracle.geometry import Pose
from softsim_oracle.matter import MatterRow
from softsim_oracle.replay import Reseat

ZERO = (0, 0, 0)
FLOOR = {"name": "floor", "shape": "plane", "offset_m": ZERO, "normal": [0, 1, 0]}

Vectors = Sequence[Sequence[float]]


def group(positions: Vectors, velocities: Vectors | None = None, **changes: Any) -> Json:
    """Particles of 1 kg, at rest unless they have `velocities`."""
    n = len(positions)
    keys = {"name": "dust", "frozen": False, "follow": None, "radius_m": 0, "mass_kg": [1] * n} | changes
    return (
        keys
        | {"position_m": positions}
        | ({} if keys["frozen"] else {"velocity_m_s": velocities or [ZERO] * n})
    )


def particles(*groups: Json, **changes: Any) -> Json:
    """A scene. `changes` are to its `particles`."""
    lists = {"groups": list(groups), "springs": [], "walls": []}
    forces = {"attraction_n_m2_kg2": 0, "softening_m": 1e-9, "gravity_m_s2": ZERO}
    keys = lists | forces | {"restitution": 1, "bounce_m_s": 0.1, "substeps": 1} | changes
    return scene(points=[], particles=keys)


def tissue(**changes: Any) -> Json:
    """By default a cube of 1 kg and one cell, which hangs from the hand."""
    place = {"name": "flesh", "follow": "hand", "offset_m": ZERO, "gravity_m_s2": ZERO, "facing": "-y"}
    mesh = {"shape": "block", "size_m": [0.1] * 3, "cells": [1] * 3, "substeps_per_s": 600}
    material = {"density_kg_m3": 1000, "youngs_modulus_pa": 1e4, "poisson_ratio": 0.3, "viscosity_pa_s": 0}
    return place | mesh | material | changes


def tissues(*each: Json) -> Json:
    return scene(points=[], tissues=list(each))


def detailed(
    document: Json, *events: tuple[int, str, str], spring: Json | None = None, **changes: Any
) -> Json:
    """The scene with `detail`. An event is a tick, a part and a level. `spring` changes each chain's."""
    chain = {
        "frequency_hz": 2,
        "zeta": 0.1,
        "trail_per_s": 0,
        "gravity_m_s2": ZERO,
        "rest_m": ZERO,
        "inertia": 1,
    }
    springs = [
        *(
            {"name": each["name"], "frequency_hz": [5] * 3, "zeta": [1] * 3}
            for each in document.get("tissues", ())
        ),
        *({"name": each["name"]} | chain | (spring or {}) for each in document.get("chains", ())),
    ]
    policy = {
        "events": [{"tick": tick, "part": part, "level": level} for tick, part, level in events],
        "observer": {"follow": None, "position_m": ZERO},
        "hysteresis": 0,
        "budget": {"joints": None, "checks": None},
    } | ({} if "sizes_rad" in changes else {"distances_m": []})
    levels = {"colliders": [], "coarse_steps": 8, "drift_m": 1, "close_on": "moments", "seed": 1}
    return document | {"detail": policy | levels | {"springs": springs} | changes}


def matter_rows(
    document: Json, poses: Sequence[Sequence[Pose]] | int, reseats: Sequence[Reseat] = ()
) -> list[MatterRow]:
    """For a scene with no tracker, `poses` is the number of ticks."""
    rows = rows_of(document, [[]] * (poses + 1) if isinstance(poses, int) else poses, reseats)
    return [row.matter for row in rows]
