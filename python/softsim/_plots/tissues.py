"""Each tissue's offset over a run, and its shape where that is greatest."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from numpy.typing import NDArray

from softsim._plots.envelope import draw_envelope, envelope
from softsim._plots.figure import AXIS_COLOURS, GREY, INK, PALE, plain
from softsim._results import Reals
from softsim._run import Run

MOST_TISSUES = 4


def _shown(run: Run) -> list[int]:
    found = run.findings["tissues"]
    return sorted(sorted(range(len(found)), key=lambda index: -found[index]["peak_offset_m"])[:MOST_TISSUES])


def height_inches(run: Run) -> float:
    return 2.1 * len(_shown(run))


def notes_of(run: Run) -> list[str]:
    count = len(run.findings["tissues"])
    return [
        "A tissue's offset is that of its centre of mass from where it would be if it were rigid, in world "
        "axes. Its mesh is drawn over its shape at rest, in its tracker's axes."
    ] + [f"{MOST_TISSUES} of {count} tissues: those that move furthest."] * (count > MOST_TISSUES)


def _in_tracker_frame(places_m: Reals, homes_m: Reals, is_pinned: NDArray[np.bool_]) -> Reals:
    """The pinned vertices give the tracker's pose, by Kabsch's method."""
    here, there = places_m[is_pinned].mean(axis=0), homes_m[is_pinned].mean(axis=0)
    left, _, right = np.linalg.svd((places_m[is_pinned] - here).T @ (homes_m[is_pinned] - there))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return np.asarray((places_m - here) @ left @ right + there)


def _draw_mesh(axes: Axes, run: Run, index: int, row: int) -> None:
    tissues = run.tissues
    own = tissues.vertices_of(str(tissues.name[index]))
    homes_m = tissues.home_m[own]
    places_m = run.read("tissues/position_m", slice(row, row + 1))[0, own]
    places_m = _in_tracker_frame(places_m, homes_m, tissues.mass_kg[own] == 0)
    scene = run.scene["tissues"][index]
    outward = "xyz".index(scene["facing"][1])
    moved = np.abs(places_m - homes_m).sum(axis=0)
    view = [outward, max((axis for axis in range(3) if axis != outward), key=lambda axis: moved[axis])]
    view = view[::-1] if outward == 1 else view
    grid = np.arange(len(homes_m)).reshape([count + 1 for count in scene["cells"][::-1]])
    lines = list(
        itertools.chain(*(np.moveaxis(grid, axis, 2).reshape(-1, grid.shape[axis]) for axis in range(3)))
    )
    for points_m, colour in ((homes_m, PALE), (places_m, INK)):
        paths = [1000 * points_m[line][:, view] for line in lines]
        axes.add_collection(LineCollection(paths, colors=colour, linewidths=0.6))
    axes.autoscale()
    axes.set(xlabel=f"{'xyz'[view[0]]} (mm)", ylabel=f"{'xyz'[view[1]]} (mm)")
    axes.set_title(f"at {run.time[row]:.2f} s", loc="right", fontsize=8.5, color=GREY)
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(False)


def draw_tissues(figure: Figure, place: SubplotSpec, run: Run) -> None:
    shown, offsets_m = _shown(run), run.tissues.offset_m
    panels = place.subgridspec(len(shown), 2, width_ratios=[3, 1]).subplots(squeeze=False)
    for (curves, mesh), index in zip(panels, shown, strict=True):
        found = run.findings["tissues"][index]
        for axis, (name, colour) in enumerate(AXIS_COLOURS.items()):
            draw_envelope(curves, envelope(run.time, 1000 * offsets_m[:, index, axis]), colour, name, 0.7)
        figures = f"peak {1000 * found['peak_offset_m']:,.2f} mm; volume within {found['volume_error']:.2%}"
        curves.set(title=plain(found["name"]), xlabel="time (s)", ylabel="offset (mm)")
        curves.set_title(figures, loc="right", fontsize=8.5, color=GREY)
        _draw_mesh(mesh, run, index, int(np.linalg.norm(offsets_m[:, index], axis=1).argmax()))
