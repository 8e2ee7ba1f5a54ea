"""The main job on real recordings. The check values were measured on the files by other code."""

from typing import NamedTuple

import h5py
import numpy as np
import pytest

import softsim
from support import cli, dataset, oracle, real_trace, refusal, report, write_json

BSOR = "beatsaber_steam.bsor"
QUESTSET = "vr_questset_oculus.csv"
OPENVR = "vr_openvr_long_utf16.txt"
STEPS = "vr_unity_steps_no_w.csv"
METRES = {"m": 1, "cm": 0.01, "in": 0.0254}


class Check(NamedTuple):
    format: str
    frames: int
    duration_s: float
    median_hz: float
    first: list  # In metres, or for BVH in the file's unit.
    last: list
    units: str = "m"
    tracker: str = "head"
    flags: tuple = ()  # Only what the file does not say.


UNITY = ("--axes", "unity")
CHECKS = {
    BSOR: Check("bsor", 27931, 310.322815, 91.022, [0.03425, 1.71879, 0.06964], [-0.05602, 1.6775, 0.48302]),
    QUESTSET: Check("csv", 3600, 59.975627, 59.88, [0.05169, 0.02258, 0.22003], [0.03008, -0.03813, 0.28535]),
    STEPS: Check(
        "csv", 1200, 59.96225, 18.051, [-0.316, 1.59048, -0.35231], [-0.11263, 1.58766, -0.18635], flags=UNITY
    ),
    OPENVR: Check(
        "csv",
        681,
        3.5435543,
        1e7 / 539,
        [0.50393, 1.28623, -0.37919],
        [0.48892, 1.27405, -0.36489],
        flags=("--time-unit", "ticks"),
    ),
    "vr_quest2_ticks_noheader.txt": Check(
        "csv", 3600, 49.98252, 71.834, [0.10138, 1.77664, 0.08567], [0.03107, 1.70968, -0.01385], flags=UNITY
    ),
    "vrma_threevrm_handmade.vrma": Check("vrma", 7, 3, 2, [0, 1.55833, 0], [0, 1.55833, 0]),
    "motive_121_rigidbody.csv": Check(
        "motive",
        250,
        2.075,
        120,
        [0.06, 0.01915, 0.07661],
        [0.06035, 0.01915, 0.07641],
        tracker="Rigid Body 1",
    ),
    # Its stamps are rounded to 1 ms, and would give 3.756 s at 333 Hz.
    "motive_123_markers_mm.csv": Check(
        "motive",
        1353,
        1352 / 360,
        360,
        [0.00594, 1.47021, 1.87368],
        [0.00597, 1.4701, 1.8737],
        "mm",
        "Unlabeled 1038",
    ),
    "vicon_trajectories.csv": Check(
        "vicon", 580, 5.79, 100, [0.88072, 0.60861, -0.2557], [0.87757, 0.60497, -0.24498], "mm", "Subject:T1"
    ),
    "tum_questpro.txt": Check(
        "tum",
        2160,
        29.984,
        71.429,
        [0.00021, -0.00018, -0.0001],
        [-0.14556, 0.14827, 0.01845],
        tracker="root",
    ),
    "bvh_cmu_01_01_jumps.bvh": Check(
        "bvh", 1200, 9.991663, 120, [55.1957, 145.4271, -95.2797], [52.4735, 142.0822, 255.6396], "cm"
    ),
    "bvh_mocopi_jump.bvh": Check(
        "bvh", 802, 13.350267, 59.999, [0, 158.5759, 0.6502], [-11.0793, 140.7014, 31.1232], "cm"
    ),
    "bvh_rokoko_beatsaber.bvh": Check(
        "bvh", 1200, 39.966675, 30, [-0.0709, 1.6373, -0.5577], [-0.0712, 1.6353, -0.5526]
    ),
    "bvh_pymo_walk_xyz.bvh": Check(
        "bvh", 1064, 8.857979, 120.005, [-6.6599, 57.7346, -161.0995], [-17.833, 54.3997, -151.3508], "in"
    ),
}


def info_of(name, *flags):
    return report("trace", "info", real_trace(name), *CHECKS[name].flags, *flags)


def test_every_recording_in_the_folder_has_check_values():
    assert {path.name for path in real_trace("").iterdir()} == {*CHECKS, "ringdown_wheel_torsion.csv"}


