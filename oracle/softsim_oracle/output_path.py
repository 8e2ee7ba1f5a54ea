"""Refusing a path for a report that would replace an input, or add to a corpus."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .errors import BadInput

_CORPUS_FOLDERS = ("golden", "scenes", "traces")
_INPUT_SUFFIXES = (".h5", ".hdf5", ".json", ".csv", ".wav")
_INPUT_STARTS = (b"\x89HDF", b"{", b"RIFF")
_GIVE_ANOTHER = "Give --junit another path."


def check(report: Path, inputs: Sequence[Path]) -> None:
    """Raises BadInput if the report must not be written. An input is a file, a corpus or a folder of runs."""
    target = Path(os.path.realpath(report))
    folders = [path / name for path in inputs for name in _CORPUS_FOLDERS]
    members = [member for folder in folders for member in _members(folder)]
    members += [member for path in inputs for member in _members(path) if _is_named_as_input(member)]
    for path in (*inputs, *members):
        if _same(report, path):
            raise BadInput(f"the report would replace the input {path}. {_GIVE_ANOTHER}")
    for folder in folders:
        if any(_same(parent, folder) for parent in target.parents):
            raise BadInput(f"the report would lie in {folder}, which is part of a corpus. {_GIVE_ANOTHER}")
    # With the report's name forgotten, `--junit *.h5` takes the first input for it, and checks the others.
    if _is_named_as_input(report) or _is_named_as_input(target) or _starts_as_input(target):
        kinds = "an HDF5, JSON, CSV or WAV file"
        raise BadInput(f"this is the path of {kinds}, and a report is XML. {_GIVE_ANOTHER}")


def _members(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _same(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except OSError:
        return os.path.realpath(a) == os.path.realpath(b)


def _is_named_as_input(path: Path) -> bool:
    return path.name.lower().endswith(_INPUT_SUFFIXES)


def _starts_as_input(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(64).lstrip().startswith(_INPUT_STARTS)
    return False
