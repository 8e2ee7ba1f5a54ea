"""How the difference between two trajectories grows."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from softsim._plots import words
from softsim._plots.figure import BLUE, GREY, INK, RED, legend_above, new_figure, plain, say, warning_notes
from softsim._ports import Diff, Growth
from softsim._results import counted


def _draw_growth(axes: Axes, result: Diff, growth: Growth) -> None:
    first, last = growth.windows[0].first_tick, growth.windows[-1].last_tick
    errors = growth.curve_q8
    edges = first - 0.5 + np.arange(len(errors) + 1) * (last - first + 1) // len(errors)
    each = "tick" if last - first < len(errors) else "span"
    axes.stairs(errors, edges, color=BLUE, alpha=0.6, fill=True, label=f"greatest error in each {each}")
    for index, span in enumerate(np.flatnonzero(np.isnan(errors))):
        axes.axvspan(*edges[span : span + 2], color=RED, linewidth=0, label=None if index else "no number")
    if result.tolerance_q8 > 0:
        axes.axhline(result.tolerance_q8, color=GREY, linestyle="--", label="tolerance")
    if result.first_difference:
        axes.axvline(result.first_difference.tick, color=INK, linestyle=":", label="first difference")
    known = np.append(errors[errors > 0], [result.tolerance_q8] * (result.tolerance_q8 > 0))
    if len(known) and known.max() > 300 * known.min():
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(known.min())))
    axes.set_ylim(0, 1.15 * known.max() if len(known) else 1)
    axes.set(xlabel="tick", ylabel="error (Q8, or Q8 a tick)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    legend_above(axes)


def draw(result: Diff) -> Figure:
    verdict = "they differ"
    if result.agrees:
        verdict = "they agree" + " within the tolerance" * (result.growth is not None)
        verdict += "" if result.complete else ", but one has ticks or parts that the other lacks"
    if result.growth:
        trend = result.growth.trend
        verdict += ". The error " + (
            "is too brief to show a trend" if trend == "too short to tell" else trend
        )
    notes = [
        f"{result.values_differing:,} of {counted(result.values_compared, 'value')} differ, over "
        f"{counted(result.ticks, 'tick')} and {counted(result.parts, 'part')}. "
        f"1 Q8 is {1000 * result.unit_m / words.Q8_PER_UNIT:.3g} mm."
    ]
    if first := result.first_difference:
        a, b = ("no number" if value is None else f"{value:.16g}" for value in (first.a, first.b))
        a, b = (repr(first.a), repr(first.b)) if a == b != "no number" else (a, b)
        notes.append(f"First at tick {first.tick}: {first.field} of {first.part} is {a} against {b}.")
    if result.growth and not (result.complete and {result.a.trajectory, result.b.trajectory} != {"table"}):
        notes.append("The spans are placed as if the ticks that both sides have were evenly spaced.")
    files = " against ".join(plain(side.file, 44) for side in (result.a, result.b))
    title = f"{files}\n{verdict[0].upper()}{verdict[1:]}"
    figure = new_figure(title, 4.2 if result.growth else 2, notes + warning_notes(result.warnings))
    if result.growth:
        _draw_growth(figure.subplots(), result, result.growth)
    else:
        say(figure.subplots(), "No value that was compared differs at all.")
    return figure
