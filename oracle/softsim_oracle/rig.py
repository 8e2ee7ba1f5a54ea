"""The rig of a resolved scene: its parts checked against each other, and its waves (spec 13.1, 13.4)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .bones import Bone
from .chains import Chain, parse_chain
from .colliders import Collider, parse_collider
from .document import Node
from .nodes import Tree, add_name, look_up
from .parts import MOST_SUBSTEPS

_KEYS = ("nodes", "chains", "colliders", "links", "grabs")
_SOLVER_KEYS = {"vrm": ("profile",), "matched": ("chain_substeps", "teleport_m")}
_PROFILES = ("reference", "three-vrm", "univrm", "godot")


class Link(NamedTuple):
    first: int  # Chains.
    second: int
    stretch: float


class Grab(NamedTuple):
    chain: int
    bone: int | None  # Within the chain: the one whose tail it names.
    node: int
    tick: int
    release_tick: int


@dataclass(frozen=True, slots=True)
class Rig:
    tree: Tree
    colliders: list[Collider]
    chains: list[Chain]
    bones: list[Bone]  # Those of each chain in turn.
    waves: list[list[int]]  # The chains of each wave that has any, in rising order.
    links: list[Link]
    grabs: list[Grab]
    profile: str | None  # None for the matched solver, which alone has the next two.
    substeps: int
    teleport_m: float | None

    @property
    def trackers(self) -> list[str]:
        """The `follow` of each node that has one."""
        return [node.follow for node in self.tree.nodes if node.follow is not None]

    @property
    def joints(self) -> list[int]:
        """The nodes along a run file's dimension `joint`."""
        return [joint for chain in self.chains for joint in chain.joints]

    @property
    def humanoid(self) -> dict[str, int]:
        """The node of each `bone`."""
        return {node.bone: i for i, node in enumerate(self.tree.nodes) if node.bone is not None}


def rig_keys(root: Node) -> tuple[str, ...]:
    """The keys of spec 13.1 that a scene must have. It may have no other."""
    if not root.has("chains"):
        return ()
    chains = root.member("chains").items() or root.member("chains").reject("must not be empty")
    return (*_KEYS, *_SOLVER_KEYS[chains[0].member("solver").choice(*_SOLVER_KEYS)])


def parse_rig(keys: Mapping[str, Node], part_names: Collection[str]) -> Rig:
    """From the members of a scene that has chains, and the names of its points and bodies."""
    tree = Tree(keys["nodes"])
    profile = keys["profile"].choice(*_PROFILES) if "profile" in keys else None
    colliders: list[Collider] = []
    collider_index: dict[str, int] = {}
    for item in keys["colliders"].items():
        colliders.append(parse_collider(item, tree))
        add_name(collider_index, item, colliders[-1].name)

    chains: list[Chain] = []
    chain_index: dict[str, int] = {}
    bones: list[Bone] = []
    taken: set[int] = set()
    for item in keys["chains"].items():
        chain = parse_chain(item, tree, collider_index, len(bones), profile)
        add_name(chain_index, item, chain.name)
        if chain.name in part_names:
            item.reject(f"has the name of a point or a body: {chain.name!r}")
        for node in (node for bone in chain.bones for node in (bone.head, *bone.skipped)):
            if node in taken:
                item.reject(f"makes the node {tree.nodes[node].name!r} a head or skipped in a second bone")
            taken.add(node)
        chains.append(chain)
        bones += chain.bones

    waves = _wave_numbers(tree, chains, colliders, profile)
    if profile is not None and keys["grabs"].items():
        keys["grabs"].reject("must be empty for the solver 'vrm'")
    has_teleport = profile is None and keys["teleport_m"].value is not None
    return Rig(
        tree=tree,
        colliders=colliders,
        chains=chains,
        bones=bones,
        waves=[[i for i, own in enumerate(waves) if own == wave] for wave in sorted(set(waves))],
        links=[_link(item, chain_index, waves) for item in keys["links"].items()],
        grabs=[_grab(item, tree, chains, chain_index) for item in keys["grabs"].items()],
        profile=profile,
        substeps=keys["chain_substeps"].integer(1, MOST_SUBSTEPS) if profile is None else 1,
        teleport_m=keys["teleport_m"].real(0, 1e6) if has_teleport else None,
    )


def _wave_numbers(
    tree: Tree, chains: Sequence[Chain], colliders: Sequence[Collider], profile: str | None
) -> list[int]:
    owner = {bone.head: i for i, chain in enumerate(chains) for bone in chain.bones}

    def movers(node: int | None) -> set[int]:
        return {owner[each] for each in tree.lineage(node) if each in owner}

    carriers = [movers(chain.parent) for chain in chains]
    collider_movers = [movers(collider.node) for collider in colliders]
    late = {
        i
        for i, chain in enumerate(chains)
        if profile != "univrm" and any(collider_movers[each] - {i} for each in chain.colliders)
    }
    delay = 1 + max(map(len, carriers))
    return [len(above) + (delay if i in late or above & late else 0) for i, above in enumerate(carriers)]


def _link(item: Node, chain_index: Mapping[str, int], waves: Sequence[int]) -> Link:
    keys = item.members(("chains", "stretch"))
    first, second = (look_up(chain_index, name, "chain") for name in keys["chains"].items(2))
    if first == second or waves[first] != waves[second]:
        keys["chains"].reject("must name two different chains of one wave")
    return Link(first, second, keys["stretch"].real(0, 1000))


def _grab(item: Node, tree: Tree, chains: Sequence[Chain], chain_index: Mapping[str, int]) -> Grab:
    keys = item.members(("chain", "joint", "node", "tick", "release_tick"))
    chain, bone = look_up(chain_index, keys["chain"], "chain"), None
    if keys["joint"].value is not None:
        tails = {tree.nodes[each.tail].name: j for j, each in enumerate(chains[chain].bones)}
        bone = look_up(tails, keys["joint"], "joint of its chain after the first")
    tick = keys["tick"].integer(1)
    return Grab(chain, bone, tree.find(keys["node"]), tick, keys["release_tick"].integer(tick + 1))
