"""What the oracle expects of each compared dataset of a run file (spec 6.2, 6.7 to 6.10)."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from . import expected_matter, expected_rig, expected_vr, layout
from .compare import Values
from .geometry import Vec3, add
from .layout import FRAMES, Coordinates
from .pacing import Pacing
from .parts import Point
from .q8 import Q8, cap_c, cap_k, to_m
from .q8_mass import substep_coefficients
from .replay import Row
from .scene import Scene
from .summary import Summary

_GROUPS_WITH_TICKS = (
    "/points",
    "/chains",
    "/colliders",
    "/humanoid",
    "/vr",
    "/particles",
    "/tissues",
    "/detail",
)


def constants(scene: Scene, pacing: Pacing | None, coordinates: Coordinates) -> dict[str, Values]:
    """Every compared dataset that is known before tick 0, whether or not this run has it."""
    q8, matched = scene.q8_points, scene.matched_points
    least = scene.adaptive.min if scene.adaptive else 1
    divided = [
        substep_coefficients(p, p.substeps if isinstance(p.substeps, int) else least) for p in q8.values()
    ]
    values: dict[str, Values] = {
        "/input/name": scene.trackers,
        "/points/name": [point.name for point in scene.points],
        "/points/solver": ["q8" if isinstance(point, Point) else "matched" for point in scene.points],
        "/points/q8_index": list(q8),
        "/points/k": [cap_k(k) for ks, _ in divided for k in ks],
        "/points/c": [cap_c(c) for _, cs in divided for c in cs],
        "/points/k_uncapped": [k for point in q8.values() for k in point.k],
        "/points/c_uncapped": [c for point in q8.values() for c in point.c],
        "/points/clamp_units": [point.clamp_units for point in q8.values()],
        "/points/matched_index": list(matched),
        "/points/frequency_hz": [f for point in matched.values() for f in point.frequency_hz],
        "/points/zeta": [zeta for point in matched.values() for zeta in point.zeta],
        "/points/clamp_m": [point.clamp_m for point in matched.values()],
    }
    if pacing is not None:
        values |= {f"{FRAMES}/steps": pacing.steps, f"{FRAMES}/dropped_ticks": pacing.dropped}
    if scene.rig is not None:
        values |= expected_rig.constants(scene.rig)
    values |= expected_matter.constants(scene)
    for path in layout.COORDINATES:
        if layout.name_of(path) not in ("tick", "input_tick") and layout.group_of(path) not in layout.LISTS:
            values[path] = coordinates[layout.name_of(path)]
    return values


def trajectory(scene: Scene, every: int, rows: Sequence[Row]) -> dict[str, Values]:
    """The datasets that have a row for each tick, in the order of preference of spec 6.5 to 6.10."""
    stored = [row for row in rows if row.tick % every == 0]
    matched = [point for row in stored for point in row.matched]
    metres = [place for row in stored for place in _in_metres(scene, row)]
    rig = expected_rig.trajectory(scene.rig, [row.rig for row in stored if row.rig]) if scene.rig else {}
    ticks = [row.tick for row in stored]
    vr = [row.vr for row in stored if row.vr]
    return {
        **expected_vr.poses(vr),
        "/points/anchor_q8": [word for row in stored for q in row.anchors for word in q],
        "/points/position_q8": [word for row in stored for p in row.positions for word in p],
        "/points/velocity_q8": [word for row in stored for v in row.velocities for word in v],
        "/points/offset_m": [x for point in matched for x in point.offset],
        "/points/relative_velocity_m_s": [u for point in matched for u in point.velocity],
        "/points/asleep": [int(point.asleep) for point in matched],
        "/points/anchor_m": [x for anchor, _ in metres for x in anchor],
        "/points/position_m": [x for _, position in metres for x in position],
        **rig,
        **expected_matter.trajectory([row.matter for row in stored if row.matter]),
        **expected_vr.others(vr),
        "/time": [row.time_s for row in stored],
        "/input/substeps": [row.substeps for row in rows],
        "/hash": [row.state_hash for row in stored],
        "/input/state_hash": [row.state_hash for row in rows],
        "/points/checksum": [row.checksum for row in stored],
        "/tick": ticks,
        "/input/input_tick": [row.tick for row in rows],
        **{f"{group}/tick": ticks for group in _GROUPS_WITH_TICKS},
    }


def _in_metres(scene: Scene, row: Row) -> list[tuple[Vec3, Vec3]]:
    """The anchor and the position of every point, in the scene's order."""

    def convert(q: Q8) -> Vec3:
        return to_m(q[0], scene.unit_m), to_m(q[1], scene.unit_m), to_m(q[2], scene.unit_m)

    q8 = zip(map(convert, row.anchors), map(convert, row.positions), strict=True)
    matched = ((point.anchor, add(point.anchor, point.offset)) for point in row.matched)
    return [next(q8) if isinstance(point, Point) else next(matched) for point in scene.points]


def probes(scene: Scene, reports: Sequence[Summary]) -> dict[str, Values]:
    """The summary and the ledgers. A report's fields are named after their datasets."""
    along = {
        "point": reports,
        "q8_point": [reports[index] for index in scene.q8_points],
        "matched_point": [reports[index] for index in scene.matched_points],
    }
    datasets: dict[str, Values] = {}
    for path, field in layout.VARIABLES.items():
        if layout.group_of(path) in ("/probes/summary", "/probes/conservation"):
            values: list[Any] = [
                getattr(report, layout.name_of(path)) for report in along[field.dimensions[0]]
            ]
            for _ in field.dimensions[1:]:
                values = list(chain.from_iterable(values))
            datasets[path] = values
    return datasets
