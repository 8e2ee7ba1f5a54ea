"""Simulate secondary motion offline, and measure what the solver delivers.

    import softsim

    run = softsim.run("body", trace="take.bsor")
    run.points.position_m           # (tick, point, xyz)
    run.save("run.h5")
    softsim.ringdown(k=200, c=60).measured.zeta
    softsim.run("avatar.vrm", trace="dance.bvh").rig.clipping
    softsim.run("vr-body", trace="take.bsor").vr.body("right_hand").peak_lag_m

Only the names here are public. Their arguments are the command line's options.
"""

from softsim import _core, trace
from softsim._batch import kernels, step_batch
from softsim._chain_probes import ChainRates, ChainRingdown, ModelTuning
from softsim._check import Check, check
from softsim._conservation import Conservation, conservation
from softsim._deadzone import Atlas, Deadzone, SignalDeadzone, atlas, deadzone
from softsim._detail import Detail, detail
from softsim._errors import DamagedRunError, Error, InputError, SoftsimWarning
from softsim._ports import Diff, Sound, diff, export
from softsim._rates import Rates, rates
from softsim._report import report
from softsim._response import Response, response
from softsim._rig import Rig
from softsim._ringdown import Ringdown, SignalRingdown, ringdown
from softsim._run import Run
from softsim._run_functions import open, run
from softsim._stepper import Stepper
from softsim._stored import Verification, info, verify
from softsim._sweep import open_sweep, sweep
from softsim._sweep.values import Between
from softsim._tissue_probes import TissueRingdown, TissueTuning
from softsim._trace import Trace
from softsim._tune import Tuning, tune
from softsim._vr import VrBody, VrTuning

__version__: str = _core.version

__all__ = [
    "Atlas",
    "Between",
    "ChainRates",
    "ChainRingdown",
    "Check",
    "Conservation",
    "DamagedRunError",
    "Deadzone",
    "Detail",
    "Diff",
    "Error",
    "InputError",
    "ModelTuning",
    "Rates",
    "Response",
    "Rig",
    "Ringdown",
    "Run",
    "SignalDeadzone",
    "SignalRingdown",
    "SoftsimWarning",
    "Sound",
    "Stepper",
    "TissueRingdown",
    "TissueTuning",
    "Trace",
    "Tuning",
    "Verification",
    "VrBody",
    "VrTuning",
    "atlas",
    "check",
    "conservation",
    "deadzone",
    "detail",
    "diff",
    "export",
    "info",
    "kernels",
    "open",
    "open_sweep",
    "rates",
    "report",
    "response",
    "ringdown",
    "run",
    "step_batch",
    "sweep",
    "trace",
    "tune",
    "verify",
]
