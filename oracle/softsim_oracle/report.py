"""What a command found. The exit status, the JSON and the JUnit report all come from this one record."""

import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from .errors import OracleError, Status, as_oracle_error
from .wording import printable

Details = dict[str, object]  # Keys of the JSON output.


@dataclass(frozen=True)
class Result:
    """The verdict on one file or case."""

    name: str
    status: Status
    text: str  # What to print for a pass, or else the reason.
    details: Details = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    results: list[Result]
    details: Details

    @property
    def status(self) -> Status:
        """The worst result. To have checked nothing is to fail."""
        return max((result.status for result in self.results), default=Status.FAILED)


def attempt(name: str, check: Callable[[], Result]) -> Result:
    """The result of a check, however it ends. Only an interrupt gets through: even `sys.exit` is a crash."""
    try:
        return check()
    except KeyboardInterrupt:
        raise
    except BaseException as crash:
        return failed(name, as_oracle_error(crash))


def failed(name: str, error: OracleError, remedy: str = "") -> Result:
    details: Details = {"message": f"{error}{remedy}"}
    if error.difference is not None:
        details["difference"] = asdict(error.difference)
    return Result(name, error.status, f"{error}{remedy}", details)


def announce(result: Result, quiet: bool) -> Result:
    """Prints a pass on stdout unless `quiet`, and anything else on stderr."""
    if result.status != Status.PASSED:
        word = "FAIL" if result.status == Status.FAILED else "ERROR"
        print(printable(f"{word} {result.name}: {result.text}"), file=sys.stderr)
    elif not quiet:
        print(result.text, flush=True)
    return result


def outcome(status: Status) -> Details:
    return {"ok": status == Status.PASSED, "status": status.value}
