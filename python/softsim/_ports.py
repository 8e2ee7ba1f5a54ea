"""Holding a port of the solver to a run. docs/ports.md gives the formats and the meaning of each field."""

import json
from dataclasses import dataclass, field

from softsim import _core
from softsim._arguments import Path, for_core
from softsim._errors import warn
from softsim._results import Plottable, Reals, from_json, from_report


@dataclass(frozen=True)
class Difference:
    """`a` or `b` is None if it is not a finite number, and `error_q8` is then None too."""

    tick: int
    part: str
    field: str
    a: float | None
    b: float | None
    error_q8: float | None


@dataclass(frozen=True)
class Side:
    file: str
    trajectory: str
    unmatched_parts: tuple[str, ...]
    unmatched_rows: int
    first_unmatched_tick: int | None


@dataclass(frozen=True)
class Span:
    first_tick: int
    last_tick: int
    max_error_q8: float | None


@dataclass(frozen=True)
class Growth:
    trend: str
    windows: tuple[Span, ...] = field(repr=False)
    curve_q8: Reals = field(repr=False, compare=False)


@dataclass(frozen=True)
class Diff(Plottable):
    """True only if it `passed`, which needs both `agrees` and, unless `common` was given, `complete`."""

    passed: bool
    agrees: bool
    complete: bool
    a: Side = field(repr=False)
    b: Side = field(repr=False)
    tolerance_q8: float
    unit_m: float = field(repr=False)
    ticks: int
    parts: int
    fields: tuple[str, ...] = field(repr=False)
    values_compared: int
    values_differing: int
    ticks_differing: int
    first_difference: Difference | None
    first_by_part: tuple[Difference, ...] = field(repr=False)
    worst_difference: Difference | None
    growth: Growth | None
    warnings: tuple[str, ...]
    first_row: tuple[Difference, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.passed


def diff(
    a: Path,
    b: Path,
    *,
    tolerance: float | str | None = None,
    part: str | None = None,
    common: bool = False,
    tick_offset: int = 0,
) -> Diff:
    """Where two trajectories first differ, and how the error grows. Each is a run file or a CSV dump.

    Args:
        tolerance: A number of Q8, or text such as "0.5mm". By default the comparison is exact.
        part: Compare only this one.
        common: Ticks and parts that only one side has are no fault.
        tick_offset: Added to the ticks of `b`.
    """
    tolerance = None if tolerance is None else str(tolerance)
    return from_report(Diff, _core.diff(for_core(locals())))


@dataclass(frozen=True)
class Sound:
    """A WAV file that `export` wrote. `sample_hash` is the same on every machine."""

    sample_rate_hz: int
    samples: int
    strikes: int
    sample_hash: str


def export(
    run: Path,
    output: Path,
    *,
    format: str | None = None,
    part: str | None = None,
    sample_rate_hz: int | None = None,
) -> Sound | None:
    """Write a run file as "csv"; as "vectors"; as "glb", its model with the motion baked on; or as "wav".

    By default the format is "vectors" if `output` ends in .json, and "glb" or "wav" if it ends in that.
    A "wav" is the sound of the run's contacts, by default at 65,536 Hz. Only that has a result.
    """
    report = json.loads(_core.export(for_core(locals())))
    warn(report.get("warnings", ()))
    return from_json(Sound, report) if report["format"] == "wav" else None
