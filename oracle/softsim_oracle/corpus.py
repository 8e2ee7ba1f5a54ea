"""Golden cases: replaying them, checking them, and writing their results (spec 7)."""

import json
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from . import trace
from .arithmetic import bits
from .corpus_trace import read_frames
from .document import Node, parse_json
from .errors import BadInput, Failure, Refused, io_failure
from .events import POLICIES, Event, reseats
from .geometry import Pose
from .hashes import FNV_START, fnv1a, hash_text, word_bytes
from .replay import Run
from .scene import Scene, parse_scene

_INPUT_KEYS = ("scene", "trace", "ticks")
_READING_REALS = ("from_s", "to_s", "max_gap_s", "low_pass_hz")


class Case(NamedTuple):
    """What the author of a case writes."""

    scene: str
    trace: str | None
    reading: trace.Reading
    ticks: int
    refused: bool  # Whether the run must leave the solver's range (spec 7.1).


def find_cases(corpus: Path) -> list[Path]:
    """The files `golden/*.json`, in order of name. A corpus with none fails."""
    try:
        if not corpus.is_dir():
            raise BadInput(
                "there is no such folder. Give the folder that holds golden/, scenes/ and traces/."
            )
        golden = corpus / "golden"
        cases = sorted(path for path in golden.iterdir() if path.suffix == ".json") if golden.is_dir() else []
    except OSError as error:
        raise io_failure("read", corpus, error) from error
    if not cases:
        raise Failure("the corpus has no cases. Each case is a file golden/NAME.json.")
    return cases


def check_case(path: Path) -> None:
    """Returns only if a replay gives exactly the case's `expected`."""
    try:
        root = _read_case(path)
        if isinstance(root.value, dict) and not root.has("expected"):
            root.reject("lacks the key 'expected'. If it is new, write that with --update")
        keys = root.members((*_INPUT_KEYS, "expected"), optional=("reading", "refused"))
        _compare(keys["expected"], _results(path.parent.parent, _case(keys)))
    except BadInput as error:
        raise Failure(str(error)) from error


def update_case(path: Path) -> bool:
    """Writes the case's `expected` from a replay, and says whether that changed the file."""
    try:
        root = _read_case(path)
        keys = root.members(_INPUT_KEYS, optional=("reading", "refused", "expected"))
        document = {key: keys[key].value for key in Case._fields if key in keys}
        document["expected"] = _results(path.parent.parent, _case(keys))
        data = (_format(document) + "\n").encode()
        if data == _read(path):
            return False
    except BadInput as error:
        raise Failure(str(error)) from error
    # A failed write must not cost the author the case.
    partial = path.with_name(f"{path.name}.partial")
    try:
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise io_failure("write", path, error) from error
    return True


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadInput(f"there is no file {path}")
        return path.read_bytes()
    except OSError as error:
        raise io_failure("read", path, error) from error


def _read_case(path: Path) -> Node:
    return Node(parse_json(_read(path), "case"), "case")


def _case(keys: dict[str, Node]) -> Case:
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


def _results(corpus: Path, case: Case) -> dict[str, object]:
    """The `expected` block that the oracle gives."""
    scene_data = _read(corpus / "scenes" / case.scene)
    trace_data = None if case.trace is None else _read(corpus / "traces" / case.trace)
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
        results = _replay(scene, input_rows, events)
    except Refused as refusal:
        if refusal.cause is None:
            raise
        if not case.refused:
            raise Failure(f'{refusal}. If that is meant, give the case "refused": true') from refusal
        return {**digests, "refusal": {"tick": refusal.tick, "point": refusal.part, "cause": refusal.cause}}
    if case.refused:
        raise Failure(f'the case has "refused": true, but its run stays in range to tick {case.ticks}')
    return {**digests, **results}


def _replay(scene: Scene, input_rows: Iterable[Sequence[Pose]], events: list[Event]) -> dict[str, object]:
    run = Run(scene, reseats(events))
    input_hash = trajectory_hash = FNV_START
    for poses in input_rows:
        row = run.advance(poses)
        words = [bits(x) for position, rotation in poses for x in position + rotation]
        input_hash = fnv1a(word_bytes(words), input_hash)
        trajectory_hash = fnv1a(word_bytes([row.state_hash]), trajectory_hash)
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


def _compare(expected: Node, results: dict[str, object]) -> None:
    """Names every key that differs, since which ones do shows whether the input or the solver changed."""
    differences = list(_differences(expected, results))
    if differences:
        more = f"; and {len(differences) - 5} more" if len(differences) > 5 else ""
        raise Failure("; ".join(differences[:5]) + more)


def _differences(expected: Node, result: object) -> Iterator[str]:
    if isinstance(result, dict):
        for key, member in expected.members(result).items():
            yield from _differences(member, result[key])
    # As text, because in Python 1, 1.0 and True are equal.
    elif (stored := json.dumps(expected.value)) != (oracle := json.dumps(result)):
        yield f"{expected.place.removeprefix('case.expected.')}: stored {stored}, oracle {oracle}"


def _format(value: object, indent: str = "") -> str:
    """JSON with one line for each member of an object, and so for each point, and for each event."""
    inner = indent + "  "
    if isinstance(value, list) and value and isinstance(value[0], list):
        items = ",\n".join(inner + _format(item) for item in value)
        return f"[\n{items}\n{indent}]"
    if not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False)
    members = ",\n".join(f"{inner}{_format(key)}: {_format(item, inner)}" for key, item in value.items())
    return f"{{\n{members}\n{indent}}}"
