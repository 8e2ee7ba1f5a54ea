"""Mappings: what each key does, what a wrong one says, and that the printed one can be handed back."""

import json
import re

import numpy as np
import pytest

import softsim
from recordings import (
    PERSON,
    POINT,
    TIMES,
    angles,
    assert_motion,
    by_device,
    channels_of,
    columns,
    glb,
    gltf,
    in_file,
    lines,
    log,
    motion,
    motive,
    named,
    poses,
    read,
    saved,
    table,
    trc,
    vicon,
)
from softsim import InputError
from support import cli, report, same_bits

WAND, TURN = in_file("right_hand", units="mm", axes="unity")
OPAQUE = lines(
    [
        ["Zeit", *(f"K{number}" for number in range(1, 14))],
        *np.c_[
            1000 * TIMES, poses("head", order="wxyz", units="cm", axes="unity"), WAND, angles(TURN, "yxz")
        ],
    ]
)
HEAD = {"position": ["K1", "K2", "K3"], "quaternion_wxyz": [5, 6, 7, 8]}
ANGLES = {
    "position": [9, 10, 11],
    "units": "mm",
    "euler_xyz": [12, 13, 14],
    "euler_order": "yxz",
    "angle_unit": "deg",
}
MAPPING = {
    "units": "cm",
    "axes": "unity",
    "time": {"column": "Zeit", "unit": "ms"},
    "trackers": {"head": HEAD, "wand": ANGLES},
}


@pytest.mark.parametrize("form", ["dict", "file", "utf-16 file with comments"])
def test_the_manuals_mapping_reads_a_table_whose_names_say_nothing(form, tmp_path):
    text = json.dumps(MAPPING, indent=2)
    if "utf-16" in form:
        text = f"// For take 3\n{text} /* done */".replace("\n", "\r\n").encode("utf-16")
    trace = read(tmp_path, OPAQUE, map=MAPPING if form == "dict" else saved(tmp_path, text, "map.json"))
    assert_motion(trace, "head")
    assert_motion(trace, "right_hand", "wand")


@pytest.mark.parametrize(
    ("wrong", "flag"),
    [
        ({"units": "mm"}, {"units": "cm"}),
        ({"axes": "unreal"}, {"axes": "unity"}),
        ({"time": {"column": "Zeit", "unit": "s"}}, {"time_unit": "ms"}),
        ({"time": {"column": "Zeit", "unit": "s"}}, {"frame_rate_hz": 60}),
        ({"time": {"frame_rate_hz": 30}}, {"frame_rate_hz": 60}),
        ({"trackers": {"head": HEAD, "wand": ANGLES | {"euler_order": "xyz"}}}, {"euler": "yxz"}),
        ({"trackers": {"head": HEAD, "wand": ANGLES | {"angle_unit": "rad"}}}, {"angle_unit": "deg"}),
    ],
    ids=lambda each: next(iter(each)),
)
def test_a_flag_outranks_the_mapping(wrong, flag, tmp_path):
    trace = read(tmp_path, OPAQUE, map=MAPPING | wrong, **flag)
    assert_motion(trace, "head")
    assert_motion(trace, "right_hand", "wand")


