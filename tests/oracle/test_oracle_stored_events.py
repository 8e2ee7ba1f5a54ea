"""Spec 6.2 and 6.5: the group /events of a run file. The files are written here, from the spec."""

from pathlib import Path

import numpy as np
import pytest

from oracle_fixtures import BUSY_SCENE, wander
from oracle_run_files import StoredEvent, create, editing, nudge, replace, write_run
from softsim_oracle.compare import Mismatch
from softsim_oracle.errors import Failure
from softsim_oracle.verify import verify

TICKS = 30
EVENTS: list[StoredEvent] = [
    (0, 1, "hips", "late_start", "hold", 0.0),
    (7, 7, "hand", "teleport", "reseat", 0.5),
    (3, 7, "hips", "gap", "hold", 0.25),
    (20, 30, "hips", "gap", "reseat", 0.125),
    (25, 31, "hand", "early_end", "hold", 0.0),
]
VARIABLES = [f"/events/{name}" for name in ("start_tick", "tick", "tracker", "kind", "action", "distance_m")]
DATASETS = [*VARIABLES, "/events/event"]


@pytest.fixture
def run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Its events are read two at a time."""
    monkeypatch.setattr("softsim_oracle.stored_events._BLOCK_EVENTS", 2)
    return write_run(tmp_path / "run.h5", BUSY_SCENE, wander(TICKS, 2), events=EVENTS)


def test_a_file_with_events_passes_and_only_their_coordinate_counts_as_compared(run: Path) -> None:
    plain = verify(write_run(run.with_name("plain.h5"), BUSY_SCENE, wander(TICKS, 2)))
    verified = verify(run)
    assert verified.words_compared == plain.words_compared + len(EVENTS)
    assert verified.final_hash != plain.final_hash


@pytest.mark.parametrize(
    ("name", "index", "value", "tick"),
    [("action", 1, b"hold", 7), ("action", 2, b"reseat", 7), ("tracker", 1, b"hips", 7), ("tick", 3, 29, 29)],
)
def test_a_changed_reseat_shows_at_its_tick(
    run: Path, name: str, index: int, value: object, tick: int
) -> None:
    with editing(run) as file:
        file["events"][name][index] = value
    with pytest.raises(Mismatch, match=f"at tick {tick}, "):
        verify(run)


def test_a_file_stripped_of_its_reseats_fails(run: Path) -> None:
    with editing(run) as file:
        del file["events"]
    with pytest.raises(Mismatch, match="at tick 7, part tip"):
        verify(run)


@pytest.mark.parametrize(
    ("name", "index", "value", "fault"),
    [
        ("tracker", 0, b"head", "'hand' or 'hips', not 'head'"),
        ("tracker", 4, b"\xff", "'hand' or 'hips', not"),
        ("kind", 4, b"spike", "'late_start' or 'gap' or 'teleport' or 'early_end', not 'spike'"),
        ("action", 0, b"refuse", "'hold' or 'reseat', not 'refuse'"),
        ("start_tick", 0, -1, "from 0 to 1, not -1"),
        ("start_tick", 1, 8, "from 0 to 7, not 8"),
        ("tick", 0, 0, "from 1 to 31, not 0"),
        ("tick", 2, 6, "from 7 to 31, not 6"),
        ("tick", 4, 32, "from 30 to 31, not 32"),
    ],
)
def test_an_event_outside_the_spec_is_named(
    run: Path, name: str, index: int, value: object, fault: str
) -> None:
    with editing(run) as file:
        file["events"][name][index] = value
    with pytest.raises(Failure, match=f"/events/{name} of event {index} must be {fault}"):
        verify(run)


def test_the_coordinate_counts_from_zero(run: Path) -> None:
    with editing(run) as file:
        nudge(file["/events/event"])
    with pytest.raises(Mismatch, match="/events/event: stored 5, oracle 4"):
        verify(run)


@pytest.mark.parametrize("path", ["/events/start_tick", "/events/distance_m"])
def test_what_moves_no_point_is_covered_by_the_content_hash(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        nudge(file[path])
    with pytest.raises(Failure, match="the replay agrees, but the content hash does not"):
        verify(run)


@pytest.mark.parametrize("path", DATASETS)
def test_if_one_dataset_is_present_all_must_be(run: Path, path: str) -> None:
    with editing(run) as file:
        del file[path]
    with pytest.raises(Failure, match=f"{path} is missing"):
        verify(run)


@pytest.mark.parametrize("path", VARIABLES)
def test_each_dataset_has_a_row_for_each_event(run: Path, path: str) -> None:
    with editing(run) as file:
        replace(file, path, file[path][:-1])
    with pytest.raises(Failure, match=f"{path} has the shape"):
        verify(run)


@pytest.mark.parametrize(
    ("path", "attribute", "fault"),
    [
        ("/events/tick", "units", "/events/tick has no unit"),
        ("/events/kind", "_Encoding", "/events/kind lacks the attribute"),
        ("/events/action", "DIMENSION_LIST", "/events/action does not have a dimension scale"),
        ("/events/event", "CLASS", "/events/event is not a dimension scale"),
    ],
)
def test_the_events_have_the_form_of_any_other_dataset(
    run: Path, path: str, attribute: str, fault: str
) -> None:
    with editing(run) as file:
        del file[path].attrs[attribute]
    with pytest.raises(Failure, match=fault):
        verify(run)


def test_the_group_holds_nothing_else(run: Path) -> None:
    with editing(run) as file:
        file["/events/tick"].attrs["add_offset"] = 1
    with pytest.raises(Failure, match="add_offset of /events/tick does not belong"):
        verify(run)
    with editing(run) as file:
        create(file, "/events/note", np.arange(5))
    with pytest.raises(Failure, match="/events/note does not belong"):
        verify(run)


def test_the_datasets_hold_at_least_one_event(run: Path) -> None:
    verify(write_run(run, BUSY_SCENE, wander(TICKS, 2), events=EVENTS[:1]))
    with editing(run) as file:
        for path in DATASETS:
            dtype = file[path].dtype
            del file[path]
            file.create_dataset(path, (0,), dtype, maxshape=(None,), chunks=(1,), fletcher32=True)
    with pytest.raises(Failure, match="/events does not belong in a run file with no event"):
        verify(run)


@pytest.mark.parametrize(
    ("shape", "fault"), [(None, "is missing"), ((0,), "with no event"), ((), "must have one dimension")]
)
def test_a_run_with_no_event_has_no_group(run: Path, shape: tuple[int, ...] | None, fault: str) -> None:
    with editing(write_run(run, BUSY_SCENE, wander(TICKS, 2))) as file:
        group = file.create_group("events")
        if shape is not None:
            group.create_dataset("event", shape, "<i8")
    with pytest.raises(Failure, match=fault):
        verify(run)
