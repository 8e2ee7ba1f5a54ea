"""Each point's offset from its anchor over a run, against its clamp, and then the scene's other parts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from softsim._bulk import LevelSummary
from softsim._plots import chains, levels, particles, tissues, vr, words
from softsim._plots.envelope import Envelope, draw_envelope, offset_envelope, rows_of, span_for, span_notes
from softsim._plots.figure import (
    AXIS_COLOURS,
    GREY,
    INK,
    RED,
    legend_beside,
    new_figure,
    plain,
    warning_notes,
)
from softsim._results import Plant, Summary, from_json
from softsim._run import Run

MOST_POINTS = 8
_PARTS = AXIS_COLOURS | {"length": GREY}


class _Part(NamedTuple):
    """The panels of one kind of part. `title` is the figure's, if it has no others."""

    noun: str
    title: str
    height_inches: float
    draw: Callable[[Figure, SubplotSpec, Run], None]
    notes: Sequence[str] = ()


def liveliest(run: Run, most: int, among: Sequence[int] | None = None) -> list[int]:
    """The points that are longest on the clamp, and then those that move furthest, in the scene's order."""
    summary = run.findings["summary"]
    ranked = sorted(
        range(len(summary)) if among is None else among,
        key=lambda point: (-summary[point]["clamp_share"], -summary[point]["peak_offset_m"]),
    )
    return sorted(ranked[:most])


def plant_of(run: Run, point: int) -> Plant:
    return from_json(Plant, run.findings["plants"][run.findings["summary"][point]["plant"]]["plant"])


def _draw_point(
    panels: Sequence[Axes],
    curves: Sequence[Envelope],
    summary: Summary,
    clamp_mm: float | None,
    is_thinned: bool,
) -> None:
    """x, y, z and the length, on one scale."""
    peak_mm = 1000 * summary.peak_offset_m
    # A clamp far beyond the motion would flatten it.
    is_near = clamp_mm is not None and (clamp_mm <= 5 * peak_mm or peak_mm == 0)
    shown_mm = (clamp_mm or 0) * is_near
    reach = 1.1 * max(peak_mm, shown_mm) or 1
    for axes, curve, (name, colour) in zip(panels, curves, _PARTS.items(), strict=True):
        draw_envelope(axes, curve, colour, name)
        axes.set_ylim(-0.03 * reach if name == "length" else -reach, reach)
        axes.tick_params(labelleft=name in ("x", "length"))
        for side in ((1,) if name == "length" else (1, -1)) if is_near else ():
            label = "clamp" if name == "length" else None
            axes.axhline(side * shown_mm, color=RED, linestyle="--", linewidth=0.9, label=label)
    if is_thinned:
        panels[-1].axhline(peak_mm, color=INK, linestyle=":", linewidth=0.9, label="true peak")
    where = f"on it for {words.share(summary.clamp_share)} of ticks" if is_near else "off the scale"
    figures = f"peak {peak_mm:.4g} mm; " + (
        "no clamp" if clamp_mm is None else f"clamp {clamp_mm:.4g} mm, {where}"
    )
    panels[-1].set_title(figures, loc="right", fontsize=8.5, color=GREY)
    panels[0].set(title=plain(summary.name), ylabel="offset (mm)")


def _draw_points(figure: Figure, place: SubplotSpec, run: Run, points: Sequence[int]) -> None:
    offsets = offset_envelope(run, points)
    grid = place.subgridspec(len(points), 4, width_ratios=[1, 1, 1, 1.5])
    panels = grid.subplots(sharex=True, squeeze=False)
    for row, point in enumerate(points):
        curves = [
            offsets._replace(least=1000 * offsets.least[:, row, part], most=1000 * offsets.most[:, row, part])
            for part in range(4)
        ]
        summary = from_json(Summary, run.findings["summary"][point])
        is_thinned = run.findings["every"] > 1
        _draw_point(panels[row], curves, summary, words.clamp_mm(plant_of(run, point)), is_thinned)
    for axes in panels[-1]:
        axes.set_xlabel("time (s)")
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))


def _thinning_notes(run: Run) -> list[str]:
    every, span = run.findings["every"], span_for(rows_of(run))
    if every == 1:
        return span_notes(span, "ticks")
    return [
        f"The run keeps one tick in {every:,}, so the curves miss peaks, and can show a false "
        "frequency. The figures above them are of every tick.",
        *(note.replace(", so no peak is lost", "") for note in span_notes(span, "stored ticks")),
    ]


def _vr_part(run: Run) -> _Part:
    title = "Lag and force" if run.vr and run.vr.steered else "Motion and contacts"
    return _Part("VR body", title, vr.height_inches(run), vr.draw_bodies, vr.notes_of(run))


def _levels_part(run: Run) -> _Part:
    found = from_json(LevelSummary, run.findings["detail"])

    def draw_levels(figure: Figure, place: SubplotSpec, run: Run) -> None:
        levels.draw_levels(figure, place, found, run.findings["duration_s"])

    return _Part("levels", "Detail levels", levels.height_inches(found), draw_levels, levels.notes_of(found))


# By their keys in a run's findings.
_OTHERS: dict[str, Callable[[Run], _Part]] = {
    "vr": _vr_part,
    "rig": lambda run: _Part(
        "chains", "Swing and clipping", chains.height_inches(run), chains.draw_chains, chains.notes_of(run)
    ),
    "particles": lambda run: _Part(
        "particles", "Particles", particles.HEIGHT_INCHES, particles.draw_particles, particles.notes_of(run)
    ),
    "tissues": lambda run: _Part(
        "tissue", "Tissue", tissues.height_inches(run), tissues.draw_tissues, tissues.notes_of(run)
    ),
    "detail": _levels_part,
}


def draw(run: Run, among: Sequence[int] | None = None, only: str | None = None) -> Figure:
    """Of every part. Or of the points whose indices are in `among`, or `only` of one key of the findings."""
    found = run.findings
    total = 0 if only else len(found["summary"] if among is None else among)
    points = liveliest(run, MOST_POINTS, among) if total else []
    notes = _thinning_notes(run)
    if len(points) < total:
        notes.append(
            f"{len(points)} of {total:,} points: those longest on the clamp, then those that move furthest."
        )
    parts = []
    if points:
        draw_points = partial(_draw_points, points=points)
        parts.append(_Part("points", "Offset from the anchor", 1.2 * len(points), draw_points))
    for key, part_of in _OTHERS.items():
        if key in found and among is None and only in (None, key):
            parts.append(part_of(run))
            notes += parts[-1].notes
    source = found["source"]
    on = f"{plain(source['name'], 40)}{' (synthetic)' * source['synthetic']}" if source else "still anchors"
    *firsts, last = (part.noun for part in parts)
    subject = f"{', '.join(firsts)} and {last}" if firsts else parts[0].title
    title = f"{subject[0].upper()}{subject[1:]}: {plain(found['scene'], 24)} on {on}"
    heights = [part.height_inches for part in parts]
    figure = new_figure(title, 1.3 + sum(heights), notes + warning_notes(run.warnings))
    places = figure.add_gridspec(len(parts), 1, height_ratios=heights)
    for row, part in enumerate(parts):
        part.draw(figure, places[row], run)
    legend_beside(figure)
    return figure
