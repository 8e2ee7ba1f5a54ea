"""A sweep beside Numba, the bare kernel and MuJoCo, on the same plants, recording and threads."""

import os
import statistics
import subprocess
import sys
import time
import warnings

import numba
import numpy as np
import sweep_peers

import softsim

TICKS, HOLD_TICKS, RATE_HZ, MUJOCO_TICKS, REPEATS = 3600, 600, 60, 120, 7
GRID = {"k": range(50, 1050, 5), "c": range(20, 520, 5), "clamp_units": range(2, 7)}
MILLION = "k=range(50, 1050), c=range(20, 1020, 5), clamp_units=range(2, 7)"
THREADS = len(os.sched_getaffinity(0))


def verdict(met):
    return "met" if met else "MISSED"


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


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
        if not np.array_equal(grid[name].values.ravel(), values):
            sys.exit(f"the sweep's {name} differs from Numba's")


def million_plants(trace, follow, folder):
    """Seconds and peak megabytes of a whole process. Its own count, since ru_maxrss would inherit ours."""
    code = (
        f"import softsim; softsim.sweep('run', trace={str(trace)!r}, follow={follow!r}, ticks={TICKS}, {MILLION}, "
        f"output={str(folder / 'million.nc')!r}); print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    seconds, done = timed(
        lambda: subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    )
    return seconds, int(done.stdout) * 1024 / 1e6


def compare(bare_program, trace, follow, folder):
    points = softsim.run({"points": [{"k": 1, "c": 1}]}, trace, follow=follow, ticks=TICKS).points
    anchors = np.ascontiguousarray(points.anchor_q8[:, 0])
    k, c, clamp_units = (each.ravel() for each in np.meshgrid(*GRID.values(), indexing="ij"))
    header = [THREADS, HOLD_TICKS, len(anchors), len(k)]
    np.concatenate([header, anchors.ravel(), np.c_[k, c, clamp_units].ravel()]).tofile(folder / "plants")

    times = {}
    for _ in range(1 + REPEATS):  # Interleaved. The first round compiles and imports, and does not count.
        seconds, grid = timed(lambda: softsim.sweep("run", trace=trace, follow=follow, ticks=TICKS, **GRID))
        times.setdefault("sweep", []).append(seconds)
        for peer in (sweep_peers.plant_by_plant, sweep_peers.block_by_block):
            seconds, rows = timed(lambda peer=peer: peer(k, c, 256 * clamp_units, anchors, HOLD_TICKS))
            times.setdefault(peer.__name__, []).append(seconds)
            require_same(grid, rows)
        *bare, hashes = subprocess.check_output([bare_program, folder / "plants"]).split()
        if int(hashes) != np.bitwise_xor.reduce(grid.final_hash.values, None):
            sys.exit("the sweep's final states differ from the bare kernel's")
        for name, seconds in zip(("bare", "steps"), bare, strict=True):
            times.setdefault(name, []).append(float(seconds))
    s = {name: statistics.median(each[1:]) for name, each in times.items()}

    over_numba = min(s["plant_by_plant"], s["block_by_block"]) / s["sweep"]
    of_bare = s["bare"] / s["sweep"]
    print(
        f"\nA sweep of {len(k):,} plants on {TICKS} ticks of {follow} in {trace.name}, "
        f"{float(grid.clamp_share.mean()):.1%} clamped, kernel {softsim.kernels()[0]}, {THREADS} threads. "
        f"Median seconds of {REPEATS}; every metric is equal."
    )
    print(f"  Numba, plant by plant             {s['plant_by_plant']:6.3f}")
    print(f"  Numba, vectorised blocks          {s['block_by_block']:6.3f}")
    print(
        f"  softsim.sweep, file to Dataset    {s['sweep']:6.3f}  {over_numba:.2f}x the faster (goal 4x: {verdict(over_numba >= 4)})"
    )
    print(
        f"  the bare kernel, same metrics     {s['bare']:6.3f}  the sweep has {of_bare:.0%} of its rate (goal 70%: {verdict(of_bare >= 0.7)})"
    )
    print(
        f"  the bare kernel, no metrics       {s['steps']:6.3f}  the sweep has {s['steps'] / s['sweep']:.0%} of its rate"
    )
    return k, c, points.anchor_m[:, 0]


def report_sweep(bare_program, trace, folder):
    warnings.simplefilter("ignore", softsim.SoftsimWarning)
    numba.set_num_threads(THREADS)
    compare(bare_program, trace, "right_hand", folder)
    k, c, anchors_m = compare(bare_program, trace, "head", folder)
    first = anchors_m[: MUJOCO_TICKS + 1]
    seconds, reach_m = timed(lambda: sweep_peers.mujoco_masses(k, c, first, RATE_HZ, THREADS))
    if not 0 < reach_m < 1:
        sys.exit(f"MuJoCo's masses ended {reach_m} m from their anchors")
    print(
        f"  MuJoCo, as many sprung masses     {seconds * TICKS / MUJOCO_TICKS:6.1f}  scaled from {MUJOCO_TICKS} "
        "ticks, once. It solves a more general problem"
    )
    seconds, megabytes = million_plants(trace, "head", folder)
    print(
        f"  a million plants, saved, whole process {seconds:.1f} s, peak {megabytes:.0f} MB "
        f"(goal 500: {verdict(megabytes < 500)})"
    )
