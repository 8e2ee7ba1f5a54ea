"""The motion of chains and a VR body, packed for rig_player.js. Their worst moments are all in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from softsim._plots.depths import blocks_of, chain_depths, envelope_of, first_joints
from softsim._plots.envelope import rows_of
from softsim._plots.posed import matrix_of
from softsim._report import vr_playback
from softsim._report.playback import pack
from softsim._report.rig_rows import TIMELINE_SPANS, read_rows, rows_kept
from softsim._results import Reals, Words
from softsim._rig import LEAST_CLIP_M, worst_first
from softsim._run import Run

MOST_CHAINS = 200
MOST_JOINTS = 2000
MOST_COLLIDERS = 200
MOST_VALUES = 2_000_000  # Frames times the numbers in one.
STEP_M = 1e-5


def _chains_shown(run: Run) -> list[int]:
    if "rig" not in run.findings:
        return []
    ranked = worst_first(run.rig)[:MOST_CHAINS]
    joints = np.cumsum([run.rig.chains[chain].bones + 1 for chain in ranked])
    return sorted(ranked[: max(1, int((joints <= MOST_JOINTS).sum()))])


def _colliders_shown(run: Run, scene: dict[str, Any], chains: Sequence[int]) -> list[int]:
    """Those that these chains go deepest into come first, and then those that they can meet."""
    entered = {worst.collider for chain in chains if (worst := run.rig.chains[chain].deepest)}
    met = {name for chain in chains for name in scene["chains"][chain]["colliders"]}
    names = [collider["name"] for collider in scene.get("colliders", ())]
    ranked = sorted(range(len(names)), key=lambda at: (names[at] not in entered, names[at] not in met))
    return sorted(ranked[:MOST_COLLIDERS])


def _worst_rows(run: Run, chains: list[int]) -> tuple[Words, Reals, Reals]:
    """Each chain's row and depth at its deepest, and the deepest of any of them in each row.

    For a chain that does not clip, the row is that nearest to its deepest tunnel, or else its widest swing.
    """
    if not chains:
        return np.zeros(0, np.int64), np.zeros(0), np.zeros(rows_of(run))
    rows, deepest, by_row = np.zeros(len(chains), np.int64), np.zeros(len(chains)), []
    for block in blocks_of(run):
        depths = chain_depths(run, block)[:, chains, 1]
        rows = np.where(depths.max(axis=0) > deepest, block.start + depths.argmax(axis=0), rows)
        deepest = np.maximum(deepest, depths.max(axis=0))
        by_row.append(depths.max(axis=1))
    for index in np.flatnonzero(deepest <= LEAST_CLIP_M):
        chain = run.rig.chains[chains[index]]
        time_s = chain.tunnel.time_s if chain.tunnel else chain.peak_swing_time_s
        rows[index] = np.abs(run.time - time_s).argmin()
    return rows, deepest, np.concatenate(by_row)


def _steps(metres: Reals) -> Words:
    return np.rint(metres / STEP_M).astype(np.int64)


def _depth_steps(metres: Reals) -> Words:
    """Rounding never turns a clip into none."""
    least = round(LEAST_CLIP_M / STEP_M) + 1
    return np.where(metres > LEAST_CLIP_M, np.maximum(_steps(metres), least), _steps(metres))


def _collider(collider: dict[str, Any]) -> dict[str, Any]:
    shown = {key: value for key, value in collider.items() if key in ("name", "shape", "radius_m", "inside")}
    if collider["shape"] == "box":
        shown["axes"] = matrix_of(collider["rotation"]).T.round(9).tolist()
        shown["half_m"] = [side / 2 for side in collider["size_m"]]
    return shown


def _humanoid(scene: dict[str, Any]) -> list[dict[str, Any]]:
    """Each bone's name, and the index of the nearest one above it, or -1."""
    bones: list[dict[str, Any]] = []
    nearest: dict[str | None, int] = {None: -1}
    for node in scene.get("nodes", ()):
        nearest[node["name"]] = len(bones) if "bone" in node else nearest[node["parent"]]
        if "bone" in node:
            bones.append({"name": node["bone"], "parent": nearest[node["parent"]]})
    return bones