@pytest.mark.parametrize("name", CHECKS)
def test_check_values_hold(name):
    check, info = CHECKS[name], info_of(name)
    tracker = info["trackers"][check.tracker]
    metres, half_a_digit = (METRES[check.units], 5.1e-5) if check.format == "bvh" else (1, 5.1e-6)
    assert (info["format"], info["units"], info["frames"]) == (check.format, check.units, check.frames)
    assert tracker["last_s"] - (tracker["first_s"] if name == OPENVR else 0) == pytest.approx(
        check.duration_s, abs=1e-6
    )
    assert info["median_rate_hz"] == pytest.approx(check.median_hz, abs=5.1e-4, rel=1e-6)
    assert np.array(tracker["first_m"]) / metres == pytest.approx(check.first, abs=half_a_digit)
    assert np.array(tracker["last_m"]) / metres == pytest.approx(check.last, abs=half_a_digit)
    assert not info["synthetic"]
    assert not any("--units" in warning or "--axes" in warning for warning in info["warnings"])


@pytest.mark.parametrize("name", CHECKS)
def test_the_oracle_agrees(name, tmp_path):
    check = CHECKS[name]
    follow = ["--follow", check.tracker] if check.units == "mm" else []  # Bare markers have no hips.
    findings = report(
        "run", "body", "--trace", real_trace(name), *check.flags, *follow, "-o", tmp_path / "run.h5"
    )
    assert findings["summary"][0]["follow"] == ("hips" if check.format in ("bvh", "vrma") else check.tracker)
    assert findings["final_hash"] in oracle("verify", tmp_path / "run.h5").stdout
    assert findings["final_hash"] in cli("verify", tmp_path / "run.h5").stdout


@pytest.mark.parametrize("name", CHECKS)
def test_the_printed_mapping_and_a_converted_trace_read_the_same(name, tmp_path):
    info = info_of(name)
    mapping = write_json(tmp_path / "map.json", info["mapping"] or {})
    cli("trace", "convert", real_trace(name), "--map", mapping, "-o", tmp_path / "take.h5")
    again = report("trace", "info", tmp_path / "take.h5")
    for tracker in [*again["trackers"].values(), *info["trackers"].values()]:
        del tracker["name_in_file"]  # A mapping names the tracker, not its columns.
    assert again["trackers"] == info["trackers"]


def test_what_a_file_does_not_say_is_asked_for_or_doubted():
    assert "--time-unit" in refusal("trace", "info", real_trace(OPENVR))
    unmirrored = softsim.trace.info(real_trace(STEPS))
    assert any("try --axes unity" in line for line in unmirrored.warnings)
    assert not unmirrored.trackers["head"].has_rotation
    assert any("lost its w" in line for line in unmirrored.warnings)


def test_the_known_faults_are_reported():
    rest_poses = [name for name in CHECKS if name.endswith(".bvh") and info_of(name)["rest_pose"]]
    assert rest_poses == ["bvh_cmu_01_01_jumps.bvh", "bvh_mocopi_jump.bvh"]
    assert pytest.approx(248 * 0.016667) in info_of("bvh_mocopi_jump.bvh")["trackers"]["head"]["jump_times_s"]
    quest = info_of("vr_quest2_ticks_noheader.txt")
    assert (quest["trackers"]["head"]["jumps"], "line 3601 is cut off" in quest["warnings"][0]) == (1, True)
    hands = info_of(QUESTSET)["trackers"]
    assert hands["left_hand"]["never_moves"]
    assert hands["right_hand"]["frozen_spells"] > 0
    assert [each["kind"] for each in hands["right_hand"]["breaks"]] == ["teleport"]
    markers = info_of("vicon_trajectories.csv")["trackers"].values()
    assert (len(markers), 3 * sum(each["mended"]["missing_samples"] for each in markers)) == (51, 915)


@pytest.mark.parametrize(
    ("name", "wrong"), [("bvh_pymo_walk_xyz.bvh", "cm"), ("bvh_cmu_01_01_jumps.bvh", "in")]
)
def test_a_skeleton_in_the_wrong_unit_is_warned_of(name, wrong):
    assert "check --units" in info_of(name, "--units", wrong)["warnings"][0]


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
