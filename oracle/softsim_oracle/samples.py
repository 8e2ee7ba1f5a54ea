"""The samples of a run's sound (spec 21.2)."""

from collections.abc import Iterable, Iterator
from math import sqrt

from .arithmetic import round_half_away
from .elementary import exp, sin
from .hashes import fnv1a
from .rotations import TAU
from .strikes import Strike

_LN2 = float.fromhex("0x1.62e42fefa39efp-1")
_PITCHES = 36


def sample_count(end_s: float, rate_hz: int) -> int:
    """`end_s` is the time of row T."""
    return _index(end_s, rate_hz) + rate_hz // 4


def make_samples(strikes: Iterable[Strike], end_s: float, rate_hz: int) -> Iterator[list[int]]:
    """A block at a time, so that memory does not grow with the run. The strikes' times never fall."""
    resonators = _Resonators(rate_hz)
    sums, first = [0.0] * (rate_hz // 4), 0  # The sums that a strike at the sample `first` reaches.

    def move_on(stop: int) -> Iterator[list[int]]:
        nonlocal sums, first
        while first < stop:
            done = min(stop - first, len(sums))
            yield [round_half_away((y / sqrt(1 + y * y)) * 32767) if y else 0 for y in sums[:done]]
            sums, first = sums[done:] + [0.0] * done, first + done

    for time_s, names, speed in strikes:
        yield from move_on(_index(time_s, rate_hz))
        loudness = sqrt(speed / (speed + 4))
        sums = [y + ring * loudness for y, ring in zip(sums, resonators.ring(names), strict=True)]
    yield from move_on(sample_count(end_s, rate_hz))


class _Resonators:
    """Each pitch's ring is made when it is first struck."""

    def __init__(self, rate_hz: int) -> None:
        self._times = [float(k) / float(rate_hz) for k in range(rate_hz // 4)]
        self._envelope = [exp(-(48 * time)) for time in self._times]
        self._rings: dict[int, list[float]] = {}

    def ring(self, names: tuple[str, str]) -> list[float]:
        pitch = (fnv1a(b"".join(name.encode() + b"\0" for name in names)) >> 32) % _PITCHES
        if pitch not in self._rings:
            omega = TAU * (220 * exp((float(pitch) / 12) * _LN2))
            terms = zip(self._envelope, self._times, strict=True)
            self._rings[pitch] = [fade * sin(omega * time) for fade, time in terms]
        return self._rings[pitch]


def _index(time_s: float, rate_hz: int) -> int:
    return round_half_away(time_s * float(rate_hz))
