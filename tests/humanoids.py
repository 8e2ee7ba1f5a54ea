"""An avatar, and a recording of a performer of the same shape."""

import numpy as np
from scipy.spatial.transform import Rotation

from rigs import DOWN, along, spring_model

# Each bone's parent, and its place in a T-pose that faces +Z.
TRUNK = {"hips": (None, [0, 1, 0]), "spine": ("hips", [0, 1.1, 0]), "chest": ("spine", [0, 1.3, 0])}
TRUNK |= {"neck": ("chest", [0, 1.5, 0]), "head": ("neck", [0, 1.6, 0])}
BODY = dict(TRUNK)
for side, x in (("left", 1), ("right", -1)):
    BODY[f"{side}UpperArm"] = ("chest", [0.2 * x, 1.45, 0])
    BODY[f"{side}LowerArm"] = (f"{side}UpperArm", [0.5 * x, 1.45, 0])
    BODY[f"{side}Hand"] = (f"{side}LowerArm", [0.75 * x, 1.45, 0])
    BODY[f"{side}UpperLeg"] = ("hips", [0.1 * x, 0.9, 0])
    BODY[f"{side}LowerLeg"] = (f"{side}UpperLeg", [0.1 * x, 0.5, 0])
    BODY[f"{side}Foot"] = (f"{side}LowerLeg", [0.1 * x, 0.1, 0])
NAMES = list(BODY)


def avatar(size=1, is_old=False):
    """Its nodes have rest rotations of their own, and a ponytail hangs from its head. An old one faces -Z."""
    turns = dict(zip(NAMES, Rotation.random(len(NAMES), random_state=1), strict=True)) | {
        None: Rotation.identity()
    }
    places = {
        name: np.multiply(place, [-size, size, -size] if is_old else size)
        for name, (_, place) in BODY.items()
    }
    nodes = [
        {
            "name": f"J_{name}",
            "translation": turns[parent].inv().apply(places[name] - places.get(parent, 0)).tolist(),
            "rotation": (turns[parent].inv() * turns[name]).as_quat().tolist(),
            "children": [index for index, child in enumerate(NAMES) if BODY[child][0] == name],
        }
        for name, (parent, _) in BODY.items()
    ]
    tail = len(nodes)
    nodes[NAMES.index("head")]["children"].append(tail)
    nodes += [{"name": "pony", "children": [tail + 1]}, {"name": "tail", "translation": DOWN}]
    if is_old:
        bones = [{"bone": name, "node": index} for index, name in enumerate(NAMES)]
        extensions = {
            "VRM": {
                "humanoid": {"humanBones": bones},
                "secondaryAnimation": {"boneGroups": [{"bones": [tail]}]},
            }
        }
    else:
        extensions = {
            "VRMC_vrm": {
                "humanoid": {"humanBones": {name: {"node": index} for index, name in enumerate(NAMES)}}
            },
            "VRMC_springBone": {"springs": [{"joints": [{"node": tail}, {"node": tail + 1}]}]},
        }
    return spring_model() | {"nodes": nodes, "extensions": extensions}


def dance(path, facing_degrees=0, arms_down_degrees=0):
    """Writes a BVH file in centimetres, and returns each joint's place in each frame in metres."""
    facing = Rotation.from_euler("y", facing_degrees, degrees=True)
    time = np.arange(31) / 60
    lines, columns, places = ["HIERARCHY"], [], {}

    def add(name, above, origin):
        parent, place = BODY[name]
        offset = np.subtract(place, BODY[parent][1]) if parent else np.zeros(3)
        if name.endswith(("LowerArm", "Hand")):
            offset = Rotation.from_euler("z", -np.sign(place[0]) * arms_down_degrees, degrees=True).apply(
                offset
            )
        offset = facing.apply(offset)
        angles = 25 * np.sin(np.outer(time, [3, 4, 5]) + NAMES.index(name))
        turn = above * Rotation.from_euler("ZXY", angles, degrees=True)
        places[name] = origin + above.apply(offset)
        lines.extend(
            [
                f"{'JOINT' if parent else 'ROOT'} {name[0].upper()}{name[1:]}",
                "{",
                "OFFSET {} {} {}".format(*100 * offset),
            ]
        )
        lines.append(
            ("CHANNELS 3" if parent else "CHANNELS 6 Xposition Yposition Zposition")
            + " Zrotation Xrotation Yrotation"
        )
        columns.extend([angles] if parent else [100 * origin, angles])
        children = [child for child in NAMES if BODY[child][0] == name]
        for child in children:
            add(child, turn, places[name])
        lines.extend(["}"] if children else ["End Site", "{", "OFFSET 0 1 0", "}", "}"])

    add("hips", Rotation.identity(len(time)), along(x=time, y=0.95, z=0.2))
    lines += ["MOTION", f"Frames: {len(time)}", f"Frame Time: {1 / 60}"]
    path.write_text("\n".join(lines + [" ".join(map(str, row)) for row in np.hstack(columns)]) + "\n")
    return places
