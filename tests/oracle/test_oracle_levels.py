"""Spec 20.2 and 20.5: what the levels of a group keep, and how levels are chosen."""

import json
import random
from typing import Any

import numpy as np
import pytest

from oracle_fixtures import Json, at, scene
from oracle_matter import FLOOR, ZERO, detailed, group, matter_rows, particles, tissue, tissues
from oracle_rigs import dangling
from softsim_oracle.errors import BadInput, Failure
from softsim_oracle.matter import GroupRow, MatterRow
from softsim_oracle.pacing import Pacing
from softsim_oracle.replay import Run
from softsim_oracle.scene import parse_scene

G, SOFTENING_M = 0.05, 0.1
EYE = {"follow": "eye", "position_m": ZERO}
SPRING = {"between": ["dust.0", "dust.1"], "stiffness_n_m": 3, "rest_m": 0.5}


def swarm(n: int, **changes: Any) -> Json:
    rng = random.Random(n)
    x, v = ([[rng.uniform(-size, size) for _ in range(3)] for _ in range(n)] for size in (1, 0.3))
    cloud = group(x, v, mass_kg=[rng.uniform(0.5, 2) for _ in range(n)])
    return particles(cloud, attraction_n_m2_kg2=G, softening_m=SOFTENING_M, **changes)


def measures(document: Json, row: GroupRow) -> dict[str, Any]:
    m, x, v = np.array(document["particles"]["groups"][0]["mass_kg"]), *map(np.array, row)
    r = x - m @ x / m.sum()
    pairs = np.outer(m, m) / np.sqrt(((x[:, None] - x) ** 2).sum(axis=2) + SOFTENING_M**2)
    return {
        "center": m @ x,
        "momentum": m @ v,
        "kinetic": m @ (v * v).sum(axis=1),
        "moments": (r.T * m) @ r,
        "binding": np.triu(pairs, 1).sum(),
    }


def changes(rows: list[MatterRow]) -> list[tuple[int, str, str, str]]:
    return [(each.tick, each.part, each.to_level, each.cause) for row in rows for each in row.changes]


def test_a_coarse_group_follows_the_fine_one_across_windows() -> None:
    document = swarm(5, springs=[SPRING], gravity_m_s2=[0, -1, 0], substeps=4)
    fine, coarse = (matter_rows(each, 70) for each in (document, detailed(document, (0, "dust", "coarse"))))
    for t in 1, 17, 32, 70:
        assert 0 < np.abs(np.subtract(coarse[t].groups, fine[t].groups)).max() < 2e-3


@pytest.mark.parametrize("drift_m", [0, 1])
def test_a_coarse_group_repays_what_an_active_one_gives_it(drift_m: float) -> None:
    ball = group([(-0.5, 0, 0)], [(3, 0, 0)], name="ball", radius_m=0.1)
    document = detailed(
        particles(group([ZERO]), ball), (0, "dust", "coarse"), (20, "dust", "fine"), drift_m=drift_m
    )
    rows = matter_rows(document, 20)
    assert np.array([each.velocities[0] for each in rows[20].groups]) == pytest.approx(
        np.array([(3, 0, 0), ZERO])
    )
    assert (rows[19].groups[0].positions[0][0] > 0.5) == (drift_m == 0)
    assert rows[20].changes[0].pop_m == pytest.approx(rows[20].groups[0].positions[0][0] if drift_m else 0)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 13])
@pytest.mark.parametrize("close_on", ["moments", "energies", "shells"])
def test_new_particles_have_what_was_kept_of_the_old(close_on: str, n: int) -> None:
    document = detailed(swarm(n), (0, "dust", "collapsed"), (30, "dust", "fine"), close_on=close_on)
    keys, rows = document["particles"]["groups"][0], matter_rows(document, 30)
    old = measures(document, GroupRow(keys["position_m"], keys["velocity_m_s"]))
    new = measures(document, rows[30].groups[0])
    assert len(set(rows[29].groups[0].positions)) == 1
    assert new["center"] == pytest.approx(old["center"] + old["momentum"] * 0.5)
    for kept in "momentum", "kinetic", "moments" if close_on == "moments" else "binding":
        assert new[kept] == pytest.approx(old[kept], rel=1e-9)


def test_new_particles_depend_on_the_seed_and_the_tick() -> None:
    def offset(seed: int, tick: int) -> Any:
        document = detailed(swarm(6), (0, "dust", "collapsed"), (tick, "dust", "fine"), seed=seed)
        a, b, *_ = matter_rows(document, tick)[-1].groups[0].positions
        return np.subtract(a, b)

    assert min(np.abs(offset(1, 1) - other).max() for other in (offset(2, 1), offset(1, 2))) > 0.01


