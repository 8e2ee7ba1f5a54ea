"""`make bench`: each part beside its peers, and whole commands."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bulk import report_bulk
from chains import report_chains
from reading import report_reading
from sweep import report_sweep, verdict
from vr_body import report_vr_body

BIN = Path(sys.executable).parent


def run_benchmarks(program):
    # Interleaved, so that a busy spell on the machine slows every contender alike.
    options = ["repetitions=15", "min_time=0.2", "enable_random_interleaving=true", "format=json"]
    command = [program, *(f"--benchmark_{option}" for option in options)]
    rows = json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout)[
        "benchmarks"
    ]
    for row in rows:
        if row.get("error_occurred"):
            sys.exit(f"{row['name']}: {row['error_message']}")
    return {row["run_name"].split("/")[1]: row for row in rows if row.get("aggregate_name") == "median"}


def report_kernel(medians):
    one = medians["one_thread"]
    ns = {
        name: row["real_time"] / (row["points"] * row["ticks"])
        for name, row in medians.items()
        if "points" in row
    }
    over_plain = min(ns["point_by_point"], ns["tick_by_tick"]) / ns["one_thread"]
    over_one = ns["one_thread"] / ns["two_threads"]

    print(
        f"\n{one['points']:.0f} mixed plants, {one['ticks']:.0f} ticks, {one['clamp_share']:.1%} clamped, "
        f"kernel {one['label']}. Median ns a point-tick of 15; all final states are equal."
    )
    print(f"  plain int64 loop, point by point  {ns['point_by_point']:6.2f}")
    print(f"  plain int64 loop, tick by tick    {ns['tick_by_tick']:6.2f}")
    print(
        f"  step_batch, one thread            {ns['one_thread']:6.2f}  "
        f"{over_plain:.2f}x the faster plain loop (goal 5x: {verdict(over_plain >= 5)})"
    )
    print(
        f"  step_batch, two threads           {ns['two_threads']:6.2f}  "
        f"{over_one:.2f}x one thread (goal 1.7x: {verdict(over_one >= 1.7)})"
    )


def report_scene_tick(medians):
    ns = {
        name: row["real_time"] / row["point_ticks"] for name, row in medians.items() if "point_ticks" in row
    }

    def line(label, name, remark=""):
        print(f"  {label:<34}{ns[name]:6.2f}  {remark}".rstrip())

    def faster(than, name, goal):
        return f"{ns[than] / ns[name]:.2f}x (goal {goal}x: {verdict(ns[than] >= goal * ns[name])})"

    print("\nA scene's tick: 1000 points on 2 turning trackers, one thread. Median ns a point-tick of 15.")
    line("matched, plain loop", "matched_loop")
    line("matched, SIMD", "matched_1", faster("matched_loop", "matched_1", 3))
    line("with gravity, SIMD", "weighted", faster("matched_loop", "weighted", 3))
    line("10,000 points, plain loop", "large_loop")
    line("10,000 points, SIMD", "large", faster("large_loop", "large", 3))
    line("all two-sided, plain loop", "two_sided_loop")
    line("all two-sided, SIMD", "two_sided", faster("two_sided_loop", "two_sided", 3))
    line("matched, 90% asleep", "matched_asleep", faster("matched_1", "matched_asleep", 5))
    line("q8, 1 sub-step", "q8_1")
    for solver in ("matched", "q8"):
        for count in (2, 4, 8):
            ratio = ns[f"{solver}_{count}"] / ns[f"{solver}_{count // 2}"]
            remark = f"{ratio:.2f}x the cost of {count // 2} (goal 2.2x at most: {verdict(ratio <= 2.2)})"
            line(f"{solver}, {count} sub-steps", f"{solver}_{count}", remark)
    line("q8, 2 sub-steps, 90% asleep", "q8_asleep", faster("q8_2", "q8_asleep", 5))


def report_proof(medians):
    proof, visit = (medians[name]["real_time"] / 1e6 for name in ("proof", "every_state"))
    print(
        f"\nThat hair rests on one axis, of {medians['every_state']['states']:.0f} states. Median ms of 15."
    )
    print(f"  visiting every state              {visit:6.1f}")
    ratio = f"{visit / proof:.0f}x (goal 10x: {verdict(visit >= 10 * proof)})"
    print(f"  the proof                         {proof:6.1f}  {ratio}")
    check = median_seconds(BIN / "softsim", "check", "body", status=1)
    print(f"\nsoftsim check body, median seconds of 3: {check:.2f}  (goal 1 s: {verdict(check < 1)})")


def median_seconds(*command, status=0):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if done.returncode != status:
            sys.exit(done.stderr)
    return statistics.median(times)


def five_minutes(folder):
    trace = Path(os.environ.get("SOFTSIM_DATA", folder), "traces", "beatsaber_steam.bsor")
    if not trace.exists():
        trace = folder / "synthetic.csv"
        generate = [BIN / "softsim", "trace", "generate", "--seconds", "77.6", "-o", trace]
        subprocess.run(generate, check=True, capture_output=True)
    return trace


def report_main_job(trace, folder):
    run = median_seconds(BIN / "softsim", "run", "body", "--trace", trace, "-o", folder / "run.h5")
    verify = median_seconds(BIN / "softsim-oracle", "verify", folder / "run.h5")
    print(f"\nThe main job on five minutes of {trace.name}. Median seconds of 3.")
    print(f"  softsim run body                  {run:6.2f}  (goal 1 s: {verdict(run < 1)})")
    print(f"  softsim-oracle verify             {verify:6.2f}  (goal 10 s: {verdict(verify < 10)})")


if __name__ == "__main__":
    results = run_benchmarks(sys.argv[1])
    report_kernel(results)
    report_scene_tick(results)
    report_proof(results)
    with tempfile.TemporaryDirectory() as name:
        recording = five_minutes(Path(name))
        report_main_job(recording, Path(name))
        report_chains(Path(sys.argv[1]).with_name("softsim_bare_chains"), Path(name))
        report_vr_body(Path(sys.argv[1]).with_name("softsim_bare_vr"), recording, Path(name))
        report_bulk(Path(name))
        report_reading(Path(name))
        report_sweep(Path(sys.argv[1]).with_name("softsim_bare_sweep"), recording, Path(name))
