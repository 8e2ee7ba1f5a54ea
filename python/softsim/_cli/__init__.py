"""`softsim-python`: the commands that `softsim` hands to this package. It is not for calling directly."""

import os
import signal
import sys
import warnings
from types import FrameType
from typing import Any, NoReturn

from softsim import _core
from softsim._cli import pictures, sweep
from softsim._cli.candidates import print_candidates
from softsim._cli.usage import Parser
from softsim._errors import DamagedRunError, InputError, SoftsimWarning


def _complete(parser: Parser, words: list[str]) -> int:
    command, before, typed = words
    (sweep.add_options if command == "sweep" else pictures.add_report_options)(parser)
    print_candidates(parser, before, typed)
    return 0


_COMMANDS = {
    "sweep": sweep.command,
    "report": pictures.report_command,
    "plot": pictures.plot_command,
    "__complete": _complete,
}


class _Signalled(BaseException):
    """Raised for any request to end, so that a sweep is saved and drafts are removed on the way out."""


class _Interrupted(_Signalled, KeyboardInterrupt):
    """Ctrl-C, which does not wait for a long save."""


def _raise_signalled(number: int, frame: FrameType | None) -> NoReturn:
    raise _Interrupted(number) if number == signal.SIGINT else _Signalled(number)


def _say(label: str, colour: str, message: object) -> None:
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        label = f"\x1b[{colour}m{label}\x1b[0m"
    print(label, _core.printable(os.fsencode(str(message))), file=sys.stderr)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    _say("warning:", "33", message)


def _run(words: list[str]) -> int:
    try:
        if not words or words[0] not in _COMMANDS:
            raise InputError("softsim-python works for the softsim command. See softsim --help.")
        status = _COMMANDS[words[0]](Parser(words[0]), words[1:])
        sys.stdout.flush()
    except (DamagedRunError, InputError, OSError, MemoryError) as error:
        _say("error:", "1;31", "there is not enough memory." if isinstance(error, MemoryError) else error)
        return 1 if isinstance(error, DamagedRunError) else 2 if isinstance(error, InputError) else 3
    return status


def main() -> int:
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", SoftsimWarning)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _raise_signalled)
    try:
        return _run(sys.argv[1:])
    except _Signalled as signalled:
        ended_by: int = signalled.args[0]
    signal.signal(ended_by, signal.SIG_DFL)
    signal.raise_signal(ended_by)  # A shell expects that.
    return 128 + ended_by
