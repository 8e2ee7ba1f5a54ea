"""Spec 4: kinematics, units and axes, clean-up and resampling."""

import math

import pytest
from scipy.spatial.transform import Rotation

from oracle_fixtures import above, below, on_x
from softsim_oracle import frames, trace
from softsim_oracle.arithmetic import bits
from softsim_oracle.cleanup import clean, rebase, usable
from softsim_oracle.errors import BadInput
from softsim_oracle.events import tick_count
from softsim_oracle.frames import Joint, Sample
from softsim_oracle.geometry import IDENTITY, Quat, Vec3, rotate
from softsim_oracle.track import Track

NO_TURN: Quat = (0.0, 0.0, 0.0, 0.0)


def cleaned(times: list[float], samples: list[Sample | None]) -> Track:
    return clean(times, {"a": samples})["a"]


def test_a_position_channel_replaces_its_component_of_the_offset() -> None:
    assert frames.bvh_poses([(-1, (1, 2, 3), ["Yposition"])], [9]) == [((1, 9, 3), IDENTITY)]


@pytest.mark.parametrize(
    ("channels", "tip"), [(["Zrotation", "Xrotation"], (10, 0, 1)), (["Xrotation", "Zrotation"], (9, 0, 0))]
)
def test_rotation_channels_compose_in_the_order_listed(channels: list[str], tip: Vec3) -> None:
    joints: list[Joint] = [(-1, (10, 0, 0), channels), (0, (0, 1, 0), [])]
    assert frames.bvh_poses(joints, [90, 90])[1][0] == pytest.approx(tip)


def test_a_joint_turns_within_its_parents_frame() -> None:
    joints: list[Joint] = [(-1, (0, 0, 0), ["Zrotation"]), (0, (2, 0, 0), ["Xrotation"]), (1, (0, 1, 0), [])]
    assert frames.bvh_poses(joints, [90, 90])[2][0] == pytest.approx((0, 2, 1))


