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
from .errors import BadInput, Failure, io_failure
from .geometry import Pose
from .hashes import FNV_START, fnv1a, hash_text, word_bytes
from .replay import Run
from .scene import Scene, parse_scene

_INPUT_KEYS = ("scene", "trace", "ticks")


class Case(NamedTuple):
    """What the author of a case writes."""

    scene: str
    trace: str | None
    ticks: int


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
        keys = root.members((*_INPUT_KEYS, "expected"))
        _compare(keys["expected"], _results(path.parent.parent, _case(keys)))
    except BadInput as error:
        raise Failure(str(error)) from error


def update_case(path: Path) -> bool:
    """Writes the case's `expected` from a replay, and says whether that changed the file."""
    try:
        root = _read_case(path)
        case = _case(root.members((*_INPUT_KEYS, "expected") if root.has("expected") else _INPUT_KEYS))
        document = {**case._asdict(), "expected": _results(path.parent.parent, case)}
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
    return Case(_file_name(keys["scene"]), trace_name, keys["ticks"].integer(1))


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
        input_rows = _input(scene, trace_data, case.ticks)
    except BadInput as error:
        raise BadInput(f"in traces/{case.trace}, {error}") from error

    run = Run(scene)
    input_hash = trajectory_hash = FNV_START
    for poses in input_rows:
        row = run.advance(poses)
        words = [bits(x) for position, rotation in poses for x in position + rotation]
        input_hash = fnv1a(word_bytes(words), input_hash)
        trajectory_hash = fnv1a(word_bytes([row.state_hash]), trajectory_hash)
    run.check_end()
    names = [point.name for point in scene.points]
    return {
        "scene_sha256": sha256(scene_data).hexdigest(),
        "trace_sha256": None if trace_data is None else sha256(trace_data).hexdigest(),
        "input_hash": hash_text(input_hash),
        "trajectory_hash": hash_text(trajectory_hash),
        "final_state_q8": {name: [*row.positions[i], *row.velocities[i]] for i, name in enumerate(names)},
        "clamp_ticks": {name: run.ledgers[i].clamp_ticks for i, name in enumerate(names)},
    }


def _input(scene: Scene, trace_data: bytes | None, ticks: int) -> Iterable[Sequence[Pose]]:
    if trace_data is None:
        return ([trace.STILL] * len(scene.trackers) for _ in range(ticks + 1))
    times, samples = read_frames(trace_data, scene.trackers)
    recorded_ticks = trace.tick_count(trace.rebase(times)[-1], scene.rate_hz)
    if recorded_ticks != ticks:
        raise BadInput(f"the recording gives {recorded_ticks} ticks, and the case says {ticks}")
    poses = trace.resample(times, samples, scene.rate_hz)
    for tracker in scene.trackers:
        if tracker not in poses:
            raise BadInput(f"the tracker {tracker!r} has no usable sample")
    return zip(*(poses[tracker] for tracker in scene.trackers), strict=True)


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
    """JSON with one line for each member of an object, and so for each point."""
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    members = ",\n".join(f"{inner}{_format(key)}: {_format(item, inner)}" for key, item in value.items())
    return f"{{\n{members}\n{indent}}}"
