"""Spec 2.8: every value that the game's own source gave."""

import json

import pytest

from oracle_fixtures import ROOT, Json, at, kick, point, scene
from softsim_oracle import coefficients
from softsim_oracle.replay import Row, replay
from softsim_oracle.scene import parse_scene

POINTS = json.loads((ROOT / "corpora/vectors/q8_points.json").read_text())
BODY = json.loads((ROOT / "corpora/vectors/q8_body.json").read_text())


def states(row: Row) -> list[list[int]]:
    return [[*p, *v] for p, v in zip(row.positions, row.velocities, strict=True)]


def test_the_vectors_hold_nothing_that_these_tests_skip() -> None:
    assert set(POINTS) == {"about", "cases"}
    keys = {"name", "k", "c", "clamp_units", "kicks", "anchor_q8", "state_q8"}
    assert {frozenset(case) for case in POINTS["cases"]} == {frozenset(keys)}
    assert set(BODY) == {"derived", "seeds", "crowd"}
    assert set(BODY["crowd"]) == {"about", "checksum_after_tick", "body_0_after_tick_600"}
    assert min(len(BODY["derived"]), len(BODY["seeds"]), len(BODY["crowd"]["checksum_after_tick"])) > 0


@pytest.mark.parametrize("case", POINTS["cases"], ids=lambda case: case["name"])
def test_a_point_moves_as_in_the_game(case: Json) -> None:
    document = scene(
        points=[point(k=case["k"], c=case["c"], clamp_units=case["clamp_units"])],
        kicks=[kick(each["tick"], each["velocity_q8"]) for each in case["kicks"]],
    )
    rows, _ = replay(parse_scene(json.dumps(document)), [at(anchor) for anchor in case["anchor_q8"]])
    assert [list(row.anchors[0]) for row in rows] == case["anchor_q8"]
    assert [states(row)[0] for row in rows] == case["state_q8"]


@pytest.mark.parametrize("case", BODY["derived"], ids=lambda case: case["frequency_mhz"])
def test_a_frequency_gives_the_games_coefficients(case: Json) -> None:
    f = case["frequency_mhz"]
    chest = coefficients.body(f)[1]
    derived = {"k_symmetric": coefficients.k_sym(f), "chest_k": list(chest.k), "chest_c": list(chest.c)}
    assert {"frequency_mhz": f, **derived} == case


@pytest.mark.parametrize("case", BODY["seeds"], ids=lambda case: case["seed"])
def test_a_seed_gives_the_games_frequency(case: Json) -> None:
    seed = case["seed"]
    assert case == {
        "seed": seed,
        "hash": coefficients.seed_hash(seed, 101),
        "fullness": coefficients.fullness(seed),
        "frequency_mhz": coefficients.frequency_from_seed(seed),
    }


def test_a_crowd_of_bodies_gives_the_games_checksums() -> None:
    def tri(t: int, p: int) -> int:
        return abs(t % (2 * p) - p)

    def root(t: int, b: int) -> tuple[int, int, int]:
        return tri(t + b, 7 + b % 3) + 10 * b, tri(2 * t + b, 5) // 2, t * (b % 4) // 8

    document = scene(
        unit_m=1,
        points=[],
        bodies=[{"name": f"b{b}", "follow": f"t{b}", "seed": BODY["seeds"][b]["seed"]} for b in range(16)],
        kicks=[kick(t, [40, -300, 25]) for t in range(97, 601, 97)],
    )
    rows, _ = replay(
        parse_scene(json.dumps(document)), [at(*(root(t, b) for b in range(16))) for t in range(601)]
    )
    checksums = BODY["crowd"]["checksum_after_tick"]
    assert {tick: rows[int(tick)].checksum for tick in checksums} == checksums
    assert states(rows[600])[:6] == BODY["crowd"]["body_0_after_tick_600"]
