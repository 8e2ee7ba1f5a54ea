"""Spec 12.1 to 12.4 and 12.6: a matched point's motion, against closed forms and against SciPy."""

import math
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from oracle_fixtures import Json, at, kick, matched, scene
from oracle_motion import along_x, integrate, push, run, states, still, sway, turn
from softsim_oracle.arithmetic import bits
from softsim_oracle.errors import Refused
from softsim_oracle.response import advance, make_branch, response, switch

OMEGA = 2 * math.pi * 3  # Of `matched()`.
TIMES = [tick / 60 for tick in range(21)]
UNEVEN_TIMES = [0, 1 / 60, 0.02, 0.07, 0.071, 0.1, 0.16, 0.17, 0.22, 0.25, 0.31]
KICK = [0.3, -0.5, 0.2]
LOADED: Json = {
    "air_drag_per_s": [1, 4, 4, 0.5],
    "gravity_m_s2": [0.5, -9.8, 0],
    "offset_m": [0.1, -0.2, 0.3],
}
ONE_SIDED: Json = LOADED | {"frequency_hz": [2, 5, 5, 9], "zeta": [0, 0.3, 0.3, 2]}
TWO_SIDED: Json = LOADED | {"frequency_hz": [2, 3, 8, 9], "zeta": [0, 0.1, 0.3, 2]}


def error(bob: Json, times: list[float] = TIMES, **motion: float) -> float:
    """The greatest difference from SciPy, in metres or in metres a second."""
    poses = sway(times, **motion)
    document = scene(points=[bob], kicks=[push(1, KICK)])
    rows, _ = run(document, poses, times=None if times is TIMES else times)
    return float(np.abs(states(rows) - integrate(bob, poses, times, KICK)).max())


@pytest.mark.parametrize("zeta", [0, 0.05, 1 - 1e-9, 1, 1 + 1e-9, 30])
@pytest.mark.parametrize("t", [1e-6, 1 / 60, 0.9])
def test_the_response_is_a_column_of_the_matrix_exponential(zeta: float, t: float) -> None:
    k, c = OMEGA * OMEGA, 2 * zeta * OMEGA
    with mpmath.workdps(50):
        system = mpmath.zeros(5)  # Of the velocity, the offset and its three integrals.
        system[0, 0], system[0, 1] = -c, -k
        for row in range(1, 5):
            system[row, row - 1] = 1
        exact = [float(value) for value in mpmath.expm(system * t)[1:, 0]]
    found = response(k, c, t)
    assert found[0] == pytest.approx(exact[0], rel=0, abs=1e-15 * t)  # It may have decayed to nothing.
    assert_allclose(found[1:], exact[1:], rtol=1e-13)


@pytest.mark.parametrize(
    ("zeta", "offset"),
    [
        (0, lambda a: math.sin(a)),
        (0.6, lambda a: math.exp(-0.6 * a) * math.sin(0.8 * a) / 0.8),
        (1, lambda a: a * math.exp(-a)),
        (1.25, lambda a: (math.exp(-0.5 * a) - math.exp(-2 * a)) / 1.5),
    ],
    ids=["undamped", "underdamped", "critical", "overdamped"],
)
@pytest.mark.parametrize("rate_hz", [2, 60, 240])
def test_a_kicked_point_follows_the_closed_form_at_any_rate(
    zeta: float, offset: Callable[[float], float], rate_hz: int
) -> None:
    document = scene(rate_hz=rate_hz, points=[matched(zeta=zeta, rest_m=0)], kicks=[push(1, KICK)])
    rows, _ = run(document, still(rate_hz))
    exact = np.outer([offset(OMEGA * row.time_s) / OMEGA for row in rows], KICK)
    assert_allclose(states(rows)[:, :3], exact, rtol=0, atol=1e-15)


@pytest.mark.parametrize("frequency_hz", [3, 9876.5])
def test_an_undamped_point_keeps_its_energy(frequency_hz: float) -> None:
    document = scene(points=[matched(frequency_hz=frequency_hz, zeta=0)], kicks=[push(1, [1, 0, 0])])
    x, _, _, u, _, _ = states(run(document, still(1000))[0])[-1]
    assert math.hypot(2 * math.pi * frequency_hz * x, u) == pytest.approx(1, rel=0, abs=5e-13)


