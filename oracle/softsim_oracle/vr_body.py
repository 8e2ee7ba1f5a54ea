"""The VR body of a resolved scene: its parts checked against each other, and its trackers (spec 16.1)."""

from dataclasses import dataclass
from typing import NamedTuple

from .document import Node
from .geometry import Vec3
from .nodes import add_name
from .parts import vector
from .rig import Rig
from .vr_avatar import SIDES, Avatar, parse_avatar
from .vr_parts import (
    Hand,
    Keys,
    Obstacle,
    Pad,
    Prop,
    Torso,
    amount,
    name_or_null,
    parse_hand,
    parse_obstacle,
    parse_pad,
    parse_prop,
    parse_torso,
    size,
)
from .vr_script import Hold, PlaySpaceKeys, parse_holds, parse_play_space

_HANDS = tuple(f"{side}_hand" for side in SIDES)
_LISTS = ("props", "pads", "obstacles")
_FOR_PROBES = ("step_m", "display_hz")
_SETTINGS = ("arms", "grip", "play_space", "grabs", "avatar", "gravity_m_s2", "bounce_m_s")


class Arms(NamedTuple):
    shoulder_m: Vec3  # Of the right arm, as is the pole.
    pole: Vec3
    upper_m: float
    lower_m: float
    reach: float
    lean_until: float
    pole_hand_share: float
    pole_per_s: float
    lean_after_s: float
    lean_m: float
    lean_per_s: float


class Grip(NamedTuple):
    reach_m: float
    break_m: float
    two_hand_break_m: float
    strain_m: float
    strain_s: float


@dataclass(frozen=True, slots=True)
class VrBody:
    head: str | None  # A tracker.
    hands: list[Hand]  # Those that exist, left first.
    props: list[Prop]
    pads: list[Pad]
    torso: Torso | None
    obstacles: list[Obstacle]
    arms: Arms
    grip: Grip
    play_space: PlaySpaceKeys
    grabs: list[Hold]
    avatar: Avatar | None
    gravity_m_s2: Vec3
    bounce_m_s: float

    @property
    def bodies(self) -> list[Hand | Prop | Pad | Torso]:
        return [*self.hands, *self.props, *self.pads, *([self.torso] if self.torso else [])]

    @property
    def body_names(self) -> list[str]:
        return [body.part.name for body in self.bodies]

    @property
    def chaser_names(self) -> list[str]:
        return [body.part.name for body in self.bodies if not isinstance(body, Prop)]

    @property
    def arm_names(self) -> list[str]:
        return [hand.part.name for hand in self.hands] if self.torso else []

    @property
    def trackers(self) -> list[str]:
        """Those whose input it reads, in the scene's order. One may be there twice."""
        controller = self.avatar.controller if self.avatar else None
        names = (
            self.head,
            *(hand.follow for hand in self.hands),
            controller,
            *(pad.follow for pad in self.pads),
        )
        return [name for name in names if name is not None]

    @property
    def givers(self) -> list[str]:
        """The bodies that give their poses to any tracker of the same name."""
        return [body.part.name for body in self.bodies if isinstance(body, Prop | Torso)]


def parse_vr_body(node: Node, rig: Rig | None) -> VrBody:
    keys = node.members(("head", *_HANDS, "torso", *_LISTS, *_SETTINGS, *_FOR_PROBES))
    for key in _FOR_PROBES:
        amount(keys[key])
    hands = [parse_hand(keys[name], name) for name in _HANDS if keys[name].value is not None]
    hand_index = {hand.part.name: i for i, hand in enumerate(hands)}
    props = [parse_prop(item, hand_index) for item in keys["props"].items()]
    avatar = None
    if keys["avatar"].value is not None:
        if rig is None or keys["torso"].value is None:
            keys["avatar"].reject("must be null unless there are nodes and a torso")
        avatar = parse_avatar(keys["avatar"], rig, hand_index)
    body = VrBody(
        head=name_or_null(keys["head"]),
        hands=hands,
        props=props,
        pads=[parse_pad(item, rig.tree if rig else None) for item in keys["pads"].items()],
        torso=None if keys["torso"].value is None else parse_torso(keys["torso"]),
        obstacles=list(map(parse_obstacle, keys["obstacles"].items())),
        arms=_arms(keys["arms"]),
        grip=_grip(keys["grip"]),
        play_space=parse_play_space(keys["play_space"], hand_index),
        grabs=parse_holds(keys["grabs"], hand_index, {prop.part.name: i for i, prop in enumerate(props)}),
        avatar=avatar,
        gravity_m_s2=vector(keys["gravity_m_s2"]),
        bounce_m_s=size(keys["bounce_m_s"]),
    )
    _check_parts(node, keys, body)
    _check_trackers(node, body, rig)
    return body


