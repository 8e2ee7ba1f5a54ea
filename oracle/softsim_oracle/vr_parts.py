"""The parts of a VR body, each checked alone: hands, props, pads, the torso and obstacles (spec 16.1)."""

from collections.abc import Mapping
from typing import NamedTuple

from .document import Node
from .geometry import ORIGIN, Pose, Vec3, normalise
from .nodes import Tree, look_up, quaternion
from .parts import filled_name, vector
from .shapes import Shape, box_shape, plane_shape, round_shape

_SHAPE_KEYS = {
    "sphere": ("radius_m",),
    "capsule": ("radius_m", "length_m", "axis"),
    "box": ("size_m",),
    "plane": ("normal",),
}
_ROUND = ("sphere", "capsule")
_PART_KEYS = ("shape", "friction", "restitution", "layers", "mask")
_SPRING_KEYS = ("frequency_hz", "zeta")
_DRIVE_KEYS = ("mass_kg", "force_n", "torque_n_m", "steering", *_SPRING_KEYS, "damping", "ghost_m", "snap_m")
_PLACE_KEYS = ("name", "position_m", "rotation")
_ALL_LAYERS = (1 << 32) - 1

Keys = Mapping[str, Node]


class Part(NamedTuple):
    """What every part has."""

    name: str
    shape: Shape
    friction: float
    restitution: float
    layers: int
    mask: int


class Spring(NamedTuple):
    frequency_hz: float
    zeta: float


class Drive(NamedTuple):
    """How a hand or the torso chases its target."""

    force_n: float
    torque_n_m: float
    by_spring: bool  # False for `"steering": "velocity"`.
    spring: Spring
    world_damping: bool  # False for `"damping": "target"`.
    ghost_m: float
    snap_m: float | None


class Hand(NamedTuple):
    part: Part
    mass_kg: float
    drive: Drive
    follow: str
    offset_m: Vec3


class Torso(NamedTuple):
    part: Part
    mass_kg: float
    drive: Drive
    neck_m: Vec3
    trunk_m: float
    hand_yaw_full_m: float
    hand_yaw_share: float
    yaw_per_s: float

    @property
    def half(self) -> Vec3:
        """From its middle to its neck (spec 16.5)."""
        return 0.0, self.trunk_m * 0.5, 0.0


class Prop(NamedTuple):
    part: Part
    mass_kg: float
    pose: Pose  # Its own, which is in the hand's frame if it is `held_by` one.
    velocity_m_s: Vec3
    spin_rad_s: Vec3
    held_by: int | None  # Among the hands that exist.


class Pad(NamedTuple):
    part: Part
    mass_kg: float
    pose: Pose  # Its own.
    spring: Spring
    follow: str | None
    node: int | None


class Obstacle(NamedTuple):
    part: Part
    pose: Pose
    solid: bool


def parse_hand(item: Node, name: str) -> Hand:
    keys, part = _part(item, name, _ROUND, (*_DRIVE_KEYS, "follow", "offset_m"))
    mass_kg, follow = amount(keys["mass_kg"]), filled_name(keys["follow"])
    return Hand(part, mass_kg, _drive(keys), follow, vector(keys["offset_m"]))


def parse_torso(item: Node) -> Torso:
    own = "neck_m", "trunk_m", "hand_yaw_full_m", "hand_yaw_share", "yaw_per_s"
    keys, part = _part(item, "torso", (*_ROUND, "box"), (*_DRIVE_KEYS, *own))
    return Torso(
        part=part,
        mass_kg=amount(keys["mass_kg"]),
        drive=_drive(keys),
        neck_m=vector(keys["neck_m"]),
        trunk_m=amount(keys["trunk_m"]),
        hand_yaw_full_m=amount(keys["hand_yaw_full_m"]),
        hand_yaw_share=keys["hand_yaw_share"].real(0, 1),
        yaw_per_s=size(keys["yaw_per_s"]),
    )


