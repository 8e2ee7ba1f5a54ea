"""A known motion, and writers that save it as other programs do."""

import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation

import softsim

RATE_HZ = 60
TIMES = np.arange(121) / RATE_HZ
POINT = {"points": [{"k": 200, "c": 60}]}
METRES = {"m": 1, "cm": 0.01, "mm": 0.001, "in": 0.0254}

RIGHT, UP, AHEAD = np.array([[1.0, 0, 0], [0, 1, 0], [0, 0, -1]])
# Where each file's own x, y and z point.
AXES = {
    "openxr": np.array([RIGHT, UP, -AHEAD]),
    "unity": np.array([RIGHT, UP, AHEAD]),
    "unreal": np.array([AHEAD, RIGHT, UP]),
    "z-up": np.array([RIGHT, AHEAD, UP]),
}
PLACES_M = {
    "head": [0.1, 1.6, 0.2],
    "left_hand": [-0.15, 1.2, -0.15],
    "right_hand": [0.35, 1.15, -0.1],
    "hips": [0.1, 0.95, 0.25],
}
PERSON = ["head", "left_hand", "right_hand"]


def motion(part, times=TIMES):
    """Someone sways with their hands held out ahead. No two parts or axes move alike."""
    phase = 0.3 + list(PLACES_M).index(part)
    position = PLACES_M[part] + [0.12, 0.04, 0.08] * np.sin(np.outer(times, [3, 5, 4]) + phase)
    return position, Rotation.from_rotvec([0.25, 0.6, 0.15] * np.sin(np.outer(times, [4, 2, 3]) + phase))


def in_file(part, times=TIMES, *, units="m", axes="openxr"):
    position, rotation = motion(part, times)
    basis = AXES[axes]
    metres = METRES.get(units, units)
    return position @ basis.T / metres, Rotation.from_matrix(basis @ rotation.as_matrix() @ basis.T)


def poses(part, times=TIMES, *, order="xyzw", **space):
    """A position in each row, and then a quaternion's parts in that order."""
    position, rotation = in_file(part, times, **space)
    return np.c_[position, rotation.as_quat()[:, ["xyzw".index(letter) for letter in order]]]


def angles(rotation, order, degrees=True):
    """Those about x, y and z that make the rotation when taken in `order`, outermost first."""
    return rotation.as_euler(order.upper(), degrees)[:, [order.index(axis) for axis in "xyz"]]


def named(pattern, parts, values):
    return dict(zip(map(pattern.format, parts), np.transpose(values), strict=True))


def columns(*parts, times=TIMES, rotations=True, **space):
    result = {}
    for part in parts:
        values = poses(part, times, **space)
        result |= named(part + "_pos_{}", "xyz", values[:, :3])
        result |= named(part + "_rot_{}", "xyzw", values[:, 3:]) if rotations else {}
    return result


def lines(rows, separator=","):
    """A NaN is an empty cell."""
    return "".join(separator.join(str(cell) if cell == cell else "" for cell in row) + "\n" for row in rows)


def table(content, separator=","):
    return lines([content, *zip(*content.values(), strict=True)], separator)


def log(*parts, **options):
    return table({"time_s": TIMES, **columns(*parts, **options)})


def by_device(labels, column="device", **space):
    """One row for each device in each frame. `labels` gives each part its name in the file."""
    values = {label: poses(part, **space) for part, label in labels.items()}
    rows = [[time, label, *values[label][frame]] for frame, time in enumerate(TIMES) for label in values]
    return lines([["time_s", column, "x", "y", "z", "qx", "qy", "qz", "qw"], *rows])


def motive(
    assets,
    *,
    version="1.23",
    units="Meters",
    rotation="Quaternion",
    space="Global",
    rate_hz=RATE_HZ,
    times=None,
):
    """Each asset is a type, a name, positions, and a rotation's columns or None."""
    frames, is_new = len(assets[0][2]), version == "1.23"
    settings = ["Format Version", version, "Take Name", "Take 1", *["Take Notes", ""] * is_new]
    settings += ["Capture Frame Rate", 2 * rate_hz, "Export Frame Rate", rate_hz]
    settings += ["Capture Start Frame", 4711] * is_new
    settings += ["Total Frames in Take", 2 * frames, "Total Exported Frames", frames]
    settings += ["Rotation Type", rotation, "Length Units", units, "Coordinate Space", space]
    heading = [
        [""] * 4 + ["Frame"],
        ["Type", "Name", "ID", "", "Time (Seconds)"] if is_new else [""] * 4 + ["Time"],
    ]
    values = [range(frames), np.round(np.arange(frames) / rate_hz, 6) if times is None else times]
    for number, (kind, name, position, turn) in enumerate(assets):
        quantities = [("Position", "XYZ", position)]
        if turn is not None:
            quantities.insert(0, ("Rotation", "XYZW"[: turn.shape[1]], turn))
        if kind == "Rigid Body":
            quantities.append(("Mean Marker Error", [""], np.full((frames, 1), 0.0002)))
        for quantity, axes, numbers in quantities:
            heading += [[kind, name, f'"{number}A2F"', quantity, axis] for axis in axes]
            values += list(numbers.T)
    return lines([settings, [], *zip(*heading, strict=True), *zip(*values, strict=True)])


