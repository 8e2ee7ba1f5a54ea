"""Generates corpora/traces/player.csv: 0.8 s of a VR player, and of a figure that an animation sways.

    PYTHONPATH=oracle python tests/oracle/player_trace.py > corpora/traces/player.csv

Each bone's pose is in the frame of its parent, and the figure faces +Z in a T-pose.

    0.1 s     The left hand starts to reach further than its arm, and is back by 0.45 s
    0.3 s     The right hand starts to roll through more than a whole turn
    0.5 s     The right hand teleports
    0.6 s     The head and the figure's hips teleport
"""

from softsim_oracle.elementary import sin
from softsim_oracle.frames import euler

TIMES_MS = range(0, 801, 25)
MOVERS = ("head", "left_hand", "right_hand", "hips", "neck")
STILL = {"skull": (0, 0.1, 0)}
for side, out in (("left", 1), ("right", -1)):
    STILL |= {f"{side}_upper": (0.18 * out, 0.4, 0), f"{side}_lower": (0.3 * out, 0, 0)}
    STILL[f"{side}_wrist"] = (0.28 * out, 0, 0)


def pose(name: str, ms: int) -> list[float]:
    t = ms / 1000
    if name == "head":
        place = [0.1 * sin(7 * t) + 0.9 * (ms >= 600), 1.6 + 0.03 * sin(17 * t), 0.05 * sin(9 * t)]
        angles = [35 * sin(6 * t), 20 * sin(11 * t), 8 * sin(13 * t)]
    elif name == "left_hand":
        reach = 0.5 * sin(9 * (t - 0.1)) if 100 < ms < 450 else 0
        place = [-0.25 + 0.1 * sin(5 * t), 1.2 + 0.12 * sin(14 * t), -0.3 - reach]
        angles = [30 * sin(8 * t), 50 * sin(10 * t), 25 * sin(12 * t)]
    elif name == "right_hand":
        place = [0.25 + 0.25 * sin(8 * t), 1.2 - 0.1 * sin(19 * t), -0.3 + 0.8 * (ms >= 500)]
        angles = [60 * sin(9 * t), 20 * sin(15 * t), 900 * max(t - 0.3, 0)]
    elif name == "hips":
        place = [0.5 + 0.05 * sin(10 * t), 0.9 + 0.02 * sin(21 * t), -0.35 - 0.7 * (ms >= 600)]
        angles = [25 * sin(7 * t), 10 * sin(12 * t), 6 * sin(16 * t)]
    else:
        place = [0.0, 0.2, 0.0]
        angles = [10 * sin(13 * t), 15 * sin(9 * t), 0.0]
    return [*place, *euler("yxz", angles, "deg")]


def generate() -> str:
    places = [f"pos_{axis}" for axis in "xyz"]
    header = [f"{name}_{key}" for name in MOVERS for key in places + [f"rot_{axis}" for axis in "xyzw"]]
    rows = [["time", *header, *(f"{name}_{key}" for name in STILL for key in places), "synthetic"]]
    for ms in TIMES_MS:
        moving = [f"{x:.4f}" for name in MOVERS for x in pose(name, ms)]
        rows.append(
            [f"{ms / 1000:.3f}", *moving, *(f"{x:g}" for place in STILL.values() for x in place), "1"]
        )
    return "".join(",".join(row) + "\n" for row in rows)


if __name__ == "__main__":
    print(generate(), end="")
