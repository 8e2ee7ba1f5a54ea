"""Spec 11.4, 11.5 and 5.5: a q8 point's sub-steps, speed cap and ledgers. Also the rounding `away`."""

import json
import math
from itertools import pairwise

import numpy as np
import pytest

from oracle_fixtures import Json, kick, matched, point, scene, wander
from oracle_motion import along_x, push, run, still
from softsim_oracle.errors import Refused
from softsim_oracle.ledgers import ENERGY_TERMS, MOMENTUM_TERMS
from softsim_oracle.q8_mass import substep_coefficients
from softsim_oracle.replay import Run
from softsim_oracle.scene import parse_scene

FREE: Json = {"k": [0] * 4, "c": [0] * 4, "clamp_units": 2**22}


@pytest.mark.parametrize(
    ("v", "truncated", "away"), [(0, 0, 0), (1, 1, 0), (4, 3, 3), (5, 4, 3), (-1, -1, 0), (-5, -4, -3)]
)
def test_the_damper_is_rounded_as_the_point_says(v: int, truncated: int, away: int) -> None:
    keys = FREE | {"c": [256] * 4}
    document = scene(points=[point(**keys), point("b", **keys, rounding="away")], kicks=[kick(1, [v] * 3)])
    assert run(document, still(1))[0][1].velocities == [(truncated,) * 3, (away,) * 3]


def test_a_bodys_regions_take_its_rounding_and_its_sub_steps() -> None:
    keys = {"rounding": "away", "substeps": 3}
    hair = point(k=[200] * 4, c=[60] * 4, clamp_units=6, **keys)
    body = {"name": "", "follow": "hand", "seed": 1} | keys
    rows, _ = run(scene(points=[hair], bodies=[body]), along_x(0, 300, 700, 800, 800, 800))
    assert rows[-1].velocities[1] == rows[-1].velocities[0] != (0, 0, 0)


def test_a_sub_steps_coefficients_are_rounded_to_nearest_from_those_before_the_caps() -> None:
    (spring,) = parse_scene(json.dumps(scene(points=[point(k=[5, 6, 9000, -7], c=[2, 3, 2**62, -7])]))).points
    assert substep_coefficients(spring, 2) == ((1, 2, 2250, 0), (1, 2, 2**39, 0))


def test_on_a_still_anchor_sub_steps_are_the_ticks_of_a_softer_spring() -> None:
    divided = point(k=[1600, 800, 4800, 320], c=[200, 400, 1200, 80], substeps=4)
    softer = point(k=[100, 50, 300, 20], c=[50, 100, 300, 20])
    rows, (report,) = run(scene(points=[divided], kicks=[kick(1, [803, -403, 99])]), still(15))
    fine, _ = run(scene(points=[softer], kicks=[kick(1, [200, -100, 24])]), still(60))
    assert [row.positions for row in rows] == [row.positions for row in fine[::4]]
    assert np.array_equal(
        [row.velocities for row in rows], 4 * np.array([row.velocities for row in fine[::4]])
    )
    assert report.clamp_ticks > 0


def test_the_anchors_of_sub_steps_lie_on_the_trackers_path() -> None:
    """Half way, a curve from rest with the end tangent 1.5 has gone 5/16 of its length.

    With K_2 = 1024 and no damper the mass reaches that anchor, and then overshoots the last by as much.
    """
    document = scene(points=[point(**FREE | {"k": [4096] * 4}, substeps=2)])
    row = run(document, along_x(1000, 2600))[0][1]
    assert (row.positions, row.velocities) == ([(2600 + 500, 0, 0)], [(2 * 1600, 0, 0)])


def test_the_anchors_of_sub_steps_follow_a_turn() -> None:
    """The turn takes the anchor from x to y."""
    document = scene(points=[point(**FREE | {"k": [4096] * 4}, substeps=2, offset_m=[1600, 0, 0])])
    row = run(document, [*still(0), *still(0, (0.5, 0.5, 0.5, 0.5))])[0][1]
    assert row.positions == [(-500, 1600 + 500, 0)]


def test_more_sub_steps_come_closer_to_the_matched_point() -> None:
    keys = {"k": [round(1024 * (2 * math.pi * 8 / 60) ** 2)] * 4, "c": [0] * 4, "clamp_units": 2**22}
    springs = [point(f"n{n}", **keys, substeps=n) for n in (2, 4)]
    document = scene(unit_m=0.001, points=[point(**keys), *springs, matched(frequency_hz=8, zeta=0)])
    rows, _ = run(document, along_x(*(0.1 * (1 - math.cos(tick / 3)) for tick in range(12))))
    exact = np.array([[row.matched[0].anchor[0] + row.matched[0].offset[0]] for row in rows])
    errors = np.abs(np.array([row.positions for row in rows])[..., 0] / 256000 - exact).max(axis=0)
    assert all(finer < 0.6 * coarser for coarser, finer in pairwise(errors))