def test_a_point_lags_a_steady_acceleration_and_a_steady_wind() -> None:
    poses = [at((0.5 * 4 * t * t, 0, 2 * t)) for t in np.arange(181) / 60]
    rows, _ = run(scene(points=[matched(zeta=1, air_drag_per_s=[0, 0, 0, 5])]), poses)
    assert_allclose(states(rows)[-1] * OMEGA**2, [-4, 0, -5 * 2, 0, 0, 0], atol=1e-8)


@pytest.mark.parametrize("substeps", [{}, {"substeps": 5}], ids=["whole", "divided"])
@pytest.mark.parametrize("times", [TIMES, UNEVEN_TIMES], ids=["fixed", "variable"])
def test_a_driven_point_in_tilted_axes_agrees_with_scipy(substeps: Json, times: list[float]) -> None:
    assert error(matched(**ONE_SIDED, **substeps), times, tilt=0.7) < 1e-9


def test_in_world_axes_a_turning_tracker_only_moves_the_anchor() -> None:
    assert error(matched(**ONE_SIDED, axes="world"), turning=0.8, tilt=0.7) < 1e-9


def test_in_turning_axes_twice_the_sub_steps_leave_a_quarter_of_the_error() -> None:
    coarse, fine = (error(matched(**ONE_SIDED, substeps=n), TIMES[:9], turning=0.5) for n in (4, 8))
    assert coarse / fine == pytest.approx(4, rel=0.05)
    assert fine < 1e-3


@pytest.mark.parametrize(
    "keys",
    [TWO_SIDED, ONE_SIDED | {"zeta": [0, 0.1, 0.5, 2]}, ONE_SIDED | {"air_drag_per_s": [1, 0, 6, 1]}],
    ids=["frequency", "zeta", "drag"],
)
def test_a_driven_point_switches_branch_where_scipy_does(keys: Json) -> None:
    assert error(matched(**keys), tilt=0.3) < 1e-8


def test_branches_that_differ_in_their_drag_alone_are_two_sides() -> None:
    """They have the same k and, to the bit, the same c."""
    keys = {"zeta": [0, 0.25, 0, 0], "air_drag_per_s": [0, 0, 0.5 * OMEGA, 0]}
    assert error(matched(**keys)) < 1e-8


@pytest.mark.parametrize("rate_hz", [1, 7, 60])
def test_a_two_sided_swing_is_two_half_sines_however_long_the_tick(rate_hz: int) -> None:
    up, down = 2 * math.pi * 2.3, 2 * math.pi * 7.1
    bob = matched(frequency_hz=[1, 2.3, 7.1, 1], zeta=0)
    rows, _ = run(scene(rate_hz=rate_hz, points=[bob], kicks=[push(1, [0, 1, 0])]), still(3 * rate_hz))
    t = np.array([row.time_s for row in rows]) % (math.pi / up + math.pi / down)
    exact = np.where(t < math.pi / up, np.sin(up * t) / up, -np.sin(down * (t - math.pi / up)) / down)
    assert_allclose(states(rows)[:, 1], exact, rtol=0, atol=1e-12)


def test_the_search_for_a_crossing_keeps_within_its_bracket() -> None:
    """The point is still rising at the first guess, so Newton's method alone would go back in time."""
    loose, stiff = make_branch(1e-9, 0, 0), make_branch(5, 0, 0)
    d, y, s, drive = 0.02, 1e-6, 0.05, (-10.0, 0.0, 0.0, 0.0)
    dy, _ = advance(loose, response(loose.k, loose.c, d), y, s, drive)
    landing = math.sqrt(s * s + 20 * y)
    angle = stiff.omega * (d - (s + landing) / 10)
    exact = -landing / stiff.omega * math.sin(angle) - 10 / stiff.k * (1 - math.cos(angle))
    assert y + switch(loose, stiff, d, y, s, dy, drive)[0] == pytest.approx(exact, rel=1e-9)


