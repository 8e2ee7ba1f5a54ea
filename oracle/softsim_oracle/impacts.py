"""The contacts of particles, with each other and with walls (spec 18.4)."""

from collections.abc import Sequence
from typing import NamedTuple

from .affine import UP, add_scaled, unit
from .cloud import Cloud
from .geometry import Vec3, length, scale, subtract
from .particles import Particles
from .pulls import Body, Heartbeat, pairs

_ROUNDS = 16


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
                v = subtract(a.p, b.p)
                self._strike(a, b, (length(v) - other) - own, unit(v, UP), owners)

    def _strike_walls(self, cloud: Cloud) -> None:
        for wall in self._keys.walls:
            self._heartbeat(len(cloud.bodies))
            still = Body(1.0, name=wall.collider.name)
            still.w = 0.0
            for a in cloud.bodies:
                gap, n, _ = wall.meet(a.p, cloud.group.radius_m)
                self._strike(a, still, gap, n, (cloud.group.name, still.name))

    def _strike(self, a: Body, b: Body, gap: float, n: Vec3, owners: tuple[str, str]) -> None:
        """One of the two is active, so their weights are not both 0."""
        (acx, acy, acz), (aux, auy, auz), (bcx, bcy, bcz), (bux, buy, buz) = a.c, a.u, b.c, b.u
        x, y, z = (bcx + bux) - (acx + aux), (bcy + buy) - (acy + auy), (bcz + buz) - (acz + auz)
        approach, allowed = (x * n[0] + y * n[1]) + z * n[2], (0.0 if gap < 0 else gap) / self._horizon
        if not approach > allowed + 1e-12:
            return
        self._struck = True
        if self._tick is not None and approach > self._keys.bounce_m_s:
            size = (approach * (1 + self._keys.restitution)) / (a.w + b.w)
            self._impacts.append(Impact(self._tick, a.name, b.name, approach, size, owners))
        else:
            size = (approach - allowed) / (a.w + b.w)
        impulse = scale(n, size)
        a.u, b.u = add_scaled(a.u, impulse, a.w), subtract(b.u, scale(impulse, b.w))
