"""What Motive, Vicon, OpenSim and robots' loggers export, and the formats that need converting."""

import struct

import numpy as np
import pytest

from recordings import (
    TIMES,
    angles,
    assert_motion,
    assert_poses,
    in_file,
    lines,
    motion,
    motive,
    poses,
    read,
    said,
    trc,
    vicon,
)
from softsim import InputError

UNITS = {"m": "Meters", "cm": "Centimeters", "mm": "Millimeters"}
VICON = {"units": "mm", "axes": "z-up"}


def assets(kind="Rigid Body", times=TIMES, units="m"):
    body, marker = poses("head", times, units=units), poses("left_hand", times, units=units)
    return [(kind, "Wand", body[:, :3], body[:, 3:]), ("Marker", "Unlabeled 7", marker[:, :3], None)]


def markers(times=TIMES, **space):
    return {"Ann:C7": in_file("head", times, **space)[0], "Ann:LFIN": in_file("left_hand", times, **space)[0]}


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("version", ["1.21", "1.23"])
def test_motives_bodies_and_markers_are_read_in_the_unit_that_it_states(version, units, tmp_path):
    trace = read(tmp_path, motive(assets(units=units), version=version, units=UNITS[units]))
    assert (trace.info.format, trace.info.units, trace.info.warnings) == ("motive", units, ())
    assert list(trace.info.trackers) == ["Wand", "Unlabeled 7"]
    assert_motion(trace, "head", "Wand")
    assert_motion(trace, "left_hand", "Unlabeled 7", rotations=False)


