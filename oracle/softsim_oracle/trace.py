"""From a recording's frames to a run's input: the stages of spec 4.3 to 4.7 in their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite

from .breaks import Break, gap_limit, part
from .cleanup import clean, rebase
from .errors import BadInput
from .events import Event, Span, find_events, make_span
from .frames import Sample, bvh_poses, convert
from .geometry import IDENTITY, Pose
from .lowpass import low_pass
from .pacing import Pacing
from .track import Track, pose_at

__all__ = ["STILL", "Reading", "Recording", "bvh_poses", "convert", "prepare", "resample"]

Samples = Mapping[str, Sequence[Sample | None]]  # For each tracker, a sample or None for each frame.

STILL: Pose = ((0.0, 0.0, 0.0), IDENTITY)  # Every pose of a run with no recording.

_LEAST_CUTOFF_HZ = 0.01


@dataclass(frozen=True)
class Reading:
    """How a recording is to be read. Times count from its first frame, and None means not given."""

    from_s: float = 0.0
    to_s: float | None = None
    max_gap_s: float | None = None
    low_pass_hz: float | None = None
    breaks: str = "hold"  # The policy.

    def __post_init__(self) -> None:
        for name, least in ("from_s", 0), ("low_pass_hz", _LEAST_CUTOFF_HZ):
            if (value := getattr(self, name)) is not None and value < least:
                raise BadInput(f"{name} must be at least {least}, not {value!r}")
        for name in "to_s", "max_gap_s":
            if (value := getattr(self, name)) is not None and value <= 0:
                raise BadInput(f"{name} must be over 0, not {value!r}")
        if self.max_gap_s is not None and not isfinite(self.max_gap_s):
            raise BadInput(f"max_gap_s must be finite, not {self.max_gap_s!r}")


@dataclass(frozen=True)
class Recording:
    """A recording that is ready to resample. A tracker that was dropped is in neither mapping."""

    tracks: dict[str, Track]
    breaks: dict[str, list[Break]]
    span: Span
    policy: str

    def poses(self, tracker: str) -> list[Pose]:
        """Rows 0 to T of a tracker in `tracks`."""
        return [pose_at(self.tracks[tracker], self.span.time(t)) for t in range(self.span.ticks + 1)]

    def events(self, trackers: Sequence[str]) -> list[Event]:
        """The events of a scene's trackers. Raises BadInput if one was dropped, or the policy refuses."""
        for tracker in trackers:
            if tracker not in self.tracks:
                raise BadInput(f"the tracker {tracker!r} has no usable sample")
        return find_events({tracker: self.breaks[tracker] for tracker in trackers}, self.span, self.policy)


def prepare(
    times: Sequence[float], samples: Samples, rate_hz: float, reading: Reading, pacing: Pacing | None = None
) -> Recording:
    """Cleans, parts and filters the whole of a recording, whatever the span. Raises BadInput."""
    times = rebase(times)
    duration = times[-1]
    to_s = duration if reading.to_s is None else min(reading.to_s, duration)
    span = make_span(reading.from_s, to_s, rate_hz, pacing)
    limit = gap_limit(times, reading.max_gap_s)
    tracks: dict[str, Track] = {}
    breaks: dict[str, list[Break]] = {}
    for name, cleaned in clean(times, samples).items():
        parted, breaks[name] = part(cleaned, limit, duration)
        try:
            tracks[name] = parted if reading.low_pass_hz is None else low_pass(parted, reading.low_pass_hz)
        except BadInput as error:
            raise BadInput(f"for the tracker {name!r}, {error}") from error
    return Recording(tracks, breaks, span, reading.breaks)


def resample(
    times: Sequence[float], samples: Samples, rate_hz: float, reading: Reading | None = None
) -> dict[str, list[Pose]]:
    """The poses in rows 0 to T of each tracker that is not dropped. It applies no policy."""
    recording = prepare(times, samples, rate_hz, reading or Reading())
    return {name: recording.poses(name) for name in recording.tracks}
