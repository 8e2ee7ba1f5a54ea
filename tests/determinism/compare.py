"""Replays the corpus under each build, on each kernel and thread count. `make determinism` runs this.

Every replay must give the golden results, and equal every other replay of its case in what those leave out.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from replays import CASES, ROOT, ReplayError, differences, program_of, replays

THREADS = [1, 2, 7]
EXACT_MODULES = ["math", "trace", "rig", "solver", "vr", "bulk", "scene", "sim"]
FUSED = re.compile(r"\t(vfn?m(?:add|sub)\w+|fn?m(?:add|sub)|fml[as])\s")
MULTIPLY = re.compile(r"\t(vmulsd|fmul)\s")


def is_arm(build):
    return build.startswith("aarch64")


def fused_functions(build):
    """Those with a fused multiply-add."""
    libraries = [ROOT / "build" / build / "lib" / f"libsoftsim_{name}.a" for name in EXACT_MODULES]
    objdump = "aarch64-linux-gnu-objdump" if is_arm(build) else "objdump"
    text = subprocess.run(
        [objdump, "--disassemble", "--demangle", "--no-show-raw-insn", *libraries],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    if not MULTIPLY.search(text):
        raise ReplayError(f"{build} was not built for a processor that can fuse")
    parts = re.split(r"^[0-9a-f]+ <(.*)>:$", text, flags=re.M)
    functions = zip(parts[1::2], parts[2::2], strict=True)
    return sorted({name for name, code in functions if FUSED.search(code)})


def check(build):
    """A build's replays, and its faults."""
    command = ["qemu-aarch64", program_of(build)] if is_arm(build) else [program_of(build)]
    try:
        lines = list(replays(command, THREADS, {**os.environ, "LLVM_PROFILE_FILE": os.devnull}))
        fused = fused_functions(build) if is_arm(build) or build.endswith("-fma") else []
    except ReplayError as error:
        return [], [str(error)]
    return lines, [f"fused arithmetic in {name}" for name in fused]


def main(builds):
    first, faults, count = {}, [], 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for build, (lines, found) in zip(builds, pool.map(check, builds), strict=True):
            for line in lines:
                keys = differences(line)
                if not keys and first.setdefault(line["case"], line["result"]) != line["result"]:
                    keys = ["what the other replays gave"]
                if keys:
                    place = f"{line['case']}, {line['kernel']}, {line['threads']} threads"
                    found.append(f"{place}: differs in {', '.join(keys)}")
            kernels = " ".join(dict.fromkeys(line["kernel"] for line in lines))
            print(
                f"{build:<13} {'FAILED' if found else 'equal':<6} {len(lines):>4} replays  {kernels}",
                flush=True,
            )
            faults += [f"{build}: {fault}" for fault in found]
            count += len(lines)
    if faults or count == 0:
        sys.exit("\n".join(faults[:50]) or "Name the builds to compare.")
    print(f"{len(CASES)} cases gave the golden results in all {count} replays, under {len(builds)} builds.")


if __name__ == "__main__":
    main(sys.argv[1:])
