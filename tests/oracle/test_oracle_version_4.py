"""Spec 6.9 and 7: run files of version 4, and golden cases with a VR body."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from oracle_fixtures import Json, at, matched, scene, wander
from oracle_gate import make_case
from oracle_run_files import datasets_of, difference, editing, fnv, nudge, replace, write_run
from oracle_vr import EYES, ZERO, at_rest, grab, hand, humanoid, obstacle, pad, plane, player, prop, vr_scene
from softsim_oracle import layout
from softsim_oracle.corpus import check_case
from softsim_oracle.corpus_runs import RunFolder
from softsim_oracle.errors import Failure
from softsim_oracle.verify import verify

pytestmark = pytest.mark.usefixtures("no_child_process")

ADDED = sorted(set(layout.required(0, ("vr", "chasers", "arms", "vr_events"))) - set(layout.required(0)))
FLOOR = obstacle((0, -0.06, 0), plane(0, 1, 0), name="floor")
BUSY = player(
    props=[prop()], pads=[pad((0, 3, 0))], obstacles=[FLOOR], grabs=[grab(1, 2), grab(5, 6, "ball")]
)
POSES = [at(EYES, (-0.3, 1.2, -0.3), (0.3, 1.2, -0.3 - 0.05 * t)) for t in range(7)]


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_run(tmp_path_factory.mktemp("player") / "run.h5", BUSY, POSES, every=2)


@pytest.fixture
def run(original: Path, tmp_path: Path) -> Path:
    return Path(shutil.copy(original, tmp_path))


def test_a_file_with_every_new_dataset_passes(original: Path) -> None:
    with h5py.File(original) as file:
        assert {path for path in datasets_of(file) if path.startswith("/vr/")} == set(ADDED)
        assert file["/vr/events/kind"].asstr()[:3].tolist() == ["miss", "grab", "release"]
        assert file["/vr/events/tick"][:3].tolist() == [1, 5, 6]
    assert verify(original).rigid_bodies == 5


def test_an_avatar_passes_beside_a_point_with_frames_and_both_kinds_of_event(tmp_path: Path) -> None:
    document = humanoid(grabs=[grab(1, 2), grab(2, 3)]) | {"points": [matched(follow="torso")]}
    poses = [[*at(ZERO), *at_rest(document), *row] for row in POSES[:4]]
    frames = {"time_s": [0, 0.02, 0.05, 0.055], "mode": "variable", "max_steps": 1}
    events = [(2, 2, "head", "teleport", "reseat", 1.0)]
    verify(write_run(tmp_path / "run.h5", document, poses, events=events, frames=frames))


def test_events_are_compared_across_blocks(run: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("softsim_oracle.verify._BLOCK_POINT_ROWS", 10)
    verify(run)
    with editing(run) as file:
        nudge(file["/vr/events/tick"], 2)
        nudge(file["/vr/events/speed_m_s"], 1)
    found = difference(run)
    assert (found.field, found.index, found.tick, found.part) == (
        "/vr/events/speed_m_s",
        (1,),
        5,
        "right_hand",
    )


def test_a_vr_body_calls_for_version_4_and_nothing_else_does(run: Path, tmp_path: Path) -> None:
    for path, stored, wanted in (run, 3, 4), (write_run(tmp_path / "old.h5", scene(), wander(2, 1)), 4, 1):
        with editing(path) as file:
            file.attrs["format_version"] = np.int64(stored)
        with pytest.raises(Failure, match=f"format_version is {stored}, and this run calls for {wanted}"):
            verify(path)


@pytest.mark.parametrize("path", ADDED)
def test_one_flipped_bit_in_a_new_dataset_is_named(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        nudge(file[path])
    assert difference(run).field == path


def test_a_position_comes_first_in_a_tick_and_an_event_after_the_last(run: Path) -> None:
    with editing(run) as file:
        nudge(file["/vr/events/tick"], 0)
        nudge(file["/hash"], 3)
        nudge(file["/vr/rotation"], (3, 0, 0))
        nudge(file["/vr/position_m"], (3, 4, 2))
    found = difference(run)
    assert (found.field, found.tick, found.part, found.axis) == ("/vr/position_m", 6, "torso", "z")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/vr", "the dataset /vr/position_m is missing"),
        ("/vr/elbow_m", "the dataset /vr/elbow_m is missing"),
        ("/vr/events/other", "the dataset /vr/events/other is missing"),
        ("/vr/events", "holds 0 events, .* The first that it lacks is the miss of right_hand at tick 1"),
    ],
)
def test_nothing_may_be_missing(run: Path, path: str, message: str) -> None:
    with editing(run) as file:
        del file[path]
    with pytest.raises(Failure, match=message):
        verify(run)


@pytest.mark.parametrize("count", [2, 9])
def test_an_event_may_not_be_dropped_or_added(run: Path, count: int) -> None:
    with editing(run) as file:
        for name in "tick", "kind", "part", "other", "position_m", "speed_m_s", "impulse_n_s", "event":
            data = file[f"/vr/events/{name}"][...]
            replace(file, f"/vr/events/{name}", data.take(range(count), axis=0, mode="wrap"))
    with pytest.raises(Failure, match=f"/vr/events holds {count} events, and the replay has"):
        verify(run)


@pytest.mark.parametrize("document", [scene(), vr_scene(right_hand=hand())])
def test_a_run_with_no_vr_event_has_no_group_for_them(tmp_path: Path, document: Json) -> None:
    verify(path := write_run(tmp_path / "run.h5", document, wander(2, 1)))
    with editing(path) as file:
        file.create_group("/vr/events")
    with pytest.raises(Failure, match="/vr"):
        verify(path)


def test_a_case_is_updated_checked_and_held_to_its_run(tmp_path: Path) -> None:
    golden = check_case(case := make_case(tmp_path, BUSY))
    with h5py.File(write_run(tmp_path / "runs/case.h5", BUSY, [at(ZERO, ZERO, ZERO)] * 10)) as file:
        vr = {path.removeprefix("/vr/"): file[path][...] for path in ADDED}
    words = b""
    for t in range(10):
        words += vr["contact_force_n"][t].tobytes()
        for names in ("force_n", "torque_n_m", "at_force_budget", "at_torque_budget"), ("elbow_m", "wrist_m"):
            words += b"".join(vr[name][t, i].tobytes() for i in range(len(vr[names[0]][t])) for name in names)
        words += vr["unswept"][t].tobytes()
        for i in np.flatnonzero(vr["events/tick"] == t):
            words += b"".join(
                vr[f"events/{name}"][i].tobytes() for name in ("position_m", "speed_m_s", "impulse_n_s")
            )
    names, kinds = ([each.decode() for each in vr[key]] for key in ("body", "events/kind"))
    assert golden.expected["vr_hash"] == f"{fnv(words):016x}"
    assert golden.expected["final_body_m"] == dict(zip(names, vr["position_m"][-1].tolist(), strict=True))
    assert golden.expected["vr_events"] == {kind: kinds.count(kind) for kind in kinds}
    RunFolder(tmp_path / "runs").check("case", golden, None)

    stale = json.loads(case.read_text())
    stale["expected"]["vr_events"]["grab"] += 1
    case.write_text(json.dumps(stale))
    with pytest.raises(Failure, match=r"vr_events\.grab: stored"):
        check_case(case)


@pytest.mark.parametrize("trace", [None, "time,a_pos_x,a_pos_y,a_pos_z\n0,0,0,0\n0.1,0,0,0\n"])
def test_a_case_and_its_run_may_have_no_tracker(tmp_path: Path, trace: str | None) -> None:
    document = vr_scene(props=[prop()])
    golden = check_case(make_case(tmp_path, document, trace))
    assert golden.expected["vr_events"] == {}
    write_run(tmp_path / "runs/case.h5", document, [[]] * 10)
    RunFolder(tmp_path / "runs").check("case", golden, None)


@pytest.mark.parametrize("name", ["ball", "other"])
def test_a_given_tracker_is_still_and_has_no_event_whatever_the_trace_holds(
    tmp_path: Path, name: str
) -> None:
    document = vr_scene(props=[prop()]) | {"points": [matched(follow="ball")]}
    samples = "".join(f"{t / 100},{1 if t < 5 else 9},0,0\n" for t in range(11))
    golden = check_case(
        make_case(tmp_path, document, f"time,{name}_pos_x,{name}_pos_y,{name}_pos_z\n{samples}")
    )
    assert golden.events == []
    write_run(tmp_path / "runs/case.h5", document, [at(ZERO)] * 10)
    RunFolder(tmp_path / "runs").check("case", golden, None)
