"""How deep each chain clips through a run, read in blocks so that a long one takes little memory."""

from collections.abc import Callable, Iterator

import numpy as np

from softsim._plots.envelope import Envelope, envelope, rows_of, span_for
from softsim._results import Reals, Words
from softsim._run import Run

_VALUES_A_READ = 1 << 21


def first_joints(run: Run) -> Words:
    """(chain,): where each starts along the dimension `joint`."""
    return np.flatnonzero(run.chains.parent < 0)


def blocks_of(run: Run, span: int = 1) -> Iterator[range]:
    """The stored rows, in runs of whole spans."""
    rows = range(rows_of(run))
    width = 12 * len(run.vr.bodies) if run.vr else 0
    if "rig" in run.findings:
        width += 4 * (len(run.chains.parent) + run.rig.colliders + 3 * len(run["input/name"]))
    block = span * max(1, _VALUES_A_READ // (width * span))
    return (rows[first : first + block] for first in range(0, len(rows), block))


def chain_depths(run: Run, rows: range) -> Reals:
    """(row, chain, 2): the deepest tail, and the deepest of any part. They are 0 in the lead-in."""
    tail, shaft = (
        np.maximum.reduceat(
            run.read(f"probes/clipping/{name}", slice(rows.start, rows.stop)), first_joints(run), axis=1
        )
        for name in ("tail_m", "shaft_m")
    )
    depths = np.stack([tail, np.maximum(tail, shaft)], axis=2)
    time_s = run.read("time", slice(rows.start, rows.stop))
    depths[time_s[:, None] <= [chain.lead_in_s for chain in run.rig.chains]] = 0
    return depths


def envelope_of(run: Run, values_of: Callable[[range], Reals], span: int | None = None) -> Envelope:
    """Over every stored row. `values_of` gives those of some rows, along its first axis."""
    span = span or span_for(rows_of(run))
    parts = [
        envelope(run.read("time", slice(rows.start, rows.stop)), values_of(rows), span)[1:]
        for rows in blocks_of(run, span)
    ]
    return Envelope(span, *map(np.concatenate, zip(*parts, strict=True)))
