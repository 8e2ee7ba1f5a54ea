"""Fails unless the corpus takes every branch of the stepping code both ways.

Code that is compiled many times, as a template or for each instruction set, counts once.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter

from replays import ROOT, program_of, replays

LIBRARY = ROOT / "lib" / "softsim"
# Whatever is in these is stepping code, and so is anything new there, unless it is named below.
FILES = ["solver/*", "vr/*", "bulk/*", "sim/*", "scene/model.*", "math/integer.hpp"]
OTHER_FILES = ["solver/q8.cpp", "solver/q8_step_batch.cpp", "sim/events.cpp", "sim/job*", "sim/stepper.*"]
OTHER_FILES += ["sim/frame_source.*", "sim/saved_state.*", "sim/binding.*", "sim/vr_binding.*"]
OTHER_FILES += ["bulk/holdings.cpp"]
OTHER_FUNCTIONS = ["is_clamp", "is_stable", "read_out", "list_kernels", "find_kernel"]
OTHER_FUNCTIONS += ["Compiler", "compile", "points_of", "params_of", "point_warnings"]
OTHER_FUNCTIONS += ["require_sound_frames", "account", "mode", "is_in_range"]


def files_like(patterns):
    return {str(path) for pattern in patterns for path in LIBRARY.glob(pattern)}


STEPPING = files_like(FILES) - files_like(OTHER_FILES)


def measure():
    program = program_of("clang-O0")
    with tempfile.TemporaryDirectory() as folder:
        raw, merged = f"{folder}/raw", f"{folder}/merged"
        list(replays([program], [2], {**os.environ, "LLVM_PROFILE_FILE": raw}))
        subprocess.run(["llvm-profdata-22", "merge", raw, "-o", merged], check=True)
        export = ["llvm-cov-22", "export", program, f"--instr-profile={merged}", "--skip-expansions"]
        text = subprocess.run([*export, *STEPPING], stdout=subprocess.PIPE, check=True).stdout
    return json.loads(text)["data"][0]["functions"]


def main():
    taken = Counter()
    for function in measure():
        if any(f"{len(name)}{name}" in function["name"] for name in OTHER_FUNCTIONS):
            continue
        files = [os.path.realpath(name) for name in function["filenames"]]
        for line, column, _, _, if_true, if_false, file, *_ in function["branches"]:
            taken[files[file], line, column, "true"] += if_true
            taken[files[file], line, column, "false"] += if_false
    taken = {place: count for place, count in taken.items() if place[0] in STEPPING}
    missed = sorted(place for place, count in taken.items() if count == 0)
    for file, line, column, outcome in missed:
        with open(file) as source:
            code = source.read().splitlines()[line - 1][column - 1 :]
        print(f"{os.path.relpath(file, ROOT)}:{line}:{column}: never {outcome}: {code}")
    if missed or not taken:
        sys.exit("Add a golden case that reaches each of these, or remove code that nothing can reach.")
    print(f"The corpus takes each of the stepping code's {len(taken) // 2} conditions both ways.")


if __name__ == "__main__":
    main()