def test_hysteresis_puts_each_change_beyond_its_threshold() -> None:
    document = detailed(particles(group([ZERO])), observer=EYE, distances_m=[10, 20], hysteresis=0.1)
    rows = matter_rows(document, [at((x, 0, 0)) for x in (10.9, 11.1, 9.1, 8.9, 50, 18.1, 17.9)])
    assert [row.ranks[0] for row in rows] == [0, 1, 1, 0, 2, 2, 1]
    assert {cause for *_, cause in changes(rows)} == {"view"}


def test_by_size_the_smaller_part_gives_way_first() -> None:
    document = tissues(tissue(name="small"), tissue(name="large", size_m=[0.1, 0.4, 0.1]))
    poses = [at(ZERO, (x, 0, 0)) for x in (0.9, 1.1, 3.9, 4.1)]
    rows = matter_rows(detailed(document, observer=EYE, sizes_rad=[0.1]), poses)
    assert changes(rows) == [(1, "small", "reduced", "view"), (3, "large", "reduced", "view")]


def test_the_budget_goes_to_held_parts_and_then_to_the_nearest() -> None:
    """A cube costs 4, 2, 1 and 0 joints."""
    document = tissues(*(tissue(name=f"at{x}", offset_m=[x, 0, 0]) for x in (3, 1, 2)))
    events = (1, "at3", "fine"), (2, "at3", "auto")
    rows = matter_rows(detailed(document, *events, budget={"joints": 7, "checks": None}), [at(ZERO)] * 3)
    assert [row.ranks for row in rows] == [[2, 0, 1], [0, 1, 2], [2, 0, 1]]
    assert [cause for *_, cause in changes(rows[1:2])] == ["event", "budget", "budget"]


@pytest.mark.parametrize(("checks", "rank"), [(10, 0), (9, 1)])
def test_a_group_costs_a_check_for_each_pair_and_each_wall(checks: int, rank: int) -> None:
    document = particles(group([(x, 1, 0) for x in range(4)], radius_m=0.1), walls=[FLOOR])
    assert matter_rows(detailed(document, budget={"joints": None, "checks": checks}), 1)[0].ranks == [rank]


def test_an_overdrawn_budget_takes_nothing_from_a_part_that_does_not_use_it() -> None:
    document = swarm(3, walls=[FLOOR]) | {"tissues": [tissue()]}
    held = detailed(document, (0, "dust", "fine"), budget={"joints": None, "checks": 1})
    assert matter_rows(held, [at(ZERO)] * 2)[0].ranks == [0, 0]


def test_no_budget_collapses_a_group_that_has_a_spring() -> None:
    document = detailed(swarm(2, springs=[SPRING]), budget={"joints": 0, "checks": 0})
    assert changes(matter_rows(document, 1)) == [(0, "dust", "coarse", "budget")]


def test_particles_with_detail_cannot_take_variable_steps() -> None:
    with pytest.raises(Failure, match="cannot run with variable steps"):
        Run(parse_scene(json.dumps(detailed(swarm(1)))), (), Pacing([0.0, 0.01], "variable", 1, 60))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (detailed(scene()), "is only for a scene with particles, a tissue or a chain"),
        (detailed(swarm(2), (0, "mist", "fine")), "names no part: 'mist'"),
        (detailed(swarm(2, springs=[SPRING]), (0, "dust", "collapsed")), "not 'collapsed'"),
        (detailed(swarm(2), sizes_rad=[], distances_m=[]), "must not have the key 'distances_m'"),
        (detailed(swarm(2), distances_m=[2, 1]), "must never fall"),
        (detailed(swarm(2), sizes_rad=[1, 2]), "must never rise"),
        (detailed(swarm(2), distances_m=[1, 2, 3, 4]), "at most 3 items"),
        (detailed(swarm(2), colliders=["floor"]), "names no collider"),
        (detailed(tissues(tissue()), springs=[]), "springs must have 1 items"),
        (detailed(dangling("vrm"), spring={"name": "other"}), "name must be 'tail'"),
        (detailed(dangling("vrm") | {"tissues": [tissue(name="chains")]}), "'chains' a second time"),
    ],
)
def test_a_scene_that_breaks_a_rule_is_rejected(document: Json, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        parse_scene(json.dumps(document))