@pytest.mark.parametrize("order", ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"])
@pytest.mark.parametrize(("unit", "angles"), [("deg", [31, -112, 200]), ("rad", [0.4, 2.9, -1.3])])
def test_euler_angles_are_scipys_intrinsic_ones(order: str, unit: str, angles: list[float]) -> None:
    expected = Rotation.from_euler(order.upper(), angles, degrees=unit == "deg").as_quat()
    assert frames.euler(order, angles, unit) == pytest.approx(expected, rel=0, abs=1e-15)


@pytest.mark.parametrize(("unit", "angles"), [("deg", [31, -112, 200]), ("rad", [0.4, 2.9, -1.3])])
def test_a_rotator_is_zyx_with_the_angles_about_y_and_x_negated(unit: str, angles: list[float]) -> None:
    z, y, x = angles
    assert frames.euler("rotator", angles, unit) == frames.euler("zyx", [z, -y, -x], unit)


@pytest.mark.parametrize(
    ("angles", "before", "after"),
    [
        ([90, 0, 0], (1, 0, 0), (0, 1, 0)),
        ([0, 90, 0], (1, 0, 0), (0, 0, 1)),
        ([0, 0, 90], (0, 1, 0), (0, 0, -1)),
    ],
    ids=["yaw turns right", "pitch looks up", "roll lowers the right side"],
)
def test_a_rotator_turns_unreals_axes(angles: list[float], before: Vec3, after: Vec3) -> None:
    """There x is forward, y is right and z is up."""
    assert rotate(frames.euler("rotator", angles, "deg"), before) == pytest.approx(after)


def test_a_bvh_frame_must_match_its_channels() -> None:
    with pytest.raises(BadInput, match="2 values"):
        frames.bvh_poses([(-1, (0, 0, 0), ["Xposition"])], [1, 2])
    with pytest.raises(BadInput, match="Wrotation"):
        frames.bvh_poses([(-1, (0, 0, 0), ["Wrotation"])], [1])


def test_times_are_products_and_quotients_rounded_once() -> None:
    assert frames.bvh_times(11, 0.1)[10] == 1.0
    assert [frames.seconds(9, unit) for unit in ("s", "ms", "us", "ns", "ticks")] == [
        9,
        0.009,
        9e-6,
        9e-9,
        9e-7,
    ]


def test_minutes_are_divided_by_a_sixtieth_and_not_multiplied_by_60() -> None:
    assert frames.seconds(9, "min") == 540
    assert frames.seconds(0.03, "min") == 1.8 != 0.03 * 60


@pytest.mark.parametrize(
    ("units", "metres"),
    [("m", 35), ("cm", 35 * 0.01), ("mm", 35 * 0.001), ("in", 35 * 0.0254), (0.3, 35 * 0.3)],
)
def test_positions_are_multiplied_into_metres(units: str | float, metres: float) -> None:
    assert frames.convert(on_x(35), units, "openxr") == on_x(metres)


@pytest.mark.parametrize(
    ("axes", "position"),
    [("openxr", (1, 2, 3)), ("unity", (1, 2, -3)), ("unreal", (2, 3, -1)), ("z-up", (1, 3, -2))],
)
def test_a_change_of_axes_turns_rotations_with_positions(axes: str, position: Vec3) -> None:
    q, v = (0.1, 0.7, -0.5, 0.5), (1.0, 2.0, 3.0)
    new_v, new_q = frames.convert((v, q), "m", axes)
    assert new_v == position
    assert new_q is not None
    assert rotate(new_q, new_v) == pytest.approx(frames.convert((rotate(q, v), None), "m", axes)[0])


@pytest.mark.parametrize(
    ("times", "fault"),
    [
        ([], "no frames"),
        ([0], "one frame"),
        ([3, 3], "never rises"),
        ([0, 2, 1], "falls at frame 2"),
        ([0, math.nan], "not finite"),
        ([-1e308, 1e308], "too long"),
    ],
)
def test_times_must_be_finite_and_never_fall(times: list[float], fault: str) -> None:
    with pytest.raises(BadInput, match=fault):
        rebase(times)


def test_missing_samples_and_zero_frames_are_dropped() -> None:
    samples = [on_x(1, IDENTITY), None, on_x(3, (0, 0, 0, 9e-7)), on_x(4, (0, 0, 0, 1.1e-6))]
    assert cleaned([0, 1, 2, 3], samples) == Track([0, 3], [(1, 0, 0), (4, 0, 0)], [IDENTITY] * 2)


def test_a_tracker_with_only_zero_quaternions_keeps_all_its_positions() -> None:
    assert usable([0, 1], [on_x(0, NO_TURN), on_x(2, NO_TURN)]) == Track([0, 1], [(0, 0, 0), (2, 0, 0)], None)


def test_a_tracker_that_is_all_zeros_or_all_missing_is_dropped() -> None:
    samples = {
        "zeros": [on_x(0.0, NO_TURN), on_x(-0.0, NO_TURN)],
        "gone": [None, None],
        "still": [on_x(0)] * 2,
    }
    assert list(trace.resample([0, 1], samples, 1)) == ["still"]  # type: ignore[arg-type]


def xs_kept(times: list[float], xs: list[float]) -> list[float]:
    track = usable(times, [on_x(x) for x in xs])
    assert track is not None
    return [position[0] for position in track.positions]


@pytest.mark.parametrize(
    ("r", "dt", "dropped"),
    [
        (0.2, 2**-7, False),
        (above(0.2), 2**-7, True),
        (100, 2**-7, False),
        (below(100), 2**-7, True),
        (1.5, 0.125, False),
        (above(1.5), 0.125, True),
        (-1.6, 0.125, True),
    ],
)
def test_each_neighbour_of_a_dropped_spell_is_far_but_not_too_far_and_too_fast(
    r: float, dt: float, dropped: bool
) -> None:
    """On either side, alone or with a neighbour on the other side that qualifies. dt is from the near end."""
    for times, xs in [
        ([0, dt, dt + 0.125], [r, 0, 0]),
        ([0, 0.125, 0.125 + dt], [0, 0, r]),
        ([0, dt, dt + 0.125, dt + 0.25], [r, 0, 0, 9]),
        ([0, 0.125, 0.25, 0.25 + dt], [9, 0, 0, r]),
    ]:
        assert xs_kept(times, xs) == ([x for x in xs if x] if dropped else xs)


@pytest.mark.parametrize(("last", "kept"), [(0.25, [9]), (above(0.25), [0, 0, 0, 9])])
def test_a_dropped_spell_lasts_at_most_a_quarter_of_a_second(last: float, kept: list[float]) -> None:
    assert xs_kept([0, 0.125, last, 0.3], [0, 0, 0, 9]) == kept


def test_a_spell_with_no_neighbour_stays_and_each_spell_is_judged_alone() -> None:
    assert xs_kept([0, 0.01], [0, 0]) == [0, 0]
    assert xs_kept([0, 0.01, 0.02, 0.03, 1, 1.01, 1.02], [0, 1, 0, 2, 0, 3, 0]) == [1, 2, 0, 3]


def test_a_neighbours_distance_takes_all_three_axes() -> None:
    track = usable([0, 0.001], [on_x(0), ((0.12, -0.12, 0.12), None)])
    assert track is not None
    assert track.times == [0.001]


@pytest.mark.parametrize(
    ("sample", "dropped"),
    [
        (((-0.0, 0, -0.0), (-0.0, 0, 0, -3)), True),
        (((5e-324, 0, 0), IDENTITY), False),
        (((0, 5e-324, 0), IDENTITY), False),
        (((0, 0, 5e-324), IDENTITY), False),
        (on_x(0, (5e-324, 0, 0, 1)), False),
        (on_x(0, (0, 5e-324, 0, 1)), False),
        (on_x(0, (0, 0, 5e-324, 1)), False),
    ],
)
def test_a_spell_is_exactly_at_the_origin_and_unturned(sample: Sample, dropped: bool) -> None:
    track = usable([0, 0.01, 0.02], [on_x(1, IDENTITY), sample, on_x(1, IDENTITY)])
    assert track is not None
    assert (0.01 not in track.times) == dropped


@pytest.mark.parametrize(("name", "xs"), [("root", [9, 0, 27]), ("Root", [9, 27]), ("hand", [9, 27])])
def test_only_the_root_keeps_its_spells(name: str, xs: list[float]) -> None:
    """The sample after the spell is elsewhere, or the spell would be a spike."""
    track = clean([0, 0.125, 0.25], {name: [on_x(9), on_x(0), on_x(27)]})[name]
    assert [position[0] for position in track.positions] == xs


def test_spells_come_after_zero_frames_and_before_repeated_time_stamps() -> None:
    here, origin = on_x(1, IDENTITY), on_x(0, IDENTITY)
    bridged = usable([0, 0.01, 0.02, 0.03, 0.04], [here, origin, on_x(0.1, NO_TURN), None, here])
    positions_only = usable([0, 0.01], [on_x(1, NO_TURN), on_x(0, (1e-9, 0, 0, 0))])
    assert bridged == Track([0, 0.04], [(1, 0, 0)] * 2, [IDENTITY] * 2)
    assert positions_only == Track([0], [(1, 0, 0)], None)
    assert xs_kept([0, 0, 0.01], [1, 0, 2]) == [1, 2]


def test_a_length_of_1e150_is_the_greatest() -> None:
    assert cleaned([0], [on_x(1e150, (0, 0, 0, 1e150))]) == Track([0], [(1e150, 0, 0)], [IDENTITY])
    for bad in on_x(above(1e150)), ((8e149, 8e149, 0), None), on_x(0, (0, 0, 0, above(1e150))):
        with pytest.raises(BadInput, match="longer than 1e150"):
            usable([0], [bad])


def test_of_a_repeated_time_stamp_the_last_tracked_sample_is_kept() -> None:
    samples = [on_x(1, IDENTITY), on_x(2, IDENTITY), on_x(3, NO_TURN), on_x(4, IDENTITY), on_x(5, IDENTITY)]
    assert usable([0, 0, 0, 1, 1], samples) == Track([0, 1], [(2, 0, 0), (5, 0, 0)], [IDENTITY] * 2)


def test_quaternions_are_normalised_and_follow_the_sign_of_the_mended_one_before() -> None:
    track = cleaned(
        [0, 1, 2, 3], [on_x(0, q) for q in [(0, 0, 0, 2), (0, 3, 0, -4), (0, 0, 0, -1), (-1, 0, 0, 0)]]
    )
    assert track.rotations == [IDENTITY, (0, -0.6, 0, 0.8), IDENTITY, (-1, 0, 0, 0)]


@pytest.mark.parametrize(
    "bad", [on_x(math.inf, IDENTITY), on_x(0, (math.nan, 0, 0, 1)), on_x(0, (1e200, 0, 0, 1)), on_x(0)]
)
def test_a_sample_that_the_spec_cannot_mend_is_rejected(bad: Sample) -> None:
    with pytest.raises(BadInput):
        usable([0, 1], [on_x(0, IDENTITY), bad])


def test_the_tick_count_allows_a_thousandth_of_a_tick() -> None:
    assert [tick_count(duration, 60) for duration in (0.033333, 0.0333, 1.01)] == [2, 1, 60]
    with pytest.raises(BadInput, match="less than one tick"):
        tick_count(0.01, 60)


def test_resampling_holds_the_ends_and_bridges_gaps() -> None:
    poses = trace.resample([10, 11, 12, 13, 14], {"a": [None, on_x(4), None, on_x(8), None]}, 2)["a"]
    assert poses == [((x, 0, 0), IDENTITY) for x in (4, 4, 4, 5, 6, 7, 8, 8, 8)]


def test_a_row_on_a_sample_holds_its_very_bits() -> None:
    poses = trace.resample([0, 1, 2], {"a": [on_x(1), on_x(-0.0), on_x(1)]}, 1)["a"]
    assert bits(poses[1][0][0]) == bits(-0.0)


def test_rotations_take_the_short_way_between_samples() -> None:
    end = (0.0, -math.sin(1), 0.0, -math.cos(1))
    poses = trace.resample([0, 1], {"a": [on_x(0, IDENTITY), on_x(0, end)]}, 4)["a"]
    assert poses[1][1] == pytest.approx((0, math.sin(0.25), 0, math.cos(0.25)), rel=0, abs=1e-15)
