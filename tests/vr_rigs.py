"""Small scenes for the VR body, and motions to drive them with."""

import json

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from support import SCHEMA, oracle, report, write_csv, write_json

G = 9.81
HEAD = [0, 1.6, 0]
LEFT = [-0.25, 1.2, -0.3]
RIGHT = [0.25, 1.2, -0.3]
FLOOR = {"name": "floor", "shape": "plane"}
ONE_HAND = {"head": None, "left_hand": None}
NO_PLAYER = {"head": None, "hands": None}
SABRE = {"name": "sabre", "shape": "capsule", "axis": "z", "length_m": 0.6, "radius_m": 0.02, "mass_kg": 0.5}
SABRE |= {"position_m": [0, 0, -0.3], "held_by": "right_hand"}
VR_METRICS = [
    f"{name}_p{n}_{unit}" for name, unit in (("lag", "m"), ("delay", "s")) for n in (50, 90, 95, 99)
]
VR_METRICS += [
    "peak_lag_m",
    "rms_lag_m",
    "peak_delay_s",
    "peak_twist_rad",
    "force_budget_share",
    "torque_budget_share",
]
VR_METRICS += [
    "ghost_s",
    "ghost_share",
    "snaps",
    "grip_breaks",
    "recovery_s",
    "release_speed_m_s",
    "shown_in_world_m",
]
VR_METRICS += ["shown_in_play_space_m", "step_overshoot", "step_rise_s", "step_settling_s", "penetration_m"]
VR_METRICS += ["peak_contact_force_n", "passing_s", "unswept_ticks"]


def wall(x, thick_m=None, **keys):
    """Its face is at that x, and looks toward -X."""
    if thick_m is None:
        return {"name": "wall", "shape": "plane", "position_m": [x, 0, 0], "normal": [-1, 0, 0]} | keys
    middle = [x + thick_m / 2, 0, 0]
    return {"name": "wall", "shape": "box", "position_m": middle, "size_m": [thick_m, 20, 20]} | keys


def path(start=(0, 0, 0), x=0, y=0, z=0, turn=None):
    """A tracker. Each of x, y, z and the rotation vector `turn` is a constant, or a function of time."""

    def poses(t):
        def value(each):
            return each(t) if callable(each) else each

        places = np.add(start, np.column_stack(np.broadcast_arrays(value(x), value(y), value(z), t)[:3]))
        vectors = np.zeros((len(t), 3)) + (0 if turn is None else np.asarray(value(turn), dtype=float))
        return np.column_stack([places, Rotation.from_rotvec(vectors).as_quat()])

    return poses


def keyed(*pairs):
    """Straight lines between (time, value)."""
    return lambda t: np.interp(t, *zip(*pairs, strict=True))


def after(time_s, value):
    return lambda t: np.where(t > time_s + 1e-9, value, 0.0)


def about(axis, angle):
    return lambda t: np.outer(angle(t), axis)


def standing(**trackers):
    return {"head": path(HEAD), "left_hand": path(LEFT), "right_hand": path(RIGHT)} | trackers


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


class Played:
    """A stored run. `played["position_m", "torso"]` is that body's rows of a dataset in /vr."""

    def __init__(self, file, findings):
        self.file, self.findings = file, findings
        self.found = {body["name"]: body for body in findings["vr"]["bodies"]}
        self.ledger = findings["vr"]["ledger"]
        self.time = self.read("time")
        self.scene = json.loads(self.read("scene")[0])

    def read(self, name):
        with h5py.File(self.file) as file:
            data = file[name]
            return data.asstr()[...] if data.dtype.kind == "S" else data[...]

    def __getitem__(self, key):
        if isinstance(key, str):
            return self.read(f"vr/{key}")
        with h5py.File(self.file) as file:
            dimension = file[f"vr/{key[0]}"].dims[1][0].name
        return self[key[0]][:, list(self.read(dimension)).index(key[1])]

    def turn(self, body):
        return Rotation.from_quat(self["rotation", body])

    def events(self, *kinds):
        """(tick, kind, part, other) of those whose kind starts with any of these."""
        if not sum(self.findings["vr"]["event_counts"].values()):
            return []
        columns = [self.read(f"vr/events/{name}").tolist() for name in ("tick", "kind", "part", "other")]
        return [event for event in zip(*columns, strict=True) if event[1].startswith(kinds or "")]

    def bone(self, name):
        return self.read("humanoid/position_m")[:, list(self.read("humanoid/bone")).index(name)]

    def verified(self):
        assert oracle("verify", self.file).stdout.startswith("PASS")
        return self


class Room:
    """Runs a VR body on trackers that are sampled at its own ticks. Every run's ledger must close."""

    def __init__(self, folder):
        self.folder = folder
        self.runs = 0

    def write(self, body, seconds, rate_hz=90, scene=None, **trackers):
        """The arguments that name the scene and what drives it."""
        content = {"rate_hz": rate_hz, "vr_body": body} | (scene or {})
        SCHEMA.validate(content)
        arguments = [write_json(self.folder / "scene.json", content)]
        time = np.arange(round(seconds * rate_hz) + 1) / rate_hz
        if not trackers:
            return [*arguments, "--ticks", len(time) - 1]
        trace = write_csv(self.folder / "trace.csv", time, **{name: f(time) for name, f in trackers.items()})
        return [*arguments, "--trace", trace, "--units", "m", "--axes", "openxr"]

    def play(self, body, seconds, *flags, **settings):
        return self.run(*self.write(body, seconds, **settings), *flags)

    def run(self, *arguments):
        self.runs += 1
        file = self.folder / f"run{self.runs}.h5"
        played = Played(file, report("run", *arguments, "-o", file))
        assert played.ledger["closes"], played.ledger
        return played
