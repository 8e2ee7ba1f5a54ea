"""Comparing stored elements with the oracle's, and naming the first that differs (spec 6.5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arithmetic import bits
from .errors import Failure
from .hashes import hash_text
from .layout import FIELDS, Coordinates
from .runfile import Contents

Values = Sequence[int] | Sequence[float] | Sequence[str]  # Whole rows of a dataset, in row-major order.

_PART_DIMENSIONS = (
    "point",
    "q8_point",
    "matched_point",
    "joint",
    "collider",
    "bone",
    "body",
    "chaser",
    "arm",
    "particle",
    "vertex",
    "tissue",
    "part",
)


@dataclass(frozen=True)
class Difference:
    """One stored element that the replay does not reproduce."""

    field: str  # The dataset's path.
    index: tuple[int, ...]  # Within the dataset.
    tick: int | None  # None for a dataset that has no row for each tick, VR event, impact or change.
    part: str | None  # The name of what it is of, such as a point, a joint, a rigid body or a particle.
    term: str | None  # The ledger's term.
    axis: str | None  # The axis, or the branch.
    stored: str  # Values are text, so that JSON loses neither a bit nor a NaN.
    oracle: str

    def __str__(self) -> str:
        numbered = zip(FIELDS[self.field].dimensions, self.index, strict=True)
        place = {
            "tick": self.tick,
            **{name: i for name, i in numbered if name in ("frame", "tetrahedron", "corner")},
            "part": self.part,
            "field": self.field,
            "term": self.term,
            "axis": self.axis,
        }
        where = ", ".join(f"{name} {value}" for name, value in place.items() if value is not None)
        return f"first difference at {where}: stored {self.stored}, oracle {self.oracle}"


class Mismatch(Failure):
    def __init__(self, difference: Difference) -> None:
        super().__init__(str(difference))
        self.difference = difference


class Comparer:
    """Compares datasets whose shapes and types have been checked, and counts what it compares."""

    def __init__(self, contents: Contents, coordinates: Coordinates) -> None:
        self._contents = contents
        self._coordinates = coordinates
        self.compared = dict.fromkeys(FIELDS, 0)  # Elements of each dataset.

    def find(self, path: str, values: Values, start: int = 0, stop: int | None = None) -> Difference | None:
        """The first element in rows `start` to `stop` that differs from `values`. Reals go by bit pattern."""
        rows = self._contents.read(path, start, stop)
        kind = FIELDS[path].type
        stored: list[Any]
        oracle: list[Any]
        if kind == "float64":
            stored = rows.ravel().view("<u8").tolist()
            oracle = np.array(values, dtype="<f8").view("<u8").tolist()
        else:
            stored = rows.ravel().tolist()
            oracle = [str(value).encode() for value in values] if kind == "text" else list(values)
        self.compared[path] += len(oracle)
        if stored == oracle:
            return None

        first = next(i for i, (a, b) in enumerate(zip(stored, oracle, strict=True)) if a != b)
        row, *rest = (int(i) for i in np.unravel_index(first, rows.shape))
        index = (start + row, *rest)
        at: dict[str, Any] = {
            dimension: self._coordinates[dimension][i]
            for dimension, i in zip(FIELDS[path].dimensions, index, strict=True)
        }
        return Difference(
            field=path,
            index=index,
            tick=at.get("tick", at.get("input_tick")),
            part=next((at[dimension] for dimension in _PART_DIMENSIONS if dimension in at), None),
            term=at.get("momentum_term", at.get("energy_term")),
            axis=at.get("xyz", at.get("xyzw", at.get("branch"))),
            stored=_show(kind, rows.ravel()[first].item()),
            oracle=_show(kind, values[first]),
        )

    def require(self, path: str, values: Values) -> None:
        """Raises Mismatch unless a whole dataset holds `values`."""
        difference = self.find(path, values)
        if difference is not None:
            raise Mismatch(difference)


def _show(kind: str, value: Any) -> str:
    if kind == "float64":
        return f"{value!r} (0x{bits(value):016x})"
    if kind == "uint64":
        return hash_text(value)
    return repr(value.decode(errors="backslashreplace") if isinstance(value, bytes) else value)
