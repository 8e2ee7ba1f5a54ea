"""A rig's nodes, checked and at rest, and the kinds of value that its other parts share (spec 13.1)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .affine import WORLD, Frame, compose, frame, scaled
from .document import Node
from .geometry import Quat, Vec3, dot
from .parts import filled_name, vector

_KEYS = ("name", "parent", "translation_m", "rotation", "scale")


@dataclass(frozen=True, slots=True)
class RigNode:
    name: str
    parent: int | None  # An earlier node.
    translation_m: Vec3
    rotation: Quat
    scale: Vec3
    follow: str | None
    bone: str | None  # Its name in a humanoid.
    own: Frame  # Its local frame at rest.
    rest: Frame  # Its world frame at rest.


class Tree:
    """A rig's nodes. Others refer to one by its index, and to the world by None."""

    def __init__(self, items: Node) -> None:
        self.nodes: list[RigNode] = []
        self._index: dict[str, int] = {}
        bones: set[str] = set()
        for item in items.items():
            node = self._parse(item)
            add_name(self._index, item, node.name)
            self.nodes.append(node)
            if node.bone in bones:
                item.reject(f"uses the bone {node.bone!r} a second time")
            if node.bone is not None:
                bones.add(node.bone)
        if all(node.follow is None for node in self.nodes):
            items.reject("must have a node with a 'follow'")

    def find(self, name: Node) -> int:
        return look_up(self._index, name, "node")

    def find_or_world(self, name: Node) -> int | None:
        return None if name.value is None else self.find(name)

    def lineage(self, index: int | None) -> Iterator[int]:
        """A node and then its ancestors, upward."""
        while index is not None:
            yield index
            index = self.nodes[index].parent

    def rest(self, index: int | None) -> Frame:
        return WORLD if index is None else self.nodes[index].rest

    def descend(self, start: Frame, path: Sequence[int]) -> Frame:
        """`start`, composed with each node's own frame in turn."""
        for index in path:
            start = compose(start, self.nodes[index].own)
        return start

    def _parse(self, item: Node) -> RigNode:
        keys = item.members(_KEYS, optional=("follow", "bone", "source"))
        parent = (
            None if keys["parent"].value is None else look_up(self._index, keys["parent"], "earlier node")
        )
        translation, rotation = vector(keys["translation_m"]), quaternion(keys["rotation"])
        size = vector(keys["scale"])
        if min(map(abs, size)) < 1e-6:
            keys["scale"].reject("must have no component under 1e-06 in magnitude")
        if "source" in keys:
            keys["source"].integer(0)
        follow, bone = (filled_name(keys[key]) if key in keys else None for key in ("follow", "bone"))
        own = scaled(frame(rotation, translation), size)
        rest = compose(self.rest(parent), own)
        return RigNode(
            filled_name(keys["name"]), parent, translation, rotation, size, follow, bone, own, rest
        )


def quaternion(node: Node) -> Quat:
    x, y, z, w = (item.real() for item in node.items(4))
    if not 0.25 <= dot((x, y, z, w), (x, y, z, w)) <= 4:
        node.reject("must have a norm from 0.5 to 2")
    return x, y, z, w


def add_name(index: dict[str, int], owner: Node, name: str) -> None:
    """Gives a name the next index."""
    if name in index:
        owner.reject(f"uses the name {name!r} a second time")
    index[name] = len(index)


def look_up(index: Mapping[str, int], name: Node, kind: str) -> int:
    if name.text() not in index:
        name.reject(f"names no {kind}: {name.value!r}")
    return index[name.text()]
