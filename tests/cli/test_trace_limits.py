"""The limits in docs/formats.md, from both sides, and counts that a file cannot back."""

import json
import os
import resource
import struct

import numpy as np
import pytest

import softsim
from recordings import POINT, bvh, glb, gltf, lines, motive, read, saved, trc
from softsim import InputError
from support import refusal, report

SMALL = "time_s,x,y,z\n0,0,1,0\n0.1,0,1.1,0\n"
STEPS = np.array([[0, 1, 0], [0, 1.1, 0]])
DAY_S = 86400


def with_titles(count):
    return "A title\n" * count + SMALL


def with_columns(count):
    header, *rows = SMALL.splitlines()
    more = count - 4
    return lines([[header, *(f"c{number}" for number in range(more))], *([row, *"0" * more] for row in rows)])


def with_trackers(count):
    header = [f"m{number}_pos_{axis}" for number in range(count) for axis in "xyz"]
    return lines([["time_s", *header], [0, *"010" * count], [1, *"011" * count]])


def with_devices(count):
    rows = [[time, f"m{number}", 0, 1, time] for time in (0, 1) for number in range(count)]
    return lines([["time_s", "device", "x", "y", "z"], *rows])


def with_joints(count, positions=STEPS, **options):
    return bvh([{f"j{number}": (0, 0.001, 0) for number in range(count - 1)}], positions, **options)


def chain(count, duration_s=1 / 32):
    nodes = [{"children": [number + 1]} for number in range(count - 1)] + [{}]
    return gltf(nodes, rise=[(0, "translation", [0, duration_s], STEPS, "LINEAR")])


def with_nodes(count):
    return glb(*chain(count))


def with_seconds(count):
    return SMALL.replace("0.1,", f"{count},")


def nested(depth):
    return "[" * depth + "0" + "]" * depth


def with_gltf_nesting(depth):
    document, buffer = chain(1)
    return glb(document | {"extensions": {"EXT_deep": json.loads(nested(depth - 2))}}, buffer)


LIMITS = {
    "lines above the header": (with_titles, 200, "header"),
    "columns": (with_columns, 100_000, "columns"),
    "trackers": (with_trackers, 10_000, "over 10000 trackers"),
    "devices": (with_devices, 10_000, "over 10000 trackers"),
    "joints": (with_joints, 10_000, "over 10000 joints"),
    "nodes": (with_nodes, 10_000, "over 10000 nodes"),
    "duration": (with_seconds, 30 * DAY_S, "30 days"),
    "nesting in gltf": (with_gltf_nesting, 64, "nested over 64"),
}


@pytest.mark.parametrize("what", LIMITS)
def test_a_file_that_reaches_a_limit_is_read(what, tmp_path):
    write, limit, _ = LIMITS[what]
    info = read(tmp_path, write(limit), units="m").info
    assert (info.frames, len(info.trackers)) == (2, limit if limit == 10_000 else 1)


@pytest.mark.parametrize("what", LIMITS)
def test_a_file_just_past_a_limit_is_refused(what, tmp_path):
    write, limit, words = LIMITS[what]
    with pytest.raises(InputError, match=f"/take.*{words}"):
        read(tmp_path, write(limit + 1), units="m")


@pytest.mark.parametrize("kind", ["mapping", "scene"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f'{{"k0": {nested(31)}}}', "k0"),
        (f'{{"k0": {nested(32)}}}', "nested"),
        (f'{{"k0": {nested(100_000)}}}', "nested"),
        (json.dumps({f"k{number}": 0 for number in range(1000)}), "k0"),
        (json.dumps({f"k{number}": 0 for number in range(1001)}), "1000 keys"),
    ],
    ids=["32 deep", "33 deep", "far too deep", "1000 keys", "1001 keys"],
)
def test_json_is_refused_for_its_size_only_past_the_limits(kind, text, words, tmp_path):
    """Within them it is parsed, and refused for its first key."""
    path, trace = saved(tmp_path, text, "deep.json"), saved(tmp_path, SMALL)
    scene, mapping = (path, None) if kind == "scene" else (POINT, path)
    with pytest.raises(InputError, match=rf"deep\.json.*{words}"):
        softsim.run(scene, trace, map=mapping)


