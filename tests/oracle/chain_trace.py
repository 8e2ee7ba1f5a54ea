"""Generates corpora/traces/chains.csv: 0.7 s of a figure that shakes its chains about.

    PYTHONPATH=oracle python tests/oracle/chain_trace.py > corpora/traces/chains.csv

The head's pose is in the frame of the hips. The hand carries no chain, and no node follows the charm.

    0.105 s    The head turns a whole circle in 2 ms, which flips the sign of its quaternion between two rows
    0.2 s      The hand teleports
    0.26 s     The charm teleports
    0.38 s     The hips teleport by 0.8 m
"""

from softsim_oracle.elementary import sin
from softsim_oracle.frames import euler

TIMES_MS = sorted([*range(0, 701, 20), 104, 105, 106, 107])
WHIRL_DEG = {105: 120, 106: 240}
NAMES = ("hips", "head", "hand", "charm")


def pose(name: str, ms: int) -> list[float]:
    t = ms / 1000
    if name == "hips":
        place = [0.12 * sin(11 * t) + 0.8 * (ms >= 380), 1 + 0.04 * sin(23 * t), 0.09 * sin(14 * t)]
        angles = [40 * sin(9 * t), 14 * sin(13 * t), 10 * sin(17 * t)]
    elif name == "head":
        place = [0.0, 0.5, 0.01 * sin(19 * t)]
        whirl = 360 if ms > 106 else WHIRL_DEG.get(ms, 0)
        angles = [50 * sin(12 * t) + whirl, 30 * sin(16 * t), 20 * sin(7 * t)]
    elif name == "hand":
        place = [0.3 - 0.25 * sin(8 * t), 0.8 + 0.1 * sin(15 * t), 0.12 - 0.3 * (ms >= 200)]
        angles = [60 * sin(6 * t), 0.0, 45 * sin(10 * t)]
    else:
        place = [0.1 * sin(21 * t), 1.2 + 0.4 * (ms >= 260), 0.05 * sin(9 * t)]
        angles = [0.0, 25 * sin(8 * t), 50 * sin(13 * t)]
    return [*place, *euler("yxz", angles, "deg")]


def generate() -> str:
    suffixes = [f"pos_{axis}" for axis in "xyz"] + [f"rot_{axis}" for axis in "xyzw"]
    rows = [["time", *(f"{name}_{suffix}" for name in NAMES for suffix in suffixes), "synthetic"]]
    for ms in TIMES_MS:
        rows.append([f"{ms / 1000:.3f}", *(f"{x:.4f}" for name in NAMES for x in pose(name, ms)), "1"])
    return "".join(",".join(row) + "\n" for row in rows)


if __name__ == "__main__":
    print(generate(), end="")
