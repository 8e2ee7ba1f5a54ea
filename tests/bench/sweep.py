"""A sweep beside Numba and the bare kernel, on the same plants, recording and threads."""

import os
import sys
import time

import numba
import numba_peers
import numpy as np
from table import Row, json_from, medians, output_of, require, seconds_of

import softsim

TICKS, HOLD_TICKS, RATE_HZ, ROUNDS = 3600, 600, 60, 7
GRID = {"k": range(50, 1050, 5), "c": range(20, 520, 5), "clamp_units": range(2, 7)}
MILLION = GRID | {"k": range(50, 1050), "c": range(20, 420, 2)}
THREADS = len(os.sched_getaffinity(0))


def require_same(grid, rows):
    metres = 1 / 256 / 64
    expected = {
        "rms_offset_m": np.sqrt(rows[:, 0] / TICKS) * metres,
        "peak_offset_m": np.sqrt(rows[:, 1]) * metres,
        "clamp_share": rows[:, 2] / TICKS,
        "final_hash": rows[:, 3].astype(np.uint64),
        "time_to_rest_s": np.where(rows[:, 4] < 0, np.inf, rows[:, 4] / RATE_HZ),
    }
    for name, values in expected.items():
        require(np.array_equal(grid[name].values.ravel(), values), f"the sweep's {name} differs from Numba's")


def million_plants(bench):
    """The peak is the process's own count, since ru_maxrss would inherit ours."""
    arguments = {"trace": str(bench.recording), "follow": "head", "ticks": TICKS} | MILLION
    code = (
        "import softsim; "
        f"softsim.sweep('run', output={str(bench.folder / 'million.nc')!r}, **{arguments!r}); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    start = time.perf_counter()
    megabytes = int(output_of(sys.executable, "-c", code)) * 1024 / 1e6
    return f"sweep: a million plants, saved, take {time.perf_counter() - start:.1f} s and {megabytes:.0f} MB."


def compare(bench, follow):
    driven = {"trace": softsim.Trace(bench.recording), "follow": follow, "ticks": TICKS}
    anchors = np.ascontiguousarray(
        softsim.run({"points": [{"k": 1, "c": 1}]}, **driven).points.anchor_q8[:, 0]
    )
    k, c, clamp_units = (each.ravel() for each in np.meshgrid(*GRID.values(), indexing="ij"))
    header, plants = [THREADS, HOLD_TICKS, len(anchors), len(k)], bench.folder / "plants"
    np.concatenate([header, anchors.ravel(), np.c_[k, c, clamp_units].ravel()]).tofile(plants)

    grid = softsim.sweep("run", **driven, **GRID)
    given = (k, c, 256 * clamp_units, anchors, HOLD_TICKS)
    require_same(grid, numba_peers.plant_by_plant(*given))
    require_same(grid, numba_peers.block_by_block(*given))
    bench.notes.append(f"sweep: on {follow}, {float(grid.clamp_share.mean()):.1%} of ticks are clamped.")

    def measure():
        bare = json_from(bench.programs / "softsim_bare_sweep", plants)
        require(
            bare["hashes"] == np.bitwise_xor.reduce(grid.final_hash.values, None), "the kernel ends elsewhere"
        )
        return {
            "sweep": seconds_of(softsim.sweep, "run", **driven, **GRID),
            "plain": seconds_of(numba_peers.plant_by_plant, *given),
            "blocks": seconds_of(numba_peers.block_by_block, *given),
            "bare": bare["seconds"],
        }

    return medians(ROUNDS, measure)


def rows(bench):
    numba.set_num_threads(THREADS)
    for work, follow in (("Sweep, on a hand", "right_hand"), ("Sweep, on the head", "head")):
        s = compare(bench, follow)
        yield Row(work, "s", s["sweep"], "Numba", s["plain"], 8)
        yield Row(work, "s", s["sweep"], "Numba, vectorised", s["blocks"])
        yield Row(work, "s", s["sweep"], "Its kernel alone", s["bare"], 0.7)
    bench.notes.append(million_plants(bench))
