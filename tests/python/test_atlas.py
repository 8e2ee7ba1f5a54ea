"""`sweep atlas` beside the oracle, which visits every state."""

import numpy as np
import pytest
import xarray

import softsim
from softsim import Between, InputError, open_sweep, sweep
from softsim_oracle.axis import make_axis
from softsim_oracle.rest import search
from support import report

CORNERS = {"k": [0, 200, 300, 2378, 3600], "c": [0, 60, 80, 708], "clamp_units": 2}


def ending_by_the_oracle(k, c, clamp_units, rounding):
    found = search((k, k), (c, c), clamp_units, True, rounding == "away")
    if found["cycles"]:
        return "bounces" if any(cycle["hits_clamp"] for cycle in found["cycles"]) else "cycles"
    return "sticks" if found["stuck_offsets_q8"] else "rests"


@pytest.fixture(scope="module")
def drawn():
    drawn = {"k": Between(0, 3600), "c": Between(0, 1000), "rounding": ["truncate", "away"]}
    cells = sweep("atlas", clamp_units=1, samples=80, **drawn)
    return [cells.isel(sample=index) for index in np.flatnonzero(cells.ending != "unstable")]


def test_each_ending_is_the_oracles(drawn):
    for cell in drawn:
        assert cell.ending == ending_by_the_oracle(int(cell.k), int(cell.c), 1, cell.rounding.item())
        assert cell.rests == (cell.ending == "rests")
    assert {cell.ending.item() for cell in drawn} == {"rests", "cycles", "bounces"}


def test_a_pair_that_does_not_rest_comes_with_a_state_that_shows_it(drawn):
    for cell in drawn:
        assert np.isnan(cell.period_ticks) == cell.rests
        if cell.rests:
            continue
        axis = make_axis((int(cell.k),) * 2, (int(cell.c),) * 2, 1, True, cell.rounding.item() == "away")
        x, v = start = np.int32([cell.start_offset_q8]), np.int32([cell.start_velocity_q8])
        clamps = []
        for _ in range(int(cell.period_ticks)):
            x, v, clamped = axis.step(x, v)
            clamps.append(clamped)
        assert (x, v) == start != (0, 0)
        assert np.any(clamps) == (cell.ending == "bounces")


def test_it_agrees_with_the_map_of_deadzone():
    ours = sweep("atlas", k=range(0, 3601, 300), c=range(0, 1001, 125), clamp_units=1).ending.values
    theirs = softsim.atlas(k=range(0, 3601, 300), c=range(0, 1001, 125), clamp_units=1).verdicts
    assert np.array_equal(np.where(ours == "bounces", "cycles", ours), theirs)
    assert set(ours.ravel()) == {"rests", "sticks", "cycles", "bounces", "unstable"}


def test_a_search_that_is_cut_short_proves_nothing():
    cell = sweep("atlas", preset="hair", max_states=[1000, 10**7])
    assert cell.ending.values.tolist() == ["unproved", "rests"]
    assert cell.rests.values.tolist() == [False, True]


def test_a_cycle_from_a_search_that_is_cut_short_may_not_be_the_worst():
    cell = sweep("atlas", k=3000, c=300, clamp_units=2, max_states=[1000, 10**7])
    assert cell.ending.values.tolist() == ["cycles", "bounces"]
    assert ["a worse ending" in each for each in cell.warning.values] == [True, False]
    assert sweep("atlas", preset="skirt").warning.item() == ""


def test_a_matched_spring_and_one_whose_branches_differ_are_refused():
    with pytest.raises(InputError, match="branches differ"):
        sweep("atlas", k=200, c=60, k_x=300)
    with pytest.raises(InputError, match="this spring is matched"):
        sweep("atlas", frequency_hz=4, zeta=0.5, solver="matched")


def test_a_file_holds_the_endings_as_flags_and_gives_them_back_as_text(tmp_path):
    result = sweep("atlas", output=tmp_path / "atlas.nc", **CORNERS)
    assert open_sweep(tmp_path / "atlas.nc").identical(result)
    assert sweep("atlas", output=tmp_path / "atlas.nc", **CORNERS).identical(result)
    with xarray.open_dataset(tmp_path / "atlas.nc", engine="h5netcdf") as plain:
        meaning = dict(zip(plain.ending.flag_values, plain.ending.flag_meanings.split(), strict=True))
        assert np.array_equal(np.vectorize(meaning.get)(plain.ending), result.ending)


def test_the_command_counts_the_endings_and_does_not_warn_of_unstable_pairs():
    result = report("sweep", "atlas", "--k", "200,300,2378,3600", "--c", "80,708", "--clamp", 2)
    assert result["warnings"] == []
    assert result["metrics"]["ending"]["counts"]["unstable"] == 1
