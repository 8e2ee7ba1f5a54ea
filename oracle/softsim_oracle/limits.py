"""The limit of a bone's direction: a cone, a hinge or a patch of a sphere (spec 13.1, 13.6)."""

from math import sqrt
from typing import NamedTuple

from .affine import UNIT_Z, UP, Frame, carry, clamp, frame, product, project, unit
from .document import Node
from .elementary import cos, sin
from .geometry import ORIGIN, Vec3, cross, multiply
from .nodes import quaternion

_PI = float.fromhex("0x1.921fb54442d18p+1")


class Limit(NamedTuple):
    cone: bool  # A hinge is a spherical limit with no yaw.
    x: Vec3  # `mirror ∘ Q.X`
    y: Vec3  # `mirror ∘ Q.Y`
    cos_angle: float
    sin_angle: float
    sin_yaw: float

    def apply(self, g: Frame, d: Vec3) -> Vec3:
        """The allowed direction for the unit direction `d`, in the bone's frame `g`."""
        ly = unit(carry(g, self.y), UP)
        lz = unit(cross(carry(g, self.x), ly), UNIT_Z)
        axes = cross(ly, lz), ly, lz, ORIGIN
        tx, ty, tz = project(axes, d)
        if self.cone:
            if not ty < self.cos_angle:
                return d
            px, _, pz = unit((tx, 0.0, tz), UNIT_Z)
            return carry(axes, (px * self.sin_angle, self.cos_angle, pz * self.sin_angle))
        _, py, pz = unit((0.0, ty, tz), UP)
        if py < self.cos_angle:
            py, pz = self.cos_angle, -self.sin_angle if tz < -1e-12 else self.sin_angle
        x = clamp(tx, -self.sin_yaw, self.sin_yaw)
        c = sqrt(1 - x * x)
        return carry(axes, (x, c * py, c * pz))


def parse_limit(item: Node, axis: Vec3, mirror: Vec3) -> Limit | None:
    """For a bone with this `axis` and `mirror` (spec 13.5)."""
    if item.value is None:
        return None
    shape = item.member("shape").choice("cone", "hinge", "spherical")
    keys = item.members(("shape", "angle_rad", "rotation", *(("yaw_rad",) if shape == "spherical" else ())))
    angle = keys["angle_rad"].real(0, _PI)
    sin_yaw = sin(keys["yaw_rad"].real(0, _PI / 2)) if shape == "spherical" else 0.0
    ax, ay, az = axis
    base = (1.0, 0.0, 0.0, 0.0) if 1 + ay < 1e-8 else (az, 0.0, -ax, 1 + ay)
    x, y, _, _ = frame(multiply(base, quaternion(keys["rotation"])))
    return Limit(shape == "cone", product(mirror, x), product(mirror, y), cos(angle), sin(angle), sin_yaw)
