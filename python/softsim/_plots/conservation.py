"""The ledgers as stacked bars: gains to the right, losses to the left, and the change that they add up to."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from softsim._conservation import Conservation, Ledger
from softsim._plots.figure import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    YELLOW,
    new_figure,
    plain,
    warning_notes,
)
from softsim._results import counted

MOST_POINTS = 12
_COLOURS = {
    "kicks": GREEN,
    "anchor": SKY,
    "spring": SKY,
    "damping": BLUE,
    "damper": BLUE,
    "rounding": ORANGE,
    "clamp": RED,
    "snap": PURPLE,
    "branch": YELLOW,
}


def _stack(axes: Axes, terms: Sequence[Mapping[str, float]], changes: Sequence[float]) -> None:
    rows = np.arange(len(terms))
    gained, lost = np.zeros(len(terms)), np.zeros(len(terms))
    for term in terms[0]:
        values = np.array([each[term] for each in terms], dtype=float)
        starts = np.where(values >= 0, gained, lost)
        axes.barh(rows, values, 0.7, left=starts, color=_COLOURS.get(term, GREY), label=term)
        gained += np.maximum(values, 0)
        lost += np.minimum(values, 0)
    axes.plot(changes, rows, "D", color="white", mec=INK, markersize=5, label="change")
    axes.axvline(0, color=INK, linewidth=0.6, zorder=1.5)
    reach = 1.08 * max(gained.max(), -lost.min(), np.abs(changes).max(), 1)
    axes.set(xlim=(-reach, reach), ylim=(len(terms) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(False, axis="y")


def _label(ledger: Ledger) -> str:
    if ledger.closes:
        return plain(ledger.name, 24)
    since = f" at tick {ledger.first_imbalance.tick}" if ledger.first_imbalance else ""
    return f"{plain(ledger.name, 24)}\nopens{since}"


def draw(result: Conservation) -> Figure:
    def urgency(ledger: Ledger) -> tuple[bool, float]:
        return ledger.closes, -sum(map(abs, ledger.energy_q8.values()))

    ledgers, total = list(result.points), len(result.points)
    notes = [
        "Each term is a sum over the run. Gains stack to the right, losses to the left. k is 10³, M 10⁶."
    ]
    if total > MOST_POINTS:
        ledgers = sorted(ledgers, key=urgency)[:MOST_POINTS]
        notes.append(
            f"{MOST_POINTS} of {total:,} points: those that do not close, then those with most energy."
        )
    open_count = sum(not ledger.closes for ledger in result.points)
    verdict = "all close" if result.closes else f"open for {open_count:,} of {counted(total, 'point')}"
    if result.holds is False:
        verdict += ", but a law fails" if result.closes else ", and a law fails"
    title = f"Ledgers over {counted(result.ticks, 'tick')}: {verdict}"
    figure = new_figure(title, 2.6 + 0.56 * len(ledgers), notes + warning_notes(result.warnings))
    panels = figure.subplot_mosaic([["energy"] * 3, ["x", "y", "z"]], sharey=True)

    energy = panels["energy"]
    _stack(energy, [each.energy_q8 for each in ledgers], [each.energy_change_q8 for each in ledgers])
    energy.set_xlabel("energy (Q8² per tick²)")
    energy.set_yticks(range(len(ledgers)), [_label(each) for each in ledgers])
    for index, axis in enumerate("xyz"):
        terms = [{term: float(sums[index]) for term, sums in each.momentum_q8.items()} for each in ledgers]
        _stack(panels[axis], terms, [float(each.momentum_change_q8[index]) for each in ledgers])
        panels[axis].set_xlabel(f"momentum on {axis} (Q8 per tick)")
        panels[axis].xaxis.set_major_locator(
            MaxNLocator(4, integer=True, symmetric=True, steps=[1, 2, 5, 10])
        )
    for axes in (energy, panels["x"]):
        for label, ledger in zip(axes.get_yticklabels(), ledgers, strict=True):
            label.set_color(INK if ledger.closes else RED)
    for axes in (energy, panels["z"]):
        legend = axes.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=8, borderaxespad=0.1, columnspacing=1.2
        )
        legend.set_in_layout(axes is energy)
    panels["x"].set_title(" ")  # Room for the second legend, which is wider than its panel.
    return figure
