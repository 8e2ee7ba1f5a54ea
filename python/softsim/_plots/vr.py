"""Each body of a VR body over a run: its lag or its height, the force on it, and what befell it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from softsim._plots import vr_spread, words
from softsim._plots.depths import envelope_of
from softsim._plots.envelope import Envelope, draw_envelope
from softsim._plots.figure import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, plain, say
from softsim._plots.vr_rows import LEAST_LAG_M, event_times_s, found_of, lags_m, sizes
from softsim._results import Reals, counted
from softsim._run import Run
from softsim._vr import BodySummary, SteeredSummary

MOST_BODIES = 8
_MARK_SPANS = 500

# By label: how the kind of event starts, its marker and colour, its panel, and its height there.
_MARKS = {
    "grab": ("grab", "^", GREEN, 0, 0.85),
    "release": ("release", "v", GREEN, 0, 0.85),
    "missed grab": ("miss", "o", ORANGE, 0, 0.85),
    "broken grip": ("break_", "X", RED, 0, 0.95),
    "snap": ("snap", "*", INK, 0, 0.95),
    "contact": ("contact_begin", "|", INK, 1, 0.95),
    "touch": ("touch_begin", "|", PURPLE, 1, 0.85),
}
_HEADROOM = 1.3  # For the marks.


def bodies_shown(run: Run, most: int = MOST_BODIES) -> list[int]:
    """The hands and the torso, and then the props and pads that are hit hardest."""
    bodies = found_of(run).bodies
    steered = [index for index, each in enumerate(bodies) if isinstance(each, SteeredSummary)]
    others = sorted(
        (index for index in range(len(bodies)) if index not in steered),
        key=lambda index: -bodies[index].peak_contact_force_n,
    )
    return steered + sorted(others[: most - len(steered)])


def _heights(run: Run) -> list[float]:
    return [0.95] * len(bodies_shown(run)) + [1.5] * bool(found_of(run).steered)


def height_inches(run: Run) -> float:
    return sum(height + 0.4 for height in _heights(run))


def notes_of(run: Run) -> list[str]:
    count, notes = len(found_of(run).bodies), []
    if count > MOST_BODIES:
        notes.append(f"{MOST_BODIES} of {count:,} bodies: any hands and torso, then those hit hardest.")
    if found_of(run).event_counts["contact_begin"]:
        notes.append(
            "A contact force is a tick's net impulse over its length, so an impact's depends on the rate."
        )
    return notes


def _values(run: Run, rows: range, shown: Sequence[int]) -> Reals:
    """(row, body, 4): the lag in mm or a prop's height, the steering and contact forces, and the speed."""
    some = slice(rows.start, rows.stop)
    values = np.zeros((len(rows), len(found_of(run).bodies), 4))
    values[:, :, 0] = run.read("vr/position_m", some)[:, :, 1]
    if chasers := [index for index, each in enumerate(found_of(run).bodies) if each.role != "prop"]:
        values[:, chasers, 0] = 1000 * lags_m(run, rows)
        values[:, chasers, 1] = sizes(run, "force_n", rows)
    values[:, :, 2] = sizes(run, "contact_force_n", rows)
    values[:, :, 3] = sizes(run, "velocity_m_s", rows)
    return values[:, list(shown)]


def _figures(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="right", fontsize=8.5, color=GREY)


def _draw_limit(axes: Axes, limit: float, peak: float, least: float, label: str, style: Any) -> bool:
    """Sets the scale. A limit far beyond the curve would flatten it, so that is left out."""
    is_near = limit <= 5 * peak or peak < least
    if is_near:
        axes.axhline(limit, color=RED, linestyle=style, linewidth=0.9, label=label)
    top = max(peak, limit * is_near, least)
    axes.set_ylim(-0.03 * top, _HEADROOM * top)
    return is_near


