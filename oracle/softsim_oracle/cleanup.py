"""The clean-up of a recording's frames (spec 4.3)."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from math import isfinite, sqrt

from .errors import BadInput
from .frames import Sample
from .geometry import Quat, Vec3, distance, dot, length
from .track import Track, leaps, mend_rotations, step_distance

_Timed = tuple[float, Vec3, Quat | None]  # A sample, after its time.

_GREATEST_LENGTH = 1e150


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
    if not isfinite(times[-1] - times[0]):
        raise BadInput("the recording is too long")
    return [time - times[0] for time in times]


def clean(times: Sequence[float], samples: Mapping[str, Sequence[Sample | None]]) -> dict[str, Track]:
    """Each tracker that is left with a sample, mended. `times` come from `rebase`.

    `samples` must hold all of the recording's trackers, since together they decide on a rest pose.
    """
    tracks = {
        name: track for name, column in samples.items() if (track := usable(times, column, name)) is not None
    }
    return {
        name: mend_rotations(_without_spikes(track)) for name, track in _without_rest_pose(tracks).items()
    }


def usable(times: Sequence[float], samples: Sequence[Sample | None], name: str = "") -> Track | None:
    """Steps 1 to 4 for the tracker `name`, with a sample or None for each frame. None if none is left."""
    # 1. Missing samples.
    kept = [(time, *sample) for time, sample in zip(times, samples, strict=True) if sample is not None]
    for time, position, q in kept:
        if not all(map(isfinite, (*position, *(q or ())))):
            raise BadInput(f"the sample at {time!r} s is not finite")
        if length(position) > _GREATEST_LENGTH or (q is not None and sqrt(dot(q, q)) > _GREATEST_LENGTH):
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
    rotations = [q for _, _, q in kept if q is not None]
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
    r = length(neighbour)
    return 0.2 < r < 100 and 12 * dt < r


def _without_rest_pose(tracks: dict[str, Track]) -> dict[str, Track]:
    """Step 5: drops every joint's first sample if enough joints spring away from it."""
    joints = {
        name: track
        for name, track in tracks.items()
        if track.rotations is not None and len(track.times) >= 5 and track.times[0] == 0
    }
    springing = len([track for track in joints.values() if _springs(track)])
    if len(joints) < 5 or springing < 2 or 8 * springing < len(joints):
        return tracks
    return tracks | {name: _without(track, {0}) for name, track in joints.items()}


def _springs(joint: Track) -> bool:
    first, *following = (step_distance(joint, i) for i in range(4))
    return first > 0.01 and first > 5 * max(following)


def _without_spikes(track: Track) -> Track:
    """Step 6: drops the samples between a leap and a next one that soon comes back."""
    times, positions = track.times, track.positions
    dropped: set[int] = set()
    for i, j in pairwise(leaps(track)):
        if i in dropped:  # Leap i ended the spike before.
            continue
        across = 2 * distance(positions[i], positions[j + 1])
        if times[j + 1] - times[i] <= 0.25 and across < min(step_distance(track, i), step_distance(track, j)):
            dropped.update(range(i + 1, j + 1))
    return _without(track, dropped)


def _without(track: Track, dropped: set[int]) -> Track:
    kept = [i for i in range(len(track.times)) if i not in dropped]
    return Track(
        [track.times[i] for i in kept],
        [track.positions[i] for i in kept],
        None if track.rotations is None else [track.rotations[i] for i in kept],
    )
