"""The points and bodies of a resolved scene, checked and with their springs derived (spec 3.1, 3.6, 12.6)."""

from dataclasses import dataclass
from math import inf, isfinite, sqrt
from typing import Literal

from . import coefficients
from .arithmetic import INT64_MAX, INT64_MIN, round_half_away
from .coefficients import all_branches
from .document import Node
from .geometry import Vec3
from .q8 import GREATEST_CLAMP_UNITS, Branches

RealBranches = tuple[float, float, float, float]  # x, y above the anchor, y below it, z
Substeps = int | Literal["adaptive"]

MOST_SUBSTEPS = 64

_POINT_KEYS = ("name", "follow", "offset_m", "solver")
_Q8_OPTIONS = ("substeps", "rounding")
_SURROUNDINGS = ("gravity_m_s2", "air_drag_per_s")
_MATCHED_KEYS = ("frequency_hz", "zeta", "clamp_m", "axes", "rest_m", *_SURROUNDINGS)

_BODY_HZ = {"hair": 4.221, "skirt": 5.169, "belly": 4.0, "glute": 4.0, "thigh": 4.6}
_BODY_ZETA = {"hair": 0.067, "skirt": 0.072}
_TISSUE_ZETA = 0.48
_BODY_REST_M = 1e-6


@dataclass(frozen=True, slots=True)
class _Placed:
    """One of the scene's `points`, or one region of a body."""

    name: str
    follow: str
    offset_m: Vec3 | None  # In the tracker's frame. None for a region, whose anchor ignores rotation.
    height_units: int  # Of a region's anchor above its root. Zero for any other point.
    substeps: Substeps


@dataclass(frozen=True, slots=True)
class Point(_Placed):
    """A point of the q8 solver."""

    k: Branches  # For a whole tick, before the caps.
    c: Branches
    clamp_units: int
    away: bool  # True for `"rounding": "away"`.
    parent: str | None = None  # The point that it hangs from (spec 3.7).


@dataclass(frozen=True, slots=True)
class MatchedPoint(_Placed):
    frequency_hz: RealBranches
    zeta: RealBranches
    air_drag_per_s: RealBranches
    clamp_m: float  # Infinity for no clamp.
    gravity_m_s2: Vec3
    world_axes: bool  # False for the tracker's.
    rest_m: float


AnyPoint = Point | MatchedPoint


def parse_point(node: Node, rate_hz: float) -> AnyPoint:
    if node.has("solver") and node.member("solver").choice("q8", "matched") == "matched":
        return _matched_point(node)
    if node.has("k") or node.has("c"):
        keys = node.members((*_POINT_KEYS, "clamp_units", "k", "c"), (*_Q8_OPTIONS, "parent"))
        k, c = integer_branches(keys["k"]), integer_branches(keys["c"])
    else:
        keys = node.members((*_POINT_KEYS, "clamp_units", "frequency_hz", "zeta"), (*_Q8_OPTIONS, "parent"))
        d = round_half_away((rate_hz * rate_hz) * 1000000)
        stiffness = coefficients.k_sym(_thousandths(keys["frequency_hz"]), d)
        damping = coefficients.damping(stiffness, _thousandths(keys["zeta"]))
        if stiffness > INT64_MAX or not INT64_MIN <= damping <= INT64_MAX:
            node.reject("has a frequency or a zeta whose coefficients do not fit in 64 bits")
        k, c = all_branches(stiffness), all_branches(damping)
    offset_m = vector(keys["offset_m"], inf)
    clamp_units = keys["clamp_units"].integer(0, GREATEST_CLAMP_UNITS)
    name, follow = filled_name(keys["name"]), _tracker(keys["follow"])
    parent = keys["parent"].text() if "parent" in keys else None
    return Point(name, follow, offset_m, 0, _substeps(keys), k, c, clamp_units, rounds_away(keys), parent)


