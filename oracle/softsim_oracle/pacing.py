"""The frames that drive a run: which ticks each takes, and when those are (spec 11.6, 11.7)."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from math import copysign, floor, isfinite

from .errors import BadInput

MODES = ("fixed", "variable")

_MOST_STEPS = 1000000
_GREATEST_DUE = 1 << 53


class Pacing:
    """Frames 0 to N. Raises BadInput, whose text starts with the key at fault, if they break a rule."""

    def __init__(self, time_s: Iterable[float], mode: str, max_steps: int, rate_hz: float) -> None:
        if mode not in MODES:
            raise BadInput(f"mode must be {' or '.join(map(repr, MODES))}, not {mode!r}")
        self.variable = mode == "variable"
        if self.variable and max_steps != 1:
            raise BadInput(f"max_steps must be 1 with variable steps, not {max_steps}")
        if not 1 <= max_steps <= _MOST_STEPS:
            raise BadInput(f"max_steps must be from 1 to {_MOST_STEPS}, not {max_steps}")
        self.mode, self.max_steps, self._rate_hz = mode, max_steps, rate_hz
        self.time_s: list[float] = []
        self.steps = [0]
        self.dropped = [0]
        self._due = [0]
        for time in time_s:
            self._add_frame(time)
        if len(self.time_s) < 2:
            raise BadInput(f"time_s must have at least 2 frames, not {len(self.time_s)}")
        self._last_rows = list(accumulate(self.steps))
        self.ticks = self._last_rows[-1]
        if self.ticks < 1:
            raise BadInput(f"time_s ends at {self.time_s[-1]!r} s, before the first tick is due")

    def given(self) -> dict[str, object]:
        """As a golden case has them."""
        return {"time_s": self.time_s, "mode": self.mode, "max_steps": self.max_steps}

    def elapsed(self, row: int) -> float:
        """The seconds of the recording from the start of the span to a row, dropped ticks included."""
        if self.variable:
            return self.time_s[row]
        frame = bisect_left(self._last_rows, row)
        return float(self._due[frame] - (self._last_rows[frame] - row)) / self._rate_hz

    def _add_frame(self, time: float) -> None:
        place = f"time_s[{len(self.time_s)}]"
        if not self.time_s:
            if time != 0 or copysign(1, time) < 0:
                raise BadInput(f"{place} must be +0, not {time!r}")
        elif not (isfinite(time) and time > self.time_s[-1]):
            raise BadInput(f"{place} must be finite and over the {self.time_s[-1]!r} before it, not {time!r}")
        elif self.variable:
            if not 1e-6 <= (h := time - self.time_s[-1]) <= 60:
                raise BadInput(f"{place} must give a step of 1e-6 to 60 s, not {h!r}")
            self.steps.append(1)
            self.dropped.append(0)
        else:
            if (due := time * self._rate_hz + 0.001) > _GREATEST_DUE:
                raise BadInput(f"{place} is {time!r}, by when more than 2^53 ticks are due")
            owed = floor(due) - self._due[-1]
            self._due.append(floor(due))
            self.steps.append(min(owed, self.max_steps))
            self.dropped.append(owed - self.steps[-1])
        self.time_s.append(time)
