"""glTF, GLB and VRMA animations, against kinematics done with SciPy."""

import base64
import json

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline, make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from recordings import TIMES, assert_motion, assert_poses, channels_of, glb, gltf, read, said, saved
from softsim import InputError

BINARY32 = 2e-6
KEYS = np.array([0, 0.5, 1.25, 2])
TURNS = Rotation.from_rotvec([[0.1, 0.2, 0.3], [0.5, -0.3, 0.2], [-0.2, 0.6, 0.4], [0.3, 0.1, -0.5]])
VALUES = {
    "translation": np.array([[0, 1, 0], [0.1, 1.05, 0], [0.15, 1, -0.1], [0.05, 0.9, -0.15]]),
    "rotation": TURNS.as_quat(),
    "scale": np.array([[1, 1, 1], [1.2, 0.9, 1], [1.1, 1.3, 0.8], [1, 1.1, 1.2]]),
}
ARM = [{"name": "arm", "children": [1]}, {"name": "tip", "translation": [0.1, 0.2, 0.3]}]


def nod():
    return gltf([{"name": "Head"}], nod=channels_of("head"))


def slide():
    return gltf(ARM, slide=[(0, "translation", KEYS, VALUES["translation"], "LINEAR")])


def with_uri(document, uri):
    document["buffers"][0]["uri"] = uri
    return json.dumps(document, indent=1)


@pytest.mark.parametrize("container", ["glb", "data uri", "external buffer"])
def test_each_container_gives_the_same_motion(container, tmp_path):
    document, buffer = nod()
    if container == "glb":
        content = glb(document, buffer)
    elif container == "data uri":
        content = with_uri(
            document, "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
        )
    else:
        saved(tmp_path, buffer, "my keys.bin")
        content = with_uri(document, "my%20keys.bin")
    trace = read(tmp_path, content)
    assert (trace.info.format, trace.info.frames, list(trace.info.trackers)) == ("gltf", 121, ["head"])
    assert_motion(trace, "head", within=BINARY32)


def test_an_external_buffer_that_is_missing_or_short_is_refused(tmp_path):
    document, buffer = nod()
    with pytest.raises(InputError, match=r'"keys\.bin" is not there'):
        read(tmp_path, with_uri(document, "keys.bin"))
    saved(tmp_path, buffer[:-4], "keys.bin")
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path, with_uri(document, "keys.bin"))


@pytest.mark.parametrize("uri", ["../keys.bin", "link.bin"])
def test_a_buffer_outside_the_files_folder_is_not_read(uri, tmp_path):
    document, buffer = nod()
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "link.bin").symlink_to(saved(tmp_path, buffer, "keys.bin"))
    with pytest.raises(InputError, match="outside its folder"):
        read(folder, with_uri(document, uri))


def curve(path, interpolation):
    """What a file stores for the keys, and what that means at each tick."""
    values = VALUES[path]
    if interpolation == "STEP":
        return values, values[np.searchsorted(KEYS, TIMES, side="right") - 1]
    if interpolation == "LINEAR" and path == "rotation":
        # A key's sign must not send it the long way round.
        return values * [[1], [-1], [1], [1]], Slerp(KEYS, TURNS)(TIMES).as_quat()
    if interpolation == "LINEAR":
        return values, make_interp_spline(KEYS, values, k=1)(TIMES)
    arriving, leaving = np.random.default_rng(1).uniform(-0.3, 0.3, (2, *values.shape))
    expected = np.empty((len(TIMES), values.shape[1]))
    for key in range(len(KEYS) - 1):
        spline = CubicHermiteSpline(
            KEYS[key : key + 2], values[key : key + 2], [leaving[key], arriving[key + 1]]
        )
        expected[KEYS[key] <= TIMES] = spline(TIMES[KEYS[key] <= TIMES])
    return np.stack([arriving, values, leaving], axis=1).reshape(-1, values.shape[1]), expected


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
@pytest.mark.parametrize("paths", [["translation"], ["rotation"], ["scale"], list(VALUES)], ids="+".join)
def test_a_child_follows_its_parents_curves_between_the_keys(paths, interpolation, tmp_path):
    now, channels = {"translation": 0, "rotation": [0, 0, 0, 1], "scale": 1}, []
    for path in paths:
        stored, now[path] = curve(path, interpolation)
        channels.append((0, path, KEYS, stored, interpolation))
    trace = read(tmp_path, glb(*gltf(ARM, wave=channels)))
    rotation = Rotation.from_quat(now["rotation"])
    position = now["translation"] + rotation.apply(now["scale"] * np.array(ARM[1]["translation"]))
    assert trace.info.frames == len(KEYS)
    assert_poses(trace, "tip", position, rotation, within=BINARY32)


