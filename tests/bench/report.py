"""`make bench`: one table, with each part beside its peer. docs/performance.md has the method."""

import os
import re
import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import bulk
import chains
import kernels
import main_job
import reading
import sweep
import vr_body
from table import print_table

import softsim
from support import cli

PARTS = {
    "q8": kernels.q8_rows,
    "sweep": sweep.rows,
    "matched": kernels.matched_rows,
    "chains": chains.rows,
    "vr": vr_body.rows,
    "bulk": bulk.rows,
    "proof": kernels.proof_rows,
    "csv": reading.rows,
    "job": main_job.rows,
}


@dataclass
class Bench:
    """What each part is given. It may add to `notes`, which follow the table."""

    programs: Path
    folder: Path
    recording: Path
    notes: list[str] = field(default_factory=list)


def five_minutes(folder):
    trace = Path(os.environ.get("SOFTSIM_DATA", folder), "traces", "beatsaber_steam.bsor")
    if not trace.exists():
        trace = folder / "synthetic.csv"
        cli("trace", "generate", "--seconds", "77.6", "-o", trace)
    return trace


def main(programs, *names):
    if unknown := set(names) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. Choose from: {', '.join(PARTS)}.")
    warnings.simplefilter("ignore", softsim.SoftsimWarning)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(programs), Path(folder), five_minutes(Path(folder)))
        for name in names or PARTS:
            print(f"Timing {name}", file=sys.stderr, flush=True)
            rows += PARTS[name](bench)
    processor = re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1] or "This processor"
    cores = len(os.sched_getaffinity(0))
    print(f"\n{processor}, {cores} cores, kernel {softsim.kernels()[0]}, on {bench.recording.name}.\n")
    print_table(rows)
    print("", *bench.notes, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
