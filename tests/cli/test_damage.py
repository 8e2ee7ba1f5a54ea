"""A stored file that is cut short, or has one bit flipped, is reported as damaged by all that read it."""

import random
import re
import struct

import pytest

import softsim
from support import CORPORA, GAIT, cli, oracle, refusal, unseal

DAMAGED = "damaged|truncated|is empty"


def spoilt_copies(content, count, seed):
    """Every byte of the two ends, and `count` others."""
    draw, size = random.Random(seed), len(content)
    for place in [*range(48), *range(size - 48, size), *draw.sample(range(size), count)]:
        yield place, content[:place] + bytes([content[place] ^ 1 << draw.randrange(8)]) + content[place + 1 :]
        yield place, content[:place]


def test_no_flip_or_cut_of_a_run_is_read_as_good(tmp_path):
    path = tmp_path / "run.h5"
    softsim.run({"points": [{"k": 200, "c": 60}]}, GAIT, ticks=20, output=path)
    for place, content in spoilt_copies(path.read_bytes(), 400, seed=1):
        path.write_bytes(content)
        (verdict,) = softsim.verify(path).files
        assert not verdict.passed, place
        assert re.search(DAMAGED, verdict.error), place
        for read in (softsim.open, softsim.info):
            with pytest.raises(softsim.Error, match=DAMAGED):
                read(path)


def test_no_flip_or_cut_of_a_trace_is_read_as_good(tmp_path):
    path = tmp_path / "trace.h5"
    cli("trace", "convert", GAIT, "--to", 0.2, "-o", path)
    for place, content in spoilt_copies(path.read_bytes(), 200, seed=2):
        path.write_bytes(content)
        with pytest.raises(softsim.InputError, match=DAMAGED if place >= 4 else None):
            softsim.Trace(path)


READERS = {
    "info": [],
    "verify": [],
    "conservation": [],
    "export": ["-o", "out.csv"],
    "report": ["-o", "out.html"],
}


@pytest.mark.parametrize("command", READERS)
def test_every_command_names_a_truncated_run_as_such(command, run_file):
    run_file.write_bytes(run_file.read_bytes()[:-1])
    assert "truncated" in refusal(command, run_file, *READERS[command], cwd=run_file.parent)


def flip_an_unused_entry(path):
    """In an index of chunks."""
    content = bytearray(path.read_bytes())
    content[content.index(b"TREE") + 1000] ^= 4
    path.write_bytes(content)


@pytest.mark.parametrize("command", READERS)
def test_every_command_notices_a_flip_that_hdf5_has_no_checksum_for(command, run_file):
    flip_an_unused_entry(run_file)
    assert "damaged" in refusal(command, run_file, *READERS[command], status=1, cwd=run_file.parent)


def test_diff_and_the_oracle_notice_that_flip_too(run_file, pristine_run):
    flip_an_unused_entry(run_file)
    assert "damaged" in refusal("diff", run_file, pristine_run, status=1)
    assert "damaged" in oracle("verify", run_file, status=1).stderr


@pytest.mark.parametrize("seal", [lambda path: path, unseal], ids=["sealed", "unsealed"])
@pytest.mark.parametrize(("field", "value"), [(0, 0), (0, 3), (0, 2**31), (4, 2), (4, 7)])
def test_a_wrong_size_or_filter_mask_in_an_index_of_chunks_does_not_crash_hdf5(field, value, seal, run_file):
    content = bytearray(seal(run_file).read_bytes())
    struct.pack_into("<I", content, content.rindex(b"TREE") + 24 + field, value)
    run_file.write_bytes(content)
    assert "damaged" in refusal("verify", run_file, status=1)
    with pytest.raises(softsim.DamagedRunError):
        softsim.open(run_file)


def test_a_run_with_no_seal_is_whole(run_file):
    cli("verify", unseal(run_file))
    oracle("verify", run_file)


def test_damage_to_the_heap_is_refused_and_does_not_hang(run_file):
    """HDF5's global heap has no checksum, and the library spins for ever on an object of size zero."""
    content = bytearray(unseal(run_file).read_bytes())
    start = content.index(b"GCOL") + 16
    content[start : start + 512] = bytes(512)
    run_file.write_bytes(content)
    assert "damaged" in refusal("verify", run_file)


@pytest.mark.parametrize("command", [["verify"], ["trace", "info"]])
def test_a_length_that_no_memory_could_hold_is_damage(command):
    path = CORPORA.parent / "tests" / "fuzz" / "findings" / "stored" / "huge-length.h5"
    assert "damaged" in refusal(*command, path)
