"""A coarse group: Chebyshev series through its own motion over a window of ticks (spec 20.2)."""

from collections.abc import Sequence

from .affine import add_scaled
from .elementary import cos
from .geometry import ORIGIN, Vec3, add, subtract
from .particles import Particles
from .pulls import Body, Heartbeat, attract, clear, drift, kick, stretch
from .rotations import TAU
from .sums import weighed

WINDOW_TICKS = 32

_DEGREE = 8
_COSINES = [cos(float(n) * (TAU / 16)) for n in range(2 * _DEGREE)]


class Fit:
    """`positions` and `velocities` have the spec's P and W for each particle."""

    def __init__(self, x: Sequence[Vec3]) -> None:
        self.age = 0
        self.positions = [[ORIGIN] * (_DEGREE + 1) for _ in x]
        self.velocities = [[ORIGIN] * (_DEGREE + 1) for _ in x]
        self.owed_moves = [ORIGIN] * len(x)
        self.owed_velocities = [ORIGIN] * len(x)

    def place(self, bodies: Sequence[Body], f: float) -> None:
        """Gives each body its p and c, at a share f of the tick in hand."""
        t = [1.0, 1 - 2 * ((float(self.age) + f) / WINDOW_TICKS)]
        while len(t) <= _DEGREE:
            t.append((2 * t[1]) * t[-1] - t[-2])
        t.reverse()
        for body, p, w in zip(bodies, self.positions, self.velocities, strict=True):
            body.p, body.c = weighed(reversed(p), t), weighed(reversed(w), t)

    def reals(self) -> list[float]:
        particles = zip(self.positions, self.velocities, self.owed_moves, self.owed_velocities, strict=True)
        return [float(self.age), *(x for p, w, *owed in particles for v in (*p, *w, *owed) for x in v)]


def make_fit(
    keys: Particles,
    group: int,
    x: Sequence[Vec3],
    v: Sequence[Vec3],
    steps: int,
    h: float,
    heartbeat: Heartbeat,
) -> Fit:
    """Takes a group alone to each of the window's Chebyshev nodes, in `steps` steps from the one before."""
    fit = Fit(x)
    bodies = list(map(Body, keys.groups[group].mass_kg, x, v))
    for k in range(1, _DEGREE + 1):
        d = ((_COSINES[k - 1] - _COSINES[k]) * (h * 16)) / float(steps)
        for _ in range(steps):
            _step_alone(keys, group, bodies, d, heartbeat)
        shares = [_share(i, k) for i in range(_DEGREE + 1)]
        for body, x0, v0, p, w in zip(bodies, x, v, fit.positions, fit.velocities, strict=True):
            for series, change in (p, subtract(body.p, x0)), (w, subtract(body.u, v0)):
                series[:] = [add_scaled(c, change, share) for c, share in zip(series, shares, strict=True)]
    for x0, v0, p, w in zip(x, v, fit.positions, fit.velocities, strict=True):
        p[0], w[0] = add(p[0], x0), add(w[0], v0)
    return fit


def _share(i: int, k: int) -> float:
    """The weight of node k in coefficient i."""
    cosine = _COSINES[i * k % len(_COSINES)]
    return (cosine * (0.5 if k == _DEGREE else 1.0)) * (0.125 if i in (0, _DEGREE) else 0.25)


def _step_alone(keys: Particles, group: int, bodies: list[Body], d: float, heartbeat: Heartbeat) -> None:
    heartbeat(len(bodies))
    drift(bodies, d)
    clear(bodies)
    if keys.attraction > 0:
        attract(keys, bodies, bodies, d, heartbeat)
    for spring in keys.springs:
        if spring.a.group == spring.b.group == group:
            stretch(spring, bodies[spring.a.particle], bodies[spring.b.particle], d)
    kick(bodies, keys.gravity_m_s2, d)
    drift(bodies, d)
