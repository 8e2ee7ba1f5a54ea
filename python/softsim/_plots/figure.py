"""What every plot shares: its figure, its colours, users' text, and the way to a file."""

import contextlib
import functools
import io
import os
import textwrap
import threading
import unicodedata
from collections.abc import Iterator, Sequence

import matplotlib
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from softsim._arguments import Path, path_bytes
from softsim._errors import InputError
from softsim._output import write_atomically

# Okabe and Ito's palette, whose colours stay apart in each common kind of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
SKY, PURPLE, YELLOW = "#56b4e9", "#cc79a7", "#f0e442"
INK, GREY, PALE = "#222222", "#6b6b6b", "#d9d9d9"

AXIS_COLOURS = {"x": ORANGE, "y": BLUE, "z": GREEN}
VERDICT_COLOURS = {"rests": SKY, "cycles": RED, "sticks": YELLOW, "unproved": "#a6a6a6", "unstable": INK}
VERDICT_COLOURS |= {"bounces": "#7b3294"}
STATUS_COLOURS = {"passed": BLUE, "failed": RED, "waived": ORANGE, "error": INK}

WIDTH_INCHES = 9.0

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.08,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.2,
    "svg.hashsalt": "softsim",  # Without one, an SVG's ids are random.
}
_style_lock = threading.RLock()


@contextlib.contextmanager
def style() -> Iterator[None]:
    """softsim's settings in place of the user's, which are put back afterwards. Also a decorator."""
    with _style_lock, matplotlib.style.context(["default", _STYLE]):
        yield


class Plot(Figure):
    """A figure that pyplot does not hold, so it needs no display and is freed like any object."""

    def _repr_png_(self) -> bytes:
        """For a notebook in which pyplot has not set up matplotlib's own display."""
        return render(self, "png", dpi=100)

    def show(self, warn: bool = True) -> None:
        """Open the figure in a window, as `pyplot.show` does."""
        from matplotlib import pyplot  # It chooses a backend, so nothing else here may import it.

        pyplot.figure(FigureClass=lambda **_: self)  # type: ignore[arg-type]
        pyplot.show()


def new_figure(title: str, height_inches: float = 5.0, notes: Sequence[str] = ()) -> Figure:
    """An empty figure that lays itself out. Make it and draw on it within `style()`.

    Users' text in `title` must have been through `plain`. `notes` are small print under the plot, as they
    are: they are wrapped and made plain here, and their height is added to the figure's.
    """
    lines = [plain(line, None) for note in notes for line in textwrap.wrap(note, 140, max_lines=3)]
    figure = Plot(figsize=(WIDTH_INCHES, height_inches + 0.14 * len(lines)), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontsize=11)
    if lines:
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color=GREY)
    return figure


def warning_notes(warnings: Sequence[str]) -> list[str]:
    """A picture is passed around without its result, so it carries the result's doubts."""
    most = 4 if len(warnings) == 4 else 3  # One more takes no more room than saying so.
    notes = [f"Warning: {warning}" for warning in warnings[:most]]
    return notes + ([f"And {len(warnings) - most} more warnings."] if len(warnings) > most else [])


@functools.cache
def _drawable() -> frozenset[int]:
    font = FT2Font(os.path.join(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    return frozenset(font.get_charmap())


def plain(text: str, most: int | None = 32) -> str:
    """`text` as matplotlib must be given it to draw it literally, cut in the middle to `most` characters.

    A character that the font lacks is spelt as its escape, since a row of boxes tells no two names apart.
    """
    text = "".join(
        each if ord(each) in _drawable() and unicodedata.category(each)[0] != "C" else ascii(each)[1:-1]
        for each in text
    )
    if most is not None and len(text) > most:
        text = text[: most // 2] + "…" + text[-((most - 1) // 2) :]
    text = text.replace("$", r"\$")
    # A legend leaves out a label that starts with an underscore.
    return "\N{ZERO WIDTH SPACE}" + text if text.startswith("_") else text


def say(axes: Axes, text: str) -> None:
    """Words in place of a panel that has nothing to draw."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, text, ha="center", va="center", fontsize=11, color=GREY, transform=axes.transAxes)


def legend_above(axes: Axes, columns: int = 5) -> None:
    """Where it can cover no data."""
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderaxespad=0.1)


def legend_beside(figure: Figure | SubFigure) -> None:
    """One for all the panels, with each label once."""
    handles: dict[str, Artist] = {}
    for axes in figure.axes:
        found, labels = axes.get_legend_handles_labels()
        handles |= dict(zip(labels, found, strict=True))
    if handles:
        figure.legend(list(handles.values()), list(handles), loc="outside right center")


def log_scale(axes: Axes, which: str) -> None:
    """On "x" or "y", with plain numbers for labels. Call it once the data are drawn."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axes.get_xlim() if which == "x" else axes.get_ylim()
    if high < 1000 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 10 * low else (1, 1.5, 2, 3, 5, 7)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def format_of(path: Path) -> str:
    """Either "png" or "svg". Raises InputError for a path with any other ending."""
    name = os.fsdecode(path_bytes(path, "path"))
    if not name.lower().endswith((".png", ".svg")):
        raise InputError(f"{name}: a plot is written as PNG or SVG. Give a name that ends in .png or .svg.")
    return name[-3:].lower()


@contextlib.contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """The layout's solver leaves last bits that differ from run to run, and an SVG's ids show them."""
    engine = figure.get_layout_engine()
    if engine is not None:
        engine.execute(figure)
    for axes in figure.axes:
        if axes.get_in_layout():
            axes.set_position(Bbox(axes.get_position(original=True).get_points().round(6)))
            axes.set_in_layout(True)
    figure.set_layout_engine("none")
    try:
        yield
    finally:
        figure.set_layout_engine(engine)


def render(figure: Figure, format: str, dpi: int = 150) -> bytes:
    """The file's content, which holds no date."""
    content = io.BytesIO()
    with style(), _laid_out(figure):
        figure.savefig(content, format=format, dpi=dpi, metadata={"Date": None} if format == "svg" else None)
    return content.getvalue()


def finish(figure: Figure, path: Path | None) -> Figure:
    """Writes the figure, atomically, if there is a `path`, and returns it."""
    if path is not None:
        write_atomically(path, render(figure, format_of(path)))
    return figure
