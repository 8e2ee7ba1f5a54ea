"""The motion that the page plays, packed for player.js and held to a few megabytes."""

import base64
import zlib
from typing import Any

import numpy as np

from softsim._plots import words
from softsim._plots.envelope import offset_envelope, read_points, rows_of
from softsim._plots.run import liveliest, plant_of
from softsim._results import Words
from softsim._run import Run

MOST_POINTS = 24
MOST_STATES = 160_000  # Frames times points, of the whole run.
_CLOSE_UP_FRAMES = 1800


def pack(series: Words) -> str:
    """(series, frame). Each step from frame to frame has its sign moved to its lowest bit, and is split
    into bytes. All the lowest bytes come first, and the high ones that are all zero are left out."""
    steps = np.diff(series, prepend=0).ravel()
    folded = ((steps << 1) ^ (steps >> 63)).astype("<u8")
    planes = folded.view(np.uint8).reshape(-1, 8).T[: max(1, (int(folded.max()).bit_length() + 7) // 8)]
    return base64.b64encode(zlib.compress(planes.tobytes())).decode()


def _clip(run: Run, name: str, rows: range, points: list[int], step_m: float) -> dict[str, Any]:
    anchor, position = (
        np.rint(read_points(run, f"points/{field}", rows, points) / step_m).astype(np.int64)
        for field in ("anchor_m", "position_m")
    )
    series = np.concatenate([anchor, position - anchor], axis=2).reshape(len(rows), -1).T
    every = run.findings["every"]
    return {
        "name": name,
        "first_tick": rows.start * every,
        "step_ticks": rows.step * every,
        "frames": len(rows),
        "packed": pack(series),
    }


def _row_of_peak(run: Run, point: int) -> int:
    offsets = offset_envelope(run, [point])
    first = offsets.span * int(offsets.most[:, 0, 3].argmax())
    rows = range(rows_of(run))[first : first + offsets.span]
    position, anchor = (
        read_points(run, f"points/{field}", rows, [point]) for field in ("position_m", "anchor_m")
    )
    return first + int(np.linalg.norm(position - anchor, axis=2).argmax())


def of(run: Run) -> dict[str, Any]:
    """Lengths are whole numbers of `step_m`, one Q8, so those of the q8 solver are exact."""
    summary, every = run.findings["summary"], run.findings["every"]
    points = liveliest(run, MOST_POINTS)
    step_m = run.scene["unit_m"] / words.Q8_PER_UNIT
    rows = range(rows_of(run))
    stride = -(-len(rows) * len(points) // MOST_STATES)
    clips = [_clip(run, "The whole run", rows[::stride], points, step_m)]
    notes = []
    if len(points) < len(summary):
        notes.append(
            f"It shows {len(points)} of {len(summary):,} points: those longest on the clamp, "
            "then those that move furthest."
        )
    if stride * every > 1:
        notes.append(
            f"The whole run is shown at one tick in {stride * every:,}, so it misses peaks, "
            "and a swing can show a false frequency."
        )
    if stride > 1:
        furthest = max(points, key=lambda point: summary[point]["peak_offset_m"])
        first = max(0, min(_row_of_peak(run, furthest) - _CLOSE_UP_FRAMES // 2, len(rows) - _CLOSE_UP_FRAMES))
        clips.append(_clip(run, "Around a peak", rows[first : first + _CLOSE_UP_FRAMES], points, step_m))
        notes.append(
            f"The second clip has every {'stored ' * (every > 1)}tick around the greatest "
            f"{'stored ' * (every > 1)}offset of {summary[furthest]['name']}."
        )
    return {
        "rate_hz": run.findings["rate_hz"],
        "step_m": step_m,
        "points": [
            {
                "name": summary[point]["name"],
                "peak_m": summary[point]["peak_offset_m"],
                "clamp_m": (words.clamp_mm(plant_of(run, point)) or 0) / 1000,
            }
            for point in points
        ],
        "clips": clips,
        "notes": notes,
    }
