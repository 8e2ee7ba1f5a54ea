"""The chains of a resolved scene, checked and with their bones derived (spec 13.1)."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .affine import WORLD
from .bones import Bone, make_bone
from .document import Node
from .geometry import Vec3
from .nodes import Tree, look_up
from .parts import filled_name, vector

_KEYS = ("name", "solver", "joints", "center", "colliders", "radius_m", "limit")


class VrmSprings(NamedTuple):
    """Each list has a value for each bone."""

    stiffness: list[float]
    gravity_power: list[float]
    drag: list[float]
    gravity_dir: list[Vec3]
    virtual_tail: bool


class MatchedSprings(NamedTuple):
    """Each list has a value for each bone."""

    frequency_hz: list[float]
    zeta: list[float]
    stretch: list[float]
    air_drag_per_s: list[float]
    gravity_m_s2: Vec3
    wind_m_s: Vec3
    inertia: float


@dataclass(frozen=True, slots=True)
class Chain:
    name: str
    joints: list[int]  # Nodes, as are the next two.
    parent: int | None
    center: int | None
    colliders: list[int]
    bones: list[Bone]
    first_bone: int  # The index of its bone 0 among all of the rig's.
    springs: VrmSprings | MatchedSprings

    @property
    def bone_indices(self) -> range:
        """Among all of the rig's."""
        return range(self.first_bone, self.first_bone + len(self.bones))

    def meets(self, met: Container[int]) -> list[int]:
        """Those of its colliders that are among `met`."""
        return [index for index in self.colliders if index in met]

    def homes(self, tree: Tree) -> list[Vec3]:
        """Where each joint is at rest, in the frame of the chain's parent (spec 15.1)."""
        frames = [tree.descend(WORLD, self.joints[:1])]
        for bone in self.bones:
            frames.append(tree.descend(frames[-1], (*bone.skipped, bone.tail)))
        return [f[3] for f in frames]


def parse_chain(
    item: Node, tree: Tree, colliders: Mapping[str, int], first_bone: int, profile: str | None
) -> Chain:
    """A chain of the vrm solver, or with no `profile` of the matched one."""
    item.member("solver").choice("matched" if profile is None else "vrm")
    keys = item.members((*_KEYS, *(MatchedSprings if profile is None else VrmSprings)._fields))
    joints = list(map(tree.find, keys["joints"].items()))
    if len(joints) < 2:
        keys["joints"].reject("must name two or more nodes")
    n = len(joints) - 1

    def reals(key: str, least: float, greatest: float) -> list[float]:
        return [each.real(least, greatest) for each in keys[key].items(n)]

    bones: list[Bone] = []
    radii, limits = reals("radius_m", 0, 1e6), keys["limit"].items(n)
    for (head, tail), radius_m, limit in zip(pairwise(joints), radii, limits, strict=True):
        path = _path(keys["joints"], tree, head, tail)
        bones.append(make_bone(tree, path, bones[-1] if bones else None, radius_m, limit, profile))

    springs: VrmSprings | MatchedSprings
    if profile is None:
        springs = MatchedSprings(
            frequency_hz=reals("frequency_hz", 0.001, 100),
            zeta=reals("zeta", 0, 1000),
            stretch=reals("stretch", 0, 1000),
            air_drag_per_s=reals("air_drag_per_s", 0, 1e6),
            gravity_m_s2=vector(keys["gravity_m_s2"]),
            wind_m_s=vector(keys["wind_m_s"]),
            inertia=keys["inertia"].real(0, 1),
        )
    else:
        springs = VrmSprings(
            stiffness=reals("stiffness", 0, 1e6),
            gravity_power=reals("gravity_power", 0, 1e6),
            drag=reals("drag", 0, 1),
            gravity_dir=list(map(vector, keys["gravity_dir"].items(n))),
            virtual_tail=keys["virtual_tail"].boolean(),
        )
    return Chain(
        name=filled_name(keys["name"]),
        joints=joints,
        parent=tree.nodes[joints[0]].parent,
        center=tree.find_or_world(keys["center"]),
        colliders=[look_up(colliders, name, "collider") for name in keys["colliders"].items()],
        bones=bones,
        first_bone=first_bone,
        springs=springs,
    )


def _path(joints: Node, tree: Tree, head: int, tail: int) -> list[int]:
    """The nodes of a bone, from its head down to its tail."""
    upward = list(tree.lineage(tail))
    if head not in upward[1:]:
        joints.reject(f"has {tree.nodes[head].name!r}, which is no ancestor of {tree.nodes[tail].name!r}")
    path = upward[upward.index(head) :: -1]
    for index in path:
        if tree.nodes[index].follow is not None:
            joints.reject(f"takes in the node {tree.nodes[index].name!r}, which has a 'follow'")
    return path
