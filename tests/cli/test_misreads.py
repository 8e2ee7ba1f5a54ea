"""Layouts that invite a silent misread. Each is read rightly, refused, or doubted aloud."""

import numpy as np
import pytest

import softsim
from recordings import (
    POINT,
    TIMES,
    assert_motion,
    columns,
    lines,
    log,
    motion,
    named,
    poses,
    read,
    said,
    table,
)
from softsim import InputError
from support import same_bits

HEAD, TURN = motion("head")
UNIX_S = 1.7e9


@pytest.mark.parametrize(
    ("name", "stamps"),
    [
        ("timestamp_oculus", 1e3 * (UNIX_S + TIMES)),
        ("Time_HoloLens", TIMES),
        ("Timestamp (100ns)", 1e7 * TIMES),
        ("TimeUS", 1e6 * TIMES),
        ("TIMESTAMPNS", 1e9 * TIMES),
        ("Time (min)", TIMES / 60),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_only_a_word_of_its_own_states_a_unit_of_time(name, stamps, tmp_path):
    assert read(tmp_path, table({name: stamps, **columns("head")})).info.duration_s == pytest.approx(2)


def test_milliseconds_at_a_kilohertz_are_not_taken_for_seconds(tmp_path):
    with pytest.raises(InputError, match="time_unit"):
        read(tmp_path, table({"time": 0.998 * np.arange(121), **columns("head")}))


def test_a_ros_message_has_the_time_of_its_header_and_not_of_its_arrival(tmp_path):
    arrival = 1e9 * (UNIX_S + np.ceil(TIMES * 20) / 20) + np.arange(121) * 1e4
    content = table({"%time": arrival, "field.header.stamp": 1e9 * (UNIX_S + TIMES), **columns("head")})
    assert_motion(read(tmp_path, content), "head", within=1e-5)


def test_the_milliseconds_of_a_date_are_not_the_clock(tmp_path):
    stamps = {"Timestamp": [f"13:08:{int(each):02}" for each in TIMES], "Milliseconds": TIMES % 1 * 1000}
    assert read(tmp_path, table(stamps | columns("head"))).info.duration_s == pytest.approx(2)


@pytest.mark.parametrize(
    ("decimals", "order"), [("", "wxyz"), (".000000", "xyzw")], ids=["EuRoC", "ORB-SLAM"]
)
def test_eight_columns_after_nanoseconds_have_either_order_and_a_warning(decimals, order, tmp_path):
    stamps = [f"{14 * 10**17 + round(1e9 * each)}{decimals}" for each in TIMES]
    rows = [
        [stamp, *pose] for stamp, pose in zip(stamps, poses("head", order=order, axes="z-up"), strict=True)
    ]
    trace = read(tmp_path, lines(rows, " "), axes="z-up")
    assert_motion(trace, "head", "root", within=1e-5)
    assert said(trace.info.warnings, ", ".join("q" + part for part in order))


@pytest.mark.parametrize(
    ("position", "rotation", "tracker"),
    [
        ("HmdPosition.{}", "UnitQuaternion.{}", "head"),
        ("t{}_world_device", "q{}_world_device", "world_device"),
    ],
)
def test_a_rotation_finds_its_position(position, rotation, tracker, tmp_path):
    content = table(
        {"time_s": TIMES, **named(rotation, "xyzw", TURN.as_quat()), **named(position, "xyz", HEAD)}
    )
    assert_motion(read(tmp_path, content), "head", tracker)


@pytest.mark.parametrize(
    "dress",
    [
        lambda stamp, cells: ";".join([str(stamp), *map(str, cells)]).replace(".", ","),
        lambda stamp, cells: ";".join([f"{stamp:,}", *(f"({-x})" if x < 0 else str(x) for x in cells)]),
        lambda stamp, cells: ";".join([f"{stamp}.0", *map(str, cells)]),
    ],
    ids=["decimal commas", "thousands and brackets", "whole with a point"],
)
def test_a_spreadsheets_numbers_need_no_header_and_lose_no_digit(dress, tmp_path):
    stamps = [638423033117808531 + 125000 * row for row in range(121)]
    content = "".join(dress(stamp, cells) + "\n" for stamp, cells in zip(stamps, poses("head"), strict=True))
    assert_motion(read(tmp_path, content), "head", "root", rate_hz=80, within=1e-12)


def test_a_packed_cell_may_be_empty_in_the_first_rows(tmp_path):
    cells = ["({}, {}, {})".format(*each) for each in HEAD]
    rows = zip(TIMES, cells, [""] * 5 + cells[5:], [""] * 121, strict=True)
    trace = read(tmp_path, "time_s;HMDPosition;GazePosition;Note\n" + lines(rows, ";"))
    assert_motion(trace, "head", rotations=False)
    assert trace.info.trackers["Gaze"].samples == 116


def test_pitch_yaw_and_roll_follow_the_axes_of_an_edited_mapping(tmp_path):
    turns = named("head_{}", ["pitch", "yaw", "roll"], 3 * np.degrees(TURN.as_rotvec()))
    content = table({"time_s": TIMES, **columns("head", rotations=False), **turns})
    edited = read(tmp_path, content).info.mapping | {"axes": "unreal"}
    a, b = (read(tmp_path, content, **given) for given in ({"map": edited}, {"axes": "unreal", "units": "m"}))
    assert same_bits(softsim.run(POINT, a)["input/rotation"], softsim.run(POINT, b)["input/rotation"])


def test_angles_that_wrap_are_no_sign_flips(tmp_path):
    turns = named("head_rot_{}", "xyz", np.degrees(TURN.as_rotvec()) % 360)
    content = table({"time_s": TIMES, **columns("head", rotations=False), **turns})
    assert read(tmp_path, content, axes="unity").info.warnings == ()


def placed(position_m, units=1):
    return table({"time_s": TIMES, **named("head_pos_{}", "xyz", position_m * units)})


EYES = np.repeat(HEAD[:60] / 4, 2, axis=0) + np.tile([[0, 1.2, 0], [0.063, 1.2, 0]], (60, 1))
MATRICES = np.concatenate([TURN.as_matrix(), HEAD[:, :, None]], axis=2).reshape(-1, 12)
REFUSED = {
    "high ground": (placed(HEAD + np.c_[6 * TIMES, 110 + 0 * TIMES, 0 * TIMES]), {}, "units"),
    "seated in Unreal": (placed(HEAD - HEAD[0], 10), {"axes": "unreal"}, "Unreal's centimetres"),
    "two eyes": (table({"time_s": TIMES[:120], **named("{}", "xyz", EYES)}), {}, "take turns among 2"),
    "two players": (
        table({"time_s": TIMES[:120], **named("head_{}", "xyz", EYES), **named("lh_{}", "xyz", EYES - 0.3)}),
        {},
        "Split the file",
    ),
    "matrices": (lines(np.c_[TIMES, MATRICES]), {}, "from 2 on hold a matrix"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_could_mean_two_things_is_refused(case, tmp_path):
    content, reading, words = REFUSED[case]
    with pytest.raises(InputError, match=words):
        read(tmp_path, content, **reading)


DOUBTED = {
    "a direction": (placed(TURN.apply([0, 0, -1])), "length 1"),
    "w first": (
        table({"time_s": TIMES, **columns("head"), **named("head_rot_{}", "yzwx", TURN.as_quat())}),
        "upside down",
    ),
    "Z up": (
        table({"time_s": TIMES, **named("{}", "xyz", poses("head", axes="z-up")[:, :3])}),
        "check --axes",
    ),
    "seated, in centimetres": (placed(HEAD - HEAD.mean(axis=0) + [0, 0.05, 0], 25), "check --units"),
    "radians that run on": (
        table(
            {"time_s": TIMES, **columns("head", rotations=False)}
            | named("head_{}", ["pitch", "yaw", "roll"], np.c_[TIMES / 9, 5 * TIMES, TIMES / 9])
        ),
        "degrees or radians",
    ),
}


@pytest.mark.parametrize("case", DOUBTED)
def test_what_is_unlikely_is_warned_of(case, tmp_path):
    content, words = DOUBTED[case]
    assert said(read(tmp_path, content).info.warnings, words)
    assert read(tmp_path, log("head")).info.warnings == ()
