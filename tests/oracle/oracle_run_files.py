"""Writes and edits run files for the oracle's tests.

The writer takes the states, the two ledgers, a rig's poses and a tissue's mesh from the oracle, and for
any scene but one of plain q8 points the state hashes too. The layout, the other hashes, the conversions and
the summary are written again here from the spec, so that a slip in either copy shows.
"""

import json
import math
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest

from oracle_fixtures import Json
from softsim_oracle.compare import Difference, Mismatch
from softsim_oracle.geometry import Pose
from softsim_oracle.pacing import Pacing
from softsim_oracle.replay import Row, replay
from softsim_oracle.scene import Scene, parse_scene
from softsim_oracle.verify import verify

StoredEvent = tuple[int, int, str, str, str, float]  # start_tick, tick, tracker, kind, action, distance_m


def fnv(data: bytes) -> int:
    h = 0xCBF29CE484222325
    for byte in data:
        h = (h ^ byte) * 0x100000001B3 % 2**64
    return h


def text(values: Sequence[str]) -> Any:
    encoded = [value.encode() for value in values]
    return np.array(encoded, dtype=h5py.string_dtype("utf-8", max(map(len, encoded), default=0) + 1))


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


def difference(path: Path) -> Difference:
    with pytest.raises(Mismatch) as caught:
        verify(path)
    return caught.value.difference


def create(file: h5py.File, path: str, data: Any, unit: str | None = None) -> h5py.Dataset:
    chunks = (min(len(data), 1024), *data.shape[1:]) if data.size else True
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


def needs_version_2(document: Json) -> bool:
    objects = [document, *document["points"], *document["bodies"], *document["kicks"]]
    further = {"speed_cap_m_s", "adaptive", "substeps", "rounding", "velocity_m_s", "axes"}
    return any(further & set(each) or each.get("solver") == "matched" for each in objects)


def version_of(document: Json, frames: Json | None) -> int:
    if document.keys() & {"particles", "tissues", "detail"}:
        return 5
    if "vr_body" in document:
        return 4
    if "chains" in document or any("parent" in each for each in document["points"]):
        return 3
    return 2 if frames or needs_version_2(document) else 1


def put_rig(put: Callable[..., None], coordinates: Json, document: Json, rows: Sequence[Row]) -> None:
    """Writes what spec 6.8 adds for the stored rows, and makes up the analysis."""
    nodes = {node["name"]: index for index, node in enumerate(document["nodes"])}
    joints = [(chain["name"], joint) for chain in document["chains"] for joint in chain["joints"]]
    names = [joint for _, joint in joints]
    parents = np.array(
        [i - 1 if i and joints[i - 1][0] == chain else -1 for i, (chain, _) in enumerate(joints)]
    )
    humanoid = {node["bone"]: nodes[node["name"]] for node in document["nodes"] if "bone" in node}
    posed = [row.rig.posed for row in rows]
    touched = np.zeros((len(rows), len(joints)), int)
    touched[:, parents >= 0] = [row.rig.touched for row in rows]
    coordinates["joint"], coordinates["bone"] = text(names), text(list(humanoid))
    coordinates["collider"] = text([collider["name"] for collider in document["colliders"]])
    coordinates["block"], coordinates["word"] = np.arange(2), np.arange(4)

    put("/chains/name", "joint", text(names))
    put("/chains/chain", "joint", text([chain for chain, _ in joints]))
    put("/chains/parent", "joint", parents)
    put("/chains/position_m", "tick joint xyz", [[p.origin(nodes[n]) for n in names] for p in posed], "m")
    put(
        "/chains/rotation",
        "tick joint xyzw",
        [[p.world_rotation(nodes[n]) for n in names] for p in posed],
        "1",
    )
    put("/chains/touched", "tick joint", touched)
    if document["colliders"]:
        planes = np.array([[collider["shape"] == "plane"] for collider in document["colliders"]])
        placed = np.array([[p.collider(i)[1:4] for i in range(len(planes))] for p in posed])
        a, b, normal = np.moveaxis(placed, 2, 0)
        put("/colliders/start_m", "tick collider xyz", a, "m")
        put("/colliders/end_m", "tick collider xyz", np.where(planes, a + normal, b), "m")
    if humanoid:
        put(
            "/humanoid/position_m",
            "tick bone xyz",
            [list(map(p.origin, humanoid.values())) for p in posed],
            "m",
        )
    put("/probes/clipping/depth_m", "tick joint", np.zeros(touched.shape), "m")
    put("/model/words", "block word", np.ones((2, 4), "<u8"))


