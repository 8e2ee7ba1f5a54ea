"""What several probes return, and how any result is built. Each field is the JSON key of the same name."""

from __future__ import annotations

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Path
from softsim._errors import InputError, warn

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Result = TypeVar("Result")
Words = NDArray[np.int64]
Reals = NDArray[np.float64]
Texts = NDArray[np.str_]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def index_named(names: Sequence[str], name: str, noun: str) -> int:
    if name not in names:
        raise InputError(f"there is no {noun} {name!r}. {_core.suggest(str(name), list(names))}")
    return names.index(name)


class Plottable:
    def plot(self, path: Path | None = None) -> Figure:
        """Draw it with matplotlib, and return the figure. With `path`, write it there as .png or .svg."""
        from softsim._plots import draw  # Slow to import.

        return draw(self, path)


@dataclass(frozen=True)
class Mode:
    natural_hz: float
    damped_hz: float
    zeta: float


@dataclass(frozen=True)
class Measured(Mode):
    """`intervals` has the ends of each field's 95% interval, by its name. None is without bound."""

    quality_factor: float | None
    half_life_s: float | None
    overshoot: float
    settling_time_s: float | None
    intervals: dict[str, tuple[float | None, ...]] = field(repr=False)


@dataclass(frozen=True)
class Plant:
    """One spring. Four values are for x, y above the anchor, y below it, and z.

    A q8 one has `k` and `c` after the caps, for one sub-step at `rate_hz`. A matched one has the fields from
    `frequency_hz` on in their place, and its `clamp_m` is None if it has no clamp.
    """

    name: str
    solver: str
    k: tuple[int, ...] = ()
    c: tuple[int, ...] = ()
    clamp_units: int | None = None
    snap: bool = True
    rate_hz: float = 60.0
    unit_m: float = 1 / 64
    rounding: str = "truncate"
    substeps: int = 1
    frequency_hz: tuple[float, ...] = ()
    zeta: tuple[float, ...] = ()
    air_drag_per_s: tuple[float, ...] = ()
    clamp_m: float | None = None
    gravity_m_s2: tuple[float, ...] = ()
    axes: str | None = None
    rest_m: float | None = None

    @property
    def branches(self) -> tuple[tuple[float, ...], ...]:
        """The values of each branch, whichever its solver."""
        values = (self.k, self.c, self.frequency_hz, self.zeta, self.air_drag_per_s)
        return tuple(zip(*filter(None, values), strict=True))


@dataclass(frozen=True)
class SignalSource:
    """Where a signal's samples came from."""

    name: str
    column: str
    samples: int
    first_s: float
    last_s: float
    assumptions: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Samples:
    """A signal as it was read. `fitted` is NaN outside the fit's span, and None if there is no one fit."""

    time_s: Reals
    values: Reals
    fitted: Reals | None


@dataclass(frozen=True)
class Summary:
    """How far one point moved from its anchor over a run. What its solver lacks is None."""

    name: str
    follow: str
    rms_offset_m: float
    peak_offset_m: float
    peak_to_peak_m: tuple[float, ...]
    peak_length_q8: int | None
    peak_energy_proxy: int | None
    clamp_ticks: int
    clamp_share: float
    solver: str = "q8"
    cap_ticks: int = 0
    sleep_ticks: int | None = None


_field_types: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def _convert(kind: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if origin in (types.UnionType, typing.Union):
        return _convert(arguments[0], value)
    for array, element in ((Words, np.int64), (Reals, np.float64), (Texts, np.str_)):
        if kind == array:
            return np.array(value, dtype=element)
    if origin is tuple:
        return tuple(_convert(arguments[0], item) for item in value)
    if origin is dict:
        return {key: _convert(arguments[1], item) for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return from_json(kind, value)
    return value


def from_json(kind: type[Result], report: Mapping[str, Any]) -> Result:
    """One of the result classes, from the keys of `report` that it has. It may pick a subclass."""
    if hasattr(kind, "_kind_for"):
        kind = kind._kind_for(report)  # type: ignore[attr-defined]
    hints = _field_types(kind)
    return kind(**{name: _convert(hint, report[name]) for name, hint in hints.items() if name in report})


def from_report(kind: type[Result], text: str, **others: type[Any]) -> Result:
    """The same from what the core returns. Its warnings are issued to the caller of the public function.

    One of `others` takes the place of `kind` if the report has its keyword as a key.
    """
    report = json.loads(text)
    warn(report["warnings"], depth=2)
    return from_json(next((others[key] for key in others if key in report), kind), report)
