"""Generates corpora/traces/broken.csv: 3.8 s of a figure that sways, with each fault of spec 4.3 and 4.4.

    PYTHONPATH=oracle python tests/oracle/broken_trace.py > corpora/traces/broken.csv

Frames are about 20 ms apart.

    0            A T-pose, from which both hands spring
    0 to 19      The marker, which has no rotation, starts late
    22 to 30     The hips are lost for 0.2 s, which is bridged by default
    35           A spike of the right hand
    61 and 64    The left hand leaps twice and does not come back, which leaves a piece of three samples
    80 to 99     The left hand is lost
    110          Everything teleports by 1 m. From here the marker has every fifth frame, too few to filter
    120 to 122   A spike of the left hand
    130 to 147   The right hand leaps away, and comes back too late for a spike
    146 to 169   The chest is lost
    166 on       The marker has ended early
"""

from softsim_oracle.elementary import sin
from softsim_oracle.frames import euler

FRAMES = 191
HOMES = {
    "head": (0.0, 1.62, 0.0),
    "chest": (0.0, 1.32, 0.02),
    "hips": (0.0, 0.95, 0.03),
    "left_hand": (-0.28, 1.05, -0.25),
    "right_hand": (0.28, 1.05, -0.25),
    "marker": (0.12, 0.45, -0.05),
}
T_POSE = HOMES | {"left_hand": (-0.8, 1.42, 0.0), "right_hand": (0.8, 1.42, 0.0)}
LOST = {
    "hips": range(22, 31),
    "left_hand": range(80, 100),
    "chest": range(146, 170),
    "marker": [*range(20), *(frame for frame in range(110, 166) if frame % 5), *range(166, FRAMES)],
}
SHIFTS = [  # A tracker, its frames, an axis and metres.
    ("right_hand", range(35, 36), 1, 0.9),
    ("left_hand", range(61, 80), 0, -0.45),
    ("left_hand", range(64, 80), 1, 0.45),
    ("left_hand", range(120, 123), 2, -0.7),
    ("right_hand", range(130, 148), 2, -0.5),
    *((name, range(110, FRAMES), 0, 1.0) for name in HOMES),
]


def columns(name: str) -> list[str]:
    rotation = [] if name == "marker" else [f"{name}_rot_{axis}" for axis in "xyzw"]
    return [f"{name}_pos_{axis}" for axis in "xyz"] + rotation


def cells(name: str, frame: int, t: float) -> list[str]:
    count = len(columns(name))
    if frame in LOST.get(name, ()):
        return [""] * count
    if frame == 0:
        values = [*T_POSE[name], 0, 0, 0, 1]
    else:
        phase = list(HOMES).index(name)
        reach = 0.12 if name.endswith("hand") else 0.02
        x, y, z = HOMES[name]
        values = [
            x + 0.08 * sin(3.1 * t),
            y + 0.03 * sin(11.3 * t) + 0.001 * sin(97 * t + phase),
            z + reach * sin(5.7 * t + phase),
        ]
        for tracker, frames, axis, metres in SHIFTS:
            if tracker == name and frame in frames:
                values[axis] += metres
        angles = [35 * sin(2.3 * t + phase), 12 * sin(5.7 * t), 6 * sin(3.1 * t + phase)]
        sign = -1 if name == "head" and frame % 40 >= 25 else 1
        values += [sign * component for component in euler("yxz", angles, "deg")]
    return [f"{value:.4f}" for value in values[:count]]


def generate() -> str:
    rows = [["time", *(column for name in HOMES for column in columns(name)), "synthetic"]]
    for frame in range(FRAMES):
        t = (20 * frame + (0, 2, -1)[frame % 3]) / 1000
        rows.append([f"{2 + t:.3f}", *(cell for name in HOMES for cell in cells(name, frame, t)), "1"])
    return "".join(",".join(row) + "\n" for row in rows)


if __name__ == "__main__":
    print(generate(), end="")
