"""One tick of all the particles (spec 18.3)."""

from collections.abc import Mapping, Sequence

from .cloud import Cloud
from .geometry import Pose
from .impacts import ContactPass, Impact
from .particles import Particles
from .pulls import Heartbeat, attract, attract_as_wholes, clear, stretch


def step_particles(
    keys: Particles,
    clouds: Sequence[Cloud],
    tick: int,
    row: Mapping[str, Pose],
    h: float,
    heartbeat: Heartbeat,
) -> list[Impact]:
    """Returns the tick's impacts. Raises Refused."""
    n = float(keys.substeps)
    d = h / n
    impacts: list[Impact] = []
    for cloud in clouds:
        cloud.begin(row, h)
    for j in range(keys.substeps):
        for cloud in clouds:
            heartbeat(len(cloud.bodies))
            cloud.place_bodies(float(j) / n, h)
        impacts += ContactPass(keys, d, tick, heartbeat).run(clouds)
        for cloud in clouds:
            cloud.drift(d)
            cloud.place_bodies((float(j) + 0.5) / n, h)
            clear(cloud.bodies)
        _pull(keys, clouds, d, heartbeat)
        for cloud in clouds:
            cloud.kick(d)
        ContactPass(keys, d * 0.5, None, heartbeat).run(clouds)
        for cloud in clouds:
            cloud.drift(d)
    for cloud in clouds:
        cloud.finish(tick, h)
    return impacts


def _pull(keys: Particles, clouds: Sequence[Cloud], d: float, heartbeat: Heartbeat) -> None:
    for index, first in enumerate(clouds if keys.attraction > 0 else ()):
        for second in clouds[index:]:
            if first.active or second.active:
                attract(keys, first.bodies, second.bodies, d, heartbeat)
            elif first is not second and (first.coarse or second.coarse):
                attract_as_wholes(keys, first.bodies, second.bodies, d, heartbeat)
    for spring in keys.springs:
        first, second = clouds[spring.a.group], clouds[spring.b.group]
        if not (first is second and first.coarse):
            stretch(spring, first.bodies[spring.a.particle], second.bodies[spring.b.particle], d)