@pytest.mark.parametrize("form", ["parts", "matrix"])
@pytest.mark.parametrize("turn", [[0.3, -0.8, 0.5], [np.pi, 0, 0], [0.1, 3, 0], [0, 0.1, 3]], ids=str)
def test_nested_nodes_inherit_place_turn_and_scale_in_any_order_of_the_file(form, turn, tmp_path):
    shift, stand, scale = np.array([0.5, 0.2, -0.3]), Rotation.from_rotvec(turn), np.array([0.5, 2, 1.5])
    top = {"translation": shift.tolist(), "rotation": stand.as_quat().tolist(), "scale": scale.tolist()}
    if form == "matrix":
        top = {"matrix": np.r_[np.c_[stand.as_matrix() * scale, shift], [[0, 0, 0, 1]]].ravel("F").tolist()}
    wrist = Rotation.from_rotvec([0.4, 0, -0.7])
    nodes = [
        {"name": "tip", "translation": [0.1, 0.2, 0.3], "rotation": wrist.as_quat().tolist()},
        {"name": "lamp"},
        {"name": "arm", "translation": [0, 0.4, 0], "children": [0]},
        {"name": "stand", "children": [2, 1], **top},
    ]
    trace = read(tmp_path, glb(*gltf(nodes, wave=[(2, "rotation", KEYS, VALUES["rotation"], "LINEAR")])))
    arm = Slerp(KEYS, TURNS)(TIMES)
    position = shift + stand.apply(scale * (arm.apply([0.1, 0.2, 0.3]) + np.array([0, 0.4, 0])))
    assert set(trace.info.trackers) == {"arm", "tip"}
    assert_poses(trace, "tip", position, stand * arm * wrist, within=BINARY32)


def test_a_channel_holds_its_end_keys_while_another_runs(tmp_path):
    late = (0, "translation", [0.5, 1], [[0, 1, 0], [0, 1, 0.2]], "LINEAR")
    trace = read(tmp_path, glb(*gltf(ARM, wave=[late, (0, "rotation", KEYS, VALUES["rotation"], "LINEAR")])))
    position = np.outer(np.interp(TIMES, [0.5, 1], [0, 0.2]), [0, 0, 1]) + np.array([0, 1, 0])
    assert trace.info.frames == 5
    assert_poses(trace, "arm", position, Slerp(KEYS, TURNS)(TIMES), within=BINARY32)


def test_a_vrma_file_gives_its_humanoid_bones_and_not_its_expressions(tmp_path):
    nodes = [
        {"name": "J_01", "children": [1]},
        {"name": "J_02", "translation": [0, 0.6, 0]},
        {"name": "happy"},
    ]
    smile = (2, "translation", [0, 5], [[0, 0, 0], [1, 0, 0]], "LINEAR")
    hips = [(0, path, KEYS, VALUES[path], "LINEAR") for path in ("translation", "rotation")]
    document, buffer = gltf(nodes, bow=[*hips, smile])
    humanoid = {"humanBones": {"hips": {"node": 0}, "head": {"node": 1}}}
    expressions = {"preset": {"happy": {"node": 2}}}
    document["extensions"] = {"VRMC_vrm_animation": {"humanoid": humanoid, "expressions": expressions}}
    trace = read(tmp_path, glb(document, buffer))
    assert (trace.info.format, list(trace.info.trackers)) == ("vrma", ["hips", "head"])
    rotation = Slerp(KEYS, TURNS)(TIMES)
    position = curve("translation", "LINEAR")[1] + rotation.apply([0, 0.6, 0])
    assert_poses(trace, "head", position, rotation, within=BINARY32)


