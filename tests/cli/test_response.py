"""Gain and phase, against SciPy and a plain simulation, and resonance with a recording."""

import numpy as np
import pytest
from scipy.signal import freqz

import softsim
from support import cli, real_trace, refusal, report, write_csv


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    path = tmp_path_factory.mktemp("trace") / "run.csv"
    cli("trace", "generate", "run", "--seconds", 12, "-o", path)
    return path


def transfer(row):
    return row["gain"] * np.exp(1j * row["phase_rad"])


@pytest.mark.parametrize(("k", "c"), [(200, 60), (179, 410), (20, 900), (3000, 300)])
def test_a_large_swing_follows_the_linear_step(k, c):
    result = report("response", "--k", k, "--c", c, "--clamp", 100000)
    rows = result["frequencies"]
    hz = [row["frequency_hz"] for row in rows]
    linear = [k / 1024], [1, (k + c) / 1024 - 2, 1 - c / 1024]
    expected = freqz(*linear, hz, fs=60)[1]
    assert [transfer(row["predicted"]) for row in rows] == pytest.approx(expected, rel=1e-9)
    assert [transfer(row["measured"]) for row in rows] == pytest.approx(expected, rel=0.003)
    fine_hz, fine = freqz(*linear, 30000, fs=60)
    peak_hz = fine_hz[np.abs(fine).argmax()]
    assert (result["peak"]["frequency_hz"] if result["peak"] else 0) == pytest.approx(peak_hz, abs=0.002)


def test_the_measured_gain_is_what_a_run_on_that_sine_gives(tmp_path):
    ticks = np.arange(1201)
    path_m = np.outer(np.sin(2 * np.pi * ticks / 20), [0, 300 / 256 / 64, 0])
    points = softsim.run(
        "body", trace=write_csv(tmp_path / "sine.csv", ticks / 60, root=path_m), units="m"
    ).points
    point, anchor = (np.fft.rfft(each[601:, 1, 1])[30] for each in (points.position_q8, points.anchor_q8))
    result = report("response", "--preset", "chest", "--min-hz", 3, "--max-hz", 3, "--amplitude", 300)
    (row,) = result["frequencies"]
    assert transfer(row["measured"]) == pytest.approx(point / anchor, rel=0.005)
    assert row["measured"]["gain"] < 0.9 * row["predicted"]["gain"]


def test_a_plant_that_the_stride_hits_is_warned_about_and_the_chest_is_not(running):
    result = report("response", "--frequency", 2.5, "--zeta", 0.2, "--trace", running)
    (resonance,) = result["recording"]["resonances"]
    assert (resonance["axis"], resonance["frequency_hz"]) == ("y", pytest.approx(2.6, abs=0.02))
    assert result["resonates"]
    assert "resonates on y" in cli("response", "--frequency", 2.5, "--zeta", 0.2, "--trace", running).stderr
    chest = report("response", "--preset", "chest", "--trace", running)
    assert (chest["resonates"], chest["warnings"]) == (False, [])


@pytest.mark.parametrize(("k", "c"), [(60, 100), (135, 148)])
def test_the_earlier_chests_resonate_with_a_run(k, c, running):
    assert softsim.response(k=k, c=c, trace=running, steps=1).resonates


def test_a_real_walk_resonates_with_a_plant_tuned_to_its_stride():
    walk = {"trace": real_trace("bvh_pymo_walk_xyz.bvh"), "units": "in", "steps": 1}
    spectrum = softsim.response(preset="chest", **walk).recording.spectrum
    first = round(1 / spectrum.step_hz)
    stride_hz = (first + spectrum.amplitude_m["y"][first:].argmax()) * spectrum.step_hz
    assert 1.2 < stride_hz < 2.5
    assert softsim.response(frequency_hz=stride_hz, zeta=0.2, **walk).resonates
    assert not softsim.response(preset="chest", **walk).resonates


def test_the_spectrum_finds_a_sine_on_a_steady_travel(tmp_path):
    time_s = np.arange(1200) / 60
    path_m = np.c_[0 * time_s, 0 * time_s, 0.02 * np.sin(2 * np.pi * 4.3 * time_s) - 3 * time_s]
    recording = softsim.response(
        preset="hair", trace=write_csv(tmp_path / "sine.csv", time_s, root=path_m), units="m"
    ).recording
    amplitude_m = recording.spectrum.amplitude_m["z"]
    assert amplitude_m.argmax() * recording.spectrum.step_hz == pytest.approx(4.3, abs=0.04)
    assert amplitude_m.max() == pytest.approx(0.02, rel=0.02)
    (line,) = recording.resonances
    assert (line.axis, line.frequency_hz, line.share) == ("z", pytest.approx(4.3, abs=0.005), 1)


def test_excursion_ratios_are_those_of_the_offsets_gains():
    plant = {
        "k": [300, 150, 150, 600],
        "c": 400,
        "clamp_units": 1000,
        "min_hz": 2,
        "max_hz": 2,
        "drive_hz": 2,
    }
    x, y, z = (softsim.response(**plant, axis=axis).frequencies[0].predicted.offset_gain for axis in "xyz")
    assert softsim.response(**plant).excursion_ratios == pytest.approx({"x": x / y, "z": z / y}, rel=0.005)


def test_the_chests_axes_are_the_worlds_so_turning_swaps_them(tmp_path):
    time_s = np.arange(300) / 60
    sway = 0.03 * np.sin(2 * np.pi * 2.5 * time_s)

    def span(axis):
        trace = write_csv(tmp_path / "sway.csv", time_s, root=np.outer(sway, np.eye(3)[axis]))
        return softsim.response(k=[600, 80, 80, 150], c=400, trace=trace, units="m").recording.peak_to_peak_m[
            axis
        ]

    assert span(2) > 2 * span(0)


@pytest.mark.parametrize(
    ("plant", "status"),
    [
        ("--k 3600 --c 1000", "unstable"),
        ("--k 200 --c 0", "never settles"),
        ("--preset hair --clamp 0", "too small to measure"),
        ("--preset hair --amplitude 100000", "hit the clamp"),
    ],
)
def test_what_is_not_the_springs_own_response_says_so(plant, status):
    arguments = ["response", *plant.split(), "--min-hz", 3, "--steps", 3]
    assert {row["status"] for row in report(*arguments, status=int(status == "unstable"))["frequencies"]} == {
        status
    }
    assert status in cli(*arguments, status=int(status == "unstable")).stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [("--max-hz 31", "Give 0.0006"), ("--min-hz 20", "above the top"), ("--follow head", "--trace")],
)
def test_options_that_do_not_fit_are_refused(options, words):
    assert words in refusal("response", "--preset", "hair", *options.split())
