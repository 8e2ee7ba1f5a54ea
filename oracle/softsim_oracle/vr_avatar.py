"""The keys of a VR body's avatar, and the nodes that they call for (spec 16.8)."""

from collections.abc import Mapping
from typing import NamedTuple

from .document import Node
from .geometry import Quat, normalise
from .nodes import quaternion
from .rig import Rig
from .vr_parts import name_or_null

SIDES = ("left", "right")

_KEYS = ("hips", "controller", "head", "neck_share", "calibrate_tick", "facing")


class Limb(NamedTuple):
    """An arm that is not left to the animation."""

    hand: int  # Among the hands that exist.
    upper: int  # Nodes.
    lower: int
    end: int
    rotation: Quat


class Avatar(NamedTuple):
    hips_from: str  # "torso", "controller" or "animation".
    controller: str | None
    head_from: str  # "headset", "view" or "animation".
    neck_share: float
    calibrate_tick: int
    facing: Quat  # Normalised.
    hips: int  # Nodes.
    neck: int | None
    head: int
    limbs: list[Limb]


def parse_avatar(node: Node, rig: Rig, hands: Mapping[str, int]) -> Avatar:
    keys = node.members((*_KEYS, *(f"{side}_hand_rotation" for side in SIDES)))
    humanoid = rig.humanoid

    def find(bone: str) -> int:
        if bone not in humanoid:
            node.reject(f"needs a node with the bone {bone!r}")
        if rig.tree.nodes[humanoid[bone]].follow is None:
            node.reject(f"needs a 'follow' on the node with the bone {bone!r}")
        return humanoid[bone]

    hips_from = keys["hips"].choice("torso", "controller", "animation")
    controller = name_or_null(keys["controller"])
    if (controller is not None) != (hips_from == "controller"):
        keys["controller"].reject("must name a tracker if 'hips' is 'controller', and else be null")
    limbs: list[Limb] = []
    for side in SIDES:
        if (rotation := keys[f"{side}_hand_rotation"]).value is None:
            continue
        if f"{side}_hand" not in hands:
            rotation.reject("must be null, since that hand does not exist")
        upper, lower, end = (find(side + bone) for bone in ("UpperArm", "LowerArm", "Hand"))
        limbs.append(Limb(hands[f"{side}_hand"], upper, lower, end, quaternion(rotation)))
    return Avatar(
        hips_from=hips_from,
        controller=controller,
        head_from=keys["head"].choice("headset", "view", "animation"),
        neck_share=keys["neck_share"].real(0, 1),
        calibrate_tick=keys["calibrate_tick"].integer(0),
        facing=normalise(quaternion(keys["facing"])),
        hips=find("hips"),
        neck=find("neck") if "neck" in humanoid else None,
        head=find("head"),
        limbs=limbs,
    )
