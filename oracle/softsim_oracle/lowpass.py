"""The low-pass filter: Butterworth's of the second order, forward and then backward (spec 4.5)."""

from collections.abc import Iterable, Sequence
from math import ceil

from .elementary import cos, sin
from .errors import BadInput
from .geometry import dot
from .track import Track, mend_rotations, pieces, pose_at

_PI = float.fromhex("0x1.921fb54442d18p+1")
_SQRT_2 = float.fromhex("0x1.6a09e667f3bcdp+0")


def low_pass(track: Track, cutoff_hz: float) -> Track:
    """A parted track with each piece filtered alone, unless it has too few samples or too sparse ones.

    Raises BadInput if that leaves a quaternion with `dot(q, q) < 1e-12`.
    """
    times, positions = list(track.times), list(track.positions)
    rotations = None if track.rotations is None else list(track.rotations)
    for piece in pieces(track):
        n, where = len(piece), slice(piece.start, piece.stop)
        if n < 4:
            continue
        a, b = track.times[piece[0]], track.times[piece[-1]]
        h = (b - a) / float(n - 1)
        cutoff = cutoff_hz * h
        if not cutoff < 0.45:
            continue
        times[where] = [a + float(i) * h for i in range(n - 1)] + [b]
        poses = [pose_at(track, time) for time in times[where]]
        positions[where] = [(x, y, z) for x, y, z in _by_component([p for p, _ in poses], cutoff)]
        if rotations is not None:
            rotations[where] = [(x, y, z, w) for x, y, z, w in _by_component([q for _, q in poses], cutoff)]
    for time, q in zip(times, rotations or (), strict=False):
        if dot(q, q) < 1e-12:
            raise BadInput(f"the low-pass filter leaves the quaternion at {time!r} s too short to normalise")
    return mend_rotations(Track(times, positions, rotations, track.partings))


def smooth(x: Sequence[float], cutoff: float) -> list[float]:
    """Steps 2 and 3 for one evenly spaced series. `cutoff` is `F * h`, in cycles a sample, under 0.45."""
    n = len(x)
    # Neither Python's division nor its `ceil` takes what a vanishing cutoff would give.
    m = ceil(min(3 / cutoff, n - 1)) if cutoff > 0 else n - 1
    before = [2 * x[0] - x[k] for k in range(m, 0, -1)]
    after = [2 * x[n - 1] - x[n - 1 - k] for k in range(1, m + 1)]
    forward = _one_pass([*before, *x, *after], cutoff)
    return _one_pass(forward[::-1], cutoff)[::-1][m : m + n]


def _by_component(rows: Sequence[Sequence[float]], cutoff: float) -> Iterable[Sequence[float]]:
    return zip(*(smooth(series, cutoff) for series in zip(*rows, strict=True)), strict=True)


def _one_pass(values: Sequence[float], cutoff: float) -> list[float]:
    w = _PI * cutoff
    k = sin(w) / cos(w)
    kk, r = k * k, _SQRT_2 * k
    g = (1 + r) + kk
    b, a1, a2 = kk / g, (2 * (kk - 1)) / g, ((1 - r) + kk) / g

    c = values[0]
    x1 = x2 = y1 = y2 = 0.0
    filtered: list[float] = []
    for value in values:
        x = value - c
        y = (b * ((x + 2 * x1) + x2) - a1 * y1) - a2 * y2
        filtered.append(y + c)
        x2, x1, y2, y1 = x1, x, y1, y
    return filtered
