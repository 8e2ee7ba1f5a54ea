"""Units and axes: stated, inferred aloud, given, or refused."""

import numpy as np
import pytest

from recordings import (
    AXES,
    METRES,
    PERSON,
    TIMES,
    assert_motion,
    assert_poses,
    bvh,
    columns,
    in_file,
    log,
    motion,
    motive,
    named,
    read,
    said,
    table,
    trc,
    vicon,
)
from softsim import InputError

WORDS = {"m": "in metres", "cm": "in centimetres", "mm": "in millimetres", "in": "in inches"}
LEG = {"Thigh": [0.1, 0, 0], "Shin": [0, -0.45, 0], "Foot": [0, -0.42, 0], "Toe": [0, -0.05, -0.15]}
TRUNK = {"Spine": [0, 0.2, 0], "Chest": [0, 0.25, 0], "Neck": [0, 0.1, 0], "Head": [0, 0.1, 0]}
ARM = {"Collar": [0, 0.5, 0], "Arm": [0.2, 0, 0], "Elbow": [0.3, 0, 0], "RightHand": [0.25, 0, 0]}
HEAD, HAND = motion("head")[0], motion("left_hand")[0]
SWAY = HEAD - HEAD.mean(axis=0)


def skeleton(units="m", axes="openxr", limbs=(LEG, TRUNK, ARM)):
    """2.4 m from toe to hand."""
    scale = AXES[axes] / METRES.get(units, units)
    limbs = [{name: scale @ offset for name, offset in limb.items()} for limb in limbs]
    return bvh(limbs, in_file("hips", units=units, axes=axes)[0])


def positions(**trackers):
    content = {"time_s": TIMES}
    for name, values in trackers.items():
        content |= named(name + "_pos_{}", "xyz", values)
    return table(content)


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("units", [*METRES, 0.056444])
def test_given_units_and_axes_undo_the_files_own_without_remark(units, axes, tmp_path):
    trace = read(tmp_path, log(*PERSON, units=units, axes=axes), units=units, axes=axes)
    assert trace.info.assumptions + trace.info.warnings == ()
    for part in PERSON:
        assert_motion(trace, part)


@pytest.mark.parametrize(
    ("parts", "units"),
    [(PERSON, units) for units in METRES]
    + [([part], units) for part in ("head", "hips") for units in ("m", "cm", "mm")],
    ids=str,
)
@pytest.mark.parametrize("axes", [None, "z-up"])
def test_the_unit_is_inferred_aloud_from_a_persons_size(parts, units, axes, tmp_path):
    trace = read(tmp_path, log(*parts, units=units, axes=axes or "openxr"), axes=axes)
    assert said(trace.info.assumptions, WORDS[units], "--units")
    assert said(trace.info.assumptions, "+Y up", "--axes") == (axes is None)
    assert trace.info.warnings == ()
    assert_motion(trace, parts[0])


@pytest.mark.parametrize("axes", ["openxr", "z-up"])
@pytest.mark.parametrize("units", METRES)
def test_a_skeleton_shows_its_unit_and_which_way_is_up(units, axes, tmp_path):
    trace = read(tmp_path, skeleton(units, axes))
    assert said(trace.info.assumptions, WORDS[units], "--units")
    assert said(trace.info.assumptions, "+Z up" if axes == "z-up" else "+Y up", "--axes")
    np.testing.assert_allclose(trace.info.trackers["head"].first_m, motion("hips")[0][0] + [0, 0.65, 0])


@pytest.mark.parametrize("axes", ["openxr", "z-up"])
def test_a_set_of_markers_shows_which_way_is_up(axes, tmp_path):
    markers = {
        f"M{number}": SWAY + np.array([0.02 * number, 0.05 + 0.15 * number, 0.3]) for number in range(12)
    }
    trace = read(tmp_path, trc({name: 1000 * each @ AXES[axes].T for name, each in markers.items()}))
    assert trace.info.axes == axes
    assert_poses(trace, "M11", markers["M11"])


@pytest.mark.parametrize("units", ["m", "mm"])
def test_the_reach_of_the_hands_tells_the_unit_when_the_origin_is_at_the_head(units, tmp_path):
    content = positions(
        head=(HEAD - HEAD[0] + 0.01) / METRES[units], left_hand=(HAND - HEAD[0] + 0.01) / METRES[units]
    )
    assert_poses(read(tmp_path, content), "left_hand", HAND - HEAD[0] + 0.01)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (skeleton(0.056444), "skeleton is 42"),
        (skeleton(limbs=[LEG, TRUNK]), "too few joints"),
        (positions(head=60 * SWAY, left_hand=60 * SWAY + [0, -20, -15]), "could be cm or in"),
        (positions(head=SWAY, left_hand=SWAY + np.array([0, -4000, -3000])), "5000 units from the head"),
        (positions(head=100 * SWAY + [0, 500, 0]), "m up"),
        (positions(head=SWAY + np.array([0, 170, 0])), "m up"),
        (positions(wand=1000 * SWAY), "would move at"),
        (positions(wand=20 * SWAY + [0, 100, 0]), "m up"),
    ],
    ids=[
        "skeleton",
        "nine joints",
        "two units fit",
        "no unit fits",
        "no height fits",
        "too still",
        "fast",
        "high",
    ],
)
def test_an_unclear_unit_is_refused_with_the_cause_until_it_is_given(content, words, tmp_path):
    with pytest.raises(InputError, match=f"does not say its unit.*{words}.*Give units"):
        read(tmp_path, content)
    assert read(tmp_path, content, units="cm").info.units == "cm"


