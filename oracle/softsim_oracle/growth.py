"""The bound beyond which a run is refused with the cause `growth` (spec 12.5, 18.3, 19.3)."""

from collections.abc import Iterable

from .errors import Refused
from .geometry import Vec3, dot3


def is_bounded(x: Vec3, v: Vec3) -> bool:
    """False for a NaN."""
    return dot3(x, x) + dot3(v, v) <= 1e100


def check_growth(tick: int, part: str, positions: Iterable[Vec3], velocities: Iterable[Vec3]) -> None:
    """Raises Refused, for a group or a tissue."""
    if not all(map(is_bounded, positions, velocities)):
        raise Refused(tick, part, "its positions and velocities have grown without bound", "growth")
