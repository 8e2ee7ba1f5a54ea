"""Detail levels: what each change keeps, how levels are chosen, and what the probe reports."""

import itertools

import numpy as np
import pytest
from bulk_scenes import BRAID, MATCHED, SMALL_TISSUE, attracting, cloud, events, shaken

import softsim


def kept_by(mass, places, velocities):
    """What a collapsed group keeps, and the natural scale of each."""
    center, pace = (np.average(each, axis=0, weights=mass) for each in (places, velocities))
    order = np.argsort(((places - center) ** 2).sum(axis=1))
    mass, r, u = mass[order], (places - center)[order], (velocities - pace)[order]
    inner = np.tril(np.outer(mass, mass) / np.sqrt(((r[:, None] - r) ** 2).sum(axis=2) + 0.01), -1).sum(
        axis=1
    )
    shells = max(1, min(4, len(mass) // 3))
    binding = np.add.reduceat(inner, np.arange(shells) * len(mass) // shells)
    moments, kinetic = (mass * r.T) @ r, mass @ (u**2).sum(axis=1) / 2
    return {
        "center": (center, np.sqrt(moments.trace() / mass.sum())),
        "momentum": (pace, np.sqrt(2 * kinetic / mass.sum())),
        "kinetic": (kinetic, kinetic),
        "moments": (moments, moments.trace()),
        "binding": (binding.sum(), binding.sum()),
        "shells": (binding, binding),
    }


def seeded(seed, close_on):
    """A group that collapses, and a tick later expands."""
    random = np.random.default_rng(seed)
    count = random.integers(2, 41)
    mass = 10 ** random.uniform(-1, 0, count)
    places = random.normal(size=(count, 3)) * random.uniform(0.2, 2, 3) + random.normal(size=3)
    velocities = random.normal(size=(count, 3)) + random.normal(size=3)
    detail = {"events": events((0, "collapsed"), (1, "fine")), "close_on": close_on, "seed": seed}
    group = {"mass_kg": mass, "position_m": places, "velocity_m_s": velocities}
    return attracting(group) | {"detail": detail}


def rebuilt(seed, close_on):
    """Its errors, and what the run says of it."""
    scene = seeded(seed, close_on)
    mass, places, velocities = scene["particles"]["groups"][0].values()
    run = softsim.run(scene, ticks=1, threads=1)
    drifted = places + np.average(velocities, axis=0, weights=mass) / 60
    before = kept_by(mass, drifted, velocities)
    after = kept_by(run.particles.mass_kg, run.particles.position_m[1], run.particles.velocity_m_s[1])
    errors = {key: np.max(np.abs(after[key][0] - value) / scale) for key, (value, scale) in before.items()}
    return errors, run.detail.changes[-1]


@pytest.mark.parametrize(("close_on", "key"), [("moments",) * 2, ("energies", "binding"), ("shells",) * 2])
def test_a_thousand_expansions_close_or_say_what_was_out_of_reach(close_on, key):
    closed = 0
    for seed in range(1000):
        errors, change = rebuilt(seed, close_on)
        assert max(errors["center"], errors["momentum"], errors["kinetic"], change.errors["mass"]) < 1e-12
        assert change.out_of_reach == (key,) * bool(errors[key] > 1e-12)
        closed += not change.out_of_reach
        for other in ("binding", "shells"):
            assert change.errors[other] == pytest.approx(errors[other], rel=1e-6, abs=1e-12)
    print(f"{close_on}: {closed} of 1,000 closed")
    assert closed >= 950


def test_a_target_that_is_out_of_reach_is_a_warning_and_fails_the_check():
    seed = next(seed for seed in range(1000) if rebuilt(seed, "shells")[1].out_of_reach)
    with pytest.warns(softsim.SoftsimWarning, match="out of reach in 1 expansion"):
        result = softsim.check(seeded(seed, "shells"), ticks=1)
    assert "detail/unclosed_expansions" in [each.name for each in result.checks if each.status == "failed"]


def test_an_expansion_depends_on_its_seed_and_nothing_else():
    def places(seed):
        detail = {"events": events((2, "coarse"), (5, "collapsed"), (9, "fine")), "seed": seed}
        return softsim.run(attracting(cloud()) | {"detail": detail}, ticks=9).particles.position_m[-1]

    assert (places(1) == places(1)).all()
    assert np.abs(places(1) - places(2)).max() > 0.1


def test_a_coarse_group_follows_the_fine_one():
    scene = attracting(cloud(count=8, mass_kg=0.1), softening_m=0.3, substeps=16)
    fine = softsim.run(scene, ticks=96).particles.position_m

    def error_m(steps):
        detail = {"events": events((0, "coarse")), "coarse_steps": steps}
        return np.abs(softsim.run(scene | {"detail": detail}, ticks=96).particles.position_m - fine).max()

    assert error_m(32) < 1e-5 < error_m(2) < 1e-3 < 0.3 < np.abs(fine[-1] - fine[0]).max()


@pytest.mark.parametrize("drift_m", [0.001, 0.02])
def test_a_coarse_group_acts_one_sidedly_and_its_drift_is_booked_and_bounded(drift_m):
    scene = attracting(cloud("far", 6, 0.2, 0.5), cloud("near", 6, 0.2, 0.5, center_m=[2, 0, 0]))
    scene["detail"] = {"events": events((0, "coarse"), (100, "fine"), part="far"), "drift_m": drift_m}
    run = softsim.run(scene, ticks=100)
    found = run.conservation.particles
    drift_n_s = np.linalg.norm(run.particles.mass_kg @ run.particles.velocity_m_s, axis=1)
    assert drift_n_s.max() > 0.01
    assert found.peak_owed_n_s == pytest.approx(drift_n_s.max(), rel=1e-9)
    assert drift_n_s[-1] < 1e-14
    assert drift_m < found.refit_pop_m < drift_m + 2 / 60 * found.peak_owed_n_s / 1.2  # A tick's drift more.
    assert run.detail.parts[0].pop_m >= found.refit_pop_m
    assert run.conservation.closes


def test_the_energy_that_a_coarse_group_gains_is_an_error():
    scene = attracting(cloud(), substeps=8) | {"detail": {"events": events((0, "coarse")), "coarse_steps": 1}}
    with pytest.warns(softsim.SoftsimWarning, match="energy is out by .* coarse_steps"):
        ledger = softsim.run(scene, ticks=1500).conservation.particles.ledger
    assert ledger.energy_error_j >= abs(ledger.energy_j.end - ledger.energy_j.start) > 0.001
    assert ledger.angular_momentum_error > 1e-9


TOUR = [level for pair in itertools.permutations(["fine", "reduced", "spring", "rigid"], 2) for level in pair]
PARTS = {
    "tissue": {"tissues": [SMALL_TISSUE]},
    "vrm": {"chains": [BRAID | {"stiffness": 1, "drag": 0.3}]},
    "matched": {"chains": [BRAID | MATCHED, BRAID | MATCHED | {"name": "bead", "node": "braid.2"}]},
}


@pytest.mark.parametrize("part", PARTS)
def test_each_change_carries_momentum_over_and_states_its_pop(part):
    ticks = range(20, 20 + 6 * len(TOUR), 6)
    scene = PARTS[part] | {"detail": {"events": events(*zip(ticks, TOUR, strict=True))}}
    run = softsim.run(scene, shaken())
    changes = run.detail.changes
    assert len({(each.from_level, each.to_level) for each in changes}) == 12
    assert run.detail.momentum_error < 1e-12
    assert all(any(each.handed_n_s) == (each.to_level == "rigid") for each in changes)
    assert run.levels.of(changes[0].part)[list(ticks)].tolist() == TOUR
    change = next(each for each in changes if each.to_level == "spring")
    earlier = [each for each in scene["detail"]["events"] if each["tick"] < change.tick]
    without = softsim.run(scene | {"detail": {"events": earlier}}, shaken())
    group = "tissues" if part == "tissue" else "chains"
    moved_m = run[f"{group}/position_m"][change.tick] - without[f"{group}/position_m"][change.tick]
    assert change.pop_m == pytest.approx(np.linalg.norm(moved_m, axis=1).max())
    assert change.pop_m > 1e-5


def test_a_tissues_momentum_is_the_same_on_both_sides_of_a_change():
    def state_at(level):
        stepper = softsim.Stepper({"tissues": [SMALL_TISSUE], "detail": {"events": events((9, level))}})
        for pose in shaken()["root"][:18:2]:
            stepper.step(pose)
        return stepper.read()

    mass_kg = softsim.run({"tissues": [SMALL_TISSUE]}, ticks=1).tissues.mass_kg
    fine, spring, rigid = (
        mass_kg @ state_at(level).tissue_velocity_m_s["pad"] for level in ("fine", "spring", "rigid")
    )
    assert spring == pytest.approx(fine, rel=1e-12)
    assert np.linalg.norm(rigid - fine) > 0.1 * np.linalg.norm(fine)


def test_a_chains_spring_rests_where_its_collider_holds_it():
    shoulder = {"shape": "sphere", "follow": "root", "offset_m": [0.09, -0.2, 0], "radius_m": 0.06}
    scene = {"chains": [BRAID | {"stiffness": 1}], "colliders": [shoulder]}
    held = scene | {"detail": {"events": events((0, "spring"))}}
    fine, cheap = (
        softsim.run(each, ticks=120).chains.position_m[-1, 1:].mean(axis=0) for each in (scene, held)
    )
    assert fine[0] > 0.13
    assert cheap[0] == pytest.approx(fine[0], abs=0.002)


def levels_seen_from(path_m, **policy):
    dots = [{"name": f"at {x}", "mass_kg": 1, "position_m": [[x, 0.5, 0], [x, -0.5, 0]]} for x in (0, -1, -2)]
    scene = {"particles": {"groups": dots}, "detail": {"observer": {"follow": "root"}} | policy}
    stepper = softsim.Stepper(scene, [path_m[0], 0, 0])
    seen = []
    for x in path_m:
        stepper.step([x, 0, 0])
        seen.append(list(stepper.read().levels.values()))
    return seen


@pytest.mark.parametrize("policy", [{"distances_m": [10, 20]}, {"sizes_rad": [0.1, 0.05]}])
def test_a_part_changes_only_once_it_is_clearly_past_a_threshold(policy):
    seen = levels_seen_from([1, 10.9, 11.1, 9.1, 22.1, 18.1, 17.9, 8.9], **policy)
    wanted = ["fine", "fine", "coarse", "coarse", "collapsed", "collapsed", "coarse", "fine"]
    assert [levels[0] for levels in seen] == wanted


def test_a_budget_goes_to_the_nearest():
    first, last = levels_seen_from([1, -3], budget={"joints": 3})
    assert first == last[::-1] == ["fine", "coarse", "collapsed"]


def test_the_probes_error_is_that_between_two_runs():
    scene = {"chains": [BRAID | MATCHED]}
    result = softsim.detail(scene, shaken(), distances_m=[1e-6, 1e-5])
    held = scene | {"detail": {"events": events((result.lead_in_ticks, "spring"))}}
    rows = slice(result.lead_in_ticks + 1, None)
    fine, cheap = (softsim.run(each, shaken()).chains.position_m[rows, 1:] for each in (scene, held))
    errors_m = np.linalg.norm(fine - cheap, axis=2)
    reduced, spring, rigid = result.levels
    assert spring.error_rms_m == pytest.approx(np.sqrt((errors_m**2).mean()))
    assert spring.error_peak_m == pytest.approx(errors_m.max())
    assert reduced.error_rms_m < spring.error_rms_m < 0.5 * rigid.error_rms_m
    assert result.run.parts[0].ticks["spring"] > 170
    assert result.run.time_share > 0


def test_the_probes_peak_pop_is_no_less_than_that_of_a_change_at_any_tick():
    scene = {"chains": [BRAID | MATCHED]}
    trial = softsim.detail(scene, shaken()).levels[1]
    runs = (
        softsim.run(scene | {"detail": {"events": events((tick, "spring"))}}, shaken())
        for tick in range(61, 181, 7)
    )
    assert 0.8 * trial.pop_peak_m < max(run.detail.pop_m for run in runs) <= trial.pop_peak_m


def test_a_part_that_has_sagged_and_is_never_shaken_has_no_error_when_rigid():
    scene = {"tissues": [SMALL_TISSUE | {"gravity_m_s2": [0, -5, 0]}]}
    assert softsim.run(scene, ticks=60).conservation.tissues[0].peak_offset_m > 0.005
    assert softsim.detail(scene, ticks=200).levels[-1].error_rms_m < 0.001
    assert softsim.detail(scene, ticks=200, crowd=4, budget_joints=0).crowd.error_rms_m < 0.001


def test_a_crowd_keeps_to_its_budget_and_states_its_error():
    def crowd(**policy):
        return softsim.detail(PARTS["vrm"], shaken(), crowd=100, duration_s=1, **policy).crowd

    tight, loose = crowd(budget_joints=50), crowd(distances_m=1000)
    assert tight.peak_joints == 50
    assert sum(level.mean_count for level in tight.levels) == pytest.approx(100)
    assert tight.error_rms_m > 0.001
    assert (loose.peak_joints, loose.error_peak_m, loose.changes) == (300, 0, 0)
