"""Spec 6.10 and 7: run files of version 5, and golden cases with particles, tissues and levels."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from oracle_fixtures import Json, at
from oracle_gate import make_case
from oracle_matter import FLOOR, ZERO, detailed, group, matter_rows, particles, tissue, tissues
from oracle_run_files import datasets_of, difference, editing, nudge, replace, write_run
from oracle_vr import prop, vr_scene
from softsim_oracle import layout
from softsim_oracle.corpus import check_case, update_case
from softsim_oracle.corpus_runs import RunFolder
from softsim_oracle.errors import Failure
from softsim_oracle.verify import verify

pytestmark = pytest.mark.usefixtures("no_child_process")

FEATURES = "particles", "impacts", "tissues", "detail", "changes"
ADDED = sorted(set(layout.required(0, FEATURES)) - set(layout.required(0)))
DROPS = particles(group([(0, 0.02, 0), (1, 0.07, 0)], [(0, -1, 0)] * 2, mass_kg=[1, 3]), walls=[FLOOR])
BUSY = detailed(
    DROPS | {"tissues": [tissue(name=name, substeps_per_s=60) for name in ("flesh", "fat")]},
    (0, "fat", "reduced"),
    (3, "flesh", "spring"),
    (5, "dust", "collapsed"),
)
POSES = [at((0.001 * t, 0, 0)) for t in range(7)]


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_run(tmp_path_factory.mktemp("matter") / "run.h5", BUSY, POSES, every=2)


@pytest.fixture
def run(original: Path, tmp_path: Path) -> Path:
    return Path(shutil.copy(original, tmp_path))


def test_a_file_with_every_new_dataset_passes(original: Path) -> None:
    with h5py.File(original) as file:
        assert {path for path in datasets_of(file) if path.split("/")[1] in FEATURES} == set(ADDED)
        assert file["/particles/impacts/tick"][:].tolist() == [2, 5]
        assert file["/detail/level"][:].tolist() == [[0, 0, 1], [0, 0, 1], [0, 2, 1], [2, 2, 1]]
    verified = verify(original)
    assert (verified.particles, verified.tissues) == (2, 2)


def test_the_new_keys_call_for_version_5_with_no_tracker_or_with_a_vr_body(tmp_path: Path) -> None:
    for document in DROPS, vr_scene(props=[prop()]) | {"particles": DROPS["particles"]}:
        verify(path := write_run(tmp_path / "run.h5", document, [[]] * 4))
        with editing(path) as file:
            file.attrs["format_version"] = np.int64(4)
        with pytest.raises(Failure, match="format_version is 4, and this run calls for 5"):
            verify(path)


def test_a_tissue_follows_a_tracker_that_a_prop_gives() -> None:
    document = vr_scene(props=[prop((1, 2, 3))]) | {"tissues": [tissue(follow="ball")]}
    assert matter_rows(document, [at(ZERO)] * 2)[0].tissues[0].center == pytest.approx((1, 1.9, 3))


@pytest.mark.parametrize("path", ADDED)
def test_one_flipped_bit_in_a_new_dataset_is_named(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        nudge(file[path])
    assert difference(run).field == path


def test_differences_come_in_the_order_of_the_spec(run: Path) -> None:
    """From the last to the first, so each new one must be the one reported."""
    for path, index, place in [
        ("/detail/events/pop_m", (1,), "tick 3, part flesh, field /detail/events/pop_m"),
        ("/particles/impacts/speed_m_s", (1,), "tick 5, part dust.1, field /particles/impacts/speed_m_s"),
        ("/detail/level", (3, 2), "tick 6, part fat, field /detail/level"),
        ("/tissues/position_m", (3, 9, 0), "tick 6, part fat.1, field /tissues/position_m, axis x"),
        ("/particles/velocity_m_s", (3, 0, 1), "tick 6, part dust.0, field /particles/velocity_m_s, axis y"),
        ("/particles/position_m", (3, 1, 2), "tick 6, part dust.1, field /particles/position_m, axis z"),
        ("/tissues/center_m", (0, 1, 0), "tick 0, part fat, field /tissues/center_m, axis x"),
        ("/tissues/corners", (7, 2), "tetrahedron 7, corner 2, field /tissues/corners"),
    ]:
        with editing(run, reseal=False) as file:
            nudge(file[path], index)
        assert str(difference(run)).startswith(f"first difference at {place}: stored")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/tissues", "the dataset /tissues/owner is missing"),
        ("/detail/events/cause", "the dataset /detail/events/cause is missing"),
        ("/particles/impacts", "holds 0 impacts, and the replay has 2. .* the impact of dust.0 at tick 2"),
        ("/detail/events", "holds 0 events, and the replay has 3. .* the change of fat at tick 0"),
    ],
)
def test_nothing_may_be_missing(run: Path, path: str, message: str) -> None:
    with editing(run) as file:
        del file[path]
    with pytest.raises(Failure, match=message):
        verify(run)


def test_an_impact_may_not_be_added(run: Path) -> None:
    with editing(run) as file:
        for name in "tick", "particle", "other", "speed_m_s", "impulse_n_s", "impact":
            replace(file, f"/particles/impacts/{name}", file[f"/particles/impacts/{name}"][...][[0, 1, 1]])
    with pytest.raises(Failure, match="/particles/impacts holds 3 impacts, and the replay has 2"):
        verify(run)


@pytest.mark.parametrize("path", ["/vr", "/particles", "/detail/events"])
def test_a_run_has_no_group_for_what_it_lacks(tmp_path: Path, path: str) -> None:
    run = write_run(tmp_path / "run.h5", detailed(tissues(tissue())), POSES[:2])
    with editing(run) as file:
        file.create_group(path)
    with pytest.raises(Failure, match=path):
        verify(run)


def test_a_case_is_updated_checked_and_held_to_its_run(tmp_path: Path) -> None:
    golden = check_case(make_case(tmp_path, BUSY))
    expected = golden.expected
    assert expected["impacts"] == 2
    assert expected["final_center_m"]["dust"][0] == pytest.approx(0.75)
    assert expected["final_center_m"]["fat"] == pytest.approx([0, -0.1, 0])
    assert expected["changes"][0] == [0, "fat", "fine", "reduced", "event", 0]
    write_run(tmp_path / "runs/case.h5", BUSY, [at(ZERO)] * 10, every=4)
    RunFolder(tmp_path / "runs").check("case", golden, None)


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ([[0, "fat", "fine", "reduced", "event", 0]], None),
        ([[0, "fat", "fine", "reduced", "event", 1e-300]], r"changes\[0\]\[5\]: stored 1e-300, oracle 0.0"),
        ([[0.0, "fat", "fine", "reduced", "event", 0]], r"changes\[0\]\[0\]: stored 0.0, oracle 0"),
        ([[0, "fat", "fine", "reduced", "view", 0]], r'changes\[0\]\[4\]: stored "view"'),
        ([[0, "fat", "fine", "reduced", "event"]], r"changes\[0\]: stored 5 items, oracle 6"),
        ([], "changes: stored 2 items, oracle 3"),
    ],
)
def test_only_the_pop_of_a_change_goes_by_value(
    tmp_path: Path, first: list[object], message: str | None
) -> None:
    stored = json.loads((case := make_case(tmp_path, BUSY)).read_text())
    stored["expected"]["changes"][:1] = first
    case.write_text(json.dumps(stored))
    if message is None:
        check_case(case)
    else:
        with pytest.raises(Failure, match=message):
            check_case(case)


@pytest.mark.parametrize(
    ("document", "keys"),
    [(DROPS, {"final_center_m", "impacts"}), (detailed(tissues(tissue())), {"final_center_m", "changes"})],
)
def test_a_case_has_only_the_keys_of_its_scene(tmp_path: Path, document: Json, keys: set[str]) -> None:
    expected = check_case(make_case(tmp_path, document)).expected
    assert expected.keys() & {"final_center_m", "impacts", "changes"} == keys


def test_a_refused_case_names_the_group(tmp_path: Path) -> None:
    case = make_case(tmp_path, DROPS)
    spring = {"between": ["dust.0", "dust.1"], "stiffness_n_m": 1e12, "rest_m": 0}
    (tmp_path / "scenes/case.json").write_text(
        json.dumps(particles(group([ZERO, (1, 0, 0)]), springs=[spring]))
    )
    case.write_text(json.dumps(json.loads(case.read_text()) | {"refused": True}))
    update_case(case)
    assert check_case(case).expected["refusal"] == {"tick": 6, "point": "dust", "cause": "growth"}
