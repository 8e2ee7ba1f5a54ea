"""The seal that ends a stored file (spec 6.6)."""

import os
import zlib
from typing import BinaryIO

from .hashes import word_bytes

_MARK = b"SOFTSEAL"
_SEAL_BYTES = 16
_BLOCK_BYTES = 1 << 20


def is_broken(stream: BinaryIO) -> bool:
    """Whether a file ends with just one of the mark and the right CRC. With neither, it has no seal."""
    covered = stream.seek(0, os.SEEK_END) - _SEAL_BYTES
    if covered < 0:
        return False
    stream.seek(0)
    crc = 0
    for start in range(0, covered, _BLOCK_BYTES):
        crc = zlib.crc32(stream.read(min(_BLOCK_BYTES, covered - start)), crc)
    ending = stream.read(_SEAL_BYTES)
    return ending.startswith(_MARK) != ending.endswith(word_bytes([crc]))
