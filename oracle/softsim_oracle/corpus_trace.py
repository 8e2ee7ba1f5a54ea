"""The plain CSV of a corpus trace (spec 7). The oracle reads no other kind of recording."""

import re
from collections.abc import Sequence

from .errors import BadInput
from .frames import Sample

# `float` alone would also take "nan", "1_000" and the digits of other scripts.
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def read_frames(data: bytes, trackers: Sequence[str]) -> tuple[list[float], dict[str, list[Sample | None]]]:
    """Each frame's time, and the samples of every tracker, which must include these. Raises BadInput."""
    lines = [(line, _cells(row, line)) for line, row in enumerate(data.splitlines(), 1)]
    if not lines:
        raise BadInput("it is empty")
    header = lines[0][1]
    time_column = _time_column(header)
    columns = {tracker: _tracker_columns(header, tracker) for tracker in (*trackers, *_trackers(header))}

    times: list[float] = []
    samples: dict[str, list[Sample | None]] = {tracker: [] for tracker in columns}
    for line, cells in lines[1:]:
        if len(cells) != len(header):
            raise BadInput(f"line {line} has {len(cells)} cells, and the header has {len(header)}")
        times.append(_number(cells[time_column], line))
        for tracker in columns:
            samples[tracker].append(_sample([cells[column] for column in columns[tracker]], line))
    return times, samples


def _cells(row: bytes, line: int) -> list[str]:
    if not row:
        raise BadInput(f"line {line} is blank")
    if not row.isascii():
        raise BadInput(f"line {line} is not ASCII")
    if b" " in row or b'"' in row:
        raise BadInput(f"line {line} has a space or a quote")
    return row.decode().split(",")


def _column(header: list[str], name: str) -> int:
    if header.count(name) != 1:
        raise BadInput(f"its header must have one column {name!r}, and has {header.count(name)}")
    return header.index(name)


def _time_column(header: list[str]) -> int:
    found = [index for index, name in enumerate(header) if name in ("time", "time_s")]
    if len(found) != 1:
        raise BadInput(f"its header must have one column 'time' or 'time_s', and has {len(found)}")
    return found[0]


def _trackers(header: list[str]) -> list[str]:
    """Each name that has all three columns of a position."""
    names = [column.removesuffix("_pos_x") for column in header if column.endswith("_pos_x")]
    return [name for name in names if name and f"{name}_pos_y" in header and f"{name}_pos_z" in header]


def _tracker_columns(header: list[str], tracker: str) -> list[int]:
    names = [f"{tracker}_pos_{axis}" for axis in "xyz"]
    rotation = [f"{tracker}_rot_{axis}" for axis in "xyzw"]
    if any(name in header for name in rotation):
        names += rotation
    return [_column(header, name) for name in names]


def _sample(cells: list[str], line: int) -> Sample | None:
    values = [_number(cell, line) for cell in cells if cell]
    if len(values) < len(cells):
        return None
    x, y, z, *q = values
    return (x, y, z), (q[0], q[1], q[2], q[3]) if q else None


def _number(cell: str, line: int) -> float:
    if not _DECIMAL.fullmatch(cell):
        raise BadInput(f"line {line} has {cell!r} where a decimal number belongs")
    return float(cell)
