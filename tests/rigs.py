"""Small rigs, the models that hold them, and motions to drive them with."""

import itertools
import json
import struct
from types import SimpleNamespace

import h5py
import numpy as np

from support import real_trace, report, write_csv, write_json

DOWN = [0, -0.1, 0]
RATES = (30, 60, 144, 240)

#: Each metric of a chain, and the keys under which its findings have it.
CHAIN_METRICS = {f"{kind}_penetration_m": f"{kind}/depth_m" for kind in ("tail", "shaft", "link")}
CHAIN_METRICS |= {
    "ring_hz": "ringdown/measured/natural_hz",
    "ring_zeta": "ringdown/measured/zeta",
    "rate_spread": "rates/spread",
}
CHAIN_METRICS |= {
    name: name for name in ("clip_share", "tunnel_ticks", "jitter_m", "rest_motion_m", "length_error_m")
}
CHAIN_METRICS |= {name: name for name in ("peak_swing_rad", "rms_swing_rad")}


def real_file(folder, name):
    return real_trace(name).parent.parent / folder / name


def vrm_chain(bones=1, **keys):
    """The base rig of the public reports."""
    return {"name": "tail", "bones_m": [DOWN] * bones, "stiffness": 1, "drag": 0.4} | keys


def matched_chain(bones=1, **keys):
    return {"name": "tail", "bones_m": [DOWN] * bones, "frequency_hz": 3, "zeta": 0.3} | keys


def along(x=0, y=0, z=0):
    return np.column_stack(np.broadcast_arrays(x, y, z)).astype(float)


def sway(size_m=0.02, hz=3):
    return lambda t: along(x=size_m * np.sin(2 * np.pi * hz * t))


def eased(t, span_s=1):
    share = np.clip(t / span_s, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def still(t):
    return along(x=0 * t)


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(np.multiply(a, b), axis=-1)))


def read_run(path, findings=None):
    with h5py.File(path) as file:
        names = list(file["chains/name"].asstr())
        position = file["chains/position_m"][...]
        return SimpleNamespace(
            path=path,
            findings=findings,
            chains=findings and findings["rig"]["chains"],
            scene=json.loads(file["scene"][0]),
            time=file["time"][...],
            names=names,
            position=position,
            tip=position[:, -1] - position[:, 0],
            swing=degrees_between(position[:, -1] - position[:, 0], position[0, -1] - position[0, 0]),
            touched=file["chains/touched"][...],
            joint=lambda name: position[:, names.index(name)],
        )


class Bench:
    """Writes scenes and traces into a folder, and runs them."""

    def __init__(self, folder):
        self.folder = folder
        self.numbers = itertools.count()

    def new(self, ending):
        return self.folder / f"file{next(self.numbers)}.{ending}"

    def trace(self, seconds, rate=720, **motions):
        time = np.arange(round(seconds * rate) + 1) / rate
        return write_csv(self.new("csv"), time, **{name: move(time) for name, move in motions.items()})

    def scene(self, scene):
        """A chain, a scene, a glTF document, or the path of any of them."""
        if not isinstance(scene, dict):
            return scene
        if "asset" in scene:
            return write_json(self.new("gltf"), scene)
        return write_json(self.new("json"), {"chains": [scene]} if "bones_m" in scene else scene)

    def report(self, command, scene, trace, *flags, status=0):
        drive = ["--ticks", trace] if isinstance(trace, int) else ["--trace", trace]
        return report(command, self.scene(scene), *drive, *flags, status=status)

    def run(self, scene, trace, *flags):
        path = self.new("h5")
        return read_run(path, self.report("run", scene, trace, *flags, "-o", path))


def spring_model(bones=2, colliders=(), **joint):
    """VRM 1.0 springs on a line of nodes that hangs from "top". Each collider is on that node."""
    nodes = [{"name": "top"}, {"name": "j0"}] + [
        {"name": f"j{n + 1}", "translation": DOWN} for n in range(bones)
    ]
    for index, node in enumerate(nodes[:-1]):
        node["children"] = [index + 1]
    spring = {"name": "tail", "joints": [{"node": n + 1} | joint for n in range(bones + 1)]}
    extension = {"specVersion": "1.0", "springs": [spring]}
    if colliders:
        spring["colliderGroups"] = [0]
        extension["colliders"] = [{"node": 0} | collider for collider in colliders]
        extension["colliderGroups"] = [{"colliders": list(range(len(colliders)))}]
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": json.loads(json.dumps(nodes)),
        "extensionsUsed": ["VRMC_springBone"],
        "extensions": {"VRMC_springBone": extension},
    }


def springs_of(model):
    return model["extensions"]["VRMC_springBone"]["springs"]


def sphere(offset, radius):
    return {"shape": {"sphere": {"offset": offset, "radius": radius}}}


def extended(**shape):
    """With a decoy for old readers, which would be in the way if it were used."""
    return sphere([0, -0.1, 0.01], 0.05) | {
        "extensions": {"VRMC_springBone_extended_collider": {"specVersion": "1.0", "shape": shape}}
    }


def to_glb(document, binary=b""):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(binary), b"BIN\0") + binary if binary else b""
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def from_glb(content):
    (size,) = struct.unpack_from("<I", content, 12)
    return json.loads(content[20 : 20 + size]), content[28 + size :]
