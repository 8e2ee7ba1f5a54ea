"""The `detail` of a resolved scene, checked, and its parts with their levels and costs (spec 20.1, 20.5)."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

from .document import Node
from .geometry import Vec3
from .nodes import look_up
from .particles import Particles
from .parts import vector
from .response import Branch, make_branch
from .rig import Rig
from .tissues import Tissue
from .vr_parts import name_or_null

FINE, REDUCED, SPRING, RIGID = range(4)  # The ranks of a tissue, and of the chains.
COARSE, COLLAPSED = 1, 2  # Those of a group, after `FINE`.
CHAINS = "chains"  # The name of the part that they make up.

_GROUP_LEVELS = ("fine", "coarse", "collapsed")
_LEVELS = ("fine", "reduced", "spring", "rigid")
_POLICY_KEYS = ("events", "observer", "hysteresis", "budget")
_LEVEL_KEYS = ("springs", "colliders", "coarse_steps", "drift_m", "close_on", "seed")
_SPRING_KEYS = ("name", "frequency_hz", "zeta")
_GREATEST_COUNT = 1_000_000_000_000_000

TissueSpring = tuple[Branch, Branch, Branch]  # On x, y and z.


class ChainSpring(NamedTuple):
    branch: Branch
    trail_per_s: float
    gravity_m_s2: Vec3
    rest_m: Vec3  # In the frame of the chain's parent.
    inertia: float


class Part(NamedTuple):
    name: str
    levels: Sequence[str]  # By rank, down to its deepest.
    costs: Sequence[tuple[int, int]]  # By rank: joints and checks.


class Hold(NamedTuple):
    """One of the `events`."""

    tick: int
    part: int
    rank: int | None  # None for `auto`.


@dataclass(frozen=True, slots=True)
class Detail:
    parts: list[Part]
    holds: list[Hold]
    observer: str | None  # The tracker that it follows.
    eye_m: Vec3
    by_size: bool
    edges: list[float]
    hysteresis: float
    budget: tuple[float, float]  # Joints and checks: integers, or infinity for no bound.
    tissue_springs: list[TissueSpring]
    chain_springs: list[ChainSpring]
    colliders: set[int]  # Those that chains meet at the level `reduced`.
    coarse_steps: int
    drift_m: float
    close_on: str
    seed: int


def parse_detail(
    node: Node, particles: Particles | None, tissues: Sequence[Tissue], rig: Rig | None
) -> Detail:
    by_size = node.has("sizes_rad")
    thresholds = "sizes_rad" if by_size else "distances_m"
    keys = node.members((*_POLICY_KEYS, thresholds, *_LEVEL_KEYS))
    known = {collider.name: i for i, collider in enumerate(rig.colliders)} if rig else {}
    colliders = {look_up(known, name, "collider") for name in keys["colliders"].items()}
    parts = [*(_group_parts(particles) if particles else ()), *map(_tissue_part, tissues)]
    parts += [_chains_part(rig, colliders)] if rig else []
    if not parts:
        node.reject("is only for a scene with particles, a tissue or a chain")

    owners = [each.name for each in tissues] + [each.name for each in (rig.chains if rig else ())]
    springs = keys["springs"].items(len(owners))
    for item, owner in zip(springs, owners, strict=True):
        item.member("name").choice(owner)
    observer = keys["observer"].members(("follow", "position_m"))
    joints, checks = (
        inf if bound.value is None else bound.integer(0, _GREATEST_COUNT)
        for bound in keys["budget"].members(("joints", "checks")).values()
    )
    part_index = {part.name: i for i, part in enumerate(parts)}
    return Detail(
        parts=parts,
        holds=[_hold(item, parts, part_index) for item in keys["events"].items()],
        observer=name_or_null(observer["follow"]),
        eye_m=vector(observer["position_m"]),
        by_size=by_size,
        edges=_edges(keys[thresholds], by_size),
        hysteresis=keys["hysteresis"].real(0, 0.9),
        budget=(joints, checks),
        tissue_springs=list(map(_tissue_spring, springs[: len(tissues)])),
        chain_springs=list(map(_chain_spring, springs[len(tissues) :])),
        colliders=colliders,
        coarse_steps=keys["coarse_steps"].integer(1, 64),
        drift_m=keys["drift_m"].real(0, 1e6),
        close_on=keys["close_on"].choice("moments", "energies", "shells"),
        seed=keys["seed"].integer(),
    )


def _half(n: int) -> int:
    return (n + 1) // 2


def _group_parts(particles: Particles) -> Iterator[Part]:
    sprung = {end.group for spring in particles.springs for end in (spring.a, spring.b)}
    for index, group in enumerate(particles.groups):
        if not group.frozen:
            n = len(group.mass_kg)
            checks = n * len(particles.walls) + ((n * (n - 1)) // 2 if group.radius_m > 0 else 0)
            levels = _GROUP_LEVELS[:COLLAPSED] if index in sprung else _GROUP_LEVELS
            yield Part(group.name, levels, ((n, checks), (_half(n), 0), (0, 0)))


def _tissue_part(tissue: Tissue) -> Part:
    n = len(list(filter(None, tissue.mesh.weights)))
    return Part(tissue.name, _LEVELS, ((n, 0), (_half(n), 0), (1, 0), (0, 0)))


def _chains_part(rig: Rig, kept: Collection[int]) -> Part:
    n, checks, reduced = len(rig.bones), 0, 0
    for chain in rig.chains:
        checks += len(chain.bones) * len(chain.colliders)
        reduced += len(chain.bones) * len(chain.meets(kept))
    costs = (n, checks), (_half(n), _half(reduced)), (len(rig.chains), 0), (0, 0)
    return Part(CHAINS, _LEVELS[:SPRING] if rig.grabs else _LEVELS, costs)


def _hold(item: Node, parts: Sequence[Part], part_index: Mapping[str, int]) -> Hold:
    keys = item.members(("tick", "part", "level"))
    part = look_up(part_index, keys["part"], "part")
    level = keys["level"].choice("auto", *parts[part].levels)
    rank = None if level == "auto" else parts[part].levels.index(level)
    return Hold(keys["tick"].integer(0, _GREATEST_COUNT), part, rank)


def _edges(node: Node, by_size: bool) -> list[float]:
    thresholds = [item.real(1e-9, 1e9) for item in node.items()]
    if len(thresholds) > RIGID:
        node.reject(f"must have at most {RIGID} items, not {len(thresholds)}")
    if any(b > a if by_size else b < a for a, b in pairwise(thresholds)):
        node.reject("must never rise" if by_size else "must never fall")
    return [1 / each for each in thresholds] if by_size else thresholds


def _branch(frequency_hz: Node, zeta: Node) -> Branch:
    return make_branch(frequency_hz.real(0.001, 10000), zeta.real(0, 1000), 0.0)


def _tissue_spring(item: Node) -> TissueSpring:
    keys = item.members(_SPRING_KEYS)
    x, y, z = map(_branch, keys["frequency_hz"].items(3), keys["zeta"].items(3))
    return x, y, z


def _chain_spring(item: Node) -> ChainSpring:
    keys = item.members((*_SPRING_KEYS, "trail_per_s", "gravity_m_s2", "rest_m", "inertia"))
    return ChainSpring(
        branch=_branch(keys["frequency_hz"], keys["zeta"]),
        trail_per_s=keys["trail_per_s"].real(0, 1e6),
        gravity_m_s2=vector(keys["gravity_m_s2"]),
        rest_m=vector(keys["rest_m"]),
        inertia=keys["inertia"].real(0, 1),
    )
