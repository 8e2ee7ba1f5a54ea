"""Spec 8: the search of every state, and the `deadzone` command."""

import json
import random
from itertools import product

import numpy as np
import pytest

from oracle_fixtures import Json
from softsim_oracle import orbits, q8, rest
from softsim_oracle.axis import Axis, make_axis
from softsim_oracle.cli import main
from softsim_oracle.rest import search

Capture = pytest.CaptureFixture[str]
Pair = tuple[int, int]

SPRINGS = [
    ((300, 300), (80, 80)),
    ((80, 713), (274, 819)),
    ((2378, 2378), (708, 708)),
    ((3600, 3600), (0, 0)),
    ((1024, 1024), (0, 0)),
    ((0, 200), (100, 0)),
    ((0, 0), (0, 0)),
    ((1, 3000), (1, 1000)),
    ((5000, -5), (-1, 1 << 62)),
]


def scalar_step(
    k: Pair, c: Pair, limit: int, snap: bool, state: Pair, away: bool = False
) -> tuple[Pair, bool]:
    """The oracle's tick on the y axis. The limit is in Q8, so that a test can afford every state."""
    whole = q8.make_spring((7, *k, 9), (7, *c, 9), 0, snap)
    spring = q8.Spring(whole.above, whole.below, limit, snap, away)
    step = q8.step(spring, (0, state[0], 0), (0, state[1], 0), q8.ZERO)
    return (step.position[1], step.velocity[1]), step.clamped


def walk_every_state(axis: Axis) -> Json:
    """Spec 8.2 and 8.3 again, one state at a time."""
    limit, top = axis.limit, axis.top_speed
    states = list(product(range(-limit, limit + 1), range(-top, top + 1)))
    steps = {state: scalar_step(axis.k, axis.c, limit, axis.snap, state, axis.away) for state in states}
    times: dict[Pair, float] = {(0, 0): 0}
    endings = []
    for state in states:
        path = []
        while state not in times and state not in path:
            path.append(state)
            state = steps[state][0]
        if state in path:
            endings.append(path[path.index(state) :])
        for ticks, earlier in enumerate(reversed(path), 1):
            times[earlier] = times.get(state, np.inf) + ticks
    endings.sort(key=lambda ending: (max(ending)[0] - min(ending)[0], max(ending)), reverse=True)
    counted = [(time, *state) for state, time in times.items() if abs(state[1]) <= 2 * limit]
    resting = [entry for entry in counted if entry[0] < np.inf]
    worst, x, v = max(resting)
    return {
        "rests": not endings,
        "cycles": [
            {
                "period_ticks": len(ending),
                "min_q8": min(ending)[0],
                "max_q8": max(ending)[0],
                "start_offset_q8": max(ending)[0],
                "start_velocity_q8": max(ending)[1],
                "hits_clamp": any(steps[state][1] for state in ending),
            }
            for ending in endings
            if len(ending) > 1
        ],
        "stuck_offsets_q8": sorted(ending[0][0] for ending in endings if len(ending) == 1),
        "time_to_rest": {
            "states": len(counted),
            "restless_states": len(counted) - len(resting),
            "worst_ticks": worst,
            "start_offset_q8": x,
            "start_velocity_q8": v,
        },
    }


@pytest.mark.parametrize(("k", "c"), SPRINGS)
@pytest.mark.parametrize("snap", [True, False])
@pytest.mark.parametrize("clamp_units", [0, 1, 13])
@pytest.mark.parametrize("away", [False, True])
def test_the_vectorised_step_is_the_scalar_step(
    k: Pair, c: Pair, snap: bool, clamp_units: int, away: bool
) -> None:
    axis = make_axis(k, c, clamp_units, snap, away)
    limit, top = axis.limit, axis.top_speed
    pick = random.Random(8).randint
    near = range(-14, 15)
    states = list(product([*near, -limit, 1 - limit, limit - 1, limit], [*near, -top, top]))
    states += [(pick(-limit, limit), pick(-top, top)) for _ in range(600)]
    x, v, clamped = (column.tolist() for column in axis.step(*np.array(states, np.int32).T))
    expected = [scalar_step(k, c, 256 * clamp_units, snap, state, away) for state in states]
    assert list(zip(zip(x, v, strict=True), clamped, strict=True)) == expected


