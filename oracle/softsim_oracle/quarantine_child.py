"""The child's side of `quarantine`. It writes a message on each line: any progress, then an answer."""

import faulthandler
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import Any, BinaryIO, Literal

from .errors import as_oracle_error
from .progress import Progress

Message = tuple[Literal["progress", "result", "error"], Any]

_MARK = b"softsim-oracle:"


def main() -> None:
    """Serves the job on stdin, in a fresh interpreter."""
    job, patience_s = pickle.load(sys.stdin.buffer)
    serve(job, patience_s, sys.stdout.buffer)


def serve(job: Callable[[Progress], object], patience_s: float, parent: BinaryIO) -> None:
    def say(message: Message) -> None:
        parent.write(b"\n" + _MARK + pickle.dumps(message).hex().encode() + b"\n")
        parent.flush()

    def progress(done: int, total: int) -> None:
        _restart_watchdog(patience_s)
        say(("progress", (done, total)))

    try:
        _prepare()
        _restart_watchdog(patience_s)
        say(("result", job(progress)))
    except BaseException as error:
        say(("error", as_oracle_error(error)))


def decode(line: bytes) -> Message | None:
    """None for half a line from a child that died, or the greeting of a site's hook."""
    if not (line.startswith(_MARK) and line.endswith(b"\n")):
        return None
    message: Message = pickle.loads(bytes.fromhex(line.removeprefix(_MARK).decode()))
    return message


def stop_watchdog() -> None:
    """For a job whose remaining work is sure to end, but shows no progress."""
    if sys.platform == "win32":
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _restart_watchdog(patience_s: float) -> None:
    """It needs neither the GIL, which h5py holds, nor the parent, which may have been killed."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(patience_s, exit=True)
    else:  # CPU time, so that a busy machine or Ctrl-Z does not fail a sound file.
        signal.setitimer(signal.ITIMER_PROF, patience_s)


def _prepare() -> None:
    """A crash is expected. It must print nothing, and leave no core file."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C, and ends the child.
    faulthandler.disable()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
