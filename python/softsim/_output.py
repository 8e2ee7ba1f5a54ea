"""Files that the package writes. Each appears whole or not at all, as the command's do."""

from collections.abc import Iterable

from softsim import _core
from softsim._arguments import Path, path_bytes


def require_distinct(output: Path, inputs: Iterable[Path]) -> None:
    """Raises if writing `output` would destroy one of `inputs`."""
    _core.require_distinct(path_bytes(output, "output"), [path_bytes(each, "input") for each in inputs])


def write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    file = _core.AtomicFile(path_bytes(path, "output"))
    try:
        for piece in pieces:
            file.append(piece)
        file.publish()
    finally:
        del file  # That removes a draft, and a traceback would keep it alive.


def write_atomically(path: Path, data: bytes, inputs: Iterable[Path] = ()) -> None:
    require_distinct(path, inputs)
    write_pieces(path, [data])


def require_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raises now for what would stop a write later."""
    require_distinct(path, inputs)
    _core.AtomicFile(path_bytes(path, "output"))
