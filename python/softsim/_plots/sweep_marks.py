"""One panel of a sweep's plot: a map, curves or dots."""

import math
from collections import Counter
from collections.abc import Hashable
from typing import Any

import matplotlib
import numpy as np
import xarray
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from softsim._plots import figure as shared
from softsim._plots.figure import plain
from softsim._results import Reals

MOST_LINES = 7
_COLOURS = (shared.BLUE, shared.ORANGE, shared.GREEN, shared.PURPLE, shared.YELLOW, shared.SKY, shared.RED)
_KNOWN_COLOURS = shared.VERDICT_COLOURS | {"True": shared.SKY, "False": shared.RED, "ok": shared.SKY}


def _label(values: xarray.DataArray) -> str:
    units = values.attrs.get("units", "1")
    return plain(str(values.name), 40) + ("" if units == "1" else f" ({plain(units)})")


def text_of(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else plain(str(value))


class Shades:
    """A metric as numbers to draw, and the colours that they stand for. What has no value is NaN."""

    def __init__(self, metric: xarray.DataArray, is_valid: xarray.DataArray) -> None:
        self.classes: list[tuple[str, str]] = []  # Each label, and its colour.
        self.norm: Normalize
        self.colours: Colormap
        if metric.dtype.kind == "f":
            self.values = metric.where(is_valid)
            finite = self.values.values[np.isfinite(self.values.values)]
            low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
            self.norm = LogNorm(low, high) if low > 0 and high > 50 * low else Normalize(low, high)
            self.colours = matplotlib.colormaps["viridis"].with_extremes(over=shared.RED)
        else:
            self._classify(metric, is_valid)
        self.colours = self.colours.with_extremes(bad=shared.PALE)

    def _classify(self, metric: xarray.DataArray, is_valid: xarray.DataArray) -> None:
        valid = is_valid.broadcast_like(metric).transpose(*metric.dims).values
        counts = Counter(metric.values[valid].tolist()).most_common()
        codes = np.where(valid, MOST_LINES - 1, np.nan)
        spare = [
            each for each in _COLOURS if each not in {_KNOWN_COLOURS.get(str(text)) for text, _ in counts}
        ]
        for code, (text, count) in enumerate(counts[: MOST_LINES - 1]):
            codes[valid & (metric.values == text)] = code
            colour = _KNOWN_COLOURS.get(str(text)) or spare.pop(0)
            self.classes.append((f"{text_of(text) or 'none'}: {count:,}", colour))
        if others := counts[MOST_LINES - 1 :]:
            self.classes.append(
                (f"{len(others):,} others: {sum(count for _, count in others):,}", shared.GREY)
            )
        self.values = metric.copy(data=codes)
        self.norm = Normalize(-0.5, max(1, len(self.classes)) - 0.5)
        self.colours = ListedColormap([colour for _, colour in self.classes] or [shared.PALE])

    def paint(self, values: Reals) -> NDArray[np.floating[Any]]:
        colours = ScalarMappable(self.norm, self.colours).to_rgba(np.ma.masked_invalid(values))
        colours[np.isposinf(values)] = self.colours.get_over()
        return np.asarray(colours)

    def explain(self, figure: Figure, panels: list[Axes]) -> None:
        values = self.values.values
        entries = list(self.classes)
        if not self.classes and np.isfinite(values).any():
            bar = figure.colorbar(
                ScalarMappable(self.norm, self.colours), ax=panels, label=_label(self.values)
            )
            if isinstance(self.norm, LogNorm):
                shared.log_scale(bar.ax, "y")
        for what, where, colour in (
            ("not at rest", np.isposinf(values), shared.RED),
            ("no value", np.isnan(values), shared.PALE),
        ):
            if where.any():
                entries.append((f"{what}: {where.sum():,}", colour))
        if entries:
            handles = [Patch(color=colour, label=label) for label, colour in entries]
            figure.legend(handles=handles, loc="outside right center")


def _is_geometric(values: NDArray[Any]) -> bool:
    """Whether they are spread more evenly on a log scale."""
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    return bool(low > 0 and high > 10 * low and middle < (low + high) / 4)


def _is_even(values: NDArray[Any]) -> bool:
    """Whether a cell of a map can reach half way to its neighbours, on the scale that they would get."""
    gaps = np.diff(np.sort(np.log(values) if _is_geometric(values) else values))
    return len(gaps) == 0 or bool(gaps.max() <= 2 * gaps.min())


def _places(axes: Axes, which: str, along: xarray.DataArray, has_cells: bool = False) -> Reals:
    """Where each value goes on the axis "x" or "y", which this labels."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_label_text(_label(along))
    values = along.values
    if values.dtype.kind not in "if" or not np.isfinite(values).all() or (has_cells and not _is_even(values)):
        names = list(dict.fromkeys((np.sort(values) if values.dtype.kind in "if" else values).tolist()))
        step = math.ceil(len(names) / 24)
        slant = {"rotation": 25, "ha": "right"} if which == "x" and len(names) > 2 else {}
        axis.set_ticks(range(0, len(names), step), [text_of(name) for name in names[::step]], **slant)  # type: ignore[arg-type]
        index = {name: place for place, name in enumerate(names)}
        return np.array([index.get(value, np.nan) for value in values.tolist()], float)
    if _is_geometric(values):
        axes.set(**{f"{which}scale": "log"})
    elif values.dtype.kind == "i":
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return values.astype(float)


def _edges(places: Reals, is_log: bool) -> Reals:
    middles = np.log(places) if is_log else places
    gaps = np.diff(middles) if len(middles) > 1 else np.ones(1)
    edges = np.concatenate(
        [middles[:1] - gaps[0] / 2, middles[1:] - np.diff(middles) / 2, middles[-1:] + gaps[-1] / 2]
    )
    return np.exp(edges) if is_log else edges


def draw_map(axes: Axes, values: xarray.DataArray, shades: Shades) -> None:
    if values.ndim == 1:
        values = values.expand_dims({"": [""]}, 1)
    x, y = (
        _places(axes, which, values[name], has_cells=True)
        for which, name in zip("xy", values.dims, strict=True)
    )
    across, up = np.argsort(x), np.argsort(y)
    xs, ys = _edges(x[across], axes.get_xscale() == "log"), _edges(y[up], axes.get_yscale() == "log")
    colours = shades.paint(values.values[across][:, up].T)
    if values.size > 250_000 and all(np.allclose(np.diff(each), each[1] - each[0]) for each in (xs, ys)):
        # A pixel then blends its cells. A mesh would show one of them, and be slow.
        extent = (xs[0], xs[-1], ys[0], ys[-1])
        axes.imshow(colours, origin="lower", extent=extent, aspect="auto", interpolation_stage="rgba")
    else:
        axes.pcolormesh(xs, ys, colours, rasterized=values.size > 2500)
    axes.grid(False)
    axes.yaxis.set_visible(bool(values.dims[1]))


def draw_curves(axes: Axes, values: xarray.DataArray, along: xarray.DataArray) -> None:
    """One for each value of the second dimension, if there is one. An infinite value is marked at the top."""
    x = _places(axes, "x", along)
    order = np.argsort(x, kind="stable")
    x = x[order]
    joins = along.name in values.dims and along.dtype.kind in "if"
    names = (
        [f"{plain(str(values.dims[1]))} {text_of(each)}" for each in values[values.dims[1]].values.tolist()]
        if values.ndim > 1
        else [None]
    )
    dots: dict[str, Any] = {
        "marker": "o",
        "markersize": 4 if len(x) < 200 else 1.5,
        "rasterized": len(x) > 2500,
    }
    for y, name, colour in zip(values.values.reshape(len(x), -1)[order].T, names, _COLOURS, strict=False):
        axes.plot(x, y, color=colour, label=name, linestyle="-" if joins else "", **dots)
        if (tops := x[np.isposinf(y)]).size:
            axes.plot(
                tops,
                np.ones(len(tops)),
                "^",
                color=colour,
                markersize=4,
                clip_on=False,
                transform=axes.get_xaxis_transform(),
            )
    axes.set_ylabel(_label(values))


def draw_dots(axes: Axes, values: xarray.DataArray, drawn: list[Hashable], shades: Shades) -> None:
    x, y = (_places(axes, which, values[name]) for which, name in zip("xy", [*drawn, "sample"], strict=False))
    size = float(np.clip(20000 / len(x), 1, 25))
    axes.scatter(x, y, size, shades.paint(values.values), linewidths=0, rasterized=len(x) > 2500)