@pytest.mark.parametrize(
    ("substeps", "w", "v", "cap_ticks"),
    [
        ({}, [60, 0, -80], (60, 0, -80), 0),
        ({}, [303, 0, -404], (60, 0, -80), 1),
        ({"substeps": 3}, [303, 0, -404], (57, 0, -78), 1),  # L is 33, and the root of 101² + 134² is 167.
    ],
)
def test_the_speed_cap_scales_the_velocity_after_the_step(
    substeps: Json, w: list[int], v: tuple[int, ...], cap_ticks: int
) -> None:
    document = scene(speed_cap_m_s=60 * 100.9, points=[point(**FREE, **substeps)], kicks=[kick(1, w)])
    rows, (report,) = run(document, still(2))
    assert (rows[1].velocities, report.cap_ticks) == ([v], cap_ticks)


def test_a_kick_in_metres_is_rounded_half_away_from_zero() -> None:
    document = scene(points=[point(**FREE)], kicks=[push(1, [150, -150, 29])])
    assert run(document, still(1))[0][1].velocities == [(3, -3, 0)]


def test_a_velocity_that_fits_a_sub_step_but_not_a_tick_is_refused_as_a_jump() -> None:
    document = scene(points=[point(**FREE | {"k": [4096] * 4}, substeps=2)])
    with pytest.raises(Refused, match="over a whole tick") as caught:
        run(document, along_x(0, 1.9e9))
    assert (caught.value.tick, caught.value.cause) == (1, "jump")


def test_a_jump_in_one_sub_step_comes_before_a_bad_anchor_in_the_next() -> None:
    for keys, cause in ({}, "anchor"), ({"substeps": 2}, "jump"):
        with pytest.raises(Refused) as caught:
            run(scene(points=[point(**keys)]), along_x(0, 2**47))
        assert caught.value.cause == cause


def test_what_the_division_loses_is_booked_as_snap_and_what_the_cap_takes_as_clamp() -> None:
    """v goes from 302 to 300, and then L = 33 leaves 99. A free point's energy is v²."""
    document = scene(speed_cap_m_s=6000, points=[point(**FREE, substeps=3)], kicks=[kick(1, [302, 0, 0])])
    _, (report,) = run(document, still(1))
    assert [term[0] for term in report.momentum_q8] == [302, 0, 0, 99 - 300, -2]
    assert report.energy_q8 == [302**2, 0, 0, 0, 99**2 - 300**2, 300**2 - 302**2, 0]


def test_a_change_of_count_is_booked_as_branch() -> None:
    """Tick 1 leaves x = v = 600. Tick 2 has two sub-steps, whose K is 100."""
    rule = {"min": 1, "max": 2, "travel_m": 1000, "budget": 9}
    spring = point(**FREE | {"k": [400] * 4}, substeps="adaptive")
    document = scene(adaptive=rule, points=[spring], kicks=[kick(1, [600, 0, 0]), kick(2, [600, 0, 0])])
    rows, (report,) = run(document, still(2))
    assert [row.substeps for row in rows] == [0, 1, 2]
    assert report.energy_q8[-1] * 2048 == (2 * 100 * (4 - 2) - 2 * 400 * (1 - 1)) * 600 * 600


def test_both_ledgers_close_while_the_count_changes() -> None:
    k, c = [2980, 800, 7130, 293], [529, 274, 2819, 525]
    document = scene(
        unit_m=0.013,
        speed_cap_m_s=1,
        adaptive={"min": 1, "max": 6, "travel_m": 0.006, "budget": 99},
        points=[point(k=k, c=c, clamp_units=1, substeps="adaptive", rounding="away")],
        kicks=[kick(9, [41, -301, 25]), kick(20, [7, 7, 7])],
    )
    replaying = Run(parse_scene(json.dumps(document)), [(20, "hand")])
    (ledger,), counts = replaying.ledgers, set()
    for poses in wander(130, 1):
        row = replaying.advance(poses)
        n, energy = max(row.substeps, 1), 0
        for axis in range(3):
            x, v = row.positions[0][axis] - row.anchors[0][axis], row.velocities[0][axis]
            branch = (0, 2 if x < 0 else 1, 3)[axis]
            k_n, c_n = min((k[branch] + n * n // 2) // (n * n), 3600), min((c[branch] + n // 2) // n, 1000)
            energy += (2048 - c_n) * v * v + 2 * k_n * n * n * x * x - 2 * k_n * n * x * v
            assert sum(term[axis] for term in ledger.momentum.values()) == v
        assert sum(ledger.energy.values()) == energy
        counts.add(n)
    assert counts == set(range(1, 7))
    assert all(ledger.energy[term] for term in ENERGY_TERMS)
    assert all(any(ledger.momentum[term]) for term in MOMENTUM_TERMS)


@pytest.mark.parametrize("part", [point(substeps=64), matched(substeps=64)], ids=["q8", "matched"])
def test_a_tick_of_many_sub_steps_shows_progress(part: Json, monkeypatch: pytest.MonkeyPatch) -> None:
    """Otherwise `verify` would take a long replay for a hang, and call the file damaged."""
    monkeypatch.setattr("softsim_oracle.replay._SUBSTEPS_PER_HEARTBEAT", 32)
    beats: list[int] = []
    replaying = Run(parse_scene(json.dumps(scene(points=[part]))), heartbeat=beats.append)
    for poses in along_x(0, 1, 2):
        replaying.advance(poses)
    assert beats == [1, 1, 2, 2]
