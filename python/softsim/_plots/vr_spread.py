"""How the lag of the hands and the torso is distributed, and how each answers a step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from softsim._plots.depths import blocks_of
from softsim._plots.envelope import rows_of
from softsim._plots.figure import BLUE, GREEN, GREY, ORANGE, log_scale, say
from softsim._plots.vr_rows import LEAST_LAG_M, found_of, steered_lags_m
from softsim._run import Run
from softsim._vr import SteeredSummary

_LEVELS = 300
# Two hands often have one curve, so they differ by more than their colour.
_LOOKS: dict[str, dict[str, Any]] = {
    "left_hand": {"color": ORANGE, "linewidth": 2.2},
    "right_hand": {"color": BLUE, "linestyle": "--"},
    "torso": {"color": GREEN, "linestyle": "-."},
}


def draw_lags(axes: Axes, run: Run) -> None:
    """The share of stored ticks in which the lag is over each level. Tick 0 does not count."""
    bodies, count = found_of(run).steered, rows_of(run) - 1
    peak_m = max(each.peak_lag_m for each in bodies)
    levels_m = np.geomspace(max(LEAST_LAG_M, peak_m / 3000), max(peak_m, 10 * LEAST_LAG_M), _LEVELS)
    over = np.zeros((len(bodies), _LEVELS))
    for rows in blocks_of(run):
        for own, lags in zip(over, np.sort(steered_lags_m(run, rows).T), strict=True):
            own += len(lags) - np.searchsorted(lags, levels_m, side="right")
    if not over.any():
        stored = "stored " * (run.findings["every"] > 1)
        say(axes, f"No {stored}lag is over {1000 * levels_m[0]:.2g} mm")
        return
    for body, own in zip(bodies, over, strict=True):
        if own.any():
            shares = np.where(own > 0, 100 * own / count, np.nan)
            axes.plot(1000 * levels_m, shares, label=body.name, **_LOOKS[body.name])
    axes.set(xlabel="lag (mm)", ylabel="ticks with more", title="Distribution of lag")
    axes.set(xlim=(1000 * levels_m[0], 1200 * levels_m[-1]), ylim=(50 / count, 150))
    log_scale(axes, "x")
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}%"))
    axes.tick_params(which="minor", labelleft=False)
    if low := [body.name for body, own in zip(bodies, over, strict=True) if not own.any()]:
        axes.set_title(f"no curve: {', '.join(low)}", loc="right", fontsize=8.5, color=GREY)


def draw_steps(axes: Axes, bodies: Sequence[SteeredSummary]) -> None:
    step_mm = 1000 * bodies[0].step.step_m
    axes.axhline(step_mm, color=GREY, linewidth=0.6)
    for body in bodies:
        curve = body.step.curve
        axes.plot(1000 * curve.time_s, 1000 * curve.position_m, label=body.name, **_LOOKS[body.name])
    axes.set(xlabel="time (ms)", ylabel="travel (mm)", title=f"Each alone, after a step of {step_mm:g} mm")
