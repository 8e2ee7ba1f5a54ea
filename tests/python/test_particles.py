"""Particles against the laws of mechanics, and against REBOUND. The sums here are NumPy's own."""

import numpy as np
import pytest
import rebound
from bulk_scenes import attracting, ball, cloud, shaken

import softsim


def energy_j(particles, softening_m=0.1):
    mass, places = particles.mass_kg, particles.position_m
    a, b = np.triu_indices(len(mass), 1)
    apart_m = np.sqrt(((places[:, a] - places[:, b]) ** 2).sum(axis=2) + softening_m**2)
    return (particles.velocity_m_s**2).sum(axis=2) @ mass / 2 - (mass[a] * mass[b] / apart_m).sum(axis=1)


def test_a_closed_system_keeps_its_momentum_for_100_000_ticks():
    masses = np.linspace(0.02, 0.1, 16).tolist()
    run = softsim.run(attracting(cloud(mass_kg=masses, seed=2), substeps=2), ticks=100_000, every=10)
    momenta = run.particles.mass_kg[:, None] * run.particles.velocity_m_s
    scale = np.linalg.norm(momenta[0], axis=1).sum()
    assert np.abs(momenta.sum(axis=1) - momenta[0].sum(axis=0)).max() < 1e-12 * scale
    turning = np.cross(run.particles.position_m, momenta).sum(axis=1)
    assert np.abs(turning - turning[0]).max() < 1e-12 * scale * np.abs(run.particles.position_m).max()
    errors = np.abs(energy_j(run.particles) / energy_j(run.particles)[0] - 1)
    assert 1e-6 < errors.max() < 0.01
    ledger = run.conservation.particles.ledger
    assert ledger.closes
    assert max(ledger.momentum_error, ledger.angular_momentum_error) < 1e-12
    assert ledger.mass_kg == pytest.approx({"start": sum(masses), "end": sum(masses)}, rel=1e-15)
    assert ledger.energy_j.end == pytest.approx(energy_j(run.particles)[-1], rel=1e-12)


def test_the_energy_error_is_of_second_order_in_the_step():
    errors = []
    for substeps in (1, 2, 4, 8):
        run = softsim.run(attracting(cloud(), substeps=substeps), ticks=120)
        energies = energy_j(run.particles)
        errors.append(np.abs(energies - energies[0]).max())
        assert run.conservation.particles.ledger.energy_error_j == pytest.approx(errors[-1], rel=1e-6)
    assert np.log2(errors[:-1]) - np.log2(errors[1:]) == pytest.approx([2, 2, 2], abs=0.05)


def test_an_orbits_energy_error_does_not_grow():
    pair = {
        "mass_kg": [1, 0.5],
        "position_m": [[0, 0, 0], [1, 0, 0]],
        "velocity_m_s": [[0, -0.3, 0], [0, 0.6, 0]],
    }
    energies = energy_j(softsim.run(attracting(pair), ticks=100_000).particles)
    errors = np.abs(energies - energies[0])
    assert errors[-10_000:].max() == pytest.approx(errors[:10_000].max(), rel=0.01)


def test_sixteen_bodies_agree_with_rebound_while_they_cross_the_system():
    particles = softsim.run("cluster", ticks=180, substeps=16).particles
    peer = rebound.Simulation()
    peer.softening = 0.1
    for mass, (x, y, z), (vx, vy, vz) in zip(
        particles.mass_kg, particles.position_m[0], particles.velocity_m_s[0], strict=True
    ):
        peer.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    peer.integrate(3.0)
    places_m = np.array([each.xyz for each in peer.particles])
    assert np.linalg.norm(places_m - particles.position_m[0], axis=1).mean() > 1  # The cloud's radius.
    assert np.linalg.norm(places_m - particles.position_m[-1], axis=1).max() < 1e-4


@pytest.mark.parametrize("count", [1000, 20_000])
def test_a_cloud_starts_in_virial_balance(count):
    state = softsim.Stepper(attracting(cloud(count=count, mass_kg=1 / count), softening_m=1e-4)).read()
    # A uniform ball's binding energy is 3 G M² / 5 R, and twice its kinetic energy is the same.
    assert (state.particle_velocity_m_s**2).sum(axis=1).mean() == pytest.approx(3 / 5, rel=0.03)


def test_two_masses_on_a_spring_swing_as_their_reduced_mass_does():
    pair = {"name": "pair", "mass_kg": [1, 3], "position_m": [[0, 0, 0], [1.1, 0, 0]]}
    spring = {"between": ["pair.0", "pair.1"], "stiffness_n_m": 30, "rest_m": 1}
    run = softsim.run({"particles": {"groups": [pair], "springs": [spring], "substeps": 32}}, ticks=120)
    stretch_m = np.diff(run.particles.position_m[:, :, 0])[:, 0] - 1
    assert stretch_m == pytest.approx(0.1 * np.cos(np.sqrt(30 / 0.75) * run.time), abs=1e-6)


