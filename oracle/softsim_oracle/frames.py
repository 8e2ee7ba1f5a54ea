"""What a reader does to give frames: times, kinematics, units and axes (spec 4 to 4.2)."""

from collections.abc import Callable, Sequence

from .elementary import cos, sin
from .errors import BadInput
from .geometry import IDENTITY, Pose, Quat, Vec3, add, multiply, rotate, scale

Joint = tuple[int, Vec3, Sequence[str]]  # Its parent's index or -1, its OFFSET, and its CHANNELS.
Sample = tuple[Vec3, Quat | None]  # A position, and perhaps a quaternion.

_HALF_ANGLE = {"deg": float.fromhex("0x1.1df46a2529d39p-7"), "rad": 0.5}
_POSITION_CHANNELS = ("Xposition", "Yposition", "Zposition")
_ROTATION_CHANNELS = {"Xrotation": "x", "Yrotation": "y", "Zrotation": "z"}

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "ticks": 1e7, "min": 1 / 60}
_AXES: dict[
    str, tuple[Callable[[float, float, float], Vec3], Callable[[float, float, float, float], Quat]]
] = {
    "openxr": (lambda x, y, z: (x, y, z), lambda x, y, z, w: (x, y, z, w)),
    "unity": (lambda x, y, z: (x, y, -z), lambda x, y, z, w: (-x, -y, z, w)),
    "unreal": (lambda x, y, z: (y, z, -x), lambda x, y, z, w: (-y, -z, x, w)),
    "z-up": (lambda x, y, z: (x, z, -y), lambda x, y, z, w: (x, z, -y, w)),
}


def seconds(time: float, unit: str) -> float:
    """A time in `s`, `ms`, `us`, `ns`, `ticks` of 100 ns or `min`, in seconds."""
    return time / _PER_SECOND[unit]


def euler(order: str, angles: Sequence[float], unit: str) -> Quat:
    """Turns about the axes that `order` names, such as `yxz`, by one angle each, in `deg` or `rad`.

    The order `rotator` takes its angles as `zyx` does: yaw, pitch, roll.
    """
    if order == "rotator":
        z, y, x = angles
        order, angles = "zyx", (z, -y, -x)
    rotation = IDENTITY
    for axis, angle in zip(order, angles, strict=True):
        h = angle * _HALF_ANGLE[unit]
        turn = [0.0, 0.0, 0.0]
        turn["xyz".index(axis)] = sin(h)
        rotation = multiply(rotation, (turn[0], turn[1], turn[2], cos(h)))
    return rotation


def bvh_times(frames: int, frame_time: float) -> list[float]:
    return [float(i) * frame_time for i in range(frames)]


def bvh_poses(joints: Sequence[Joint], row: Sequence[float]) -> list[Pose]:
    """Each joint's pose in one frame, in the file's units and axes (spec 4.1).

    Parents come before their children. `row` has the values of all the joints' channels, in order.
    """
    if len(row) != len([channel for _, _, channels in joints for channel in channels]):
        raise BadInput(f"a frame of {len(row)} values does not match the joints' channels")
    values = iter(row)
    poses: list[Pose] = []
    for parent, offset, channels in joints:
        translation, order, angles = list(offset), "", []
        for channel in channels:
            if channel in _POSITION_CHANNELS:
                translation[_POSITION_CHANNELS.index(channel)] = next(values)
            elif channel in _ROTATION_CHANNELS:
                order += _ROTATION_CHANNELS[channel]
                angles.append(next(values))
            else:
                raise BadInput(f"{channel!r} is not a BVH channel")
        position = translation[0], translation[1], translation[2]
        rotation = euler(order, angles, "deg")
        if parent >= 0:
            parent_position, parent_rotation = poses[parent]
            position = add(parent_position, rotate(parent_rotation, position))
            rotation = multiply(parent_rotation, rotation)
        poses.append((position, rotation))
    return poses


def convert(sample: Sample, units: str | float, axes: str) -> Sample:
    """A sample in metres and `openxr` axes (spec 4.2). `units` is a name, or a number of metres."""
    position, rotation = sample
    turn_position, turn_rotation = _AXES[axes]
    return (
        turn_position(*scale(position, _METRES[units] if isinstance(units, str) else units)),
        None if rotation is None else turn_rotation(*rotation),
    )
