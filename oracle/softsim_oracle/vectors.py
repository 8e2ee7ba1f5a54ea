"""Reading and replaying a file of test vectors (spec 9)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from . import q8
from .document import Node, parse_json
from .errors import BadInput, Failure, io_failure
from .parts import integer_branches, rounds_away
from .q8 import Q8

_FORMAT = "softsim-vectors"
_FORMAT_VERSION = 2  # The newest.
_GREATEST = (1 << 53) - 1
_HEADER_KEYS = ("format", "format_version")
_CASE_KEYS = ("name", "k", "c", "clamp_units", "kicks", "anchor_q8", "state_q8")
_WORDS = ("px", "py", "pz", "vx", "vy", "vz")


@dataclass(frozen=True, slots=True)
class Replayed:
    """What a pass covered."""

    cases: int
    ticks: int  # Of all the cases together.
    words_compared: int


@dataclass(frozen=True, slots=True)
class WordDifference:
    case: str
    index: int  # Of the case, since two may share a name.
    tick: int
    word: str
    stored: str
    oracle: str


class WordMismatch(Failure):
    """The first word of a file that differs from the oracle's."""

    def __init__(self, difference: WordDifference) -> None:
        super().__init__(
            f"{_label(difference.index, difference.case)}, tick {difference.tick}, word {difference.word}: "
            f"stored {difference.stored}, oracle {difference.oracle}"
        )
        self.difference = difference


@dataclass(frozen=True, slots=True)
class _Case:
    name: str
    spring: q8.Spring
    kicks: dict[int, list[Q8]]  # By tick, and then as listed.
    reseats: frozenset[int]
    anchors: list[Q8]
    states: list[tuple[int, ...]]


def check_vectors(path: str) -> Replayed:
    """Reads the whole file, and then replays every case. Raises OracleError for anything but a pass."""
    cases = _cases(Node(parse_json(_read(Path(path)), "the file"), "vectors"))
    rows = 0
    for index, case in enumerate(cases):
        _check_case(index, case)
        rows += len(case.states)
    return Replayed(cases=len(cases), ticks=rows - len(cases), words_compared=len(_WORDS) * rows)


def _read(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise BadInput("there is no such file") from error
    except IsADirectoryError as error:
        raise BadInput("this is a folder, not a file of vectors") from error
    except OSError as error:
        raise io_failure("read", path, error) from error
    if not data:
        raise BadInput("the file is empty")
    return data


def _cases(root: Node) -> list[_Case]:
    # The header comes first, since a newer format may have any other keys.
    if root.has("format"):
        root.member("format").choice(_FORMAT)
    version = root.member("format_version").integer(1) if root.has("format_version") else 1
    if version > _FORMAT_VERSION:
        raise BadInput(
            f"the file has format_version {version}, newer than the {_FORMAT_VERSION} "
            "that this oracle reads. Upgrade softsim-oracle."
        )
    headed = any(map(root.has, _HEADER_KEYS))  # The game's own file is not.
    keys = root.members((*(_HEADER_KEYS if headed else ()), "cases", "about"))
    keys["about"].text()
    cases = [_case(node, headed) for node in keys["cases"].items()]
    if not cases:
        raise BadInput("the file has no cases, so there is nothing to check")
    if any(case.spring.away for case in cases) != (version == 2):
        root.reject("must have format_version 2 if a case has the key 'rounding', and only then")
    return cases


def _case(node: Node, headed: bool) -> _Case:
    keys = node.members(
        (*_CASE_KEYS, "snap") if headed else _CASE_KEYS, optional=("snap", "rounding", "reseats")
    )
    spring = q8.make_spring(
        integer_branches(keys["k"]),
        integer_branches(keys["c"]),
        keys["clamp_units"].integer(0, q8.GREATEST_CLAMP_UNITS),
        keys["snap"].boolean() if "snap" in keys else True,
        rounds_away(keys),
    )
    anchors = [_triple(row) for row in keys["anchor_q8"].items()]
    if len(anchors) < 2:
        keys["anchor_q8"].reject(f"must have at least 2 rows, not {len(anchors)}")
    states = [_words(row, len(_WORDS)) for row in keys["state_q8"].items(len(anchors))]
    kicks: dict[int, list[Q8]] = {}
    for item in keys["kicks"].items():
        kick = item.members(("tick", "velocity_q8"))
        kicks.setdefault(kick["tick"].integer(1, len(anchors) - 1), []).append(_triple(kick["velocity_q8"]))
    reseats = _reseats(keys["reseats"], len(anchors) - 1) if "reseats" in keys else []
    return _Case(keys["name"].text(), spring, kicks, frozenset(reseats), anchors, states)


def _reseats(node: Node, ticks: int) -> list[int]:
    reseats = [item.integer(1, ticks) for item in node.items()]
    if not reseats:
        node.reject("must be left out if there are none")
    for before, tick in pairwise(reseats):
        if tick <= before:
            node.reject(f"must rise, and has {tick} after {before}")
    return reseats


def _words(node: Node, count: int) -> tuple[int, ...]:
    return tuple(item.integer(-_GREATEST, _GREATEST) for item in node.items(count))


def _triple(node: Node) -> Q8:
    x, y, z = _words(node, 3)
    return x, y, z


def _check_case(index: int, case: _Case) -> None:
    for tick, (row, state) in enumerate(zip(case.states, _replay(index, case), strict=True)):
        for word, stored, oracle in zip(_WORDS, row, state, strict=True):
            if stored != oracle:
                raise WordMismatch(WordDifference(case.name, index, tick, word, str(stored), str(oracle)))


def _replay(index: int, case: _Case) -> Iterator[tuple[int, ...]]:
    p, v = case.anchors[0], q8.ZERO
    for tick, anchor in enumerate(case.anchors):
        if tick in case.reseats:
            p, v = anchor, q8.ZERO
        try:
            for kick in case.kicks.get(tick, ()):
                v = q8.kick(v, kick)
            q8.check_components(anchor, "anchor", "the anchor")
            if tick > 0:
                step = q8.step(case.spring, p, v, anchor)
                p, v = step.position, step.velocity
        except q8.OutOfRange as error:
            raise Failure(
                f"{_label(index, case.name)}, tick {tick}: the replay is refused: {error}"
            ) from error
        yield (*p, *v)


def _label(index: int, name: str) -> str:
    return f"case {index} {name!r}"
