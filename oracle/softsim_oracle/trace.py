"""From a recording's frames to a run's input (spec 4). Everything is plain tuples and lists."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from math import floor, isfinite, sqrt
from typing import NamedTuple

from .elementary import cos, sin
from .errors import BadInput
from .geometry import (
    IDENTITY,
    Pose,
    Quat,
    Vec3,
    add,
    dot,
    lerp,
    multiply,
    negate,
    normalise,
    rotate,
    scale,
    slerp,
)

Joint = tuple[int, Vec3, Sequence[str]]  # Its parent's index or -1, its OFFSET, and its CHANNELS.
Sample = tuple[Vec3, Quat | None]  # A position, and perhaps a quaternion.
_Timed = tuple[float, Vec3, Quat | None]  # A sample, after its time.

STILL: Pose = ((0.0, 0.0, 0.0), IDENTITY)  # Every pose of a run with no recording.

_GREATEST_LENGTH = 1e150
_HALF_DEGREE = float.fromhex("0x1.1df46a2529d39p-7")
_POSITION_CHANNELS = ("Xposition", "Yposition", "Zposition")
_ROTATION_CHANNELS = ("Xrotation", "Yrotation", "Zrotation")

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_AXES: dict[
    str, tuple[Callable[[float, float, float], Vec3], Callable[[float, float, float, float], Quat]]
] = {
    "openxr": (lambda x, y, z: (x, y, z), lambda x, y, z, w: (x, y, z, w)),
    "unity": (lambda x, y, z: (x, y, -z), lambda x, y, z, w: (-x, -y, z, w)),
    "unreal": (lambda x, y, z: (y, z, -x), lambda x, y, z, w: (-y, -z, x, w)),
    "z-up": (lambda x, y, z: (x, z, -y), lambda x, y, z, w: (x, z, -y, w)),
}


class Track(NamedTuple):
    """One tracker after clean-up: at least one sample, at rising times."""

    times: list[float]
    positions: list[Vec3]
    rotations: list[Quat] | None  # None for a tracker with positions only.


def seconds(time: float, unit: str) -> float:
    """A time in `s`, `ms`, `us` or `ns`, in seconds."""
    return time / _PER_SECOND[unit]


def bvh_times(frames: int, frame_time: float) -> list[float]:
    return [float(i) * frame_time for i in range(frames)]


def bvh_poses(joints: Sequence[Joint], row: Sequence[float]) -> list[Pose]:
    """Each joint's pose in one frame, in the file's units and axes (spec 4.1).

    Parents come before their children. `row` has the values of all the joints' channels, in order.
    """
    if len(row) != len([channel for _, _, channels in joints for channel in channels]):
        raise BadInput(f"a frame of {len(row)} values does not match the joints' channels")
    values = iter(row)
    poses: list[Pose] = []
    for parent, offset, channels in joints:
        translation, rotation = list(offset), IDENTITY
        for channel in channels:
            if channel in _POSITION_CHANNELS:
                translation[_POSITION_CHANNELS.index(channel)] = next(values)
            elif channel in _ROTATION_CHANNELS:
                h = next(values) * _HALF_DEGREE
                e = [0.0, 0.0, 0.0]
                e[_ROTATION_CHANNELS.index(channel)] = sin(h)
                rotation = multiply(rotation, (e[0], e[1], e[2], cos(h)))
            else:
                raise BadInput(f"{channel!r} is not a BVH channel")
        position = translation[0], translation[1], translation[2]
        if parent >= 0:
            parent_position, parent_rotation = poses[parent]
            position = add(parent_position, rotate(parent_rotation, position))
            rotation = multiply(parent_rotation, rotation)
        poses.append((position, rotation))
    return poses


def convert(sample: Sample, units: str, axes: str) -> Sample:
    """A sample in metres and `openxr` axes (spec 4.2)."""
    position, rotation = sample
    turn_position, turn_rotation = _AXES[axes]
    return (
        turn_position(*scale(position, _METRES[units])),
        None if rotation is None else turn_rotation(*rotation),
    )


def rebase(times: Sequence[float]) -> list[float]:
    """The frames' times, checked, less the first (spec 4.3)."""
    if len(times) < 2:
        raise BadInput(f"the recording has {'one frame' if len(times) else 'no frames'}, and needs two")
    for frame, time in enumerate(times):
        if not isfinite(time):
            raise BadInput(f"the time of frame {frame} is not finite")
    for frame, (before, time) in enumerate(pairwise(times), 1):
        if time < before:
            raise BadInput(f"time falls at frame {frame}, from {before!r} to {time!r}")
    if times[-1] == times[0]:
        raise BadInput(f"time never rises: every frame is at {times[0]!r}")
    return [time - times[0] for time in times]