def little_memory():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


def test_a_file_over_4_gib_is_refused_before_it_is_read(tmp_path):
    path = saved(tmp_path, SMALL)
    os.truncate(path, (4 << 30) + 1)
    line = refusal("trace", "info", path, preexec_fn=little_memory)
    path.unlink()
    assert "over 4 GiB" in line


def bsor(length, frames):
    """Every string but the first is empty."""
    header = struct.pack("<i", length) + bytes(12 * 4 + 4 + 3 * 4 + 4 + 1 + 4 * 4)
    return b"\x69\x3d\x2d\x44\x01\x00" + header + b"\x01" + struct.pack("<i", frames) + bytes(92)


def patched_glb(offset):
    content = with_nodes(1)
    return content[:offset] + struct.pack("<I", 2**32 - 16) + content[offset + 4 :]


def edited_glb(key, change, without=None):
    document, buffer = chain(1)
    document[key][0].update(change)
    document[key][0].pop(without, None)
    return glb(document, buffer)


SPARSE = {
    "count": 2**31 - 1,
    "indices": {"bufferView": 0, "componentType": 5125},
    "values": {"bufferView": 0},
}
CLAIMS = {
    "bsor frames": (bsor(0, 30_000_000), "declares 30000000 frames"),
    "bsor string": (bsor(2**31 - 1, 1), "truncated"),
    "bvh frames": (with_joints(2, declared=50_000_000), "declares 50000000 frames and holds 2"),
    "bvh frames past all poses": (with_joints(2, declared=50_000_001), "number of frames"),
    "bvh channels": (with_joints(2).replace("CHANNELS 3", "CHANNELS 2000000000"), "number of channels"),
    "bvh joints by frames": (with_joints(5000, [[0, 1, 0]] * 2200), "11010000 poses, over the limit"),
    "glb length": (patched_glb(8), "truncated"),
    "glb text length": (patched_glb(12), "truncated"),
    "glb binary length": (patched_glb(with_nodes(1).rindex(b"BIN") - 4), "binary chunk"),
    "gltf buffer": (edited_glb("buffers", {"byteLength": 2**31}), "too short"),
    "gltf data uri": (
        edited_glb("buffers", {"byteLength": 2**31, "uri": "data:application/octet-stream;base64,AAAA"}),
        "cannot be read",
    ),
    "gltf accessor": (edited_glb("accessors", {"count": 2**30}), "does not fit"),
    "gltf accessor of zeros": (edited_glb("accessors", {"count": 2**30}, "bufferView"), "has no data"),
    "gltf sparse accessor": (edited_glb("accessors", {"sparse": SPARSE}), "does not fit"),
    "gltf keys a day apart": (glb(*chain(1, DAY_S)), "poses, over the limit"),
    "gltf nodes by samples": (glb(*chain(5000, 20)), "poses, over the limit"),
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_count_that_the_file_cannot_back_is_refused_in_little_memory(claim, tmp_path):
    content, words = CLAIMS[claim]
    assert words in refusal(
        "trace", "info", saved(tmp_path, content), "--units", "m", preexec_fn=little_memory
    )


@pytest.mark.parametrize(
    "content",
    [
        trc({"M1": STEPS}, units="m", declared=2_000_000_000),
        motive([("Marker", "M1", STEPS, None)]).replace("Exported Frames,2", "Exported Frames,2000000000"),
    ],
    ids=["trc", "motive"],
)
def test_an_exports_count_of_frames_sizes_nothing(content, tmp_path):
    info = report("trace", "info", saved(tmp_path, content), preexec_fn=little_memory)
    assert info["frames"] == 2
    assert "it declares 2000000000 frames and holds 2" in info["warnings"]
