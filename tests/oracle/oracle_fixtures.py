"""Scenes, inputs and a run-file writer for the oracle's tests.

The writer takes the states and the two ledgers from the oracle. The layout, the hashes, the conversions and
the summary are written again here from the spec, so that a slip in either copy shows.
"""

import json
import math
import random
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from softsim_oracle.frames import Sample
from softsim_oracle.geometry import Pose, Quat
from softsim_oracle.replay import Row, Run, replay
from softsim_oracle.scene import Scene, parse_scene

ROOT = Path(__file__).resolve().parents[2]
IDENTITY = (0.0, 0.0, 0.0, 1.0)

Json = dict[str, Any]
StoredEvent = tuple[int, int, str, str, str, float]  # start_tick, tick, tracker, kind, action, distance_m

# Quaternions a second apart. The cutoff and the last are solved for, so that the filter makes the third zero.
CANCELLING_HZ = 0.11719552835494099
CANCELLING_TURNS = [(x, 0, 0, w) for x, w in [(0, 1), (1, 0), (1, -1), (-1, -1), (-1, 0.4158093967913984)]]


def assert_ledgers_close(model: Scene, run: Run, row: Row) -> None:
    """Each ledger's terms add up to the velocity and the energy that the row has."""
    for i, (spring, ledger) in enumerate(zip(model.points, run.ledgers, strict=True)):
        energy = 0
        for axis in range(3):
            x, v = row.positions[i][axis] - row.anchors[i][axis], row.velocities[i][axis]
            branch = (0, 2 if x < 0 else 1, 3)[axis]
            k, c = sorted([0, spring.k[branch], 3600])[1], sorted([0, spring.c[branch], 1000])[1]
            energy += (2048 - c) * v * v + 2 * k * x * x - 2 * k * x * v
            assert sum(term[axis] for term in ledger.momentum.values()) == v
        assert sum(ledger.energy.values()) == ledger.energy_change() == energy


def above(x: float) -> float:
    return math.nextafter(x, math.inf)


def below(x: float) -> float:
    return math.nextafter(x, -math.inf)


def on_x(x: float, rotation: Quat | None = None) -> Sample:
    return (x, 0.0, 0.0), rotation


def point(name: str = "tip", **changes: Any) -> Json:
    spring = {} if "frequency_hz" in changes else {"k": [298, 80, 713, 293], "c": [529, 274, 819, 525]}
    base = {"name": name, "follow": "hand", "offset_m": [0, 0, 0], "solver": "q8", "clamp_units": 2}
    return base | spring | changes


def kick(tick: int, velocity: Sequence[int], part: str = "") -> Json:
    return {"tick": tick, "velocity_q8": list(velocity), "part": part}


def scene(**changes: Any) -> Json:
    """By default a unit is 256 m, so that a metre is one step of Q8."""
    base = {"description": "", "rate_hz": 60, "unit_m": 256, "anchor": "q8", "snap": True}
    return base | {"points": [point()], "bodies": [], "kicks": []} | changes


def at(*positions: Sequence[float]) -> list[Pose]:
    """One input row: each tracker at its position, unrotated."""
    return [((float(x), float(y), float(z)), IDENTITY) for x, y, z in positions]


BUSY_SCENE = scene(
    description="both kinds of point, a body and kicks",
    rate_hz=90,
    unit_m=0.013,
    points=[
        point("tip", offset_m=[0.1, -0.05, 0.2]),
        point("pöm", offset_m=[0, 0.1, 0], frequency_hz=3.5, zeta=0.2, clamp_units=9),
    ],
    bodies=[{"name": "left", "follow": "hips", "seed": 42}],
    kicks=[kick(3, [40, -300, 25]), kick(7, [-900, 0, 11], "left"), kick(7, [5, 5, 5], "tip")],
)


