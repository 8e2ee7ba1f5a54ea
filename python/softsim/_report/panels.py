"""The page's plots: a panel for each solver in the run."""

import base64
import dataclasses
import warnings
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from softsim._bulk import are_balanced
from softsim._conservation import Conservation
from softsim._errors import SoftsimWarning
from softsim._plots import draw
from softsim._plots import run as run_plot
from softsim._plots.figure import render, style
from softsim._plots.matched import scene_of
from softsim._plots.vr_rows import found_of
from softsim._report.tables import Spring, worst_springs
from softsim._report.tones import some_of
from softsim._ringdown import Ringdown, ringdown
from softsim._run import Run

MOST_SPRINGS = 6


class Picture(NamedTuple):
    description: str
    png_base64: str


class Group(NamedTuple):
    """Pictures under one heading, which folds them away."""

    title: str
    is_open: bool
    pictures: list[Picture]
    note: str = ""


class Panel(NamedTuple):
    title: str
    groups: list[Group]
    note: str = ""


def _picture(description: str, figure: Figure) -> Picture:
    return Picture(description, base64.b64encode(render(figure, "png", dpi=130)).decode())


def _with_trials(stored: Ringdown) -> Ringdown | None:
    """A run keeps no trials, so they are made again. None unless they give the stored figures."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoftsimWarning)  # The plot carries them.
        again = ringdown(scene_of(stored.plant), part="plant", axis=stored.axis)
    if again.status != stored.status:
        return None
    if again.measured and stored.measured:
        for name in ("natural_hz", "damped_hz", "zeta"):
            # The fit is not exact arithmetic, so another build may differ in the last digits.
            value = getattr(stored.measured, name)
            if not abs(getattr(again.measured, name) - value) <= 1e-6 * abs(value) + 1e-9:
                return None
    return dataclasses.replace(
        stored, trials=again.trials, matched_trials=again.matched_trials, warnings=again.warnings
    )


def _spring_group(spring: Spring, is_open: bool) -> Group:
    names, pictures, note = some_of(spring.points), [], ""
    if result := _with_trials(spring.ringdown["y"]):
        pictures.append(_picture(f"Ringdown of {names} on y", draw(result)))
    else:
        note = "Its ringdown is not drawn, because measuring it again does not give the stored figures."
    pictures.append(_picture(f"Dead zone of {names}", draw(spring.deadzone)))
    return Group(f"The spring of {names}: ringdown on y, and dead zone", is_open, pictures, note)


def _ledgers_of(run: Run, key: str, closes: bool) -> Conservation:
    """With only those under one key."""
    others: dict[str, Any] = dict.fromkeys(("points", "matched_points", "tissues"), ())
    others |= dict.fromkeys(("vr", "particles", "detail"))
    del others[key]
    return dataclasses.replace(run.conservation, closes=closes, **others)


def _points_panel(run: Run, solver: str, points: list[int]) -> Panel:
    key = "points" if solver == "q8" else "matched_points"
    ledgers = _ledgers_of(run, key, all(each.closes for each in getattr(run.conservation, key)))
    with style():
        offsets = run_plot.draw(run, points)
    groups = [
        Group("Offsets against the clamp", True, [_picture("Each point's offset over time", offsets)]),
        Group("Ledgers", True, [_picture("Energy and momentum, term by term", draw(ledgers))]),
    ]
    springs = worst_springs(run, MOST_SPRINGS, solver)
    groups += [_spring_group(spring, is_open=index == 0) for index, spring in enumerate(springs)]
    total = sum(each["plant"]["solver"] == solver for each in run.findings["plants"])
    note = f"{len(springs)} of {total:,} springs are drawn, the worst first." * (len(springs) < total)
    return Panel(f"Points with the {solver} solver", groups, note)


def _chains_panel(run: Run) -> Panel:
    with style():
        figure = run_plot.draw(run, only="rig")
    picture = _picture("Each chain's swing and clipping over time", figure)
    return Panel(f"Chains with the {run.rig.solver} solver", [Group("Swing and clipping", True, [picture])])


def _vr_panel(run: Run) -> Panel:
    with style():
        figure = run_plot.draw(run, only="vr")
    ledger = _ledgers_of(run, "vr", found_of(run).ledger.closes)
    groups = [
        Group(
            "Each body over time", True, [_picture("Each body's lag, forces and events over time", figure)]
        ),
        Group("Ledger", True, [_picture("The VR body's energy and momentum, term by term", draw(ledger))]),
    ]
    return Panel("The VR body", groups)


# By their keys in a run's findings: a panel's title, and that of its first picture.
_BULK_TITLES = {
    "particles": ("Particles", "Paths and errors"),
    "tissues": ("Tissue", "Offset and shape"),
    "detail": ("Detail levels", "Levels and pops"),
}


def _bulk_panel(run: Run, key: str) -> Panel:
    title, subject = _BULK_TITLES[key]
    with style():
        groups = [Group(subject, True, [_picture(f"{title}: {subject}", run_plot.draw(run, only=key))])]
    if key != "detail":
        ledger = draw(_ledgers_of(run, key, are_balanced({key: run.findings[key]})))
        groups.append(Group("Ledger", True, [_picture(f"{title}: energy and momentum, by term", ledger)]))
    return Panel(title, groups)


def of(run: Run) -> list[Panel]:
    points: dict[str, list[int]] = {}
    for index, solver in enumerate(run["points/solver"].tolist()):
        points.setdefault(solver, []).append(index)
    first = [panel(run) for key, panel in (("vr", _vr_panel), ("rig", _chains_panel)) if key in run.findings]
    first += [_bulk_panel(run, key) for key in _BULK_TITLES if key in run.findings]
    return first + [_points_panel(run, solver, own) for solver, own in points.items()]
