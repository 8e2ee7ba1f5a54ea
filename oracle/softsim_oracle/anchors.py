"""From a tracker's pose to a q8 point's anchor, in a row (spec 3.3, 3.7) and between two rows (spec 11.4)."""

from math import isfinite

from .arithmetic import round_half_away
from .geometry import ORIGIN, Pose, Vec3, add, rotate
from .parts import Point
from .path import Curve, at
from .q8 import Q8, OutOfRange, check_components
from .scene import Scene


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
        self._root_m: Vec3 = ORIGIN
        self._root: Q8 = (0, 0, 0)

    def of(self, point: Point, pose: Pose) -> Q8:
        """The anchor of a point whose tracker has this pose. Raises OutOfRange."""
        return self._round(point, _carried(point, pose))

    def hanging(self, point: Point, pose: Pose, parent: Q8) -> Q8:
        """The anchor of a point that hangs from one at `parent`. Raises OutOfRange."""
        x, y, z = self._to_q8(rotate(pose[1], point.offset_m or ORIGIN))
        q = parent[0] + x, parent[1] + y, parent[2] + z
        check_components(q, "anchor", "the anchor")
        return q

    def within(self, point: Point, curve: Curve, t: float) -> Q8:
        """The anchor at `t` seconds into a tick. Raises OutOfRange."""
        travel = at(curve.travel(t), point.offset_m or ORIGIN)
        return self._round(point, add(_carried(point, curve.old), travel))

    def _round(self, point: Point, position: Vec3) -> Q8:
        if point.offset_m is not None:
            q = self._to_q8(position)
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


def _carried(point: Point, pose: Pose) -> Vec3:
    """In metres, the anchor of a point or the root of a body."""
    position, rotation = pose
    return position if point.offset_m is None else add(position, rotate(rotation, point.offset_m))
