"""A decay, with its fit and the figures that it gives."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._plots import words
from softsim._plots.envelope import draw_envelope, envelope, span_for, span_notes
from softsim._plots.figure import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    legend_above,
    log_scale,
    new_figure,
    plain,
    say,
    warning_notes,
)
from softsim._plots.readings import draw_against_amplitude, draw_figures, rows_of_figures
from softsim._results import Reals
from softsim._ringdown import Measured, Ringdown, SignalRingdown, Trial

_SIDE_COLOURS = {"above": BLUE, "below": RED}
_LEAST_SWING_Q8 = 8  # The probe fits no slighter one.


def _decay_per_s(mode: Measured) -> float:
    return 2 * math.pi * mode.natural_hz * mode.zeta


def _basis(mode: Measured, time_s: Reals) -> Reals:
    turn = 2 * math.pi * mode.damped_hz * time_s
    return np.asarray(np.exp(-_decay_per_s(mode) * time_s)[:, None] * np.c_[np.cos(turn), np.sin(turn)])


def _weights(mode: Measured, time_s: Reals, values: Reals) -> Reals:
    """Amplitude and phase alone. The pole is the probe's, so a wrong one would show."""
    return np.asarray(np.linalg.lstsq(_basis(mode, time_s), values, rcond=None)[0])


def _draw_band(axes: Axes, mode: Measured, span_s: Reals, amplitude: float, level: float, of: str) -> None:
    """The envelope from `amplitude`, for each rate of decay in the 95% interval."""
    # A half-life without bound may be a growth, which only the interval of zeta can say.
    rates = [
        math.log(2) / half_life if half_life else 2 * math.pi * mode.natural_hz * (zeta or 0.0)
        for half_life, zeta in zip(mode.intervals["half_life_s"], mode.intervals["zeta"][::-1], strict=True)
    ]
    time_s = np.linspace(span_s[0], span_s[-1], 200)
    ends = amplitude * np.exp(-np.outer(rates, time_s - time_s[0]))
    for sign, label in ((1, f"{of}, 95% band of its decay"), (-1, None)):
        low, high = level + sign * ends
        axes.fill_between(time_s, low, high, color=ORANGE, alpha=0.6, linewidth=0.8, label=label)


def _draw_fit(panels: dict[str, Axes], mode: Measured, time_s: Reals, values: Reals, first: bool) -> None:
    weights = _weights(mode, time_s, values)
    fine_s = np.linspace(0, time_s[-1], min(16 * len(time_s), 16000))
    curve = _basis(mode, fine_s) @ weights
    panels["decay"].plot(fine_s, curve, color=BLUE, linewidth=0.9, label="fit" if first else None)
    if first:
        _draw_band(panels["decay"], mode, time_s, float(np.hypot(*weights)), 0, "envelope")
    panels["left"].plot(time_s, values - _basis(mode, time_s) @ weights, color=GREY, linewidth=0.8)


def _draw_swings(axes: Axes, result: Ringdown, trial: Trial) -> None:
    """Each side's mode over that side's swings alone. No one curve is true of the whole motion."""
    # A step takes its side from the sample before, so a swing's neighbours obey its mode too.
    values = np.r_[trial.start_offset_q8 - trial.start_velocity_q8, trial.offset_q8].astype(float)
    time_s = (np.arange(len(values)) - 1) / result.plant.rate_hz
    swings = np.split(np.arange(len(values)), np.flatnonzero(np.diff(values >= 0)) + 1)
    modes = {branch.side: branch.measured for branch in result.branches}
    for swing in swings[:24]:
        side = "above" if values[swing[0]] >= 0 else "below"
        rows = slice(max(swing[0] - 1, 0), swing[-1] + 2)
        mode, since_s = modes.get(side), time_s[rows] - time_s[rows][0]
        if mode is None or len(since_s) < 3 or np.abs(values[swing]).max() < _LEAST_SWING_Q8:
            continue
        fine_s = np.linspace(0, since_s[-1], 200)
        curve = _basis(mode, fine_s) @ _weights(mode, since_s, values[rows])
        fine_s += time_s[rows][0]
        curve[((curve >= 0) != (side == "above")) | (fine_s < 0)] = np.nan
        label = f"fit {side} the anchor"
        is_new = label not in axes.get_legend_handles_labels()[1]
        axes.plot(fine_s, curve, color=_SIDE_COLOURS[side], label=label if is_new else None)


def _lay_out(
    result: Ringdown | SignalRingdown, title: str, notes: Sequence[str], has_motion: bool, has_fit: bool
) -> tuple[Figure, dict[str, Axes]]:
    rows = rows_of_figures(result)
    heights = {("decay", "decay"): 3.0 if has_motion else 0.9}
    if has_fit:
        heights["left", "left"] = 0.9
    if rows:
        heights["figures", "figures"] = 0.22 * (len(rows) + 1)
    if result.amplitudes:
        heights["frequency", "zeta"] = 1.8
    has_side = any(side.measured for side in result.branches)
    what = "One side measured, but not the whole period" if has_side else "Nothing measured"
    verdict = "" if result.measured else f"\n{what}: {result.status}"
    height = sum(heights.values()) + 0.45 * len(heights) + 0.7
    figure = new_figure(title + verdict, height, [*notes, *warning_notes(result.warnings)])
    grid = figure.add_gridspec(len(heights), 2, height_ratios=list(heights.values()))
    panels: dict[str, Axes] = {}
    for row, (left, right) in enumerate(heights):
        if left == right:
            panels[left] = figure.add_subplot(grid[row, :], label=left)
        else:
            panels[left] = figure.add_subplot(grid[row, 0], label=left)
            panels[right] = figure.add_subplot(grid[row, 1], label=right)
    if has_fit:
        panels["left"].sharex(panels["decay"])
        panels["decay"].tick_params(labelbottom=False)
    panels["left" if has_fit else "decay"].set_xlabel("time (s)")
    if rows:
        draw_figures(panels["figures"], rows)
    return figure, panels


