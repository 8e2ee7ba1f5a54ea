"""A ringdown's figures: as a table, and against amplitude."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from softsim._plots import words
from softsim._plots.figure import BLUE, GREY, INK, RED, legend_above, say
from softsim._ringdown import Measured, Mode, Ringdown, SignalRingdown

_COLUMNS = {
    "natural_hz": "natural frequency (Hz)",
    "damped_hz": "damped frequency (Hz)",
    "zeta": "damping ratio ζ",
}


def rows_of_figures(result: Ringdown | SignalRingdown) -> list[list[str]]:
    """Each is a label and then the columns. A side that was not measured says why."""
    modes: list[tuple[str, Mode | None]] = [("measured (95%)", result.measured)]
    if isinstance(result, Ringdown):
        modes = [("requested", result.requested), ("predicted", result.predicted), *modes]
    elif result.measured:
        modes += [(f"mode {number} (95%)", mode) for number, mode in enumerate(result.modes[1:], 2)]
    rows = [[label, *(words.figure_of(mode, name) for name in _COLUMNS)] for label, mode in modes if mode]
    for side in result.branches:
        figures = [words.figure_of(side.measured, name) for name in _COLUMNS]
        rows.append(
            [f"{side.side} alone (95%)", *figures] if side.measured else [f"{side.side} alone", side.status]
        )
    return rows


def draw_figures(axes: Axes, rows: Sequence[Sequence[str]]) -> None:
    axes.set_axis_off()
    for row, cells in enumerate([["", *_COLUMNS.values()], *rows]):
        for left, cell in zip((0.0, 0.17, 0.45, 0.73), cells, strict=False):
            height = 1 - (row + 0.5) / (len(rows) + 1)
            colour = INK if row and left else GREY
            axes.text(
                left, height, cell, va="center", color=colour, transform=axes.transAxes, in_layout=False
            )


def draw_against_amplitude(
    frequency: Axes,
    zeta: Axes,
    rows: Sequence[tuple[float, Measured | None]],
    predicted: Mode | None,
    label: str,
) -> None:
    """An amplitude at which nothing was measured is a dotted line."""
    measured = [(amplitude, mode) for amplitude, mode in rows if mode]
    missing = [amplitude for amplitude, mode in rows if mode is None]
    for axes, name in ((frequency, "natural_hz"), (zeta, "zeta")):
        if not measured:
            say(axes, "Not measured at any amplitude")
            continue
        amplitudes = [amplitude for amplitude, _ in measured]
        low, high = np.array([mode.intervals[name] for _, mode in measured], dtype=float).T
        axes.vlines(amplitudes, low, high, color=BLUE, linewidth=1)
        values = [getattr(mode, name) for _, mode in measured]
        axes.plot(amplitudes, values, "o", color=BLUE, markersize=3.5, label="measured, 95%")
        if predicted:
            axes.axhline(getattr(predicted, name), color=GREY, linestyle="--", label="predicted")
        for index, amplitude in enumerate(missing):
            axes.axvline(amplitude, color=RED, linestyle=":", label=None if index else "not measured")
        axes.set(xlabel=label, ylabel=_COLUMNS[name])
    legend_above(zeta)
