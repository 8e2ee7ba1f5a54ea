"""How motion ends: a spring's cycles in phase space, or the end of a signal."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from softsim import _core
from softsim._deadzone import AxisDeadzone, CoupledSearch, Deadzone, SignalDeadzone, Widths
from softsim._plots import matched, words
from softsim._plots.envelope import draw_envelope, envelope, span_for, span_notes
from softsim._plots.figure import (
    BLUE,
    GREY,
    INK,
    PALE,
    RED,
    SKY,
    VERDICT_COLOURS,
    legend_above,
    legend_beside,
    new_figure,
    plain,
    warning_notes,
)
from softsim._results import Plant, Words, counted

MOST_CYCLES = 64
MOST_TICKS = 2000  # Of one cycle.
_MOST_STUCK = 2000
_BRANCHES = {"x": (0, 0), "y": (1, 2), "z": (3, 3)}  # Above the anchor, and below it.


def _orbit(plant: Plant, offset: tuple[int, ...], velocity: tuple[int, ...], ticks: int) -> Words:
    return _core.orbit(
        plant.k,
        plant.c,
        plant.clamp_units or 0,
        plant.snap,
        plant.rounding,
        offset,
        velocity,
        min(ticks, MOST_TICKS),
    )


def _axis_orbit(plant: Plant, axis: str, offset: int, velocity: int, ticks: int) -> Words:
    """(2, tick): offset and velocity, with the other axes at rest."""
    index = "xyz".index(axis)
    start = [tuple(value if each == index else 0 for each in range(3)) for value in (offset, velocity)]
    return _orbit(plant, start[0], start[1], ticks)[:, [index, index + 3]].T


def distinct_axes(plant: Plant) -> list[list[str]]:
    """The axes, grouped with those that have the same coefficients."""
    groups: dict[tuple[tuple[float, ...], ...], list[str]] = {}
    for axis, branches in _BRANCHES.items():
        key = tuple(plant.branches[branch] for branch in branches)
        groups.setdefault(key, []).append(axis)
    return list(groups.values())


def ending_of(found: AxisDeadzone, after_cycles: str = "") -> str:
    """In words. A search that was cut short gives lower bounds."""
    endings = [counted(found.cycle_count, "cycle") + after_cycles] * (found.cycle_count > 0)
    endings += [counted(found.stuck_count, "stuck offset")] * (found.stuck_count > 0)
    return ("" if found.complete else "at least ") + " and ".join(endings) if endings else found.verdict


def _draw_dead_zones(axes: Axes, widths: Widths) -> None:
    """Over the limits that the data have set. An edge lies half way to the first value with a force."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()

    def edge(width: int | None) -> float:
        return max(right, top) if width is None else width + 0.5

    below, above = edge(widths.spring_below_q8), edge(widths.spring_above_q8)
    zone = Rectangle((-below, bottom), below + above, top - bottom, label="no spring force")
    axes.add_artist(zone).set(color=SKY, alpha=0.25, linewidth=0, zorder=0.6)
    for first, last, width in ((left, -0.5, widths.damper_below_q8), (-0.5, right, widths.damper_above_q8)):
        zone = Rectangle((first, -edge(width)), last - first, 2 * edge(width), label="no damper force")
        axes.add_artist(zone).set(color=GREY, alpha=0.15, linewidth=0, zorder=0.6)


def _draw_portrait(axes: Axes, plant: Plant, axis: str, found: AxisDeadzone) -> None:
    zone = found.dead_zone
    spring = max(zone.spring_above_q8 or 0, zone.spring_below_q8 or 0)
    damper = max(zone.damper_above_q8 or 0, zone.damper_below_q8 or 0)
    limit = words.clamp_q8(plant)
    for cycle in found.cycles[:MOST_CYCLES]:
        states = _axis_orbit(plant, axis, cycle.start_offset_q8, cycle.start_velocity_q8, cycle.period_ticks)
        axes.plot(*states, ".-", color=RED, linewidth=0.5, markersize=3, label="limit cycle")
    if found.stuck_offsets_q8:
        stuck = np.array(found.stuck_offsets_q8)
        stuck = stuck[np.unique(np.linspace(0, len(stuck) - 1, _MOST_STUCK).round().astype(int))]
        edge = 0.5 if len(stuck) < 100 else 0
        colour = VERDICT_COLOURS["sticks"] if edge else INK
        axes.plot(stuck, 0 * stuck, "s", color=colour, mec=INK, mew=edge, markersize=4, label="stuck offset")
    if found.rests:
        states = _axis_orbit(plant, axis, min(limit, 4 * max(spring, damper, 4)), 0, MOST_TICKS)
        states = states[:, : np.flatnonzero(states.any(axis=0)).max(initial=0) + 2]
        axes.plot(*states, ".-", color=BLUE, linewidth=0.6, markersize=3, label="one release")
    axes.plot(0, 0, "+", color=INK, markersize=7, label="rest")
    across, up = np.abs(axes.dataLim.get_points()).max(axis=0)
    across, up = 1.1 * max(across, min(spring, limit) + 2), 1.1 * max(up, min(damper, 2 * limit) + 2)
    axes.set(xlim=(-across, across), ylim=(-up, up), xlabel="offset (Q8)", ylabel="velocity (Q8 a tick)")
    _draw_dead_zones(axes, zone)
    for side in (-limit, limit) if limit < across else ():
        axes.axvline(side, color=INK, linestyle="--", linewidth=0.8, label="clamp")


