"""Spec 9: the `vectors` command."""

import json
from pathlib import Path
from typing import Any

import pytest

from oracle_fixtures import ROOT, Json
from softsim_oracle.cli import main

Capture = pytest.CaptureFixture[str]

GAME = ROOT / "corpora/vectors/q8_points.json"
ABSENT = object()


def case(**changes: Any) -> Json:
    """Worked out from spec 2.2. The snap would take x to rest at tick 1."""
    return changed(
        {
            "name": "tip",
            "k": [100, 512, (1 << 63) - 1, -(1 << 63)],
            "c": [100, 0, 0, 0],
            "clamp_units": 1,
            "snap": False,
            "kicks": [kick(2, [0, 0, 3]), kick(1, [1, 0, 0]), kick(1, [0, 10, 0])],
            "anchor_q8": [[5, 6, 7]] * 3,
            "state_q8": [[5, 6, 7, 0, 0, 0], [6, 16, 7, 1, 10, 0], [7, 21, 10, 1, 5, 3]],
        },
        changes,
    )


def kick(tick: int, velocity: list[int]) -> Json:
    return {"tick": tick, "velocity_q8": velocity}


def document(**changes: Any) -> Json:
    base = {"format": "softsim-vectors", "format_version": 1, "about": "", "cases": [case()]}
    return changed(base, changes)


def with_second(**changes: Any) -> Json:
    return document(cases=[case(), case(**changes)])


def changed(base: Json, changes: Json) -> Json:
    return {key: value for key, value in (base | changes).items() if value is not ABSENT}


def write(folder: Path, content: object) -> str:
    path = folder / "vectors.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return str(path)


def test_the_games_own_file_passes(capsys: Capture) -> None:
    assert main(["vectors", str(GAME)]) == 0
    assert capsys.readouterr() == (f"PASS {GAME}: 13 cases, 1560 ticks, 9438 words compared\n", "")


def test_the_snap_is_as_the_case_says(tmp_path: Path, capsys: Capture) -> None:
    assert main(["vectors", write(tmp_path, document())]) == 0
    assert main(["vectors", write(tmp_path, with_second(snap=True))]) == 1
    assert "case 1 'tip', tick 1, word px: stored 6, oracle 5" in capsys.readouterr().err


@pytest.mark.parametrize(("snap", "status"), [(False, 0), (True, 1), (ABSENT, 1)])
def test_without_a_header_the_snap_is_on_unless_given(tmp_path: Path, snap: object, status: int) -> None:
    content = document(format=ABSENT, format_version=ABSENT, cases=[case(snap=snap)])
    assert main(["vectors", write(tmp_path, content)]) == status


def test_the_rounding_is_as_the_case_says(tmp_path: Path, capsys: Capture) -> None:
    """Rounded away from zero, the damper takes all of the first kick on x."""
    rows = [[5, 6, 7, 0, 0, 0], [5, 16, 7, 0, 10, 0], [5, 21, 10, 0, 5, 3]]
    version_2 = {"format_version": 2}
    assert main(["vectors", write(tmp_path, with_second(rounding="away", state_q8=rows) | version_2)]) == 0
    assert main(["vectors", write(tmp_path, with_second(rounding="away") | version_2)]) == 1
    assert "case 1 'tip', tick 1, word px: stored 6, oracle 5" in capsys.readouterr().err


def test_the_kicks_of_a_tick_are_applied_as_listed(tmp_path: Path, capsys: Capture) -> None:
    """Their sum is zero in any order, but only one of these orders keeps v within spec 2.3."""
    up, down = kick(1, [1 << 46, 0, 0]), kick(1, [-(1 << 46), 0, 0])
    others = case()["kicks"]
    assert main(["vectors", write(tmp_path, with_second(kicks=[up, down, up, down, *others]))]) == 0
    assert main(["vectors", write(tmp_path, with_second(kicks=[up, up, down, down, *others]))]) == 1
    assert "tick 1: the replay is refused: a component of the velocity" in capsys.readouterr().err


def test_a_reseat_puts_the_point_on_its_new_anchor_before_the_kicks(tmp_path: Path, capsys: Capture) -> None:
    """Only the kick of tick 2 is left, and z has neither spring nor damper."""
    moved = {
        "anchor_q8": [[5, 6, 7], [5, 6, 7], [900, 800, 700]],
        "state_q8": [*case()["state_q8"][:2], [900, 800, 703, 0, 0, 3]],
    }
    assert main(["vectors", write(tmp_path, with_second(**moved, reseats=[2]))]) == 0
    assert main(["vectors", write(tmp_path, with_second(**moved, reseats=[1, 2]))]) == 0
    assert main(["vectors", write(tmp_path, with_second(**moved, reseats=[1]))]) == 1
    assert "case 1 'tip', tick 2, word px: stored 900" in capsys.readouterr().err


