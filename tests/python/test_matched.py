"""The matched solver delivers what was asked, as closed forms and SciPy have it."""

import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

import softsim
from support import GAIT, REGIONS, real_trace

RATES = [30, 60, 90, 144, 240]


def scene(rate_hz=60, **keys):
    return {"rate_hz": rate_hz, "points": [{"name": "mass", "solver": "matched"} | keys]}


def offsets(stepper, ticks, pose=None):
    rows = []
    for _ in range(ticks):
        stepper.step(pose)
        rows.append(stepper.read().offset_m[0])
    return np.array(rows)


def test_ringdown_measures_what_was_asked_over_the_whole_range():
    found = softsim.sweep(
        "ringdown",
        frequency_hz=[0.5, 0.9, 2, 3.75, 6, 7.5, 10, 12],
        zeta=[0.01, 0.03, 0.1, 0.3, 0.48, 0.7, 0.9],
        rate_hz=RATES,
        solver="matched",
    )
    assert (found.status == "ok").all()
    assert (found.warning == "").all()
    assert abs(found.measured_natural_hz / found.frequency_hz - 1).max() < 1e-6
    assert abs(found.measured_zeta / found.zeta - 1).max() < 1e-6


def test_ringdown_turns_off_gravity_the_clamp_and_sleep_and_says_so():
    confined = scene(frequency_hz=3, zeta=0.2, gravity_m_s2=[0, -9.81, 0], clamp_m=0.001, rest_m=0.5)
    result = softsim.ringdown(confined)
    assert (result.measured.natural_hz, result.measured.zeta) == pytest.approx((3, 0.2), rel=1e-8)
    assert result.turned_off == ("gravity", "clamp", "sleep")
    assert softsim.ringdown(preset="hair").turned_off == ()


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({"frequency_hz": 4, "zeta": 1}, "overdamped"),
        ({"frequency_hz": 45, "zeta": 0.1}, "above half the tick rate"),
    ],
)
def test_a_ringdown_that_cannot_be_seen_says_why(keys, status):
    result = softsim.ringdown(scene(**keys))
    assert (result.status, result.measured) == (status, None)


@pytest.mark.parametrize("rate_hz", [30, 240])
def test_the_body_gets_its_requested_values_at_any_rate(rate_hz):
    run = softsim.run("body", GAIT, solver="matched", rate_hz=rate_hz)
    asked = {name: softsim.ringdown(preset=name).requested for name in REGIONS if name != "skirt"}
    for name, request in asked.items():
        measured = run.ringdown[name]["y"].measured
        assert (measured.natural_hz, measured.zeta) == pytest.approx(
            (request.natural_hz, request.zeta), rel=1e-6
        )
        assert run.deadzone[name].rests
    assert run.conservation.closes


def solved(anchor, times, slope):
    """The offsets that SciPy finds for a mass which starts at rest on `anchor`, a spline."""

    def rates(t, state):
        offset, velocity = state[:3] - anchor(t), state[3:] - anchor(t, 1)
        return np.r_[state[3:], slope(t, offset, velocity)]

    start = np.r_[anchor(times[0]), 0, 0, 0]
    found = solve_ivp(rates, times[[0, -1]], start, "DOP853", times, rtol=1e-10, atol=1e-12, max_step=0.005)
    return found.y[:3].T - anchor(times)


def test_on_a_real_trace_it_agrees_with_solve_ivp():
    """SciPy has a spline of its own through the same rows. docs/matched.md states these bounds."""
    trace = softsim.Trace(real_trace("beatsaber_steam.bsor"), from_s=20, to_s=30)
    omega, zeta = 2 * np.pi * 4, 0.2
    for rate_hz, bound in ((90, 0.003), (30, 0.03)):
        run = softsim.run(scene(rate_hz, frequency_hz=4, zeta=zeta, offset_m=[0, 0.05, 0.12]), trace)
        anchor = CubicSpline(run.time, run.points.anchor_m[:, 0])
        wanted = solved(anchor, run.time, lambda _, x, u: -(omega**2) * x - 2 * zeta * omega * u)
        error = np.linalg.norm(run.points.offset_m[:, 0] - wanted, axis=1)
        assert np.sqrt(np.mean(error**2) / np.mean(np.sum(wanted**2, axis=1))) < bound


