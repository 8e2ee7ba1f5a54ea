"""What the probes return. Each field is the JSON key of the same name, which docs/probes.md describes."""

from __future__ import annotations

import dataclasses
import functools
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Result = TypeVar("Result")
Words = NDArray[np.int64]


@dataclass(frozen=True)
class Plant:
    """A spring after the caps. `k` and `c` are for x, y above the anchor, y below it, and z."""

    name: str
    solver: str
    k: tuple[int, ...]
    c: tuple[int, ...]
    clamp_units: int
    snap: bool
    rate_hz: float
    unit_m: float


@dataclass(frozen=True)
class Mode:
    natural_hz: float
    damped_hz: float
    zeta: float


@dataclass(frozen=True)
class Release:
    """One pair of coefficients, released from rest. `offset_q8` is the motion; a run does not keep it."""

    side: str
    status: str
    predicted: Mode | None
    measured: Mode | None
    amplitude_q8: int
    residual: float | None
    offset_q8: Words | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Ringdown:
    """Frequency and damping on one axis. `measured` is None unless `status` is "ok"."""

    plant: Plant = field(repr=False)
    axis: str
    status: str
    method: str
    predicted: Mode | None
    measured: Mode | None
    branches: tuple[Release, ...] = field(repr=False)
    requested: Mode | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cycle:
    period_ticks: int
    min_q8: int
    max_q8: int
    amplitude_m: float
    start_offset_q8: int
    start_velocity_q8: int
    hits_clamp: bool


@dataclass(frozen=True)
class Widths:
    """The greatest offset and speed that round to no force. None where the coefficient is 0."""

    spring_above_q8: int | None
    spring_below_q8: int | None
    damper_above_q8: int | None
    damper_below_q8: int | None


@dataclass(frozen=True)
class AxisDeadzone:
    rests: bool
    verdict: str
    complete: bool
    dead_zone: Widths = field(repr=False)
    cycle_count: int
    cycles: tuple[Cycle, ...] = field(repr=False)
    stuck_count: int
    stuck_offsets_q8: tuple[int, ...] = field(repr=False)


@dataclass(frozen=True)
class Deadzone:
    """Whether a spring comes to rest. `rests` is True only if that is proved for each axis alone."""

    plant: Plant = field(repr=False)
    rests: bool
    verdict: str
    axes: dict[str, AxisDeadzone]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Imbalance:
    tick: int
    field: str
    axis: str
    found: int
    expected: int


@dataclass(frozen=True, eq=False)
class Ledger:
    """One point's momentum, term by term and axis by axis, and its energy, term by term."""

    name: str
    closes: bool
    momentum_q8: dict[str, Words]
    momentum_change_q8: Words
    momentum_residual_q8: Words
    energy_q8: dict[str, float]
    energy_change_q8: float
    energy_residual_q8: float
    first_imbalance: Imbalance | None


@dataclass(frozen=True)
class Conservation:
    """The ledgers of a run. `closes` is True only if every tick of every point balances exactly."""

    closes: bool
    ticks: int
    rate_hz: float
    trajectory: str
    source: dict[str, Any] | None = field(repr=False)
    points: tuple[Ledger, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Summary:
    """How far one point moved from its anchor over a run."""

    name: str
    follow: str
    rms_offset_m: float
    peak_offset_m: float
    peak_to_peak_m: tuple[float, ...]
    peak_length_q8: int
    peak_energy_proxy: int
    clamp_ticks: int
    clamp_share: float


_field_types: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def _convert(kind: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if origin in (types.UnionType, typing.Union):
        return _convert(arguments[0], value)
    if kind == Words:
        return np.array(value, dtype=np.int64)
    if origin is tuple:
        return tuple(_convert(arguments[0], item) for item in value)
    if origin is dict:
        return {key: _convert(arguments[1], item) for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return from_json(kind, value)
    return value


def from_json(kind: type[Result], report: Mapping[str, Any]) -> Result:
    """One of the classes above, from the keys of `report` that it has."""
    hints = _field_types(kind)
    return kind(**{name: _convert(hint, report[name]) for name, hint in hints.items() if name in report})
