"""The page's tables of springs, points, chains and bodies. A long one keeps its worst rows."""

from typing import Any, NamedTuple

import numpy as np

from softsim._deadzone import Deadzone
from softsim._plots import words
from softsim._plots.deadzone import distinct_axes, ending_of
from softsim._plots.run import liveliest, plant_of
from softsim._plots.vr import bodies_shown
from softsim._plots.vr_rows import found_of
from softsim._report.tones import Tone, some_of
from softsim._report.verdicts import REST_TONES
from softsim._results import Summary, from_json
from softsim._rig import ChainSummary, worst_first
from softsim._ringdown import Mode, Ringdown
from softsim._run import Run
from softsim._vr import BodySummary

MOST_ROWS = 40


class Spring(NamedTuple):
    """One distinct spring, with the points that have it."""

    points: list[str]
    ringdown: dict[str, Ringdown]
    deadzone: Deadzone


class AxisRow(NamedTuple):
    """Each mode is its natural frequency and its zeta, or empty."""

    axes: str
    requested: list[str]
    predicted: list[str]
    measured: list[str]
    status: str
    remark: str


class SpringRow(NamedTuple):
    points: str
    coefficients: str
    axes: list[AxisRow]
    rest_tone: Tone
    verdict: str
    endings: list[str]


class PointRow(NamedTuple):
    summary: Summary
    clamp_mm: float | None


def _parsed(stored: dict[str, Any]) -> Spring:
    ringdown = {axis: from_json(Ringdown, stored | each) for axis, each in stored["ringdown"].items()}
    return Spring(stored["points"], ringdown, from_json(Deadzone, stored | stored["deadzone"]))


def _widest_cycle_q8(deadzone: dict[str, Any]) -> float:
    cycles = [
        *(deadzone["coupled"] or {}).get("cycles", ()),
        *(each for axis in deadzone["axes"].values() for each in axis["cycles"]),
    ]
    return max((float(np.max(np.subtract(each["max_q8"], each["min_q8"]))) for each in cycles), default=0)


def worst_springs(run: Run, most: int, solver: str | None = None) -> list[Spring]:
    """Those that are unstable, cycle widely, do not rest, are unproved or unmeasured come first."""
    stored = [each for each in run.findings["plants"] if solver in (None, each["plant"]["solver"])]
    stored.sort(
        key=lambda each: (
            all(axis["status"] != "unstable" for axis in each["ringdown"].values()),
            ("bad", "unknown", "good").index(REST_TONES[each["deadzone"]["verdict"]]),
            -_widest_cycle_q8(each["deadzone"]),
            all(axis["measured"] for axis in each["ringdown"].values()),
        )
    )
    return [_parsed(each) for each in stored[:most]]


def _figures(mode: Mode | None) -> list[str]:
    return [words.figure_of(mode, name) for name in ("natural_hz", "zeta")] if mode else []


def _axis_row(axes: list[str], result: Ringdown) -> AxisRow:
    remarks = []
    if result.measured and result.branches:
        remarks.append("Joined from two sides that differ.")
    if result.cross_checks.agree is False:
        remarks.append("The cross-checks disagree, so this is not one linear spring.")
    requested, predicted, measured = map(_figures, (result.requested, result.predicted, result.measured))
    return AxisRow(", ".join(axes), requested, predicted, measured, result.status, " ".join(remarks))


def _spring_row(spring: Spring) -> SpringRow:
    deadzone = spring.deadzone
    groups = distinct_axes(deadzone.plant)
    endings = []
    for group in groups if deadzone.axes else ():
        found = deadzone.axes[group[0]]
        if not found.rests:
            widest = f", up to ±{1000 * found.cycles[0].amplitude_m:.3g} mm" if found.cycles else ""
            endings.append(f"{', '.join(group)}: {ending_of(found, widest)}")
    if deadzone.coupled and deadzone.coupled.cycling_starts:
        endings.append("on several axes at once: may never rest")
    elif deadzone.coupled and deadzone.coupled.unsettled_starts:
        endings.append("on several axes at once: unproved")
    return SpringRow(
        some_of(spring.points),
        words.coefficients(deadzone.plant),
        [_axis_row(group, spring.ringdown[group[0]]) for group in groups],
        REST_TONES[deadzone.verdict],
        deadzone.verdict,
        endings,
    )


def springs(run: Run) -> list[SpringRow]:
    return [_spring_row(spring) for spring in worst_springs(run, MOST_ROWS)]


def points(run: Run) -> list[PointRow]:
    return [
        PointRow(from_json(Summary, run.findings["summary"][point]), words.clamp_mm(plant_of(run, point)))
        for point in liveliest(run, MOST_ROWS)
    ]


def chains(run: Run) -> list[ChainSummary]:
    return [run.rig.chains[index] for index in worst_first(run.rig)[:MOST_ROWS]]


def bodies(run: Run) -> list[BodySummary]:
    return [found_of(run).bodies[index] for index in bodies_shown(run, MOST_ROWS)]
