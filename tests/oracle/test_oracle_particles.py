"""Spec 18: particles, against mechanics done by hand."""

import json
import math

import numpy as np
import pytest

from oracle_fixtures import Json, at, point
from oracle_matter import FLOOR, ZERO, group, matter_rows, particles
from softsim_oracle.draws import Generator
from softsim_oracle.errors import BadInput, Refused
from softsim_oracle.scene import parse_scene

PAIR = (-0.5, 0, 0), (0.5, 0, 0)
SPRING = {"between": ["dust.0", "dust.1"], "stiffness_n_m": 1, "rest_m": 0}


def test_leapfrog_is_exact_for_a_free_fall() -> None:
    document = particles(group([ZERO], [(1, 2, 0)]), gravity_m_s2=[0, -10, 0], substeps=3)
    (position,), (velocity,) = matter_rows(document, 60)[-1].groups[0]
    assert position == pytest.approx((1, 2 - 5, 0), abs=1e-12)
    assert velocity == pytest.approx((1, 2 - 10, 0), abs=1e-12)


def test_two_masses_orbit_in_keplers_period() -> None:
    """1 kg and 3 kg, a metre apart. G is such that they go round in 2 s."""
    pair = group(
        [(0.75, 0, 0), (-0.25, 0, 0)], [(0, 0.75 * math.pi, 0), (0, -0.25 * math.pi, 0)], mass_kg=[1, 3]
    )
    rows = matter_rows(particles(pair, attraction_n_m2_kg2=math.pi**2 / 4, substeps=8), 120)
    assert rows[30].groups[0].positions[0] == pytest.approx((0, 0.75, 0), abs=1e-4)
    assert rows[120].groups[0].positions[1] == pytest.approx((-0.25, 0, 0), abs=1e-4)
    assert np.array([1, 3]) @ rows[77].groups[0].velocities == pytest.approx(ZERO, abs=1e-13)


def test_a_spring_rings_at_the_frequency_of_the_reduced_mass() -> None:
    spring = SPRING | {"stiffness_n_m": 2 * math.pi**2, "rest_m": 0.8}  # 1 Hz, for half a kilogram.
    rows = matter_rows(particles(group(PAIR), springs=[spring], substeps=8), 30)
    assert [rows[t].groups[0].positions[1][0] for t in (15, 30)] == pytest.approx([0.4, 0.3], abs=1e-5)


@pytest.mark.parametrize(("restitution", "after"), [(1, [-1, 1]), (0, [0.5, 0.5])])
def test_an_impact_follows_newtons_law_and_is_recorded(restitution: float, after: list[float]) -> None:
    pair = group(PAIR, [(2, 0, 0), ZERO], radius_m=0.11, mass_kg=[1, 3])
    rows = matter_rows(particles(pair, restitution=restitution), 30)
    assert [v[0] for v in rows[-1].groups[0].velocities] == pytest.approx(after)
    (impact,) = [impact for row in rows for impact in row.impacts]
    assert impact[:5] == (24, "dust.0", "dust.1", 2, pytest.approx(2 - after[0]))


def test_a_slow_particle_comes_to_rest_on_a_wall_with_no_impact() -> None:
    document = particles(
        group([(0, 0.101, 0)], radius_m=0.1), walls=[FLOOR], gravity_m_s2=[0, -10, 0], bounce_m_s=1
    )
    rows = matter_rows(document, 30)
    assert not any(row.impacts for row in rows)
    assert min(row.groups[0].positions[0][1] for row in rows) == pytest.approx(0.1, abs=1e-12)
    assert rows[-1].groups[0].velocities[0] == pytest.approx(ZERO, abs=1e-10)


def test_no_speed_takes_a_particle_through_a_thin_wall() -> None:
    pane = {
        "name": "pane",
        "shape": "box",
        "offset_m": ZERO,
        "size_m": [0.001, 1, 1],
        "rotation": [0, 0, 0, 1],
    }
    rows = matter_rows(particles(group([(-1, 0, 0)], [(900, 0, 0)]), walls=[pane], restitution=0.5), 2)
    assert rows[-1].groups[0].velocities[0] == pytest.approx((-450, 0, 0))
    assert rows[1].impacts[0].other == "pane"


@pytest.mark.parametrize(("aside", "struck"), [(0.19, True), (0.199, True), (0.201, False), (0.3, False)])
@pytest.mark.parametrize("other", ["dust.1", "ball"])
def test_a_near_miss_is_not_struck_and_a_graze_is(other: str, aside: float, struck: bool) -> None:
    """Each shot closes by more than its gap in the tick, along the first normal. The radii sum to 0.2."""
    start, shot = (-0.5, aside, 0), (60, 0, 0)
    if other == "ball":
        ball = {"name": "ball", "shape": "sphere", "offset_m": ZERO, "radius_m": 0.1, "inside": False}
        document = particles(group([start], [shot], radius_m=0.1), walls=[ball])
    else:
        document = particles(group([start, ZERO], [shot, ZERO], radius_m=0.1))
    row = matter_rows(document, 1)[-1]
    assert [impact.other for impact in row.impacts] == ([other] if struck else [])
    assert (row.groups[0].velocities[0] != shot) == struck


