"""Between metres and Q8, and from a tracker's pose to a point's anchor (spec 3.3)."""

from math import isfinite

from .arithmetic import round_half_away
from .geometry import Pose, Vec3, add, rotate
from .q8 import Q8, OutOfRange, check_components
from .scene import Point, Scene


def to_m(q8: float, unit_m: float) -> float:
    """A length in Q8, given as an integer or as a real, in metres."""
    return (float(q8) / 256) * unit_m


def to_q8(x: float, scene: Scene) -> int:
    """A length in metres, rounded as the scene says. Raises OutOfRange if it overflows."""
    units = x / scene.unit_m
    scaled = units if scene.whole_units else units * 256
    if not isfinite(scaled):
        raise OutOfRange("anchor", "the anchor overflows")
    return round_half_away(scaled) * 256 if scene.whole_units else round_half_away(scaled)


class Anchors:
    """Finds anchors. A body's regions share one root, so the last root is kept."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._root_m: Vec3 = (0.0, 0.0, 0.0)
        self._root: Q8 = (0, 0, 0)

    def of(self, point: Point, pose: Pose) -> Q8:
        """The anchor of a point whose tracker has this pose. Raises OutOfRange."""
        position, rotation = pose
        if point.offset_m is not None:
            q = self._to_q8(add(position, rotate(rotation, point.offset_m)))
        else:
            if position != self._root_m:
                self._root, self._root_m = self._to_q8(position), position
            x, y, z = self._root
            q = x, y + 256 * point.height_units, z
        check_components(q, "anchor", "the anchor")
        return q

    def _to_q8(self, position: Vec3) -> Q8:
        scene = self._scene
        return to_q8(position[0], scene), to_q8(position[1], scene), to_q8(position[2], scene)
