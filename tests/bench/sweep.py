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
MILLION = GRID | {"k": range(50, 1050), "c": range(20, 420, 2)}
THREADS = len(os.sched_getaffinity(0))


def verdict(met):
    return "met" if met else "MISSED"


def row(name, seconds, remark=""):
    print(f"  {name:33}{seconds:7.3f}  {remark}")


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
    arguments = {"trace": str(trace), "follow": follow, "ticks": TICKS, "output": str(folder / "million.nc")}
    code = (
        f"import softsim; softsim.sweep('run', **{arguments | MILLION!r}); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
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

    read = softsim.Trace(trace)  # The peers are handed anchors. The sweep still resamples, and makes its own.
    times = {}
    for _ in range(1 + REPEATS):  # Interleaved. The first round compiles and imports, and does not count.
        seconds, grid = timed(lambda: softsim.sweep("run", trace=read, follow=follow, ticks=TICKS, **GRID))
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

    plain, blocks, of_bare = (s[name] / s["sweep"] for name in ("plant_by_plant", "block_by_block", "bare"))
    print(
        f"\nA sweep of {len(k):,} plants on {TICKS} ticks of {follow} in {trace.name}, "
        f"{float(grid.clamp_share.mean()):.1%} clamped, kernel {softsim.kernels()[0]}, {THREADS} threads. "
        f"Median seconds of {REPEATS}, and each over the sweep's. Every metric is equal."
    )
    row("softsim.sweep", s["sweep"])
    row("Numba, prange over plants", s["plant_by_plant"], f"{plain:.1f}x (goal 4x: {verdict(plain >= 4)})")
    row(
        "Numba, hand-vectorised blocks",
        s["block_by_block"],
        f"{blocks:.1f}x (goal 4x: {verdict(blocks >= 4)})",
    )
    row("the bare kernel, same metrics", s["bare"], f"{of_bare:.0%} (goal 70%: {verdict(of_bare >= 0.7)})")
    row("the bare kernel, no metrics", s["steps"], f"{s['steps'] / s['sweep']:.0%}")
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
    remark = f"scaled from {MUJOCO_TICKS} ticks, once. It solves a more general problem"
    row("MuJoCo, as many sprung masses", seconds * TICKS / MUJOCO_TICKS, remark)
    seconds, megabytes = million_plants(trace, "head", folder)
    remark = f"the whole process, at a peak of {megabytes:.0f} MB (goal 500: {verdict(megabytes < 500)})"
    row("a million plants, saved", seconds, remark)
