"""Writing a file so that it appears whole or not at all.

The bytes go first to a draft, a sibling named `.softsim-PID-N.tmp`, which its writer holds under an exclusive
`flock` for as long as it exists. A draft whose lock is free was left by a killed writer, and the next writer
in that folder removes it. softsim follows the same convention, so each tidies up after the other.
"""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from .errors import BadInput, io_failure

try:
    import fcntl
except ImportError:  # Windows, where drafts are neither locked nor swept.
    fcntl = None  # type: ignore[assignment]

_DRAFTS = ".softsim-*.tmp"
_CANNOT_SYNC = (errno.EACCES, errno.EINVAL, errno.ENOTSUP, errno.EBADF)  # As opposed to a sync that failed.


def write(path: Path, data: bytes) -> None:
    """Replaces the file at a path, or at the end of its links, and keeps its mode. Raises OracleError."""
    with _target(path) as target, _draft(target.parent) as (draft, stream):
        with suppress(OSError):  # There may be no old file, or no modes on this file system.
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
        if fcntl is None:
            stream.close()  # Windows renames no open file.
        draft.replace(target)
        _sync_folder(target.parent)


def sweep(folder: Path) -> None:
    """Removes the drafts that killed writers left in a folder. One that it cannot remove stays."""
    if fcntl is None:
        return
    with suppress(OSError):
        for path in folder.glob(_DRAFTS):
            with suppress(OSError):
                _remove_if_abandoned(path)


def _remove_if_abandoned(draft: Path) -> None:
    if not stat.S_ISREG(draft.lstat().st_mode):
        return
    flags = os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        descriptor = os.open(draft, flags | os.O_RDWR)  # NFS gives an exclusive lock on no other terms.
    except PermissionError:
        descriptor = os.open(draft, flags | os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if _still_names(draft, descriptor):
            draft.unlink()
    finally:
        os.close(descriptor)


@contextmanager
def _target(path: Path) -> Iterator[Path]:
    """The file that a path leads to. Any failure of the system in the block becomes an OracleError."""
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            mode = path.stat().st_mode
            if not stat.S_ISREG(mode):  # A rename would put a plain file in the place of a device or a pipe.
                kind = "a folder" if stat.S_ISDIR(mode) else "not a regular file"
                raise BadInput(f"cannot write {path}: it is {kind}. Give the name of a file.")
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise BadInput(f"cannot write {path}: its folder does not exist. Make the folder first.")
        yield target
    except OSError as error:
        raise io_failure("write", path, error) from error


@contextmanager
def _draft(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new draft, open and locked. It is removed at the end of the block, unless it was renamed."""
    sweep(folder)
    for number in count():
        draft = folder / f".softsim-{os.getpid()}-{number}.tmp"
        try:
            stream = draft.open("xb")
        except FileExistsError:
            continue
        with stream:
            try:
                if _lock(draft, stream.fileno()):
                    yield draft, stream
                    return
            finally:
                with suppress(OSError):
                    _discard(draft, stream)


def _lock(draft: Path, descriptor: int) -> bool:
    """Locks a new draft. False if another writer's sweep removed it first."""
    if fcntl is None:
        return True
    with suppress(OSError):  # On a file system with no locks, no sweep can take one either.
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return _still_names(draft, descriptor)


def _discard(draft: Path, stream: BinaryIO) -> None:
    if fcntl is None:
        with suppress(OSError):
            stream.close()
        draft.unlink()
    elif _still_names(draft, stream.fileno()):
        draft.unlink()


def _still_names(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.lstat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False


def _sync_folder(folder: Path) -> None:
    """Makes a change of names outlast a power cut, on a system that can."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
