"""Tables that are not one named column a number and one row a frame, and Euler angles."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from recordings import (
    AHEAD,
    PERSON,
    RIGHT,
    TIMES,
    UP,
    angles,
    assert_motion,
    assert_poses,
    by_device,
    columns,
    in_file,
    lines,
    motion,
    named,
    poses,
    read,
    said,
    table,
)
from softsim import InputError

LABELS = {"head": "HMD", "left_hand": "LeftHand", "right_hand": "RightHand"}


@pytest.mark.parametrize("column", ["device", "Tracker", "name", "source"])
@pytest.mark.parametrize("labels", [LABELS, {"head": "LHR-A1", "hips": "LHR-B2"}], ids=["roles", "serials"])
def test_one_row_for_each_device_gives_a_tracker_each(column, labels, tmp_path):
    trace = read(tmp_path, by_device(labels, column))
    assert (trace.info.frames, len(trace.info.trackers)) == (len(TIMES), len(labels))
    for part, label in labels.items():
        assert_motion(trace, part, part if labels is LABELS else label)


@pytest.mark.parametrize("grouped", [False, True], ids=["by time", "by device"])
def test_each_device_keeps_its_own_stamps_on_one_clock(grouped, tmp_path):
    stamps = {"head": TIMES, "left_hand": TIMES[:-1:2] + 0.004}
    rows = [
        [7 + time, part, *position]
        for part, times in stamps.items()
        for time, position in zip(times, motion(part, times)[0], strict=True)
    ]
    trace = read(tmp_path, lines([["time_s", "device", "x", "y", "z"], *(rows if grouped else sorted(rows))]))
    assert trace.info.frames == len(TIMES)
    for part, times in stamps.items():
        expected = [np.interp(TIMES, times, axis) for axis in motion(part, times)[0].T]
        assert_poses(trace, part, np.transpose(expected))


@pytest.mark.parametrize("devices", [2, 3])
def test_rows_that_take_turns_with_no_label_are_refused(devices, tmp_path):
    rows = [line.split(",") for line in by_device({part: part for part in PERSON[:devices]}).splitlines()]
    with pytest.raises(InputError, match=f"take turns among {devices} devices"):
        read(tmp_path, lines([row[:1] + row[2:] for row in rows]))


@pytest.mark.parametrize("order", ["xyzw", "wxyz"])
@pytest.mark.parametrize("shift", [0, 4], ids=["position first", "quaternion first"])
def test_with_no_header_the_highest_pose_is_the_head_and_tells_where_w_is(order, shift, tmp_path):
    values = [
        np.roll(poses(part, order=order), shift, axis=1) for part in ("left_hand", "head", "right_hand")
    ]
    trace = read(tmp_path, lines(np.column_stack([TIMES, *values])))
    assert said(trace.info.assumptions, "w last" if order == "xyzw" else "w first", "--map")
    for part, tracker in zip(("left_hand", "head", "right_hand"), trace.info.trackers, strict=True):
        assert_motion(trace, part, tracker)
    assert list(trace.info.trackers)[1] == "head"


@pytest.mark.parametrize("separator", [",", ", ", "; ", " | ", "\t", "  "])
def test_with_no_header_the_separator_makes_no_difference(separator, tmp_path):
    assert_motion(read(tmp_path, lines(np.c_[TIMES, poses("head"), poses("hips")], separator)), "head")


def test_with_no_header_a_counter_and_a_date_are_not_taken_for_time_or_position(tmp_path):
    rows = [[frame, TIMES[frame], 2024, 1, 31, *pose] for frame, pose in enumerate(poses("head"))]
    assert_motion(read(tmp_path, lines(rows, " ")), "head")


def test_with_no_header_and_no_head_rotations_are_ignored_aloud(tmp_path):
    trace = read(tmp_path, lines([frame, TIMES[frame], *pose] for frame, pose in enumerate(poses("hips"))))
    assert said(trace.info.warnings, "rotations are ignored")
    assert_motion(trace, "hips", "root", rotations=False)


def test_with_no_header_the_last_three_of_four_are_a_position_and_of_more_are_not(tmp_path):
    values = np.c_[TIMES, motion("head")[0]]
    assert_motion(read(tmp_path, lines(values)), "head", "root", rotations=False)
    with pytest.raises(InputError, match="no header line names a position"):
        read(tmp_path, lines(np.c_[values, motion("hips")[0]]))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Time,HeadPosition,HeadRotation", "{},({}, {}, {}),({}, {}, {}, {})"),
        ("Time,HeadPosition,HeadRotation", '{},"({}, {}, {})","({}, {}, {}, {})"'),
        ("Time;HeadPosition;HeadRotation", "{};({}, {}, {});({}, {}, {}, {})"),
        ("Time\tHeadPosition\tHeadRotation", "{}\t[{} {} {}]\t[{} {} {} {}]"),
        ("Time,HeadLocation,HeadQuat", "{},X={} Y={} Z={},X={} Y={} Z={} W={}"),
        ("Time,HeadLocation,HeadQuat", "{0},X={1} Y={2} Z={3},W={7} X={4} Y={5} Z={6}"),
        ("", "{0}, HMD, x = {1}, y = {2}, z = {3}, qw = {7}, qx = {4}, qy = {5}, qz = {6}"),
    ],
)
def test_a_packed_cell_becomes_a_column_for_each_number(header, row, tmp_path):
    body = "".join(row.format(*values) + "\n" for values in np.c_[TIMES, poses("head")])
    assert_motion(read(tmp_path, f"{header}\n{body}"), "head")


def test_packed_cells_may_have_decimal_commas(tmp_path):
    body = "".join("{};({}, {}, {})\n".format(*values) for values in np.c_[TIMES, motion("head")[0]])
    assert_motion(read(tmp_path, "Time;HeadPosition\n" + body.replace(".", ",")), "head", rotations=False)


@pytest.mark.parametrize(
    "heading",
    [
        ",Head,,,Hips,,\nTime,X,Y,Z,X,Y,Z\n",
        ",Head,Head,Head,Hips,Hips,Hips\nTime,X,Y,Z,X,Y,Z\n",
        "Time,Head,,,Hips,,\n,X,Y,Z,X,Y,Z\n",
        "Take 3\n,Head,,,Hips,,\n,Position,,,Position,,\nTime,X,Y,Z,X,Y,Z\n",
    ],
)
def test_a_header_of_axes_takes_its_names_from_the_rows_above(heading, tmp_path):
    trace = read(tmp_path, heading + lines(np.c_[TIMES, motion("head")[0], motion("hips")[0]]))
    for part in ("head", "hips"):
        assert_motion(trace, part, rotations=False)


@pytest.mark.parametrize("units", ["us,in,in,in", "[us],[in],[in],[in]", "(us),(in),(in),(in)"])
def test_a_row_of_units_joins_the_names_above_it(units, tmp_path):
    body = lines(np.c_[1e6 * TIMES, in_file("head", units="in")[0]])
    assert_motion(read(tmp_path, f"time,x,y,z\n{units}\n{body}"), "head", "root", rotations=False)


def with_angles(pattern, parts, values, axes="openxr"):
    return table(
        {"time_s": TIMES, **columns("head", rotations=False, axes=axes), **named(pattern, parts, values)}
    )


@pytest.mark.parametrize("unit", ["deg", "rad"])
@pytest.mark.parametrize("order", ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"])
def test_euler_angles_are_taken_outermost_first(order, unit, tmp_path):
    content = with_angles("head_rot_{}", "xyz", angles(motion("head")[1], order, unit == "deg"))
    assert_motion(read(tmp_path, content, euler=order, angle_unit=unit), "head")


def test_unitys_angles_need_only_its_axes(tmp_path):
    values = angles(in_file("head", axes="unity")[1], "yxz") % 360
    trace = read(tmp_path, with_angles("head_rot_{}", "xyz", values, "unity"), axes="unity")
    assert said(trace.info.assumptions, "yxz", "--euler")
    assert_motion(trace, "head")


ATTITUDE = np.c_[170 * np.sin(TIMES), 40 * np.sin(2 * TIMES + 1), 25 * np.cos(3 * TIMES)]


def attitude(*axes):
    """Yaw, pitch and roll, outermost first, each right-handed about the given one of softsim's axes."""
    yaw, pitch, roll = (
        Rotation.from_rotvec(np.outer(angle, axis), degrees=True)
        for angle, axis in zip(ATTITUDE.T, axes, strict=True)
    )
    return yaw * pitch * roll