def _draw_coupled(axes: Axes, plant: Plant, search: CoupledSearch) -> None:
    """Seen along the axis on which they move least."""
    reach = np.sum([np.subtract(cycle.max_q8, cycle.min_q8) for cycle in search.cycles], axis=0)
    across, up = sorted(np.argsort(-reach, kind="stable")[:2])
    for cycle in search.cycles:
        states = _orbit(plant, cycle.start_offset_q8, cycle.start_velocity_q8, cycle.period_ticks)
        axes.plot(*states[:, [across, up]].T, ".-", color=RED, linewidth=0.5, label="limit cycle")
    rim = words.clamp_q8(plant) * np.exp(1j * np.linspace(0, 2 * np.pi, 121))
    axes.plot(rim.real, rim.imag, color=INK, linestyle="--", linewidth=0.8, label="clamp")
    axes.set(xlabel=f"{'xyz'[across]} offset (Q8)", ylabel=f"{'xyz'[up]} offset (Q8)", aspect="equal")
    axes.set_title(f"several axes at once:\n{search.cycling_starts:,} of {search.starts:,} starts never rest")


def _notes(result: Deadzone, search: CoupledSearch, groups: list[list[str]]) -> list[str]:
    notes = [f"{words.coefficients(result.plant)}. 1 Q8 is {words.mm_per_q8(result.plant):.3g} mm."]
    for group in groups:
        found, name = result.axes[group[0]], ", ".join(group)
        cycles, stuck = found.cycles[:MOST_CYCLES], min(len(found.stuck_offsets_q8), _MOST_STUCK)
        parts = [f"the {len(cycles)} widest cycles"] * (len(cycles) < found.cycle_count)
        parts += [f"{stuck:,} of the stuck offsets"] * (stuck < found.stuck_count)
        if any(cycle.period_ticks > MOST_TICKS for cycle in cycles):
            parts.append(f"{MOST_TICKS:,} ticks of a longer cycle")
        if parts:
            notes.append(f"On {name}, only {' and '.join(parts)} are drawn.")
        if not found.complete:
            notes.append(f"The search on {name} was cut short, so there may be endings that are not drawn.")
    if search.cycles:
        notes.append(f"Of the endings on several axes, the first {len(search.cycles)} found are drawn.")
    if search.unsettled_starts:
        notes.append(
            f"On several axes at once, {search.unsettled_starts:,} of {search.starts:,} starts had not ended."
        )
    elif not search.cycles:
        notes.append(
            f"On several axes at once, {search.starts:,} starts found no further cycle. That is no proof."
        )
    return notes + warning_notes(result.warnings)


def draw_plant(result: Deadzone) -> Figure:
    if result.coupled is None:
        return matched.draw_sleep(result)
    groups = distinct_axes(result.plant)
    count = len(groups) + bool(result.coupled.cycles)
    rows, columns = (2, 2) if count == 4 else (1, count)
    title = f"Dead zone of {plain(result.plant.name)}: {result.verdict}"
    figure = new_figure(
        title, 7.5 if rows == 2 else 4.2 if count == 3 else 4.8, _notes(result, result.coupled, groups)
    )
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes, group in zip(panels, groups, strict=False):
        found = result.axes[group[0]]
        _draw_portrait(axes, result.plant, group[0], found)
        axes.set_title(
            f"{', '.join(group)}: {ending_of(found)}".replace(" and ", "\nand " if count > 2 else " and ")
        )
    if result.coupled.cycles:
        _draw_coupled(panels[-1], result.plant, result.coupled)
    for axes in panels:
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(
                MaxNLocator(4 if columns == 3 else 6, integer=True, symmetric=True, steps=[1, 2, 5, 10])
            )
    legend_beside(figure)
    return figure


def draw_signal(result: SignalDeadzone) -> Figure:
    time_s, values = result.samples.time_s, result.samples.values
    judged = (time_s >= result.from_s) & (time_s <= result.to_s)
    notes = [
        f"Its end is {result.offset:.3g} from rest, with an amplitude of {result.amplitude:.3g} and noise of "
        f"{result.noise_rms:.3g} RMS. The tolerance is {result.tolerance:.3g}.",
        "This is evidence about one motion, not a proof.",
        *span_notes(span_for(len(time_s)), "samples"),
        *warning_notes(result.warnings),
    ]
    figure = new_figure(f"The end of {plain(result.signal.name, 60)}: {result.verdict}", 5.5, notes)
    whole, end = figure.subplots(2, 1)
    draw_envelope(whole, envelope(time_s, values), INK, "signal")
    whole.axvspan(result.from_s, result.to_s, color=PALE, alpha=0.6, linewidth=0, zorder=0.6, label="judged")
    draw_envelope(end, envelope(time_s[judged], values[judged]), INK, "signal")
    end.set_title(f"the part judged: {result.motion}")
    band = (result.rest - result.tolerance, result.rest + result.tolerance)
    end.axhspan(*band, color=SKY, alpha=0.35, label="tolerance")
    end.axhline(result.rest, color=BLUE, linewidth=0.8, label="rest")
    end.use_sticky_edges = False
    for axes in (whole, end):
        axes.set(xlabel="time (s)", ylabel=f"{plain(result.signal.column, 24)}\n(the signal's unit)")
        legend_above(axes)
    return figure
