"""Each chain's frequency, damping and settling time."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._chain_probes import ChainRingdown, RungChain
from softsim._plots.figure import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    legend_beside,
    new_figure,
    plain,
    say,
    warning_notes,
)
from softsim._results import counted
from softsim._rig import Ring, ring_words, solver_words

MOST_NAMES = 30
_MARKS = {
    "requested": {"marker": "|", "color": GREY, "markersize": 14, "markeredgewidth": 1.5},
    "predicted": {"marker": "o", "color": INK, "markersize": 9, "markerfacecolor": "none"},
    "measured": {"marker": "o", "color": BLUE, "markersize": 5},
    "its tip": {"marker": "^", "color": ORANGE, "markersize": 5},
}


def _rings(chain: RungChain) -> dict[str, Ring | None]:
    tip = chain.tip.measured if chain.tip else None
    return dict(zip(_MARKS, (chain.requested, chain.predicted, chain.measured, tip), strict=True))


def _draw_marks(axes: Axes, columns: dict[str, list[float | None]], label: str) -> None:
    """Each column has a value for each chain."""
    known = [value for column in columns.values() for value in column if value is not None]
    if not known:
        say(axes, "Not measured")
        return
    for name, column in columns.items():
        if any(value is not None for value in column):
            values = [math.nan if value is None else value for value in column]
            (line,) = axes.plot(values, range(len(values)), linestyle="", label=name)
            line.set(**_MARKS[name])
            line.set_markersize(line.get_markersize() * (0.5 if len(values) > MOST_NAMES else 1))
    axes.set(xlabel=label, xlim=(0, 1.15 * max(known) or 1))


def _unmeasured_notes(chains: Sequence[RungChain]) -> list[str]:
    names: dict[str, list[str]] = {}
    for chain in chains:
        if chain.measured is None:
            names.setdefault(chain.status, []).append(chain.name)
    return [
        f"No measurement of {counted(len(some), 'first bone')} ({status}): {', '.join(some[:4])}"
        f"{' and others' * (len(some) > 4)}."
        for status, some in names.items()
    ]


def draw(result: ChainRingdown) -> Figure:
    chains = result.chains
    title = f"Ringdown of {plain(result.scene)} at {result.rate_hz:g} Hz: "
    title += ring_words(result.measured, chains[0].status) if len(chains) == 1 else f"{len(chains):,} chains"
    notes = [
        f"By {solver_words(result)}. Of each chain's first bone and of its tip, after a small step of its "
        "root. Each hangs alone, with no collider. A tip that has several modes is not drawn.",
        *_unmeasured_notes(chains),
    ]
    named = range(0, len(chains), -(-len(chains) // MOST_NAMES))
    notes += [f"Every chain is drawn, and one in {named.step} is named."] * (named.step > 1)
    height = 1.7 + 0.2 * min(len(chains), MOST_NAMES)
    figure = new_figure(title, height, notes + warning_notes(result.warnings))
    panels = figure.subplots(1, 3, sharey=True)
    rings = [_rings(chain) for chain in chains]
    for axes, field, label in zip(
        panels, ("natural_hz", "zeta"), ("natural frequency (Hz)", "damping ratio ζ"), strict=False
    ):
        columns = {name: [getattr(each[name], field, None) for each in rings] for name in _MARKS}
        _draw_marks(axes, columns, label)
    settling = [chain.tip.settling_s if chain.tip else None for chain in chains]
    _draw_marks(panels[2], {"its tip": settling}, "settles within 5% in (s)")
    panels[0].set_yticks(named, [plain(chains[index].name, 22) for index in named], fontsize=8)
    panels[0].set_ylim(len(chains) - 0.3, -0.7)
    legend_beside(figure)
    return figure
