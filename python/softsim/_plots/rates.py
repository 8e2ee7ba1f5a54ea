"""Error against cost for each setting, and what one point delivers against the tick rate."""

import math
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._plots.figure import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    legend_beside,
    log_scale,
    new_figure,
    plain,
    say,
    warning_notes,
)
from softsim._rates import Rates, Setting
from softsim._results import counted

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY)
_MARKERS = "os^vD<>"


def _draw_lines(axes: Axes, settings: Sequence[Setting], value_of: Callable[[Setting], float | None]) -> bool:
    """One for each count of sub-steps. False if there is no value to draw."""
    if not any(map(value_of, settings)):
        say(axes, "Not measured at any setting")
        return False
    for index, count in enumerate(sorted({each.substeps for each in settings})):
        line = [each for each in settings if each.substeps == count]
        axes.plot(
            [each.rate_hz for each in line],
            [value_of(each) or math.nan for each in line],
            marker=_MARKERS[index % len(_MARKERS)],
            markersize=4,
            color=_COLOURS[index % len(_COLOURS)],
            label=counted(count, "sub-step"),
        )
    axes.set_xlabel("ticks a second")
    log_scale(axes, "x")
    return True


def _draw_errors(axes: Axes, result: Rates) -> None:
    scale = 1000 if result.tolerance is None else 100

    def error_of(setting: Setting) -> float:
        return scale * ((setting.rms_error_m if result.tolerance is None else setting.error_share) or 0)

    if not _draw_lines(axes, result.settings, error_of):
        return
    axes.axhline(
        scale * (result.tolerance or result.tolerance_m or 0), color=GREY, linestyle="--", label="tolerance"
    )
    for setting in result.settings:
        if setting.status == "unstable":
            axes.plot(setting.rate_hz, error_of(setting), "x", color=RED, markersize=9, label="unstable")
    if best := result.best:
        axes.plot(best.rate_hz, error_of(best), "o", color=INK, mfc="none", markersize=12, label="cheapest")
    axes.set_ylabel("RMS error (mm)" if result.tolerance is None else "RMS error (% of the swing)")
    axes.set_title("the worst of any point")
    log_scale(axes, "y")


def draw(result: Rates) -> Figure:
    best, points = result.best, result.reference.points
    verdict = "no setting is within the tolerance"
    if best:
        setting = f"{best.rate_hz:g} Hz with {counted(best.substeps, 'sub-step')}"
        verdict = f"the cheapest within the tolerance is {setting}"
    notes = [
        f"Against the matched solver at {result.reference.rate_hz:g} Hz, over {result.duration_s:.3g} s."
    ]
    if refused := sum(each.status == "refused" for each in result.settings):
        notes.append(f"The solver refused {counted(refused, 'setting')}, which no error is drawn for.")
    figure = new_figure(
        f"Rates of {plain(result.scene)}: {verdict}", 6.5, notes + warning_notes(result.warnings)
    )
    panels = figure.subplot_mosaic([["error", "error"], ["natural_hz", "zeta"]], height_ratios=[3, 2])
    _draw_errors(panels["error"], result)
    point = max(
        range(len(points)), key=lambda at: sum(each.points[at].error_share or 0 for each in result.settings)
    )
    for name, label in (("natural_hz", "natural frequency (Hz)"), ("zeta", "damping ratio ζ")):

        def delivered(setting: Setting, name: str = name) -> float | None:
            return getattr(setting.points[point].delivered.measured, name, None)

        if _draw_lines(panels[name], result.settings, delivered):
            panels[name].set(ylabel=label, title=f"{plain(points[point].name, 24)} on y, as measured")
            panels[name].set_ylim(0, 1.15 * panels[name].dataLim.ymax)
    legend_beside(figure)
    return figure