def clean(times: Sequence[float], samples: Sequence[Sample | None], name: str = "") -> Track | None:
    """One tracker's samples, one or None for each frame, mended (spec 4.3). None if none is left.

    `times` come from `rebase`, and `name` is the tracker's.
    """
    # 1. Missing samples.
    kept = [(time, *sample) for time, sample in zip(times, samples, strict=True) if sample is not None]
    for time, position, q in kept:
        if not all(map(isfinite, (*position, *(q or ())))):
            raise BadInput(f"the sample at {time!r} s is not finite")
        if _length(position) > _GREATEST_LENGTH or (q is not None and sqrt(dot(q, q)) > _GREATEST_LENGTH):
            raise BadInput(f"the sample at {time!r} s has a position or a quaternion longer than 1e150")
    if len({q is None for _, _, q in kept}) > 1:
        raise BadInput("a tracker has a quaternion in some samples and none in others")

    # 2. Zero frames. A position of -0 is zero: a change of axes makes one from 0.
    tracked = [(time, position, q) for time, position, q in kept if q is None or dot(q, q) >= 1e-12]
    if not tracked and any(position != (0.0, 0.0, 0.0) for _, position, _ in kept):
        tracked = [(time, position, None) for time, position, _ in kept]
    if not tracked:
        return None

    # 3. Spells at the origin.
    if name != "root":
        tracked = _without_lost_spells(tracked)

    # 4. Repeated time stamps.
    kept = [sample for sample, following in pairwise(tracked) if sample[0] != following[0]] + tracked[-1:]

    # 5 and 6. Norms and signs.
    rotations: list[Quat] = []
    for _, _, q in kept:
        if q is not None:
            unit = normalise(q)
            rotations.append(negate(unit) if rotations and dot(unit, rotations[-1]) < 0 else unit)
    return Track([time for time, _, _ in kept], [position for _, position, _ in kept], rotations or None)


def _without_lost_spells(samples: list[_Timed]) -> list[_Timed]:
    """Drops each short spell at the origin that the tracker could only have jumped into and out of."""
    kept: list[_Timed] = []
    stop = 0
    for is_spell, group in groupby(samples, _is_at_origin):
        run = list(group)
        start, stop = stop, stop + len(run)
        first, last = run[0][0], run[-1][0]
        if is_spell and last - first <= 0.25:
            jumps = []
            if start > 0:
                time, position, _ = samples[start - 1]
                jumps.append(_is_jump(position, first - time))
            if stop < len(samples):
                time, position, _ = samples[stop]
                jumps.append(_is_jump(position, time - last))
            if jumps and all(jumps):
                continue
        kept += run
    return kept


def _is_at_origin(sample: _Timed) -> bool:
    _, position, q = sample
    return position == (0.0, 0.0, 0.0) and (q is None or q[:3] == (0.0, 0.0, 0.0))


def _is_jump(neighbour: Vec3, dt: float) -> bool:
    r = _length(neighbour)
    return 0.2 < r < 100 and 12 * dt < r


def _length(position: Vec3) -> float:
    x, y, z = position
    return sqrt((x * x + y * y) + z * z)


def tick_count(duration: float, rate_hz: float) -> int:
    """T for a recording whose last frame is at `duration` (spec 4.4). Raises BadInput unless T >= 1."""
    ticks = duration * rate_hz + 0.001
    if not isfinite(ticks):
        raise BadInput("the recording is too long")
    if ticks < 1:
        raise BadInput(f"the recording lasts {duration!r} s, which is less than one tick")
    return floor(ticks)


def pose_at(track: Track, s: float) -> Pose:
    """A tracker's pose at `s` seconds (spec 4.4). Beyond either end it holds the nearest sample."""
    times, positions, rotations = track
    a = max(bisect_right(times, s) - 1, 0)
    if s <= times[a] or a == len(times) - 1:
        return positions[a], IDENTITY if rotations is None else rotations[a]
    b = a + 1
    f = (s - times[a]) / (times[b] - times[a])
    return (
        lerp(positions[a], positions[b], f),
        IDENTITY if rotations is None else slerp(rotations[a], rotations[b], f),
    )


def resample(
    times: Sequence[float], samples: Mapping[str, Sequence[Sample | None]], rate_hz: float
) -> dict[str, list[Pose]]:
    """Spec 4.3 and 4.4: from frames to the poses in rows 0 to T of each tracker that is not dropped."""
    times = rebase(times)
    ticks = tick_count(times[-1], rate_hz)
    tracks = {name: clean(times, column, name) for name, column in samples.items()}
    return {
        name: [pose_at(track, float(t) / rate_hz) for t in range(ticks + 1)]
        for name, track in tracks.items()
        if track is not None
    }
