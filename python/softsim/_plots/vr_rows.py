"""What the plots and the report both read of a VR body's stored rows."""

import numpy as np

from softsim._results import Reals
from softsim._run import Run
from softsim._vr import VrBody

LEAST_LAG_M = 1e-5  # Less is drawn as none.


def found_of(run: Run) -> VrBody:
    """Of a run that has a VR body."""
    assert run.vr is not None
    return run.vr


def sizes(run: Run, name: str, rows: range) -> Reals:
    """The lengths of the vectors in a dataset of /vr."""
    return np.asarray(np.linalg.norm(run.read(f"vr/{name}", slice(rows.start, rows.stop)), axis=2))


def lags_m(run: Run, rows: range) -> Reals:
    """(row, chaser)."""
    return run.read("vr/lag_m", slice(rows.start, rows.stop))


def steered_lags_m(run: Run, rows: range) -> Reals:
    """(row, body) of the hands and the torso, of which there must be one."""
    return lags_m(run, rows)[:, [run.chasers.index(each.name) for each in found_of(run).steered]]


def event_times_s(run: Run) -> Reals:
    """(event,). A tick that was not stored is placed evenly between those that were."""
    ticks, times_s = np.r_[run.tick, run.findings["ticks"]], np.r_[run.time, run.findings["duration_s"]]
    return np.asarray(np.interp(run.vr_events.tick, ticks, times_s))
