"""Each point's offset from its anchor over a run, against its clamp, and then the chains."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from softsim._plots import chains, words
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


def _draw_points(place: SubplotSpec, run: Run, points: Sequence[int]) -> None:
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


def draw(run: Run, among: Sequence[int] | None = None) -> Figure:
    """Of every part. Or of the points whose indices are in `among`, and of the chains if that is empty."""
    found = run.findings
    total = len(found["summary"] if among is None else among)
    points = liveliest(run, MOST_POINTS, among)
    has_chains = "rig" in found and not among
    notes = _thinning_notes(run)
    if len(points) < total:
        notes.append(
            f"{len(points)} of {total:,} points: those longest on the clamp, then those that move furthest."
        )
    heights = {"Offset from the anchor": 1.2 * len(points)} if points else {}
    if has_chains:
        notes += chains.notes_of(run)
        heights["Swing and clipping"] = chains.height_inches(run)
    source = found["source"]
    on = f"{plain(source['name'], 40)}{' (synthetic)' * source['synthetic']}" if source else "still anchors"
    subject = "Points and chains" if len(heights) > 1 else next(iter(heights))
    title = f"{subject}: {plain(found['scene'], 24)} on {on}"
    figure = new_figure(title, 1.3 + sum(heights.values()), notes + warning_notes(run.warnings))
    places = figure.add_gridspec(len(heights), 1, height_ratios=list(heights.values()))
    if points:
        _draw_points(places[0], run, points)
    if has_chains:
        chains.draw_chains(figure, places[-1], run)
    legend_beside(figure)
    return figure