def put_vr(put: Callable[..., None], coordinates: Json, keys: Json, rows: Sequence[Any], every: int) -> None:
    """Writes what spec 6.9 adds, from every row. It must come after `/events`, whose `event` it replaces."""
    hands = [name for name in ("left_hand", "right_hand") if keys[name]]
    props, pads = ([each["name"] for each in keys[key]] for key in ("props", "pads"))
    torso = ["torso"] if keys["torso"] else []
    events, rows = [event for row in rows for event in row.events], rows[::every]
    coordinates["body"], coordinates["chaser"] = (
        text(hands + props + pads + torso),
        text(hands + pads + torso),
    )
    coordinates["arm"], coordinates["event"] = text(hands), np.arange(len(events))

    def put_each(name: str, dimensions: str, pick: Callable[[Any], Any], unit: str | None = None) -> None:
        kind = {"body": "bodies", "chaser": "chasers", "arm": "arms"}[dimensions.split()[0]]
        data = np.array([list(map(pick, getattr(row, kind))) for row in rows], float if unit else int)
        put(f"/vr/{name}", f"tick {dimensions}", data, unit)

    put_each("position_m", "body xyz", lambda body: body.position, "m")
    put_each("rotation", "body xyzw", lambda body: body.rotation, "1")
    put_each("velocity_m_s", "body xyz", lambda body: body.velocity, "m/s")
    put_each("spin_rad_s", "body xyz", lambda body: body.spin, "rad/s")
    put_each("contact_force_n", "body xyz", lambda body: body.contact_force, "N")
    for name in "play_space", "head":
        put(f"/vr/{name}_m", "tick xyz", [getattr(row, name)[0] for row in rows], "m")
        put(f"/vr/{name}_rotation", "tick xyzw", [getattr(row, name)[1] for row in rows], "1")
    put("/vr/unswept", "tick", [int(row.unswept) for row in rows])
    if hands or pads or torso:
        put_each("target_m", "chaser xyz", lambda chaser: chaser.target[0], "m")
        put_each("target_rotation", "chaser xyzw", lambda chaser: chaser.target[1], "1")
        put_each("lag_m", "chaser", lambda chaser: chaser.lag, "m")
        put_each("force_n", "chaser xyz", lambda chaser: chaser.effort.force, "N")
        put_each("torque_n_m", "chaser xyz", lambda chaser: chaser.effort.torque, "N m")
        put_each("at_force_budget", "chaser", lambda chaser: chaser.effort.at_force_budget)
        put_each("at_torque_budget", "chaser", lambda chaser: chaser.effort.at_torque_budget)
        put_each("ghost", "chaser", lambda chaser: chaser.ghost)
        put_each("holds", "chaser", lambda chaser: chaser.holds)
    if hands and torso:
        put_each("shoulder_m", "arm xyz", lambda arm: arm.shoulder, "m")
        put_each("elbow_m", "arm xyz", lambda arm: arm.elbow, "m")
        put_each("wrist_m", "arm xyz", lambda arm: arm.wrist, "m")
    if events:
        put("/vr/events/tick", "event", [event.tick for event in events], "tick")
        for name in "kind", "part", "other":
            put(f"/vr/events/{name}", "event", text([getattr(event, name) for event in events]))
        put("/vr/events/position_m", "event xyz", [event.position_m for event in events], "m")
        put("/vr/events/speed_m_s", "event", [event.speed_m_s for event in events], "m/s")
        put("/vr/events/impulse_n_s", "event", [event.impulse_n_s for event in events], "N s")