# Unreal's yaw turns to the right, its pitch lifts the nose, and its roll drops the right side.
ROTATOR = attitude(-UP, RIGHT, AHEAD)


@pytest.mark.parametrize(
    ("axes", "expected"),
    [
        ("openxr", attitude(UP, RIGHT, -AHEAD)),
        ("unity", attitude(-UP, -RIGHT, -AHEAD)),
        ("z-up", attitude(UP, AHEAD, RIGHT)),
        ("unreal", ROTATOR),
    ],
    ids=["openxr", "unity", "z-up", "unreal"],
)
def test_yaw_pitch_and_roll_mean_what_they_do_in_those_axes(axes, expected, tmp_path):
    content = with_angles("head_{}", ["yaw", "pitch", "roll"], ATTITUDE, axes)
    assert_poses(read(tmp_path, content, axes=axes), "head", motion("head")[0], expected)


def test_unreals_printed_vector_and_rotator_are_read(tmp_path):
    row = "{0},X={1} Y={2} Z={3},P={5} Y={4} R={6}\n"
    values = np.c_[TIMES, in_file("head", units="cm", axes="unreal")[0], ATTITUDE]
    content = "Time,HeadLocation,HeadRotation\n" + "".join(row.format(*each) for each in values)
    assert_poses(read(tmp_path, content, axes="unreal"), "head", motion("head")[0], ROTATOR)