def _notes(run: Run, chains: int, colliders: int, stride: int) -> list[str]:
    every, notes = run.findings["every"], []
    if chains and chains < len(run.rig.chains):
        notes.append(f"It shows {chains:,} of {len(run.rig.chains):,} chains, the worst of them.")
    if chains and colliders < run.rig.colliders:
        notes.append(f"It shows {colliders:,} of {run.rig.colliders:,} colliders.")
    has_lag = bool(run.vr and run.vr.steered)
    if every > 1:
        worse = "a clip in the table may be deeper" if chains else "a peak in the tables may be greater"
        notes.append(f"The run keeps one tick in {every:,}, so {worse} than any shown here.")
    if stride > 1:
        stored = "stored " * (every > 1)
        choice = " or else ".join(["clips deepest"] * bool(chains) + ["lags most"] * has_lag) or "comes first"
        notes.append(
            f"Of each {stride:,} {stored}ticks it plays one, that which {choice}, so a swing can show a "
            f"false frequency. It has each Show button's {stored}tick too, and those around it if they fit."
        )
    return notes


def _timeline(run: Run, chains: list[int]) -> dict[str, Any] | None:
    if not chains:
        return None
    span = -(-rows_of(run) // TIMELINE_SPANS)
    spans = envelope_of(run, lambda block: chain_depths(run, block)[:, chains, 1], span)
    series = np.vstack([np.rint(1e6 * spans.time_s).astype(np.int64), _depth_steps(spans.most.T)])
    return {"spans": len(spans.time_s), "packed": pack(series)}


def of(run: Run) -> dict[str, Any]:
    """Lengths in `packed` are whole numbers of `step_m`. Its series, in order, are the tick; the time in µs;
    xyz of each joint, each collider's start, each one's end, and each bone; and each joint's depth."""
    scene, chains = run.scene, _chains_shown(run)
    colliders, bones = _colliders_shown(run, scene, chains), _humanoid(scene)
    firsts = first_joints(run).tolist() if chains else []
    joints = [firsts[chain] + level for chain in chains for level in range(run.rig.chains[chain].bones + 1)]
    places = {
        "chains/position_m": joints,
        "colliders/start_m": colliders,
        "colliders/end_m": colliders,
        "humanoid/position_m": list(range(len(bones))),
    }
    worst_rows, deepest, depth_by_row = _worst_rows(run, chains)
    width = 2 + len(joints) + 3 * sum(map(len, places.values()))
    urgency = np.where(depth_by_row > LEAST_CLIP_M, depth_by_row, 0)
    moments = worst_rows[np.argsort(-deepest, kind="stable")]
    vr = vr_playback.Motion(run) if run.vr else None
    if vr:
        urgency = np.where(urgency > 0, urgency + vr.urgency.max(), vr.urgency)
        moments = np.r_[moments, vr.moments]
        width += vr.width // 2  # Its numbers are coarser, and pack into half the room.
    rows, stride = rows_kept(urgency, moments, MOST_VALUES // width)
    series = [rows * run.findings["every"], np.rint(1e6 * run.time[rows]).astype(np.int64)]
    for path, columns in places.items():
        if columns:
            series.append(_steps(read_rows(run, path, rows, columns)).reshape(len(rows), -1))
    if joints:
        depths = [read_rows(run, f"probes/clipping/{name}", rows, joints) for name in ("tail_m", "shaft_m")]
        series.append(_depth_steps(np.maximum(*depths)))
    chain_at = {scene["chains"][chain]["name"]: index for index, chain in enumerate(chains)}
    collider_at = {scene["colliders"][each]["name"]: index for index, each in enumerate(colliders)}
    return {
        "step_m": STEP_M,
        "least_clip_m": LEAST_CLIP_M,
        "chains": [
            {
                "name": chain["name"],
                "joints": chain["joints"],
                "radius_m": chain["radius_m"],
                "colliders": [collider_at[name] for name in chain["colliders"] if name in collider_at],
                "worst_frame": int(np.searchsorted(rows, row)),
                "worst_m": float(depth_m),
            }
            for chain, row, depth_m in zip(
                (scene["chains"][chain] for chain in chains), worst_rows, deepest, strict=True
            )
        ],
        "links": [
            [chain_at[name] for name in link["chains"]]
            for link in scene.get("links", ())
            if all(name in chain_at for name in link["chains"])
        ],
        "colliders": [_collider(scene["colliders"][each]) for each in colliders],
        "bones": bones,
        "frames": len(rows),
        "packed": pack(np.column_stack(series).T),
        "timeline": _timeline(run, chains),
        "vr": vr.packed(rows) if vr else None,
        "notes": _notes(run, len(chains), len(colliders), stride) + (vr.notes() if vr else []),
    }
