"""The main job on real recordings. The check values were measured on the files by other code."""

import h5py
import numpy as np
import pytest

from support import cli, dataset, oracle, real_trace, report

BSOR = "beatsaber_steam.bsor"
QUESTSET = "vr_questset_oculus.csv"
METRES = {"m": 1, "cm": 0.01, "in": 0.0254}

# The unit, frames, duration, and the head's first and last position in that unit.
CHECK_VALUES = {
    BSOR: ("m", 27931, 310.322815, [0.03425, 1.71879, 0.06964], [-0.05602, 1.67750, 0.48302]),
    QUESTSET: ("m", 3600, 59.975627, [0.05169, 0.02258, 0.22003], [0.03008, -0.03813, 0.28535]),
    "bvh_cmu_01_01_jumps.bvh": (
        "cm",
        1200,
        9.991663,
        [55.1957, 145.4271, -95.2797],
        [52.4735, 142.0822, 255.6396],
    ),
    "bvh_mocopi_jump.bvh": ("cm", 802, 13.350267, [0, 158.5759, 0.6502], [-11.0793, 140.7014, 31.1232]),
    "bvh_rokoko_beatsaber.bvh": (
        "m",
        1200,
        39.966675,
        [-0.0709, 1.6373, -0.5577],
        [-0.0712, 1.6353, -0.5526],
    ),
    "bvh_pymo_walk_xyz.bvh": (
        "in",
        1064,
        8.857979,
        [-6.6599, 57.7346, -161.0995],
        [-17.833, 54.3997, -151.3508],
    ),
}


def flags(name):
    return ["--units", CHECK_VALUES[name][0]] if name.endswith(".bvh") else []


@pytest.mark.parametrize("name", CHECK_VALUES)
def test_check_values_hold(name):
    unit, frames, duration_s, first, last = CHECK_VALUES[name]
    info = report("trace", "info", real_trace(name), *flags(name))
    half_a_digit = 5.1e-5 if name.endswith(".bvh") else 5.1e-6
    assert info["frames"] == frames
    assert info["duration_s"] == pytest.approx(duration_s, abs=1e-6)
    assert np.array(info["trackers"]["head"]["first_m"]) / METRES[unit] == pytest.approx(
        first, abs=half_a_digit
    )
    assert np.array(info["trackers"]["head"]["last_m"]) / METRES[unit] == pytest.approx(
        last, abs=half_a_digit
    )
    assert not info["synthetic"]
    assert not any("--units" in warning for warning in info["warnings"])


@pytest.mark.parametrize(
    ("name", "wrong"), [("bvh_pymo_walk_xyz.bvh", "cm"), ("bvh_cmu_01_01_jumps.bvh", "in")]
)
def test_a_skeleton_in_the_wrong_unit_is_warned_of(name, wrong):
    assert "check --units" in report("trace", "info", real_trace(name), "--units", wrong)["warnings"][0]


@pytest.mark.parametrize("name", CHECK_VALUES)
def test_the_oracle_agrees(name, tmp_path):
    findings = report("run", "body", "--trace", real_trace(name), *flags(name), "-o", tmp_path / "run.h5")
    assert findings["summary"][0]["follow"] == ("hips" if name.endswith(".bvh") else "head")
    assert findings["final_hash"] in oracle("verify", tmp_path / "run.h5").stdout
    assert findings["final_hash"] in cli("verify", tmp_path / "run.h5").stdout


def test_the_oracle_agrees_where_the_clamp_is_busy_until_one_word_changes(tmp_path):
    path = tmp_path / "run.h5"
    findings = report("run", "body", "--trace", real_trace(BSOR), "--follow", "right_hand", "-o", path)
    assert findings["summary"][1]["clamp_share"] > 0.1
    oracle("verify", path)
    with h5py.File(path, "r+") as file:
        file["points/velocity_q8"][12345, 2, 1] += 1
    message = oracle("verify", path, status=1).stderr
    assert all(words in message for words in ("tick 12345", "skirt", "velocity_q8"))


def test_the_beat_saber_mends_are_reported():
    trackers = report("trace", "info", real_trace(BSOR))["trackers"]
    assert [tracker["mended"]["sign_flips"] for tracker in trackers.values()] == [0, 636, 848]
    assert trackers["head"]["mended"]["zero_frames"] == 1
    assert trackers["head"]["longest_gap_s"] == pytest.approx(0.0656, abs=1e-4)


def test_whole_unit_anchors_double_the_shake_of_the_hair():
    def rms_mm(anchor):
        findings = report("run", "body", "--trace", real_trace(BSOR), "--anchor", anchor)
        return 1000 * findings["summary"][0]["rms_offset_m"]

    assert rms_mm("q8") == pytest.approx(8.4, abs=0.05)
    assert rms_mm("units") / rms_mm("q8") == pytest.approx(2, abs=0.05)


def test_a_replay_keeps_nothing_of_its_header(tmp_path):
    cli("run", "body", "--trace", real_trace(BSOR), "--ticks", 10, "-o", tmp_path / "run.h5")
    source = dataset(tmp_path / "run.h5", "input/source")[0]
    assert b"xxx" not in source, "the sample's player name is a row of x"
    assert str(real_trace(BSOR).parent).encode() not in source
