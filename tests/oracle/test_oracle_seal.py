"""The seal (spec 6.6): damage to a sealed file is named as such, and cannot take the oracle down."""

import io
import os
import random
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pytest

from oracle_fixtures import ROOT
from oracle_gate import Project, python
from oracle_run_files import editing, nudge
from softsim_oracle import seal
from softsim_oracle.errors import BadInput, Failure
from softsim_oracle.verify import verify

BROKEN = "seal is broken: the file is damaged"


def lookup3(data: bytes) -> int:
    """Bob Jenkins's hash, which is the checksum of HDF5's superblock."""

    def rotate(word: int, bits: int) -> int:
        return (word << bits | word >> (32 - bits)) % 2**32

    state = [(0xDEADBEEF + len(data)) % 2**32] * 3
    blocks = list(struct.iter_unpack("<3I", data + bytes(-len(data) % 12)))
    for number, block in enumerate(blocks, 1):
        state = [(word + more) % 2**32 for word, more in zip(state, block, strict=True)]
        if number < len(blocks):
            for step, bits in enumerate((4, 6, 8, 16, 19, 4)):
                a, b, c = step % 3, (step + 1) % 3, (step + 2) % 3
                state[a] = (state[a] - state[c]) % 2**32 ^ rotate(state[c], bits)
                state[c] = (state[c] + state[b]) % 2**32
    for step, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        b, c = (step + 1) % 3, (step + 2) % 3
        state[c] = ((state[c] ^ state[b]) - rotate(state[b], bits)) % 2**32
    return state[2]


def sealed(data: bytes) -> bytes:
    """As a writer seals a file: the end-of-file address in its superblock counts the seal."""
    assert struct.pack("<I", lookup3(data[:44])) == data[44:48]
    superblock = data[:28] + struct.pack("<Q", len(data) + 16) + data[36:44]
    body = superblock + struct.pack("<I", lookup3(superblock)) + data[48:]
    return body + b"SOFTSEAL" + struct.pack("<Q", zlib.crc32(body))


def flipped(data: bytes, offset: int, bit: int = 0) -> bytes:
    changed = bytearray(data)
    changed[offset] ^= 1 << bit
    return bytes(changed)


UNSEALED = (ROOT / "corpora/runs/format-1.h5").read_bytes()
SEALED = sealed(UNSEALED)
# Where each node of a chunk index keeps the stored size of its first chunk.
CHUNK_SIZES = [match.start() + 24 for match in re.finditer(b"TREE\x01\x00", SEALED)]


@pytest.fixture
def run(tmp_path: Path) -> Path:
    path = tmp_path / "run.h5"
    path.write_bytes(SEALED)
    return path


def test_a_file_passes_with_a_seal_or_without(run: Path) -> None:
    verified = verify(run)
    run.write_bytes(UNSEALED)
    assert verify(run) == verified


@pytest.mark.parametrize("block_bytes", [1, 7, 40, 1000])
def test_every_flipped_bit_breaks_the_seal(monkeypatch: pytest.MonkeyPatch, block_bytes: int) -> None:
    monkeypatch.setattr(seal, "_BLOCK_BYTES", block_bytes)
    body = random.Random(1).randbytes(40)
    data = body + b"SOFTSEAL" + struct.pack("<Q", zlib.crc32(body))
    for sound in data, body, b"", b"SOFTSEAL":
        assert not seal.is_broken(io.BytesIO(sound))
    for bit in range(8 * len(data)):
        assert seal.is_broken(io.BytesIO(flipped(data, *divmod(bit, 8)))), bit


def test_a_truncated_file_is_called_that(run: Path) -> None:
    size = len(SEALED)
    lengths = {*range(60), *range(size - 20, size), *random.Random(2).sample(range(size), 100)}
    for length in sorted(lengths, reverse=True):
        os.truncate(run, length)
        with pytest.raises(BadInput, match="truncated"):
            verify(run)


def test_seeded_flips_are_called_damage_and_none_stops_the_command(tmp_path: Path) -> None:
    rng = random.Random(3)
    sixteen = next(at for at in CHUNK_SIZES if SEALED[at : at + 4] == struct.pack("<I", 16))
    flips = [
        (sixteen, 4, 1),  # A chunk of no bytes, on which HDF5 2.0 has a segmentation fault.
        (0, 0, 2),  # HDF5's signature.
        (SEALED.index(b"softsim-run"), 0, 1),
        (rng.choice(CHUNK_SIZES) + 4, 1, 1),  # The filters that a chunk skips.
        (SEALED.index(b"GCOL") + rng.randrange(4096), rng.randrange(8), 1),
        (rng.randrange(len(SEALED)), rng.randrange(8), 1),
    ]
    paths = [tmp_path / f"{offset}.h5" for offset, _, _ in flips]
    for path, (offset, bit, _) in zip(paths, flips, strict=True):
        path.write_bytes(flipped(SEALED, offset, bit))
    result = python("-m", "softsim_oracle", "verify", *paths)
    assert (result.returncode, result.stdout) == (2, "")
    for line, path, (_, _, status) in zip(result.stderr.splitlines(), paths, flips, strict=True):
        assert line.startswith(f"{'FAIL' if status == 1 else 'ERROR'} {path}: ")
        assert BROKEN in line


def test_a_seal_that_alone_is_wrong_fails_after_a_replay_that_shows_progress(run: Path) -> None:
    run.write_bytes(flipped(SEALED, -1))
    shown: list[tuple[int, int]] = []
    with pytest.raises(Failure, match=f"^the replay and the content hash agree, but the {BROKEN}"):
        verify(run, lambda *rows: shown.append(rows))
    assert shown == [(41, 41)]


def test_a_number_edited_in_place_is_named_before_the_seal(project: Project) -> None:
    project.run.write_bytes(sealed(project.run.read_bytes()))
    assert project.check("runs").status == 0
    with editing(project.run, reseal=False) as file:
        nudge(file["/points/position_q8"], (3, 0, 0))
        nudge(file["/points/velocity_q8"], (2, 0, 1))
    verdict = project.check("runs")
    verdict.assert_fails("first difference at tick 2, part tip, field /points/velocity_q8, axis y")
    verdict.assert_fails(BROKEN)
    assert verdict.output["cases"][1]["difference"]["index"] == [2, 0, 1]


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda file: file.attrs.create("author", 1), "author of / does not belong in a run file"),
        (lambda file: file.attrs.modify("format_version", np.int64(6)), "not that of a known run file"),
    ],
)
def test_a_broken_seal_gets_no_remedy_that_cannot_mend_it(
    run: Path, spoil: Callable[[h5py.File], object], fault: str
) -> None:
    run.write_bytes(UNSEALED)
    with h5py.File(run, "r+") as file:
        spoil(file)
    run.write_bytes(run.read_bytes() + SEALED[-16:])
    with pytest.raises(Failure, match=rf"{fault}\. Its {BROKEN}, or was edited in place$"):
        verify(run)
