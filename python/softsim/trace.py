"""The `softsim trace` commands."""

import pathlib as _pathlib

from softsim import _arguments, _core, _trace

__all__ = ["generate", "info"]


def info(
    file: _arguments.Path | _trace.Arrays,
    *,
    units: str | None = None,
    axes: str | None = None,
    time_unit: str | None = None,
) -> _trace.TraceInfo:
    """What a recording holds, and what had to be mended. The arguments are those of `softsim.Trace`."""
    return _trace.Trace(file, units=units, axes=axes, time_unit=time_unit).info


def generate(
    *motions: str, output: _arguments.Path, seconds: float | None = None, rate_hz: float | None = None
) -> _pathlib.Path:
    """Write a synthetic trace of a person as CSV, and return its path.

    Args:
        motions: Any of "walk", "run", "jump" and "stop", in order. By default all four.
        output: The file to write.
        seconds: How long each motion lasts. By default 6.
        rate_hz: Frames a second. By default 90.
    """
    if not all(isinstance(motion, str) for motion in motions):
        raise TypeError('each motion must be a string, as in generate("walk", "stop", output="walk.csv")')
    _core.generate_trace(list(motions), _arguments.for_core(locals()))
    return _pathlib.Path(output)
