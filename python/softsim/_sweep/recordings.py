"""A sweep's recordings. Each is read when its turn comes, so many take no more memory than a few."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from softsim import _core
from softsim._arguments import Path, path_bytes
from softsim._errors import Error, FileError, InputError
from softsim._reading import digest_of, given_of, settled
from softsim._trace import Trace, as_trace


@dataclass(frozen=True)
class Recording:
    """`digest` is None if its file could not be read, and `source` is then the reason."""

    label: str
    digest: str | None
    source: Trace | Path | Error
    reading: Mapping[str, Any]

    def load(self) -> Trace | Error:
        """What is wrong with its content is returned. A file that has gone or changed is raised, and so is
        not kept as the result of any cell."""
        if isinstance(self.source, Trace | Error):
            return self.source
        try:
            loaded: Trace | Error = Trace._with_settled(self.source, self.reading)
        except InputError as error:
            loaded = error
        # The digest is of the very bytes that were parsed. A file that is being replaced may be empty.
        now = (
            loaded._digest if isinstance(loaded, Trace) else _from_file(self.source, "", self.reading).digest
        )
        if now != self.digest:
            raise FileError(f"{self.label}: the file has changed since the sweep began. Start it again.")
        return loaded


def _digest_of_file(path: Path, reading: Mapping[str, Any]) -> str:
    content = _core.read_file(path_bytes(path, "trace"))
    may_have_buffers = content.startswith(b"glTF") or b"{" in content[:16]
    return Trace._with_settled(path, reading)._digest if may_have_buffers else digest_of(content, reading)


def is_many(trace: object) -> bool:
    if hasattr(trace, "dtype"):  # An array or a Series of paths.
        return trace.dtype.kind in "OU" and getattr(trace, "ndim", 0) == 1
    return (
        isinstance(trace, Iterable)
        and not isinstance(trace, str | bytes | Mapping)
        and not hasattr(trace, "shape")
    )


def _from_file(path: Any, label: str, reading: Mapping[str, Any]) -> Recording:
    try:
        return Recording(label, _digest_of_file(path, reading), path, reading)
    except Error as error:
        return Recording(label, None, error, reading)


def gather(trace: Any, reading: Mapping[str, Any]) -> list[Recording]:
    """One that is bad raises if it is alone. Among several, it is the error of its own cells."""
    if trace is None:
        for key in given_of(reading):
            raise InputError(f"{key}: it is one of the options that describe a recording. Give one as trace.")
        return []
    given = (sorted(trace) if isinstance(trace, Set) else list(trace)) if is_many(trace) else [trace]
    if not given:
        raise InputError("trace: the list is empty.")
    waits = len(given) > 1
    sources = [
        each if waits and isinstance(each, str | bytes | os.PathLike) else as_trace(each, reading)
        for each in given
    ]
    labels = [
        each.info.name if isinstance(each, Trace) else _core.printable(os.path.basename(os.fsencode(each)))
        for each in sources
    ]
    reading = settled(reading)
    uses = Counter(labels)
    labels = [label if uses[label] == 1 else f"{label} ({index})" for index, label in enumerate(labels)]
    return [
        Recording(label, each._digest, each, reading)
        if isinstance(each, Trace)
        else _from_file(each, label, reading)
        for label, each in zip(labels, sources, strict=True)
    ]


def files_of(recordings: Iterable[Recording]) -> list[Path]:
    files: list[Path] = []
    for each in recordings:
        if isinstance(each.source, Trace):
            files += each.source._files
        elif not isinstance(each.source, Error):
            files.append(each.source)
        if "map" in each.reading:
            files.append(os.fsdecode(each.reading["map"]))
    return files
