"""The contacts of particles, with each other and with walls (spec 18.4)."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from .affine import UP, add_scaled, unit
from .cloud import Cloud
from .colliders import Meeting
from .geometry import Vec3, dot3, length, scale, subtract
from .particles import Particles
from .pulls import Body, Heartbeat, pairs

Meet = Callable[[Vec3, float], Meeting]  # The `meet` of a wall, or of another particle's sphere.

_ROUNDS = 16
_ADVANCES = 8  # Along a path, to find whether it misses.
_TOUCH_M = 1e-9
_PUSH = 0.2  # The share of an overlap that is undone within the horizon.


class Impact(NamedTuple):
    """The fields are named after their datasets, which the last lacks."""

    tick: int
    particle: str
    other: str  # A particle or a wall.
    speed_m_s: float
    impulse_n_s: float
    owners: tuple[str, str]  # The particle's group, and the other's group or the wall.


class ContactPass:
    """One pass of contacts. It has impacts unless `tick` is None."""

    def __init__(self, keys: Particles, horizon: float, tick: int | None, heartbeat: Heartbeat) -> None:
        self._keys, self._horizon, self._tick, self._heartbeat = keys, horizon, tick, heartbeat
        self._impacts: list[Impact] = []
        self._struck = False  # In the round in hand.

    def run(self, clouds: Sequence[Cloud]) -> list[Impact]:
        for _ in range(_ROUNDS):
            self._struck = False
            for index, first in enumerate(clouds):
                for second in clouds[index:]:
                    if (first.active or second.active) and first.group.radius_m + second.group.radius_m != 0:
                        self._strike_pairs(first, second)
            for cloud in clouds:
                if cloud.active:
                    self._strike_walls(cloud)
            if not self._struck:
                break
        return self._impacts

    def _strike_pairs(self, first: Cloud, second: Cloud) -> None:
        own, other = first.group.radius_m, second.group.radius_m
        owners = first.group.name, second.group.name
        for a, others in pairs(first.bodies, second.bodies, self._heartbeat):
            for b in others:
                self._strike(a, b, partial(_meet_sphere, b.p, other), own, owners)

    def _strike_walls(self, cloud: Cloud) -> None:
        for wall in self._keys.walls:
            self._heartbeat(len(cloud.bodies))
            still = Body(1.0, name=wall.collider.name)
            still.w = 0.0
            for a in cloud.bodies:
                self._strike(a, still, wall.meet, cloud.group.radius_m, (cloud.group.name, still.name))

    def _strike(self, a: Body, b: Body, meet: Meet, r: float, owners: tuple[str, str]) -> None:
        """One of the two is active, so their weights are not both 0. `r` is a's radius."""
        gap, n, _ = meet(a.p, r)
        (acx, acy, acz), (aux, auy, auz), (bcx, bcy, bcz), (bux, buy, buz) = a.c, a.u, b.c, b.u
        x, y, z = (bcx + bux) - (acx + aux), (bcy + buy) - (acy + auy), (bcz + buz) - (acz + auz)
        approach, horizon = (x * n[0] + y * n[1]) + z * n[2], self._horizon
        allowed = gap / horizon if gap > 0 else max((gap * _PUSH) / horizon, 0 - self._keys.bounce_m_s)
        if not approach > allowed + 1e-12 or self._misses(meet, a.p, r, (x, y, z), gap, approach):
            return
        self._struck = True
        if self._tick is not None and approach > self._keys.bounce_m_s:
            size = (approach * (1 + self._keys.restitution)) / (a.w + b.w)
            self._impacts.append(Impact(self._tick, a.name, b.name, approach, size, owners))
        else:
            size = (approach - allowed) / (a.w + b.w)
        impulse = scale(n, size)
        a.u, b.u = add_scaled(a.u, impulse, a.w), subtract(b.u, scale(impulse, b.w))

    def _misses(self, meet: Meet, p: Vec3, r: float, closing: Vec3, gap: float, approach: float) -> bool:
        """An open gap comes with an `approach` above 0, so no `speed` that divides is 0."""
        t, left, speed = 0.0, gap, approach
        for _ in range(_ADVANCES):
            if not left > _TOUCH_M:
                break
            t = t + left / speed
            left, n, _witness = meet(subtract(p, scale(closing, t)), r)
            speed = dot3(closing, n)
            if left > max(speed * (self._horizon - t), _TOUCH_M) or speed <= 0:
                return True
        return False


def _meet_sphere(middle: Vec3, radius_m: float, p: Vec3, r: float) -> Meeting:
    """Spec 15.4."""
    v = subtract(p, middle)
    return (length(v) - radius_m) - r, unit(v, UP), middle
