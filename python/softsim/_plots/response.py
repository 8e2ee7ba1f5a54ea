"""Gain and phase against frequency, over the spectrum of the recording that drives the spring."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._plots import words
from softsim._plots.figure import (
    AXIS_COLOURS,
    BLUE,
    GREY,
    INK,
    RED,
    legend_above,
    log_scale,
    new_figure,
    plain,
    say,
    warning_notes,
)
from softsim._response import OnRecording, Response, Transfer
from softsim._results import Reals

_LEAST_GAIN = 1e-9  # Less, or more than its inverse, is the rounding of none or of infinity.


def _gains_and_degrees(transfers: Sequence[Transfer | None]) -> Reals:
    rows = [(each.gain, np.degrees(each.phase_rad)) if each else (np.nan, np.nan) for each in transfers]
    gains, degrees = np.array(rows).T
    degrees[gains < _LEAST_GAIN] = gains[gains < _LEAST_GAIN] = np.nan
    # A spring leads by under a quarter turn, so more than that is a lag that has wrapped.
    return np.array([gains, np.where(degrees > 135, degrees - 360, degrees)])


def _draw_bode(gain: Axes, phase: Axes, result: Response) -> None:
    hz = np.array([each.frequency_hz for each in result.frequencies])
    clamped = np.array([each.status == "hit the clamp" for each in result.frequencies])
    predicted = _gains_and_degrees([each.predicted for each in result.frequencies])
    measured = _gains_and_degrees([each.measured for each in result.frequencies])
    for axes, expected, found in zip((gain, phase), predicted, measured, strict=True):
        if np.isfinite(expected).any():
            axes.plot(hz, expected, color=GREY, marker="_" if len(hz) == 1 else "", label="predicted")
        for chosen, marker, colour, label in (
            (np.isfinite(found) & ~clamped, "o", BLUE, "measured"),
            (np.isfinite(found) & clamped, "^", RED, "measured on the clamp"),
        ):
            if chosen.any():
                axes.plot(hz[chosen], found[chosen], marker, color=colour, markersize=3.5, label=label)
    if result.peak and result.peak.predicted and hz[0] <= result.peak.frequency_hz <= hz[-1]:
        height = result.peak.predicted.gain
        size = f"{height:.3g}" if height < 1 / _LEAST_GAIN else "without bound"
        label = f"predicted peak: {size} at {result.peak.frequency_hz:.3g} Hz"
        gain.axvline(result.peak.frequency_hz, color=INK, linestyle=":", linewidth=0.9, label=label)
    gain.set_ylabel("gain (m per m of drive)")
    phase.set_ylabel("phase (degrees)")
    gain.axhline(1, color=GREY, linewidth=0.5)
    log_scale(gain, "y")
    legend_above(gain)


def _draw_spectrum(axes: Axes, recording: OnRecording, least_hz: float, most_hz: float) -> None:
    spectrum = recording.spectrum
    for axis, amplitude_m in spectrum.amplitude_m.items():
        hz = spectrum.step_hz * np.arange(len(amplitude_m))
        shown = (hz >= least_hz) & (hz <= most_hz) & (amplitude_m > 0)
        if shown.any():
            axes.plot(hz[shown], 1000 * amplitude_m[shown], color=AXIS_COLOURS[axis], label=axis)
    if not axes.lines:
        axes.set_yticks([])
        axes.text(
            0.5, 0.5, "No motion at these frequencies", ha="center", color=GREY, transform=axes.transAxes
        )
    else:
        for each in recording.resonances:
            label = f"worst resonant line on {each.axis}"
            colour = AXIS_COLOURS[each.axis]
            axes.plot(each.frequency_hz, 1000 * each.amplitude_m, "v", color=colour, mec=INK, label=label)
        log_scale(axes, "y")
    axes.set_ylabel("anchor's mean amplitude (mm)")
    legend_above(axes, 6)


def draw(result: Response) -> Figure:
    plant, recording = result.plant, result.recording
    title = f"Response of {plain(plant.name)} on {result.axis}" + ("" if result.stable else ": unstable")
    if recording:
        verb = "resonates" if result.resonates else "does not resonate"
        title += f"\nIt {verb} with {plain(recording.source['name'], 60)}" if result.stable else ""
    notes = [f"{words.coefficients(plant)}."]
    if result.axis == "y" and plant.branches[1] != plant.branches[2]:
        notes.append(
            "Its sides differ, so the prediction is rough: it is of a one-sided spring with the same period."
        )
    missing = [each.status for each in result.frequencies if each.measured is None]
    if missing:
        reasons = ", ".join(sorted(set(missing)))
        notes.append(f"Not measured at {len(missing)} of {len(result.frequencies)} frequencies: {reasons}.")
    notes += warning_notes(result.warnings)
    gains = [each.gain for at in result.frequencies for each in (at.predicted, at.measured) if each]
    if max(gains, default=0) < _LEAST_GAIN:
        figure = new_figure(title, 2, notes)
        say(
            figure.subplots(),
            "The gain is 0 at every frequency." if gains else "There is no steady response to draw.",
        )
        return figure
    figure = new_figure(title, 8 if recording else 5.8, notes)
    panels = figure.subplots(3 if recording else 2, sharex=True)
    _draw_bode(panels[0], panels[1], result)
    if recording:
        _draw_spectrum(
            panels[2], recording, result.frequencies[0].frequency_hz, result.frequencies[-1].frequency_hz
        )
    log_scale(panels[-1], "x")
    panels[-1].set_xlabel("frequency (Hz)")
    return figure
