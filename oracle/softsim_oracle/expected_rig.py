"""What the oracle expects of the datasets that a rig adds to a run file (spec 6.8)."""

from collections.abc import Sequence

from .colliders import Placed
from .compare import Values
from .geometry import Vec3, add
from .rig import Rig
from .rig_run import RigRow


def constants(rig: Rig) -> dict[str, Values]:
    places = [(chain, j) for chain in rig.chains for j in range(len(chain.joints))]
    return {
        "/chains/name": [rig.tree.nodes[joint].name for joint in rig.joints],
        "/chains/chain": [chain.name for chain, _ in places],
        "/chains/parent": [index - 1 if j else -1 for index, (_, j) in enumerate(places)],
    }


def trajectory(rig: Rig, rows: Sequence[RigRow]) -> dict[str, Values]:
    """For the stored rows, in the order of preference."""
    joints, humanoid = rig.joints, rig.humanoid.values()
    bones = [
        chain.first_bone + j - 1 if j else None for chain in rig.chains for j in range(len(chain.joints))
    ]
    placed = [row.posed.collider(index) for row in rows for index in range(len(rig.colliders))]
    return {
        "/chains/position_m": [x for row in rows for joint in joints for x in row.posed.origin(joint)],
        "/chains/rotation": [x for row in rows for joint in joints for x in row.posed.world_rotation(joint)],
        "/chains/touched": [int(bone is not None and row.touched[bone]) for row in rows for bone in bones],
        "/colliders/start_m": [x for each in placed for x in each.a],
        "/colliders/end_m": [x for each in placed for x in _end(each)],
        "/humanoid/position_m": [x for row in rows for node in humanoid for x in row.posed.origin(node)],
    }


def _end(placed: Placed) -> Vec3:
    return add(placed.a, placed.normal) if placed.collider.shape == "plane" else placed.b
