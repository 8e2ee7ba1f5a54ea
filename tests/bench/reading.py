"""Reading a large CSV recording beside pandas.read_csv, on one core, and how the cost grows with its size."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation
from sweep import row, timed, verdict

import softsim

RATE_HZ, LOOP_ROWS, REPEATS = 90, 9000, 7
HOMES = {"head": [0, 1.6, 0], "left_hand": [-0.2, 1.2, -0.3], "right_hand": [0.2, 1.2, -0.3]}
PARTS = ["pos_x", "pos_y", "pos_z", "rot_x", "rot_y", "rot_z", "rot_w"]


def poses():
    """A head and two hands that sway with 0.2 mm of noise, and end where they began."""
    random = np.random.default_rng(0)
    turns = 2 * np.pi * np.arange(LOOP_ROWS)[:, None] / LOOP_ROWS

    def sway(size):
        return size * np.sin(turns * random.integers(20, 90, 3) + random.uniform(0, 6, 3))

    columns = []
    for home in HOMES.values():
        columns += [home + sway(0.1) + random.normal(0, 2e-4, (LOOP_ROWS, 3))]
        columns += [Rotation.from_rotvec(sway(0.6)).as_quat()]
    return np.hstack(columns)


def write_table(path, megabytes, number):
    loop = [",".join(map(number, values)) for values in poses().tolist()]
    header = ["time_s", *(f"{name}_{part}" for name in HOMES for part in PARTS)]
    with path.open("w") as file:
        size, index = file.write(",".join(header) + "\n"), 0
        while size < megabytes * 1e6:
            size += file.write(f"{number(index / RATE_HZ)},{loop[index % LOOP_ROWS]}\n")
            index += 1
    return path


def beside_pandas(path):
    ours, theirs = [], []
    for _ in range(REPEATS):
        seconds, trace = timed(lambda: softsim.Trace(path))
        ours.append(seconds)
        seconds, table = timed(lambda: pd.read_csv(path))
        theirs.append(seconds)
        last = table.iloc[-1][[f"right_hand_pos_{axis}" for axis in "xyz"]]
        if trace.info.frames != len(table) or not np.allclose(trace.info.trackers["right_hand"].last_m, last):
            sys.exit("softsim and pandas read different tables")
        del trace, table
    ratio = statistics.median(theirs) / statistics.median(ours)
    row("pandas.read_csv", statistics.median(theirs))
    row("softsim.Trace", statistics.median(ours), f"{ratio:.2f}x pandas (goal 2x: {verdict(ratio >= 2)})")


def cost(path):
    """Seconds and added megabytes in a fresh process, so that its start-up does not flatter the ratios."""
    code = (
        "import sys, time, softsim\n"
        "def kb(key): return int(open('/proc/self/status').read().split(key)[1].split()[0])\n"
        "before, start = kb('VmRSS:'), time.perf_counter()\n"
        "softsim.Trace(sys.argv[1])\n"
        "print(time.perf_counter() - start, (kb('VmHWM:') - before) * 1024 / 1e6)"
    )
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True)
    return list(map(float, done.stdout.split()))


def growth(folder):
    sizes = [10, 100, 1000]
    paths = [write_table(folder / f"{size}.csv", size, "{:.6f}".format) for size in sizes]
    costs = np.median([[cost(path) for path in paths] for _ in range(REPEATS)], axis=0)
    for index, (seconds, megabytes) in enumerate(costs):
        remark = f"{megabytes:5.0f} MB"
        if index > 0:
            time, memory = costs[index] / costs[index - 1]
            met = verdict(max(time, memory) <= 12)
            remark += f"  {time:.1f}x the time, {memory:.1f}x the memory (goal 12x: {met})"
        row(f"{sizes[index]} MB", seconds, remark)
        paths[index].unlink()


def report_reading(folder):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    for digits, number in ("6 decimals", "{:.6f}".format), ("all 17 digits", repr):
        print(
            f"\nA 100 MB CSV of a head and two hands, with {digits}. One core, median seconds of {REPEATS}."
        )
        beside_pandas(write_table(folder / "table.csv", 100, number))
    print(f"\nsoftsim.Trace on such tables with 6 decimals. Median seconds and added memory of {REPEATS}.")
    growth(folder)
    os.sched_setaffinity(0, cores)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report_reading(Path(name))