@pytest.mark.parametrize("speed", [0.07, 0.01, 0, -0.07])
def test_a_point_that_leaves_its_anchor_under_gravity_agrees_with_scipy(speed: float) -> None:
    """Kicked upward, it rises and falls back through its anchor within the first tick."""
    bob = matched(frequency_hz=[2, 3, 8, 9], gravity_m_s2=[0, -9.8, 0])
    poses, velocity = still(len(TIMES) - 1), [0, speed, 0]
    found = states(run(scene(rate_hz=60, points=[bob], kicks=[push(1, velocity)]), poses)[0])
    assert found[1, 1] < 0
    assert_allclose(found, integrate(bob, poses, TIMES, velocity), rtol=0, atol=1e-9)


@pytest.mark.parametrize(("frequency_hz", "needed"), [(122, 5), (123, 9)])
def test_a_two_sided_point_takes_the_sub_steps_that_its_stiffer_side_needs(
    frequency_hz: int, needed: int
) -> None:
    """ω passes 3 * 256 between the two, so Z goes from 256 to 512."""
    bobs = [
        matched(f"n{n}", frequency_hz=[3, 3, frequency_hz, 3], substeps=n) for n in (2, needed, needed + 1)
    ]
    raised, enough, more = (
        row[1:] for row in run(scene(points=bobs), sway(TIMES, turning=0.5))[0][-1].matched
    )
    assert raised == enough != more


def test_a_quaternion_that_changes_sign_changes_nothing() -> None:
    poses = sway(TIMES, turning=0.5)
    flipped = [[(p, tuple(c * (-1) ** tick for c in q))] for tick, [(p, q)] in enumerate(poses)]
    document = scene(points=[matched(**TWO_SIDED)])
    assert np.array_equal(states(run(document, poses)[0]), states(run(document, flipped)[0]))


def test_the_clamp_takes_the_outward_velocity_and_leaves_the_rest() -> None:
    keys = {"frequency_hz": [2, 3, 3, 9]}
    document = scene(
        points=[matched("free", **keys), matched(**keys, clamp_m=0.01)], kicks=[push(1, [3, 0, 4])]
    )
    rows, reports = run(document, still(1))
    (x, u), held = states(rows)[1].reshape(2, 3), states(rows, 1)[1]
    normal = x / np.linalg.norm(x)
    assert_allclose(held, [*(0.01 * normal), *(u - normal * (u @ normal))], rtol=0, atol=1e-15)
    assert [report.clamp_ticks for report in reports] == [0, 1]


def test_the_clamp_leaves_an_inward_velocity() -> None:
    """The tick ends past the top of the swing."""
    bobs = [matched("free", zeta=0), matched(zeta=0, clamp_m=0.01)]
    free, held = run(scene(rate_hz=8, points=bobs, kicks=[push(1, [1, 0, 0])]), still(1))[0][1].matched
    assert held.offset == (0.01, 0, 0)
    assert held.velocity == free.velocity < (0, 0, 0)


def hanging(
    height: Callable[[float], float],
    rate_hz: int,
    substeps: int,
    lever: bool = False,
    steps: tuple[float, ...] = (),
) -> Any:
    """The states of a point that hangs on its clamp, from the row at which its anchor starts to rise.

    With `lever`, the tracker raises the anchor by turning, at the end of an arm of 100 m.
    With `steps`, the ticks last that many seconds, each in turn.
    """
    bob = matched(frequency_hz=1, zeta=0.1, clamp_m=0.05, gravity_m_s2=[0, -9.81, 0], axes="world")
    if substeps > 1:
        bob["substeps"] = substeps
    start = rate_hz // 2
    times = [0.0, *np.resize(steps, rate_hz - 1).cumsum().tolist()] if steps else None
    since = [t - times[start] for t in times] if times else [tick / rate_hz for tick in range(-start, start)]
    heights = [height(max(t, 0)) for t in since]
    poses = [at((0, y, 0)) for y in heights]
    if lever:
        bob["offset_m"] = [100, 0, 0]
        poses = [[((0.0, 0.0, 0.0), turn(0, 0, math.asin(y / 100)))] for y in heights]
    found = states(run(scene(rate_hz=rate_hz, points=[bob]), poses, times=times)[0])[start:]
    assert found[0].tolist() == [0, -0.05, 0, 0, 0, 0]
    return found


