"""The `softsim-oracle` command. Passes go to stdout, and everything else to stderr."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm  # type: ignore[import-untyped,unused-ignore]

from . import __version__, corpus
from .compare import Mismatch
from .errors import AddedAttributes, OracleError, Status, as_oracle_error
from .verify import Progress, Verified, verify

_INTERRUPTED = 130
_REMEDY = ". Do not rely on this file. Run its scene again, and report a bug if the new file fails too."
_EXIT_STATUSES = """exit status (with several files or cases, the greatest):
  0  everything passed
  1  a run file or a golden case failed
  2  bad usage, or a path that is missing or is not a run file
  3  the check could not finish, as with no permission to read"""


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

    def add_command(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=_EXIT_STATUSES,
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
    return parser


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
        f"PASS {path}: {_count(verified.ticks, 'tick')}, {_count(verified.points, 'point')}, "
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
    message = f"{statuses.count(Status.PASSED)} of {_count(len(paths), 'case')} "
    message += "up to date" if update else "passed"
    if not quiet:
        print(message)
    return max(statuses), {"path": folder, "message": message, "cases": cases}


def _complain(subject: str, error: OracleError, remedy: str = "") -> str:
    """Prints an error on stderr, and returns its text."""
    message = f"{error}{remedy}"
    print(f"{'FAIL' if error.status == Status.FAILED else 'ERROR'} {subject}: {message}", file=sys.stderr)
    return message


def _outcome(status: Status) -> dict[str, object]:
    return {"ok": status == Status.PASSED, "status": status.value}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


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