def parse_prop(item: Node, hands: Mapping[str, int]) -> Prop:
    keys, part = _part(item, None, _ROUND, (*_PLACE_KEYS, "mass_kg", "velocity_m_s", "spin_rad_s", "held_by"))
    return Prop(
        part=part,
        mass_kg=amount(keys["mass_kg"]),
        pose=_own_pose(keys),
        velocity_m_s=vector(keys["velocity_m_s"]),
        spin_rad_s=vector(keys["spin_rad_s"]),
        held_by=None
        if keys["held_by"].value is None
        else look_up(hands, keys["held_by"], "hand that exists"),
    )


def parse_pad(item: Node, tree: Tree | None) -> Pad:
    """`tree` is None in a scene with no rig."""
    keys, part = _part(item, None, _ROUND, (*_PLACE_KEYS, "mass_kg", *_SPRING_KEYS, "follow", "node"))
    follow, node = name_or_null(keys["follow"]), None
    if keys["node"].value is not None:
        if follow is not None:
            item.reject("must not have both a 'follow' and a 'node'")
        if tree is None:
            keys["node"].reject("must be null in a scene with no nodes")
        node = tree.find(keys["node"])
        if tree.nodes[node].follow is None:
            keys["node"].reject("must name a node that has a 'follow'")
    return Pad(part, amount(keys["mass_kg"]), _own_pose(keys), _spring(keys), follow, node)


def parse_obstacle(item: Node) -> Obstacle:
    keys, part = _part(item, None, tuple(_SHAPE_KEYS), (*_PLACE_KEYS, "solid"))
    return Obstacle(part, _own_pose(keys), keys["solid"].boolean())


def size(node: Node) -> float:
    return node.real(0, 1e6)


def amount(node: Node) -> float:
    return node.real(1e-6, 1e6)


def name_or_null(node: Node) -> str | None:
    return None if node.value is None else filled_name(node)


def _part(
    item: Node, name: str | None, shapes: tuple[str, ...], others: tuple[str, ...]
) -> tuple[Keys, Part]:
    """The members of a part that has these other keys. `name` is None if it is among them."""
    shape = item.member("shape").choice(*shapes)
    keys = item.members((*_PART_KEYS, *_SHAPE_KEYS[shape], *others))
    return keys, Part(
        name=name or filled_name(keys["name"]),
        shape=_shape(shape, keys),
        friction=size(keys["friction"]),
        restitution=keys["restitution"].real(0, 1),
        layers=keys["layers"].integer(0, _ALL_LAYERS),
        mask=keys["mask"].integer(0, _ALL_LAYERS),
    )


def _shape(shape: str, keys: Keys) -> Shape:
    if shape == "sphere":
        return round_shape(amount(keys["radius_m"]))
    if shape == "capsule":
        axis = "xyz".index(keys["axis"].choice(*"xyz"))
        return round_shape(amount(keys["radius_m"]), amount(keys["length_m"]), axis)
    if shape == "box":
        x, y, z = map(amount, keys["size_m"].items(3))
        return box_shape((x, y, z))
    if (normal := vector(keys["normal"])) == ORIGIN:
        keys["normal"].reject("must not be zero")
    return plane_shape(normal)


def _own_pose(keys: Keys) -> Pose:
    return vector(keys["position_m"]), normalise(quaternion(keys["rotation"]))


def _spring(keys: Keys) -> Spring:
    return Spring(keys["frequency_hz"].real(0.001, 10000), keys["zeta"].real(0, 1000))


def _drive(keys: Keys) -> Drive:
    return Drive(
        force_n=amount(keys["force_n"]),
        torque_n_m=amount(keys["torque_n_m"]),
        by_spring=keys["steering"].choice("velocity", "spring") == "spring",
        spring=_spring(keys),
        world_damping=keys["damping"].choice("target", "world") == "world",
        ghost_m=size(keys["ghost_m"]),
        snap_m=None if keys["snap_m"].value is None else size(keys["snap_m"]),
    )
