"""The particles of a resolved scene, checked (spec 18.1)."""

from dataclasses import dataclass
from typing import NamedTuple

from .affine import WORLD
from .colliders import Placed, parse_collider, place
from .document import Node
from .geometry import ORIGIN, Vec3
from .nodes import add_name, look_up
from .parts import MOST_SUBSTEPS, filled_name, vector
from .vr_parts import name_or_null

_LISTS = ("groups", "springs", "walls")
_SETTINGS = ("attraction_n_m2_kg2", "softening_m", "gravity_m_s2", "restitution", "bounce_m_s", "substeps")
_GROUP_KEYS = ("name", "frozen", "follow", "radius_m", "mass_kg", "position_m")


class Group(NamedTuple):
    """Each list has a value for each particle."""

    name: str
    frozen: bool
    follow: str | None
    radius_m: float
    mass_kg: list[float]
    position_m: list[Vec3]
    velocity_m_s: list[Vec3]  # Zeros if it is frozen.

    @property
    def particle_names(self) -> list[str]:
        return [f"{self.name}.{i}" for i in range(len(self.mass_kg))]


class End(NamedTuple):
    """A particle that a spring names."""

    group: int
    particle: int  # Within the group.


class Spring(NamedTuple):
    a: End
    b: End
    stiffness_n_m: float
    rest_m: float


@dataclass(frozen=True, slots=True)
class Particles:
    groups: list[Group]
    springs: list[Spring]
    walls: list[Placed]
    attraction: float  # G
    soft: float  # The square of `softening_m`.
    gravity_m_s2: Vec3
    restitution: float
    bounce_m_s: float
    substeps: int

    @property
    def names(self) -> list[str]:
        """Those of the particles."""
        return [name for group in self.groups for name in group.particle_names]

    @property
    def trackers(self) -> list[str]:
        return [group.follow for group in self.groups if group.follow is not None]


def parse_particles(node: Node, names: dict[str, int]) -> Particles:
    """`names` has those that a group or a wall may not have, and takes theirs."""
    keys = node.members((*_LISTS, *_SETTINGS))
    groups: list[Group] = []
    for item in keys["groups"].items():
        groups.append(_group(item))
        add_name(names, item, groups[-1].name)
    if all(group.frozen for group in groups):
        keys["groups"].reject("must have a group that is not frozen")
    walls: list[Placed] = []
    for item in keys["walls"].items():
        walls.append(place(parse_collider(item, None), WORLD, "reference"))
        add_name(names, item, walls[-1].collider.name)

    ends = [End(g, i) for g, group in enumerate(groups) for i in range(len(group.mass_kg))]
    index = {name: i for i, name in enumerate(name for group in groups for name in group.particle_names)}
    softening_m = keys["softening_m"].real(1e-9, 1e6)
    return Particles(
        groups=groups,
        springs=[_spring(item, ends, index) for item in keys["springs"].items()],
        walls=walls,
        attraction=keys["attraction_n_m2_kg2"].real(0, 1e6),
        soft=softening_m * softening_m,
        gravity_m_s2=vector(keys["gravity_m_s2"]),
        restitution=keys["restitution"].real(0, 1),
        bounce_m_s=keys["bounce_m_s"].real(0, 1e6),
        substeps=keys["substeps"].integer(1, MOST_SUBSTEPS),
    )


def _group(item: Node) -> Group:
    frozen = item.member("frozen").boolean()
    keys = item.members(_GROUP_KEYS if frozen else (*_GROUP_KEYS, "velocity_m_s"))
    follow = name_or_null(keys["follow"])
    if follow is not None and not frozen:
        keys["follow"].reject("must be null unless the group is frozen")
    masses = [each.real(1e-9, 1e12) for each in keys["mass_kg"].items()]
    n = len(masses) or keys["mass_kg"].reject("must not be empty")
    return Group(
        name=filled_name(keys["name"]),
        frozen=frozen,
        follow=follow,
        radius_m=keys["radius_m"].real(0, 1e6),
        mass_kg=masses,
        position_m=list(map(vector, keys["position_m"].items(n))),
        velocity_m_s=[ORIGIN] * n if frozen else list(map(vector, keys["velocity_m_s"].items(n))),
    )


def _spring(item: Node, ends: list[End], index: dict[str, int]) -> Spring:
    keys = item.members(("between", "stiffness_n_m", "rest_m"))
    a, b = (ends[look_up(index, name, "particle")] for name in keys["between"].items(2))
    if a == b:
        keys["between"].reject("must name two different particles")
    return Spring(a, b, keys["stiffness_n_m"].real(0, 1e12), keys["rest_m"].real(0, 1e6))
