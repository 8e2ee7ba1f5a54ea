"""Finding the one kind of damage on which HDF5 never returns.

Dimension scales and strings of variable length live in HDF5's global heap, which has no checksum. HDF5 walks
a heap by adding each object's size to a pointer, so a size of zero makes it spin for ever, deaf to Ctrl-C.
A zeroed disk sector is enough. Its interface does not say where the heaps are, so they are found by their
signature and walked here first.
"""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO

_SIGNATURE = b"GCOL\x01\0\0\0"  # With the version, and three reserved bytes. The heap's size follows.
_HEADER_BYTES = 16  # Of a heap, and of each object in it.
_LEAST_HEAP_BYTES = 4096
_BLOCK_BYTES = 1 << 20


def has_endless_heap(stream: BinaryIO) -> bool:
    """Whether a file with 8-byte lengths has such a heap. HDF5 reports other damage to a heap itself."""
    file_size = stream.seek(0, os.SEEK_END)
    return any(_is_endless(stream, start, file_size) for start in _signatures(stream, file_size))


def _signatures(stream: BinaryIO, file_size: int) -> Iterator[int]:
    for start in range(0, file_size, _BLOCK_BYTES):
        stream.seek(start)
        block = stream.read(_BLOCK_BYTES + len(_SIGNATURE) - 1)
        found = -1
        while (found := block.find(_SIGNATURE, found + 1)) >= 0:
            yield start + found


def _is_endless(stream: BinaryIO, start: int, file_size: int) -> bool:
    stream.seek(start + len(_SIGNATURE))
    end = start + int.from_bytes(stream.read(8), "little")
    if not start + _LEAST_HEAP_BYTES <= end <= file_size:
        return False
    at = start + _HEADER_BYTES
    while at + _HEADER_BYTES <= end:
        stream.seek(at)
        index, size = struct.unpack("<H6xQ", stream.read(_HEADER_BYTES))
        # Object 0 is the free space, and its size includes its header.
        stride = size if index == 0 else (_HEADER_BYTES + (size + 7) // 8 * 8) % (1 << 64)
        if stride == 0:
            return True
        at += stride
    return False