def _matched_point(node: Node) -> MatchedPoint:
    keys = node.members((*_POINT_KEYS, *_MATCHED_KEYS), ("substeps",))
    return MatchedPoint(
        name=filled_name(keys["name"]),
        follow=_tracker(keys["follow"]),
        offset_m=vector(keys["offset_m"]),
        height_units=0,
        substeps=_substeps(keys),
        frequency_hz=_real_branches(keys["frequency_hz"], 0.001, 10000),
        zeta=_real_branches(keys["zeta"], 0, 1000),
        air_drag_per_s=_air_drag(keys),
        clamp_m=inf if keys["clamp_m"].value is None else keys["clamp_m"].real(0, 1e6),
        gravity_m_s2=vector(keys["gravity_m_s2"]),
        world_axes=keys["axes"].choice("tracker", "world") == "world",
        rest_m=keys["rest_m"].real(0, 1),
    )


def parse_body(node: Node, unit_m: float) -> tuple[str, list[AnyPoint]]:
    """A body's name, and its six points."""
    required = ("name", "follow", "seed" if node.has("seed") else "firmness")
    if matched := node.has("solver"):
        node.member("solver").choice("matched")
        keys = node.members((*required, "solver", *_SURROUNDINGS), ("substeps",))
    else:
        keys = node.members(required, _Q8_OPTIONS)
    if "seed" in keys:
        chest_f = coefficients.frequency_from_seed(keys["seed"].integer())
    else:
        chest_f = coefficients.frequency_from_firmness(keys["firmness"].integer())
    name, follow, substeps = _name(keys["name"]), _tracker(keys["follow"]), _substeps(keys)
    prefix = f"{name}." if name else ""

    def point(region: coefficients.Region) -> AnyPoint:
        place = prefix + region.name, follow, None, region.height_units, substeps
        if not matched:
            return Point(*place, region.k, region.c, region.clamp_units, rounds_away(keys))
        return MatchedPoint(
            *place,
            frequency_hz=_chest_hz(chest_f)
            if region.name == "chest"
            else all_branches(_BODY_HZ[region.name]),
            zeta=all_branches(_BODY_ZETA.get(region.name, _TISSUE_ZETA)),
            air_drag_per_s=_air_drag(keys),
            clamp_m=float(region.clamp_units) * unit_m,
            gravity_m_s2=vector(keys["gravity_m_s2"]),
            world_axes=False,
            rest_m=_BODY_REST_M,
        )

    return name, list(map(point, coefficients.body(chest_f)))


def _chest_hz(chest_f: int) -> RealBranches:
    f = float(chest_f) / 1000
    above = (f * (1 + sqrt(74 / 660))) * 0.5
    return f / sqrt(0.6), above, above * sqrt(660 / 74), f / sqrt(0.61)


def vector(node: Node, greatest: float = 1e6) -> Vec3:
    x, y, z = (item.real(-greatest, greatest) for item in node.items(3))
    return x, y, z


def integer_branches(node: Node) -> Branches:
    x, y_up, y_down, z = (item.integer() for item in node.items(4))
    return x, y_up, y_down, z


def rounds_away(keys: dict[str, Node]) -> bool:
    """Whether an object has the key `rounding`, which is left out for `truncate`."""
    return "rounding" in keys and keys["rounding"].choice("away") == "away"


def _real_branches(node: Node, least: float, greatest: float) -> RealBranches:
    x, y_up, y_down, z = (item.real(least, greatest) for item in node.items(4))
    return x, y_up, y_down, z


def _air_drag(keys: dict[str, Node]) -> RealBranches:
    return _real_branches(keys["air_drag_per_s"], 0, 1e6)


def _substeps(keys: dict[str, Node]) -> Substeps:
    if "substeps" not in keys:
        return 1
    if isinstance(keys["substeps"].value, str):
        keys["substeps"].choice("adaptive")
        return "adaptive"
    return keys["substeps"].integer(2, MOST_SUBSTEPS)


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


def filled_name(node: Node) -> str:
    """A name that is not empty."""
    return _name(node) or node.reject("must not be empty")


def _tracker(node: Node) -> str:
    return _name(node) or node.reject("must name a tracker")
