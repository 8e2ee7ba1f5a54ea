"""Sub-steps, the speed cap, and q8's second rounding."""

import numpy as np
import pytest

import softsim
from support import CORPORA, GAIT

MATCHED = {"solver": "matched", "frequency_hz": 4, "zeta": 0.3}


def test_a_part_takes_its_own_count_or_else_its_kinds_or_else_the_scenes():
    points = [MATCHED | keys for keys in ({"kind": "rope"}, {"kind": "rope", "substeps": 3}, {})]
    scene = {"substeps": {"rope": 8, "body": 2, "*": 4}, "points": points, "bodies": [{}]}
    resolved = softsim.run(scene, ticks=1).scene
    assert [each["substeps"] for each in resolved["points"] + resolved["bodies"]] == [8, 3, 4, 2]
    with pytest.raises(softsim.InputError, match='no part is of the kind "ropes"'):
        softsim.run(scene | {"substeps": {"ropes": 8, "rope": 8}}, ticks=1)


@pytest.mark.parametrize(
    ("kind", "rest", "warns"), [("Rope", {"*": 2}, True), ("cord", {}, True), ("cord", {"*": 2}, False)]
)
def test_a_kind_that_looks_misspelt_is_a_warning(kind, rest, warns):
    points = [MATCHED | {"kind": each} for each in ("rope", kind)]
    run = softsim.run({"substeps": {"rope": 8} | rest, "points": points}, ticks=1)
    assert any(f'do not list the kind "{kind}"' in each for each in run.warnings) == warns


def test_substeps_that_let_the_snap_hold_a_point_are_a_warning():
    time_s = np.arange(301) / 60
    sway = {"time_s": time_s, "head": np.outer(0.02 * np.sin(6 * time_s), [1, 0, 0])}
    hair = {"points": [{"k": 200, "c": 60}]}
    held = softsim.run(hair, sway, substeps=4)
    assert held.summary["point0"].peak_offset_m == 0
    assert "the snap takes most of the motion of point0" in held.warnings[-1]
    assert softsim.run(hair, sway, substeps=4, snap=False).warnings == ()


def test_one_substep_is_the_games_own_tick():
    plain, same = softsim.run("body", GAIT), softsim.run("body", GAIT, substeps=1, rounding="truncate")
    assert np.array_equal(plain.hash, same.hash)


def test_q8_coefficients_carry_over_by_the_square_of_the_count_and_a_rough_one_is_a_warning():
    run = softsim.run({"points": [{"k": 300, "c": 80}]}, GAIT, substeps=4)
    assert (run.points.k[0, 0], run.points.c[0, 0], run.warnings) == (19, 20, ())
    assert run.conservation.closes
    rough = softsim.run({"points": [{"k": 80, "c": 80}]}, ticks=1, substeps=16)
    assert rough.warnings == ("point0 at 16 sub-steps: K should be 0.312 and rounds to 0",)


@pytest.mark.parametrize(("solver", "substeps"), [("matched", 1), ("q8", 8)])
def test_the_anchors_curve_keeps_the_swing_that_straight_lines_lose_at_30_hz(solver, substeps):
    """At 4 Hz, straight lines between the rows keep sinc²(4 / 30) of it, which is 94%."""
    scene = {"unit_m": 1e-5, "points": [{"frequency_hz": 4, "zeta": 0.1, "clamp_units": 100_000}]}
    time_s = np.arange(2401) / 240
    trace = {"time_s": time_s, "head": np.outer(0.01 * np.sin(8 * np.pi * time_s), [1, 0, 0])}
    coarse = softsim.run(scene, trace, solver=solver, rate_hz=30, substeps=substeps)
    if solver == "q8":
        scene["points"] = [{"k": coarse.points.k[0], "c": coarse.points.c[0], "clamp_units": 100_000}]
    fine = softsim.run(scene, trace, solver=solver, rate_hz=240)
    assert coarse.points.position_m[151:, 0, 0].std() == pytest.approx(
        fine.points.position_m[1201:, 0, 0].std(), rel=0.015
    )


def test_the_adaptive_count_follows_speed_keeps_to_its_budget_and_is_stored():
    speeds = np.repeat([0, 0.31, 1.45, 9], 30)
    trace = {"time_s": np.arange(120) / 60, "head": np.outer(np.cumsum(speeds) / 60, [1, 0, 0])}
    scene = {"substeps": "adaptive", "points": [MATCHED | {"zeta": 0.9}] * 3}
    run = softsim.run(scene, trace)
    assert run["input/substeps"][[20, 50, 80, 110]].tolist() == [2, 2, 5, 8]
    assert run.findings["adaptive"]["ticks"] == np.bincount(run["input/substeps"])[2:].tolist()
    assert softsim.run(scene | {"adaptive": {"budget": 12}}, trace)["input/substeps"].max() == 4
    assert softsim.run(scene, trace, substeps="3:6")["input/substeps"][[20, 110]].tolist() == [3, 6]


