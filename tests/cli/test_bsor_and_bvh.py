"""The two formats with a fixed layout, on files that the tests write."""

import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import softsim
from recordings import saved
from softsim_oracle import trace as oracle_trace
from support import refusal, report, same_bits

POSE = [0.25, 1.5, 0.5, 0.5, -0.5, 0.5, 0.5]


def bsor(frames, *, player="someone", length=lambda text: len(text.encode())):
    def strings(*texts):
        return b"".join(struct.pack("<i", length(text)) + text.encode() for text in texts)

    header = strings("0.9", "1.3", "0", "7", player, "steam", "OpenVR", "hmd", "", "hash", player, "", "Easy")
    header += (
        struct.pack("<i", 1000)
        + strings("Standard", "Stage", "")
        + struct.pack("<f?4f", 18, False, 1.7, 0, 0, 0)
    )
    body = b"".join(struct.pack("<fi21f", time, 90, *poses) for time, poses in frames)
    return b"\x69\x3d\x2d\x44\x01\x00" + header + b"\x01" + struct.pack("<i", len(frames)) + body


FRAMES = [(0, [0] * 21), (0, POSE * 3), (0.5, POSE * 3)]

BVH = """HIERARCHY
ROOT root
{
  OFFSET 0 90 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
  JOINT upper back
  {
    OFFSET 1 30 2
    CHANNELS 3 Yrotation Xrotation Zrotation
    JOINT mixamorig:Head {
      OFFSET 3 20 4
      CHANNELS 4 Yposition Zrotation Xrotation Yrotation
      End Site
      {
        OFFSET 0 10 0
      }
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
5 95 -7 10 20 30 40 -50 60 25 170 80 -90
6 96 -8 11 21 31 41 -51 61 26 171 81 -91
"""


def test_bsor_is_mirrored_out_of_unitys_axes_and_its_zero_frame_dropped(tmp_path):
    run = softsim.run("body", saved(tmp_path, bsor(FRAMES)))
    assert run["input/position_m"][0, 0].tolist() == [0.25, 1.5, -0.5]
    assert run["input/rotation"][0, 0].tolist() == [-0.5, 0.5, 0.5, 0.5]
    assert "zero frames dropped: head 1" in run.warnings


def test_bsor_string_lengths_counted_in_characters_are_survived(tmp_path):
    content = bsor(FRAMES, player="プレイヤー one", length=len)
    assert report("trace", "info", saved(tmp_path, content))["frames"] == 3


def test_bsor_cut_at_any_byte_is_refused(tmp_path):
    whole = bsor(FRAMES)
    for size in range(4, len(whole)):
        with pytest.raises(softsim.InputError, match="truncated"):
            softsim.run("body", saved(tmp_path, whole[:size]))


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (bsor([*FRAMES, (1, POSE * 2 + [np.nan] * 7)]), [], "frame 3: right_hand is NaN"),
        (bsor([*FRAMES, (0.25, POSE * 3)]), [], "frame 3: time runs backwards"),
        (bsor([])[:-4] + b"\xff\xff\xff\xff", [], "declares 4294967295 frames and holds 0"),
        (bsor(FRAMES).replace(b"\x44\x01", b"\x44\x02", 1), [], "version 2"),
        (bsor(FRAMES), ["--axes", "openxr"], "the file says unity"),
        (BVH, [], "too few joints to be a person's. Give --units"),
        (BVH.replace("Frames: 2", "Frames: 3"), [], "declares 3 frames and holds 2"),
        (BVH + 3 * BVH.splitlines(keepends=True)[-1], [], "line 27: the file goes on"),
        (BVH[:-9], [], "line 24: the file is truncated"),
        (BVH[:200], [], "truncated"),
        (BVH.replace(" -90", ""), [], "line 23: the frame has 12 of its 13 values"),
        (BVH.replace("170", "nan"), [], 'line 23: "nan" is not a finite number'),
        (BVH.replace("170", "1e12"), [], "line 23: an angle is too large"),
        (BVH.replace("Yposition Zrot", "Yscale Zrot"), [], 'line 12: "Yscale" is not a channel'),
        (BVH.replace("Time: 0.5", "Time: 0"), [], "frame time"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_file_is_refused_with_its_place(content, flags, words, tmp_path):
    assert words in refusal("trace", "info", saved(tmp_path, content), *flags)


def test_bvh_kinematics_agree_with_scipy_and_with_the_oracle(tmp_path):
    run = softsim.run("body", saved(tmp_path, BVH), units="cm", follow="head")
    position, rotation = run["input/position_m"][0, 0], run["input/rotation"][0, 0]

    root = Rotation.from_euler("ZYX", [10, 20, 30], degrees=True)
    back = root * Rotation.from_euler("YXZ", [40, -50, 60], degrees=True)
    head = back * Rotation.from_euler("ZXY", [170, 80, -90], degrees=True)
    # The head's Yposition of 25 replaces the 20 of its offset.
    assert position == pytest.approx(
        (np.array([5, 95, -7]) + root.apply([1, 30, 2]) + back.apply([3, 25, 4])) / 100
    )
    assert (Rotation.from_quat(rotation.copy()) * head.inv()).magnitude() < 1e-14

    channels = [line.split()[2:] for line in BVH.splitlines() if "CHANNELS" in line]
    joints = list(
        zip([-1, 0, 1], [(0.0, 90.0, 0.0), (1.0, 30.0, 2.0), (3.0, 20.0, 4.0)], channels, strict=True)
    )
    rows = [list(map(float, line.split())) for line in BVH.splitlines()[-2:]]
    samples = [oracle_trace.convert(oracle_trace.bvh_poses(joints, row)[2], "cm", "openxr") for row in rows]
    expected = oracle_trace.resample([0.0, 0.5], {"head": samples}, 60.0)["head"]
    assert same_bits(run["input/position_m"][:, 0], [pose[0] for pose in expected])
    assert same_bits(run["input/rotation"][:, 0], [pose[1] for pose in expected])


def test_a_frame_more_than_is_declared_is_read_with_a_warning(tmp_path):
    info = softsim.trace.info(saved(tmp_path, BVH.replace("Frames: 2", "Frames: 1")), units="cm")
    assert (info.frames, info.warnings[0]) == (2, "it declares 1 frame and holds 2, which are all read")


@pytest.mark.parametrize(("height", "words"), [(0, "added to the offsets"), (4, "0.056444")])
def test_a_skeleton_that_cannot_be_a_persons_is_refused_with_the_likely_cause(height, words, tmp_path):
    joints = "ROOT a { OFFSET 0 0 0 " + "JOINT b { OFFSET 0 4 0 CHANNELS 1 Yposition\n" * 10 + "}" * 11
    content = f"HIERARCHY\n{joints}\nMOTION\nFrames: 2\nFrame Time: 0.1\n" + (f"{height} " * 10 + "\n") * 2
    assert words in refusal("trace", "info", saved(tmp_path, content))


def test_a_skeletons_top_joint_is_its_hips(tmp_path):
    trackers = report("trace", "info", saved(tmp_path, BVH), "--units", "cm")["trackers"]
    assert list(trackers) == ["hips", "upper back", "head"]


def test_bvh_as_other_tools_save_it_reads_the_same(tmp_path):
    clean = report("trace", "info", saved(tmp_path, BVH), "--units", "cm")
    other = "\n" + BVH.replace("Frames: ", "FRAMES:").replace("0.5", "0,5").replace("  ", "\t").replace(
        "\n", " \r\n"
    )
    assert report("trace", "info", saved(tmp_path, other.encode("utf-16")), "--units", "cm") == clean
