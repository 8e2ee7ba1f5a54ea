"""The files of golden cases: finding them, checking them, and writing their results (spec 7)."""

import json
from collections.abc import Iterator
from pathlib import Path

from . import atomic
from .document import Node, parse_json
from .errors import BadInput, Failure, io_failure
from .golden import Case, Golden, parse_case, read_file, replay_case
from .progress import Progress
from .wording import count

_INPUT_KEYS = ("scene", "trace", "ticks")
_OPTIONAL_KEYS = ("reading", "frames", "refused")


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


def find_strays(corpus: Path) -> list[Path]:
    """What else `golden/` holds that may be or hide a misnamed case, in order of name."""
    try:
        return sorted(filter(_is_stray, (corpus / "golden").iterdir()))
    except OSError as error:
        raise io_failure("read", corpus, error) from error


def _is_stray(path: Path) -> bool:
    if path.suffix in (".json", ".md"):
        return False
    return not path.name.startswith(".") or path.name.lower().endswith(".json")


def check_case(path: Path, progress: Progress | None = None) -> Golden:
    """Returns only if a replay gives exactly the case's `expected`."""
    try:
        root = _read_case(path)
        if isinstance(root.value, dict) and not root.has("expected"):
            root.reject("lacks the key 'expected'. If it is new, write that with --update")
        keys = root.members((*_INPUT_KEYS, "expected"), optional=_OPTIONAL_KEYS)
        golden = replay_case(path.parent.parent, parse_case(keys), progress)
        _compare(keys["expected"], golden.expected)
    except BadInput as error:
        raise Failure(str(error)) from error
    return golden


def update_case(path: Path, progress: Progress | None = None) -> bool:
    """Writes the case's `expected` from a replay, and says whether that changed the file."""
    try:
        keys = _read_case(path).members(_INPUT_KEYS, optional=(*_OPTIONAL_KEYS, "expected"))
        document = {key: keys[key].value for key in Case._fields if key in keys}
        document["expected"] = replay_case(path.parent.parent, parse_case(keys), progress).expected
        data = (_format(document) + "\n").encode()
        if data == read_file(path):
            return False
    except BadInput as error:
        raise Failure(str(error)) from error
    atomic.write(path, data)
    return True


def _read_case(path: Path) -> Node:
    return Node(parse_json(read_file(path), "case"), "case")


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
    elif isinstance(result, list) and result and isinstance(result[0], float):  # Reals go by value.
        if (reals := [item.real() for item in expected.items()]) != result:
            yield _difference(expected, json.dumps(reals), json.dumps(result))
    elif isinstance(result, float):
        if expected.real() != result:
            yield _difference(expected, json.dumps(expected.real()), json.dumps(result))
    elif isinstance(result, list) and _holds_a_real(result):  # The changes of level, or one of them.
        if len(items := expected.items()) != len(result):
            yield _difference(expected, count(len(items), "item"), str(len(result)))
        for item, own in zip(items, result, strict=False):
            yield from _differences(item, own)
    # As text, because in Python 1, 1.0 and True are equal.
    elif (stored := json.dumps(expected.value)) != (oracle := json.dumps(result)):
        yield _difference(expected, stored, oracle)


def _holds_a_real(result: object) -> bool:
    return any(map(_holds_a_real, result)) if isinstance(result, list) else isinstance(result, float)


def _difference(expected: Node, stored: str, oracle: str) -> str:
    return f"{expected.place.removeprefix('case.expected.')}: stored {stored}, oracle {oracle}"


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
