"""What softsim raises and warns."""

import re
import warnings
from collections.abc import Sequence


class Error(Exception):
    """The base of softsim's exceptions. The message gives the place, the cause and the remedy."""


class InputError(Error, ValueError):
    """A bad argument, scene or recording, or a run too large for the arithmetic."""


class MissingFileError(InputError, FileNotFoundError):
    """An input file that does not exist. Catch it as InputError or FileNotFoundError."""


class AbsentError(InputError, AttributeError):
    """A run was asked for a kind of part that its scene lacks. `hasattr` gives False for it."""


class FileError(Error, OSError):
    """The system would not read or write a file. Catch it as OSError."""


class DamagedRunError(Error):
    """A run file that is not what was written."""


class SoftsimWarning(UserWarning):
    """A coefficient was capped, a spring is unstable, or a recording had to be mended."""


_KEYWORDS = {
    "rate": "rate_hz",
    "checkpoint-every": "checkpoint_every_s",
    "no-checkpoint": "checkpoint_every_s=None",
    "clamp": "clamp_units",
    "frequency": "frequency_hz",
    "amplitude": "amplitude_q8",
    "gravity": "gravity_m_s2",
    "air-drag": "air_drag_per_s",
    "speed-cap": "speed_cap_m_s",
    "hitch": "hitch_s",
    "hitch-every": "hitch_every_s",
    "rates": "rates_hz",
    "to-rate": "to_rate_hz",
    "no-model": "keep_model=False",
    "force": "force_n",
    "torque": "torque_n_m",
    "hand-frequency": "hand_frequency_hz",
    "max-lag": "max_lag_m",
}


def reworded(message: str) -> str:
    """One of the core's errors, with the command's options spelt as keywords."""
    return re.sub(
        r"(?<![^ (])--([a-z]+(?:-[a-z]+)?)(?=[ :,;)]|\.?$|\. )",
        lambda option: _KEYWORDS.get(option[1], option[1].replace("-", "_")),
        message,
    )


def from_core(kind: int, message: str) -> Error:
    return (InputError, MissingFileError, FileError, DamagedRunError)[kind](reworded(message))


def warn(messages: Sequence[str], depth: int = 1) -> None:
    """Warns from the line that called a public function, `depth` calls up. A result keeps them all."""
    most = 20
    for message in messages[:most]:
        warnings.warn(message, SoftsimWarning, stacklevel=2 + depth)
    if len(messages) > most:
        warnings.warn(f"and {len(messages) - most} more warnings", SoftsimWarning, stacklevel=2 + depth)
