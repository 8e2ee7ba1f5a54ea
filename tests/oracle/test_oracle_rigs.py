"""Spec 13 and 3.7: what a scene with chains or hanging points may hold, its waves, and its refusals."""

import copy
import json
import math
from pathlib import Path
from typing import Any

import pytest

import chain_trace
import player_trace
from oracle_fixtures import IDENTITY, ROOT, Json, at, kick, matched, point, scene
from oracle_rigs import DOWN, chain, collider, dangling, node, rows_of
from softsim_oracle.arithmetic import quotient
from softsim_oracle.corpus import check_case
from softsim_oracle.errors import BadInput, Refused
from softsim_oracle.scene import parse_scene

ABSENT = object()
BALL = collider("sphere", (0, 0, 0), radius_m=0.1, inside=False)
BOX = collider("box", (0, 0, 0), size_m=[1, 1, 1], rotation=IDENTITY, name="sphere")
GRAB = {"chain": "tail", "joint": "j1", "node": "root", "tick": 2, "release_tick": 3}


def tangle(solver: str) -> Json:
    """`tail` carries `tip` and a collider. `sash` meets that collider, and carries `bell`."""
    document = dangling(solver, [DOWN, DOWN], [BALL | {"node": "j1"}])
    document["nodes"] += [
        node("t", "j2", DOWN),
        node("s0", "root"),
        node("s1", "s0", DOWN),
        node("b", "s1", DOWN),
    ]
    document["chains"] += [
        chain(solver, ["s1", "b"], name="bell"),
        chain(solver, ["s0", "s1"], name="sash", colliders=["sphere"]),
        chain(solver, ["j2", "t"], name="tip"),
    ]
    return copy.deepcopy(document)


FAULTS = [
    ("vrm", "chains", [], "chains must not be empty"),
    ("vrm", "chains", ABSENT, "must not have the key 'nodes'"),
    ("vrm", "links", ABSENT, "lacks the key 'links'"),
    ("vrm", "profile", "blender", "profile must be 'reference' or"),
    ("vrm", "teleport_m", None, "must not have the key 'teleport_m'"),
    ("vrm", "grabs", [GRAB], "grabs must be empty"),
    ("vrm", "kicks", [kick(1, [0, 0, 0])], "kicks must be empty"),
    ("vrm", "points", [point("sash")], "has the name of a point or a body"),
    ("vrm", "nodes.0.follow", ABSENT, "must have a node with a 'follow'"),
    ("vrm", "nodes.1.parent", "j1", "names no earlier node"),
    ("vrm", "nodes.2.name", "j0", "uses the name 'j0' a second time"),
    ("vrm", "nodes.2.name", "", "must not be empty"),
    ("vrm", "nodes.4.follow", "hand", "'t', which has a 'follow'"),
    ("vrm", "nodes.2.scale", [1, -1e-7, 1], "no component under"),
    ("vrm", "nodes.2.rotation", [0, 0, 0, 0], "must have a norm"),
    ("vrm", "nodes.2.source", -1, "source must be from 0"),
    ("vrm", "nodes", [node(name, None, bone="hips") for name in "ab"], "the bone 'hips' a second time"),
    ("vrm", "colliders", [BALL, BALL], "uses the name 'sphere' a second time"),
    ("vrm", "colliders.0.shape", "capsule", "lacks the key 'tail_m'"),
    ("vrm", "colliders.0", BOX | {"node": "root"}, "must be null for a box"),
    ("vrm", "colliders.0", BOX | {"size_m": [1, -1, 1]}, "no negative component"),
    ("vrm", "colliders.0", collider("plane", (0, 0, 0), normal=[0, 0, 0]), "normal must not be zero"),
    ("vrm", "chains.1.name", "tail", "uses the name 'tail' a second time"),
    ("vrm", "chains.1.solver", "matched", "solver must be 'vrm'"),
    ("vrm", "chains.1.joints", ["b"], "two or more"),
    ("vrm", "chains.1.joints", ["b", "b"], "no ancestor"),
    ("vrm", "chains.1.joints", ["j0", "b"], "no ancestor"),
    ("vrm", "chains.1.joints", ["s0", "b"], "'s0' a head or skipped in a second bone"),
    ("vrm", "chains.1.center", "nowhere", "names no node"),
    ("vrm", "chains.1.colliders", ["cube"], "names no collider"),
    ("vrm", "chains.0.drag", [0.5], "must have 2 items"),
    ("vrm", "chains.1.limit.0", {"shape": "spherical", "angle_rad": 1, "rotation": IDENTITY}, "'yaw_rad'"),
    ("matched", "profile", "reference", "must not have the key 'profile'"),
    ("matched", "chain_substeps", 65, "must be from 1 to 64"),
    ("matched", "chains.0.virtual_tail", False, "must not have the key 'virtual_tail'"),
    ("matched", "links", [{"chains": ["tail", "tail"], "stretch": 0}], "two different chains"),
    ("matched", "links", [{"chains": ["tail", "sash"], "stretch": 0}], "of one wave"),
    ("matched", "grabs", [GRAB | {"joint": "j0"}], "names no joint"),
    ("matched", "grabs", [GRAB | {"release_tick": 2}], "release_tick must be from 3"),
]


