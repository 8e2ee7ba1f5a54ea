"""The frames of a run file. A replay trusts the three given datasets, once they obey spec 11.6 or 11.7."""

from . import layout, structure
from .errors import BadInput, Failure
from .layout import FRAMES
from .pacing import Pacing
from .runfile import Contents

GIVEN = (f"{FRAMES}/time_s", f"{FRAMES}/mode", f"{FRAMES}/max_steps")

_BLOCK_FRAMES = 4096  # A damaged file can claim any number of frames.


def read(contents: Contents, rate_hz: float, ticks: int) -> Pacing | None:
    """The frames, which must give this many ticks, or None if there is no group. Raises Failure."""
    if FRAMES not in contents.groups:
        return None
    frames = structure.coordinate_length(contents, f"{FRAMES}/frame")
    coordinates: layout.Coordinates = {"frame": range(frames), "document": [0]}
    for path in GIVEN:
        structure.check_field(contents, path, coordinates)
    times_path, mode_path, max_steps_path = GIVEN
    times = (
        time
        for start in range(0, frames, _BLOCK_FRAMES)
        for time in contents.read(times_path, start, start + _BLOCK_FRAMES).tolist()
    )
    mode = bytes(contents.read(mode_path)[0]).decode(errors="backslashreplace")
    try:
        pacing = Pacing(times, mode, int(contents.read(max_steps_path)[0]), rate_hz)
    except BadInput as error:
        raise Failure(f"{FRAMES}/{error}") from error
    if pacing.ticks != ticks:
        raise Failure(f"{FRAMES} gives {pacing.ticks} ticks, and the attribute ticks is {ticks}")
    return pacing