def test_two_sides_turning_axes_gravity_and_drag_converge_on_solve_ivp():
    hz, zeta, drag, gravity = np.array([3, 2, 6, 4]), 0.3, 1.5, np.array([0, -2, 0])

    def turn(t):
        return Rotation.from_rotvec(np.multiply.outer(np.sin(2 * t) ** 3, [0.3, 0.5, 0.8]))

    def place(t):
        return np.multiply.outer(np.sin(5 * t) ** 3, [0.05, 0.1, -0.03])

    fine_s = np.linspace(0, 2, 4001)
    anchor = CubicSpline(fine_s, place(fine_s))

    def slope(t, offset, velocity):
        x, u = turn(t).inv().apply([offset, velocity])
        omega = 2 * np.pi * hz[[0, 1 if x[1] >= 0 else 2, 3]]
        return (
            turn(t).apply(-(omega**2) * x - 2 * zeta * omega * u) + gravity - drag * (velocity + anchor(t, 1))
        )

    wanted = solved(anchor, np.arange(121) / 60, slope)
    keys = {"frequency_hz": hz, "zeta": zeta, "air_drag_per_s": drag, "gravity_m_s2": gravity}
    errors = []
    for rate_hz in (60, 120, 240):
        time_s = np.arange(2 * rate_hz + 1) / rate_hz
        trace = {"time_s": time_s, "head": np.c_[place(time_s), turn(time_s).as_quat()]}
        run = softsim.run(scene(rate_hz, **keys), trace)
        errors.append(np.abs(run.points.offset_m[:: rate_hz // 60, 0] - wanted).max())
        assert run.conservation.closes
    assert errors[0] < 0.01 * np.abs(wanted).max()
    assert errors[0] > 3 * errors[1] > 9 * errors[2]


@pytest.mark.parametrize("rate_hz", [30, 90])
def test_steady_motion_leaves_no_lag_unless_there_is_air_drag(rate_hz):
    for drag in (0, 2):
        stepper = softsim.Stepper(scene(rate_hz, frequency_hz=2, zeta=0.6, air_drag_per_s=drag))
        for tick in range(1, 10 * rate_hz):
            stepper.step([3 * tick / rate_hz, 0, 0])
        assert stepper.read().offset_m[0, 0] == pytest.approx(-drag * 3 / (4 * np.pi) ** 2, abs=1e-12)
    lags = softsim.conservation("body", solver="matched", rate_hz=rate_hz).plants[0].lag
    assert max(abs(lag.measured_m) for lag in lags) < 1e-12


@pytest.mark.parametrize(
    ("hz", "rate_hz"), [(0.5, 240), (4.221, 60), (12, 30), (500, 90), ([3, 2, 6, 4], 60)]
)
def test_undamped_energy_drifts_less_than_a_billionth_in_a_million_ticks(hz, rate_hz):
    stepper = softsim.Stepper(scene(rate_hz, frequency_hz=hz, zeta=0))
    stepper.kick_m_s([1, 1, 1])
    stepper.step(ticks=1_000_000)
    state = stepper.read()
    omega = 2 * np.pi * np.broadcast_to(hz, 4)[[0, 1 if state.offset_m[0, 1] >= 0 else 2, 3]]
    assert np.abs(state.velocity_m_s[0] ** 2 + (omega * state.offset_m[0]) ** 2 - 1).max() < 1e-9


def test_a_stiff_critical_spring_that_semi_implicit_euler_loses_at_60_hz_is_exact():
    """ζ = 1 and ω = 90/s, which that integrator holds only while ωh < 0.83."""
    request = {"frequency_hz": 90 / (2 * np.pi), "zeta": 1}
    euler = softsim.rates({"points": [request]}, GAIT, rates_hz=[60, 120], substeps=1)
    assert [each.status for each in euler.settings] == ["unstable", "ok"]
    stepper = softsim.Stepper(scene(60, rest_m=0, **request))
    stepper.kick_m_s([1, 0, 0])
    time_s = np.arange(1, 31) / 60
    assert offsets(stepper, 30)[:, 0] == pytest.approx(time_s * np.exp(-90 * time_s), rel=1e-9, abs=1e-18)


def test_no_frequency_damping_or_step_gains_energy():
    grid = [
        (hz, zeta) for hz in np.geomspace(0.001, 10_000, 15) for zeta in (0, 1e-3, 0.5, 1, 1 + 1e-9, 3, 1000)
    ]
    points = [{"solver": "matched", "frequency_hz": hz, "zeta": zeta} for hz, zeta in grid]
    omega = 2 * np.pi * np.array(grid)[:, 0]
    for step_s in (1e-6, 1 / 240, 1 / 30, 1, 60):
        stepper, energy = softsim.Stepper({"points": points}), 1
        stepper.kick_m_s([1, 0, 0])
        for _ in range(20):
            stepper.step(step_s=step_s)
            state = stepper.read()
            energy, before = state.velocity_m_s[:, 0] ** 2 + (omega * state.offset_m[:, 0]) ** 2, energy
            assert np.all(energy <= before * (1 + 1e-9))


def test_the_clamp_removes_only_outward_velocity():
    stepper = softsim.Stepper(scene(1000, frequency_hz=0.001, zeta=0, clamp_m=0.01))
    stepper.kick_m_s([0.9, 0, 0])
    stepper.step(ticks=11)
    stepper.kick_m_s([0, 0.5, 0])
    stepper.step()
    state = stepper.read()
    normal = state.offset_m[0] / 0.01
    arriving = np.array([0.9, 0.5, 0])
    assert state.clamped[0]
    assert state.velocity_m_s[0] == pytest.approx(arriving - normal * (arriving @ normal), abs=1e-6)


@pytest.mark.parametrize(("rate_hz", "substeps", "most_m"), [(60, 1, 1e-9), (60, 16, 1e-3), (960, 16, 1e-4)])
def test_a_point_that_hangs_on_its_clamp_does_not_bounce_when_its_anchor_starts_to_rise(
    rate_hz, substeps, most_m
):
    time_s = np.arange(3 * rate_hz + 1) / rate_hz
    trace = {"time_s": time_s, "head": np.outer(np.maximum(time_s - 2, 0), [0, 1, 0])}
    hanging = scene(rate_hz, frequency_hz=1, zeta=0.1, clamp_m=0.05, gravity_m_s2=[0, -9.81, 0])
    run = softsim.run(hanging, trace, substeps=substeps)
    assert run.points.offset_m[run.time > 2, 0, 1].max() + 0.05 < most_m
    assert run.conservation.closes


def test_the_axes_turn_with_the_tracker_unless_they_are_the_worlds():
    quarter_turn = [0, 0, 0, 0, np.sqrt(0.5), 0, np.sqrt(0.5)]
    for axes, hz in (("tracker", 5), ("world", 2)):
        stepper = softsim.Stepper(scene(frequency_hz=[2, 3, 3, 5], zeta=0, axes=axes), quarter_turn)
        stepper.kick_m_s([1, 0, 0])
        omega = 2 * np.pi * hz
        assert offsets(stepper, 20)[:, 0] == pytest.approx(
            np.sin(omega * np.arange(1, 21) / 60) / omega, abs=1e-12
        )


def test_it_comes_to_true_rest_where_gravity_hangs_it_and_wakes_on_the_least_move():
    stepper = softsim.Stepper(scene(frequency_hz=[3, 2, 5, 3], zeta=0.5, gravity_m_s2=[0, -9.81, 0]))
    stepper.step(ticks=200)
    rest = stepper.read()
    assert rest.asleep[0]
    assert rest.offset_m[0] == pytest.approx([0, -9.81 / (10 * np.pi) ** 2, 0], abs=1e-15)
    assert not rest.velocity_m_s.any()
    for wake in (
        lambda twin: twin.step([1e-4, 0, 0]),
        lambda twin: (twin.kick_m_s([0.01, 0, 0]), twin.step()),
    ):
        twin = pickle.loads(pickle.dumps(stepper))
        assert twin.read().hash == rest.hash
        wake(twin)
        assert not twin.read().asleep[0]
        assert twin.read().offset_m[0, 0] != 0


def test_sleep_changes_a_motion_by_no_more_than_rest_m():
    time_s = np.arange(601) / 60
    trace = {"time_s": time_s, "head": np.outer(0.05 * (time_s // 3), [1, 1, 0])}
    sleeping, awake = (softsim.run("body", trace, solver="matched", snap=snap) for snap in (True, False))
    assert sleeping.summary["belly"].sleep_ticks > 1.5 * awake.summary["belly"].sleep_ticks
    assert 0 < np.abs(sleeping.points.offset_m - awake.points.offset_m).max() <= 1e-6


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"zeta": 0.3}, "rests"),
        ({"zeta": 0}, "cycles"),
        ({"zeta": 0.3, "rest_m": 0}, "decays"),
        ({"zeta": 1e-7}, "unproved"),
    ],
)
def test_deadzone_says_how_a_matched_spring_ends(keys, verdict):
    result = softsim.deadzone(scene(frequency_hz=4, **keys), max_states=1_000_000)
    assert (result.verdict, result.rests) == (verdict, verdict == "rests")


def test_response_follows_the_transmissibility_of_a_damped_mass():
    result = softsim.response(scene(240, frequency_hz=3, zeta=0.2), max_hz=8, steps=9)
    for row in result.frequencies:
        ratio = row.frequency_hz / 3
        wanted = abs((1 + 0.4j * ratio) / (1 - ratio**2 + 0.4j * ratio))
        assert row.predicted.gain == pytest.approx(wanted, rel=1e-9)
        assert row.measured.gain == pytest.approx(wanted, rel=2e-3)
    assert result.peak.frequency_hz == pytest.approx(3 * np.sqrt(np.sqrt(1 + 8 * 0.04) - 1) / 0.4)


def test_a_ledger_books_a_kick_to_the_damper_and_gravitys_work_to_the_spring():
    kicked = scene(frequency_hz=2, zeta=0.5, gravity_m_s2=[0, -4, 0]) | {
        "kicks": [{"tick": 1, "velocity_m_s": [3, 0, 0]}]
    }
    (ledger,) = softsim.conservation(kicked, ticks=600).matched_points
    sag_work = 4**2 / (4 * np.pi) ** 2
    assert ledger.closes
    assert ledger.energy_j_kg["kicks"] == 4.5
    assert ledger.energy_j_kg["gravity"] == pytest.approx(sag_work, rel=1e-4)
    assert ledger.energy_j_kg["damping"] == pytest.approx(-4.5 - sag_work / 2, rel=1e-6)


def test_a_ledger_that_cannot_follow_its_spring_does_not_pass():
    result = softsim.conservation(scene(frequency_hz=10_000, zeta=0.1), GAIT)
    assert not result.passed
    assert result.matched_points[0].first_imbalance.field == "stiffness"
    assert softsim.conservation(scene(frequency_hz=10_000, zeta=0.1), GAIT, substeps=8).passed


def test_a_point_that_a_turning_tracker_flings_out_is_a_warning():
    time_s = np.arange(361) / 90
    spin = Rotation.from_rotvec(np.outer(time_s, [0, 15, 0])).as_quat()
    trace = {"time_s": time_s, "head": np.c_[np.zeros((361, 3)), spin]}
    keys = {"frequency_hz": [1, 8, 8, 8], "zeta": 0.05, "offset_m": [0.1, 0, 0]}
    assert "give it a clamp_m" in softsim.run(scene(90, **keys), trace).warnings[-1]
    assert softsim.run(scene(90, clamp_m=0.1, **keys), trace).summary["mass"].peak_offset_m < 0.1001


def test_the_presets_recoil_and_settle():
    recoil = softsim.run("recoil", ticks=450)
    assert recoil.points.offset_m[:45].max() == 0
    assert recoil.points.offset_m[:, 1, 1].max() > 0.015
    assert recoil.points.asleep[-1].all()
    car = softsim.run("suspension", ticks=600)
    assert car.points.offset_m[-1, :, 1] == pytest.approx(-9.81 / (2 * np.pi * np.repeat([1.3, 1.5], 2)) ** 2)
