"""A picture of each result. This imports matplotlib, so nothing imports it until a plot is asked for."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from softsim._arguments import Path
from softsim._chain_probes import ChainRates, ChainRingdown
from softsim._check import Check
from softsim._conservation import Conservation
from softsim._deadzone import Atlas, Deadzone, SignalDeadzone
from softsim._detail import Detail
from softsim._plots import (
    atlas,
    chain_rates,
    chain_ringdown,
    check,
    conservation,
    deadzone,
    detail,
    diff,
    rates,
    response,
    ringdown,
    run,
    tissue_ringdown,
)
from softsim._plots.figure import finish, format_of, style
from softsim._ports import Diff
from softsim._rates import Rates
from softsim._response import Response
from softsim._ringdown import Ringdown, SignalRingdown
from softsim._run import Run
from softsim._tissue_probes import TissueRingdown

_PLOTS: dict[type, Callable[[Any], Figure]] = {
    Ringdown: ringdown.draw_plant,
    SignalRingdown: ringdown.draw_signal,
    Deadzone: deadzone.draw_plant,
    SignalDeadzone: deadzone.draw_signal,
    Atlas: atlas.draw,
    Conservation: conservation.draw,
    Response: response.draw,
    Check: check.draw,
    Rates: rates.draw,
    ChainRingdown: chain_ringdown.draw,
    ChainRates: chain_rates.draw,
    TissueRingdown: tissue_ringdown.draw,
    Detail: detail.draw,
    Diff: diff.draw,
    Run: run.draw,
}


def draw(result: object, path: Path | None = None) -> Figure:
    """The plot of `result`, which is written to `path` too if there is one."""
    if path is not None:
        format_of(path)  # Before the work, which is long for a long run.
    for kind, plot in _PLOTS.items():
        if isinstance(result, kind):
            with style():
                return finish(plot(result), path)
    raise TypeError(f"there is no plot of {type(result).__name__}")
