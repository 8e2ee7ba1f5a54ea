"""Opening and reading a run file, and its content hash (spec 6.1, 6.4)."""

import errno
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import h5py
from h5py import h5t
from numpy.typing import NDArray

from .errors import BadInput, Failure, OracleError, Unopenable, io_failure
from .hashes import fnv1a, hash_text, word_bytes
from .heap import has_endless_heap

_BLOCK_BYTES = 1 << 20
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
GET_IT_AGAIN = "Copy it again, or run its scene again."
_GIVE_A_RUN_FILE = "Give the path of a run file that softsim wrote."
_SYSTEM_FAULTS = (errno.EIO, errno.EACCES, errno.EPERM, errno.EMFILE, errno.ENFILE, errno.ESTALE)


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turns the errors of HDF5, which h5py raises under many types, into a failure of the file."""
    try:
        yield
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno in _SYSTEM_FAULTS:
            raise OracleError(f"the system could not read {what}. Check the disk and try again.") from error
        raise Failure(f"{what} is damaged and cannot be read ({_one_line(error)})") from error


def _one_line(error: Exception) -> str:
    return " ".join(str(error).strip("'\"").split())  # A KeyError puts its text in quotes.


@contextmanager
def open_bytes(path: Path, remedy: str = _GIVE_A_RUN_FILE) -> Iterator[BinaryIO]:
    """Opens a file for reading without HDF5. Raises BadInput if it is missing or not a regular file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
            raise BadInput(f"it is {kind}. {remedy}")
        with path.open("rb") as stream:
            yield stream
    except (FileNotFoundError, NotADirectoryError) as error:
        raise BadInput("there is no such file. Check the path.") from error
    except OSError as error:
        raise io_failure("read", path, error) from error


def open_hdf5(path: Path) -> h5py.File:
    """Opens a file for reading. Raises BadInput if it is missing or HDF5 cannot open it."""
    with open_bytes(path) as stream:
        start = stream.read(len(_HDF5_SIGNATURE))
        if start == _HDF5_SIGNATURE and has_endless_heap(stream):
            raise Unopenable(f"the file is damaged: HDF5 would hang on its global heap. {GET_IT_AGAIN}")
    if not start:
        raise Unopenable(f"the file is empty, and may have been truncated. {GET_IT_AGAIN}")
    try:
        return h5py.File(path, "r")
    except (OSError, KeyError, ValueError, RuntimeError, OverflowError) as error:
        if isinstance(error, BlockingIOError):
            raise OracleError("another program has the file open for writing. Wait for it to end.") from error
        if isinstance(error, OSError) and error.errno in (*_SYSTEM_FAULTS, errno.ENOLCK):
            raise io_failure("read", path, error) from error
        if not _HDF5_SIGNATURE.startswith(start):
            raise Unopenable(f"it is not an HDF5 file. {_GIVE_A_RUN_FILE}") from error
        raise Unopenable(
            f"the file is truncated or damaged, and HDF5 cannot open it ({_one_line(error)}). {GET_IT_AGAIN}"
        ) from error


def text_attribute(owner: h5py.HLObject, name: str) -> str | None:
    """An attribute that holds one string, of fixed or variable length. None if there is no such attribute."""
    place = f"the attribute {name} of {owner.name}"
    with reading(place):
        if name not in owner.attrs:
            return None
        stored = owner.attrs.get_id(name)
        if stored.shape != () or stored.get_type().get_class() != h5t.STRING:
            raise Failure(f"{place} is not text")
        value = owner.attrs[name]
        return bytes(value.encode() if isinstance(value, str) else value).decode()


def root_text(file: h5py.File, name: str) -> str:
    value = text_attribute(file, name)
    if value is None:
        raise Failure(f"the attribute {name} is missing")
    return value


def root_integer(file: h5py.File, name: str) -> int:
    """A root attribute that holds one int64, which is at least 1."""
    with reading(f"the attribute {name}"):
        if name not in file.attrs:
            raise Failure(f"the attribute {name} is missing")
        stored = file.attrs.get_id(name)
        if stored.shape != () or stored.get_type() != h5t.STD_I64LE:
            raise Failure(f"the attribute {name} is not one int64")
        value = int(file.attrs[name])
    if value < 1:
        raise Failure(f"the attribute {name} is {value}, and must be at least 1")
    return value


class Contents:
    """Every group and dataset of an open file, by full path. The root group's path is empty.

    Raises Failure if anything leads out of the file or is not plain data, so reading stays inside it.
    """

    def __init__(self, file: h5py.File) -> None:
        self.groups: dict[str, h5py.Group] = {}
        self.datasets: dict[str, h5py.Dataset] = {}
        with reading("the root group"):
            pending = [("", file["/"])]
        while pending:
            path, item = pending.pop()
            with reading(path or "the root group"):
                if isinstance(item, h5py.Dataset):
                    if item.is_virtual or item.external:
                        raise Failure(f"{path} keeps its data outside the file")
                    if item.shape is None or item.dtype.hasobject:
                        raise Failure(f"{path} holds neither numbers nor text of fixed length")
                    self.datasets[path] = item
                elif isinstance(item, h5py.Group) and item not in self.groups.values():
                    self.groups[path] = item
                    for name in item:
                        if not isinstance(item.get(name, getlink=True), h5py.HardLink):
                            raise Failure(f"{path}/{name} is a link, and a run file has none")
                        pending.append((f"{path}/{name}", item[name]))
                else:
                    raise Failure(f"{path} is neither a dataset nor a group of its own")

    def read(self, path: str, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """Rows `start` to `stop` of a dataset, or all of them."""
        with reading(path):
            rows: NDArray[Any] = self.datasets[path][start:stop]
        return rows

    def blocks(self, path: str) -> Iterator[bytes]:
        """The bytes of a dataset in row-major order, about a megabyte at a time."""
        dataset = self.datasets[path]
        if dataset.shape == ():
            with reading(path):
                block = dataset[...].tobytes()
            yield block
        elif dataset.size > 0:
            rows = max(1, _BLOCK_BYTES // (dataset.dtype.itemsize * prod(dataset.shape[1:])))
            for start in range(0, dataset.shape[0], rows):
                yield self.read(path, start, start + rows).tobytes()


def hash_contents(file: h5py.File, contents: Contents) -> str:
    """The content hash of what a file holds, whatever its `content_hash` attribute says."""
    h = fnv1a(word_bytes([root_integer(file, "ticks"), root_integer(file, "every")]))
    h = fnv1a(root_text(file, "softsim_version").encode() + b"\0", h)
    for path in sorted(contents.datasets, key=str.encode):
        size = crc = 0
        for block in contents.blocks(path):
            size += len(block)
            crc = zlib.crc32(block, crc)
        h = fnv1a(path.encode() + b"\0" + word_bytes([size, crc]), h)
    return hash_text(h)


def content_hash(path: str | Path) -> str:
    """`hash_contents` of the file at a path."""
    with open_hdf5(Path(path)) as file:
        return hash_contents(file, Contents(file))
