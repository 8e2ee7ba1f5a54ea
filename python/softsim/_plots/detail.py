"""What each detail level saves, beside what it costs in error and in pops."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._detail import Crowd, Detail
from softsim._plots import levels
from softsim._plots.figure import INK, legend_beside, new_figure, plain, warning_notes


def _draw_bars(
    axes: Axes, names: Sequence[str], label: str, values: Sequence[float | None], scale: float
) -> None:
    widths = [math.nan if value is None else scale * value for value in values]
    axes.barh(range(len(names)), widths, 0.7, color=[levels.LEVEL_COLOURS[name.split()[0]] for name in names])
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.grid(False, axis="y")


def _draw_spread(axes: Axes, names: Sequence[str], rows: Sequence[object], field: str, unit: str) -> None:
    """Bars for the RMS, and marks for the peak. `unit` is the fields', of which the axis has thousandths."""
    rms, peaks = ([getattr(row, f"{field}_{kind}_{unit}") for row in rows] for kind in ("rms", "peak"))
    _draw_bars(axes, names, f"{field}{' as seen' * (unit == 'rad')} (m{unit})", rms, 1000)
    marks = [math.nan if peak is None else 1000 * peak for peak in peaks]
    axes.plot(marks, range(len(rows)), "|", color=INK, markersize=11, markeredgewidth=1.5)
    axes.set_xlim(left=0)


def _draw_crowd(result: Detail, crowd: Crowd, notes: list[str]) -> Figure:
    title = (
        f"A crowd of {crowd.count:,} of {plain(result.scene)}: {crowd.speedup:.1f} times as fast as all fine"
    )
    notes.append(
        f"A tick takes {1000 * crowd.tick_s:.3g} ms. Of {crowd.changes:,} changes of level, the greatest pop "
        f"is {1000 * (crowd.pop_peak_m or 0):,.2f} mm, and the greatest as seen is "
        f"{1000 * (crowd.pop_peak_rad or 0):.3g} mrad."
    )
    figure = new_figure(title, 2.6, notes + warning_notes(result.warnings))
    count, length, angle = figure.subplots(1, 3, sharey=True)
    names = [level.level for level in crowd.levels]
    _draw_bars(count, names, "parts, on average", [level.mean_count for level in crowd.levels], 1)
    _draw_spread(length, names, crowd.levels, "error", "m")
    _draw_spread(angle, names, crowd.levels, "error", "rad")
    count.set_yticks(range(len(names)), names)
    return figure


def draw(result: Detail) -> Figure:
    notes = ["A bar is an RMS, and a mark is a peak. The error is from the motion at the level fine."]
    if result.crowd:
        return _draw_crowd(result, result.crowd, notes)
    heights = [0.8 + 0.25 * len(result.levels)]
    if result.run:
        heights.append(levels.height_inches(result.run))
        notes += levels.notes_of(result.run)
    title = f"Detail levels of {plain(result.scene)}: each part at each level, with the others fine"
    figure = new_figure(title, 0.6 + sum(heights), notes + warning_notes(result.warnings))
    places = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    time, error, pop = places[0].subgridspec(1, 3).subplots(sharey=True, squeeze=False).flat
    names = [trial.level for trial in result.levels]
    _draw_bars(time, names, "time (% of all fine)", [trial.time_share for trial in result.levels], 100)
    time.axvline(100, color=INK, linewidth=0.8, linestyle=":")
    _draw_spread(error, names, result.levels, "error", "m")
    _draw_spread(pop, names, result.levels, "pop", "m")
    time.set_yticks(range(len(names)), [f"{plain(each.part, 14)}: {each.level}" for each in result.levels])
    if result.run:
        levels.draw_levels(figure, places[1], result.run, result.ticks / result.rate_hz)
        legend_beside(figure)
    return figure
