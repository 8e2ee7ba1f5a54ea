"""Running a job in a child process, so that HDF5 cannot take the oracle down with it.

HDF5 trusts its index of chunks: one flipped bit that leaves a chunk shorter than its checksum is a
segmentation fault. A file need not have a seal to show such damage, so every run file is read in a child.
The child is a fork, which costs milliseconds. Where there is no fork, it is a fresh interpreter.
"""

import os
import pickle
import signal
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar, cast

from .errors import Failure, OracleError
from .progress import Progress
from .quarantine_child import Message, decode, serve

T = TypeVar("T")

_CAN_FORK = hasattr(os, "fork")
# What a user or the system ends a process with, as when memory runs out. They say nothing of the file.
_STOPS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGXCPU")
# The child takes this process's path, so that it runs the same oracle and nothing from the working folder.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.quarantine_child import main; main()"


class Crashed(Failure):
    """A child that ended with no answer, and was not stopped from outside."""

    fault = "the process that read it crashed or hung"

    def __init__(self) -> None:
        super().__init__(f"the file is damaged: {self.fault}")


class Unfinished(OracleError):
    """A child that the system did not start, or did not let finish."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"{fault}. Check the system's memory and its limits on processes, and try again.")
        self.fault = fault


def run(job: Callable[[Progress], T], patience_s: float, progress: Progress | None) -> T:
    """Returns what `job` returns in a child, or raises what it raises, as an OracleError.

    The job and its result must pickle. It has hung if it goes for `patience_s` without progress.
    """
    answer, code = (_fork if _CAN_FORK else _spawn)(job, patience_s, progress)
    if answer is None:
        for name in _STOPS:
            if hasattr(signal, name) and code == -getattr(signal, name):
                raise Unfinished(f"the process that read it was stopped by {name}")
        raise Crashed
    kind, value = answer
    if kind == "error":
        raise value
    return cast(T, value)


def _fork(
    job: Callable[[Progress], object], patience_s: float, progress: Progress | None
) -> tuple[Message | None, int]:
    try:
        read_end, write_end = os.pipe()
    except OSError as error:
        raise _not_started(error) from error
    with open(read_end, "rb") as incoming:
        with open(write_end, "wb") as outgoing, warnings.catch_warnings():
            # Python warns of other threads, such as the progress bar's. The child takes none of their locks.
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
            try:
                pid = os.fork()
            except OSError as error:
                raise _not_started(error) from error
            if pid == 0:
                try:
                    incoming.close()  # So that its next write ends it, if the parent is killed.
                    serve(job, patience_s, outgoing)
                finally:
                    os._exit(0)  # It must never return to the caller, nor flush the parent's buffers.
        code = 0
        try:
            answer = _listen(incoming, progress)
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # If SIGCHLD is ignored, it is gone.
                os.kill(pid, signal.SIGKILL)
                code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return answer, code


def _spawn(
    job: Callable[[Progress], object], patience_s: float, progress: Progress | None
) -> tuple[Message | None, int]:
    try:
        child = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        raise _not_started(error) from error
    with child:
        try:
            assert child.stdin is not None
            with suppress(OSError), child.stdin:  # A child that has died shows as one with no answer.
                pickle.dump((job, patience_s), child.stdin)
            answer = _listen(child.stdout or (), progress)
        finally:
            child.kill()
    return answer, child.returncode


def _listen(lines: Iterable[bytes], progress: Progress | None) -> Message | None:
    """The child's answer, or None if it ends without one."""
    for kind, value in filter(None, map(decode, lines)):
        if kind != "progress":
            return kind, value
        if progress is not None:
            progress(*value)
    return None


def _not_started(error: OSError) -> Unfinished:
    return Unfinished(f"no process could be started to replay it ({error.strerror or error})")
