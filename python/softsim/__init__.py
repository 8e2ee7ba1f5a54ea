"""Simulate secondary motion offline, and measure what the solver delivers.

    import softsim

    run = softsim.run("body", trace="take.bsor")
    run.points.position_m           # (tick, point, xyz)
    run.save("run.h5")
    softsim.ringdown(k=200, c=60).measured.zeta

Only the names here are public. Their arguments are the command line's options.
"""

from softsim import _core
from softsim._batch import kernels, step_batch
from softsim._errors import DamagedRunError, Error, InputError, SoftsimWarning
from softsim._probes import conservation, deadzone, ringdown
from softsim._results import Conservation, Deadzone, Ringdown
from softsim._run import Run, run

__version__: str = _core.version

__all__ = [
    "Conservation",
    "DamagedRunError",
    "Deadzone",
    "Error",
    "InputError",
    "Ringdown",
    "Run",
    "SoftsimWarning",
    "conservation",
    "deadzone",
    "kernels",
    "ringdown",
    "run",
    "step_batch",
]