def _draw_steered(lag: Axes, force: Axes, curves: Sequence[Envelope], body: SteeredSummary) -> None:
    peak_mm, ghost_mm = 1000 * body.peak_lag_m, 1000 * body.ghost_m
    draw_envelope(lag, curves[0], BLUE, "lag")
    if body.peak_lag_time_s is not None and body.peak_lag_m >= LEAST_LAG_M:
        lag.plot(body.peak_lag_time_s, peak_mm, ".", color=INK, markersize=5, label="peak lag")
    _draw_limit(lag, ghost_mm, peak_mm, 1000 * LEAST_LAG_M, "ghost above", "--")
    lag.set_ylabel("lag (mm)")
    ghost = f"ghost for {body.ghost_s:.3g} s" if body.ghost_s else f"never over {ghost_mm:.4g} mm"
    _figures(lag, f"peak {peak_mm:.1f} mm; {ghost}")

    draw_envelope(force, curves[1], ORANGE, "steering force")
    is_near = _draw_limit(force, body.force_n, body.peak_force_n, 1e-6, "budget", ":")
    force.set_ylabel("force (N)")
    where = f"at it for {words.share(body.force_budget_share)} of ticks" if is_near else "off the scale"
    _figures(force, f"budget {body.force_n:.4g} N, {where}")


def _draw_passive(place: Axes, force: Axes, curves: Sequence[Envelope], body: BodySummary) -> None:
    """A prop or a pad. A prop that nothing meets has its speed instead."""
    is_pad = body.peak_offset_m is not None
    draw_envelope(place, curves[0], SKY, "height or offset")
    low, high = float(curves[0].least.min()), float(curves[0].most.max())
    high = max(high, 1000 * (body.peak_offset_m or 0))
    reach = max(high - low, 0.01)
    place.set(
        ylabel="offset (mm)" if is_pad else "height (m)", ylim=(low - 0.03 * reach, low + _HEADROOM * reach)
    )
    _figures(place, f"pad, gives by {high:.1f} mm" if is_pad else f"prop of {body.mass_kg:g} kg")
    if body.peak_contact_force_n > 0:
        draw_envelope(force, curves[2], PURPLE, "contact force")
        top = body.peak_contact_force_n
        force.set(ylabel="contact (N)", ylim=(-0.03 * top, _HEADROOM * top))
        _figures(force, f"{counted(body.contacts, 'contact')}, peak {top:.4g} N")
    elif is_pad:
        say(force, "Nothing presses it")
    else:
        draw_envelope(force, curves[3], GREEN, "speed")
        top = max(float(curves[3].most.max()), 0.01)
        force.set(ylabel="speed (m/s)", ylim=(-0.03 * top, _HEADROOM * top))
        _figures(force, "nothing hits it")


def _draw_marks(panels: Sequence[Axes], run: Run, name: str, times_s: Reals) -> None:
    """Of marks that would fall on one another, the first is drawn."""
    events = run.vr_events
    is_own = (events.part == name) | (events.other == name)
    for label, (kind, marker, colour, column, height) in _MARKS.items():
        own_s, axes = times_s[is_own & np.char.startswith(events.kind, kind)], panels[column]
        if len(own_s) and axes.axison:
            spans = np.floor(own_s / run.findings["duration_s"] * _MARK_SPANS)
            own_s = own_s[np.unique(spans, return_index=True)[1]]
            axes.plot(
                own_s,
                np.full(len(own_s), height),
                marker,
                color=colour,
                markersize=5,
                label=label,
                transform=axes.get_xaxis_transform(),
            )


def draw_bodies(figure: Figure, place: SubplotSpec, run: Run) -> None:
    shown, heights, end_s = bodies_shown(run), _heights(run), run.findings["duration_s"]
    whole, times_s = envelope_of(run, lambda rows: _values(run, rows, shown)), event_times_s(run)
    grid = place.subgridspec(len(heights), 2, height_ratios=heights)
    for row, index in enumerate(shown):
        body = found_of(run).bodies[index]
        panels = [figure.add_subplot(grid[row, column]) for column in range(2)]
        curves = [
            whole._replace(least=whole.least[:, row, at], most=whole.most[:, row, at]) for at in range(4)
        ]
        if isinstance(body, SteeredSummary):
            _draw_steered(panels[0], panels[1], curves, body)
        else:
            _draw_passive(panels[0], panels[1], curves, body)
        _draw_marks(panels, run, body.name, times_s)
        panels[0].set_title(plain(body.name, 18))
        for axes in panels:
            axes.set(xlim=(-0.01 * end_s, 1.01 * end_s), xlabel="time (s)" * (row == len(shown) - 1))
    if found_of(run).steered:
        vr_spread.draw_lags(figure.add_subplot(grid[-1, 0], label="lags"), run)
        vr_spread.draw_steps(figure.add_subplot(grid[-1, 1], label="steps"), found_of(run).steered)
