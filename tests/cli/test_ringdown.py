"""Ringdown of a plant. Figures with no other source are those measured on the game's own arithmetic."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from support import cli, dataset, refusal, report, write_json


def mode(measured):
    return {key: measured[key] for key in ("natural_hz", "damped_hz", "zeta")}


@pytest.mark.parametrize(
    ("preset", "predicted", "measured"),
    [
        ("hair", (4.321, 4.311, 0.0667), (4.30, 0.062)),
        ("skirt", (5.344, 5.329, 0.0727), (5.32, 0.070)),
        ("belly", (4.555, 3.845, 0.536), (4.51, 0.52)),
        ("thigh", (5.390, 4.511, 0.547), (5.31, 0.55)),
    ],
)
def test_ringdown_finds_what_the_body_delivers(preset, predicted, measured):
    result = report("ringdown", "--preset", preset)
    assert list(result["predicted"].values()) == pytest.approx(predicted, abs=5e-4)
    assert result["measured"]["natural_hz"] == pytest.approx(measured[0], rel=0.005)
    assert result["measured"]["zeta"] == pytest.approx(measured[1], rel=0.02)
    assert ("requested" in result) == (preset != "skirt")


@pytest.mark.parametrize(("amplitude", "natural_hz", "zeta"), [(100, 4.17, 0.033), (50, 4.15, 0.020)])
def test_a_small_swing_of_hair_gets_less_damping(amplitude, natural_hz, zeta):
    measured = report("ringdown", "--preset", "hair", "--amplitude", amplitude)["measured"]
    assert measured["natural_hz"] == pytest.approx(natural_hz, abs=0.015)
    assert measured["zeta"] == pytest.approx(zeta, abs=0.004)


@pytest.mark.parametrize("preset", ["hair", "belly"])
def test_scipy_fits_the_same_motion_alike(preset):
    result = report("ringdown", "--preset", preset)
    motion = np.array(result["trials"][0]["offset_q8"], dtype=float)

    def model(t, a, b, hz, zeta):
        turn = 2 * np.pi * hz * np.sqrt(1 - zeta**2) * t
        return np.exp(-2 * np.pi * hz * zeta * t) * (a * np.cos(turn) + b * np.sin(turn))

    start = [motion[0], 0, result["predicted"]["natural_hz"], result["predicted"]["zeta"]]
    fitted = curve_fit(model, np.arange(len(motion)) / 60, motion, start)[0][2:]
    assert [result["measured"]["natural_hz"], result["measured"]["zeta"]] == pytest.approx(fitted, rel=1e-5)


@pytest.mark.parametrize(("k", "c"), [(3, 1), (200, 60), (713, 819), (3000, 100), (500, 0)])
def test_a_swing_too_large_for_rounding_to_matter_rings_as_predicted(k, c):
    result = report("ringdown", "--k", k, "--c", c, "--clamp", 4000000, "--rate", 90)
    assert mode(result["measured"]) == pytest.approx(result["predicted"], rel=1e-4, abs=1e-7)


def test_the_chests_whole_period_is_that_of_its_real_two_sided_motion(tmp_path):
    plant = {"k": [0, 80, 713, 0], "c": [0, 274, 819, 0], "clamp_units": 4000000}
    scene = write_json(
        tmp_path / "scene.json", {"points": [plant], "kicks": [{"tick": 1, "velocity_q8": [0, 3 * 10**8, 0]}]}
    )
    cli("run", scene, "--ticks", 42, "-o", tmp_path / "run.h5")
    y = dataset(tmp_path / "run.h5", "points/position_q8")[:, 0, 1]
    falls = [t + y[t] / (y[t] - y[t + 1]) for t in range(42) if y[t] > 0 >= y[t + 1]]
    result = report("ringdown", scene)
    assert [branch["side"] for branch in result["branches"]] == ["above", "below"]
    assert result["method"] == "joined sides"
    assert result["measured"]["damped_hz"] == pytest.approx(60 / np.diff(falls).mean(), rel=0.01)


def test_the_chest_is_too_fast_from_side_to_side():
    result = report("ringdown", "--preset", "chest", "--axis", "x")
    assert result["predicted"]["natural_hz"] == pytest.approx(6.22, abs=0.005)
    assert result["measured"]["intervals"]["natural_hz"][0] > 5.2


def test_a_frequency_is_derived_for_the_tick_rate():
    assert report("ringdown", "--frequency", 4, "--zeta", 0.48)["plant"]["k"] == [179] * 4
    faster = report("ringdown", "--frequency", 4, "--zeta", 0.1, "--rate", 120)
    assert faster["requested"]["natural_hz"] == 4
    assert faster["measured"]["natural_hz"] == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize(
    ("plant", "status"),
    [
        ("--k 0 --c 60", "no spring"),
        ("--k 3600 --c 1000", "unstable"),
        ("--k 20 --c 900", "overdamped"),
        ("--k 2600 --c 700", "alternates every tick"),
        ("--k 3000 --c 100 --amplitude 1500", "hit the clamp"),
        ("--k 200 --c 60 --kick 2000", "hit the clamp"),
        ("--preset chest --amplitude 12", "too small to measure"),
        ("--k 1,80,3600,1 --c 1,274,1000,1", "unstable"),
        ("--k 200 --c 60 --amplitude 10", "too small to measure"),
        ("--k 826 --c 995 --clamp 1", "too small to measure"),
        ("--k 200 --c 60 --clamp 0", "too small to measure"),
        ("--k 300 --c 80 --amplitude 100 --no-snap", "poor fit"),
    ],
)
def test_ringdown_gives_a_reason_in_place_of_a_made_up_number(plant, status):
    exit_status = 1 if status == "unstable" else 0
    result = report("ringdown", *plant.split(), status=exit_status)
    assert (result["status"], result["measured"]) == (status, None)
    assert f"Not measured: {status}" in cli("ringdown", *plant.split(), status=exit_status).stdout


@pytest.mark.parametrize("protocol", ["release", "kick"])
@pytest.mark.parametrize("side", ["positive", "negative", "both"])
def test_every_protocol_finds_both_sides_of_a_large_two_sided_swing(protocol, side):
    plant = ["--k", "1,80,713,1", "--c", "1,60,200,1", "--clamp", 100000]
    result = report("ringdown", *plant, "--protocol", protocol, "--side", side)
    sides = ["positive", "negative"] if side == "both" else [side]
    assert [(trial["protocol"], trial["side"]) for trial in result["trials"]] == [
        (protocol, s) for s in sides
    ]
    for each in [result, *result["branches"]]:
        assert mode(each["measured"]) == pytest.approx(each["predicted"], rel=1e-4)
    checks = result["cross_checks"]
    halves = [0.5 / branch["predicted"]["damped_hz"] for branch in result["branches"]]
    assert [checks["half_period_above_s"], checks["half_period_below_s"]] == pytest.approx(halves, rel=0.05)


def test_the_default_is_a_release_from_90_percent_of_the_clamp_on_the_positive_side():
    (trial,) = report("ringdown", "--preset", "hair")["trials"]
    assert (trial["protocol"], trial["start_offset_q8"], trial["start_velocity_q8"]) == ("release", 1382, 0)


def test_a_kick_is_sized_to_reach_the_amplitude():
    (trial,) = report("ringdown", "--preset", "hair", "--protocol", "kick", "--amplitude", 1000)["trials"]
    assert (trial["start_offset_q8"], max(trial["offset_q8"])) == (0, pytest.approx(1000, abs=5))


@pytest.mark.parametrize("firmness", range(4))
def test_the_chest_is_measured_from_both_sides_and_kept_off_its_clamp(firmness):
    result = report("ringdown", "--preset", "chest", "--firmness", firmness)
    assert [trial["side"] for trial in result["trials"][:2]] == ["positive", "negative"]
    assert max(np.abs(trial["offset_q8"]).max() for trial in result["trials"]) < 512
    for each in [result, *result["branches"]]:
        for name, predicted in each["predicted"].items():
            least, most = each["measured"]["intervals"][name]
            assert 0.97 * least < predicted < 1.03 * most < 1.2 * predicted  # Rounding takes 1% to 2%.
    if firmness == 3:
        assert result["trials"][1]["start_offset_q8"] > -460
        assert "C 1065 is capped to 1000" in result["warnings"][0]
        assert not result["cross_checks"]["agree"]
        assert "disagree" in result["warnings"][1]


def test_the_cross_checks_agree_on_hair():
    result = report("ringdown", "--preset", "hair")
    checks = result["cross_checks"]
    assert checks["agree"]
    assert checks["zero_crossing_hz"] == pytest.approx(result["measured"]["damped_hz"], rel=0.005)
    assert checks["log_decrement_zeta"] == pytest.approx(result["measured"]["zeta"], rel=0.05)


def test_overshoot_half_life_and_settling_describe_the_motion_itself():
    result = report("ringdown", "--k", 10, "--c", 20, "--clamp", 100000)
    measured, motion = result["measured"], np.array(result["trials"][0]["offset_q8"])
    assert measured["overshoot"] == pytest.approx(-motion.min() / motion[0], rel=0.005)
    assert measured["quality_factor"] == pytest.approx(0.5 / measured["zeta"])
    assert measured["half_life_s"] == pytest.approx(2 * np.log(0.5) / np.log(1 - 20 / 1024) / 60, rel=1e-3)
    last_outside_s = np.flatnonzero(np.abs(motion) > 0.02 * motion[0])[-1] / 60
    assert 0 <= measured["settling_time_s"] - last_outside_s < 0.5 / measured["damped_hz"]
    for name, (least, most) in measured["intervals"].items():
        assert least < measured[name] < most


def test_the_settling_that_is_seen_stands_beside_the_fits():
    hair = report("ringdown", "--preset", "hair")
    motion = np.abs(hair["trials"][0]["offset_q8"])
    assert hair["observed_settling_s"] == (np.flatnonzero(motion > 0.02 * motion[0])[-1] + 1) / 60
    assert hair["warnings"] == []
    skirt = report("ringdown", "--preset", "skirt", "--amplitude", 900)
    snapped = report("ringdown", "--k", 200, "--c", 10, "--clamp", 2)
    assert skirt["observed_settling_s"] is None
    assert snapped["observed_settling_s"] < snapped["measured"]["settling_time_s"] / 2
    assert all("does not settle as the fit says" in each["warnings"][-1] for each in (skirt, snapped))


def test_amplitudes_show_the_damper_fading_as_the_swing_shrinks():
    rows = report("ringdown", "--preset", "hair", "--amplitudes")["amplitudes"]
    assert [row["amplitude_q8"] for row in rows] == [1382, 691, 345, 172, 86, 43, 21]
    assert np.all(np.diff([row["measured"]["zeta"] for row in rows[:-1]]) < 0)
    assert rows[-1]["status"] == "too small to measure"


def test_a_small_swing_of_the_belly_is_slower():
    rows = report("ringdown", "--preset", "belly", "--amplitudes", "100,50")["amplitudes"]
    for row, hz in zip(rows, [3.95, 3.60], strict=True):
        least, most = row["measured"]["intervals"]["natural_hz"]
        assert least < hz < most < 4.3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--side up", "positive, negative, both"),
        ("--protocol pluck", "release, kick"),
        ("--kick 10 --amplitude 10", "Leave one out"),
        ("--amplitudes 100,9999", "--amplitudes: 9999 Q8 is out of range"),
        ("--modes 2", "--signal"),
        ("--column y", "describe a signal"),
        ("--signal decay.csv", "takes the place of a plant"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, words):
    assert words in refusal("ringdown", "--preset", "hair", *options.split())
