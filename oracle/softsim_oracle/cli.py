"""The `softsim-oracle` command: it runs a subcommand, and makes the exit status, JSON and JUnit agree."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import __version__, junit, output_path, streams
from .arguments import parse, salvage
from .errors import BadInput, OracleError, Status, as_oracle_error
from .report import Details, Report, announce, failed, outcome

_PROGRAM = "softsim-oracle"
_INTERRUPTED = 130
_UNFINISHED = "the check did not finish: it was killed, or it is still running"


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command on `argv`, or on the process's arguments, and returns its exit status."""
    words = sys.argv[1:] if argv is None else argv
    streams.prepare()
    try:
        arguments = parse(words)
    except SystemExit:  # After help or the version.
        return Status.PASSED.value
    except (BadInput, OSError) as error:  # The latter if the usage cannot be printed.
        reports, inputs = salvage(words)
        for report in reports:
            _report_stop(report, inputs, _PROGRAM, BadInput(str(error)))
        return Status.BAD_INPUT.value

    status = Status.UNCHECKED.value
    try:
        return _run_and_report(arguments).value
    except KeyboardInterrupt:
        status, reason = _INTERRUPTED, "interrupted before the check finished"
    except OSError as error:
        reason = f"cannot write the report: {error.strerror}"
    except BaseException as crash:
        reason = str(as_oracle_error(crash))
    if arguments.junit is not None:
        _report_stop(arguments.junit, _inputs(arguments), _suite(arguments), OracleError(reason))
    streams.last_words(reason)
    return status


def _run_and_report(arguments: Namespace) -> Status:
    report = Report([], _no_details(arguments))
    try:
        if arguments.junit is not None:
            output_path.check(Path(arguments.junit), list(map(Path, _inputs(arguments))))
            # First, so that a run that is killed leaves a report that says so, and not an older one.
            junit.write(
                Path(arguments.junit), _suite(arguments), [failed(_PROGRAM, OracleError(_UNFINISHED))]
            )
        report = _run(arguments)
        if arguments.junit is not None:
            junit.write(Path(arguments.junit), _suite(arguments), report.results)
    except OracleError as error:
        result = announce(failed(f"--junit {arguments.junit}", error), arguments.json)
        report = Report([*report.results, result], report.details | result.details)
    if arguments.json:
        print(json.dumps({"oracle_version": __version__, **outcome(report.status), **report.details}))
    sys.stdout.flush()
    return report.status


def _run(arguments: Namespace) -> Report:
    """A crash outside any one check gives a result too."""
    try:
        return _dispatch(arguments)
    except (KeyboardInterrupt, OSError):
        raise
    except BaseException as crash:
        result = announce(failed(arguments.command, as_oracle_error(crash)), arguments.json)
        return Report([result], _no_details(arguments) | result.details)


def _dispatch(arguments: Namespace) -> Report:
    # Imported late, so that a broken h5py or numpy shows in the report like any other error.
    from .corpus_command import run_corpus
    from .deadzone_command import search_axis
    from .file_commands import replay_vectors, verify_files
    from .sound_command import check_sound

    if arguments.command == "verify":
        return verify_files(arguments.files, arguments.json)
    if arguments.command == "sound":
        return check_sound(arguments.run, arguments.wav, arguments.part, arguments.json)
    if arguments.command == "vectors":
        return replay_vectors(arguments.files, arguments.json)
    if arguments.command == "corpus":
        return run_corpus(arguments.folder, arguments.update, arguments.runs, arguments.json)
    snap = not arguments.no_snap
    return search_axis(arguments.k, arguments.c, arguments.clamp, snap, arguments.rounding, arguments.json)


def _report_stop(report: str, inputs: Sequence[str], suite: str, error: OracleError) -> None:
    """Puts the error that stopped the command in its JUnit report, if that can be written."""
    with suppress(OracleError):
        output_path.check(Path(report), list(map(Path, inputs)))
        junit.write(Path(report), suite, [failed(_PROGRAM, error)])


def _inputs(arguments: Namespace) -> list[str]:
    if arguments.command == "corpus":
        return [arguments.folder] if arguments.runs is None else [arguments.folder, arguments.runs]
    return [arguments.run, arguments.wav] if arguments.command == "sound" else list(arguments.files)


def _suite(arguments: Namespace) -> str:
    """An update checks nothing, so its report must not be taken for that of a check."""
    if arguments.command == "corpus" and (arguments.update or arguments.runs is not None):
        return f"{_PROGRAM}.corpus.{'update' if arguments.update else 'runs'}"
    return f"{_PROGRAM}.{arguments.command}"


def _no_details(arguments: Namespace) -> Details:
    """The JSON keys of a command that stopped before its first check."""
    if arguments.command == "corpus":
        return {"path": arguments.folder, "cases": []}
    return {} if arguments.command == "deadzone" else {"files": []}


if (
    __name__ == "__main__"
):  # Without this, `python -m softsim_oracle.cli` would check nothing and exit with 0.
    raise SystemExit(main())
