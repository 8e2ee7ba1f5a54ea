"""Spec 6.7: run files of version 2."""

import math
import shutil
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest

from oracle_fixtures import MIXED_SCENE, Json, matched, point, scene, wander
from oracle_run_files import create, datasets_of, difference, editing, nudge, replace, text, write_run
from softsim_oracle import layout
from softsim_oracle.errors import Failure, Status
from softsim_oracle.verify import verify

pytestmark = pytest.mark.usefixtures("no_child_process")

# At 60 Hz, 0, 1, 2, 0, 6, 1 and 2 ticks fall due. Three of the six are dropped.
FIXED = {"time_s": [0, 0.02, 0.05, 0.055, 0.15, 0.17, 0.2], "mode": "fixed", "max_steps": 3}
VARIABLE = {"time_s": [0, 0.02, 0.05, 0.055, 0.15, 0.17, 0.2], "mode": "variable", "max_steps": 1}
ADAPTIVE = {"min": 1, "max": 4, "travel_m": 0.01, "budget": 9}

GIVEN = ["/frames/time_s", "/frames/mode", "/frames/max_steps"]
ADDED = sorted(set(layout.required(1, ("matched", "cap", "adaptive", "frames"))) - set(layout.required(1)))

# Each is version 2 for one reason alone.
REASONS: dict[str, tuple[Json, Json | None]] = {
    "a matched point": (scene(points=[matched()]), None),
    "a speed cap": (scene(speed_cap_m_s=1), None),
    "sub-steps": (scene(points=[point(substeps=2)]), None),
    "the adaptive count": (scene(points=[point(substeps="adaptive")], adaptive=ADAPTIVE), None),
    "rounding": (scene(bodies=[{"name": "", "follow": "hand", "seed": 1, "rounding": "away"}]), None),
    "a kick in metres": (scene(kicks=[{"tick": 99, "velocity_m_s": [1, 0, 0], "part": ""}]), None),
    "variable steps": (scene(), VARIABLE),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_run(tmp_path_factory.mktemp("mixed") / "run.h5", MIXED_SCENE, wander(9, 2), frames=FIXED)


@pytest.fixture
def run(original: Path, tmp_path: Path) -> Path:
    """A file that has every dataset of spec 6.7, for one test to spoil."""
    return Path(shutil.copy(original, tmp_path))


def test_a_file_with_every_new_dataset_passes(original: Path) -> None:
    with h5py.File(original) as file:
        assert set(datasets_of(file)) > set(ADDED)
        assert file["/frames/dropped_ticks"][...].tolist() == [0, 0, 0, 0, 3, 0, 0]
    assert (verify(original).ticks, verify(original).points) == (9, 10)


def test_a_thinned_file_with_sleep_caps_and_a_reseat_passes(tmp_path: Path) -> None:
    events = [(20, 20, "hips", "teleport", "reseat", 1.0)]
    path = write_run(tmp_path / "run.h5", MIXED_SCENE, wander(125, 2), every=7, events=events)
    with h5py.File(path) as file:
        for name in "sleep_ticks", "cap_ticks", "clamp_ticks":
            assert file[f"/probes/summary/{name}"][...].any()
        assert len(set(file["/input/substeps"][1:])) > 1
    assert verify(path).every == 7


@pytest.mark.parametrize("reason", REASONS)
def test_a_run_that_needs_version_2_passes_with_it_alone(tmp_path: Path, reason: str) -> None:
    document, frames = REASONS[reason]
    path = write_run(tmp_path / "run.h5", document, wander(6, 1), frames=frames)
    verify(path)
    with editing(path) as file:
        file.attrs["format_version"] = np.int64(1)
    with pytest.raises(Failure, match="format_version is 1, and this run calls for 2") as caught:
        verify(path)
    assert caught.value.status == Status.FAILED


def test_a_run_that_needs_nothing_new_fails_as_version_2(tmp_path: Path) -> None:
    with editing(path := write_run(tmp_path / "run.h5", scene(), wander(2, 1))) as file:
        file.attrs["format_version"] = np.int64(2)
    with pytest.raises(Failure, match="format_version is 2, and this run calls for 1"):
        verify(path)


def test_with_no_q8_point_their_datasets_must_still_be_there(tmp_path: Path) -> None:
    with editing(path := write_run(tmp_path / "run.h5", scene(points=[matched()]), wander(2, 1))) as file:
        assert file["/points/position_q8"].shape == (3, 0, 3)
        assert set(file["/points/checksum"]) == {5381}
        del file["/points/position_q8"]
    with pytest.raises(Failure, match="the dataset /points/position_q8 is missing"):
        verify(path)


@pytest.mark.parametrize("path", [path for path in ADDED if path not in GIVEN])
def test_one_flipped_bit_in_a_new_dataset_is_named(run: Path, path: str) -> None:
    """The content hash is made anew, so only the replay can find it."""
    with editing(run) as file:
        nudge(file[path])
        last = tuple(length - 1 for length in file[path].shape)
    found = difference(run)
    assert (found.field, found.index) == (path, last)


@pytest.mark.parametrize("path", ADDED)
def test_a_new_dataset_may_not_be_missing(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        del file[path]
    with pytest.raises(Failure, match=f"the dataset {path} is missing"):
        verify(run)


@pytest.mark.parametrize("path", [path for path in ADDED if layout.FIELDS[path].unit])
def test_a_new_dataset_must_have_its_unit(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        file[path].attrs["units"] = "cm"
    with pytest.raises(Failure, match=f"{path} has the unit 'cm'"):
        verify(run)


@pytest.mark.parametrize("path", ["/input/substeps", "/probes/summary/cap_ticks", "/points/asleep"])
def test_a_dataset_that_the_run_does_not_call_for_fails(tmp_path: Path, path: str) -> None:
    run = write_run(tmp_path / "run.h5", REASONS["sub-steps"][0], wander(2, 1))
    with editing(run) as file:
        create(file, path, np.zeros(3, "<i8"))
    with pytest.raises(Failure, match=f"{path} does not belong in the file of this run"):
        verify(run)


@pytest.mark.parametrize(
    ("name", "index", "value", "reason"),
    [
        ("time_s", 0, 1e-9, r"time_s\[0\] must be \+0"),
        ("time_s", 0, -0.0, r"time_s\[0\] must be \+0, not -0\.0"),
        ("time_s", 3, 0.05, r"time_s\[3\] must be finite and over"),
        ("time_s", 6, math.nan, r"time_s\[6\] must be finite"),
        ("time_s", 6, 1e300, r"more than 2\^53 ticks"),
        ("time_s", 6, 0.19, "gives 8 ticks, and the attribute ticks is 9"),
        ("time_s", 1, 0.04, "frame 1, field /frames/steps: stored 1, oracle 2"),
        ("max_steps", 0, 0, "max_steps must be from 1 to 1000000"),
        ("max_steps", 0, 4, "gives 10 ticks"),
        ("mode", 0, b"fixes", "mode must be 'fixed' or 'variable'"),
    ],
)
def test_frames_that_break_a_rule_or_give_another_run_fail(
    run: Path, name: str, index: int, value: Any, reason: str
) -> None:
    with editing(run) as file:
        file[f"/frames/{name}"][index] = value
    with pytest.raises(Failure, match=reason):
        verify(run)


def test_variable_steps_have_one_step_a_frame(run: Path) -> None:
    with editing(run) as file:
        replace(file, "/frames/mode", text(["variable"]))
    with pytest.raises(Failure, match="max_steps must be 1 with variable steps"):
        verify(run)


def test_a_frame_time_that_moves_no_tick_is_covered_by_the_content_hash(run: Path) -> None:
    with editing(run, reseal=False) as file:
        nudge(file["/frames/time_s"], 1)
    with pytest.raises(Failure, match="the replay agrees, but the content hash does not"):
        verify(run)


def test_the_last_bit_of_a_variable_step_changes_the_replay(tmp_path: Path) -> None:
    path = write_run(tmp_path / "run.h5", scene(points=[matched()]), wander(6, 1), frames=VARIABLE)
    with editing(path) as file:
        nudge(file["/frames/time_s"], 3)
        nudge(file["/time"], 3)
    assert difference(path).tick == 3


def test_differences_are_reported_in_the_order_of_the_spec(run: Path) -> None:
    """Each change is preferred to all those made before it."""
    at_tick_4 = ["anchor_m", "asleep", "relative_velocity_m_s", "offset_m", "velocity_q8"]
    for path in ["/probes/summary/sleep_ticks", *(f"/points/{name}" for name in at_tick_4), "/frames/steps"]:
        with editing(run, reseal=False) as file:
            nudge(file[path], (4, *[0] * (file[path].ndim - 1)))
        assert difference(run).field == path


def test_a_difference_names_its_matched_point(run: Path) -> None:
    with editing(run) as file:
        nudge(file["/points/offset_m"], (5, 1, 2))
    assert str(difference(run)).startswith(
        "first difference at tick 5, part free, field /points/offset_m, axis z"
    )
