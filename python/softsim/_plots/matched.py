"""How a matched spring comes to rest."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from softsim._deadzone import Deadzone
from softsim._plots import words
from softsim._plots.figure import AXIS_COLOURS, INK, legend_above, new_figure, plain, warning_notes
from softsim._results import Plant
from softsim._stepper import Stepper

_MOST_TICKS = 4000
_KEYS = ("solver", "frequency_hz", "zeta", "air_drag_per_s", "clamp_m", "gravity_m_s2", "rest_m", "substeps")


def scene_of(plant: Plant) -> dict[str, Any]:
    """A scene of this spring alone, whichever its solver. A q8 one ticks at the rate of its sub-steps."""
    keys = _KEYS if plant.solver == "matched" else ("k", "c", "clamp_units", "rounding")
    point = {"name": "plant"} | {key: getattr(plant, key) for key in keys}
    return {"rate_hz": plant.rate_hz, "unit_m": plant.unit_m, "snap": plant.snap, "points": [point]}


def draw_sleep(result: Deadzone) -> Figure:
    plant = result.plant
    notes = [
        f"{words.coefficients(plant)}.",
        "It ignores no offset and no speed, so it has no dead zone to draw.",
    ]
    figure = new_figure(
        f"Rest of {plain(plant.name)}: {result.verdict}", 4, notes + warning_notes(result.warnings)
    )
    axes = figure.subplots()
    for index, (axis, colour) in enumerate(AXIS_COLOURS.items()):
        stepper = Stepper(scene_of(plant))
        stepper.kick_m_s(np.eye(3)[index])
        states = [stepper.read()]
        while len(states) < _MOST_TICKS and not states[-1].asleep[0]:
            stepper.step()
            states.append(stepper.read())
        speeds = np.array([np.linalg.norm(each.velocity_m_s) for each in states])
        time_s = np.arange(len(states)) / plant.rate_hz
        axes.plot(
            time_s[speeds > 0], speeds[speeds > 0], color=colour, linewidth=0.9, label=f"kicked along {axis}"
        )
        if states[-1].asleep[0]:
            axes.axvline(time_s[-1], color=colour, linestyle=":")
    if result.rests:
        axes.plot([], [], ":", color=INK, label="falls asleep")
    axes.set(yscale="log", xlabel="time (s)", ylabel="speed after a kick of 1 m/s (m/s)")
    legend_above(axes)
    return figure
