"""Fuzzes each parser, under ASan and UBSan. `make fuzz` builds the program and runs this.

A target starts from the inputs that once broke it (findings/NAME), from the corpus, and from the small
files that the tests wrote (build/seeds). What it adds is kept in build/fuzz/NAME for the next time.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "fuzz"
MOST_BYTES = {"stored": 300_000, "export": 20_000, "bvh": 20_000, "gltf": 20_000, "model": 10_000}


def fuzz(program, target, kept, effort):
    """A line for the table, and whether the target came through."""
    kept.mkdir(parents=True, exist_ok=True)
    seeds = [ROOT / "tests" / "fuzz" / "findings" / target, ROOT / "corpora", ROOT / "build" / "seeds"]
    if target == "checkpoint":  # Its input is a pattern of damage, and no kind of file.
        seeds = seeds[:1]
    log = WORK / f"{target}.log"
    # HDF5 asks for as much memory as a damaged length says, and copes when it gets none.
    most_mb, may_fail = (2**30, 1) if target == "stored" else (1000, 0)
    settings = {
        "ASAN_SYMBOLIZER_PATH": "/usr/bin/llvm-symbolizer-22",
        "ASAN_OPTIONS": f"allocator_may_return_null={may_fail}",
        "LSAN_OPTIONS": "print_suppressions=0",
    }
    with log.open("w") as output:
        status = subprocess.run(
            [
                *[program, f"--target={target}", *effort, f"-max_len={MOST_BYTES.get(target, 4000)}"],
                *["-timeout=20", "-rss_limit_mb=2500", f"-malloc_limit_mb={most_mb}", "-print_final_stats=1"],
                *[f"-artifact_prefix={WORK}/{target}-", kept, *filter(Path.exists, seeds)],
            ],
            stdout=output,
            stderr=output,
            env=settings | os.environ,
        ).returncode
    text = log.read_text(errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", text)
    edges = re.findall(r"DONE +cov: (\d+)", text)
    if status != 0 or not runs or not edges:
        return f"{target:<11} FAILED. The end of {log.relative_to(ROOT)}:\n{text[-6000:]}", False
    return f"{target:<11} {int(runs[-1]):>11,} inputs {int(edges[-1]):>7,} edges", True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", help="of the build")
    parser.add_argument("targets", nargs="*", help="default: all")
    effort = parser.add_mutually_exclusive_group(required=True)
    effort.add_argument("--seconds", type=int, help="for each target")
    effort.add_argument("--inputs", type=int, help="for each target, if it has fewer seeds. Nothing is kept")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_intermixed_args()
    program = ROOT / "build" / arguments.preset / "tests" / "softsim_fuzz"
    listed = subprocess.run([program], capture_output=True, text=True, check=True).stdout.split()
    WORK.mkdir(exist_ok=True)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        if arguments.seconds:
            kept, flags = WORK, [f"-max_total_time={arguments.seconds}"]
        else:
            kept, flags = Path(scratch), [f"-runs={arguments.inputs}", "-seed=1"]
        outcomes = []
        for line, passed in pool.map(
            lambda name: fuzz(program, name, kept / name, flags), arguments.targets or listed
        ):
            print(line, flush=True)
            outcomes.append(passed)
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
