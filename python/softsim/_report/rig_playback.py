"""The motion of a rig, packed for rig_player.js. However long the run, each chain's worst moment is in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsim._plots.depths import blocks_of, chain_depths, envelope_of, first_joints
from softsim._plots.envelope import rows_of
from softsim._plots.swing import matrix_of
from softsim._report.playback import pack
from softsim._results import Reals, Words
from softsim._rig import LEAST_CLIP_M, worst_first
from softsim._run import Run

MOST_CHAINS = 200
MOST_JOINTS = 2000
MOST_COLLIDERS = 200
MOST_VALUES = 2_000_000  # Frames times the numbers in one.
STEP_M = 1e-5
_TIMELINE_SPANS = 900
_REACHES = (2, 8, 30, 120, 480)  # Rows on each side of a worst moment, as far as there is room.


def _chains_shown(run: Run) -> list[int]:
    ranked = worst_first(run.rig)[:MOST_CHAINS]
    joints = np.cumsum([run.rig.chains[chain].bones + 1 for chain in ranked])
    return sorted(ranked[: max(1, int((joints <= MOST_JOINTS).sum()))])


def _colliders_shown(run: Run, scene: dict[str, Any], chains: Sequence[int]) -> list[int]:
    """Those that these chains go deepest into come first, and then those that they can meet."""
    entered = {worst.collider for chain in chains if (worst := run.rig.chains[chain].deepest)}
    met = {name for chain in chains for name in scene["chains"][chain]["colliders"]}
    names = [collider["name"] for collider in scene["colliders"]]
    ranked = sorted(range(len(names)), key=lambda at: (names[at] not in entered, names[at] not in met))
    return sorted(ranked[:MOST_COLLIDERS])


def _worst_rows(run: Run, chains: list[int]) -> tuple[Words, Reals, Reals]:
    """Each chain's row and depth at its deepest, and the deepest of any of them in each row.

    For a chain that does not clip, the row is that nearest to its deepest tunnel, or else its widest swing.
    """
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


def _rows_kept(depth_by_row: Reals, worst_rows: Words, most: int) -> tuple[Words, int]:
    """About `most` rows, and the stride of those that span the run. `worst_rows` has the deepest first."""
    total = len(depth_by_row)
    if total <= most:
        return np.arange(total), 1
    stride = -(-total // max(2, most // 2))
    spans = np.pad(depth_by_row, (0, -total % stride)).reshape(-1, stride)
    deepest = np.where(spans.max(axis=1) > LEAST_CLIP_M, spans.argmax(axis=1), 0)
    kept = {0, total - 1, *(np.arange(0, total, stride) + deepest).tolist(), *worst_rows.tolist()}
    for reach in _REACHES:
        for row in worst_rows.tolist():
            more = set(range(max(0, row - reach), min(total, row + reach + 1))) - kept
            if len(kept) + len(more) <= most:
                kept |= more
    return np.array(sorted(kept)), stride


def _read(run: Run, path: str, rows: Words, columns: Sequence[int]) -> NDArray[Any]:
    """(row, value) of some rising rows."""
    parts = []
    for block in blocks_of(run):
        if len(some := rows[(rows >= block.start) & (rows < block.stop)]):
            parts.append(run.read(path, slice(some[0], some[-1] + 1))[some - some[0]][:, list(columns)])
    return np.concatenate(parts).reshape(len(rows), -1)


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
    for node in scene["nodes"]:
        nearest[node["name"]] = len(bones) if "bone" in node else nearest[node["parent"]]
        if "bone" in node:
            bones.append({"name": node["bone"], "parent": nearest[node["parent"]]})
    return bones


def _notes(run: Run, chains: int, colliders: int, stride: int) -> list[str]:
    rig, every = run.rig, run.findings["every"]
    notes = []
    if chains < len(rig.chains):
        notes.append(f"It shows {chains:,} of {len(rig.chains):,} chains, the worst of them.")
    if colliders < rig.colliders:
        notes.append(f"It shows {colliders:,} of {rig.colliders:,} colliders.")
    if every > 1:
        notes.append(
            f"The run keeps one tick in {every:,}, so a clip in the table may be deeper than any shown here."
        )
    if stride > 1:
        stored = "stored " * (every > 1)
        notes.append(
            f"Of each {stride:,} {stored}ticks it plays one, that which clips deepest, so a swing can show a "
            f"false frequency. It has each chain's worst {stored}tick too, and those around it if they fit."
        )
    return notes


def of(run: Run) -> dict[str, Any]:
    """Lengths in `packed` are whole numbers of `step_m`. Its series, in order, are the tick; the time in µs;
    xyz of each joint, each collider's start, each one's end, and each bone; and each joint's depth."""
    scene, firsts = run.scene, first_joints(run)
    chains = _chains_shown(run)
    colliders, bones = _colliders_shown(run, scene, chains), _humanoid(scene)
    own = [range(firsts[chain], firsts[chain] + run.rig.chains[chain].bones + 1) for chain in chains]
    joints = [joint for each in own for joint in each]
    places = {
        "chains/position_m": joints,
        "colliders/start_m": colliders,
        "colliders/end_m": colliders,
        "humanoid/position_m": list(range(len(bones))),
    }
    worst_rows, deepest, depth_by_row = _worst_rows(run, chains)
    most = MOST_VALUES // (2 + len(joints) + 3 * sum(map(len, places.values())))
    rows, stride = _rows_kept(depth_by_row, worst_rows[np.argsort(-deepest, kind="stable")], most)
    depths = [_read(run, f"probes/clipping/{name}", rows, joints) for name in ("tail_m", "shaft_m")]
    series = np.column_stack(
        [
            rows * run.findings["every"],
            np.rint(1e6 * run.time[rows]).astype(np.int64),
            *(_steps(_read(run, path, rows, columns)) for path, columns in places.items() if columns),
            _depth_steps(np.maximum(*depths)),
        ]
    )
    timeline = envelope_of(
        run, lambda block: chain_depths(run, block)[:, chains, 1], -(-rows_of(run) // _TIMELINE_SPANS)
    )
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
            for link in scene["links"]
            if all(name in chain_at for name in link["chains"])
        ],
        "colliders": [_collider(scene["colliders"][each]) for each in colliders],
        "bones": bones,
        "frames": len(rows),
        "packed": pack(series.T),
        "timeline": {
            "spans": len(timeline.time_s),
            "packed": pack(
                np.vstack([np.rint(1e6 * timeline.time_s).astype(np.int64), _depth_steps(timeline.most.T)])
            ),
        },
        "notes": _notes(run, len(chains), len(colliders), stride),
    }
