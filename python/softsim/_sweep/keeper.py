"""Saving a sweep as it goes, and taking it up again."""

import json
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from softsim import _core
from softsim._arguments import Path, path_bytes
from softsim._errors import InputError
from softsim._sweep.file import read, write
from softsim._sweep.table import Table


def _aside(work: Callable[[Callable[[], None]], None]) -> None:
    """Does `work` on another thread, since h5py's clean-up callbacks would swallow a KeyboardInterrupt.

    It is given a function to call now and then, which raises once this thread has been interrupted.
    """
    interrupted = threading.Event()

    def go_on() -> None:
        if interrupted.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(work, go_on).result()
        finally:
            interrupted.set()


def _differences(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> list[str]:
    def flat(definition: Mapping[str, Any]) -> dict[str, str]:
        whole = {key: value for key, value in definition.items() if key not in ("fixed", "varied")}
        parts = whole | definition["fixed"] | definition["varied"]
        return {key: json.dumps(value, sort_keys=True) for key, value in parts.items()}

    a, b = flat(ours), flat(theirs)
    return [key for key in a | b if a.get(key) != b.get(key)]


class Keeper:
    """Saves a table as it fills, replacing the file whole each time, and for at most a tenth of the time."""

    def __init__(self, table: Table, path: Path) -> None:
        self._table = table
        self._path = os.path.abspath(path)
        self._saved = 0
        self.cost_s = table.size * 1.5e-7  # How long a save takes: a guess, until one is made.
        self._due = time.monotonic() + max(1, self.cost_s)
        self.warnings: list[str] = []
        if os.path.isfile(path) and os.path.getsize(path) > 0:
            _aside(lambda _: self._resume(path))

    def _resume(self, path: Path) -> None:
        try:
            stored = read(path)
        except InputError as error:
            raise InputError(f"{error} It is left as it is. Choose another output, or delete it.") from None
        place = _core.printable(path_bytes(path, "path"))
        ours, theirs = self._table.definition(), json.loads(stored.attrs["definition"])
        # A recording that could not be read then has no digest, and may be supplied now.
        pairs = list(zip(ours["traces"], theirs["traces"], strict=False))
        supplied = [index for index, (now, then) in enumerate(pairs) if now and not then]
        for index in supplied:
            theirs["traces"][index] = ours["traces"][index]
        if differ := _differences(ours, theirs):
            raise InputError(
                f"{place}: it holds a different sweep (these differ: {', '.join(differ)}). It is left as it "
                "is. Choose another output, or delete it."
            )
        if (version := stored.attrs["softsim_version"]) != _core.version:
            self.warnings.append(f"{place}: the cells that it had were computed by softsim {version}")
        self._table.resume(stored)
        for index in supplied:
            self._table.forget(index)
        self._saved = int(self._table.done.sum())

    def save(self) -> None:
        """Not while every cell has failed: that file would only block the corrected sweep."""
        done = int(self._table.done.sum())
        if done == self._saved or not self._table.has_a_result():
            return

        def save(go_on: Callable[[], None]) -> None:
            write(self._table.to_dataset(), self._path, go_on)
            self._saved = done

        started = time.monotonic()
        _aside(save)
        self.cost_s = time.monotonic() - started
        self._due = time.monotonic() + max(1, 9 * self.cost_s)

    def describe(self) -> str:
        """For a sweep that has been stopped."""
        if not self._saved:
            return "stopped before anything was saved"
        return (
            f"stopped with {self._saved:,} of {self._table.done.size:,} cells saved in "
            f"{os.path.basename(self._path)}. Run the same sweep again to go on"
        )

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()
