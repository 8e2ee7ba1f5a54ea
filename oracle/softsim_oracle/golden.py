"""What a golden case says, and the results that the oracle gives for it (spec 7, 7.1)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from . import expected_matter, expected_vr, trace
from .corpus_trace import read_frames
from .document import Node
from .errors import BadInput, Failure, Refused, io_failure
from .events import POLICIES, Event, reseats
from .geometry import Pose
from .hashes import FNV_START, fnv1a, hash_text, real_bytes, word_bytes
from .pacing import Pacing
from .progress import Progress
from .replay import Run
from .scene import Scene, parse_scene

_READING_REALS = ("from_s", "to_s", "max_gap_s", "low_pass_hz")


class Case(NamedTuple):
    """What the author of a case writes."""

    scene: str
    trace: str | None
    reading: trace.Reading
    frames: Node | None  # Unchecked, since what they give depends on the scene's rate.
    ticks: int
    refused: bool  # Whether the run must leave the solver's range (spec 7.1).


class Golden(NamedTuple):
    """A case, replayed."""

    case: Case
    scene: bytes  # The scene file, as it was hashed.
    pacing: Pacing | None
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
    for key in "reading", "frames":
        if trace_name is None and key in keys:
            keys[key].reject("has no trace to apply to")
    if "refused" in keys and keys["refused"].value is not True:
        keys["refused"].reject("must be true, or left out")
    scene, ticks = _file_name(keys["scene"]), keys["ticks"].integer(1)
    return Case(scene, trace_name, reading, keys.get("frames"), ticks, "refused" in keys)


def _reading(node: Node) -> trace.Reading:
    keys = node.members((), optional=(*_READING_REALS, "breaks"))
    reals = {key: keys[key].real() for key in _READING_REALS if key in keys}
    policy = keys["breaks"].choice(*POLICIES) if "breaks" in keys else "hold"
    try:
        return trace.Reading(**reals, breaks=policy)
    except BadInput as error:
        raise BadInput(f"{node.place}.{error}") from error


def _pacing(node: Node, rate_hz: float) -> Pacing:
    keys = node.members(("time_s", "mode", "max_steps"))
    times = [item.real() for item in keys["time_s"].items()]
    mode, max_steps = keys["mode"].text(), keys["max_steps"].integer()
    try:
        return Pacing(times, mode, max_steps, rate_hz)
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
    pacing = None if case.frames is None else _pacing(case.frames, scene.rate_hz)
    try:
        input_rows, events = _input(scene, trace_data, case, pacing)
    except BadInput as error:
        raise BadInput(f"in traces/{case.trace}, {error}") from error

    digests = {
        "scene_sha256": sha256(scene_data).hexdigest(),
        "trace_sha256": None if trace_data is None else sha256(trace_data).hexdigest(),
    }
    try:
        results = _replay(scene, input_rows, events, pacing, case.ticks, progress)
    except Refused as refusal:
        if refusal.cause is None:
            raise
        if not case.refused:
            raise Failure(f'{refusal}. If that is meant, give the case "refused": true') from refusal
        results = {"refusal": {"tick": refusal.tick, "point": refusal.part, "cause": refusal.cause}}
    else:
        if case.refused:
            raise Failure(f'the case has "refused": true, but its run stays in range to tick {case.ticks}')
    return Golden(case, scene_data, pacing, events, {**digests, **results})


def _replay(
    scene: Scene,
    input_rows: Iterable[Sequence[Pose]],
    events: list[Event],
    pacing: Pacing | None,
    ticks: int,
    progress: Progress | None,
) -> dict[str, object]:
    run = Run(scene, reseats(events), pacing)
    input_hash = trajectory_hash = FNV_START
    owners = [chain.name for chain in scene.rig.chains for _ in chain.bones] if scene.rig else []
    touches: Counter[str] = Counter()
    vr_tally, matter_tally = expected_vr.Tally(), expected_matter.Tally()
    for poses in input_rows:
        row = run.advance(poses)
        if row.rig is not None:
            touches.update(compress(owners, row.rig.touched))
        if row.vr is not None:
            vr_tally.add(row.vr)
        if row.matter is not None:
            matter_tally.add(row.matter)
        reals = [x for position, rotation in poses for x in position + rotation]
        input_hash = fnv1a(real_bytes(reals), input_hash)
        trajectory_hash = fnv1a(word_bytes([row.state_hash]), trajectory_hash)
        if progress is not None:
            progress(row.tick + 1, ticks + 1)
    reports = {point.name: report for point, report in zip(scene.points, run.reports(), strict=True)}
    q8 = zip(scene.q8_points.values(), row.positions, row.velocities, strict=True)
    results: dict[str, object] = {
        "input_hash": hash_text(input_hash),
        "trajectory_hash": hash_text(trajectory_hash),
        "final_state_q8": {point.name: [*p, *v] for point, p, v in q8},
    }
    if row.matched:
        matched = zip(scene.matched_points.values(), row.matched, strict=True)
        results["final_state_m"] = {point.name: [*last.offset, *last.velocity] for point, last in matched}
    if scene.rig is not None and row.rig is not None:
        chains, posed = scene.rig.chains, row.rig.posed
        results["final_tip_m"] = {chain.name: list(posed.origin(chain.joints[-1])) for chain in chains}
        results["touched_ticks"] = {chain.name: touches[chain.name] for chain in chains}
    if scene.vr_body is not None and row.vr is not None:
        results |= vr_tally.results(scene.vr_body, row.vr)
    if row.matter is not None:
        results |= matter_tally.results(scene, row.matter)
    if scene.speed_cap_m_s is not None:
        results["cap_ticks"] = {name: report.cap_ticks for name, report in reports.items()}
    results["clamp_ticks"] = {name: report.clamp_ticks for name, report in reports.items()}
    if events:
        results["events"] = [[e.start_tick, e.tick, e.tracker, e.kind, e.action] for e in events]
    return results


def _input(
    scene: Scene, trace_data: bytes | None, case: Case, pacing: Pacing | None
) -> tuple[Iterable[Sequence[Pose]], list[Event]]:
    if trace_data is None:
        return ([trace.STILL] * len(scene.trackers) for _ in range(case.ticks + 1)), []
    given = scene.vr_body.givers if scene.vr_body else []
    recorded = [name for name in scene.trackers if name not in given]
    recording = trace.prepare(*read_frames(trace_data, recorded), scene.rate_hz, case.reading, pacing)
    if recording.span.ticks != case.ticks:
        source = "the recording gives" if pacing is None else "the frames give"
        raise BadInput(f"{source} {recording.span.ticks} ticks, and the case says {case.ticks}")
    events = recording.events(recorded)
    poses = {name: recording.poses(name) for name in recorded}
    ticks = range(case.ticks + 1)
    return (
        [poses[name][t] if name in poses else trace.STILL for name in scene.trackers] for t in ticks
    ), events