@pytest.mark.parametrize("tick", range(3))
@pytest.mark.parametrize(("column", "word"), list(enumerate(["px", "py", "pz", "vx", "vy", "vz"])))
def test_every_word_is_compared(tmp_path: Path, capsys: Capture, tick: int, column: int, word: str) -> None:
    rows = case()["state_q8"]
    right = rows[tick][column]
    for row in rows[tick:]:
        row[column] += 1
    assert main(["vectors", "--json", write(tmp_path, with_second(name="last", state_q8=rows))]) == 1
    assert json.loads(capsys.readouterr().out)["files"][0]["difference"] == {
        "case": "last",
        "index": 1,
        "tick": tick,
        "word": word,
        "stored": str(right + 1),
        "oracle": str(right),
    }


@pytest.mark.parametrize(
    ("changes", "tick"),
    [
        ({"anchor_q8": [[1 << 47, 0, 0]] * 3}, 0),
        ({"kicks": [kick(1, [1 << 47, 0, 0]), kick(1, [-(1 << 47), 0, 0])]}, 1),
        ({"anchor_q8": [[5, 6, 7], [5, 6, 7], [1 << 40, 6, 7]]}, 2),
        ({"anchor_q8": [[5, 6, 7], [5, 6, 7], [1 << 47, 6, 7]], "reseats": [2]}, 2),
    ],
)
def test_a_case_outside_the_solvers_range_fails(
    tmp_path: Path, capsys: Capture, changes: Json, tick: int
) -> None:
    assert main(["vectors", write(tmp_path, with_second(**changes))]) == 1
    assert f"case 1 'tip', tick {tick}: the replay is refused" in capsys.readouterr().err


MALFORMED = [
    (b"", "the file is empty"),
    (b'{"cases": [', "not valid JSON"),
    (b"\x89HDF", "not valid JSON"),
    (b'{"cases": [], "cases": []}', "given twice"),
    ([], "must be an object"),
    (document(cases=[]), "no cases"),
    (document(cases=ABSENT), "lacks the key 'cases'"),
    (document(about=1), "about must be text"),
    (document(format="other", format_version=2), "must be 'softsim-vectors'"),
    (document(format=ABSENT), "lacks the key 'format'"),
    (document(format_version=ABSENT), "lacks the key 'format_version'"),
    (document(format_version=3, cases=ABSENT, bodies=[]), "format_version 3, newer"),
    (document(format_version=2), "and only then"),
    (with_second(rounding="away"), "must have format_version 2"),
    (with_second(rounding="truncate") | {"format_version": 2}, "rounding must be 'away'"),
    (document(format_version=0), "format_version must be from 1"),
    (document(format_version=True), "format_version must be an integer"),
    (document(bodies=[]), "must not have the key 'bodies'"),
    (with_second(energy=[]), "cases[1] must not have the key 'energy'"),
    (with_second(snap=ABSENT), "lacks the key 'snap'"),
    (with_second(snap=0), "snap must be true or false"),
    (with_second(k=[1, 2, 3]), "k must have 4 items"),
    (with_second(c=[1 << 63, 0, 0, 0]), "c[0] must be from"),
    (with_second(clamp_units=-1), "clamp_units must be from 0"),
    (with_second(kicks=[kick(0, [0, 0, 0])]), "tick must be from 1 to 2, not 0"),
    (with_second(kicks=[kick(3, [0, 0, 0])]), "tick must be from 1 to 2, not 3"),
    (with_second(reseats=[]), "reseats must be left out"),
    (with_second(reseats=[0]), "reseats[0] must be from 1 to 2, not 0"),
    (with_second(reseats=[1, 3]), "reseats[1] must be from 1 to 2, not 3"),
    (with_second(reseats=[1, 1]), "reseats must rise, and has 1 after 1"),
    (with_second(reseats=[2, 1]), "reseats must rise, and has 1 after 2"),
    (with_second(anchor_q8=[[0] * 3], state_q8=[[0] * 6], kicks=[]), "at least 2 rows"),
    (with_second(anchor_q8=[[1 << 53, 0, 0]] * 3), "anchor_q8[0][0] must be from"),
    (with_second(state_q8=[[0] * 6] * 2), "state_q8 must have 3 items, not 2"),
    (with_second(state_q8=[[0] * 6] * 4), "state_q8 must have 3 items, not 4"),
    (with_second(state_q8=[[0] * 5] * 3), "state_q8[0] must have 6 items"),
    (with_second(state_q8=[[0.0] * 6] * 3), "state_q8[0][0] must be an integer"),
    (document(cases=[case(snap=True), case(name=1)]), "name must be text"),
]


@pytest.mark.parametrize(("content", "cause"), MALFORMED, ids=[cause for _, cause in MALFORMED])
def test_a_malformed_file_is_refused(tmp_path: Path, capsys: Capture, content: object, cause: str) -> None:
    assert main(["vectors", write(tmp_path, content)]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err


def test_every_file_is_checked_and_the_worst_status_wins(tmp_path: Path, capsys: Capture) -> None:
    paths = [tmp_path / "none.json", tmp_path, write(tmp_path, with_second(snap=True)), GAME]
    assert main(["vectors", "--json", *map(str, paths)]) == 2
    missing, folder, wrong, good = json.loads(capsys.readouterr().out)["files"]
    assert [file["status"] for file in (missing, folder, wrong, good)] == [2, 2, 1, 0]
    assert "no such file" in missing["message"]
    assert "a folder" in folder["message"]
    assert (good["cases"], good["ticks"], good["words_compared"]) == (13, 1560, 9438)