@pytest.mark.parametrize("lever", [False, True], ids=["lifted", "turned"])
@pytest.mark.parametrize("substeps", [1, 16])
@pytest.mark.parametrize(("rate_hz", "most_m"), [(60, 1e-3), (240, 3e-4), (960, 1e-4)])
def test_a_hanging_point_does_not_bounce_when_its_anchor_starts_to_rise(
    rate_hz: int, most_m: float, substeps: int, lever: bool
) -> None:
    """The clamp is a string that does not stretch, so it gives the point the anchor's speed and no more."""
    assert hanging(lambda t: t, rate_hz, substeps, lever)[:, 1].max() + 0.05 < most_m


@pytest.mark.parametrize("substeps", [1, 16])
@pytest.mark.parametrize("rate_hz", [60, 240])
def test_a_hanging_point_flies_on_at_its_anchors_speed_when_that_stops(rate_hz: int, substeps: int) -> None:
    omega = 2 * math.pi

    def rates(_: float, state: Any) -> list[float]:
        y, s = state
        return [s, -9.81 - omega * omega * y - 0.2 * omega * s]

    flight = solve_ivp(rates, (0, 0.2), [-0.05, 1], max_step=1e-3)
    found = hanging(lambda t: min(t, 0.1), rate_hz, substeps)
    assert found[:, 1].max() == pytest.approx(flight.y[0].max(), rel=0, abs=5e-4)


@pytest.mark.parametrize("substeps", [1, 16])
@pytest.mark.parametrize("steps", [(), (0.0117, 0.0217)], ids=["fixed", "variable"])
def test_a_hanging_point_keeps_up_with_an_anchor_that_gains_speed_steadily(
    steps: tuple[float, ...], substeps: int
) -> None:
    found = hanging(lambda t: 2 * t * t, 60, substeps, steps=steps)[5:]
    assert np.abs(found - [0, -0.05, 0, 0, 0, 0]).max() < 1e-12


def test_the_speed_cap_bounds_the_speed_in_the_world() -> None:
    """From row 2 on, the anchor's own speed is 3 m/s."""
    document = scene(speed_cap_m_s=1, points=[matched(substeps=3)])
    rows, (report,) = run(document, along_x(*(3 * t for t in TIMES)))
    assert_allclose(states(rows)[5:, 3] + 3, 1, rtol=1e-12)
    assert 16 <= report.cap_ticks <= 20


def test_the_speed_cap_goes_by_the_anchors_velocity_at_the_end_of_the_sub_step() -> None:
    """The first tangent is one and a half times the slope."""
    rows, _ = run(scene(speed_cap_m_s=0.001, points=[matched()]), along_x(0, 0.05))
    assert rows[1].matched[0].velocity[0] == pytest.approx(0.001 - 1.5 * 3, rel=1e-12)


def test_the_clamp_leaves_no_negative_zero() -> None:
    """Each component of N is negative, and L is 0. The point must stay awake, since sleep would replace x."""
    bob = matched(frequency_hz=[2, 3, 3, 9], clamp_m=0)
    rows, (report,) = run(scene(points=[bob], kicks=[push(1, [-1, -2, -3])]), still(1))
    assert (report.clamp_ticks, report.sleep_ticks) == (1, 0)
    assert list(map(bits, rows[1].matched[0].offset)) == [0, 0, 0]


def test_the_speed_cap_leaves_no_negative_zero() -> None:
    """Scaled down to the cap, the two subnormal components underflow."""
    document = scene(speed_cap_m_s=1e-6, points=[matched()], kicks=[push(1, [1, -1e-320, -1e-320])])
    rows, (report,) = run(document, still(1))
    assert report.cap_ticks == 1
    assert list(map(bits, rows[1].matched[0].velocity[1:])) == [0, 0]


