"""What a golden case says, and the results that the oracle gives for it (spec 7, 7.1)."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from . import trace
from .arithmetic import bits
from .corpus_trace import read_frames
from .document import Node
from .errors import BadInput, Failure, Refused, io_failure
from .events import POLICIES, Event, reseats
from .geometry import Pose
from .hashes import FNV_START, fnv1a, hash_text, word_bytes
from .progress import Progress
from .replay import Run
from .scene import Scene, parse_scene

_READING_REALS = ("from_s", "to_s", "max_gap_s", "low_pass_hz")


class Case(NamedTuple):
    """What the author of a case writes."""

    scene: str
    trace: str | None
    reading: trace.Reading
    ticks: int
    refused: bool  # Whether the run must leave the solver's range (spec 7.1).


class Golden(NamedTuple):
    """A case, replayed."""

    case: Case
    scene: bytes  # The scene file, as it was hashed.
    events: list[Event]
    expected: dict[str, object]


def read_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadInput(f"there is no file {path}")
        return path.read_bytes()
    except OSError as error:
        raise io_failure("read", path, error) from error


def parse_case(keys: dict[str, Node]) -> Case:
    trace_name = None if keys["trace"].value is None else _file_name(keys["trace"])
    reading = _reading(keys["reading"]) if "reading" in keys else trace.Reading()
    if trace_name is None and "reading" in keys:
        keys["reading"].reject("has no trace to apply to")
    if "refused" in keys and keys["refused"].value is not True:
        keys["refused"].reject("must be true, or left out")
    return Case(_file_name(keys["scene"]), trace_name, reading, keys["ticks"].integer(1), "refused" in keys)


def _reading(node: Node) -> trace.Reading:
    keys = node.members((), optional=(*_READING_REALS, "breaks"))
    reals = {key: keys[key].real() for key in _READING_REALS if key in keys}
    policy = keys["breaks"].choice(*POLICIES) if "breaks" in keys else "hold"
    try:
        return trace.Reading(**reals, breaks=policy)
    except BadInput as error:
        raise BadInput(f"{node.place}.{error}") from error


def _file_name(node: Node) -> str:
    name = node.text()
    if name in ("", ".", "..") or any(character in name for character in "/\\\0"):
        node.reject(f"must be the name of a file, with no folder, not {name!r}")
    return name


def replay_case(corpus: Path, case: Case, progress: Progress | None) -> Golden:
    """The `expected` block that the oracle gives. Raises BadInput and Failure."""
    scene_data = read_file(corpus / "scenes" / case.scene)
    trace_data = None if case.trace is None else read_file(corpus / "traces" / case.trace)
    try:
        scene = parse_scene(scene_data)
    except BadInput as error:
        raise BadInput(f"in scenes/{case.scene}, {error}") from error
    try:
        input_rows, events = _input(scene, trace_data, case)
    except BadInput as error:
        raise BadInput(f"in traces/{case.trace}, {error}") from error

    digests = {
        "scene_sha256": sha256(scene_data).hexdigest(),
        "trace_sha256": None if trace_data is None else sha256(trace_data).hexdigest(),
    }
    try:
        results = _replay(scene, input_rows, events, case.ticks, progress)
    except Refused as refusal:
        if refusal.cause is None:
            raise
        if not case.refused:
            raise Failure(f'{refusal}. If that is meant, give the case "refused": true') from refusal
        results = {"refusal": {"tick": refusal.tick, "point": refusal.part, "cause": refusal.cause}}
    else:
        if case.refused:
            raise Failure(f'the case has "refused": true, but its run stays in range to tick {case.ticks}')
    return Golden(case, scene_data, events, {**digests, **results})


def _replay(
    scene: Scene,
    input_rows: Iterable[Sequence[Pose]],
    events: list[Event],
    ticks: int,
    progress: Progress | None,
) -> dict[str, object]:
    run = Run(scene, reseats(events))
    input_hash = trajectory_hash = FNV_START
    for poses in input_rows:
        row = run.advance(poses)
        words = [bits(x) for position, rotation in poses for x in position + rotation]
        input_hash = fnv1a(word_bytes(words), input_hash)
        trajectory_hash = fnv1a(word_bytes([row.state_hash]), trajectory_hash)
        if progress is not None:
            progress(row.tick + 1, ticks + 1)
    run.check_end()
    names = [point.name for point in scene.points]
    results: dict[str, object] = {
        "input_hash": hash_text(input_hash),
        "trajectory_hash": hash_text(trajectory_hash),
        "final_state_q8": {name: [*row.positions[i], *row.velocities[i]] for i, name in enumerate(names)},
        "clamp_ticks": {name: run.ledgers[i].clamp_ticks for i, name in enumerate(names)},
    }
    if events:
        results["events"] = [[e.start_tick, e.tick, e.tracker, e.kind, e.action] for e in events]
    return results


def _input(
    scene: Scene, trace_data: bytes | None, case: Case
) -> tuple[Iterable[Sequence[Pose]], list[Event]]:
    if trace_data is None:
        return ([trace.STILL] * len(scene.trackers) for _ in range(case.ticks + 1)), []
    recording = trace.prepare(*read_frames(trace_data, scene.trackers), scene.rate_hz, case.reading)
    if recording.span.ticks != case.ticks:
        raise BadInput(f"the recording gives {recording.span.ticks} ticks, and the case says {case.ticks}")
    events = recording.events(scene.trackers)
    return zip(*map(recording.poses, scene.trackers), strict=True), events
