"""Plants each fault of faults.py in a copy of the source, and fails unless a golden result catches it.

All of them go into one build, each behind a switch that the environment sets. So a fault costs a replay,
and not a build. A crash does not count as a catch.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from faults import FAULTS
from replays import ROOT, differences, program_of, replays

COPY = ROOT / "build" / "mutants"
BUILD = "gcc-O0"
NAMES = [name for faults in FAULTS.values() for name, _, _ in faults]
SWITCH = """#pragma once
#include <cstdlib>
#include <type_traits>
inline const int planted_fault = std::atoi(std::getenv("SOFTSIM_FAULT"));
constexpr bool is_planted(int number) { return !std::is_constant_evaluated() && planted_fault == number; }
"""


def with_faults(name, text):
    switches = {}
    for fault, sound, faulty in FAULTS[name]:
        if text.count(sound) != 1:
            sys.exit(f"{name} must have this exactly once, for the fault '{fault}': {sound}")
        switches[sound] = (
            f"is_planted({NAMES.index(fault)}) ? ({faulty}) : {switches.get(sound, f'({sound})')}"
        )
    end = len(text)
    for start, sound in sorted(((text.index(sound), sound) for sound in switches), reverse=True):
        if start + len(sound) > end:
            sys.exit(f"In {name}, this overlaps another fault's expression: {sound}")
        text, end = f"{text[:start]}({switches[sound]}){text[start + len(sound) :]}", start
    # A file with no includes of its own is included within a namespace, by files that have the switch.
    return f'#include "softsim/planted.hpp"\n{text}' if "#include" in text else text


def build():
    for folder in ("cmake", "lib", "cli", "tests", "corpora/scenes"):
        shutil.rmtree(COPY / folder, ignore_errors=True)
        shutil.copytree(ROOT / folder, COPY / folder)
    for name in ("CMakeLists.txt", "CMakePresets.json"):
        shutil.copy2(ROOT / name, COPY)
    library = COPY / "lib" / "softsim"
    (library / "planted.hpp").write_text(SWITCH)
    with (library / "solver" / "marks.hpp").open("a") as everywhere:
        everywhere.write('#include "softsim/planted.hpp"\n')
    for name in FAULTS:
        (library / name).write_text(with_faults(name, (library / name).read_text()))
    subprocess.run(["cmake", "--preset", BUILD], cwd=COPY, stdout=subprocess.DEVNULL, check=True)
    target = ["--target", "softsim_replay", "--", "--quiet"]
    subprocess.run(["cmake", "--build", f"build/{BUILD}", *target], cwd=COPY, check=True)


def catch(number):
    """The first golden case that the fault of that number changes, if any."""
    with closing(replays([program_of(BUILD, COPY)], [1], {"SOFTSIM_FAULT": str(number)})) as lines:
        return next((f"{line['case']} ({line['kernel']})" for line in lines if differences(line)), None)


def main():
    build()
    if case := catch(-1):
        sys.exit(f"With no fault planted, {case} fails.")
    survivors = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name, case in zip(NAMES, pool.map(catch, range(len(NAMES))), strict=True):
            print(f"{name:<48} {case or 'SURVIVED'}", flush=True)
            survivors += [] if case else [name]
    if survivors:
        sys.exit(f"{len(survivors)} of {len(NAMES)} faults survived. Add a golden case that catches each.")
    print(f"The corpus caught all {len(NAMES)} faults.")


if __name__ == "__main__":
    main()
