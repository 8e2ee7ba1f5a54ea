"""Scenes: what they mean, and what the parser and the published schema both refuse."""

import json

import numpy as np
import pytest

from support import CORPORA, GAIT, SCHEMA, cli, dataset, oracle, refusal, report, write_csv, write_json

SPRING = {"k": 200, "c": 60}


def point(**keys):
    return {"points": [SPRING | keys]}


def kick(**keys):
    return point() | {"kicks": [{"tick": 1, "velocity_q8": [0, 0, 0]} | keys]}


def chain(**keys):
    return {"chains": [{"bones_m": [[0, -0.1, 0]]} | keys]}


def limit(**keys):
    return point() | {"limits": {"*": keys}}


def run(tmp_path, scene, *arguments):
    path = tmp_path / "run.h5"
    findings = report("run", write_json(tmp_path / "scene.json", scene), *arguments, "-o", path)
    oracle("verify", path)
    return findings, path


@pytest.mark.parametrize("path", sorted(CORPORA.glob("scenes/*.json")), ids=lambda path: path.stem)
def test_the_corpus_scenes_fit_the_schema(path):
    assert list(SCHEMA.iter_errors(json.loads(path.read_text()))) == []


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ({}, "nothing to simulate"),
        ({"pionts": []}, 'Did you mean "points"?'),
        ({"points": {}}, "$.points: {} is not allowed here. Give a list"),
        (point() | {"rate_hz": 0}, "$.rate_hz: 0 is out of range. Give 1 to 100000"),
        (point() | {"unit_m": "1/64"}, '$.unit_m: "1/64" is not allowed here'),
        (point() | {"snap": 1}, "true or false"),
        (point() | {"anchor": "unit"}, 'Did you mean "units"?'),
        (point(clamp=2), '$.points[0]: unknown key "clamp". Did you mean "clamp_units"?'),
        (point(k=1.5), "$.points[0].k: 1.5 is not allowed here. Give a whole number"),
        (point(k=[1, 2, 3]), "or four"),
        (point(k=2**63), "fits 64 signed bits"),
        (point(clamp_units=-1), "$.points[0].clamp_units: -1 is out of range"),
        (point(offset_m=[0, 1]), "three numbers"),
        (point(solver="verlet"), "$.points[0].solver: there is no solver"),
        (point(solver="matched"), "the matched solver has no k"),
        (point(clamp_m=0.1), "the q8 solver has no clamp_m"),
        (point(rounding="up"), "there is no rounding"),
        (point(substeps=65), "Give 1 to 64"),
        (point(substeps="many"), 'or "adaptive"'),
        (point() | {"substeps": {"point": 0}}, "$.substeps.point: 0 is out of range"),
        (point() | {"adaptive": {"budget": 0}}, "1 or more"),
        (point() | {"speed_cap_m_s": 0}, "$.speed_cap_m_s: 0 is out of range"),
        ({"points": [{"frequency_hz": [4, 4, 4, 4], "zeta": 1}]}, "Give a number"),
        (
            {"points": [{"solver": "matched", "frequency_hz": [4, 0, 4, 4], "zeta": 1}]},
            "frequency_hz[1]: 0 is out",
        ),
        (
            {"points": [{"solver": "matched", "frequency_hz": 4, "zeta": 1, "axes": "up"}]},
            '"tracker" or "world"',
        ),
        ({"bodies": [{"gravity_m_s2": [0, -9, 0]}]}, "the q8 solver has no gravity_m_s2"),
        (point() | {"kicks": [{"tick": 1, "time_s": 0, "velocity_m_s": [0, 1, 0]}]}, "both tick and time_s"),
        (point(name=""), "not empty"),
        (point(name="a\nb"), "no control character"),
        (point(frequency_hz=4, zeta=0.5), "two ways"),
        (limit(zetta=[0, 1]), 'Did you mean "zeta"?'),
        (limit(zeta=0.5), "$.limits.*.zeta: 0.5 is not allowed here. Give [least, most]"),
        (limit(zeta=[None, None]), "[least, most]"),
        (limit(rests=False), "null to lift the limit"),
        (limit(no_resonance_hz=[None, 3]), "two frequencies"),
        (limit(bands="hair"), '"soft_tissue" or "chest"'),
        (limit(**{"rests/x": True}), "of the whole point"),
        (limit(**{"excursion_ratio/y": [0, 1]}), 'has no axis "y"'),
        (point() | {"limits": {"zeta": [0, 1]}}, "for the points of that name"),
        (point() | {"waivers": [{"check": "a/rests"}]}, "Say why"),
        (point() | {"waivers": [{"check": "a/rests", "reason": " "}]}, "not blank"),
        ({"points": [{"k": 1}]}, '"c" is missing'),
        ({"points": [{"frequency_hz": 4, "zeta": -1}]}, "$.points[0].zeta"),
        ({"bodies": [{"seed": 1, "firmness": 1}]}, "Give one"),
        (kick(tick=0), "$.kicks[0].tick"),
        (chain(stifness=1), '$.chains[0]: unknown key "stifness". Did you mean "stiffness"?'),
        (chain(drag=[0.5, 2]), "$.chains[0].drag[1]: 2 is out of range"),
        (chain(drag=[]), "from the first bone to the last"),
        (chain(frequency_hz=3, zeta=1, drag=0.1), "the matched solver has no drag"),
        (chain(joints=["a", "b"]), "both joints and bones_m"),
        (chain(bones_m=[]), "one bone or more"),
        (chain(limit={"shape": "cone", "angle_rad": 30}), "$.chains[0].limit.angle_rad"),
        (chain(limit={"shape": "spherical", "angle_rad": 1}), '"yaw_rad" is missing'),
        (chain() | {"profile": "unity"}, "univrm"),
        (chain() | {"colliders": [{"shape": "capsule", "radius_m": 1}]}, '"tail_m" is missing'),
        (chain() | {"colliders": [{"shape": "plane", "radius_m": 1}]}, 'unknown key "radius_m"'),
        (chain() | {"colliders": [{"shape": "box", "size_m": [1] * 3, "follow": "head"}]}, "stands still"),
        (chain() | {"links": [{"chains": ["chain0"]}]}, "two different chains"),
        (chain() | {"grabs": [{"chain": "chain0"}]}, "nothing holds the chain"),
        (kick(tick=33, velocity_q8=[0, 10**30, 0]), "the kick at tick 33 is too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_parser_and_the_schema_refuse_the_same(scene, words, tmp_path):
    message = refusal("run", write_json(tmp_path / "scene.json", scene), "--ticks", 5)
    assert "scene.json" in message
    assert words in message
    assert not SCHEMA.is_valid(scene)


@pytest.mark.parametrize(
    ("definition", "place"),
    [
        (None, lambda keys: keys),
        *(
            (name, lambda keys, plural=plural: {plural: [keys]})
            for name, plural in [
                ("point", "points"),
                ("body", "bodies"),
                ("kick", "kicks"),
                ("waiver", "waivers"),
                ("node", "nodes"),
                ("link", "links"),
                ("grab", "grabs"),
            ]
        ),
    ],
)
def test_the_parser_and_the_schema_know_the_same_keys(definition, place, tmp_path):
    keys = set()
    for solver in ({}, {"solver": "matched"}) if definition in ("point", "body") else ({},):
        message = refusal("run", write_json(tmp_path / "scene.json", place({"?": 1} | solver)), "--ticks", 5)
        keys |= set(message.rstrip(".").split("Choose from: ")[1].split(", "))
    known = SCHEMA.schema["$defs"][definition] if definition else SCHEMA.schema
    assert keys == set(known["properties"])


@pytest.mark.parametrize(
    ("definition", "kinds"),
    [
        ("chain", [{}, {"solver": "matched"}, {"change": "*"}]),
        ("collider", [{"shape": shape} for shape in ("capsule", "plane", "box")]),
    ],
)
def test_they_know_the_same_keys_of_each_kind_of_chain_and_collider(definition, kinds, tmp_path):
    keys = set()
    for kind in kinds:
        scene = write_json(tmp_path / "scene.json", {f"{definition}s": [{"?": 1} | kind]})
        keys |= set(refusal("run", scene, "--ticks", 5).rstrip(".").split("Choose from: ")[1].split(", "))
    assert keys == set(SCHEMA.schema["$defs"][definition]["properties"])


def test_the_parser_and_the_schema_know_the_same_metrics(tmp_path):
    for metric in list(SCHEMA.schema["$defs"]["limits"]["properties"])[1:]:
        accepted = 0
        for scene in [
            limit(**{metric + axis: value}) for axis in ("", "/x", "/y") for value in (True, [1, 2])
        ]:
            path = write_json(tmp_path / "scene.json", scene)
            cli("ringdown", path, status=0 if SCHEMA.is_valid(scene) else 2)
            accepted += SCHEMA.is_valid(scene)
        assert accepted > 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ('{"points": [{"k": 200, "c"', "line 1"),
        ('{"points": [{"k": NaN, "c": 60}]}', "$.points[0].k: this is not valid JSON"),
        ('{"points": [{"k": 1, "c": 1, "k": 2}]}', "$.points[0].k: this key is given twice"),
        ('{"points": ' + "[" * 100000, "nested"),
        (json.dumps({"points": [SPRING | {"name": "hair"}], "bodies": [{}]}), '"hair" is used twice'),
        (json.dumps(chain(colliders=["head"])), '$.chains[0].colliders[0]: there is no collider "head"'),
        (json.dumps(chain() | {"grabs": [{"chain": "chain0", "follow": "hand"}]}), "matched"),
        (json.dumps(chain() | {"teleport_m": 1}), "it is for chains of the matched solver"),
        (json.dumps(point() | {"profile": "godot"}), "there is no chain for it to act on"),
        (json.dumps(point(parent="top")), "top"),
        (json.dumps(kick(part="point1")), '$.kicks[0].part: there is no point or body "point1"'),
    ],
    ids=lambda value: value[:20],
)
def test_faults_that_no_schema_sees_are_refused(text, words, tmp_path):
    (tmp_path / "scene.json").write_text(text)
    assert words in refusal("run", tmp_path / "scene.json", "--ticks", 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scene_as_an_editor_saves_it_gives_the_same_run(encoding, tmp_path):
    scene = point(name="Zöpfchen")
    text = "// Tuned by eye\r\n" + json.dumps(scene, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    clean = report("run", write_json(tmp_path / "scene.json", scene), "--trace", GAIT)
    (tmp_path / "scene.json").write_bytes(text.replace("200", "200.0").encode(encoding))
    assert report("run", tmp_path / "scene.json", "--trace", GAIT) == clean


def test_the_stored_scene_gives_the_same_run_again(tmp_path):
    flags = ["--follow", "HMD", "--seed", -7, "--no-snap", "--anchor", "units", "--rate", 72]
    first, path = run(
        tmp_path, {"bodies": [{}], "points": [{"frequency_hz": 3, "zeta": 0.2}]}, "--trace", GAIT, *flags
    )
    resolved = report("info", path)["resolved_scene"]
    assert resolved["bodies"] == [{"name": "", "follow": "head", "seed": -7}]
    assert run(tmp_path, resolved, "--trace", GAIT)[0]["final_hash"] == first["final_hash"]


def test_an_offset_turns_with_its_tracker_and_a_body_does_not(tmp_path):
    quarter_turn_left = [0, np.sqrt(0.5), 0, np.sqrt(0.5)]
    trace = write_csv(tmp_path / "turn.csv", [0, 0.5], head=[[1, 2, 3, *quarter_turn_left]] * 2)
    _, path = run(tmp_path, point(offset_m=[0, 0, -0.5]) | {"bodies": [{}]}, "--trace", trace)
    assert dataset(path, "points/anchor_m")[0, :3].tolist() == [
        [0.5, 2, 3],
        [1, 2 + 17 / 64, 3],
        [1, 2 + 12 / 64, 3],
    ]


@pytest.mark.parametrize(("anchor", "step_q8"), [("q8", 1), ("units", 256)])
def test_anchors_round_halves_away_from_zero(anchor, step_q8, tmp_path):
    position = np.array([0.5, -2.5, 0.49]) * step_q8 / 16384
    trace = write_csv(tmp_path / "still.csv", [0, 0.5], root=[position] * 2)
    _, path = run(tmp_path, point(), "--trace", trace, "--anchor", anchor)
    assert dataset(path, "points/anchor_q8")[0, 0].tolist() == [step_q8, -3 * step_q8, 0]


@pytest.mark.parametrize(
    ("trackers", "followed"),
    [(["left_hand", "head", "hips"], "hips"), (["left_hand", "head"], "head"), (["tail"], "tail")],
)
def test_a_body_follows_the_hips_else_the_head_else_the_only_tracker(trackers, followed, tmp_path):
    trace = write_csv(tmp_path / "trace.csv", [0, 0.5], **{name: [[0, 1, 0]] * 2 for name in trackers})
    assert report("run", "body", "--trace", trace)["summary"][0]["follow"] == followed


def test_a_choice_between_hands_is_left_to_the_user(tmp_path):
    trace = write_csv(tmp_path / "trace.csv", [0, 0.5], left_hand=[[0, 1, 0]] * 2, right_hand=[[0, 1, 0]] * 2)
    assert "--follow. Choose from: left_hand, right_hand" in refusal("run", "body", "--trace", trace)


def test_a_kick_reaches_only_its_part_and_only_at_its_tick(tmp_path):
    kicks = [
        {"tick": 4097, "part": "b", "velocity_q8": [300, 0, 0]},
        {"tick": 3, "part": "a.skirt", "velocity_q8": [0, 0, 9]},
    ]
    _, path = run(tmp_path, {"bodies": [{"name": "a"}, {"name": "b"}], "kicks": kicks}, "--ticks", 4100)
    moving = dataset(path, "points/velocity_q8").any(axis=2)
    assert [int(rows.argmax()) if rows.any() else None for rows in moving.T] == [
        None,
        None,
        3,
        None,
        None,
        None,
    ] + [4097] * 6


@pytest.mark.parametrize(
    ("scene", "warning"),
    [
        ({"bodies": [{"firmness": 3}]}, "chest (y_down): C 1065 is capped to 1000"),
        ({"bodies": [{"firmness": 4}]}, "firmness 4 is capped to 3"),
        ({"bodies": [{}], "rate_hz": 90}, "rings 1.5 times as fast"),
        (point(k=-5), "point0: K -5 is capped to 0"),
        (point(k=2096, c=1000), "point0: unstable"),
        ({"points": [{"frequency_hz": 0.2, "zeta": 1}]}, "rounds to K 0"),
        (kick(tick=6), "ends at tick 5, before 1 kick"),
    ],
)
def test_a_surprise_in_a_scene_is_warned_of(scene, warning, tmp_path):
    done = cli("run", write_json(tmp_path / "scene.json", scene), "--ticks", 5, "--json")
    assert warning in done.stderr
    assert any(warning in line for line in json.loads(done.stdout)["warnings"])


def test_the_last_stable_spring_gets_no_warning(tmp_path):
    assert run(tmp_path, point(k=2095, c=1000), "--ticks", 5)[0]["warnings"] == []


def test_motion_100_km_from_the_origin_is_the_same_motion(tmp_path):
    times = np.arange(200) / 60
    path = np.round(3000 * np.sin(np.outer(times, [5, 13, 7]))) / 16384
    offsets = []
    for origin in (0, [1e5, -1e5, 1e5]):
        _, file = run(
            tmp_path,
            {"bodies": [{}]},
            "--trace",
            write_csv(tmp_path / "trace.csv", times, head=path + origin),
        )
        offsets.append(dataset(file, "points/position_q8") - dataset(file, "points/anchor_q8"))
    assert np.array_equal(*offsets)
    assert offsets[0].any()


@pytest.mark.parametrize("kernel", ["auto", "plain"])
@pytest.mark.parametrize(
    ("metres", "words"), [(1e6, "a jump"), (1e13, "from the origin"), (1e140, "from the origin")]
)
def test_a_jump_too_large_for_the_arithmetic_is_refused_at_its_tick(metres, words, kernel, tmp_path):
    path = np.zeros((50, 3))
    path[37:, 1] = -metres
    trace = write_csv(tmp_path / "trace.csv", np.arange(50) / 60, root=path)
    message = refusal("run", "body", "--trace", trace, "--kernel", kernel)
    assert 'tick 37, point "hair"' in message
    assert words in message
