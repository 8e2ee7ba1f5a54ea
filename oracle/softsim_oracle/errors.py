"""The ways in which a check can end, and the exit status of each (spec 6.5)."""

from enum import IntEnum
from pathlib import Path
from typing import Any, Literal

Cause = Literal["anchor", "kick", "jump", "growth"]  # Why a run is refused, as spec 7.1 names it.


class Status(IntEnum):
    """Exit statuses. Of several, the greatest is the worst."""

    PASSED = 0
    FAILED = 1  # A file or a golden case was checked and is wrong, or an axis does not rest.
    BAD_INPUT = 2  # Bad usage, or something that is not what the command checks.
    UNCHECKED = 3  # The system, or a bug in the oracle, kept the check from finishing.


class OracleError(Exception):
    """An expected ending other than a pass. Its text is for the user."""

    status = Status.UNCHECKED
    difference: Any = None  # A dataclass that places the first stored word that differs, if one does.

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles, for `quarantine`, whatever arguments the `__init__` of a subclass takes."""
        return _revive, (type(self), self.args), self.__dict__


def _revive(kind: type[OracleError], args: tuple[object, ...]) -> OracleError:
    return kind.__new__(kind, *args)


class BadInput(OracleError):
    """A scene, trace or file that the spec does not allow. The text names the place."""

    status = Status.BAD_INPUT


class Unopenable(BadInput):
    """A file that HDF5 cannot open, or must not be given."""


class Failure(OracleError):
    """A run file, a file of vectors or a golden case that does not pass."""

    status = Status.FAILED


class AddedAttributes(Failure):
    """A run file whose only fault is attributes that the spec does not list. The text has its own remedy."""

    def __init__(self, additions: list[str]) -> None:
        one = len(additions) == 1
        self.fault = (
            f"the added {'attribute' if one else 'attributes'} {', '.join(additions)} "
            f"{'does' if one else 'do'} not belong in a run file"
        )
        super().__init__(
            f"{self.fault}. The replay and the content hash agree, so the stored data may be intact. "
            f"Remove {'it' if one else 'them'} and verify again."
        )


class Refused(Failure):
    """A run that leaves a solver's range (spec 2.3, 12.5, 13.7, 18.3, 19.3).

    It has no `cause` if the range is a ledger's (5.3) or a VR body's (16.2).
    """

    def __init__(self, tick: int, part: str, reason: str, cause: Cause | None = None) -> None:
        super().__init__(f"the replay is refused at tick {tick}, part {part}: {reason}")
        self.tick = tick
        self.part = part
        self.cause = cause


def io_failure(action: str, path: Path, error: OSError) -> OracleError:
    """The error for a system call that failed while trying to `action` ("read", "write") a path."""
    remedy = "Check its permissions" if isinstance(error, PermissionError) else "Check the disk and try again"
    return OracleError(f"cannot {action} {path}: {error.strerror or error}. {remedy}.")


def as_oracle_error(error: BaseException) -> OracleError:
    """Turns a crash into an ending that is neither a pass nor a verdict on the input."""
    if isinstance(error, OracleError):
        return error
    if isinstance(error, MemoryError):
        return OracleError("the check ran out of memory. Free some and try again.")
    if isinstance(error, ImportError):
        return OracleError(f"a module cannot be loaded ({error}). Install softsim-oracle again.")
    return OracleError(
        f"the check stopped on a bug in the oracle ({type(error).__name__}: {error}). "
        "Please report it, with the input."
    )
