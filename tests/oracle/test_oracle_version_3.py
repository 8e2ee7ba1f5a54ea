"""Spec 6.8: run files of version 3."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from oracle_fixtures import Json, at, matched, point, scene, wander
from oracle_rigs import DOWN, chain, collider, dangling, node
from oracle_run_files import datasets_of, difference, editing, nudge, write_run
from softsim_oracle import layout
from softsim_oracle.corpus import check_case, update_case
from softsim_oracle.corpus_runs import RunFolder
from softsim_oracle.errors import Failure
from softsim_oracle.verify import verify

pytestmark = pytest.mark.usefixtures("no_child_process")

ADDED = sorted(set(layout.required(0, ("chains", "colliders", "humanoid"))) - set(layout.required(0)))
FRAMES = {"time_s": [0, 0.02, 0.05, 0.055], "mode": "variable", "max_steps": 1}


def figure(solver: str) -> Json:
    """It has no point, and every dataset of spec 6.8."""
    colliders = [
        collider("capsule", (0.01, -0.1, 0), node="root", radius_m=0.03, inside=False, tail_m=[0.1, 0, 0]),
        collider("plane", (0, 0, 0), normal=[0, 2, 0]),
    ]
    document = dangling(solver, [DOWN, DOWN], colliders)
    document["nodes"][0]["bone"] = "hips"
    document["nodes"].append(node("end", "j2", DOWN))
    document["chains"].append(chain(solver, ["j2", "end"], name="tip"))
    return document


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_run(tmp_path_factory.mktemp("figure") / "run.h5", figure("vrm"), wander(6, 1), every=2)


@pytest.fixture
def run(original: Path, tmp_path: Path) -> Path:
    return Path(shutil.copy(original, tmp_path))


def test_a_file_with_chains_and_no_point_passes(original: Path) -> None:
    with h5py.File(original) as file:
        assert set(datasets_of(file)) > {*ADDED, "/model/words", "/probes/clipping/depth_m"}
        assert file["/points/position_m"].shape == (4, 0, 3)
        assert file["/chains/parent"][...].tolist() == [-1, 0, 1, -1, 3]
        assert file["/chains/touched"][...].any()
    verified = verify(original)
    assert (verified.points, verified.chains) == (0, 2)


def test_matched_chains_pass_beside_points_with_frames_and_a_reseat(tmp_path: Path) -> None:
    document = figure("matched") | {"points": [matched(follow="hips"), point("ring")]}
    events = [(2, 2, "hand", "teleport", "reseat", 1.0)]
    verify(write_run(tmp_path / "run.h5", document, wander(3, 2), events=events, frames=FRAMES))


@pytest.mark.parametrize("document", [dangling("vrm"), scene(points=[point("a"), point("b", parent="a")])])
def test_a_chain_or_a_hanging_point_calls_for_version_3(tmp_path: Path, document: Json) -> None:
    verify(path := write_run(tmp_path / "run.h5", document, wander(3, 1)))
    with editing(path) as file:
        file.attrs["format_version"] = np.int64(2)
    with pytest.raises(Failure, match="format_version is 2, and this run calls for 3"):
        verify(path)


@pytest.mark.parametrize("path", ADDED)
def test_one_flipped_bit_in_a_new_dataset_is_named(run: Path, path: str) -> None:
    with editing(run) as file:
        nudge(file[path])
    assert difference(run).field == path


@pytest.mark.parametrize("group", ["/chains", "/colliders", "/humanoid"])
def test_a_new_group_may_not_be_missing(run: Path, group: str) -> None:
    with editing(run) as file:
        del file[group]
    with pytest.raises(Failure, match=f"the dataset {group}/.* is missing"):
        verify(run)


def test_a_difference_names_its_joint_and_prefers_the_position(run: Path) -> None:
    with editing(run) as file:
        nudge(file["/hash"], 1)
        nudge(file["/chains/rotation"], (1, 0, 0))
        nudge(file["/chains/position_m"], (1, 4, 2))
    found = difference(run)
    assert (found.field, found.tick, found.part, found.axis) == ("/chains/position_m", 2, "end", "z")


@pytest.mark.parametrize("path", ["/model/words", "/probes/clipping/depth_m"])
def test_the_new_analysis_is_covered_by_the_content_hash(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        nudge(file[path])
    with pytest.raises(Failure, match="the content hash does not"):
        verify(run)


@pytest.mark.parametrize("group", ["/model", "/probes/clipping", "/chains"])
def test_an_older_version_has_none_of_the_new_groups(tmp_path: Path, group: str) -> None:
    with editing(path := write_run(tmp_path / "run.h5", scene(), wander(2, 1))) as file:
        file.create_group(group)
    with pytest.raises(Failure, match=f"the group {group} does not belong in the file of this run"):
        verify(path)


def test_a_case_with_no_point_is_updated_checked_and_held_to_its_run(tmp_path: Path) -> None:
    for folder in "scenes", "golden", "runs":
        (tmp_path / folder).mkdir()
    (tmp_path / "scenes/figure.json").write_text(json.dumps(figure("vrm")))
    (case := tmp_path / "golden/still.json").write_text('{"scene": "figure.json", "trace": null, "ticks": 3}')
    update_case(case)
    golden = check_case(case)
    with h5py.File(write_run(tmp_path / "runs/still.h5", figure("vrm"), [at((0, 0, 0))] * 4)) as file:
        last, touched = file["/chains/position_m"][-1].tolist(), file["/chains/touched"][...]
    assert golden.expected["final_tip_m"] == {"tail": last[2], "tip": last[4]}
    assert golden.expected["touched_ticks"] == {"tail": touched[:, :3].sum(), "tip": 0}
    RunFolder(tmp_path / "runs").check("still", golden, None)

    write_run(tmp_path / "runs/still.h5", figure("vrm") | {"profile": "godot"}, [at((0, 0, 0))] * 4)
    with pytest.raises(Failure, match=r"scene\.profile"):
        RunFolder(tmp_path / "runs").check("still", golden, None)
