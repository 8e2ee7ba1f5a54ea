"""Long curves, cut down to what a picture can show without losing a peak."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from softsim._results import Reals, Words
from softsim._run import Run

MOST_SPANS = 1000
_VALUES_A_READ = 1 << 22


class Envelope(NamedTuple):
    """The least and the greatest of each `span` rows. With a span of 1, both are the values themselves."""

    span: int
    time_s: Reals
    least: Reals
    most: Reals


def span_for(rows: int) -> int:
    return 1 if rows <= 2 * MOST_SPANS else -(-rows // MOST_SPANS)


def envelope(time_s: Reals, values: Reals, span: int | None = None) -> Envelope:
    """Along the first axis. A span is placed at its middle, and is NaN only if all its values are."""
    span = span or span_for(len(time_s))
    firsts: Words = np.arange(0, len(time_s), span)
    lasts = np.minimum(firsts + span, len(time_s)) - 1
    middles = (time_s[firsts] + time_s[lasts]) / 2
    return Envelope(span, middles, np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts))


def rows_of(run: Run) -> int:
    return int(run.findings["ticks"] // run.findings["every"] + 1)


def read_points(run: Run, path: str, rows: range, points: Sequence[int]) -> Reals:
    """(row, point, xyz) of some points. It reads in blocks, so a crowd's other points take little memory."""
    block = max(1, _VALUES_A_READ // (3 * len(run.findings["summary"])))
    parts = (rows[first : first + block] for first in range(0, len(rows), block))
    return np.concatenate(
        [run.read(path, slice(part.start, part.stop, part.step))[:, list(points)] for part in parts]
    )


def offset_envelope(run: Run, points: Sequence[int]) -> Envelope:
    """(span, point, 4): the offset's x, y, z and length, in metres, over every stored row."""
    rows = range(rows_of(run))
    span = span_for(len(rows))
    block = span * max(1, _VALUES_A_READ // (16 * len(points) * span))
    parts = []
    for first in range(0, len(rows), block):
        some = rows[first : first + block]
        offset = read_points(run, "points/position_m", some, points)
        offset -= read_points(run, "points/anchor_m", some, points)
        values = np.concatenate([offset, np.linalg.norm(offset, axis=2, keepdims=True)], axis=2)
        parts.append(envelope(run.read("time", slice(some.start, some.stop)), values, span)[1:])
    return Envelope(span, *map(np.concatenate, zip(*parts, strict=True)))


def draw_envelope(axes: Axes, curve: Envelope, colour: str, label: str, alpha: float = 1.0) -> None:
    """A line, or for spans a band, whose edge keeps it visible where it has no height."""
    if curve.span == 1:
        marker = "." if len(curve.time_s) <= 60 else ""
        axes.plot(curve.time_s, curve.most, color=colour, marker=marker, linewidth=0.9, label=label)
    else:
        axes.fill_between(
            curve.time_s, curve.least, curve.most, color=colour, alpha=alpha, linewidth=0.6, label=label
        )


def span_notes(span: int, noun: str) -> list[str]:
    return [f"A band spans the least and greatest of each {span:,} {noun}, so no peak is lost."] * (span > 1)
