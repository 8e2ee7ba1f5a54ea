"""The stretches of a tracker's time over which its motion is not known (spec 4.4)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .track import Track, leaps, step_distance

KINDS = ("late_start", "gap", "teleport", "early_end")
PARTING_KINDS = ("gap", "teleport")


class Break(NamedTuple):
    kind: str  # One of KINDS.
    begin: float  # In seconds from the first frame, as is `end`.
    end: float
    distance_m: float


def usual_step(times: Sequence[float]) -> float:
    """The median rise of the frames' times, or the greater of the middle two. They rise at least once."""
    rises = sorted(later - earlier for earlier, later in pairwise(times) if later > earlier)
    return rises[len(rises) // 2]


def gap_limit(times: Sequence[float], max_gap_s: float | None) -> float:
    """The longest time that is bridged, for frames at these times."""
    return max(0.25, 2.5 * usual_step(times)) if max_gap_s is None else max_gap_s


def part(track: Track, limit: float, duration: float) -> tuple[Track, list[Break]]:
    """A cleaned track with its partings, and its breaks in order of time."""
    times = track.times
    leaping = set(leaps(track))
    breaks: list[Break] = []
    partings: set[int] = set()
    if times[0] > limit:
        breaks.append(Break("late_start", 0.0, times[0], 0.0))
    for i, (begin, end) in enumerate(pairwise(times)):
        is_gap = end - begin > limit
        if is_gap or i in leaping:
            breaks.append(Break("gap" if is_gap else "teleport", begin, end, step_distance(track, i)))
            partings.add(i)
    if duration - times[-1] > limit:
        breaks.append(Break("early_end", times[-1], duration, 0.0))
    return track._replace(partings=frozenset(partings)), breaks
