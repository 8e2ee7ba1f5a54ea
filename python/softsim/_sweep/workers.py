"""Handing a sweep's cells out, to threads or to a cluster."""

from __future__ import annotations

import concurrent.futures as futures
import contextlib
import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from softsim import _core
from softsim._errors import Error, FileError, SoftsimWarning
from softsim._results import Words
from softsim._sweep.recordings import Recording
from softsim._sweep.study import Computed, Study
from softsim._sweep.table import Table

Pending = futures.Future[Computed | None]


class Workers(Protocol):
    def count(self) -> int:
        """How many lots can be worked on at once."""

    def share(self, value: object) -> Any:
        """What stands for `value` in `submit`."""

    def submit(self, study: Any, trace: Any, cells: Words) -> Pending: ...

    def close(self) -> None:
        """Drops whatever is unfinished."""


class Threads:
    """The core works without the GIL."""

    def __init__(self, threads: int) -> None:
        self._count = _core.thread_count(threads)
        self._pool = futures.ThreadPoolExecutor(self._count, "softsim")
        self._stop = _core.Stop()

    def count(self) -> int:
        return self._count

    def share(self, value: object) -> Any:
        return value

    def submit(self, study: Any, trace: Any, cells: Words) -> Pending:
        return self._pool.submit(Study.compute, study, trace, cells, self._stop)

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _reaching_the_scheduler() -> Iterator[None]:
    """A client that has lost it raises one of many things, depending on how far it is from giving up."""
    try:
        yield
    except Exception as error:
        raise FileError(f"cannot reach the cluster's scheduler ({error}).") from error


class Cluster:
    """Of a dask.distributed client. Its workers need softsim, but none of the user's files."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "get_executor"):
            raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._count = -1
        self._count_due = 0.0

    def count(self) -> int:
        if time.monotonic() >= self._count_due:
            with _reaching_the_scheduler():
                before, self._count = self._count, sum(self._client.nthreads().values())
            self._count_due = time.monotonic() + 1
            if self._count == 0 and before != 0:
                warnings.warn("the cluster has no workers, so the sweep waits for one", SoftsimWarning, 1)
        return max(1, self._count)

    def share(self, value: object) -> Any:
        """As a task, which the scheduler can run again. Scattered data would die with its worker."""
        with _reaching_the_scheduler(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(pickle.loads, pickle.dumps(value), pure=False)

    def submit(self, study: Any, trace: Any, cells: Words) -> Pending:
        with _reaching_the_scheduler():
            pending: Pending = self._executor.submit(Study.compute, study, trace, cells)
        return pending

    def close(self) -> None:
        with contextlib.suppress(Exception):  # If the scheduler is gone, that error is already on its way.
            self._executor.shutdown(wait=False)


class _Pace:
    """Sizes lots to take a moment each, so that a kill loses little and the workers finish together."""

    def __init__(self, study: Study, left: int) -> None:
        self._least = self._size = study.least_lot
        self._most = max(self._least, 32768 // len(study.parts))
        self.left = left

    def observe(self, cells: int, seconds: float) -> None:
        self._size = int(min(0.25 * cells / max(seconds, 1e-6), 4 * max(cells, self._size), self._most))

    def size(self, workers: int) -> int:
        return max(self._least, min(self._size, self.left // (2 * workers)))


def _lots(
    recordings: Sequence[Recording], table: Table, workers: Workers, pace: _Pace
) -> Iterator[tuple[int, Any, Words]]:
    for index, done in enumerate(table.done):
        cells = np.flatnonzero(~done)
        loaded = recordings[index].load() if recordings and len(cells) else None
        if isinstance(loaded, Error):
            table.fail(index, str(loaded))
            pace.left -= len(cells)
            continue
        trace = loaded and workers.share(loaded)
        while len(cells):
            lot, cells = np.split(cells, [pace.size(workers.count())])
            pace.left -= len(lot)
            yield index, trace, lot


def fill(
    table: Table, study: Study, recordings: Sequence[Recording], workers: Workers, tell: Callable[[int], None]
) -> None:
    """Computes the cells that are not done. `tell` hears how many are left, at least ten times a second."""
    pace = _Pace(study, int(np.count_nonzero(~table.done)))
    shared = workers.share(study)
    lots = _lots(recordings, table, workers, pace)
    pending: dict[Pending, tuple[int, Words]] = {}
    while True:
        while len(pending) < 2 * workers.count() + 1 and (lot := next(lots, None)):
            recording, trace, cells = lot
            pending[workers.submit(shared, trace, cells)] = (recording, cells)
        tell(pace.left + sum(len(cells) for _, cells in pending.values()))
        if not pending:
            return
        futures.wait(pending, 0.1, futures.FIRST_COMPLETED)
        for finished in [each for each in pending if each.done()]:
            recording, cells = pending.pop(finished)
            try:
                computed = finished.result()
            except futures.CancelledError:
                raise FileError(
                    "the cluster dropped the work, as it does when its scheduler is lost."
                ) from None
            assert computed is not None, "nothing stops the workers before they are closed"
            table.put(recording, cells, computed)
            pace.observe(len(cells), computed.seconds)
