"""Spec 3.6: a resolved scene has each further key only where the table says, and within its range."""

import json
import re

import pytest

from oracle_fixtures import Json, kick, matched, point, scene
from softsim_oracle.errors import BadInput
from softsim_oracle.scene import parse_scene

RULE = {"min": 2, "max": 4, "travel_m": 0.01, "budget": 9}
BODY = {"name": "b", "follow": "hand", "seed": 1}
AIR = {"gravity_m_s2": [0, 0, 0], "air_drag_per_s": [0] * 4}
IN_METRES = {"tick": 1, "velocity_m_s": [1, 0, 0], "part": ""}


def with_rule(**changes: object) -> Json:
    return scene(points=[point(substeps="adaptive")], adaptive=RULE | changes)


def with_matched(**changes: object) -> Json:
    return scene(points=[matched() | changes])


FAULTS = [
    (scene(speed_cap_m_s=0), "speed_cap_m_s must be from 1e-06"),
    (scene(speed_cap_m_s=None), "speed_cap_m_s must be a number"),
    (scene(adaptive=RULE), "and only then"),
    (scene(bodies=[BODY | {"substeps": "adaptive"}]), "must have the key 'adaptive'"),
    (with_rule(min=0), "min must be from 1 to 64"),
    (with_rule(max=1), "max must be from 2 to 64"),
    (with_rule(travel_m=0), "travel_m must be from 1e-09"),
    (with_rule(budget=0), "budget must be from 1"),
    (scene(points=[point(substeps=1)]), "substeps must be from 2 to 64, not 1"),
    (scene(points=[point(substeps=65)]), "substeps must be from 2 to 64, not 65"),
    (scene(points=[point(substeps="auto")]), "substeps must be 'adaptive'"),
    (scene(points=[point(rounding="truncate")]), "rounding must be 'away'"),
    (scene(bodies=[BODY | {"solver": "q8"}]), "solver must be 'matched'"),
    (scene(bodies=[BODY | AIR]), "must not have the key 'gravity_m_s2'"),
    (scene(bodies=[BODY | {"solver": "matched"}]), "lacks the key 'gravity_m_s2'"),
    (scene(bodies=[BODY | AIR | {"solver": "matched", "rounding": "away"}]), "not have the key 'rounding'"),
    (with_matched(rounding="away"), "points[0] must not have the key 'rounding'"),
    (with_matched(frequency_hz=3), "frequency_hz must be a list"),
    (with_matched(frequency_hz=[3, 3, 0, 3]), "frequency_hz[2] must be from 0.001"),
    (with_matched(zeta=[0, 0, 0, -1]), "zeta[3] must be from 0"),
    (with_matched(air_drag_per_s=[-1, 0, 0, 0]), "air_drag_per_s[0] must be from 0"),
    (with_matched(clamp_m=-1), "clamp_m must be from 0"),
    (with_matched(gravity_m_s2=[0, -2e6, 0]), "gravity_m_s2[1] must be from"),
    (with_matched(axes="local"), "axes must be 'tracker' or 'world'"),
    (with_matched(rest_m=2), "rest_m must be from 0 to 1"),
    (scene(kicks=[kick(1, [0, 0, 0]) | IN_METRES]), "must not have the key 'velocity_q8'"),
    (scene(kicks=[IN_METRES | {"velocity_m_s": [2e6, 0, 0]}]), "velocity_m_s[0] must be from"),
    (scene(points=[matched()], kicks=[IN_METRES | {"axes": "world"}]), "axes must be 'tracker', not"),
    (scene(points=[matched(), point()], kicks=[IN_METRES | {"axes": "tracker"}]), "reaches no q8 point"),
]


@pytest.mark.parametrize(("document", "fault"), FAULTS, ids=[fault for _, fault in FAULTS])
def test_a_further_key_out_of_place_or_range_is_rejected(document: Json, fault: str) -> None:
    with pytest.raises(BadInput, match=re.escape(fault)):
        parse_scene(json.dumps(document))