@pytest.mark.parametrize("restitution", [1, 0.5])
def test_a_ball_bounces_by_its_restitution_and_the_floor_is_booked(restitution):
    run = softsim.run(ball(restitution=restitution, substeps=64), ticks=45)
    (speed_m_s,), ledger = run.impacts.speed_m_s, run.conservation.particles.ledger
    assert (run.impacts.particle.tolist(), run.impacts.other.tolist()) == (["ball.0"], ["floor"])
    assert speed_m_s == pytest.approx(np.sqrt(20), rel=1e-3)
    assert ledger.momentum_n_s.terms["walls"] == pytest.approx([0, 2 * (1 + restitution) * speed_m_s, 0])
    assert ledger.momentum_n_s.terms["gravity"] == pytest.approx([0, -15, 0])
    assert ledger.energy_j.terms["contacts"] == pytest.approx((restitution**2 - 1) * speed_m_s**2, abs=1e-9)
    assert run.particles.position_m[:, 0, 1].min() >= 0.1


def test_a_ball_comes_to_lie_on_the_floor_and_a_fast_one_does_not_pass_through():
    run = softsim.run(ball(restitution=0.5), ticks=300)
    assert run.particles.position_m[-60:, 0, 1] == pytest.approx(0.1, abs=1e-3)
    assert run.impacts.tick.max() < 200
    scene = ball(gravity_m_s2=[0, 0, 0], walls=[{"shape": "box", "size_m": [1, 0.001, 1]}])
    scene["particles"]["groups"][0]["velocity_m_s"] = [0, -500, 0]
    assert softsim.run(scene, ticks=2).particles.velocity_m_s[-1, 0] == pytest.approx([0, 500, 0])


def test_an_elastic_collision_is_the_textbooks():
    balls = {"mass_kg": [1, 3], "radius_m": 0.1, "position_m": [[0, 0, 0], [1, 0, 0]]}
    run = softsim.run({"particles": {"groups": [balls | {"velocity_m_s": [[2, 0, 0], [0, 0, 0]]}]}}, ticks=60)
    assert run.particles.velocity_m_s[-1, :, 0] == pytest.approx([-1, 1])


@pytest.mark.parametrize(("apart_m", "impacts"), [(0.0201, 0), (0.05, 0), (0.0199, 1)])
def test_fast_balls_strike_only_if_their_paths_meet(apart_m, impacts):
    balls = {"mass_kg": 1, "radius_m": 0.01, "position_m": [[-0.9, 0, 0], [1, apart_m, 0]]}
    run = softsim.run(
        {"particles": {"groups": [balls | {"velocity_m_s": [[5, 0, 0], [-5, 0, 0]]}]}}, ticks=30
    )
    assert len(run.impacts) == impacts
    assert (run.particles.velocity_m_s[-1, 0, 0] == 5) == (impacts == 0)
    assert any("before it touches" in warning for warning in run.warnings) == bool(impacts)


@pytest.mark.parametrize(("count", "substeps"), [(3, 1), (8, 8)])
def test_a_stack_stays_a_stack(count, substeps):
    scene = ball(restitution=0, substeps=substeps)
    scene["particles"]["groups"][0]["position_m"] = [[0, 0.1 + 0.2 * index, 0] for index in range(count)]
    run = softsim.run(scene, ticks=3600)
    assert run.conservation.particles.overlap_m < 0.001
    assert np.abs(run.particles.velocity_m_s[-1]).max() < 0.05


def test_what_a_frozen_part_gives_is_booked():
    groups = [
        {"name": "hook", "mass_kg": 1, "position_m": [0, 0, 0], "follow": "root"},
        {"name": "bob", "mass_kg": 0.5, "position_m": [0, -0.3, 0]},
    ]
    springs = [{"between": ["hook", "bob"], "stiffness_n_m": 40}]
    run = softsim.run({"particles": {"groups": groups, "springs": springs, "substeps": 32}}, shaken())
    found = run.conservation.particles
    momentum = 0.5 * run.particles.velocity_m_s[-1, run.particles.particles_of("bob")][0]
    assert np.linalg.norm(momentum) > 0.01
    assert found.ledger.momentum_n_s.terms["frozen"] == pytest.approx(momentum, abs=1e-12)
    assert found.ledger.energy_j.terms["frozen"] == pytest.approx(found.ledger.energy_j.end, rel=1e-3)
    assert len(run.impacts) == run.impacts.tick.size == 0


def test_too_long_a_step_is_a_warning_and_fails_the_check():
    scene = attracting(cloud(mass_kg=30))
    with pytest.warns(softsim.SoftsimWarning, match="energy is out by"):
        result = softsim.check(scene, ticks=120)
    assert [each.name for each in result.checks if each.status != "passed"] == ["particles/energy_error"]
    assert softsim.check("cluster", ticks=120)