def test_a_particle_that_falls_short_is_not_struck_until_the_next_tick() -> None:
    """The first normal puts the touch 0.356 m along the path. It is at 0.438 m, and a tick covers 0.4."""
    pair = group([(-0.5, 0.19, 0), ZERO], [(24, 0, 0), ZERO], radius_m=0.1)
    rows = matter_rows(particles(pair), 2)
    assert rows[1].groups[0].velocities == [(24, 0, 0), ZERO]
    assert [len(row.impacts) for row in rows] == [0, 0, 1]


@pytest.mark.parametrize("bounce_m_s", [0, 0.05, 0.5])
def test_an_overlap_is_pushed_apart_no_faster_than_bounce_m_s(bounce_m_s: float) -> None:
    pair = group([(-0.05, 0, 0), (0.05, 0, 0)], radius_m=0.1, mass_kg=[1, 3])
    rows = matter_rows(particles(pair, bounce_m_s=bounce_m_s), 30)
    assert not any(row.impacts for row in rows)
    for row in rows[1:]:
        assert [v[0] for v in row.groups[0].velocities] == pytest.approx([-0.75 * bounce_m_s, bounce_m_s / 4])


def test_a_shallow_overlap_is_pushed_out_by_a_fifth_in_each_horizon() -> None:
    """The first pass leaves 0.9 mm of the millimetre, and the second has half a tick for a fifth of that."""
    row = matter_rows(particles(group([(0, 0.099, 0)], radius_m=0.1), walls=[FLOOR]), 1)[-1]
    assert row.groups[0].velocities[0] == pytest.approx((0, 0.0009 * 0.2 * 120, 0))
    assert not row.impacts


def test_a_frozen_particle_strikes_as_a_bat_does_but_not_when_it_is_reseated() -> None:
    bat = group([ZERO], name="bat", frozen=True, follow="hand", radius_m=0.1)
    document = particles(bat, group([(0.33, 0, 0)]))
    swing = [at((0.05 * t, 0, 0)) for t in range(7)]
    hit = matter_rows(document, swing)[-1]
    assert hit.groups[0].positions[0] == pytest.approx((0.3, 0, 0))
    assert hit.groups[1].velocities[0] == pytest.approx((6, 0, 0))
    missed = matter_rows(document, [at(ZERO), at((1, 0, 0))], [(1, "hand")])[-1]
    assert missed.groups == [([(1, 0, 0)], [ZERO]), ([(0.33, 0, 0)], [ZERO])]


def test_a_spring_too_stiff_for_its_step_is_refused() -> None:
    with pytest.raises(Refused) as caught:
        matter_rows(particles(group(PAIR), springs=[SPRING | {"stiffness_n_m": 1e12}]), 20)
    # Each tick multiplies the speed by about k h² / (the reduced mass) = 5.6e8, from 1.7e10 in the first.
    assert (caught.value.tick, caught.value.part, caught.value.cause) == (6, "dust", "growth")


def test_the_generator_gives_splitmix64s_words_from_a_state_of_zero() -> None:
    generator = Generator()
    assert [generator.word(), generator.word()] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
    assert Generator(0xE220A8397B1DCDAF - 2**64).word() == 0xE220A8397B1DCDAF


def test_draws_fill_the_ball_evenly() -> None:
    generator = Generator(1, 2, 3)
    drawn = np.array([generator.ball() for _ in range(4000)])
    assert drawn.mean(axis=0) == pytest.approx(ZERO, abs=0.03)
    assert (drawn * drawn).mean(axis=0) == pytest.approx([0.2] * 3, abs=0.015)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (particles(group(PAIR, frozen=True)), "must have a group that is not frozen"),
        (particles(group(PAIR, follow="hand")), "must be null unless the group is frozen"),
        (particles(group([])), "mass_kg must not be empty"),
        (particles(group(PAIR, [ZERO])), "velocity_m_s must have 2 items"),
        (particles(group(PAIR), walls=[FLOOR | {"name": "dust"}]), "'dust' a second time"),
        (particles(group(PAIR), walls=[FLOOR | {"friction": 0}]), "must not have the key 'friction'"),
        (particles(group(PAIR)) | {"points": [point("dust")]}, "'dust' a second time"),
        (particles(group(PAIR[:1]), springs=[SPRING]), "names no particle: 'dust.1'"),
        (particles(group(PAIR), springs=[SPRING | {"between": ["dust.0"] * 2}]), "two different particles"),
    ],
)
def test_a_scene_that_breaks_a_rule_is_rejected(document: Json, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(document))
