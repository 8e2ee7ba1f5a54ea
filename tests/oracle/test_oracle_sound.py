"""Spec 21: strikes, samples, and the command `sound`."""

import json
import math
import shutil
import struct
import wave
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from oracle_fixtures import Json, at
from oracle_gate import Project, Verdict
from oracle_matter import FLOOR, ZERO, group, particles, tissue, tissues
from oracle_rigs import collider, dangling, rows_of
from oracle_run_files import editing, fnv, nudge, write_run
from oracle_vr import obstacle, plane, prop, vr_scene
from softsim_oracle.cli import main
from softsim_oracle.samples import make_samples
from softsim_oracle.scene import parse_scene
from softsim_oracle.strikes import Listener, Strike

RATE_HZ = 8001
DROPS = particles(
    group([(0, 0.02, 0)], [(0, -1, 0)]), group([(1, 0.3, 0)], [(0, -4, 0)], name="grit"), walls=[FLOOR]
)
STRIKES = [Strike(2 / 60, ("dust", "floor"), 1), Strike(5 / 60, ("grit", "floor"), 4)]


def by_hand(strikes: Sequence[Strike], end_s: float) -> Any:
    """With the C library's functions, whose last bits do not show in 16."""
    time = np.arange(RATE_HZ // 4) / RATE_HZ
    sums = np.zeros(round(end_s * RATE_HZ) + len(time))
    for time_s, (first, second), speed in strikes:
        frequency = 220 * 2 ** ((fnv(f"{first}\0{second}\0".encode()) >> 32) % 36 / 12)
        ring = np.exp(-48 * time) * np.sin(math.tau * frequency * time)
        sums[round(time_s * RATE_HZ) :][: len(time)] += ring * math.sqrt(speed / (speed + 4))
    return np.rint(sums / np.sqrt(1 + sums * sums) * 32767).astype("<i2")


def write_wav(path: Path, samples: Any) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def strikes_of(document: Json, poses: Any) -> list[Strike]:
    listener = Listener(None)
    listener.add(parse_scene(json.dumps(document)), rows_of(document, poses))
    return listener.strikes


def check(folder: Path, *options: str) -> Verdict:
    return Project(folder).gate("sound", folder / "run.h5", folder / "run.wav", *options)


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("sound")
    write_run(folder / "run.h5", DROPS, [[]] * 7, every=4)
    write_wav(folder / "run.wav", by_hand(STRIKES, 0.1))
    return folder


@pytest.fixture
def folder(original: Path, tmp_path: Path, no_child_process: None) -> Path:
    return Path(shutil.copytree(original, tmp_path / "sound"))


def test_strikes_add_up_however_they_overlap() -> None:
    strikes = [
        Strike(t, (name, ""), 9) for t, name in [(0.1, "a"), (0.1, "b"), (0.2, "é"), (1.1, "a"), (1.4, "a")]
    ]
    samples = [sample for block in make_samples(strikes, 1.4, RATE_HZ) for sample in block]
    assert samples == by_hand(strikes, 1.4).tolist()


def test_a_prop_strikes_once_at_its_speed() -> None:
    floor = obstacle((0, -0.1, 0), plane(0, 1, 0), name="floor")
    document = vr_scene(props=[prop(velocity_m_s=[0, -2, 0])], obstacles=[floor], gravity_m_s2=ZERO)
    assert strikes_of(document, [[]] * 9) == [(3 / 90, ("ball", "floor"), pytest.approx(2))]


def test_a_bone_strikes_when_it_is_first_touched_by_its_change_of_velocity() -> None:
    wall = collider("plane", (0.025, 0, 0), normal=[-1, 0, 0])
    document = dangling("vrm", colliders=[wall], center="root")
    (strike,) = strikes_of(document, [at((0.01 * t, 0, 0)) for t in range(7)])
    assert strike == (3 / 60, ("tail", ""), pytest.approx(0.3, rel=0.01))


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_true_sound_passes_with_its_hash(
    original: Path, monkeypatch: pytest.MonkeyPatch, can_fork: bool
) -> None:
    monkeypatch.setattr("softsim_oracle.quarantine._CAN_FORK", can_fork)
    run, wav = check(original).output["files"]
    assert (run["ok"], run["ticks"], wav["ok"], wav["strikes"], wav["samples"]) == (True, 6, True, 2, 2800)
    assert wav["sample_hash"] == f"{fnv((original / 'run.wav').read_bytes()[44:]):016x}"


def test_the_sample_hash_is_printed(folder: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["sound", str(folder / "run.h5"), str(folder / "run.wav")]) == 0
    assert f"at 8001 Hz, sample hash {fnv(by_hand(STRIKES, 0.1).tobytes()):016x}\n" in capsys.readouterr().out


def test_a_part_keeps_the_strikes_that_have_its_name(folder: Path) -> None:
    assert check(folder, "--part", "floor").status == 0
    check(folder, "--part", "grit").assert_fails("first difference at sample 268, at 0.033496 s")
    write_wav(folder / "run.wav", by_hand(STRIKES[1:], 0.1))
    assert check(folder, "--part", "grit").status == 0


def test_the_first_differing_sample_is_named(folder: Path) -> None:
    samples = by_hand(STRIKES, 0.1)
    samples[[2790, 2799]] = -7
    write_wav(folder / "run.wav", samples)
    found = check(folder).output["files"][1]["difference"]
    assert (found["field"], found["index"], found["stored"], found["oracle"]) == ("sample", 2790, "-7", "0")


def flip(index: int) -> Callable[[bytes], bytes]:
    return lambda data: data[:index] + bytes([data[index] ^ 2]) + data[index + 1 :]


@pytest.mark.parametrize(
    ("spoil", "status", "message"),
    [
        (flip(4), 1, "field riff_size: stored 5638, oracle 5636"),
        (flip(16), 1, "field format_size"),
        (flip(20), 1, "field format: stored 3, oracle 1"),
        (flip(22), 1, "field channels"),
        (flip(24), 1, "field bytes_per_second: stored 16002, oracle 16006"),
        (flip(32), 1, "field bytes_per_sample"),
        (flip(34), 1, "field bits_per_sample"),
        (flip(36), 1, "field data_mark: stored 'fata', oracle 'data'"),
        (flip(40), 1, "field data_size"),
        (lambda data: data + b"\0", 1, "goes on after the last"),
        (flip(0), 2, "it is not a WAV file"),
        (flip(8), 2, "it is not a WAV file"),
        (flip(12), 2, "its first chunk is not 'fmt '"),
        (lambda data: data[:24] + struct.pack("<I", 7999) + data[28:], 2, "its sample rate is 7999 Hz"),
        (lambda data: b"", 2, "truncated: it has 0 bytes"),
        (lambda data: data[:43], 2, "truncated: it has 43 bytes"),
        (lambda data: data[:-1], 2, "truncated: it has 2799 of its 2800 samples"),
    ],
)
def test_a_spoilt_file_does_not_pass(
    folder: Path, spoil: Callable[[bytes], bytes], status: int, message: str
) -> None:
    (folder / "run.wav").write_bytes(spoil((folder / "run.wav").read_bytes()))
    check(folder).assert_fails(message, status)


def test_a_run_that_does_not_verify_has_no_sound_compared(folder: Path) -> None:
    with editing(folder / "run.h5") as file:
        nudge(file["/particles/position_m"])
    verdict = check(folder)
    verdict.assert_fails("first difference at tick 4, part grit.0")
    assert len(verdict.cases) == 1


def test_a_run_with_nothing_to_strike_and_a_missing_file_are_bad_input(folder: Path) -> None:
    write_run(folder / "run.h5", tissues(tissue()), [at(ZERO)] * 2)
    check(folder).assert_fails("the run has no sound", 2)
    (folder / "run.wav").unlink()
    check(folder).assert_fails("there is no such file", 2)


@pytest.mark.parametrize("name", ["run.wav", "other.wav", "unnamed"])
def test_a_report_never_replaces_a_wav_file(folder: Path, name: str) -> None:
    (folder / name).write_bytes(data := (folder / "run.wav").read_bytes())
    assert (
        main(["sound", str(folder / "run.h5"), str(folder / "run.wav"), "--junit", str(folder / name)]) == 2
    )
    assert (folder / name).read_bytes() == data
