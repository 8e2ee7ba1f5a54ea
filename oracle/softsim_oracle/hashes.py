"""FNV-1a 64 over bytes and words (spec 1.5)."""

import struct
from collections.abc import Sequence

FNV_START = 14695981039346656037

_WORD_MASK = (1 << 64) - 1


def fnv1a(data: bytes, h: int = FNV_START) -> int:
    """The hash of `data`. Pass an earlier result as `h` to go on from it."""
    for byte in data:
        h = ((h ^ byte) * 1099511628211) & _WORD_MASK
    return h


def word_bytes(words: Sequence[int]) -> bytes:
    """Each word, signed or unsigned, as 8 little-endian bytes in two's complement."""
    return struct.pack(f"<{len(words)}Q", *[word & _WORD_MASK for word in words])


def real_bytes(reals: Sequence[float]) -> bytes:
    """Each real as the word of its bit pattern."""
    return struct.pack(f"<{len(reals)}d", *reals)


def hash_text(h: int) -> str:
    """16 lower-case hexadecimal digits."""
    return f"{h:016x}"