def put_matter(
    put: Callable[..., None], coordinates: Json, document: Json, model: Scene, rows: Sequence[Any], every: int
) -> None:
    """Writes what spec 6.10 adds, from every row. It must come last of those that have an `event`."""
    groups, stored = document.get("particles", {}).get("groups", []), rows[::every]

    def put_list(group: str, dimension: str, entries: Sequence[Any], **units: str | None) -> None:
        coordinates[dimension] = np.arange(len(entries))
        for name, unit in units.items() if entries else ():
            values = [getattr(entry, name) for entry in entries]
            put(f"{group}/{name}", dimension, values if unit else text(values), unit)

    if groups:
        members = [(each["name"], i, m) for each in groups for i, m in enumerate(each["mass_kg"])]
        x, v = np.array([np.concatenate(row.groups, axis=1) for row in stored], float).swapaxes(0, 1)
        coordinates["particle"] = text([f"{name}.{i}" for name, i, _ in members])
        put("/particles/group", "particle", text([name for name, _, _ in members]))
        put("/particles/mass_kg", "particle", [float(m) for _, _, m in members], "kg")
        put("/particles/position_m", "tick particle xyz", x, "m")
        put("/particles/velocity_m_s", "tick particle xyz", v, "m/s")
        impacts = [impact for row in rows for impact in row.impacts]
        units = {"tick": "tick", "speed_m_s": "m/s", "impulse_n_s": "N s"}
        put_list("/particles/impacts", "impact", impacts, particle=None, other=None, **units)
    if model.tissues:
        names, meshes = zip(*((each.name, each.mesh) for each in model.tissues), strict=True)
        vertices = [(each.name, n) for each in model.tissues for n in range(len(each.mesh.homes))]
        corners = [
            [vertices.index((each.name, n)) for n in tetrahedron.vertices]
            for each in model.tissues
            for tetrahedron in each.mesh.tetrahedra
        ]
        coordinates["tissue"], coordinates["vertex"] = text(names), text([f"{a}.{n}" for a, n in vertices])
        coordinates["tetrahedron"], coordinates["corner"] = np.arange(len(corners)), np.arange(4)
        put("/tissues/owner", "vertex", text([name for name, _ in vertices]))
        put("/tissues/mass_kg", "vertex", np.concatenate([mesh.masses for mesh in meshes]), "kg")
        put("/tissues/home_m", "vertex xyz", np.concatenate([mesh.homes for mesh in meshes]), "m")
        put("/tissues/corners", "tetrahedron corner", corners)
        shown = [np.concatenate([each.positions for each in row.tissues]) for row in stored]
        put("/tissues/position_m", "tick vertex xyz", shown, "m")
        for name in "center", "anchor":
            places = [[getattr(each, name) for each in row.tissues] for row in stored]
            put(f"/tissues/{name}_m", "tick tissue xyz", places, "m")
    if "detail" in document:
        parts = [each["name"] for each in (*groups, *document.get("tissues", ())) if not each.get("frozen")]
        coordinates["part"] = text(parts + ["chains"] * ("chains" in document))
        put("/detail/level", "tick part", [row.ranks for row in stored])
        changes = [change for row in rows for change in row.changes]
        texts = dict.fromkeys(("part", "from_level", "to_level", "cause"))
        put_list("/detail/events", "event", changes, tick="tick", pop_m="m", **texts)