def vicon(title, assets, axes=("X", "Y", "Z"), units=("mm",) * 3, rate_hz=RATE_HZ):
    """One section. `assets` gives each name a column for each of `axes`."""
    names = [cell for name in assets for cell in [name] + [""] * (len(axes) - 1)]
    heading = [["", "", *names], ["Frame", "Sub Frame", *axes * len(assets)], ["", "", *units * len(assets)]]
    rows = [[frame, 0, *row] for frame, row in enumerate(np.hstack(list(assets.values())), 101)]
    return lines([[title], [rate_hz], *heading, *rows, []])


def trc(markers, *, units="mm", rate_hz=RATE_HZ, times=None, declared=None):
    values = np.hstack(list(markers.values()))
    times = np.round(np.arange(len(values)) / rate_hz, 3) if times is None else times
    heading = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units", "OrigDataRate"],
        [rate_hz, 2 * rate_hz, declared or len(values), len(markers), units, 2 * rate_hz],
        ["Frame#", "Time", *(cell for name in markers for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number + 1}" for number in range(len(markers)) for axis in "XYZ")],
        [],
    ]
    return lines([*heading, *([frame + 1, times[frame], *row] for frame, row in enumerate(values))], "\t")


def gltf(nodes, **animations):
    """A document and its buffer. Each channel is a node, a path, times, values and an interpolation."""
    document = {
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "bufferViews": [],
        "accessors": [],
        "animations": [],
    }
    buffer = bytearray()

    def accessor(values):
        values, index = np.asarray(values, "<f4"), len(document["accessors"])
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(buffer), "byteLength": values.nbytes})
        document["accessors"].append(
            {"bufferView": index, "componentType": 5126, "count": len(values), "type": kind}
        )
        buffer.extend(values.tobytes())
        return index

    for name, channels in animations.items():
        samplers, targets = [], []
        for node, path, times, values, interpolation in channels:
            targets.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append(
                {"input": accessor(times), "output": accessor(values), "interpolation": interpolation}
            )
        document["animations"].append({"name": name, "samplers": samplers, "channels": targets})
    document["buffers"] = [{"byteLength": len(buffer)}]
    return document, bytes(buffer)


def channels_of(part, node=0):
    position, rotation = motion(part)
    return [
        (node, "translation", TIMES, position, "LINEAR"),
        (node, "rotation", TIMES, rotation.as_quat(), "LINEAR"),
    ]


def glb(document, buffer):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def bvh(limbs, positions, *, declared=None):
    """Only the hips move. Each limb is a chain that hangs from them, and gives each joint's offset."""
    text = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
    for limb in limbs:
        text += "".join(
            f"JOINT {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 0\n" for name, (x, y, z) in limb.items()
        )
        text += "End Site\n{\nOFFSET 0 0 0\n}\n" + "}\n" * len(limb)
    text += f"}}\nMOTION\nFrames: {declared or len(positions)}\nFrame Time: {1 / RATE_HZ}\n"
    return text + lines(positions, " ")


def saved(folder, content, name="take"):
    """With no extension, so that only the content can tell the format."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(folder, content, **reading):
    return softsim.Trace(saved(folder, content), **reading)


def said(sentences, *words):
    """Whether one of the sentences has all the words."""
    return any(all(word in sentence for word in words) for sentence in sentences)


def assert_poses(trace, tracker, position, rotation=None, *, rate_hz=RATE_HZ, within=1e-9):
    """At every tick of a run, in metres and radians. A rotation of None is a tracker that has none."""
    run = softsim.run(POINT, trace, follow=tracker, rate_hz=rate_hz)
    np.testing.assert_allclose(run["input/position_m"][:, 0], position, rtol=0, atol=within)
    np.testing.assert_equal(trace.info.trackers[tracker].has_rotation, rotation is not None, "has_rotation")
    found = Rotation.from_quat(run["input/rotation"][:, 0].copy())
    error = found if rotation is None else found * rotation.inv()
    np.testing.assert_allclose(error.magnitude(), 0, atol=within, err_msg="the angle between the rotations")


def assert_motion(trace, part, tracker=None, *, times=TIMES, rotations=True, **options):
    position, rotation = motion(part, times)
    assert_poses(trace, tracker or part, position, rotation if rotations else None, **options)
