"""Small scenes with a VR body, for the tests of its plots and its report."""

import numpy as np

import softsim
from support import write_csv
from vr_rigs import FLOOR, HEAD, LEFT, NO_PLAYER, RIGHT, SABRE, about, keyed, path, wall

BALL = {
    "name": "ball",
    "shape": "sphere",
    "radius_m": 0.05,
    "position_m": [0.2, 1.05, -0.9],
    "restitution": 0.8,
}
PROPS = {"rate_hz": 90, "vr_body": NO_PLAYER | {"props": [BALL], "obstacles": [FLOOR]}}

#: The right hand loses its sabre at the wall, and snaps through. The left presses the pad, and grabs air.
ROOM = {
    "rate_hz": 90,
    "vr_body": {
        "props": [SABRE, BALL],
        "pads": [{"name": "belly", "position_m": [-0.25, 1.2, -0.65], "friction": 0}],
        "obstacles": [FLOOR, wall(0.5, 0.05)],
        "grabs": [{"hand": "left_hand", "from_s": 2.5}],
    },
}
IN_ROOM = {
    "head": path(HEAD, turn=about([0, 1, 0], lambda t: 0.3 * np.sin(2 * t))),
    "left_hand": path(LEFT, z=keyed((0.3, 0), (0.8, -0.22), (1.4, -0.22), (1.8, 0))),
    "right_hand": path(RIGHT, x=keyed((0.5, 0), (1, 0.55), (1.6, 0.55), (2, 1.4), (2.4, 1.4), (2.8, 0))),
}


def waving():
    def wave(size, speed):
        return lambda t: size * np.sin(speed * t)

    return {
        "head": path([0, 1.68, 0], x=wave(0.2, 2), turn=about([0.28, 0.96, 0], wave(0.8, 3))),
        "left_hand": path(LEFT, x=wave(0.3, 2), y=wave(0.2, 5), turn=about([1, 0, 0], wave(0.7, 5))),
        "right_hand": path(RIGHT, x=wave(-0.5, 3), z=wave(0.6, 2), turn=about([0, 0, 1], wave(1, 4))),
    }


def take(folder, seconds, **trackers):
    time_s = np.arange(round(90 * seconds) + 1) / 90
    file = write_csv(folder / "take.csv", time_s, **{name: poses(time_s) for name, poses in trackers.items()})
    return softsim.Trace(file, units="m", axes="openxr")


def in_room(folder, scene=ROOM, seconds=3, **settings):
    return softsim.run(scene, take(folder, seconds, **IN_ROOM), **settings)
