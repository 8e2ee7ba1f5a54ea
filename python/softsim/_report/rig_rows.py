"""Which of a run's stored rows the rig's player has room for, and reading just those."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsim._plots.depths import blocks_of
from softsim._results import Reals, Words
from softsim._run import Run

TIMELINE_SPANS = 900
_REACHES = (2, 8, 30, 120, 480)  # Rows on each side of a moment, as far as there is room.


def rows_kept(urgency: Reals, moments: Words, most: int) -> tuple[Words, int]:
    """About `most` rows, and the stride of those that span the run: in each span, the most urgent or else the
    first. The rows in `moments` are all kept, and the earlier in that list get their neighbours first."""
    total = len(urgency)
    if total <= most:
        return np.arange(total), 1
    stride = -(-total // max(2, most // 2))
    spans = np.pad(urgency, (0, -total % stride)).reshape(-1, stride)
    kept = {0, total - 1, *(np.arange(0, total, stride) + spans.argmax(axis=1)).tolist(), *moments.tolist()}
    for reach in _REACHES:
        for row in moments.tolist():
            more = set(range(max(0, row - reach), min(total, row + reach + 1))) - kept
            if len(kept) + len(more) <= most:
                kept |= more
    return np.array(sorted(kept)), stride


def read_rows(run: Run, path: str, rows: Words, columns: Sequence[int] | None = None) -> NDArray[Any]:
    """(row, ...) of some rising rows."""
    parts = []
    for block in blocks_of(run):
        if len(some := rows[(rows >= block.start) & (rows < block.stop)]):
            values = run.read(path, slice(some[0], some[-1] + 1))[some - some[0]]
            parts.append(values if columns is None else values[:, list(columns)])
    return np.concatenate(parts)