def wander(ticks: int, trackers: int, seed: int = 1) -> list[list[Pose]]:
    """An input that jerks, drifts and rests, so that points clamp, switch branch and snap."""
    rng = random.Random(seed)
    poses = at(*[(0.3, 1.0, -0.2)] * trackers)
    rows = [poses]
    for tick in range(ticks):
        reach = (0.03, 0.004, 0.0)[tick // 40 % 3]
        moved: list[Pose] = []
        for position, rotation in poses:
            x, y, z = (value + rng.uniform(-reach, reach) for value in position)
            a, b, c, d = (value + rng.uniform(-reach, reach) for value in rotation)
            norm = math.hypot(a, b, c, d)
            moved.append(((x, y, z), (a / norm, b / norm, c / norm, d / norm)))
        poses = moved
        rows.append(poses)
    return rows


def fnv(data: bytes) -> int:
    h = 0xCBF29CE484222325
    for byte in data:
        h = (h ^ byte) * 0x100000001B3 % 2**64
    return h


def text(values: Sequence[str]) -> Any:
    encoded = [value.encode() for value in values]
    return np.array(encoded, dtype=h5py.string_dtype("utf-8", max(map(len, encoded)) + 1))


def datasets_of(file: h5py.File) -> list[str]:
    names: list[str] = []
    file.visit(names.append)
    return sorted((f"/{name}" for name in names if isinstance(file[name], h5py.Dataset)), key=str.encode)


def seal(file: h5py.File) -> None:
    """Writes the content hash of what the file now holds."""
    data = struct.pack("<qq", file.attrs["ticks"], file.attrs["every"])
    data += file.attrs["softsim_version"].encode() + b"\0"
    for path in datasets_of(file):
        raw = file[path][...].tobytes()
        data += path.encode() + b"\0" + struct.pack("<QQ", len(raw), zlib.crc32(raw))
    file.attrs["content_hash"] = f"{fnv(data):016x}"


@contextmanager
def editing(path: Path, reseal: bool = True) -> Iterator[h5py.File]:
    with h5py.File(path, "r+") as file:
        yield file
        if reseal:
            seal(file)


def nudge(dataset: h5py.Dataset, index: Any = -1) -> None:
    """Flips the lowest bit of one element, given by its place in row-major order or by its indices."""
    data = dataset[...]
    flat = int(np.ravel_multi_index(index, data.shape)) if isinstance(index, tuple) else index
    data.reshape(-1).view(np.uint8)[flat * data.itemsize] ^= 1
    dataset[...] = data


def create(file: h5py.File, path: str, data: Any, unit: str | None = None) -> h5py.Dataset:
    chunks = (min(len(data), 1024), *data.shape[1:])
    dataset = file.create_dataset(path, data=data, chunks=chunks, fletcher32=True)
    if data.dtype.kind == "S":
        dataset.attrs["_Encoding"] = "utf-8"
    if unit is not None:
        dataset.attrs["units"] = unit
    return dataset


def replace(file: h5py.File, path: str, data: Any, **storage: Any) -> None:
    """Stores other data under a path, with the same attributes."""
    attributes = {name: file[path].attrs[name] for name in ("units", "_Encoding") if name in file[path].attrs}
    scales = [dimension[0] for dimension in file[path].dims if len(dimension)]
    for dimension, scale in zip(file[path].dims, scales, strict=False):
        dimension.detach_scale(scale)
    del file[path]
    dataset = file.create_dataset(path, data=data, **(storage or {"chunks": True, "fletcher32": True}))
    dataset.attrs.update(attributes)
    for dimension, scale in zip(dataset.dims, scales, strict=False):
        dimension.attach_scale(scale)


def write_run(
    path: Path,
    document: Json,
    poses: list[list[Pose]],
    every: int = 1,
    source: Json | None = None,
    events: Sequence[StoredEvent] = (),
) -> Path:
    """Writes the run file of a scene on an input (spec 6)."""
    model = parse_scene(json.dumps(document))
    rows, reports = replay(model, poses, [(event[1], event[2]) for event in events if event[4] == "reseat"])
    ticks, names, metres = len(rows) - 1, [p.name for p in model.points], document["unit_m"]
    q = np.array([row.anchors for row in rows], dtype="<i8")
    p = np.array([row.positions for row in rows], dtype="<i8")
    v = np.array([row.velocities for row in rows], dtype="<i8")
    states = np.concatenate([p, v], axis=2)
    hashes = np.array([fnv(struct.pack("<q", t) + s.tobytes()) for t, s in enumerate(states)], dtype="<u8")
    checksums = np.full(ticks + 1, 5381)
    for w in states.reshape(ticks + 1, -1).T:
        checksums = (33 * checksums + 2 * abs(w) + (w < 0)) % 1000000007
    d = p - q
    squares = (d * d).sum(axis=2)
    clamps = np.array([report.clamp_ticks for report in reports])
    coordinates = {
        "tick": np.arange(0, ticks + 1, every),
        "input_tick": np.arange(ticks + 1),
        "document": np.array([0]),
        "event": np.arange(len(events)),
        "point": text(names),
        "q8_point": text(names),
        "tracker": text(model.trackers),
        "xyz": text("xyz"),
        "xyzw": text("xyzw"),
        "branch": text(["x", "y_up", "y_down", "z"]),
        "momentum_term": text(["kicks", "spring", "damper", "clamp", "snap"]),
        "energy_term": text(["kicks", "anchor", "damping", "rounding", "clamp", "snap", "branch"]),
    }

    with h5py.File(path, "w", libver=("v108", "v108")) as file:

        def put(name: str, dimensions: str, data: Any, unit: str | None = None) -> None:
            dataset = create(file, name, np.asarray(data), unit)
            for axis, dimension in enumerate(dimensions.split()):
                scale = f"{name.rpartition('/')[0]}/{dimension}"
                if scale not in file:
                    create(file, scale, coordinates[dimension]).make_scale(dimension)
                dataset.dims[axis].attach_scale(file[scale])

        put("/scene", "document", text([json.dumps(document)]))
        put("/time", "tick", coordinates["tick"] / document["rate_hz"], "s")
        put("/hash", "tick", hashes[::every])
        put("/input/source", "document", text([json.dumps(source or {"file": "walk.csv"})]))
        put("/input/name", "tracker", text(model.trackers))
        put("/input/position_m", "input_tick tracker xyz", [[a for a, _ in row] for row in poses], "m")
        put("/input/rotation", "input_tick tracker xyzw", [[b for _, b in row] for row in poses], "1")
        put("/input/state_hash", "input_tick", hashes)
        if events:
            starts, ends, trackers, kinds, actions, distances = zip(*events, strict=True)
            put("/events/start_tick", "event", starts, "tick")
            put("/events/tick", "event", ends, "tick")
            put("/events/tracker", "event", text(trackers))
            put("/events/kind", "event", text(kinds))
            put("/events/action", "event", text(actions))
            put("/events/distance_m", "event", distances, "m")
        put("/points/name", "point", text(names))
        put("/points/solver", "point", text(["q8"] * len(names)))
        put("/points/anchor_m", "tick point xyz", q[::every] / 256 * metres, "m")
        put("/points/position_m", "tick point xyz", p[::every] / 256 * metres, "m")
        put("/points/q8_index", "q8_point", np.arange(len(names)))
        put("/points/k", "q8_point branch", np.clip([each.k for each in model.points], 0, 3600), "1/1024")
        put("/points/c", "q8_point branch", np.clip([each.c for each in model.points], 0, 1000), "1/1024")
        put("/points/k_uncapped", "q8_point branch", [each.k for each in model.points], "1/1024")
        put("/points/c_uncapped", "q8_point branch", [each.c for each in model.points], "1/1024")
        put("/points/clamp_units", "q8_point", [each.clamp_units for each in model.points], "unit")
        put("/points/anchor_q8", "tick q8_point xyz", q[::every], "q8")
        put("/points/position_q8", "tick q8_point xyz", p[::every], "q8")
        put("/points/velocity_q8", "tick q8_point xyz", v[::every], "q8/tick")
        put("/points/checksum", "tick", checksums[::every])
        group = "/probes/summary"
        put(f"{group}/rms_offset_m", "point", np.sqrt(squares.sum(axis=0) / ticks) / 256 * metres, "m")
        put(f"{group}/peak_offset_m", "point", np.sqrt(squares.max(axis=0)) / 256 * metres, "m")
        put(f"{group}/peak_to_peak_m", "point xyz", np.ptp(d, axis=0) / 256 * metres, "m")
        put(f"{group}/peak_length_q8", "q8_point", [math.isqrt(m) for m in squares.max(axis=0)], "q8")
        put(f"{group}/peak_energy_proxy", "q8_point", ((v * v).sum(axis=2) // 256).max(axis=0))
        put(f"{group}/clamp_ticks", "point", clamps, "tick")
        put(f"{group}/clamp_share", "point", clamps / ticks, "1")
        group = "/probes/conservation"
        put(f"{group}/momentum_q8", "q8_point momentum_term xyz", [r.momentum_q8 for r in reports], "q8/tick")
        put(f"{group}/momentum_change_q8", "q8_point xyz", v[-1] - v[0], "q8/tick")
        put(f"{group}/energy_q8", "q8_point energy_term", [r.energy_q8 for r in reports], "q8^2/tick^2")
        put(f"{group}/energy_change_q8", "q8_point", [r.energy_change_q8 for r in reports], "q8^2/tick^2")
        put("/probes/findings", "document", text(['[{"note": "made up"}]']))
        put("/probes/ringdown/frequency_hz", "point", np.full(len(names), 4.0), "Hz")
        put("/probes/deadzone/width_q8", "q8_point", np.full(len(names), 5), "q8")
        file.attrs["format"] = "softsim-run"
        file.attrs["format_version"] = np.int64(1)
        file.attrs["softsim_version"] = "0.1.0"
        file.attrs["ticks"] = np.int64(ticks)
        file.attrs["every"] = np.int64(every)
        seal(file)
    return path
