"""A run's contacts as a WAV file."""

import wave

import numpy as np
import pytest

import softsim
from support import CORPORA, cli, oracle, refusal, report, write_json


def drop(tmp_path, height_m=1.0, *flags):
    balls = {"name": "ball", "mass_kg": 1, "position_m": [0, height_m, 0]}
    particles = {"groups": [balls], "walls": [{"shape": "plane"}], "gravity_m_s2": [0, -10, 0]}
    scene = write_json(tmp_path / "scene.json", {"particles": particles | {"restitution": 0.6}})
    cli("run", scene, "--ticks", 80, *flags, "-o", tmp_path / "run.h5")
    return tmp_path / "run.h5"


def samples_of(path, rate_hz=65536):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (1, 2, rate_hz)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(float)


def test_each_impact_is_heard_when_it_happens_and_a_slower_one_is_quieter(tmp_path):
    run, sound = drop(tmp_path), tmp_path / "contacts.wav"
    said = report("export", run, "-o", sound)
    samples, impacts = samples_of(sound), softsim.open(run).impacts
    assert (said["strikes"], said["samples"]) == (len(impacts), len(samples))
    starts = np.rint(impacts.tick / 60 * 65536).astype(int)
    assert np.flatnonzero(samples)[0] == starts[0] + 1
    peaks = [np.abs(samples[start : start + 1000]).max() for start in starts]
    assert len(peaks) > 1
    assert peaks == sorted(peaks, reverse=True)
    assert said["sample_hash"] in oracle("sound", run, sound).stdout


def test_a_thinned_run_gives_the_same_sound(tmp_path):
    whole = softsim.export(drop(tmp_path), tmp_path / "a.wav", sample_rate_hz=8000)
    assert softsim.export(drop(tmp_path, 1.0, "--every", 9), tmp_path / "b.wav", sample_rate_hz=8000) == whole
    assert (samples_of(tmp_path / "a.wav", 8000) == samples_of(tmp_path / "b.wav", 8000)).all()


@pytest.mark.parametrize(
    ("scene", "trace", "part"),
    [
        ("vr-impacts", "player", ""),
        ("chains-vrm-reference", "chains", ""),
        ("particles-contacts", "chains", "dust"),
    ],
)
def test_the_oracle_gives_the_same_samples(scene, trace, part, tmp_path):
    run, sound, only = tmp_path / "run.h5", tmp_path / "contacts.wav", ["--part", part] * bool(part)
    path = CORPORA / "scenes" / f"{scene}.json"
    cli("run", path, "--trace", CORPORA / "traces" / f"{trace}.csv", "--ticks", 20, "-o", run)
    assert report("export", run, "-o", sound, "--sample-rate", 22050, *only)["strikes"] > 0
    oracle("sound", run, sound, *only)
    content = bytearray(sound.read_bytes())
    content[-2] ^= 1
    sound.write_bytes(content)
    oracle("sound", run, sound, *only, status=1)


def test_silence_is_a_warning(tmp_path):
    assert "silent" in cli("export", drop(tmp_path, 100), "-o", tmp_path / "a.wav").stderr
    assert not samples_of(tmp_path / "a.wav").any()


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        ("a.wav", ["--sample-rate", 100], "--sample-rate"),
        ("a.wav", ["--part", "bal"], 'Did you mean "ball"?'),
        ("a.csv", ["--sample-rate", 8000], "it is for sound"),
        ("a.mp3", [], "Name it .wav"),
    ],
)
def test_what_cannot_be_written_is_refused(name, flags, words, tmp_path):
    assert words in refusal("export", drop(tmp_path), "-o", tmp_path / name, *flags)
    assert not (tmp_path / name).exists()


def test_a_run_of_points_has_no_sound(run_file):
    assert "contact" in refusal("export", run_file, "-o", run_file.with_suffix(".wav"))