SPIN = Rotation.from_rotvec(np.outer(2.5 * TIMES, UP)) * motion("head")[1]


@pytest.mark.parametrize(
    ("pattern", "rotation", "degrees", "assumed"),
    [
        ("head_euler_{}", SPIN, True, "degrees"),
        ("head_euler_{}", SPIN, False, "radians"),
        ("head_rot_{}_deg", motion("head")[1] ** 0.02, True, None),
        ("head_rot_{} (rad)", motion("head")[1], False, None),
    ],
    ids=["past 6.3", "wrapped at pi", "named degrees", "named radians"],
)
def test_the_unit_of_angles_is_named_or_inferred_aloud(pattern, rotation, degrees, assumed, tmp_path):
    trace = read(tmp_path, with_angles(pattern, "xyz", angles(rotation, "yxz", degrees)), euler="yxz")
    notes = [line for line in trace.info.assumptions if "--angle-unit" in line]
    assert [assumed in line for line in notes] == ([True] if assumed else [])
    assert_poses(trace, "head", motion("head")[0], rotation)


@pytest.mark.parametrize(
    ("pattern", "values", "axes", "words"),
    [
        ("head_euler_{}", ATTITUDE, "openxr", "give --euler"),
        ("head_euler_{}", ATTITUDE / 50, "unity", "give --angle-unit"),
        ("head_rot_{}", poses("head")[:, 3:6], "unity", "lost its w"),
    ],
    ids=["no order", "no unit", "no w"],
)
def test_rotations_that_could_mean_two_things_are_ignored_aloud(pattern, values, axes, words, tmp_path):
    trace = read(tmp_path, with_angles(pattern, "xyz", values, axes), axes=axes)
    assert said(trace.info.warnings, "rotations are ignored", words)
    assert_motion(trace, "head", rotations=False)
