"""`softsim report`, and the drawing for every command's --plot."""

import json
import os
import sys

import softsim
from softsim import _core
from softsim._cli.usage import Once, Parser
from softsim._results import from_json


def add_report_options(parser: Parser) -> None:
    parser.description = "Write a stored run as one offline HTML page: verdicts, plots and a 3-D playback"
    parser.epilog = (
        "Exits 1 if the run file is damaged, or does not replay.\n\n"
        "Example:\n  softsim report run.h5 -o report.html"
    )
    parser.add_argument("run", metavar="RUN", help="A run file")
    parser.add_argument(
        "-o", "--output", metavar="FILE", action=Once, required=True, help="The page to write"
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object and nothing else")


def report_command(parser: Parser, words: list[str]) -> int:
    add_report_options(parser)
    given = parser.parse(words)
    from softsim._report.page import write  # Slow to import.

    replays = write(given.run, given.output)
    name = _core.printable(os.fsencode(given.output))
    size = os.path.getsize(given.output)
    if given.json:
        print(json.dumps({"file": name, "bytes": size, "verified": replays}, indent=2))
    else:
        print(f"Wrote {name} ({size / 1e6:.1f} MB). It opens in a browser, with no network.")
    return 0 if replays else 1


def plot_command(parser: Parser, words: list[str]) -> int:
    """For a run, `source` is its file. Any other result's report comes on standard input."""
    _, result, source, output = words
    if result == "Run":
        softsim.open(source).plot(output)
    else:
        from_json(getattr(softsim, result), json.load(sys.stdin.buffer)).plot(output)
    return 0