@pytest.mark.parametrize("solver", ["q8", "matched"])
def test_the_speed_cap_holds_and_is_reported_by_every_probe_that_runs_the_scene(solver):
    scene = {
        "points": [{"frequency_hz": 2, "zeta": 0.2, "clamp_units": 64}],
        "kicks": [{"tick": 1, "velocity_m_s": [3, 4, 0]}],
    }
    options = {"solver": solver, "speed_cap_m_s": 1, "ticks": 60}
    stepper = softsim.Stepper(scene, solver=solver, speed_cap_m_s=1)
    stepper.step()
    assert stepper.read().capped[0]
    assert np.linalg.norm(stepper.read().velocity_m_s) == pytest.approx(1, abs=0.01)
    run = softsim.run(scene, **options)
    assert run.summary["point0"].cap_ticks == run["probes/summary/cap_ticks"][0] > 0
    assert run.conservation.closes
    for result in (run, softsim.conservation(scene, **options), softsim.check(scene, **options)):
        assert "the speed cap of 1 m/s slowed point0" in result.warnings[-1]
    assert "speed cap" in softsim.sweep("run", scene, **options).warning.item()
    assert softsim.run(scene, **options | {"speed_cap_m_s": 6}).warnings == ()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_slow_drift_with_no_spring_never_decays_unless_the_damper_rounds_away(sign):
    scene = {"points": [{"k": 0, "c": 8, "clamp_units": 100_000}]}
    speeds = {}
    for rounding in ("truncate", "away"):
        stepper = softsim.Stepper(scene, rounding=rounding)
        stepper.kick([sign * 500, 0, 0])
        stepper.step(ticks=5000)
        zone = softsim.deadzone(k=0, c=8, clamp_units=1, rounding=rounding, timing=False).axes["x"].dead_zone
        speeds[rounding] = (stepper.read().velocity_q8[0, 0], zone.damper_above_q8)
    assert speeds == {"truncate": (sign * 127, 127), "away": (0, 0)}
    matched = softsim.Stepper(
        {"points": [MATCHED | {"frequency_hz": 0.001, "zeta": 0, "air_drag_per_s": 0.5}]}, snap=False
    )
    matched.kick_m_s([sign * 1e-9, 0, 0])
    matched.step(ticks=60)
    assert matched.read().velocity_m_s[0, 0] == pytest.approx(sign * 1e-9 * np.exp(-0.5), rel=1e-3, abs=0)


def test_rounding_away_brings_most_restless_plants_to_rest():
    grid = {"k": range(13, 1200, 40), "c": range(7, 1000, 40), "clamp_units": 1}
    truncated, away = (softsim.atlas(**grid, rounding=name).counts["cycles"] for name in ("truncate", "away"))
    assert truncated > 100
    assert away < truncated / 10
    assert softsim.deadzone(preset="skirt", rounding="away", timing=False).rests


@pytest.mark.parametrize("kernel", softsim.kernels())
def test_every_kernel_rounds_away_as_plain_integers_do(kernel):
    numbers = np.random.default_rng(5)
    k, c = numbers.integers(0, 1200, (40, 1)), numbers.integers(0, 1000, (40, 1))
    path = np.cumsum(numbers.integers(-9, 10, (300, 3)), axis=0)
    position, velocity = np.tile(path[0], (40, 1)), np.zeros((40, 3), int)
    for anchor in path[1:]:
        pull = (anchor - position) * k
        velocity += np.sign(pull) * (np.abs(pull) // 1024) + np.sign(velocity) * (
            -np.abs(velocity) * c // 1024
        )
        position += velocity
    springs = np.tile(k, 4), np.tile(c, 4), np.full(40, 12)
    found = softsim.step_batch(*springs, path, snap=False, rounding="away", kernel=kernel)
    assert np.array_equal(found, np.c_[position, velocity])


def test_a_sweep_gives_what_single_runs_give_for_any_solver_and_count():
    scene = {"points": [{"name": "tail", "frequency_hz": 3, "zeta": 0.4}]}
    varied = {"solver": ["q8", "matched"], "substeps": [1, 3], "frequency_hz": [3.0, 5.5]}
    swept = softsim.sweep("run", scene, GAIT, **varied)
    assert np.isfinite(swept.time_to_rest_s).all()
    for solver in varied["solver"]:
        for count in varied["substeps"]:
            cell = swept.sel(solver=solver, substeps=count, frequency_hz=5.5)
            run = softsim.run(
                {"points": [scene["points"][0] | {"frequency_hz": 5.5}]}, GAIT, solver=solver, substeps=count
            )
            assert (cell.final_hash.item(), cell.rms_offset_m.item()) == (
                run.hash[-1],
                run.summary["tail"].rms_offset_m,
            )


def test_a_sweep_times_rest_alike_on_and_off_the_kernel_and_keeps_a_kick_at_its_time():
    scene = {"points": [{"k": 200, "c": 60}], "kicks": [{"time_s": 0.5, "velocity_q8": [0, 90, 0]}]}
    alone, shared = (
        softsim.sweep("run", scene, ticks=90, rate_hz=[60, 200], speed_cap_m_s=cap) for cap in (1e6, None)
    )
    assert np.array_equal(alone.time_to_rest_s, shared.time_to_rest_s)
    assert (shared.peak_offset_m > 0).values.ravel().tolist() == [True, False]


def test_a_sweep_keeps_each_points_ledger_under_its_own_name_in_a_mixed_scene():
    scene = {"points": [MATCHED | {"name": "first"}, {"name": "second", "k": 200, "c": 60}]}
    damping = softsim.sweep("conservation", scene, GAIT).energy_damping_q8
    assert np.isnan(damping.sel(point="first"))
    assert damping.sel(point="second") == softsim.conservation(scene, GAIT).points[0].energy_q8["damping"]


def test_a_stepper_gives_a_mixed_runs_bits_across_a_save():
    scene = CORPORA / "scenes" / "matched-gait.json"
    run = softsim.run(scene, GAIT)
    poses = np.concatenate([run["input/position_m"], run["input/rotation"]], axis=2)
    rows = [dict(zip(run["input/name"], row, strict=True)) for row in poses]
    stepper = softsim.Stepper(scene, rows[0])
    for tick, row in enumerate(rows[1:], 1):
        if tick % 40 == 0:
            stepper.__setstate__(stepper.__getstate__())
        stepper.step(row)
        assert stepper.read().hash == run.hash[tick]