def test_a_kick_is_converted_from_q8_and_may_be_in_the_trackers_axes() -> None:
    def moved(given: Json) -> object:
        poses = [*still(0), *still(1, (0.5, 0.5, 0.5, 0.5))]  # Takes x to y.
        return run(scene(unit_m=0.5, points=[matched(axes="world")], kicks=[given]), poses)[0][-1].matched

    in_metres = moved(push(1, [0, 30, 0]))
    assert moved(kick(1, [0, 256, 0])) == in_metres
    assert moved(push(1, [30, 0, 0]) | {"axes": "tracker"}) == in_metres
    assert moved(push(1, [30, 0, 0])) != in_metres


def test_a_reseat_leaves_no_trace_of_a_leap() -> None:
    document = scene(points=[matched()], kicks=[push(1, KICK)])
    rows, _ = run(document, along_x(0, 0.01, 0.03, 50, 50), reseats=[(3, "hand")])
    assert states(rows)[2].all()
    assert not states(rows)[3:].any()
    assert rows[3].matched[0].anchor == (50, 0, 0)


def test_a_matched_body_is_six_points_with_the_values_of_the_table() -> None:
    air = {"gravity_m_s2": [0, -9.8, 0], "air_drag_per_s": [1, 2, 3, 4]}
    above = 4.4 * (1 + math.sqrt(74 / 660)) * 0.5
    chest = [4.4 / math.sqrt(0.6), above, above * math.sqrt(660 / 74), 4.4 / math.sqrt(0.61)]
    table = [
        (4.221, 0.067, 6),
        (chest, 0.48, 2),
        (5.169, 0.072, 5),
        (4, 0.48, 2),
        (4, 0.48, 2),
        (4.6, 0.48, 2),
    ]
    bobs = [
        matched(f"p{i}", frequency_hz=f, zeta=zeta, clamp_m=units * 0.002, **air)
        for i, (f, zeta, units) in enumerate(table)
    ]
    body = {"name": "", "follow": "hand", "firmness": 1, "solver": "matched"} | air
    rows, reports = run(scene(unit_m=0.002, points=bobs, bodies=[body]), sway(TIMES, turning=0.5))
    assert [row[1:] for row in rows[-1].matched[6:]] == [row[1:] for row in rows[-1].matched[:6]]
    assert all(report.clamp_ticks for report in reports)
    x, y, z = rows[-1].matched[0].anchor
    heights = 17, 12, 7, 7, 7, 7
    assert [row.anchor for row in rows[-1].matched[6:]] == [(x, y + height * 0.002, z) for height in heights]


@pytest.mark.parametrize("tick", [0, 1])
@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        (((0, 0, -1e12), turn(0, 0, 0)), ((0, 0, -1.000001e12), turn(0, 0, 0))),
        (((0, 0, 0), (0, 0, 0, 0.5)), ((0, 0, 0), (0, 0, 0, 0.499))),
        (((0, 0, 0), (0, 0, 0, 2)), ((0, 0, 0), (0, 0, 0, 2.001))),
    ],
)
def test_a_pose_out_of_range_is_refused(tick: int, inside: object, outside: object) -> None:
    document = scene(points=[matched()])
    assert len(run(document, [[inside]] * 2)[0]) == 2
    with pytest.raises(Refused) as caught:
        run(document, [[inside]] * tick + [[outside]] * 2)
    assert (caught.value.tick, caught.value.part, caught.value.cause) == (tick, "bob", "anchor")


def test_a_swing_that_turning_axes_pump_up_is_refused() -> None:
    """In each tick the stiff axis swings for 3/4 of a period, and the axes turn by a right angle."""
    bob = matched(frequency_hz=[45, 0.001, 0.001, 1], zeta=0)
    poses = [[((0, 0, 0), turn(0, 0, (tick + 0.5) * math.pi / 2))] for tick in range(1000)]
    document = scene(points=[bob], kicks=[push(1, [1, 1, 0])])
    with pytest.raises(Refused) as caught:
        run(document, poses)
    assert caught.value.cause == "growth"
    last = states(run(document, poses[: caught.value.tick])[0])[-1]
    assert 1e97 < last @ last <= 1e100
