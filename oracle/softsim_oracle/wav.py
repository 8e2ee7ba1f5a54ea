"""Comparing a WAV file with the oracle's samples, byte for byte (spec 21.3)."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from .errors import BadInput, Failure
from .hashes import FNV_START, fnv1a, hash_text
from .wording import count

GIVE_A_WAV_FILE = "Give the path of a WAV file that softsim wrote."

_LAYOUT = struct.Struct("<4sI8sIHHIIHH4sI")
_MARKS = b"RIFF", b"WAVEfmt "
_LEAST_RATE_HZ, _GREATEST_RATE_HZ = 8000, 192000
_EXPORT_IT_AGAIN = "Copy it again, or export it again."


class Header(NamedTuple):
    """The fields in their order, under the names that messages give them."""

    riff_mark: bytes
    riff_size: int
    wave_mark: bytes
    format_size: int
    format: int
    channels: int
    sample_rate: int
    bytes_per_second: int
    bytes_per_sample: int
    bits_per_sample: int
    data_mark: bytes
    data_size: int


@dataclass(frozen=True)
class WavDifference:
    field: str  # One of the header's, or `sample`.
    index: int | None  # Of the sample, from 0.
    time_s: float | None
    stored: str
    oracle: str


class WavMismatch(Failure):
    def __init__(self, difference: WavDifference) -> None:
        place = f"the header's field {difference.field}"
        if difference.index is not None:
            place = f"sample {difference.index}, at {difference.time_s:.6f} s"
        super().__init__(
            f"first difference at {place}: stored {difference.stored}, oracle {difference.oracle}"
        )
        self.difference = difference


def read_header(stream: BinaryIO) -> Header:
    """Raises BadInput unless it is that of a WAV file, with a sample rate of spec 21."""
    data = stream.read(_LAYOUT.size)
    if not (_MARKS[0].startswith(data[:4]) and b"WAVE".startswith(data[8:12])):
        raise BadInput(f"it is not a WAV file. {GIVE_A_WAV_FILE}")
    if len(data) < _LAYOUT.size:
        size = count(len(data), "byte")
        raise BadInput(f"the file is truncated: it has {size}, and a header has 44. {_EXPORT_IT_AGAIN}")
    header = Header(*_LAYOUT.unpack(data))
    if header.wave_mark != _MARKS[1]:
        raise BadInput(f"its first chunk is not 'fmt ', so it gives no sample rate. {GIVE_A_WAV_FILE}")
    if not _LEAST_RATE_HZ <= header.sample_rate <= _GREATEST_RATE_HZ:
        raise BadInput(
            f"its sample rate is {header.sample_rate} Hz, and must be from {_LEAST_RATE_HZ} to "
            f"{_GREATEST_RATE_HZ}. {GIVE_A_WAV_FILE}"
        )
    return header


def compare_header(header: Header, samples: int) -> None:
    """Raises WavMismatch. The size of the data comes first, since that of the whole only follows from it."""
    rate, size = header.sample_rate, 2 * samples
    wanted = Header(_MARKS[0], 36 + size, _MARKS[1], 16, 1, 1, rate, 2 * rate, 2, 16, b"data", size)
    for field in (*Header._fields[2:], "riff_size"):
        if (stored := getattr(header, field)) != (oracle := getattr(wanted, field)):
            shown = (str(value).removeprefix("b") for value in (stored, oracle))
            raise WavMismatch(WavDifference(field, None, None, *shown))


def compare_samples(stream: BinaryIO, header: Header, blocks: Iterable[list[int]]) -> str:
    """The sample hash, from the rest of a file whose header agrees. Raises BadInput and Failure."""
    h, done = FNV_START, 0
    for block in blocks:
        data = stream.read(2 * len(block))
        stored = struct.unpack_from(f"<{len(data) // 2}h", data)
        for index, (found, wanted) in enumerate(zip(stored, block, strict=False), done):
            if found != wanted:
                time_s = index / header.sample_rate
                raise WavMismatch(WavDifference("sample", index, time_s, str(found), str(wanted)))
        h, done = fnv1a(data, h), done + len(stored)
        if len(stored) < len(block):
            held = f"{done} of its {header.data_size // 2} samples"
            raise BadInput(f"the file is truncated: it has {held}. {_EXPORT_IT_AGAIN}")
    if stream.read(1):
        raise Failure("every sample agrees, but the file goes on after the last")
    return hash_text(h)