@pytest.mark.parametrize("order", ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"])
def test_motives_euler_angles_are_taken_outermost_first(order, tmp_path):
    position, rotation = motion("head")
    content = motive([("Rigid Body", "Wand", position, angles(rotation, order))], rotation=order.upper())
    assert_motion(read(tmp_path, content), "head", "Wand")


def test_only_motives_bones_are_refused_in_local_coordinates(tmp_path):
    with pytest.raises(InputError, match=r"relative to their parents.*global"):
        read(tmp_path, motive(assets("Bone"), space="Local"))
    assert_motion(read(tmp_path, motive(assets("Bone"))), "head", "Wand")
    assert_motion(read(tmp_path, motive(assets(), space="Local")), "head", "Wand")


def marker_export(form, values, **options):
    """Of markers in metres, with +Y up."""
    if form == "motive":
        return motive([("Marker", name, each, None) for name, each in values.items()], **options)
    if form == "trc":
        return trc(values, units="m", **options)
    return vicon(
        "Trajectories", {name: 1000 * each[:, [0, 2, 1]] * [1, -1, 1] for name, each in values.items()}
    )


@pytest.mark.parametrize("form", ["motive", "vicon", "trc"])
@pytest.mark.parametrize(("hidden", "seen"), [("Ann:C7", "Ann:LFIN"), ("Ann:LFIN", "Ann:C7")])
def test_a_hidden_marker_is_bridged_and_its_neighbour_is_untouched(form, hidden, seen, tmp_path):
    values, expected = markers(), markers()
    values[hidden][40:44] = np.nan
    expected[hidden][39:45] = np.linspace(expected[hidden][39], expected[hidden][44], 6)
    trace = read(tmp_path, marker_export(form, values))
    assert [trace.info.trackers[name].mended["missing_samples"] for name in (hidden, seen)] == [4, 0]
    for name, position in expected.items():
        assert_poses(trace, name, position)


@pytest.mark.parametrize("form", ["motive", "trc"])
def test_times_rounded_to_a_millisecond_give_way_to_the_stated_rate(form, tmp_path):
    times = np.arange(361) / 360
    trace = read(tmp_path, marker_export(form, markers(times), rate_hz=360, times=times.round(3)))
    assert trace.info.median_rate_hz == pytest.approx(360)
    assert_motion(trace, "head", "Ann:C7", times=times, rate_hz=360, rotations=False)


@pytest.mark.parametrize("form", ["motive", "trc"])
def test_times_that_disagree_with_the_stated_rate_are_kept(form, tmp_path):
    trace = read(tmp_path, marker_export(form, markers(), rate_hz=100, times=TIMES))
    assert_motion(trace, "head", "Ann:C7", rotations=False)


SAVED = {
    "crlf and a mark": lambda text, _: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text, _: text.encode("utf-16"),
    "semicolons and decimal commas": lambda text, between: text.replace(between, ";").replace(".", ","),
    "padded by a spreadsheet": lambda text, between: lines(
        [(line.split(between) + [""] * 30)[:30] for line in text.splitlines()], between
    ),
    "a title": lambda text, _: "Session 4\n" + text,
    "cut-off last line": lambda text, between: text.rstrip() + f"\n222{between}2",
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("form", ["motive", "vicon", "trc"])
def test_an_export_as_people_save_it_reads_the_same(form, how, tmp_path):
    trace = read(tmp_path, SAVED[how](marker_export(form, markers()), "\t" if form == "trc" else ","))
    assert trace.info.format == form
    assert said(trace.info.warnings, "cut off") == (how == "cut-off last line")
    assert_motion(trace, "left_hand", "Ann:LFIN", rotations=False)


@pytest.mark.parametrize("form", ["motive", "trc"])
def test_an_export_with_fewer_frames_than_it_declares_says_so(form, tmp_path):
    content = "".join(marker_export(form, markers()).splitlines(keepends=True)[:-21])
    assert said(read(tmp_path, content).info.warnings, "declares 121 frames and holds 100")


FORCES = vicon("Devices", {"Plate 1 - CoP": np.ones((50, 3))}, rate_hz=1000)
OUTPUTS = vicon("Model Outputs", {"Ann:LHipAngles": np.ones((121, 3))}, units=("deg",) * 3)
OBJECTS = vicon("Objects", {"Wand:Wand": np.ones((121, 3))}, ("TX", "TY", "TZ"))


@pytest.mark.parametrize(
    ("before", "after"),
    [("", ""), (FORCES, ""), (FORCES + OUTPUTS, ""), ("", FORCES), (OBJECTS, "")],
    ids=["alone", "devices first", "devices and outputs first", "devices last", "objects first"],
)
def test_vicons_trajectories_are_found_among_its_sections_and_stood_upright(before, after, tmp_path):
    trace = read(tmp_path, before + vicon("Trajectories", markers(**VICON)) + after)
    assert (trace.info.format, trace.info.units, trace.info.axes) == ("vicon", "mm", "z-up")
    assert list(trace.info.trackers) == ["Ann:C7", "Ann:LFIN"]
    assert_motion(trace, "left_hand", "Ann:LFIN", rotations=False)


@pytest.mark.parametrize("title", ["Objects", "Segments"])
def test_vicons_quaternions_are_used(title, tmp_path):
    values = np.roll(poses("head", **VICON), 4, axis=1)
    axes, units = ("RX", "RY", "RZ", "RW", "TX", "TY", "TZ"), ("",) * 4 + ("mm",) * 3
    trace = read(tmp_path, FORCES + vicon(title, {"Global Angle Wand:Tip": values}, axes, units))
    assert_motion(trace, "head", "Wand:Tip")


@pytest.mark.parametrize("unit", ["deg", "rad"])
def test_vicons_three_angles_are_used_only_when_their_order_is_given(unit, tmp_path):
    position, rotation = in_file("head", **VICON)
    values = np.c_[angles(rotation, "xyz", unit == "deg"), position]
    axes, units = ("RX", "RY", "RZ", "TX", "TY", "TZ"), (unit,) * 3 + ("mm",) * 3
    content = vicon("Objects", {"Wand:Tip": values}, axes, units)
    assert_motion(read(tmp_path, content, euler="xyz"), "head", "Wand:Tip")
    unsure = read(tmp_path, content)
    assert said(unsure.info.warnings, "rotations are ignored", "--euler")
    assert_motion(unsure, "head", "Wand:Tip", rotations=False)


def test_an_older_vicon_export_has_fields_and_no_units(tmp_path):
    rows = np.column_stack([1 + np.arange(len(TIMES)), *markers(**VICON).values()])
    heading = "TRAJECTORIES\n60.000000,Hz\n,Ann:C7,,,Ann:LFIN,,,\nField #,X,Y,Z,X,Y,Z\n"
    trace = read(tmp_path, heading + lines(rows) + "\nANALOG\n1000,Hz\nSample #,Fx\n1,0.5\n")
    assert said(trace.info.assumptions, "millimetres")
    assert_motion(trace, "head", "Ann:C7", rotations=False)
    assert_motion(trace, "left_hand", "Ann:LFIN", rotations=False)


def test_motives_labels_may_stand_in_its_first_column(tmp_path):
    content = motive(assets())
    for label in "Type", "Name", "ID":
        content = content.replace(f"\n,{label},", f"\n{label},,")
    assert "\nType,," in content
    assert_motion(read(tmp_path, content), "head", "Wand")


def test_a_vicon_export_of_forces_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="no trajectories"):
        read(tmp_path, FORCES)


@pytest.mark.parametrize("units", UNITS)
def test_trc_markers_are_read_in_the_unit_that_it_states(units, tmp_path):
    trace = read(tmp_path, trc(markers(units=units), units=units))
    assert (trace.info.format, trace.info.units, trace.info.warnings) == ("trc", units, ())
    assert_motion(trace, "left_hand", "Ann:LFIN", rotations=False)


@pytest.mark.parametrize(
    "header", ["", "# ground truth\n# timestamp tx ty tz qx qy qz qw\n"], ids=["bare", "named"]
)
def test_tum_has_w_last_and_keeps_its_own_axes(header, tmp_path):
    trace = read(tmp_path, header + lines(np.c_[1305031098.5 + TIMES, poses("head")], " "))
    assert (trace.info.format, list(trace.info.trackers)) == ("tum", ["root"])
    assert_motion(trace, "head", "root", within=1e-6)


EUROC = ["#timestamp", *(f" p_RS_R_{axis} [m]" for axis in "xyz"), *(f"q_RS_{axis} []" for axis in "wxyz")]
EUROC += [f"{name}_{axis} [m s^-1]" for name in ("v_RS_R", "b_w_RS_S", "b_a_RS_S") for axis in "xyz"]


@pytest.mark.parametrize("width", [8, 17])
@pytest.mark.parametrize("header", [[], [EUROC]], ids=["bare", "named"])
def test_euroc_has_nanoseconds_w_first_and_z_up(header, width, tmp_path):
    rows = [
        [1403636580838555649 + round(time * 1e9), *pose, *[0.01] * 9]
        for time, pose in zip(TIMES, poses("head", order="wxyz", axes="z-up"), strict=True)
    ]
    trace = read(tmp_path, lines([row[:width] for row in header + rows]))
    assert (trace.info.format, trace.info.axes) == ("euroc", "z-up")
    assert_motion(trace, "head", "root", within=2e-9)


def bson(name, text):
    body = b"\x02" + name + b"\0" + struct.pack("<i", len(text) + 1) + text + b"\0\0"
    return struct.pack("<i", 4 + len(body)) + body


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (bson(b"$schema", b"xror.json"), r"XROR.*BSOR.*xror package"),
        (bson(b"$schema", b"xror.json")[:-4], r"XROR.*BSOR"),
        (b"\x02\x50".ljust(512, b"\0") + b"\x01\x50\x01\x54".ljust(512, b"\0"), r"C3D.*TRC or CSV"),
        (b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400), r"FBX.*BVH or glTF.*Blender"),
        ("; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n}\n", r"FBX.*BVH or glTF.*Blender"),
    ],
    ids=["xror", "xror cut short", "c3d", "binary fbx", "text fbx"],
)
def test_a_format_that_is_not_read_is_named_with_how_to_convert_it(content, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)
