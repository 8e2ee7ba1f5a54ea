"""Scenes and run files with a VR body."""

import csv

import h5py
import pytest

from support import (
    CORPORA,
    GAIT,
    SCHEMA,
    assert_resumes_after_a_kill,
    cli,
    oracle,
    refusal,
    repair_content_hash,
    report,
    write_json,
)
from vr_rigs import FLOOR, SABRE

BUSY = {
    "props": [SABRE, {"name": "=ball", "position_m": [0, 1, 2], "restitution": 0.9}],
    "obstacles": [FLOOR],
}


def refused(body, tmp_path):
    return refusal("run", write_json(tmp_path / "scene.json", {"vr_body": body}), "--ticks", 5)


def moves(**keys):
    return {"play_space": {"moves": [keys]}}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (None, "nothing to simulate"),
        ([], "an object"),
        ({"hands": {"force": 9}}, 'Did you mean "force_n"?'),
        ({"hands": {"force_n": 0}}, "$.vr_body.hands.force_n"),
        ({"left_hand": {"shape": "box"}}, "one of sphere, capsule"),
        ({"torso": {"steering": "pid"}}, "one of velocity, spring"),
        ({"props": [{"shape": "capsule"}]}, "length_m"),
        ({"props": [{"restitution": 1.1}]}, "restitution"),
        ({"props": [{"held_by": "foot"}]}, 'there is no hand "foot"'),
        ({"props": [{"mask": 2**32}]}, "0 to 4294967295"),
        ({"obstacles": [{"shape": "box"}]}, "size_m"),
        ({"obstacles": [{"shape": "plane", "radius_m": 1}]}, 'unknown key "radius_m"'),
        ({"grabs": [{}]}, "hand"),
        ({"grabs": [{"hand": "left_hand", "tick": 0}]}, "1 or more"),
        (moves(kind="travel"), "velocity_m_s"),
        (moves(kind="snap_turn", angle_rad=1, to_s=2), 'unknown key "to_s"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_parser_and_the_schema_refuse_the_same(body, words, tmp_path):
    assert words in refused(body, tmp_path)
    assert not SCHEMA.is_valid({"vr_body": body})


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"head": None, "hands": None}, "no hand, torso, prop or pad"),
        ({"head": None, "torso": {}}, "no head to chase"),
        ({"hands": {"follow": "wand"}}, "drives two"),
        ({"props": [{"name": "torso"}]}, "used twice"),
        ({"props": [SABRE, SABRE | {"name": "other"}]}, "starts with two props"),
        ({"props": [SABRE], "grabs": [{"hand": "left_hand", "prop": "saber"}]}, 'Did you mean "sabre"?'),
        ({"grabs": [{"hand": "left_hand", "from_s": 2, "to_s": 1}]}, "lasts for no time"),
        ({"grabs": [{"hand": "left_hand", "from_s": 2, "release_tick": 900}]}, "both times and ticks"),
        ({"pads": [{"follow": "head"}]}, "player's own"),
        ({"pads": [{"node": "chest"}]}, "there is no node"),
        ({"avatar": {}}, "no humanoid"),
        ({"obstacles": [{"shape": "plane", "normal": [0, 0, 0]}]}, "a direction"),
        ({"props": [{}] * 254}, "257 parts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_makes_no_sense_is_refused_with_its_cause(body, words, tmp_path):
    assert words in refused(body, tmp_path)


@pytest.fixture
def words(tmp_path):
    return ["run", write_json(tmp_path / "scene.json", {"rate_hz": 90, "vr_body": BUSY}), "--trace", GAIT]


def test_every_reader_takes_a_run_whole_or_thinned(words, tmp_path):
    whole, thinned, other, table = (tmp_path / name for name in ("a.h5", "b.h5", "c.h5", "a.csv"))
    cli(*words, "-o", whole)
    cli(*words, "--every", 7, "-o", thinned)
    cli(*words, "--force", 5, "-o", other)
    oracle("verify", whole, thinned)
    assert [file["rigid_bodies"] for file in report("verify", whole, thinned)["files"]] == [5, 5]
    cli("diff", whole, thinned)
    assert "hand" in cli("diff", whole, other, status=1).stdout
    cli("export", thinned, "-o", table)
    with table.open() as file, h5py.File(whole) as run:
        rows = [row for row in csv.DictReader(file) if row["part"] == "'=ball"]
        assert [float(row["position_m_y"]) for row in rows] == run["vr/position_m"][:, 3, 1].tolist()
    cli("diff", whole, table)


@pytest.mark.parametrize("name", ["position_m", "spin_rad_s", "force_n", "elbow_m", "events/impulse_n_s"])
def test_both_verifiers_catch_an_altered_value(name, words, tmp_path):
    path = tmp_path / "run.h5"
    cli(*words, "-o", path)
    with h5py.File(path, "r+") as file:
        file["vr"][name][2] += 1e-9
    repair_content_hash(path)
    for verify in (cli, oracle):
        done = verify("verify", path, status=1)
        assert name.split("/")[-1] in done.stdout + done.stderr


@pytest.mark.parametrize("flags", [["--fps", 72], ["--frames", "hitching", "--variable-step"]])
def test_a_vr_body_takes_an_engines_frames(flags, words, tmp_path):
    assert report(*words, *flags, "-o", tmp_path / "run.h5")["vr"]["ledger"]["closes"]
    oracle("verify", tmp_path / "run.h5")


def test_a_killed_run_resumes_to_the_same_bytes(words, tmp_path):
    words += ["--rate", 8000, "--force", 5]
    assert_resumes_after_a_kill(words, tmp_path)


def test_a_file_of_format_4_still_opens_and_verifies():
    path = CORPORA / "runs" / "format-4.h5"
    info = report("info", path)
    assert info["format_version"] == 4
    assert info["final_hash"] in cli("verify", path).stdout
    assert info["final_hash"] in oracle("verify", path).stdout


def keys_in(schema):
    """With those of the definitions that it builds on."""
    bases = [*schema.get("allOf", ())]
    bases += [SCHEMA.schema["$defs"][schema["$ref"].rpartition("/")[2]]] if "$ref" in schema else []
    return set(schema.get("properties", ())).union(*map(keys_in, bases))


def shapes(*names):
    return [{"shape": name} for name in ("sphere", "capsule", *names)]


MOVES = [
    {"kind": "travel", "velocity_m_s": [1, 0, 0], "tick": 1},
    {"kind": "turn", "rate_rad_s": 1, "tick": 1},
    {"kind": "snap_turn", "angle_rad": 1, "tick": 1},
    {"kind": "teleport", "to_m": [1, 0, 0], "tick": 1},
]


@pytest.mark.parametrize(
    ("definition", "place", "kinds"),
    [
        ("body", lambda keys: keys, [{}]),
        ("hand", lambda keys: {"left_hand": keys}, shapes()),
        ("torso", lambda keys: {"torso": keys}, shapes("box")),
        ("arms", lambda keys: {"arms": keys}, [{}]),
        ("grip", lambda keys: {"grip": keys}, [{}]),
        ("play_space", lambda keys: {"play_space": keys}, [{}]),
        ("move", lambda keys: {"play_space": {"moves": [keys]}}, MOVES),
        ("prop", lambda keys: {"props": [keys]}, shapes()),
        ("pad", lambda keys: {"pads": [keys]}, shapes()),
        ("obstacle", lambda keys: {"obstacles": [keys]}, shapes("box", "plane")),
        ("grab", lambda keys: {"grabs": [keys]}, [{"hand": "left_hand", "tick": 1}]),
    ],
)
def test_the_parser_and_the_schema_know_the_same_keys(definition, place, kinds, tmp_path):
    keys = set()
    for kind in kinds:
        scene = write_json(tmp_path / "scene.json", {"vr_body": place(kind | {"?": 1})})
        keys |= set(refusal("run", scene, "--ticks", 5).rstrip(".").split("Choose from: ")[1].split(", "))
    assert keys == keys_in(SCHEMA.schema["$defs"][f"vr_{definition}"])