def write_run(
    path: Path,
    document: Json,
    poses: list[list[Pose]],
    every: int = 1,
    source: Json | None = None,
    events: Sequence[StoredEvent] = (),
    frames: Json | None = None,
) -> Path:
    """Writes the run file of a scene on an input (spec 6). `frames` is as in a golden case."""
    model = parse_scene(json.dumps(document))
    pacing = None if frames is None else Pacing(**frames, rate_hz=model.rate_hz)
    reseats = [(event[1], event[2]) for event in events if event[4] == "reseat"]
    rows, reports = replay(model, poses, reseats, pacing)
    ticks, names, metres = len(rows) - 1, [p.name for p in model.points], document["unit_m"]
    springs, bobs = list(model.q8_points.values()), list(model.matched_points.values())
    q8_index, matched_index = np.array(list(model.q8_points), int), np.array(list(model.matched_points), int)
    books = [reports[index] for index in q8_index]

    def of_springs(values: Any, *shape: int, dtype: str = "<i8") -> Any:
        """It has its shape and type even with no q8 point."""
        return np.array(values, dtype).reshape(len(springs), *shape)

    def of_points(q8_values: Any, matched_values: Any, axis: int = 0) -> Any:
        joined = np.concatenate([q8_values, matched_values], axis)
        return joined.take(np.argsort([*q8_index, *matched_index]), axis)

    q, p, v = (
        np.array([of_springs(getattr(row, name), 3) for row in rows])
        for name in ("anchors", "positions", "velocities")
    )
    a, x, u = (
        np.array([[bob[field] for bob in row.matched] for row in rows]).reshape(ticks + 1, len(bobs), 3)
        for field in range(3)
    )
    asleep = np.array([[bob.asleep for bob in row.matched] for row in rows], dtype="<i8")
    states = np.concatenate([p, v], axis=2)
    hashes = np.array([fnv(struct.pack("<q", t) + s.tobytes()) for t, s in enumerate(states)], dtype="<u8")
    if model.has_paths or model.rig or model.vr_body or model.has_matter:
        hashes = np.array([row.state_hash for row in rows], dtype="<u8")
    asked = [
        document["adaptive"]["min"] if each.substeps == "adaptive" else each.substeps for each in springs
    ]
    n = of_springs(asked, 1)
    k, c = of_springs([each.k for each in springs], 4), of_springs([each.c for each in springs], 4)
    k_n, c_n = (k.clip(0, 2**40) + n * n // 2) // (n * n), (c.clip(0, 2**40) + n // 2) // n
    variable = frames is not None and frames["mode"] == "variable"
    times = np.array(frames["time_s"], float) if variable else np.arange(ticks + 1) / document["rate_hz"]
    checksums = np.full(ticks + 1, 5381)
    for w in states.reshape(ticks + 1, -1).T:
        checksums = (33 * checksums + 2 * abs(w) + (w < 0)) % 1000000007
    d = p - q
    squares = (d * d).sum(axis=2)
    squares_m = (x[..., 0] * x[..., 0] + x[..., 1] * x[..., 1]) + x[..., 2] * x[..., 2]
    clamps = np.array([report.clamp_ticks for report in reports], int)
    coordinates = {
        "tick": np.arange(0, ticks + 1, every),
        "input_tick": np.arange(ticks + 1),
        "document": np.array([0]),
        "event": np.arange(len(events)),
        "point": text(names),
        "q8_point": text([each.name for each in springs]),
        "matched_point": text([each.name for each in bobs]),
        "frame": np.arange(len(frames["time_s"]) if frames else 0),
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
        put("/time", "tick", times[::every], "s")
        put("/hash", "tick", hashes[::every])
        put("/input/source", "document", text([json.dumps(source or {"file": "walk.csv"})]))
        put("/input/name", "tracker", text(model.trackers))
        given = np.reshape([[(*a, *b) for a, b in row] for row in poses], (ticks + 1, len(poses[0]), 7))
        put("/input/position_m", "input_tick tracker xyz", given[..., :3], "m")
        put("/input/rotation", "input_tick tracker xyzw", given[..., 3:], "1")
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
        put(
            "/points/solver", "point", text(["q8" if i in q8_index else "matched" for i in range(len(names))])
        )
        put("/points/anchor_m", "tick point xyz", of_points(q / 256 * metres, a, 1)[::every], "m")
        put("/points/position_m", "tick point xyz", of_points(p / 256 * metres, a + x, 1)[::every], "m")
        put("/points/q8_index", "q8_point", q8_index)
        put("/points/k", "q8_point branch", k_n.clip(0, 3600), "1/1024")
        put("/points/c", "q8_point branch", c_n.clip(0, 1000), "1/1024")
        put("/points/k_uncapped", "q8_point branch", k, "1/1024")
        put("/points/c_uncapped", "q8_point branch", c, "1/1024")
        put("/points/clamp_units", "q8_point", of_springs([each.clamp_units for each in springs]), "unit")
        put("/points/anchor_q8", "tick q8_point xyz", q[::every], "q8")
        put("/points/position_q8", "tick q8_point xyz", p[::every], "q8")
        put("/points/velocity_q8", "tick q8_point xyz", v[::every], "q8/tick")
        put("/points/checksum", "tick", checksums[::every])
        group = "/probes/summary"
        rms, rms_m = np.sqrt(squares.sum(axis=0) / ticks), np.sqrt(squares_m.cumsum(axis=0)[-1] / ticks)
        peak, peak_m = np.sqrt(squares.max(axis=0)), np.sqrt(squares_m.max(axis=0))
        put(f"{group}/rms_offset_m", "point", of_points(rms / 256 * metres, rms_m), "m")
        put(f"{group}/peak_offset_m", "point", of_points(peak / 256 * metres, peak_m), "m")
        put(f"{group}/peak_to_peak_m", "point xyz", of_points(np.ptp(d, 0) / 256 * metres, np.ptp(x, 0)), "m")
        lengths = of_springs([math.isqrt(m) for m in squares.max(axis=0)])
        put(f"{group}/peak_length_q8", "q8_point", lengths, "q8")
        put(f"{group}/peak_energy_proxy", "q8_point", ((v * v).sum(axis=2) // 256).max(axis=0))
        put(f"{group}/clamp_ticks", "point", clamps, "tick")
        put(f"{group}/clamp_share", "point", clamps / ticks, "1")
        if bobs:
            put("/points/matched_index", "matched_point", matched_index)
            put("/points/frequency_hz", "matched_point branch", [each.frequency_hz for each in bobs], "Hz")
            put("/points/zeta", "matched_point branch", [each.zeta for each in bobs], "1")
            put("/points/clamp_m", "matched_point", [each.clamp_m for each in bobs], "m")
            put("/points/offset_m", "tick matched_point xyz", x[::every], "m")
            put("/points/relative_velocity_m_s", "tick matched_point xyz", u[::every], "m/s")
            put("/points/asleep", "tick matched_point", asleep[::every])
            put(f"{group}/sleep_ticks", "matched_point", asleep.sum(axis=0), "tick")
        if "speed_cap_m_s" in document:
            put(f"{group}/cap_ticks", "point", [report.cap_ticks for report in reports], "tick")
        if "adaptive" in document:
            put("/input/substeps", "input_tick", [row.substeps for row in rows])
        if frames is not None:
            frame_times = np.array(frames["time_s"], float)
            due = (
                coordinates["frame"] if variable else (frame_times * document["rate_hz"] + 0.001).astype(int)
            )
            owed = np.diff(due, prepend=0)
            put("/frames/time_s", "frame", frame_times, "s")
            put("/frames/mode", "document", text([frames["mode"]]))
            put("/frames/max_steps", "document", [frames["max_steps"]])
            put("/frames/steps", "frame", owed.clip(0, frames["max_steps"]), "tick")
            put("/frames/dropped_ticks", "frame", (owed - frames["max_steps"]).clip(0), "tick")
        group = "/probes/conservation"
        momentum = of_springs([book.momentum_q8 for book in books], 5, 3)
        energy = of_springs([book.energy_q8 for book in books], 7, dtype="<f8")
        energy_change = of_springs([book.energy_change_q8 for book in books], dtype="<f8")
        put(f"{group}/momentum_q8", "q8_point momentum_term xyz", momentum, "q8/tick")
        put(f"{group}/momentum_change_q8", "q8_point xyz", v[-1] - v[0], "q8/tick")
        put(f"{group}/energy_q8", "q8_point energy_term", energy, "q8^2/tick^2")
        put(f"{group}/energy_change_q8", "q8_point", energy_change, "q8^2/tick^2")
        if "chains" in document:
            put_rig(put, coordinates, document, rows[::every])
        if "vr_body" in document:
            put_vr(put, coordinates, document["vr_body"], [row.vr for row in rows], every)
        put_matter(put, coordinates, document, model, [row.matter for row in rows], every)
        put("/probes/findings", "document", text(['[{"note": "made up"}]']))
        put("/probes/ringdown/frequency_hz", "point", np.full(len(names), 4.0), "Hz")
        put("/probes/deadzone/width_q8", "q8_point", np.full(len(springs), 5), "q8")
        file.attrs["format"] = "softsim-run"
        file.attrs["format_version"] = np.int64(version_of(document, frames))
        file.attrs["softsim_version"] = "0.1.0"
        file.attrs["ticks"] = np.int64(ticks)
        file.attrs["every"] = np.int64(every)
        seal(file)
    return path
