"""Reading a large CSV recording beside pandas.read_csv, on one core, and how the cost grows with its size."""

import os
import sys

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation
from table import Row, medians, output_of, require, seconds_of

import softsim

RATE_HZ, LOOP_ROWS, ROUNDS = 90, 9000, 7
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
    info, table = softsim.Trace(path).info, pd.read_csv(path)
    last = table.iloc[-1][[f"right_hand_pos_{axis}" for axis in "xyz"]]
    is_same = info.frames == len(table) and np.allclose(info.trackers["right_hand"].last_m, last)
    require(is_same, "softsim and pandas read different tables")
    del table
    return medians(
        ROUNDS, lambda: {"ours": seconds_of(softsim.Trace, path), "peer": seconds_of(pd.read_csv, path)}
    )


def cost(path):
    """Seconds and added megabytes in a fresh process, so that its start-up does not flatter the ratios."""
    code = (
        "import sys, time, softsim\n"
        "def kb(key): return int(open('/proc/self/status').read().split(key)[1].split()[0])\n"
        "before, start = kb('VmRSS:'), time.perf_counter()\n"
        "softsim.Trace(sys.argv[1])\n"
        "print(time.perf_counter() - start, (kb('VmHWM:') - before) * 1024 / 1e6)"
    )
    return list(map(float, output_of(sys.executable, "-c", code, path).split()))


def growth(folder):
    paths = [write_table(folder / f"{size}.csv", size, "{:.6f}".format) for size in (100, 1000)]
    small, large = np.median([[cost(path) for path in paths] for _ in range(3)], axis=0)
    for path in paths:
        path.unlink()
    time, memory = large / small
    return (
        f"csv: 100 MB adds {small[1]:.0f} MB of memory. "
        f"1 GB takes {memory:.1f} times that, and {time:.1f} times as long."
    )


def rows(bench):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    for digits, number in ("6 decimals", "{:.6f}".format), ("17 digits", repr):
        s = beside_pandas(write_table(bench.folder / "table.csv", 100, number))
        yield Row(f"100 MB of CSV, {digits}", "s", s["ours"], "pandas", s["peer"], 2)
    bench.notes.append(growth(bench.folder))
    os.sched_setaffinity(0, cores)
