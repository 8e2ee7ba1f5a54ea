"""One metric of a sweep, in as many panels as its dimensions need."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import xarray
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim import _core
from softsim._arguments import Path
from softsim._errors import InputError
from softsim._plots import figure as shared
from softsim._plots.figure import plain
from softsim._plots.sweep_marks import MOST_LINES, Shades, draw_curves, draw_dots, draw_map, text_of
from softsim._results import counted

_MOST_PANELS = 12
_NOT_METRICS = ("error", "warning", "done", "final_hash")


@dataclass(frozen=True)
class _Layout:
    """`inner` are the dimensions in a panel. There is one for each of `against`, at each of `outer`."""

    kind: str
    inner: list[Hashable]
    outer: list[Hashable]
    against: list[list[Hashable]]


def _layout_of(values: xarray.DataArray, is_number: bool) -> _Layout:
    drawn = [name for name, each in values.coords.items() if each.dims == ("sample",) and name != "sample"]
    longest = sorted(
        values.dims, key=lambda name: (values[name].dtype.kind not in "if", -values.sizes[name])
    )[:2]
    inner: list[Hashable]
    if drawn and is_number and len(drawn) != 2:
        kind, inner, against = "curves", ["sample"], [[name] for name in drawn]
    elif drawn:
        kind, inner, against = "dots", ["sample"], [drawn]
    elif not longest:
        kind, inner, against = "words", [], [[]]
    elif is_number and (len(longest) == 1 or values.sizes[longest[1]] <= MOST_LINES):
        kind, inner, against = "curves", longest, [longest]
    else:
        inner = [name for name in values.dims if name in longest]
        kind, against = "map", [inner]
    return _Layout(kind, inner, [name for name in values.dims if name not in inner], against)


def _notes(
    sweep: xarray.Dataset, values: xarray.DataArray, is_valid: xarray.DataArray, layout: _Layout
) -> list[str]:
    fixed = [f"{name} {each.item()}" for name, each in values.coords.items() if each.ndim == 0]
    notes = [f"With {', '.join(fixed)}."] if fixed else []
    if not is_valid.all():
        notes.append(f"{counted(int((~is_valid).sum()), 'cell')} failed, not done or masked.")
    if "warning" in sweep and (warned := (sweep.warning.astype(bool) & is_valid).values).any():
        first = sweep.warning.values[warned][0]
        notes.append(f"{counted(int(warned.sum()), 'cell')} with a warning, such as: {first}")
    if layout.kind == "curves" and np.isposinf(values).any():
        notes.append("A triangle at the top did not come to rest.")
    if unseen := layout.against[0][2:]:
        notes.append(f"Drawn at random too, and not shown: {', '.join(map(str, unseen))}.")
    return notes + shared.warning_notes(sweep.attrs.get("warnings", "").splitlines())


def _chosen(sweep: xarray.Dataset, metric: str | None) -> xarray.DataArray:
    names = [str(name) for name in sweep.data_vars if name not in _NOT_METRICS]
    name = metric or next(iter(names), "")
    if name not in names:
        raise InputError(f"metric: there is no {name!r} to draw. {_core.suggest(name, names)}")
    return sweep[name].squeeze()


def _draw(sweep: xarray.Dataset, metric: xarray.DataArray) -> Figure:
    is_valid = xarray.DataArray(True)
    if "error" in sweep:
        is_valid = (~sweep.error.astype(bool) & (sweep.get("done", True) == 1)).squeeze()
    shades = Shades(metric, is_valid)
    values = shades.values
    layout = _layout_of(values, metric.dtype.kind == "f")
    sizes = [values.sizes[name] for name in layout.outer]
    count = math.prod(sizes) * len(layout.against)
    notes = _notes(sweep, values, is_valid, layout)
    if count > _MOST_PANELS:
        notes.insert(
            0, f"These are the first {_MOST_PANELS} of {count:,} panels. In Python, sel() picks others."
        )
        count = _MOST_PANELS

    is_fine = layout.kind == "map" and values.sizes[layout.inner[0]] > 1000  # It needs the whole width.
    columns = 1 if is_fine and count <= 3 else min(count, 2 if count == 4 else 3)
    rows = math.ceil(count / columns)
    title = f"{plain(sweep.attrs.get('probe', 'sweep'))}: {plain(str(metric.name), 40)}"
    height_inches = 5 if count == 1 else 0.8 + 2.7 * rows
    figure = shared.new_figure(title, height_inches, notes)
    panels: list[Axes] = []
    for indices, against in itertools.islice(itertools.product(np.ndindex(*sizes), layout.against), count):
        first = panels[0] if panels and layout.kind == "curves" else None
        panels.append(axes := figure.add_subplot(rows, columns, len(panels) + 1, sharey=first))
        part = values.isel(dict(zip(layout.outer, indices, strict=True))).transpose(*layout.inner)
        axes.set_title("\n".join(f"{plain(str(name))} {text_of(part[name].item())}" for name in layout.outer))
        if np.isnan(part.values).all():
            shared.say(axes, "no value")
        elif layout.kind == "words":
            shared.say(axes, text_of(metric.item()))
        elif layout.kind == "curves":
            draw_curves(axes, part, part[against[0]])
        elif layout.kind == "dots":
            draw_dots(axes, part, against, shades)
        else:
            draw_map(axes, part, shades)
        for which, scale in (("x", axes.get_xscale()), ("y", axes.get_yscale())):
            if scale == "log":
                shared.log_scale(axes, which)
    if layout.kind in ("dots", "map"):
        shades.explain(figure, panels)
    elif len(layout.inner) > 1:
        shared.legend_beside(figure)
    return figure


def draw_sweep(sweep: xarray.Dataset, path: Path | None, metric: str | None) -> Figure:
    if path is not None:
        shared.format_of(path)
    with shared.style():
        return shared.finish(_draw(sweep, _chosen(sweep, metric)), path)