@pytest.mark.parametrize(
    ("clocks", "time"),
    [
        ({"time": 2 * TIMES, "b": TIMES}, {"column": "b"}),
        ({"a": 7 * np.arange(121)}, {"column": 1, "unit": "420Hz"}),
        ({"a": [1 / 60] * 121}, {"column": "a", "holds_steps": True}),
        ({"dt": TIMES}, {"column": "dt", "holds_steps": False}),
        ({"b": TIMES % 1 * 1e9, "a": TIMES // 1}, {"column": "a", "nanoseconds_column": "b"}),
        ({"time": 2 * TIMES}, {"frame_rate_hz": 60}),
    ],
    ids=["column", "unit", "steps", "no steps", "nanoseconds", "rate"],
)
def test_the_time_can_be_mapped_while_the_rest_is_inferred(clocks, time, tmp_path):
    assert_motion(read(tmp_path, table(clocks | columns("head")), map={"time": time}), "head")


BODY = poses("head")
NAMED = {
    "csv": log("head").replace("head", "Body 1"),
    "devices": by_device({"head": "Body 1", "hips": "Body 2"}),
    "motive": motive([("Rigid Body", "Body 1", BODY[:, :3], BODY[:, 3:])]),
    "gltf": glb(*gltf([{"name": "Body 1"}], nod=channels_of("head"))),
}


@pytest.mark.parametrize("form", NAMED)
def test_names_rename_a_tracker_or_a_device(form, tmp_path):
    trace = read(tmp_path, NAMED[form], map={"names": {"Body 1": "head"}})
    assert trace.info.trackers["head"].name_in_file == "Body 1"
    assert_motion(trace, "head", within=1e-6)


def test_names_can_swap_the_hands(tmp_path):
    names = {"left_hand": "right_hand", "right_hand": "left_hand"}
    assert_motion(read(tmp_path, log(*PERSON), map={"names": names}), "left_hand", "right_hand")


@pytest.mark.parametrize(
    "more", [{}, {"trackers": {"any": {"position": [3, 4, 5], "quaternion_xyzw": [6, 7, 8, 9]}}}]
)
def test_a_device_column_of_numbers_can_be_named(more, tmp_path):
    mapping = {"device_column": "slot", "names": {"0": "head", "3": "hips"}, **more}
    trace = read(tmp_path, by_device({"head": 0, "hips": 3}, "slot"), map=mapping)
    assert_motion(trace, "head")
    assert_motion(trace, "hips")


@pytest.mark.parametrize(
    "mapping",
    [{"device_column": None}, {"trackers": {"root": {"position": ["x", "y", "z"]}}}],
    ids=["null", "trackers given"],
)
def test_a_column_can_be_kept_from_naming_devices(mapping, tmp_path):
    content = table({"time": TIMES, "name": ["cup"] * 60 + ["plate"] * 61, **named("{}", "xyz", BODY[:, :3])})
    assert list(read(tmp_path, content).info.trackers) == ["cup", "plate"]
    assert_motion(read(tmp_path, content, map=mapping), "head", "root", rotations=False)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("unit", "cm"),
        ("units", "furlong"),
        ("units", ["cm"]),
        ("axes", "maya"),
        ("animation", 1),
        ("names", ["head"]),
        ("names.nobody", "hips"),
        ("names.wand", 7),
        ("device_column", "K1"),
        ("time.column", "Uhr"),
        ("time.column", 0),
        ("time.column", 15),
        ("time.unit", "days"),
        ("time.holds_steps", "yes"),
        ("time.nanoseconds_column", "K1"),
        ("time.rate", 60),
        ("trackers", {}),
        ("trackers.head.rotation", [5, 6, 7, 8]),
        ("trackers.head.position", [2, 3]),
        ("trackers.head.position", [2, 2, 3]),
        ("trackers.head.position", ["K1", "K2", "K99"]),
        ("trackers.head.quaternion_wxyz", [5, 6, 7]),
        ("trackers.head.euler_xyz", [12, 13, 14]),
        ("trackers.head.euler_order", "yxz"),
        ("trackers.wand.units", "furlong"),
        ("trackers.wand.euler_order", "xxz"),
        ("trackers.wand.angle_unit", "grad"),
    ],
    ids=str,
)
def test_a_bad_mapping_is_refused_with_its_file_and_key(key, value, tmp_path):
    mapping = inner = json.loads(json.dumps(MAPPING))
    *path, last = key.split(".")
    for each in path:
        inner = inner.setdefault(each, {})
    inner[last] = value
    with pytest.raises(InputError, match=r"map\.json.*" + ".*".join(map(re.escape, [*path, last]))):
        read(tmp_path, OPAQUE, map=saved(tmp_path, json.dumps(mapping), "map.json"))


