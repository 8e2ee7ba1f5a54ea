import copy
import pickle

import numpy as np
import pytest

import softsim
from softsim import InputError, Stepper
from softsim_oracle import q8 as oracle_q8
from support import GAIT, REGIONS

HAIR = {"points": [{"name": "hair", "k": 200, "c": 60}]}
PAIR = {
    "points": [
        {"name": "tail", "k": 200, "c": 60, "follow": "head", "offset_m": [0, 0.05, 0.12]},
        {"name": "cuff", "k": 300, "c": 80, "follow": "right_hand", "offset_m": [0.1, 0, 0]},
    ],
    "kicks": [{"tick": 100, "part": "cuff", "velocity_q8": [5, 300, -7]}],
}


def test_a_runs_input_gives_that_runs_bits_through_a_pickle_midway():
    run = softsim.run(PAIR, GAIT)
    rows = np.concatenate([run["input/position_m"], run["input/rotation"]], axis=2)
    poses = [dict(zip(run["input/name"], row, strict=True)) for row in rows]
    stepper = Stepper(PAIR, poses[0])
    hashes = [stepper.read().hash]
    for pose in poses[1:]:
        stepper.step(pose)
        hashes.append(stepper.read().hash)
        if stepper.tick == 50:
            stepper = pickle.loads(pickle.dumps(stepper))
    assert hashes == run.hash.tolist()
    state = stepper.read()
    assert (state.tick, state.time_s) == (run.tick[-1], run.time[-1])
    for name in ("anchor_m", "position_m", "anchor_q8", "position_q8", "velocity_q8", "offset_q8"):
        assert np.array_equal(getattr(state, name), getattr(run.points, name)[-1])


def test_a_kick_and_its_ticks_are_the_oracles():
    stepper = Stepper(HAIR)
    stepper.kick([40, -900, 7])
    stepper.step(ticks=25)
    spring, state = oracle_q8.make_spring((200,) * 4, (60,) * 4, 6, True), ((0, 0, 0), (40, -900, 7))
    for _ in range(25):
        state = oracle_q8.step(spring, *state, (0, 0, 0))[:2]
    assert (tuple(stepper.read().position_q8[0]), tuple(stepper.read().velocity_q8[0])) == state


def test_a_kick_reaches_only_the_part_named():
    stepper = Stepper("body")
    stepper.kick([0, 9, 0], "skirt")
    assert stepper.read().velocity_q8[:, 1].tolist() == [9 * (name == "skirt") for name in REGIONS]
    assert repr(stepper) == "<Stepper: 6 points following root, at tick 0 of 60 Hz>"


@pytest.mark.parametrize("twin_of", [Stepper.copy, copy.copy, copy.deepcopy])
def test_a_copy_goes_its_own_way_and_keeps_the_pose(twin_of):
    stepper = Stepper(HAIR, [0.1, 1.6, 0])
    stepper.step([0.11, 1.6, 0])
    before, twin = stepper.read().hash, twin_of(stepper)
    twin.step(ticks=5)
    assert stepper.read().hash == before
    stepper.step([0.11, 1.6, 0], ticks=5)
    assert stepper.read().hash == twin.read().hash


def test_seating_starts_again_at_rest():
    stepper = Stepper(HAIR)
    stepper.step([0, 0.05, 0])
    stepper.seat([1, 2, 3])
    assert stepper.read().hash == Stepper(HAIR, [1, 2, 3]).read().hash
    assert stepper.read().position_m.tolist() == [[1, 2, 3]]


STILL = {"head": [0, 0, 0], "right_hand": [0, 0, 0]}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda it: it.step([0, 0, 0]), "one for each of: head, right_hand"),
        (lambda it: it.step(STILL | {"head": [0, 0]}), r"the shape is \(2,\)"),
        (lambda it: it.step(STILL | {"head": [0, np.nan, 0]}), "not finite"),
        (lambda it: it.step(STILL | {"head": [0, 0, 0, 0, 90, 0, 1]}), "norm is 90"),
        (lambda it: it.step({"head": [0.01, 0, 0], "right_hand": [1e7, 0, 0]}), 'tick 2, point "cuff"'),
        (lambda it: it.step(ticks=-1), "out of range"),
        (lambda it: it.kick([0.5, 0, 0]), "not an exact integer"),
        (lambda it: it.kick([2**50, 0, 0]), "too large"),
        (lambda it: it.kick([1, 0, 0], "tial"), 'Did you mean "tail"'),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refusal_names_the_cause_and_changes_nothing(call, words):
    stepper = Stepper(PAIR)
    stepper.step(STILL | {"head": [0, 0.02, 0]})
    before = pickle.dumps(stepper)
    with pytest.raises(InputError, match=words):
        call(stepper)
    assert pickle.dumps(stepper) == before


def test_an_altered_pickle_is_refused():
    stepper = Stepper(HAIR)
    stepper.kick([0, 777, 0])
    with pytest.raises(softsim.DamagedRunError):
        pickle.loads(pickle.dumps(stepper).replace(b",777,", b",778,"))
