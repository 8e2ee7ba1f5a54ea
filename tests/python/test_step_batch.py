import json
import tracemalloc

import numpy as np
import pytest

import softsim
from support import CORPORA

HAIR = {"k": [[200] * 4], "c": [[60] * 4], "clamp_units": [6]}


def plants(count, seed=0):
    random = np.random.default_rng(seed)
    return (
        random.integers(0, 3700, (count, 4)),
        random.integers(0, 1050, (count, 4)),
        random.integers(0, 20, count),
    )


@pytest.mark.parametrize("kernel", softsim.kernels())
def test_every_row_of_the_games_unkicked_cases_is_reproduced(kernel):
    cases = json.loads((CORPORA / "vectors" / "q8_points.json").read_text())["cases"]
    unkicked = [case for case in cases if not case["kicks"]]
    assert len(unkicked) == 7
    for case in unkicked:
        spring = [case["k"]], [case["c"]], [case["clamp_units"]]
        for row, state in enumerate(case["state_q8"]):
            assert softsim.step_batch(*spring, case["anchor_q8"][: row + 1], kernel=kernel).tolist() == [
                state
            ]


def test_no_kernel_or_thread_count_changes_a_bit():
    anchors = np.cumsum(np.random.default_rng(1).integers(-400, 400, (2000, 3)), axis=0)
    anchors[700:] += 16_384_000
    expected = softsim.step_batch(*plants(1001), anchors, kernel="plain")
    assert (expected.shape, expected.dtype) == ((1001, 6), np.int64)
    for kernel in softsim.kernels():
        for threads in (0, 1, 2, 7):
            assert np.array_equal(
                softsim.step_batch(*plants(1001), anchors, threads, kernel=kernel), expected
            )


def test_the_snap_can_be_left_out():
    anchors = [[0, 0, 0], [3, 0, 0]]
    assert softsim.step_batch(**HAIR, anchor_q8=anchors)[0, 0] == 3
    assert softsim.step_batch(**HAIR, anchor_q8=anchors, snap=False)[0, 0] == 0


def test_any_layout_of_whole_numbers_gives_the_same():
    k, c, clamp_units = plants(50)
    anchors = np.arange(600).reshape(200, 3) ** 2 % 977
    expected = softsim.step_batch(k, c, clamp_units, anchors)
    strided = np.repeat(anchors, 2, axis=0).astype(">i8")[::2]
    result = softsim.step_batch(
        np.asfortranarray(k, np.int16), c.astype(float), clamp_units.astype(np.uint8), strided
    )
    assert np.array_equal(result, expected)
    assert softsim.step_batch(k[:0], c[:0], clamp_units[:0], anchors).shape == (0, 6)


def test_an_int64_path_is_not_copied():
    anchors = np.zeros((1_000_000, 3), dtype=np.int64)
    anchors.flags.writeable = False
    tracemalloc.start()
    softsim.step_batch(**HAIR, anchor_q8=anchors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < anchors.nbytes / 100


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"k": [200]}, r"k: the shape is \(1,\)"),
        ({"c": [[60] * 4] * 2}, "c: the shape"),
        ({"clamp_units": 6}, "clamp_units: the shape"),
        ({"clamp_units": [-1]}, "point 0: a clamp of -1"),
        ({"anchor_q8": np.zeros((0, 3), int)}, "the row that seats"),
        ({"anchor_q8": [[0, 0, 0], [0, 0.5, 0]]}, r"anchor_q8\[1, 1\]: 0.5 is not an exact integer"),
        ({"anchor_q8": [[0, 0, np.nan]]}, "nan is not an exact integer"),
        ({"anchor_q8": np.full((1, 3), 2**63, np.uint64)}, "not an exact integer"),
        ({"anchor_q8": [[0, 0, 0], [0, 0, 0], [0, 2**40, 0]]}, "tick 2, point 0: a jump"),
        ({"anchor_q8": [[0, 0, 0], [-(2**63), 0, 2**63 - 1]]}, "tick 1, point 0: the anchor"),
        ({"anchor_q8": [[2**62, 0, 0]]}, "tick 0"),
        ({"threads": -1}, "threads"),
        ({"kernel": "gpu"}, "plain"),
    ],
)
def test_bad_input_raises_a_value_error(change, words):
    with pytest.raises(ValueError, match=words):
        softsim.step_batch(**(HAIR | {"anchor_q8": [[0, 0, 0]]} | change))


def test_caps_and_unstable_springs_are_warned_of():
    with pytest.warns(softsim.SoftsimWarning) as caught:
        softsim.step_batch([[200] * 4, [200, 200, 5000, 200]], [[60] * 4, [300] * 4], [6, 6], [[0, 0, 0]])
    assert [str(warning.message).split()[0] for warning in caught] == ["K", "unstable,"]
    assert all("1 of 2 points, from point 1" in str(warning.message) for warning in caught)
    assert caught[0].filename == __file__