def _motions(result: Ringdown) -> list[tuple[str, Reals]]:
    """Each trial's label and its offsets: in Q8, or for a matched spring in mm."""
    motions = []
    for trial in result.trials:
        release, kick = (
            f"release from {trial.start_offset_q8} Q8",
            f"kick of {trial.start_velocity_q8} Q8 a tick",
        )
        motions.append((release if trial.protocol == "release" else kick, trial.offset_q8.astype(float)))
    for each in result.matched_trials:
        release, kick = (
            f"release from {1000 * each.offset_m[0]:.4g} mm",
            f"kick of {each.start_velocity_m_s:.3g} m/s",
        )
        motions.append((release if each.protocol == "release" else kick, 1000 * each.offset_m))
    return motions


def draw_plant(result: Ringdown) -> Figure:
    plant, mode = result.plant, result.measured
    motions = _motions(result)
    has_fit = bool(motions) and mode is not None and result.method == "fit"
    unit, remark = "Q8", f"1 Q8 is {words.mm_per_q8(plant):.3g} mm."
    if plant.solver == "matched":
        unit, remark = "mm", "Gravity, the clamp and sleep are off."
    notes = [f"{words.coefficients(plant)}. {remark}"]
    if mode and result.branches:
        notes.append(
            "Its sides differ, so each is fitted alone. The measured figures join half a period of each."
        )
    title = f"Ringdown of {plain(plant.name)} on {result.axis}"
    figure, panels = _lay_out(result, title, notes, bool(motions), has_fit)
    decay = panels["decay"]
    for index, ((label, values), marker) in enumerate(zip(motions, "osD^", strict=False)):
        time_s = np.arange(len(values)) / plant.rate_hz
        size = 4 if len(values) < 100 else 2 if len(values) < 1000 else 0.7
        fill = "none" if index % 2 else INK
        decay.plot(time_s, values, marker, color=INK, mfc=fill, markersize=size, zorder=3, label=label)
        if mode and has_fit:
            _draw_fit(panels, mode, time_s, values, first=index == 0)
        else:
            decay.plot(time_s, values, color=PALE, linewidth=0.8, zorder=1)
            if result.trials:
                _draw_swings(decay, result, result.trials[index])
    if result.trials and result.status == "hit the clamp":
        for sign in {1 if trial.side == "positive" else -1 for trial in result.trials}:
            limit = sign * words.clamp_q8(plant)
            decay.axhline(limit, color=RED, linestyle="--", label="clamp, where the trial ends")
    if motions:
        decay.set_ylabel(f"offset ({unit})")
        legend_above(decay, 4)
    elif mode or result.status in ("hit the clamp", "too small to measure", "poor fit"):
        say(decay, "A run keeps no trials. softsim.ringdown gives the motion too.")
    else:
        say(decay, "It does not ring down, so no trial was made.")
    if has_fit:
        panels["left"].set_ylabel(f"less the fit ({unit})")
    if result.amplitudes:
        rows = [(float(each.amplitude_q8), each.measured) for each in result.amplitudes]
        draw_against_amplitude(
            panels["frequency"], panels["zeta"], rows, result.predicted, "first swing (Q8)"
        )
        for name in ("frequency", "zeta"):
            if panels[name].axison:
                log_scale(panels[name], "x")
    return figure


def draw_signal(result: SignalRingdown) -> Figure:
    time_s, values, fitted = result.samples.time_s, result.samples.values, result.samples.fitted
    if result.measured is None:
        fitted = None
    column = plain(result.signal.column)
    notes = span_notes(span_for(len(time_s)), "samples")
    if result.branches:
        notes.append("Its sides differ, so each was fitted alone, and no one curve is true of both.")
    figure, panels = _lay_out(
        result, f"Ringdown of {plain(result.signal.name, 60)}", notes, True, fitted is not None
    )
    decay = panels["decay"]
    signal = envelope(time_s, values)
    draw_envelope(decay, signal, INK if fitted is None else "#a6a6a6", "signal")
    if fitted is not None:
        for line in decay.lines:
            line.set_linewidth(2.5)  # To show from under a close fit.
        draw_envelope(decay, envelope(time_s, fitted), BLUE, "fit", alpha=0.6)
        draw_envelope(panels["left"], envelope(time_s, values - fitted), GREY, "residual")
        panels["left"].set_ylabel("less the fit")
        if result.modes:
            strongest, span_s = result.modes[0], np.array([result.from_s, result.to_s])
            of = "envelope" if len(result.modes) == 1 else "measured mode's envelope"
            _draw_band(decay, strongest, span_s, strongest.amplitude, result.offset or 0.0, of)
    elif result.branches and result.offset is not None:
        decay.axhline(
            result.offset, color=GREY, linestyle="--", linewidth=0.8, label="level between the sides"
        )
    unused = [span for span in ((time_s[0], result.from_s), (result.to_s, time_s[-1])) if span[0] < span[1]]
    for index, (first, last) in enumerate(unused if result.measured else []):
        decay.axvspan(
            first, last, color=PALE, alpha=0.5, linewidth=0, zorder=0.6, label=None if index else "not fitted"
        )
    decay.set_ylabel(f"{column}\n(the signal's unit)")
    legend_above(decay)
    if result.amplitudes:
        rows = [(each.amplitude, each.measured) for each in result.amplitudes]
        draw_against_amplitude(
            panels["frequency"], panels["zeta"], rows, None, "amplitude (the signal's unit)"
        )
    return figure
