"""Spec 7 with frames, matched points and a speed cap."""

import json
from collections.abc import Callable

import pytest

from oracle_fixtures import Json, at, kick, matched, point, scene
from oracle_gate import Project
from oracle_run_files import write_run

pytestmark = pytest.mark.usefixtures("no_child_process")

SCENE = scene(
    rate_hz=4,
    unit_m=1,
    speed_cap_m_s=0.75,
    points=[matched(frequency_hz=0.5), point()],
    kicks=[kick(1, [9, 0, 0])],
)
TRACE = "time,hand_pos_x,hand_pos_y,hand_pos_z\n0,0,0,0\n2,2,0,0\n4,4,0,0\n"  # At 1 m/s, so x is the time.

# Each with the times of its rows. The long frame of the first drops the ticks at 0.5 s and 0.75 s.
FIXED = {"time_s": [0, 0.3, 1.3, 1.4], "mode": "fixed", "max_steps": 2}, [0, 0.25, 1, 1.25]
VARIABLE = {"time_s": [0, 0.125, 1.5, 2], "mode": "variable", "max_steps": 1}, [0, 0.125, 1.5, 2]


def add_case(project: Project, document: Json = SCENE, **keys: object) -> None:
    (project.corpus / "scenes/new.json").write_text(json.dumps(document))
    (project.corpus / "traces/line.csv").write_text(TRACE)
    case = {"scene": "new.json", "trace": "line.csv", "ticks": 3} | keys
    project.case("new").write_text(json.dumps(case))


def update(project: Project) -> Json:
    assert project.gate("corpus", project.corpus, "--update").status == 0
    return dict(json.loads(project.case("new").read_text()))


def add_run(project: Project, frames: Json | None, times: list[float]) -> None:
    write_run(project.runs / "new.h5", SCENE, [at((time, 0, 0)) for time in times], frames=frames)


def edit_expected(project: Project, case: Json, change: Callable[[Json], object]) -> None:
    copy = json.loads(json.dumps(case))
    change(copy["expected"])
    project.case("new").write_text(json.dumps(copy))


@pytest.mark.parametrize(("frames", "times"), [FIXED, VARIABLE], ids=["fixed", "variable"])
def test_frames_choose_the_times_of_the_rows(project: Project, frames: Json, times: list[float]) -> None:
    add_case(project, frames=frames, reading={"from_s": 1})
    case = update(project)
    assert list(case) == ["scene", "trace", "reading", "frames", "ticks", "expected"]
    assert case["frames"] == frames
    add_run(project, frames, [1 + time for time in times])
    assert project.check("runs").status == 0


def test_each_solver_has_its_own_final_state(project: Project) -> None:
    add_case(project, frames=FIXED[0])
    expected = update(project)["expected"]
    assert list(expected["final_state_q8"]) == ["tip"]
    assert list(expected["final_state_m"]) == ["bob"]
    assert list(expected["cap_ticks"]) == list(expected["clamp_ticks"]) == ["bob", "tip"]
    assert all(expected["cap_ticks"].values())


def test_a_scene_with_no_q8_point_has_an_empty_q8_state(project: Project) -> None:
    add_case(project, scene(points=[matched()]), trace=None)
    expected = update(project)["expected"]
    assert (expected["final_state_q8"], expected["final_state_m"]) == ({}, {"bob": [0] * 6})
    assert "cap_ticks" not in expected


def test_the_new_results_are_compared_and_reals_go_by_value(project: Project) -> None:
    add_case(project, frames=FIXED[0])
    case = update(project)
    x, _, _, u, _, _ = case["expected"]["final_state_m"]["bob"]
    edit_expected(project, case, lambda e: e["final_state_m"].update(bob=[x, 0, -0.0, u, 0, 0]))
    assert project.check("corpus").status == 0
    changes: list[tuple[str, Callable[[Json], object]]] = [
        ("final_state_m.bob: stored", lambda e: e["final_state_m"].update(bob=[x, 5e-324, 0, u, 0, 0])),
        ("final_state_m.bob: stored", lambda e: e["final_state_m"]["bob"].pop()),
        ("must be a number", lambda e: e["final_state_m"].update(bob=[x, False, 0, u, 0, 0])),
        ("cap_ticks.tip: stored 9", lambda e: e["cap_ticks"].update(tip=9)),
        ("lacks the key 'final_state_m'", lambda e: e.pop("final_state_m")),
        ("lacks the key 'cap_ticks'", lambda e: e.pop("cap_ticks")),
    ]
    for reason, change in changes:
        edit_expected(project, case, change)
        project.check("corpus").assert_fails(reason)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"trace": None}, "frames has no trace to apply to"),
        ({"ticks": 4}, "the frames give 3 ticks, and the case says 4"),
        ({"reading": {"to_s": 1.35}}, "the frames go on to 1.4 s"),
        ({"frames": FIXED[0] | {"steps": []}}, "must not have the key 'steps'"),
        ({"frames": FIXED[0] | {"time_s": [0]}}, "case.frames.time_s must have at least 2 frames"),
        ({"frames": VARIABLE[0] | {"time_s": [-0.0, 0.5, 1, 2]}}, "time_s[0] must be +0, not -0.0"),
        ({"frames": FIXED[0] | {"time_s": [0, 0.2]}}, "before the first tick is due"),
        ({"frames": VARIABLE[0] | {"time_s": [0, 9e-7, 1, 2]}}, "must give a step of 1e-6 to 60 s"),
    ],
)
def test_a_case_with_bad_frames_fails(project: Project, keys: Json, reason: str) -> None:
    add_case(project, **{"frames": FIXED[0]} | keys)
    project.gate("corpus", project.corpus, "--update").assert_fails(reason)


def test_a_run_must_have_the_frames_of_its_case_or_none(project: Project) -> None:
    """All these runs have the same input and states."""
    times = [0, 0.25, 0.5, 0.75]
    frames = {"time_s": [0, 0.3, 0.8], "mode": "fixed", "max_steps": 2}
    add_case(project, frames=frames)
    update(project)
    for stored, reason in [
        (None, "frames: file null"),
        (frames | {"max_steps": 3}, "frames.max_steps: file 3, case 2"),
        (frames | {"time_s": [0, 0.4, 0.8]}, "frames.time_s[1]: file 0.4, case 0.3"),
    ]:
        add_run(project, stored, times)
        project.check("runs").assert_fails(reason)
    add_case(project, reading={"to_s": 0.75})
    update(project)
    project.check("runs").assert_fails("case null")


def test_a_matched_point_can_be_the_refused_one(project: Project) -> None:
    add_case(project, scene(rate_hz=1, points=[matched()]), refused=True, ticks=4)
    (project.corpus / "traces/line.csv").write_text(
        TRACE.replace("2,2,", "2,2e12,").replace("4,4,", "4,4e12,")
    )
    assert update(project)["expected"]["refusal"] == {"tick": 2, "point": "bob", "cause": "anchor"}
