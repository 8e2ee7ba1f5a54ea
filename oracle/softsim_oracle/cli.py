"""The `softsim-oracle` command. Passes and reports go to stdout, and everything else to stderr."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm  # type: ignore[import-untyped,unused-ignore]

from . import __version__, corpus, rest, rest_text
from .compare import Mismatch
from .errors import AddedAttributes, OracleError, Status, as_oracle_error
from .vectors import WordMismatch, check_vectors
from .verify import Progress, Verified, verify
from .wording import count

_INTERRUPTED = 130
_REMEDY = ". Do not rely on this file. Run its scene again, and report a bug if the new file fails too."
_EXIT_STATUSES = """exit status (with several files or cases, the greatest):
  0  everything passed
  1  a file or a golden case failed, or an axis does not rest
  2  bad usage, or a path that is missing or is not what the command checks
  3  the check could not finish, as with no permission to read"""
_DEADZONE_STATUSES = """exit status:
  0  the axis rests
  1  it has a cycle or a stuck offset
  2  bad usage, or a search too large for about 2 GB of memory
  3  the search could not finish"""


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command on `argv`, or on the process's arguments, and returns its exit status."""
    try:
        arguments = _parser().parse_args(argv)
    except SystemExit as stop:
        return Status.BAD_INPUT.value if stop.code else Status.PASSED.value
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not be able to stop a report.
    try:
        if arguments.command == "verify":
            status, details = _verify_files(arguments.files, quiet=arguments.json)
        elif arguments.command == "vectors":
            status, details = _replay_vectors(arguments.files, quiet=arguments.json)
        elif arguments.command == "deadzone":
            status, details = _search_axis(
                arguments.k, arguments.c, arguments.clamp, not arguments.no_snap, quiet=arguments.json
            )
        else:
            status, details = _run_corpus(arguments.folder, arguments.update, quiet=arguments.json)
        if arguments.json:
            print(json.dumps({"oracle_version": __version__, **_outcome(status), **details}))
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("softsim-oracle: interrupted before the check finished", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:
        with suppress(OSError):
            # Otherwise Python flushes stdout again as it exits, and prints a complaint of its own.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            print(f"softsim-oracle: cannot write the report: {error.strerror}", file=sys.stderr)
        return Status.UNCHECKED.value
    return status.value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="softsim-oracle",
        description="Checks softsim's results, bit for bit, against an independent implementation.",
        epilog=_EXIT_STATUSES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"softsim-oracle {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, purpose: str, statuses: str = _EXIT_STATUSES) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=statuses,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.add_argument("--json", action="store_true", help="print one JSON object on stdout")
        return command

    command = add_command("verify", "replay run files and compare every stored word")
    command.add_argument("files", nargs="+", metavar="RUN.h5", help="a run file that softsim wrote")
    command = add_command("corpus", "replay the golden cases of a corpus")
    command.add_argument("folder", nargs="?", default="corpora", metavar="DIR", help="default: ./corpora")
    command.add_argument("--update", action="store_true", help="write each case's expected results anew")
    command = add_command("vectors", "replay test vectors and compare every state")
    command.add_argument("files", nargs="+", metavar="FILE", help="a JSON file of test vectors")
    command = add_command("deadzone", "visit every state of one axis, to see if it rests", _DEADZONE_STATUSES)
    command.add_argument("--k", type=_pair, required=True, metavar="K[,K_BELOW]", help="stiffness, per 1024")
    command.add_argument("--c", type=_pair, required=True, metavar="C[,C_BELOW]", help="damping, per 1024")
    command.add_argument("--clamp", type=int, default=6, metavar="UNITS", help="default: 6")
    command.add_argument("--no-snap", action="store_true", help="turn the snap off")
    return parser


def _pair(text: str) -> tuple[int, int]:
    """The values above and below the anchor. One value stands for both."""
    match = re.fullmatch(r"(-?[0-9]{1,19})(?:,(-?[0-9]{1,19}))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"must be one integer, or two with a comma between, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _verify_files(paths: Sequence[str], quiet: bool) -> tuple[Status, dict[str, object]]:
    statuses: list[Status] = []
    files: list[dict[str, object]] = []
    for path in paths:
        try:
            with _progress_bar(path) as progress:
                verified = verify(path, progress)
        except Exception as crash:
            error = as_oracle_error(crash)
            unreliable = error.status == Status.FAILED and not isinstance(error, AddedAttributes)
            message = _complain(path, error, _REMEDY if unreliable else "")
            difference = asdict(error.difference) if isinstance(error, Mismatch) else None
            statuses.append(error.status)
            files.append(
                {"path": path, **_outcome(error.status), "message": message, "difference": difference}
            )
        else:
            if not quiet:
                print(_describe_pass(path, verified), flush=True)
            statuses.append(Status.PASSED)
            files.append({"path": path, **_outcome(Status.PASSED), **asdict(verified)})
    return max(statuses), {"files": files}


def _describe_pass(path: str, verified: Verified) -> str:
    synthetic = " The input is synthetic, not a recording." if verified.synthetic else ""
    return (
        f"PASS {path}: {count(verified.ticks, 'tick')}, {count(verified.points, 'point')}, "
        f"{verified.words_compared} words compared, final hash {verified.final_hash}\n"
        "  The findings and the ringdown and deadzone analysis are covered only by the content hash."
        f"{synthetic}"
    )


def _run_corpus(folder: str, update: bool, quiet: bool) -> tuple[Status, dict[str, object]]:
    try:
        paths = corpus.find_cases(Path(folder))
    except Exception as crash:
        error = as_oracle_error(crash)
        return error.status, {"path": folder, "message": _complain(folder, error), "cases": []}

    statuses: list[Status] = []
    cases: list[dict[str, object]] = []
    for path in paths:
        details: dict[str, object] = {}
        try:
            if update:
                details["updated"] = corpus.update_case(path)
                word = "UPDATED" if details["updated"] else "UNCHANGED"
            else:
                corpus.check_case(path)
                word = "PASS"
        except Exception as crash:
            error = as_oracle_error(crash)
            statuses.append(error.status)
            details["message"] = _complain(path.stem, error)
        else:
            statuses.append(Status.PASSED)
            if not quiet:
                print(f"{word} {path.stem}", flush=True)
        cases.append({"name": path.stem, **_outcome(statuses[-1]), **details})
    message = f"{statuses.count(Status.PASSED)} of {count(len(paths), 'case')} "
    message += "up to date" if update else "passed"
    if not quiet:
        print(message)
    return max(statuses), {"path": folder, "message": message, "cases": cases}


def _replay_vectors(paths: Sequence[str], quiet: bool) -> tuple[Status, dict[str, object]]:
    statuses: list[Status] = []
    files: list[dict[str, object]] = []
    for path in paths:
        try:
            replayed = check_vectors(path)
        except Exception as crash:
            error = as_oracle_error(crash)
            difference = asdict(error.difference) if isinstance(error, WordMismatch) else None
            statuses.append(error.status)
            details = {"message": _complain(path, error), "difference": difference}
        else:
            if not quiet:
                print(
                    f"PASS {path}: {count(replayed.cases, 'case')}, {count(replayed.ticks, 'tick')}, "
                    f"{replayed.words_compared} words compared",
                    flush=True,
                )
            statuses.append(Status.PASSED)
            details = asdict(replayed)
        files.append({"path": path, **_outcome(statuses[-1]), **details})
    return max(statuses), {"files": files}


def _search_axis(
    k: tuple[int, int], c: tuple[int, int], clamp_units: int, snap: bool, quiet: bool
) -> tuple[Status, dict[str, object]]:
    axis: dict[str, object] = {"k": k, "c": c, "clamp_units": clamp_units, "snap": snap}
    try:
        result = rest.search(k, c, clamp_units, snap)
    except Exception as crash:
        error = as_oracle_error(crash)
        return error.status, {**axis, "message": _complain("deadzone", error)}
    if not quiet:
        print(rest_text.describe(result))
    return Status.PASSED if result["rests"] else Status.FAILED, {**axis, **result}


def _complain(subject: str, error: OracleError, remedy: str = "") -> str:
    """Prints an error on stderr, and returns its text."""
    message = f"{error}{remedy}"
    print(f"{'FAIL' if error.status == Status.FAILED else 'ERROR'} {subject}: {message}", file=sys.stderr)
    return message


def _outcome(status: Status) -> dict[str, object]:
    return {"ok": status == Status.PASSED, "status": status.value}


@contextmanager
def _progress_bar(label: str) -> Iterator[Progress | None]:
    """A bar on stderr if that is a terminal. It is wiped when the file is done."""
    if not sys.stderr.isatty():
        yield None
        return
    with tqdm(desc=label, unit=" ticks", leave=False, file=sys.stderr) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
