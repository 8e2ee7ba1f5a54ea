"""A tissue's decay, its mesh's modes, and how its frequency nears the computed one."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._plots.figure import BLUE, GREY, INK, log_scale, new_figure, plain, say, warning_notes
from softsim._tissue_probes import TissueRingdown, TissueTrial


def _draw_trials(
    axes: Axes, result: TissueRingdown, trials: Sequence[TissueTrial], across: Sequence[float], label: str
) -> None:
    if all(trial.natural_hz is None for trial in trials):
        say(axes, "Not measured")
        return
    axes.plot(across, [trial.natural_hz or math.nan for trial in trials], "o-", color=BLUE, label="measured")
    if result.predicted:
        axes.axhline(result.predicted.natural_hz, color=INK, linestyle="--", linewidth=0.9, label="computed")
    axes.set(xlabel=label, ylabel="natural frequency (Hz)")
    log_scale(axes, "x")
    axes.legend()


def draw(result: TissueRingdown) -> Figure:
    found = result.measured
    reading = f"{found.natural_hz:.3f} Hz, ζ {found.zeta:.3f}" if found else result.status
    if result.frequency_error is not None:
        reading += f", {result.frequency_error:+.2%} from its computed mode"
    title = f"Ringdown of {plain(result.tissue['name'])} on {result.axis}: {reading}"
    figure = new_figure(title, 5.2, warning_notes(result.warnings))
    (decay, modes), (amplitudes, refinements) = figure.subplots(2, 2)
    decay.plot(result.curve.time_s, 1e6 * result.curve.offset_m, ".-", color=BLUE, markersize=3)
    decay.set(title="Its centre of mass, after the smallest kick", xlabel="time (s)", ylabel="offset (µm)")
    frequencies_hz = [mode.natural_hz for mode in result.modes]
    shares = [100 * mode.mass_share["xyz".index(result.axis)] for mode in result.modes]
    modes.vlines(frequencies_hz, 0, shares, color=GREY)
    modes.plot(frequencies_hz, shares, "o", color=INK, markersize=4, clip_on=False)
    modes.set(title="The mesh's modes", xlabel="natural frequency (Hz)", ylim=(0, 100))
    modes.set_ylabel(f"mass moved on {result.axis} (%)")
    swings_mm = [1000 * (trial.amplitude_m or math.nan) for trial in result.amplitudes]
    _draw_trials(amplitudes, result, result.amplitudes, swings_mm, "first swing (mm)")
    counts = [trial.substeps or 1 for trial in result.refinements]
    _draw_trials(refinements, result, result.refinements, counts, "sub-steps in a tick")
    return figure