@pytest.mark.parametrize(("k", "c"), SPRINGS)
@pytest.mark.parametrize("snap", [True, False])
@pytest.mark.parametrize("away", [False, True])
def test_no_tick_leaves_the_searched_states_and_all_others_enter_them(
    k: Pair, c: Pair, snap: bool, away: bool
) -> None:
    axis = make_axis(k, c, 1, snap, away)
    top = max(512, 256 * min(max(k), 3600) // 1024)
    assert (axis.limit, axis.top_speed) == (256, top)
    x, v, _ = axis.step(*np.mgrid[-256:257, -top : top + 1].astype(np.int32))
    assert np.abs(x).max() <= 256
    assert np.abs(v).max() <= top

    far = [sign * size for sign in (-1, 1) for size in (0, 256, 257, top + 1, 2 * top, 1 << 28)]
    for state in product(far, far):
        for _ in range(64):
            if abs(state[0]) <= 256 and abs(state[1]) <= top:
                break
            state, _ = scalar_step(k, c, 256, snap, state, away)
        else:
            pytest.fail(f"{state} is still outside")


@pytest.mark.parametrize(("k", "c"), SPRINGS)
@pytest.mark.parametrize(("snap", "away"), [(True, False), (False, False), (True, True)])
def test_the_search_equals_a_plain_walk(
    k: Pair, c: Pair, snap: bool, away: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    capped = make_axis(k, c, 0, snap)
    small = Axis(capped.k, capped.c, 24, max(48, 24 * max(capped.k) // 1024), snap, away)
    monkeypatch.setattr(rest, "make_axis", lambda *_: small)
    # As text, which also compares the order of the keys and tells true from 1.
    assert json.dumps(search(k, c, 1, snap, away)) == json.dumps(walk_every_state(small))


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 8, 9, 1000])
def test_a_path_as_long_as_the_table_is_followed_to_its_end(length: int) -> None:
    recurs, steps = orbits.follow(np.maximum(np.arange(length, dtype=np.int32) - 1, 0), 0)
    assert np.flatnonzero(recurs).tolist() == [0]
    assert steps.tolist() == list(range(length))


def test_the_skirt_has_nine_cycles_of_twelve_ticks() -> None:
    result = search((300, 300), (80, 80), 5, True)
    assert [cycle["period_ticks"] for cycle in result["cycles"]] == [12] * 9
    assert result["rests"] is False


def test_a_soft_spring_without_the_snap_cycles_and_sticks() -> None:
    result = search((60, 60), (100, 100), 2, False)
    assert len(result["cycles"]) == 53
    assert result["stuck_offsets_q8"] == [x for x in range(-17, 18) if x]


def test_a_stiff_spring_bounces_between_the_ends_of_the_clamp() -> None:
    k, c = (2378, 2378), (708, 708)
    assert scalar_step(k, c, 512, True, (512, 515)) == ((-512, -515), True)
    assert {
        "period_ticks": 2,
        "min_q8": -512,
        "max_q8": 512,
        "start_offset_q8": 512,
        "start_velocity_q8": 515,
        "hits_clamp": True,
    } in search(k, c, 2, True)["cycles"]


def test_a_pinned_axis_rests(capsys: Capture) -> None:
    assert main(["deadzone", "--k", "0", "--c", "0", "--clamp", "0"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "RESTS: 0 cycles, 0 stuck offsets. Lengths are in Q8.",
        "  States that never rest: 0 of 1",
        "  Longest time to rest: 0 ticks, from x = 0, v = 0",
    ]


def test_the_snap_decides_the_exit_status(capsys: Capture) -> None:
    arguments = ["deadzone", "--k", "179", "--c", "410", "--clamp", "1"]
    assert main(arguments) == 0
    assert main([*arguments, "--no-snap"]) == 1
    assert "Stuck offsets lie from -5 to 5" in capsys.readouterr().out


def test_rounding_the_damper_away_brings_the_skirt_to_rest(capsys: Capture) -> None:
    arguments = ["deadzone", "--k", "300", "--c", "80", "--clamp", "1", "--json", "--rounding"]
    for rounding, status in ("truncate", 1), ("away", 0):
        assert main([*arguments, rounding]) == status
        assert json.loads(capsys.readouterr().out)["rounding"] == rounding


def test_a_long_list_of_cycles_is_cut_short(capsys: Capture) -> None:
    assert main(["deadzone", "--k", "60", "--c", "100", "--clamp", "1", "--no-snap"]) == 1
    out = capsys.readouterr().out
    assert out.startswith("DOES NOT REST: 53 cycles, 34 stuck offsets.")
    assert out.count("A cycle of") == 10
    assert "And 43 more" in out


def test_json_holds_the_axis_and_the_whole_result(capsys: Capture) -> None:
    assert main(["deadzone", "--k=-5,713", "--c", "274,0", "--clamp", "1", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    del report["oracle_version"]
    axis = {"k": [-5, 713], "c": [274, 0], "clamp_units": 1, "snap": True, "rounding": "truncate"}
    assert report == {"ok": False, "status": 1, **axis, **search((-5, 713), (274, 0), 1, True)}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--k 1", "required: --c"),
        ("--k 1,2,3 --c 1", "one integer, or two"),
        ("--k 1, --c 1", "one integer, or two"),
        ("--k 1 --c 0.5", "one integer, or two"),
        ("--k 1 --c 1 --rounding up", "--rounding: invalid choice"),
        ("--k 1 --c 1 --clamp 1.5", "--clamp"),
        ("--k 1 --c 1 --clamp -1", "from 0 to 4194304"),
        ("--k 1 --c 1 --clamp 4194305", "from 0 to 4194304"),
        ("--k 1 --c 1 --clamp 14", "too many to hold in 2 GB"),
        ("--k 1 --c 1 --clamp 4194304", "up to 13 units"),
        ("--k 1,3600 --c 1 --clamp 10", "up to 9 units"),
    ],
)
def test_bad_usage_is_refused(arguments: str, cause: str, capsys: Capture) -> None:
    assert main(["deadzone", *arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err


def test_too_many_cycles_are_refused(capsys: Capture, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(rest, "MOST_CYCLES", 8)
    assert main(["deadzone", "--k", "300", "--c", "80", "--clamp", "1", "--json"]) == 2
    assert "its 9 cycles are too many" in json.loads(capsys.readouterr().out)["message"]
