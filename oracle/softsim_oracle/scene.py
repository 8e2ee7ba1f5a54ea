"""A resolved scene, checked and with its coefficients derived (spec 3.1, 3.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple

from . import coefficients
from .arithmetic import INT64_MAX, INT64_MIN, round_half_away
from .coefficients import all_branches
from .document import Node, parse_json
from .geometry import Vec3
from .q8 import GREATEST_CLAMP_UNITS, Q8, Branches

_SCENE_KEYS = ("description", "rate_hz", "unit_m", "anchor", "snap", "points", "bodies", "kicks")
_POINT_KEYS = ("name", "follow", "offset_m", "solver", "clamp_units")


@dataclass(frozen=True, slots=True)
class Point:
    """One of the scene's `points`, or one region of a body."""

    name: str
    follow: str
    offset_m: Vec3 | None  # In the tracker's frame. None for a region, which ignores rotation.
    height_units: int  # Of a region's anchor above its root. Zero for any other point.
    k: Branches  # Before the caps.
    c: Branches
    clamp_units: int


class Kick(NamedTuple):
    tick: int
    velocity: Q8
    points: Sequence[int]  # Indices into the scene's points.


@dataclass(frozen=True, slots=True)
class Scene:
    rate_hz: float
    unit_m: float
    whole_units: bool  # True for `"anchor": "units"`.
    snap: bool
    points: tuple[Point, ...]  # In the order of spec 3.2, as are the trackers.
    trackers: tuple[str, ...]
    kicks: tuple[Kick, ...]  # As listed.


def parse_scene(text: str | bytes) -> Scene:
    """Reads the JSON of a resolved scene. Raises BadInput for anything else: it fills in no default."""
    root = Node(parse_json(text, "scene"), "scene")
    keys = root.members(_SCENE_KEYS)
    keys["description"].text()
    rate_hz = keys["rate_hz"].real(1, 100000)

    points: list[Point] = []
    parts: dict[str, range] = {}

    def name_part(node: Node, name: str, first: int) -> None:
        if name in parts:
            node.reject(f"uses the name {name!r} a second time")
        parts[name] = range(first, len(points))

    def add_point(node: Node, point: Point) -> None:
        points.append(point)
        name_part(node, point.name, len(points) - 1)

    for node in keys["points"].items():
        add_point(node, _point(node, rate_hz))
    for node in keys["bodies"].items():
        name, regions = _body(node)
        for region in regions:
            add_point(node, region)
        if name:
            name_part(node, name, len(points) - len(regions))
    if not points:
        root.reject("must have a point or a body")
    parts[""] = range(len(points))

    return Scene(
        rate_hz=rate_hz,
        unit_m=keys["unit_m"].real(1e-6, 1000),
        whole_units=keys["anchor"].choice("q8", "units") == "units",
        snap=keys["snap"].boolean(),
        points=tuple(points),
        trackers=tuple(dict.fromkeys(point.follow for point in points)),
        kicks=tuple(_kick(node, parts) for node in keys["kicks"].items()),
    )


def _point(node: Node, rate_hz: float) -> Point:
    if node.has("k") or node.has("c"):
        keys = node.members((*_POINT_KEYS, "k", "c"))
        k, c = _branches(keys["k"]), _branches(keys["c"])
    else:
        keys = node.members((*_POINT_KEYS, "frequency_hz", "zeta"))
        d = round_half_away((rate_hz * rate_hz) * 1000000)
        stiffness = coefficients.k_sym(_thousandths(keys["frequency_hz"]), d)
        damping = coefficients.damping(stiffness, _thousandths(keys["zeta"]))
        if stiffness > INT64_MAX or not INT64_MIN <= damping <= INT64_MAX:
            node.reject("has a frequency or a zeta whose coefficients do not fit in 64 bits")
        k, c = all_branches(stiffness), all_branches(damping)
    keys["solver"].choice("q8")
    x, y, z = (item.real() for item in keys["offset_m"].items(3))
    clamp_units = keys["clamp_units"].integer(0, GREATEST_CLAMP_UNITS)
    name = _name(keys["name"])
    if not name:
        keys["name"].reject("must not be empty")
    return Point(name, _tracker(keys["follow"]), (x, y, z), 0, k, c, clamp_units)


def _body(node: Node) -> tuple[str, list[Point]]:
    if node.has("seed"):
        keys = node.members(("name", "follow", "seed"))
        chest_f = coefficients.frequency_from_seed(keys["seed"].integer())
    else:
        keys = node.members(("name", "follow", "firmness"))
        chest_f = coefficients.frequency_from_firmness(keys["firmness"].integer())
    name, follow = _name(keys["name"]), _tracker(keys["follow"])
    prefix = f"{name}." if name else ""
    return name, [
        Point(prefix + region.name, follow, None, region.height_units, region.k, region.c, region.clamp_units)
        for region in coefficients.body(chest_f)
    ]


def _kick(node: Node, parts: Mapping[str, range]) -> Kick:
    keys = node.members(("tick", "velocity_q8", "part"))
    part = keys["part"].text()
    if part not in parts:
        keys["part"].reject(f"names no point or body: {part!r}")
    x, y, z = (item.integer() for item in keys["velocity_q8"].items(3))
    return Kick(keys["tick"].integer(1), (x, y, z), parts[part])


def _branches(node: Node) -> Branches:
    x, y_up, y_down, z = (item.integer() for item in node.items(4))
    return x, y_up, y_down, z


def _thousandths(node: Node) -> int:
    scaled = node.real() * 1000
    if not isfinite(scaled):
        node.reject("is too large")
    return round_half_away(scaled)


def _name(node: Node) -> str:
    name = node.text()
    if any(character < " " or character == "\x7f" for character in name):
        node.reject(f"holds a control character: {name!r}")
    return name


def _tracker(node: Node) -> str:
    name = _name(node)
    if not name:
        node.reject("must name a tracker")
    return name
