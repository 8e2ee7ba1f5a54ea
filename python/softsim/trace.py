"""The `softsim trace` commands."""

from __future__ import annotations

import pathlib as _pathlib
import typing as _typing

from softsim import _arguments, _core, _errors, _output, _reading, _trace

if _typing.TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["convert", "generate", "info"]


def info(file: _arguments.Path | _trace.Arrays, **reading: Unpack[_reading.Reading]) -> _trace.TraceInfo:
    """What a recording holds, and what had to be mended. The arguments are those of `softsim.Trace`."""
    return _trace.Trace(file, **reading).info


def convert(
    file: _trace.TraceLike, output: _arguments.Path, **reading: Unpack[_reading.Reading]
) -> _pathlib.Path:
    """Store a recording, cleaned and in metres, as an HDF5 trace, and return its path.

    `file` is a path, arrays or a `softsim.Trace`, and `reading` is as for that.
    """
    trace = _trace.as_trace(file, reading)
    _output.require_writable(output, trace._files)
    trace._loaded.save(_arguments.path_bytes(output, "output"))
    _errors.warn(trace.info.warnings)
    return _pathlib.Path(output)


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
