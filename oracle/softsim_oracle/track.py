"""One tracker's samples: their steps and leaps (spec 4.3), and the pose between them (spec 4.6)."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from .geometry import IDENTITY, Pose, Quat, Vec3, distance, dot, lerp, negate, normalise, slerp


class Track(NamedTuple):
    """At least one sample, at rising times. Step i leads from sample i to sample i + 1."""

    times: list[float]
    positions: list[Vec3]
    rotations: list[Quat] | None  # None for a tracker with positions only.
    partings: frozenset[int] = frozenset()  # The steps that are gaps or teleports, once those are found.


def step_distance(track: Track, i: int) -> float:
    return distance(track.positions[i], track.positions[i + 1])


def leaps(track: Track) -> list[int]:
    """The steps, in order, that are long, fast, and far faster than all but one of the four around them."""
    speeds = [step_distance(track, i) / (b - a) for i, (a, b) in enumerate(pairwise(track.times))]
    padded = [0.0, 0.0, *speeds, 0.0, 0.0]
    found: list[int] = []
    for i, v in enumerate(speeds):
        u = sorted(padded[i : i + 2] + padded[i + 3 : i + 5])[-2]
        if step_distance(track, i) > 0.2 and v > 12 and v > 8 * u:
            found.append(i)
    return found


def pieces(track: Track) -> list[range]:
    """The samples of each piece (spec 4.4), in order."""
    starts = [0, *(step + 1 for step in sorted(track.partings)), len(track.times)]
    return [range(start, stop) for start, stop in pairwise(starts)]


def mend_rotations(track: Track) -> Track:
    """Steps 7 and 8 of spec 4.3: unit norms, and no change of sign from one sample to the next."""
    if track.rotations is None:
        return track
    rotations: list[Quat] = []
    for unit in map(normalise, track.rotations):
        rotations.append(negate(unit) if rotations and dot(unit, rotations[-1]) < 0 else unit)
    return track._replace(rotations=rotations)


def pose_at(track: Track, s: float) -> Pose:
    """The pose at `s` seconds. Before the first sample it holds that, and after a piece, the piece's last."""
    times, positions, rotations, partings = track
    a = max(bisect_right(times, s) - 1, 0)
    if s <= times[a] or a == len(times) - 1 or a in partings:
        return positions[a], IDENTITY if rotations is None else rotations[a]
    b = a + 1
    f = (s - times[a]) / (times[b] - times[a])
    return (
        lerp(positions[a], positions[b], f),
        IDENTITY if rotations is None else slerp(rotations[a], rotations[b], f),
    )
