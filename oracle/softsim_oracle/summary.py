"""The part of a point's summary that both solvers share, and the rest of a matched point's (spec 5.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Generic, TypeVar

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Summary:
    """A point's results, each named and shaped like its row of a dataset under `/probes` (spec 6.2)."""

    rms_offset_m: float
    peak_offset_m: float
    peak_to_peak_m: list[float]
    clamp_ticks: int
    clamp_share: float
    cap_ticks: int


@dataclass(frozen=True)
class MatchedReport(Summary):
    sleep_ticks: int


class Tally(Generic[Number]):
    """Sums and extremes over rows 1 to T: exact for offsets in Q8, and in order for offsets in metres."""

    def __init__(self, zero: Number) -> None:
        self.peak_squared: Number = zero
        self._total_squared: Number = zero
        self._least: list[Number] = [zero] * 3
        self._greatest: list[Number] = [zero] * 3
        self._ticks = self._clamp_ticks = self._cap_ticks = 0

    def add(self, offset: Sequence[Number], squared: Number, clamped: bool, capped: bool) -> None:
        """Enters the next row, given its offset and the square of that."""
        self._ticks += 1
        self._clamp_ticks += clamped
        self._cap_ticks += capped
        self._total_squared += squared
        if squared > self.peak_squared:
            self.peak_squared = squared
        for axis in 0, 1, 2:
            if offset[axis] < self._least[axis]:
                self._least[axis] = offset[axis]
            elif offset[axis] > self._greatest[axis]:
                self._greatest[axis] = offset[axis]

    def summary(self, to_m: Callable[[float], float]) -> Summary:
        """The results after at least one tick. `to_m` takes a length from the offsets' unit to metres."""
        spans = zip(self._least, self._greatest, strict=True)
        return Summary(
            rms_offset_m=to_m(sqrt(float(self._total_squared) / float(self._ticks))),
            peak_offset_m=to_m(sqrt(float(self.peak_squared))),
            peak_to_peak_m=[to_m(greatest - least) for least, greatest in spans],
            clamp_ticks=self._clamp_ticks,
            clamp_share=float(self._clamp_ticks) / float(self._ticks),
            cap_ticks=self._cap_ticks,
        )