def test_a_slow_lone_body_is_taken_to_be_in_metres_aloud(tmp_path):
    trace = read(tmp_path, positions(wand=SWAY))
    assert said(trace.info.assumptions, "in metres", "--units")
    assert_poses(trace, "wand", SWAY)


@pytest.mark.parametrize(
    ("content", "units", "words"),
    [
        (log(*PERSON, units="cm"), "mm", "from the head"),
        (log(*PERSON, units="cm"), "m", "from the head"),
        (skeleton("cm"), "in", "toe to hand"),
        (positions(wand=1000 * SWAY), "m", "moves at"),
        (positions(wand=40 * SWAY), None, "moves at"),
    ],
    ids=[
        "short arms",
        "long arms",
        "a giant",
        "given and fast",
        "assumed and fast",
    ],
)
def test_an_unlikely_size_or_speed_gets_a_warning_whoever_chose_the_unit(content, units, words, tmp_path):
    info = read(tmp_path, content, units=units).info
    assert info.units == (units or "m")
    assert said(info.warnings, words, "check --units")


@pytest.mark.parametrize(
    "content",
    [
        motive([("Marker", "M1", 1000 * HEAD, None)], units="Millimeters"),
        vicon("Trajectories", {"M1": 1000 * HEAD @ AXES["z-up"].T}),
        trc({"M1": 1000 * HEAD}),
    ],
    ids=["motive", "vicon", "trc"],
)
def test_a_flag_may_repeat_a_stated_unit_and_may_not_contradict_it(content, tmp_path):
    assert_poses(read(tmp_path, content, units="mm"), "M1", HEAD)
    with pytest.raises(InputError, match="the file says mm, but units says cm"):
        read(tmp_path, content, units="cm")


def test_a_stated_unit_that_is_not_known_is_not_replaced_by_a_guess(tmp_path):
    content = trc({"M1": 10 * SWAY}, units="dm")
    assert_poses(read(tmp_path, content, units=0.1), "M1", SWAY)
    with pytest.raises(InputError, match=r"/take.*dm"):
        read(tmp_path, content)


def test_a_formats_usual_axes_can_be_overridden(tmp_path):
    assert_poses(read(tmp_path, vicon("Trajectories", {"M1": 1000 * HEAD}), axes="openxr"), "M1", HEAD)


@pytest.mark.parametrize("units", ["m", "cm"])
@pytest.mark.parametrize("axes", ["unreal", "z-up"])
def test_a_table_that_stands_along_z_is_refused_as_its_handedness_is_unknown(axes, units, tmp_path):
    with pytest.raises(InputError, match=r"stands along \+Z.*unreal.*z-up"):
        read(tmp_path, log(*PERSON, units=units, axes=axes))


@pytest.mark.parametrize(
    "reading",
    [{"units": "feet"}, {"units": 0}, {"units": -0.01}, {"units": "nan"}, {"axes": "maya"}],
    ids=str,
)
def test_unknown_units_and_axes_are_refused(reading, tmp_path):
    with pytest.raises(InputError, match=f"^{next(iter(reading))}"):
        read(tmp_path, log("head"), **reading)


@pytest.mark.parametrize(
    ("written", "given"), [("unity", None), ("openxr", "unity"), ("unreal", "z-up"), ("z-up", "unreal")]
)
@pytest.mark.parametrize("rotations", [True, False])
def test_hands_behind_the_head_suggest_the_other_handedness(written, given, rotations, tmp_path):
    info = read(tmp_path, log(*PERSON, axes=written, rotations=rotations), axes=given).info
    assert info.axes == (given or "openxr")
    assert said(info.warnings, "handedness looks wrong", f"try --axes {written}")


def test_one_hand_and_the_heads_gaze_are_enough_to_doubt_the_handedness(tmp_path):
    assert said(read(tmp_path, log("head", "left_hand", axes="unity")).info.warnings, "try --axes unity")


def hands(behind_m):
    return {
        name: HEAD + np.array([side, -0.5, behind_m])
        for name, side in (("left_hand", -0.25), ("right_hand", 0.25))
    }


@pytest.mark.parametrize(
    ("content", "warns"),
    [
        (positions(head=HEAD, **hands(0.06)), True),
        (positions(head=HEAD, **hands(0.04)), False),
        (positions(**{part: motion(part)[0] * [-1, 1, -1] for part in PERSON}), False),
        (log("head", axes="unity"), False),
        (
            table({"time_s": TIMES, **columns("head"), **named("lh_{}", "xyz", SWAY / 1000 + [0, 0.8, 0.9])}),
            False,
        ),
    ],
    ids=["6 cm behind", "4 cm behind", "facing +Z", "a head alone", "a parked controller"],
)
def test_handedness_is_doubted_only_on_evidence(content, warns, tmp_path):
    assert said(read(tmp_path, content).info.warnings, "handedness") == warns
