"""The command line and its help."""

import argparse
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from . import __version__
from .errors import BadInput

_DEFAULT_CORPUS = "corpora"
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


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        print(f"{self.format_usage()}{self.prog}: error: {message}", file=sys.stderr)
        raise BadInput(f"bad usage: {message}")


class _Once(argparse.Action):
    """Stores a value. By default a second one would replace the first, which would then go unchecked."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "must be given only once")
        setattr(namespace, self.dest, values)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Raises BadInput after printing the usage, and SystemExit after printing help or the version."""
    return _parser().parse_args(argv)


def salvage(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """From a command line that `parse` refused: the values of `--junit`, and all that may name an input."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--junit", action="append", nargs="?", default=[])
    known, others = parser.parse_known_args(argv)
    inputs = [word.removeprefix("--runs=") for word in others]
    return list(filter(None, known.junit)), list(filter(None, [*inputs, _DEFAULT_CORPUS]))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="softsim-oracle",
        description="Checks softsim's results, bit for bit, against an independent implementation.",
        epilog=_EXIT_STATUSES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"softsim-oracle {__version__}")
    parser.set_defaults(junit=None)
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

    def add_check(name: str, purpose: str) -> argparse.ArgumentParser:
        command = add_command(name, purpose)
        command.add_argument(
            "--junit", action=_Once, type=_filled, metavar="FILE", help="also write a JUnit XML report"
        )
        return command

    command = add_check("verify", "replay run files and compare every stored word")
    command.add_argument("files", nargs="+", metavar="RUN.h5", help="a run file that softsim wrote")
    command = add_check("corpus", "replay the golden cases of a corpus")
    command.add_argument(
        "folder", nargs="?", type=_filled, default=_DEFAULT_CORPUS, metavar="DIR", help="default: ./corpora"
    )
    mode = command.add_mutually_exclusive_group()
    mode.add_argument("--update", action="store_true", help="write each case's expected results anew")
    mode.add_argument(
        "--runs", action=_Once, type=_filled, metavar="FOLDER", help="also hold FOLDER/NAME.h5 to each case"
    )
    command = add_check("sound", "verify a run file, and compare a WAV file with its sound")
    command.add_argument("run", type=_filled, metavar="RUN.h5", help="a run file that softsim wrote")
    command.add_argument("wav", type=_filled, metavar="FILE.wav", help="the sound that was exported from it")
    command.add_argument(
        "--part", action=_Once, type=_filled, metavar="NAME", help="the part that it was exported for, if any"
    )
    command = add_check("vectors", "replay test vectors and compare every state")
    command.add_argument("files", nargs="+", metavar="FILE", help="a JSON file of test vectors")
    command = add_command("deadzone", "visit every state of one axis, to see if it rests", _DEADZONE_STATUSES)
    command.add_argument("--k", type=_pair, required=True, metavar="K[,K_BELOW]", help="stiffness, per 1024")
    command.add_argument("--c", type=_pair, required=True, metavar="C[,C_BELOW]", help="damping, per 1024")
    command.add_argument("--clamp", type=int, default=6, metavar="UNITS", help="default: 6")
    command.add_argument("--no-snap", action="store_true", help="turn the snap off")
    command.add_argument(
        "--rounding",
        choices=("truncate", "away"),
        default="truncate",
        help="of the damper. Default: truncate",
    )
    return parser


def _pair(text: str) -> tuple[int, int]:
    """The values above and below the anchor. One value stands for both."""
    match = re.fullmatch(r"(-?[0-9]{1,19})(?:,(-?[0-9]{1,19}))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"must be one integer, or two with a comma between, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _filled(text: str) -> str:
    """An unset variable in a script must not stand for the current folder, or for an empty name."""
    if not text:
        raise argparse.ArgumentTypeError("must not be empty")
    return text
