"""Each checked value against its limit, and a grid of the checks that just hold or do not."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from softsim._check import Check, Outcome
from softsim._plots.figure import GREY, SKY, STATUS_COLOURS, new_figure, plain, warning_notes
from softsim._rig import solver_words

MOST_ROWS = 18  # Of one panel.
_MARKERS = {"failed": "X", "error": "s", "waived": "D", "passed": "o"}  # The most urgent first.
_UNITS = {"hz": "Hz", "m": "m", "s": "s", "rad": "rad", "ticks": "count", "n": "N"}
_UNITS |= {"snaps": "count", "breaks": "count", "expansions": "count"}


def _urgency(outcome: Outcome) -> int:
    return list(_MARKERS).index(outcome.status)


def _excess(outcome: Outcome) -> float:
    """How far its value is beyond its limit, which is under 0 within it."""
    if outcome.value is None or not isinstance(outcome.limit, list):
        return 0
    least, most = outcome.limit
    return max(
        -math.inf if least is None else least - outcome.value,
        -math.inf if most is None else outcome.value - most,
    )


def _is_number(outcome: Outcome) -> bool:
    """The limit of `no_resonance_hz` is a band of frequencies, but its value is yes or no."""
    return isinstance(outcome.limit, list) and outcome.metric != "no_resonance_hz"


def _with_axis(name: str, outcome: Outcome) -> str:
    return name if outcome.axis is None else f"{name}/{outcome.axis}"


def _mark(axes: Axes, across: float, row: int, outcome: Outcome) -> None:
    colour = STATUS_COLOURS[outcome.status]
    axes.plot(across, row, _MARKERS[outcome.status], color=colour, markersize=6, gid=outcome.status)


def _draw_metric(axes: Axes, outcomes: Sequence[Outcome], room: int) -> None:
    """`room` is the rows of the tallest panel beside it."""
    shown = outcomes
    if len(outcomes) > MOST_ROWS:
        shown = sorted(outcomes, key=lambda each: (_urgency(each), -_excess(each)))[:MOST_ROWS]
    limits = [each.limit if isinstance(each.limit, list) else [None, None] for each in shown]
    numbers = [each.value for each in shown] + [end for limit in limits for end in limit]
    known = [float(number) for number in numbers if number is not None] or [0.0]
    metric = shown[0].metric
    unit = "m/s" if metric.endswith("_m_s") else _UNITS.get(metric.rpartition("_")[2], "ratio")
    if unit == "count":
        known.append(1)  # Or a count of 0 is drawn among fractions.
    margin = 0.12 * ((max(known) - min(known)) or abs(known[0]) or 1)
    left, right = min(known) - margin, max(known) + margin
    for row, (outcome, (least, most)) in enumerate(zip(shown, limits, strict=True)):
        first, last = left if least is None else least, right if most is None else most
        axes.barh(row, last - first, 0.7, left=first, color=SKY, alpha=0.35, edgecolor=SKY)
        if outcome.value is None:
            colour = STATUS_COLOURS[outcome.status]
            axes.text(
                (left + right) / 2, row, f"{outcome.status}: no value", ha="center", va="center", color=colour
            )
        else:
            _mark(axes, outcome.value, row, outcome)
    axes.set(xlim=(left, right), ylim=(len(shown) - 0.5, len(shown) - room - 0.5))
    axes.set_xlabel(f"{metric} ({unit})")
    axes.set_yticks(
        range(len(shown)), [_with_axis(plain(each.point, 20), each) for each in shown], fontsize=8
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=unit == "count"))
    axes.grid(False, axis="y")
    if len(shown) < len(outcomes):
        axes.set_title(f"{len(shown)} of {len(outcomes):,}, misses first", color=GREY)


def _draw_grid(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    points = list(dict.fromkeys(each.point for each in outcomes))
    if len(points) > MOST_ROWS:
        axes.set_title(f"{MOST_ROWS} of {len(points):,} points, misses first", color=GREY)
        points = list(dict.fromkeys(each.point for each in sorted(outcomes, key=_urgency)))[:MOST_ROWS]
    shown = [each for each in outcomes if each.point in points]
    columns = list(dict.fromkeys(_with_axis(each.metric, each) for each in shown))
    for each in shown:
        _mark(axes, columns.index(_with_axis(each.metric, each)), points.index(each.point), each)
    axes.set_xticks(range(len(columns)), columns, rotation=25, ha="right", rotation_mode="anchor", fontsize=8)
    axes.set_yticks(range(len(points)), [plain(point, 20) for point in points], fontsize=8)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(points) - 0.5, -0.5))


def draw(result: Check) -> Figure:
    metrics: dict[str, list[Outcome]] = {}
    for outcome in filter(_is_number, result.checks):
        metrics.setdefault(outcome.metric, []).append(outcome)
    groups = sorted(metrics.values(), key=lambda group: -min(len(group), MOST_ROWS))
    flags = [each for each in result.checks if not _is_number(each)]
    rows = [min(len(group), MOST_ROWS) for group in groups[::2]]
    if flags:
        rows.insert(0, min(len({each.point for each in flags}), MOST_ROWS))

    names = {status: "without a value" if status == "error" else status for status in _MARKERS}
    counts = ", ".join(f"{result.counts[each]:,} {names[each]}" for each in names if result.counts[each])
    title = f"Check of {plain(result.scene)}: {'passed' if result.passed else 'failed'} ({counts})"
    notes = []
    if result.source:
        notes.append(
            f"Driven by {'the synthetic trace ' * result.source['synthetic']}{result.source['name']}."
        )
    if result.rig:
        notes.append(f"The chains are stepped by {solver_words(result.rig)}.")
        if bare := sum(not chain.colliders for chain in result.rig.chains):
            notes[-1] += f" Clipping is not checked for the {bare:,} with no collider."
    heights = [0.18 * (count + 1) for count in rows]
    figure = new_figure(title, sum(heights) + 0.65 * len(rows) + 1.2, notes + warning_notes(result.warnings))
    grid = figure.add_gridspec(len(rows), 2, height_ratios=heights)
    if flags:
        _draw_grid(figure.add_subplot(grid[0, :], label="holds"), flags)
    for index, group in enumerate(groups):
        row, column = bool(flags) + index // 2, index % 2
        is_alone = index == len(groups) - 1 and column == 0
        axes = figure.add_subplot(grid[row, :] if is_alone else grid[row, column], label=group[0].metric)
        _draw_metric(axes, group, rows[row])
    handles = [
        Line2D([], [], linestyle="", marker=marker, color=STATUS_COLOURS[status], label=status)
        for status, marker in _MARKERS.items()
        if result.counts[status]
    ]
    allowed = [Patch(color=SKY, alpha=0.35, label="allowed")] * bool(groups)
    figure.legend(handles=[*handles, *allowed], loc="outside right center")
    return figure
