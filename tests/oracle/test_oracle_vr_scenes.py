"""Spec 16.1 and 16.8: what a scene with a VR body may hold, and its trackers."""

import json
from typing import Any

import pytest

from oracle_fixtures import Json, kick, point
from oracle_vr import (
    ZERO,
    box,
    grab,
    hand,
    humanoid,
    obstacle,
    pad,
    plane,
    play_space,
    player,
    prop,
    vr_scene,
)
from softsim_oracle.errors import BadInput
from softsim_oracle.scene import parse_scene

ABSENT = object()
PULL = {"hand": "left_hand", "tick": 1, "release_tick": 5}


def crowded() -> Json:
    moves = [{"kind": "turn", "tick": 3, "end_tick": 4, "rate_rad_s": 1}]
    document = humanoid(
        props=[prop(held_by="left_hand"), prop(name="bat")],
        pads=[pad(follow="chest")],
        obstacles=[obstacle(ZERO, plane(0, 1, 0))],
        grabs=[grab(1, 5, "bat"), grab(2, 3, by="left_hand"), grab(5, 6)],
        play_space=play_space(moves=moves, pulls=[PULL]),
    )
    return json.loads(json.dumps(document))


FAULTS = [
    ("step_m", ABSENT, "lacks the key 'step_m'"),
    ("feet", None, "must not have the key 'feet'"),
    ("head", None, "torso must be null if 'head' is"),
    ("head", "", "head must not be empty"),
    ("head", "left", "different trackers for the head and the hands"),
    ("head", "bat", "follows the tracker 'bat', which the body of that name gives"),
    ("left_hand", None, "held_by names no hand that exists"),
    ("right_hand", hand(shape=box(1, 1, 1)), "shape must be 'sphere' or 'capsule', not 'box'"),
    ("right_hand.name", "fist", "must not have the key 'name'"),
    ("right_hand.follow", "torso", "follows the tracker 'torso'"),
    ("right_hand.shape", "capsule", "lacks the key 'length_m'"),
    ("right_hand.mass_kg", 0, "mass_kg must be from 1e-06"),
    ("right_hand.steering", "pid", "steering must be 'velocity' or 'spring'"),
    ("right_hand.damping", "none", "damping must be 'target' or 'world'"),
    ("right_hand.layers", 2**32, "layers must be from 0 to 4294967295"),
    ("right_hand.mask", 1.0, "mask must be an integer"),
    ("right_hand.snap_m", -1, "snap_m must be from 0"),
    ("torso", None, "avatar must be null unless there are nodes and a torso"),
    ("torso.shape", "plane", "not 'plane'"),
    ("torso.size_m", [1, 0, 1], r"size_m\[1\] must be from 1e-06"),
    ("arms.reach", 1.5, "reach must be from 0 to 1"),
    ("grip.button", "squeeze", "button must be 'grab' or 'pull' or 'ignore'"),
    ("grip.strain_s", ABSENT, "lacks the key 'strain_s'"),
    ("pads.0.name", "ball", "uses the name 'ball' a second time"),
    ("props.1.held_by", "left_hand", "'held_by' one hand"),
    ("props.1.rotation", [0, 0, 0, 0], "must have a norm"),
    ("pads.0.follow", "head", "a pad that follows the tracker of the head or a hand"),
    ("pads.0.node", "hips", "both a 'follow' and a 'node'"),
    ("pads.0", pad(node="plait"), "a node that has a 'follow'"),
    ("pads.0", pad(node="hips"), "no 'node' if the avatar's 'hips' is 'torso'"),
    ("obstacles.0.name", "torso", "uses the name 'torso' a second time"),
    ("obstacles.0.normal", [0, 0, 0], "normal must not be zero"),
    ("obstacles.0.solid", 1, "solid must be true or false"),
    ("grabs.0.prop", "wall", "names no prop"),
    ("grabs.0.release_tick", 1, "release_tick must be from 2"),
    ("grabs.2.tick", 4, "tick must be at least 5"),
    ("play_space.scale", 0, "scale must be from 1e-06"),
    ("play_space.pulls", [PULL, PULL], "tick must be at least 5"),
    ("play_space.pulls.0.prop", None, "must not have the key 'prop'"),
    ("play_space.moves.0.kind", "snap_turn", "lacks the key 'angle_rad'"),
    ("play_space.moves.0.end_tick", 3, "end_tick must be from 4"),
    ("avatar.hips", "controller", "controller must name a tracker if"),
    ("avatar.controller", "stick", "and else be null"),
    ("avatar.calibrate_tick", -1, "calibrate_tick must be from 0"),
    ("/nodes.0.bone", "spine", "needs a node with the bone 'hips'"),
    ("/nodes.1.follow", ABSENT, "needs a 'follow' on the node with the bone 'neck'"),
    ("/nodes.7.bone", ABSENT, "needs a node with the bone 'rightLowerArm'"),
    ("/nodes.1.follow", "a.hips", "two nodes .* that follow the tracker 'a.hips'"),
    ("/nodes.2.follow", "head", "a node .* that follows 'head'"),
    ("/nodes.5.follow", "left", "a node .* that follows 'left'"),
    ("/nodes.0.follow", "bat", "a node .* that follows 'bat'"),
    ("/kicks", [kick(1, ZERO)], "kicks must be empty"),
    ("/vr_body", None, "vr_body must be an object"),
]


@pytest.mark.parametrize(("place", "value", "message"), FAULTS)
def test_a_malformed_vr_body_is_rejected(place: str, value: Any, message: str) -> None:
    document = crowded()
    owner = document if place.startswith("/") else document["vr_body"]
    *path, last = (int(key) if key.isdigit() else key for key in place.lstrip("/").split("."))
    for key in path:
        owner = owner[key]
    if value is ABSENT:
        del owner[last]
    else:
        owner[last] = value
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(document))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (vr_scene(head="head"), "must have a hand, a prop, a pad or a torso"),
        (vr_scene(pads=[pad(node="hips")]), "node must be null in a scene with no nodes"),
        (player(avatar=crowded()["vr_body"]["avatar"]), "avatar must be null unless there are nodes"),
        (humanoid(left_hand=None), "left_hand_rotation must be null"),
    ],
)
def test_a_vr_body_that_lacks_what_it_needs_is_rejected(document: Json, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(document))


def test_the_rule_on_trackers_reaches_the_ancestors_of_a_pads_node_and_no_other_node() -> None:
    document = humanoid(pads=[pad(node="head"), pad(node="head", name="other")])
    document["vr_body"]["avatar"] = None
    document["nodes"][5]["follow"] = "left"
    parse_scene(json.dumps(document))
    document["nodes"][0]["follow"] = "torso"
    with pytest.raises(BadInput, match="that follows 'torso'"):
        parse_scene(json.dumps(document))


def test_its_new_trackers_come_after_those_of_points_and_nodes() -> None:
    document = crowded() | {"points": [point("a", follow="right"), point("b", follow="torso")]}
    document["vr_body"]["avatar"] |= {"hips": "controller", "controller": "stick"}
    trackers = parse_scene(json.dumps(document)).trackers
    assert trackers[:3] + trackers[11:] == ("right", "torso", "a.hips", "head", "left", "stick", "chest")
