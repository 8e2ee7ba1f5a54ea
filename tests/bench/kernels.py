"""The q8 kernel, matched points and the proof of rest, beside plain C++ and Numba."""

import numba_peers
import numpy as np
from table import Row, json_from, medians, require, seconds_of

import softsim

ROUNDS = 15


def timings(bench, pattern):
    """Google Benchmark's median row for each name that matches."""
    options = [f"repetitions={ROUNDS}", "min_time=0.2", "enable_random_interleaving=true", "format=json"]
    flags = [f"--benchmark_{option}" for option in (*options, f"filter={pattern}")]
    rows = json_from(bench.programs / "softsim_bench", *flags)["benchmarks"]
    for row in rows:
        require(not row.get("error_occurred"), f"{row['name']}: {row.get('error_message')}")
    return {row["run_name"].split("/")[1]: row for row in rows if row.get("aggregate_name") == "median"}


def point_tick_ns(bench, pattern):
    return {name: row["real_time"] / row["point_ticks"] for name, row in timings(bench, pattern).items()}


def beside_numba(plants):
    k, c, clamp_units, anchors = (np.array(plants[key]) for key in ("k", "c", "clamp_units", "anchors"))
    peers = (numba_peers.point_by_point, numba_peers.tick_by_tick)
    expected = softsim.step_batch(k, c, clamp_units, anchors)
    for peer in peers:
        require(np.array_equal(peer(k, c, 256 * clamp_units, anchors), expected), "Numba ends elsewhere")
    seconds = medians(
        ROUNDS,
        lambda: (
            {"ours": seconds_of(softsim.step_batch, k, c, clamp_units, anchors, threads=1)}
            | {peer: seconds_of(peer, k, c, 256 * clamp_units, anchors) for peer in peers}
        ),
    )
    ns = 1e9 / len(k) / (len(anchors) - 1)
    return seconds.pop("ours") * ns, min(seconds.values()) * ns


def q8_rows(bench):
    ns = point_tick_ns(bench, "^(plain|tuned)/")
    bare = json_from(bench.programs / "softsim_bare_kernel")
    ours, numba = beside_numba(bare)
    bench.notes.append(f"q8: {bare['clamp_share']:.1%} of ticks are clamped.")
    if "cycles" in bare:
        bench.notes.append(
            f"q8: a point-tick takes {bare['cycles']:.2f} cycles at {bare['clock_ghz']:.2f} GHz, of which "
            f"{bare['kernel_cycles']:.2f} are in the kernel. That has {bare['instructions']:.2f} "
            f"instructions. {bare['operations']:.2f} are vector operations, "
            f"and the core does {bare['operations_a_cycle']:.1f} a cycle, "
            f"so the bound is {bare['operations'] / bare['operations_a_cycle']:.2f} cycles."
        )
    plain, unit = min(ns["point_by_point"], ns["tick_by_tick"]), "ns a point-tick"
    return [
        Row("q8 kernel", unit, ns["one_thread"], "Plain C++", plain, 10),
        Row("q8 kernel, from Python", unit, ours, "Numba", numba),
        Row("q8 kernel, two threads", unit, ns["two_threads"], "One thread", ns["one_thread"], 1.7),
    ]


def matched_rows(bench):
    ns = point_tick_ns(bench, "^crowd")
    return [
        Row(work, "ns a point-tick", ns[ours], peer, ns[theirs], goal)
        for work, ours, peer, theirs, goal in (
            ("Matched points", "matched_1", "Plain C++", "matched_loop", 3),
            ("Matched, two-sided", "two_sided", "Plain C++", "two_sided_loop", None),
            ("Matched, 90% asleep", "matched_asleep", "All awake", "matched_1", 5),
            ("Matched, 4 sub-steps", "matched_4", "8 sub-steps", "matched_8", None),
            ("q8, 4 sub-steps", "q8_4", "8 sub-steps", "q8_8", None),
        )
    ]


def proof_rows(bench):
    ms = {name: row["real_time"] / 1e6 for name, row in timings(bench, "^rest/").items()}
    return [Row("Proof that hair rests", "ms", ms["proof"], "Brute force", ms["every_state"], 10)]