@pytest.mark.parametrize(("solver", "place", "value", "message"), FAULTS)
def test_a_malformed_rig_is_rejected(solver: str, place: str, value: Any, message: str) -> None:
    owner = document = tangle(solver)
    *path, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in path:
        owner = owner[key]
    if value is ABSENT:
        del owner[last]
    else:
        owner[last] = value
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(document))


@pytest.mark.parametrize(
    ("profile", "waves"), [("reference", [[0], [3], [2], [1]]), ("univrm", [[0, 2], [1, 3]])]
)
def test_a_chain_follows_those_that_carry_it_or_its_colliders(profile: str, waves: list[list[int]]) -> None:
    assert parse_scene(json.dumps(tangle("vrm") | {"profile": profile})).rig.waves == waves


def test_the_trackers_of_nodes_come_after_those_of_points() -> None:
    document = dangling("vrm") | {"points": [point(follow="hips")]}
    assert parse_scene(json.dumps(document)).trackers == ("hips", "hand")


@pytest.mark.parametrize("tick", [0, 2])
@pytest.mark.parametrize(("points", "part"), [([], "root"), ([matched()], "bob")])
def test_a_tracker_out_of_range_names_a_point_before_a_node(points: list[Json], part: str, tick: int) -> None:
    poses = [at((0, 0, 0))] * tick + [[((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 3.0))]] * 2
    with pytest.raises(Refused) as caught:
        rows_of(dangling("vrm") | {"points": points}, poses)
    assert (caught.value.tick, caught.value.part, caught.value.cause) == (tick, part, "anchor")


def test_a_division_by_zero_follows_ieee_754() -> None:
    assert [quotient(1, 0.0), quotient(1, -0.0), quotient(-1, 0.0)] == [math.inf, -math.inf, -math.inf]
    assert math.isnan(quotient(0.0, 0.0))


@pytest.mark.parametrize("solver", ["vrm", "matched"])
def test_frames_whose_determinant_underflows_do_not_stop_a_replay(solver: str) -> None:
    document = dangling(solver, center="n19")
    document["nodes"] += [node(f"n{i}", f"n{i - 1}" if i else None, scale=[1e-6] * 3) for i in range(20)]
    assert len(rows_of(document, [at((0, 0, 0))] * 3)) == 3


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([point("b", parent="a"), point("a")], "names no earlier q8 point"),
        ([matched("a"), point("b", parent="a")], "names no earlier q8 point"),
        ([point("a"), matched("b", parent="a")], "must not have the key 'parent'"),
        ([point("a"), point("b", parent="a", follow="hips")], "the same 'follow'"),
        ([point("a", substeps=2), point("b", parent="a")], "no 'substeps'"),
        ([point("a"), point("b", parent="a", substeps=2)], "no 'substeps'"),
    ],
)
def test_a_point_hangs_only_from_an_earlier_one_like_itself(points: list[Json], message: str) -> None:
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(scene(points=points)))


def test_a_hanging_point_is_anchored_on_its_parent_of_the_same_row() -> None:
    document = scene(
        points=[point("a"), point("b", parent="a", offset_m=[0, -40, 0])], kicks=[kick(3, [90, 0, 0], "a")]
    )
    poses = [at((100 * tick, 7, 0)) for tick in range(6)]
    rows = rows_of(document, poses, [(3, "hand")])
    for row, alone in zip(
        rows, rows_of(document | {"points": [point("a")]}, poses, [(3, "hand")]), strict=True
    ):
        x, y, z = row.positions[0]
        assert row.anchors[1] == (x, y - 40, z)
        assert row.positions[0] == alone.positions[0]
    assert rows[3].positions[0] != rows[3].anchors[0]
    assert (rows[3].positions[1], rows[3].velocities[1]) == (rows[3].anchors[1], (0, 0, 0))


def test_a_hanging_anchor_out_of_range_is_refused() -> None:
    document = scene(points=[point("a"), point("b", parent="a", offset_m=[1, 0, 0])])
    with pytest.raises(Refused, match="tick 0, part b"):
        rows_of(document, [at((2**46, 0, 0))] * 2)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("corpora/golden/chains-*.json")), ids=lambda path: path.stem
)
def test_each_golden_case_passes(path: Path) -> None:
    check_case(path)


def test_the_trace_is_what_its_generator_writes() -> None:
    assert chain_trace.generate().encode() == (ROOT / "corpora/traces/chains.csv").read_bytes()
    assert player_trace.generate().encode() == (ROOT / "corpora/traces/player.csv").read_bytes()