YAW = named("head_{}", ["pitch", "yaw", "roll"], angles(motion("head")[1], "yxz"))
SPACE = {"units": "cm", "axes": "unity"}
CASES = {
    "inferred centimetres": (log(*PERSON, units="cm"), {}),
    "a scale and axes": (log(*PERSON, units=0.05, axes="unreal"), {"units": 0.05, "axes": "unreal"}),
    "a mapping": (OPAQUE, {"map": MAPPING}),
    "angles": (table({"time": 1000 * TIMES, **columns("head", rotations=False), **YAW}), {}),
    "a rotator": (
        table({"time": TIMES, **columns("head", rotations=False), **YAW}),
        {"axes": "unreal", "units": "m"},
    ),
    "a frame rate": (table(columns("head")), {"frame_rate_hz": 60}),
    "counted frames": (table({"frame": 2 * np.arange(121), **columns("head")}), {"frame_rate_hz": 120}),
    "steps": (table({"dt": [1 / 60] * 121, **columns("head")}), {}),
    "dates": (table({"time": [f"13:08:{time:06.3f}" for time in TIMES], **columns("head")}), {}),
    "ros": (table({"sec": TIMES // 1, "nanosec": TIMES % 1 * 1e9, **columns("head")}), {}),
    "devices": (by_device({"head": "HMD", "left_hand": "LeftHand", "hips": "A7"}, **SPACE), SPACE),
    "renamed devices": (NAMED["devices"], {"map": {"names": {"Body 2": "hips"}}}),
    "no devices": (
        table({"time": TIMES, "name": ["cup", "plate"] * 60 + ["cup"], **named("{}", "xyz", BODY[:, :3])}),
        {"map": {"device_column": None}},
    ),
    "no header": (lines(np.c_[TIMES, poses("hips", order="wxyz"), poses("head", order="wxyz")]), {}),
    "two header lines": (
        ",Head,,,Hips,,\nt,X,Y,Z,X,Y,Z\n" + lines(np.c_[TIMES, BODY[:, :3], WAND / 1000]),
        {},
    ),
    "packed cells": (
        "t;HeadPos\n" + "".join("{};({}, {}, {})\n".format(*row) for row in np.c_[TIMES, BODY]),
        {},
    ),
    "tum": (lines(np.c_[TIMES, BODY], " "), {}),
    "euroc": (lines([14 * 10**17 + 10**7 * row, *pose] for row, pose in enumerate(BODY)), {}),
    "motive": (NAMED["motive"], {"map": {"names": {"Body 1": "head"}}}),
    "vicon": (vicon("Trajectories", {"Ann:Head": WAND}), {}),
    "trc": (trc({"Pelvis": WAND}), {"axes": "unity"}),
    "gltf": (
        glb(*gltf([{"name": "HMD"}], a=channels_of("hips"), b=channels_of("head"))),
        {"map": {"animation": 2}},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_mapping_that_was_used_gives_the_same_run_with_no_flag(case, tmp_path):
    content, reading = CASES[case]
    first = read(tmp_path, content, **reading)
    again = read(tmp_path, content, map=first.info.mapping)
    assert (list(again.info.trackers), again.info.mapping) == (list(first.info.trackers), first.info.mapping)
    for tracker in first.info.trackers:
        a, b = (softsim.run(POINT, trace, follow=tracker) for trace in (first, again))
        assert same_bits(a["input/position_m"], b["input/position_m"])
        assert same_bits(a["input/rotation"], b["input/rotation"])


def test_the_mapping_that_trace_info_prints_can_be_saved_edited_and_given_back(tmp_path):
    path = saved(tmp_path, log(*PERSON, **SPACE).replace("head", "Köpfchen"))
    flags = ["--units", "cm", "--axes", "unity"]
    printed = cli("trace", "info", path, *flags).stdout.partition("--map:\n")[2]
    mapping = saved(tmp_path, printed, "map.json")
    run = ["run", "body", "--trace", path, "--follow", "left_hand"]
    assert report(*run, "--map", mapping)["final_hash"] == report(*run, *flags)["final_hash"]
    saved(tmp_path, printed.replace('"left_hand":', '"wand":'), "map.json")
    assert_motion(softsim.Trace(path, map=mapping), "left_hand", "wand")
