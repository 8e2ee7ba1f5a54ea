"""The ledgers as stacked bars: gains to the right, losses to the left, and the change that they add up to."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import EngFormatter, MaxNLocator

from softsim._bulk import Account
from softsim._conservation import Conservation, Imbalance
from softsim._plots import levels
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
    legend_beside,
    new_figure,
    plain,
    warning_notes,
)
from softsim._results import counted
from softsim._vr import VrLedger

MOST_POINTS = 12
_COLOURS = {
    "kicks": GREEN,
    "anchor": SKY,
    "spring": "#a6d8f5",
    "damping": BLUE,
    "damper": BLUE,
    "rounding": ORANGE,
    "drag": ORANGE,
    "gravity": GREY,
    "clamp": RED,
    "snap": PURPLE,
    "rest": PURPLE,
    "branch": YELLOW,
    "actuators": ORANGE,
    "pads": SKY,
    "contacts": BLUE,
    "welds": GREEN,
    "placing": PURPLE,
    "tracker": ORANGE,
    "viscosity": BLUE,
    "walls": SKY,
    "frozen": GREEN,
    "reseats": PURPLE,
    "coarse": "#a6d8f5",
    "changes": YELLOW,
    "integration": RED,
}


class _Books(NamedTuple):
    """A ledger of any solver."""

    name: str
    closes: bool
    first_imbalance: Imbalance | None
    momentum: Mapping[str, Any]
    momentum_change: Any
    energy: Mapping[str, float]
    energy_change: float


class _Form(NamedTuple):
    momentum: str
    energy: str
    momentum_unit: str
    energy_unit: str
    least_reach: float


_FORMS = {
    "points": _Form("q8", "q8", "Q8 per tick", "Q8² per tick²", 1),
    "matched_points": _Form("m_s", "j_kg", "m/s", "J/kg", 1e-6),
}
_SI_FORM = _Form("n_s", "j", "N s", "J", 1e-6)


def _stack(axes: Axes, terms: Sequence[Mapping[str, float]], changes: Sequence[float], least: float) -> None:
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
    reach = 1.08 * max(gained.max(), -lost.min(), np.abs(changes).max(), least)
    axes.set(xlim=(-reach, reach), ylim=(len(terms) - 0.5, -0.5))
    if reach >= 1000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(False, axis="y")


def _label(ledger: _Books) -> str:
    if ledger.closes:
        return plain(ledger.name, 24)
    since = f" at tick {ledger.first_imbalance.tick}" if ledger.first_imbalance else ""
    return f"{plain(ledger.name, 24)}\nopens{since}"


def _books_of(ledger: Any, form: _Form) -> _Books:
    fields = [
        f"{name}{part}_{unit}"
        for name, unit in zip(form._fields, form[:2], strict=False)
        for part in ("", "_change")
    ]
    return _Books(
        ledger.name, ledger.closes, ledger.first_imbalance, *(getattr(ledger, each) for each in fields)
    )


def _books_of_vr(ledger: VrLedger) -> _Books:
    tick = ledger.first_imbalance_tick
    return _Books(
        "VR body",
        ledger.closes,
        None if tick is None else Imbalance(tick, ""),
        ledger.momentum_n_s,
        ledger.momentum_change_n_s,
        ledger.energy_j,
        ledger.energy_change_j,
    )


def _books_of_account(name: str, account: Account) -> _Books:
    tick, momentum, energy = account.first_imbalance_tick, account.momentum_n_s, account.energy_j
    return _Books(
        name,
        account.closes,
        None if tick is None else Imbalance(tick, ""),
        momentum.terms,
        momentum.end - momentum.start,
        energy.terms,
        energy.end - energy.start,
    )


def _draw_ledgers(figure: Figure | SubFigure, ledgers: Sequence[_Books], form: _Form) -> None:
    panels = figure.subplot_mosaic([["energy"] * 3, ["x", "y", "z"]], sharey=True)
    energy = panels["energy"]
    _stack(
        energy, [each.energy for each in ledgers], [each.energy_change for each in ledgers], form.least_reach
    )
    energy.set_xlabel(f"energy ({form.energy_unit})")
    energy.set_yticks(range(len(ledgers)), [_label(each) for each in ledgers])
    for index, axis in enumerate("xyz"):
        terms = [{term: float(sums[index]) for term, sums in each.momentum.items()} for each in ledgers]
        _stack(
            panels[axis], terms, [float(each.momentum_change[index]) for each in ledgers], form.least_reach
        )
        panels[axis].set_xlabel(f"momentum on {axis} ({form.momentum_unit})")
        panels[axis].xaxis.set_major_locator(
            MaxNLocator(4, integer=form.momentum == "q8", symmetric=True, steps=[1, 2, 5, 10])
        )
    for axes in (energy, panels["x"]):
        for label, ledger in zip(axes.get_yticklabels(), ledgers, strict=True):
            label.set_color(INK if ledger.closes else RED)
    for axes in (energy, panels["z"]):
        legend = axes.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=9, borderaxespad=0.1, columnspacing=1.2
        )
        legend.set_in_layout(axes is energy)
    panels["x"].set_title(" ")  # Room for the second legend, which is wider than its panel.


def draw(result: Conservation) -> Figure:
    def urgency(ledger: _Books) -> tuple[bool, float]:
        return ledger.closes, -sum(map(abs, ledger.energy.values()))

    notes = [
        "Each term is a sum over the run. Gains stack to the right, losses to the left. k is 10³, M 10⁶."
    ]
    groups = []
    for key, form in _FORMS.items():
        ledgers = [_books_of(each, form) for each in getattr(result, key)]
        if len(ledgers) > MOST_POINTS:
            shown = f"{MOST_POINTS} of {len(ledgers):,} points"
            notes.append(f"{shown}: those that do not close, then those with most energy.")
            ledgers = sorted(ledgers, key=urgency)[:MOST_POINTS]
        if ledgers:
            groups.append((ledgers, form))
    closing = [each.closes for each in result.points] + [each.closes for each in result.matched_points]
    unbalanced = [f"{closing.count(False):,} of {counted(len(closing), 'point')}"] * (False in closing)
    if result.vr:
        groups.append(([_books_of_vr(result.vr)], _SI_FORM))
        unbalanced += ["the VR body"] * (not result.vr.closes)
        notes.append("The VR body's energy is kinetic, and is that of all its bodies together.")
    of_particles = [_books_of_account("particles", result.particles.ledger)] if result.particles else []
    for ledgers in (of_particles, [_books_of_account(each.name, each.ledger) for each in result.tissues]):
        groups += [(sorted(ledgers, key=urgency)[:MOST_POINTS], _SI_FORM)] * bool(ledgers)
        unbalanced += [plain(each.name) for each in ledgers if not each.closes][:2]
    if len(result.tissues) > MOST_POINTS:
        notes.append(
            f"{MOST_POINTS} of {len(result.tissues)} tissues: the open, then those with most energy."
        )
    if result.detail:
        unbalanced += ["a change of level"] * (not result.detail.balanced)
        notes += levels.notes_of(result.detail)
    verdict = "all close" if result.closes else f"open for {' and '.join(unbalanced)}"
    if result.holds is False:
        verdict += ", but a law fails" if result.closes else ", and a law fails"
    title = f"Ledgers over {counted(result.ticks, 'tick')}: {verdict}"
    heights = [2.6 + 0.56 * len(ledgers) for ledgers, _ in groups]
    heights += [0.3 + levels.height_inches(result.detail)] if result.detail else []
    figure = new_figure(title, sum(heights), notes + warning_notes(result.warnings))
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    for row, (ledgers, form) in enumerate(groups):
        _draw_ledgers(figure if len(heights) == 1 else figure.add_subfigure(grid[row]), ledgers, form)
    if result.detail:
        own = figure.add_subfigure(grid[-1])
        levels.draw_levels(figure, own.add_gridspec()[0], result.detail, result.ticks / result.rate_hz)
        legend_beside(own)
    return figure