def _arms(node: Node) -> Arms:
    keys = node.members(Arms._fields)
    return Arms(
        vector(keys["shoulder_m"]),
        vector(keys["pole"]),
        *(amount(keys[key]) for key in ("upper_m", "lower_m")),
        *(keys[key].real(0, 1) for key in ("reach", "lean_until", "pole_hand_share")),
        *(size(keys[key]) for key in ("pole_per_s", "lean_after_s", "lean_m", "lean_per_s")),
    )


def _grip(node: Node) -> Grip:
    keys = node.members((*Grip._fields, "button"))
    keys["button"].choice("grab", "pull", "ignore")
    return Grip(*(size(keys[key]) for key in Grip._fields))


def _check_parts(node: Node, keys: Keys, body: VrBody) -> None:
    if not body.bodies:
        node.reject("must have a hand, a prop, a pad or a torso")
    if body.torso is not None and body.head is None:
        keys["torso"].reject("must be null if 'head' is")
    names = {name: 0 for name in (*_HANDS, "torso") if keys[name].value is not None}
    for item in (item for key in _LISTS for item in keys[key].items()):
        add_name(names, item, item.member("name").text())
    holders = [prop.held_by for prop in body.props if prop.held_by is not None]
    if len(set(holders)) < len(holders):
        keys["props"].reject("must not have two that are 'held_by' one hand")
    if body.avatar and body.avatar.hips_from == "torso" and any(pad.node is not None for pad in body.pads):
        keys["pads"].reject("must have no 'node' if the avatar's 'hips' is 'torso'")


def _check_trackers(node: Node, body: VrBody, rig: Rig | None) -> None:
    worn = [name for name in (body.head, *(hand.follow for hand in body.hands)) if name is not None]
    if len(set(worn)) < len(worn):
        node.reject("must have different trackers for the head and the hands")
    for pad in body.pads:
        if pad.follow in worn:
            node.reject(f"has a pad that follows the tracker of the head or a hand: {pad.follow!r}")
    for name in body.givers:
        if name in body.trackers:
            node.reject(f"follows the tracker {name!r}, which the body of that name gives")
    followed = _posing_trackers(body, rig) if rig else []
    among = "among those of its pads and its avatar, and their ancestors"
    for name in followed:
        if name in worn or name in body.givers:
            node.reject(f"has a node {among}, that follows {name!r}, which takes a pose from the VR body")
        if followed.count(name) > 1:
            node.reject(f"has two nodes {among}, that follow the tracker {name!r}")


def _posing_trackers(body: VrBody, rig: Rig) -> list[str]:
    """The `follow` of each node of a pad or of the avatar, and of each of their ancestors, that has one."""
    starts = [pad.node for pad in body.pads]
    if avatar := body.avatar:
        starts += avatar.hips, avatar.neck, avatar.head
        starts += (index for limb in avatar.limbs for index in (limb.upper, limb.lower, limb.end))
    nodes = rig.tree.nodes
    reached: set[int] = set()
    for index in starts:
        while index is not None and index not in reached:
            reached.add(index)
            index = nodes[index].parent
    return [name for index in sorted(reached) if (name := nodes[index].follow) is not None]
