"""Each part's detail level over a run, and the pop at each change."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from softsim._bulk import LevelSummary
from softsim._plots.figure import BLUE, GREY, ORANGE, PALE, RED, SKY, plain
from softsim._results import counted

MOST_PARTS = 12
LEVEL_COLOURS = {"fine": BLUE, "reduced": SKY, "coarse": SKY, "spring": ORANGE}
LEVEL_COLOURS |= {"collapsed": GREY, "rigid": PALE}


def height_inches(found: LevelSummary) -> float:
    return 1.7 + 0.22 * min(len(found.parts), MOST_PARTS)


def notes_of(found: LevelSummary) -> list[str]:
    notes = [f"The levels are of the first {MOST_PARTS} parts."] * (len(found.parts) > MOST_PARTS)
    if len(found.changes) < found.change_count:
        notes.append(f"Levels are drawn up to change {len(found.changes):,} of {found.change_count:,}.")
    return notes


def _draw_spells(axes: Axes, found: LevelSummary, end_s: float) -> None:
    names = [part.name for part in found.parts[:MOST_PARTS]]
    known_s = end_s if len(found.changes) == found.change_count else found.changes[-1].time_s
    for row, name in enumerate(names):
        own = [change for change in found.changes if change.part == name]
        edges_s = [0, *(change.time_s for change in own), known_s]
        spells: dict[str, list[tuple[float, float]]] = {}
        for at, level in enumerate(["fine", *(change.to_level for change in own)]):
            spells.setdefault(level, []).append((edges_s[at], edges_s[at + 1] - edges_s[at]))
        for level, spans in spells.items():
            axes.broken_barh(spans, (row - 0.4, 0.8), facecolor=LEVEL_COLOURS[level], label=level)
    axes.set_yticks(range(len(names)), [plain(name, 14) for name in names])
    axes.set(title="Levels", ylim=(len(names) - 0.5, -0.5), xlim=(0, end_s))
    axes.grid(False)


def draw_levels(figure: Figure, place: SubplotSpec, found: LevelSummary, end_s: float) -> None:
    heights = [0.22 * min(len(found.parts), MOST_PARTS) + 0.1, 0.9]
    spells, pops = place.subgridspec(2, 1, height_ratios=heights).subplots(sharex=True, squeeze=False).flat
    _draw_spells(spells, found, end_s)
    seen = [change for change in found.changes if change.tick > 0]
    times_s, pops_mm = [change.time_s for change in seen], [1000 * change.pop_m for change in seen]
    pops.vlines(times_s, 0, pops_mm, color=RED, linewidth=0.8)
    pops.plot(times_s, pops_mm, "o", color=RED, markersize=3, clip_on=False, in_layout=False)
    pops.set(xlabel="time (s)", ylabel="pop (mm)", ylim=(0, 1.1 * max([*pops_mm, 0.1])))
    figures = f"{counted(found.change_count, 'change')}; the greatest pop is {1000 * found.pop_m:,.2f} mm"
    pops.set_title(figures, loc="right", fontsize=8.5, color=GREY)
