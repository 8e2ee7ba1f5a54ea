"""The verdict of each pair of K and C, as a map."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from softsim._deadzone import Atlas
from softsim._plots.figure import VERDICT_COLOURS, new_figure
from softsim._results import Reals, Words, counted

# From best to worst. Cells that are merged show their worst, so a lone cycle is never lost.
RANKS = ("rests", "unstable", "unproved", "sticks", "cycles")
_MOST_CELLS = (600, 400)  # Of K and of C: each is then at least a pixel.


def _edges(values: Words, firsts: Words) -> Reals:
    step = int(values[1] - values[0]) if len(values) > 1 else 1
    return np.append(values[firsts], values[-1] + step) - step / 2


def draw(result: Atlas) -> Figure:
    ranks: Words = np.zeros(result.verdicts.shape, dtype=np.int64)
    for rank, verdict in enumerate(RANKS):
        ranks[result.verdicts == verdict] = rank
    counts = np.bincount(ranks.ravel(), minlength=len(RANKS))
    spans = [-(-size // most) for size, most in zip(ranks.shape, _MOST_CELLS, strict=True)]
    firsts = [np.arange(0, size, span) for size, span in zip(ranks.shape, spans, strict=True)]
    ranks = np.maximum.reduceat(np.maximum.reduceat(ranks, firsts[0], axis=0), firsts[1], axis=1)

    notes = ["One axis, with a still anchor."]
    is_sampled = any((np.diff(values) > 1).any() for values in (result.k, result.c))
    if is_sampled:
        notes.append("These pairs are a sample. Neighbours can differ, so they say nothing of those between.")
    if max(spans) > 1:
        notes.append(f"A cell shows the worst of {spans[0]} by {spans[1]} pairs, in the order of the legend.")
    snap = "" if result.snap else " and no snap"
    figure = new_figure(
        f"Which springs rest, with a clamp of {counted(result.clamp_units, 'unit')}{snap}", 5.5, notes
    )
    axes = figure.subplots()
    has_gaps = is_sampled and max(ranks.shape) <= 100
    axes.pcolormesh(
        _edges(result.k, firsts[0]),
        _edges(result.c, firsts[1]),
        ranks.T,
        cmap=ListedColormap([VERDICT_COLOURS[verdict] for verdict in RANKS]),
        vmin=-0.5,
        vmax=len(RANKS) - 0.5,
        edgecolors="white" if has_gaps else "none",
        linewidth=1 if has_gaps else 0,
        rasterized=ranks.size > 2500,
    )
    axes.set(xlabel="stiffness K (per 1024 per tick²)", ylabel="damping C (per 1024 per tick)")
    axes.grid(False)
    for axis, values in ((axes.xaxis, result.k), (axes.yaxis, result.c)):
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        if len(values) <= 12:
            axis.set_ticks(values)
    handles = [
        Patch(color=VERDICT_COLOURS[verdict], label=f"{verdict}: {count:,}")
        for verdict, count in zip(RANKS, counts, strict=True)
        if count
    ]
    figure.legend(handles=handles, loc="outside right center", title="pairs", alignment="left")
    return figure