TWO = glb(*gltf([{"name": "prop"}], nod=channels_of("head"), wave=channels_of("left_hand")))


@pytest.mark.parametrize(
    ("wanted", "part"), [(None, "head"), (1, "head"), (2, "left_hand"), ("wave", "left_hand")]
)
def test_the_first_animation_is_read_aloud_unless_another_is_named(wanted, part, tmp_path):
    trace = read(tmp_path, TWO, map=wanted and {"animation": wanted})
    assert said(trace.info.assumptions, '"nod"', "--map") == (wanted is None)
    assert_motion(trace, part, "prop", within=BINARY32)


@pytest.mark.parametrize("wanted", [0, 3, -1, "bow"])
def test_an_animation_that_is_not_there_is_refused_with_those_that_are(wanted, tmp_path):
    with pytest.raises(InputError, match=r"animation.*nod.*wave"):
        read(tmp_path, TWO, map={"animation": wanted})


def test_a_glb_cut_at_any_byte_is_refused(tmp_path):
    whole = glb(*slide())
    assert read(tmp_path, whole).info.frames == len(KEYS)
    for size in range(4, len(whole)):
        with pytest.raises(InputError, match="truncated"):
            read(tmp_path, whole[:size])


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        *(("accessors/1/count", count, "does not fit") for count in (5, 2**31, 2**62, 2**64 - 1)),
        *(("accessors/1/byteOffset", offset, "does not fit") for offset in (4, 2**40, 2**64 - 4)),
        *(("bufferViews/1/byteOffset", offset, "does not fit") for offset in (20, 2**40, 2**64 - 4)),
        ("accessors/1/byteOffset", -4, "cannot be read"),
        ("bufferViews/1/byteOffset", -4, "cannot be read"),
        ("bufferViews/1/byteLength", 2**40, "does not fit"),
        ("bufferViews/1/byteStride", 252, "does not fit"),
        ("bufferViews/1/buffer", 1, "buffer"),
        ("buffers/0/byteLength", 2**40, "too short"),
        ("accessors/1/count", 3, "differ in number"),
        ("accessors/1/type", "VEC4", "3 numbers"),
        ("accessors/1/bufferView", 2, "buffer view"),
        ("accessors/0/bufferView", 1, "backwards"),
        ("animations/0/samplers/0/output", 2, "accessor"),
        ("animations/0/samplers/0/interpolation", "BEZIER", "BEZIER"),
        ("animations/0/channels/0/sampler", 1, "sampler"),
        ("animations/0/channels/0/target/node", 2, "node"),
        ("animations/0/channels/0/target/path", "weights", "moves no bone or node"),
        ("animations", [], "no animation"),
        ("nodes/1/children", [0], "own ancestor"),
        ("nodes/0/children", [0, 1], "own ancestor"),
        ("nodes/1/children", [1], "two parents"),
        ("nodes/1/children", [2], "node"),
        ("nodes/1/translation", [1, 2], "malformed"),
        ("nodes/1/translation", ["0.1", "0.2", "0.3"], "cannot be read"),
        ("nodes/1/rotation", [0, 0, 0, 0], "no rotation"),
        ("nodes/0/matrix", np.eye(4).ravel().tolist(), "has a matrix"),
        ("asset/version", "1.0", "version"),
        ("extensionsRequired", ["EXT_meshopt_compression"], "meshopt"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(place, value, words, tmp_path):
    document, buffer = slide()
    document = inner = json.loads(json.dumps(document))
    *path, last = place.split("/")
    for key in path:
        inner = inner[int(key) if key.isdigit() else key]
    inner[last] = value
    with pytest.raises(InputError, match=f"/take: .*{words}"):
        read(tmp_path, glb(document, buffer))
