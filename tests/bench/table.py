"""The rows of `make bench`, how contenders are timed, and the table that it prints."""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Both costs are in `unit`. `goal` is the least that the peer's should be over ours."""

    work: str
    unit: str
    ours: float
    peer: str
    theirs: float
    goal: float | None = None

    def cells(self):
        ratio = self.theirs / self.ours
        goal = "" if self.goal is None else f"{self.goal:g}, {'met' if ratio >= self.goal else 'missed'}"
        return [self.work, self.unit, figure(self.ours), self.peer, figure(self.theirs), figure(ratio), goal]


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def print_table(rows):
    """It is Markdown too."""
    lines = [["Work", "Unit", "softsim", "Peer", "Its cost", "Ratio", "Goal"], *(row.cells() for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = "<<><>><"
    rule = [
        "-" * (width - 1) + (":" if side == ">" else "-") for width, side in zip(widths, sides, strict=True)
    ]
    for cells in (lines[0], rule, *lines[1:]):
        padded = (f"{cell:{side}{width}}" for cell, side, width in zip(cells, sides, widths, strict=True))
        print(f"| {' | '.join(padded)} |")


def seconds_of(work, *arguments, **keywords):
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def medians(rounds, measure):
    """`measure` gives each contender's cost, so a busy spell on the machine slows all of them alike."""
    found = [measure() for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in found) for name in found[0]}


def output_of(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    require(done.returncode == 0, done.stderr)
    return done.stdout


def json_from(*command):
    return json.loads(output_of(*command))


def require(holds, otherwise):
    """A contender that gives another answer has not done the same work."""
    if not holds:
        sys.exit(otherwise)
