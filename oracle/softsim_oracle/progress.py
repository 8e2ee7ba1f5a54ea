"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm  # type: ignore[import-untyped,unused-ignore]

from .wording import printable

Progress = Callable[[int, int], None]  # Called with the rows done and the rows in all.


@contextmanager
def progress_bar(name: str, noun: str, number: int, of: int) -> Iterator[Progress | None]:
    """A bar for one file or case, counted from 1, on stderr if that is a terminal. It is wiped at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    label = name if of == 1 else f"{noun} {number} of {of}, {name}"
    with tqdm(desc=printable(label), unit=" ticks", leave=False, file=sys.stderr) as bar:

        def show(done: int, total: int) -> None:
            if done < bar.n:  # A case's run file is replayed after the case.
                bar.reset()
            bar.total = total
            bar.update(done - bar.n)

        yield show
