"""A resolved scene, checked and with its coefficients derived (spec 3.1, 3.2, 3.6, 3.7, and later keys)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .arithmetic import round_half_away
from .detail import CHAINS, Detail, parse_detail
from .document import Node, parse_json
from .geometry import Vec3
from .particles import Particles, parse_particles
from .parts import MOST_SUBSTEPS, AnyPoint, MatchedPoint, Point, parse_body, parse_point, vector
from .q8 import Q8, to_m
from .rig import Rig, parse_rig, rig_keys
from .tissues import Tissue, parse_tissues
from .vr_body import VrBody, parse_vr_body

_SCENE_KEYS = ("description", "rate_hz", "unit_m", "anchor", "snap", "points", "bodies", "kicks")
_OPTIONAL_KEYS = ("speed_cap_m_s", "adaptive", "vr_body", "particles", "tissues", "detail")
_LISTS = ("points", "bodies", "kicks")
_FURTHER_KEYS = ("speed_cap_m_s", "adaptive", "substeps", "rounding", "velocity_m_s", "axes")


class Kick(NamedTuple):
    """It has its velocity for both solvers, one as written and one converted (spec 3.4)."""

    tick: int
    velocity: Q8
    points: Sequence[int]  # Indices into the scene's points.
    velocity_m_s: Vec3
    tracker_axes: bool


class Adaptive(NamedTuple):
    min: int
    max: int
    travel_m: float
    budget: int


@dataclass(frozen=True, slots=True)
class Scene:
    rate_hz: float
    unit_m: float
    whole_units: bool  # True for `"anchor": "units"`.
    snap: bool
    points: tuple[AnyPoint, ...]  # In the order of spec 3.2, as are the trackers.
    trackers: tuple[str, ...]
    kicks: tuple[Kick, ...]  # As listed.
    speed_cap_m_s: float | None
    adaptive: Adaptive | None
    has_further_keys: bool  # Whether the scene, a part or a kick has an optional key of spec 3.6.
    rig: Rig | None  # None if it has no chain.
    vr_body: VrBody | None
    particles: Particles | None
    tissues: list[Tissue]
    detail: Detail | None

    @property
    def q8_points(self) -> dict[int, Point]:
        """By their index among all the points."""
        return {i: point for i, point in enumerate(self.points) if isinstance(point, Point)}

    @property
    def matched_points(self) -> dict[int, MatchedPoint]:
        return {i: point for i, point in enumerate(self.points) if isinstance(point, MatchedPoint)}

    @property
    def has_hanging_points(self) -> bool:
        return any(point.parent is not None for point in self.q8_points.values())

    @property
    def has_matter(self) -> bool:
        """Whether it has a key of spec 18 to 20."""
        return self.particles is not None or bool(self.tissues) or self.detail is not None

    @property
    def has_paths(self) -> bool:
        """Spec 11.1."""
        return any(isinstance(point, MatchedPoint) or point.substeps != 1 for point in self.points)


def parse_scene(text: str | bytes) -> Scene:
    """Reads the JSON of a resolved scene. Raises BadInput for anything else: it fills in no default."""
    root = Node(parse_json(text, "scene"), "scene")
    keys = root.members((*_SCENE_KEYS, *rig_keys(root)), optional=_OPTIONAL_KEYS)
    keys["description"].text()
    rate_hz, unit_m = keys["rate_hz"].real(1, 100000), keys["unit_m"].real(1e-6, 1000)

    points: list[AnyPoint] = []
    parts: dict[str, range] = {}

    def name_part(node: Node, name: str, first: int) -> None:
        if name in parts:
            node.reject(f"uses the name {name!r} a second time")
        parts[name] = range(first, len(points))

    def add_point(node: Node, point: AnyPoint) -> None:
        points.append(point)
        name_part(node, point.name, len(points) - 1)

    for node in keys["points"].items():
        point = parse_point(node, rate_hz)
        if isinstance(point, Point) and point.parent is not None:
            _check_hanging(node.member("parent"), point, [points[i] for i in parts.get(point.parent, ())])
        add_point(node, point)
    for node in keys["bodies"].items():
        name, regions = parse_body(node, unit_m)
        for region in regions:
            add_point(node, region)
        if name:
            name_part(node, name, len(points) - len(regions))
    rig = parse_rig(keys, parts) if "chains" in keys else None
    vr_body = parse_vr_body(keys["vr_body"], rig) if "vr_body" in keys else None
    particles, tissues, detail = _matter(keys, parts, rig)
    if not (points or rig or vr_body or particles or tissues):
        root.reject("must have a point or a body, or else a chain, a VR body, particles or a tissue")
    if not points and keys["kicks"].items():
        keys["kicks"].reject("must be empty in a scene with no point")
    parts[""] = range(len(points))
    if any(point.substeps == "adaptive" for point in points) != ("adaptive" in keys):
        root.reject("must have the key 'adaptive' if a point or a body asks for it, and only then")

    trackers = [point.follow for point in points]
    trackers += (*(rig.trackers if rig else ()), *(vr_body.trackers if vr_body else ()))
    trackers += (*(particles.trackers if particles else ()), *(tissue.follow for tissue in tissues))
    trackers += [detail.observer] if detail and detail.observer else []
    objects = [root, *(node for key in _LISTS for node in keys[key].items())]
    return Scene(
        rate_hz=rate_hz,
        unit_m=unit_m,
        whole_units=keys["anchor"].choice("q8", "units") == "units",
        snap=keys["snap"].boolean(),
        points=tuple(points),
        trackers=tuple(dict.fromkeys(trackers)),
        kicks=tuple(_kick(node, parts, points, rate_hz, unit_m) for node in keys["kicks"].items()),
        speed_cap_m_s=keys["speed_cap_m_s"].real(1e-6, 1e6) if "speed_cap_m_s" in keys else None,
        adaptive=_adaptive(keys["adaptive"]) if "adaptive" in keys else None,
        has_further_keys=any(node.has(key) for node in objects for key in _FURTHER_KEYS),
        rig=rig,
        vr_body=vr_body,
        particles=particles,
        tissues=tissues,
        detail=detail,
    )


def _matter(
    keys: Mapping[str, Node], part_names: Iterable[str], rig: Rig | None
) -> tuple[Particles | None, list[Tissue], Detail | None]:
    """`part_names` are those of the points and the bodies."""
    taken = [*part_names, *(chain.name for chain in (rig.chains if rig else ()))]
    names = dict.fromkeys([*taken, CHAINS] if rig and "detail" in keys else taken, 0)
    particles = parse_particles(keys["particles"], names) if "particles" in keys else None
    tissues = parse_tissues(keys["tissues"], names) if "tissues" in keys else []
    detail = parse_detail(keys["detail"], particles, tissues, rig) if "detail" in keys else None
    return particles, tissues, detail


def _check_hanging(key: Node, point: Point, named: Sequence[AnyPoint]) -> None:
    """`named` has the earlier point that its key `parent` names, if there is one."""
    if not named or not isinstance(named[0], Point):
        key.reject(f"names no earlier q8 point: {point.parent!r}")
    if named[0].follow != point.follow:
        key.reject("must name a point with the same 'follow'")
    if named[0].substeps != 1 or point.substeps != 1:
        key.reject("is only for a point and a parent with no 'substeps'")


def _adaptive(node: Node) -> Adaptive:
    keys = node.members(Adaptive._fields)
    least = keys["min"].integer(1, MOST_SUBSTEPS)
    greatest = keys["max"].integer(least, MOST_SUBSTEPS)
    return Adaptive(least, greatest, keys["travel_m"].real(1e-9, 1e6), keys["budget"].integer(1))


def _kick(
    node: Node, parts: Mapping[str, range], points: Sequence[AnyPoint], rate_hz: float, unit_m: float
) -> Kick:
    in_metres = node.has("velocity_m_s")
    keys = node.members(("tick", "velocity_m_s" if in_metres else "velocity_q8", "part"), optional=("axes",))
    part = keys["part"].text()
    if part not in parts:
        keys["part"].reject(f"names no point or body: {part!r}")
    if "axes" in keys:
        keys["axes"].choice("tracker")
        if any(isinstance(points[index], Point) for index in parts[part]):
            keys["axes"].reject("is only for a kick that reaches no q8 point")

    if in_metres:
        mx, my, mz = vector(keys["velocity_m_s"])
        x, y, z = (round_half_away(((m / rate_hz) / unit_m) * 256) for m in (mx, my, mz))
    else:
        x, y, z = (item.integer() for item in keys["velocity_q8"].items(3))
        mx, my, mz = (to_m(n, unit_m) * rate_hz for n in (x, y, z))
    return Kick(keys["tick"].integer(1), (x, y, z), parts[part], (mx, my, mz), "axes" in keys)
