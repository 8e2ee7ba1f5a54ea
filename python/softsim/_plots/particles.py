"""The particles' paths, and the errors in what they should conserve."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from softsim._bulk import ParticleSummary
from softsim._plots.envelope import rows_of
from softsim._plots.figure import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, plain
from softsim._results import Reals, from_json
from softsim._run import Run

HEIGHT_INCHES = 4.9
MOST_PATHS = 48
MOST_ROWS = 600
_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY)


def _summary(run: Run) -> ParticleSummary:
    return from_json(ParticleSummary, run.findings["particles"])


def notes_of(run: Run) -> list[str]:
    count = run.findings["particles"]["count"]
    paths = f"The paths are of {MOST_PATHS} of {count:,} particles" if count > MOST_PATHS else "The paths are"
    stored = "stored " * (run.findings["every"] > 1)
    span = f"over the last {MOST_ROWS} {stored}ticks" if rows_of(run) > MOST_ROWS else "of the whole run"
    return [f"{paths} {span}, and end in dots. The errors' curves are samples, and their figures are peaks."]


def _draw_paths(axes: Axes, run: Run, places_m: Reals, shown: list[int], view: tuple[int, int]) -> None:
    groups = _summary(run).groups
    owners = np.repeat(np.arange(len(groups)), [group.count for group in groups])
    for column, particle in enumerate(shown):
        index = int(owners[particle])
        colour = GREY if groups[index].frozen else _COLOURS[index % len(_COLOURS)]
        label = plain(groups[index].name, 16) if len(groups) <= len(_COLOURS) else None
        across, up = (places_m[:, column, axis] for axis in view)
        axes.plot(across, up, color=colour, linewidth=0.5, alpha=0.6)
        axes.plot(across[-1], up[-1], "o", color=colour, markersize=3, label=label)
    axes.set(xlabel=f"{'xyz'[view[0]]} (m)", ylabel=f"{'xyz'[view[1]]} (m)")
    axes.set_aspect("equal", adjustable="datalim")


def draw_particles(figure: Figure, place: SubplotSpec, run: Run) -> None:
    found = _summary(run)
    grid = place.subgridspec(2, 2, height_ratios=[2, 1])
    front, above, energy, momentum = grid.subplots(squeeze=False).flat
    shown = np.unique(np.linspace(0, found.count - 1, MOST_PATHS).round().astype(int)).tolist()
    places_m = run.read("particles/position_m", slice(-MOST_ROWS, None))[:, shown]
    for axes, view, title in ((front, (0, 1), "From the front"), (above, (0, 2), "From above")):
        _draw_paths(axes, run, places_m, shown, view)
        axes.set_title(title)
    above.invert_yaxis()
    history = found.history
    energy.plot(history.time_s, history.energy_error_j, color=RED, linewidth=0.9)
    energy.set(xlabel="time (s)", ylabel="energy error (J)")
    energy.set_title(
        f"{found.energy_error:.1e} of the peak kinetic energy", fontsize=8.5, color=GREY, loc="right"
    )
    momentum.plot(history.time_s, history.momentum_error_n_s, color=INK, linewidth=0.9)
    momentum.set(xlabel="time (s)", ylabel="momentum error (N s)")
    momentum.set_title(f"{found.ledger.momentum_error:.1e} of Σ m |v|", fontsize=8.5, color=GREY, loc="right")
