"""Standard output and error, which may be closed, full, or unable to encode a name."""

import errno
import io
import os
import sys
from contextlib import suppress


class _Closed(io.TextIOBase):
    def write(self, text: str) -> int:
        raise OSError(errno.EBADF, "standard output is closed")


def prepare() -> None:
    """A closed stream is None, so `print` would drop stdout's text, and send stderr's to stdout."""
    if sys.stdout is None:
        sys.stdout = _Closed()
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A name must not be able to stop a report.


def last_words(message: str) -> None:
    """Says why the command stops, if stderr still works."""
    with suppress(OSError):
        print(f"softsim-oracle: {message}", file=sys.stderr)
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            # Otherwise Python flushes it again as it exits, complains, and changes the exit status.
            with suppress(OSError), open(os.devnull, "wb") as nothing:
                os.dup2(nothing.fileno(), stream.fileno())
