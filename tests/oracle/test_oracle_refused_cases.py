"""Spec 7.1: golden cases whose runs leave the solver's range."""

import json
from hashlib import sha256
from pathlib import Path

import pytest

from oracle_fixtures import Json, kick, point, scene
from softsim_oracle.cli import main
from softsim_oracle.errors import Refused
from softsim_oracle.replay import Run

Capture = pytest.CaptureFixture[str]

TWO_POINTS = [point(name="tip"), point(name="tail")]


def write_case(root: Path, xs: list[str], kicks: list[Json], **keys: object) -> Path:
    """A corpus of one case, in which the hand is at `xs` on ticks 0 to 2. A metre is one Q8 step."""
    rows = "".join(f"{time},{x},0,0\n" for time, x in enumerate(xs))
    files = {
        "scenes/s.json": json.dumps(scene(rate_hz=1, points=TWO_POINTS, kicks=kicks)),
        "traces/t.csv": "time,hand_pos_x,hand_pos_y,hand_pos_z\n" + rows,
        "golden/far.json": json.dumps({"scene": "s.json", "trace": "t.csv", "ticks": 2, **keys}),
    }
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    return root / "golden/far.json"


def kick_tail(tick: int, x: int) -> Json:
    return kick(tick, [x, 0, 0], "tail")


@pytest.mark.parametrize(
    ("xs", "kicks", "tick", "name", "cause"),
    [
        (["1e15"] * 3, [], 0, "tip", "anchor"),
        (["1", "1", "1e15"], [], 2, "tip", "anchor"),  # It is a jump too, but the anchor comes first.
        (["1", "1", "1e10"], [], 2, "tip", "jump"),
        (["1"] * 3, [kick_tail(1, 2**46)], 1, "tail", "jump"),
        (["1"] * 3, [kick_tail(1, 2**46), kick_tail(1, 1)], 1, "tail", "kick"),
        (["1", "1", "1e15"], [kick_tail(2, 2**46 + 1)], 2, "tail", "kick"),  # Kicks come before anchors.
    ],
)
def test_update_writes_the_first_refusal_and_nothing_else(
    tmp_path: Path, xs: list[str], kicks: list[Json], tick: int, name: str, cause: str
) -> None:
    path = write_case(tmp_path, xs, kicks, refused=True)
    assert main(["corpus", str(tmp_path), "--update"]) == main(["corpus", str(tmp_path)]) == 0
    case = json.loads(path.read_text())
    assert list(case) == ["scene", "trace", "ticks", "refused", "expected"]
    assert case["refused"] is True
    assert case["expected"] == {
        "scene_sha256": sha256((tmp_path / "scenes/s.json").read_bytes()).hexdigest(),
        "trace_sha256": sha256((tmp_path / "traces/t.csv").read_bytes()).hexdigest(),
        "refusal": {"tick": tick, "point": name, "cause": cause},
    }


@pytest.mark.parametrize("change", [{"tick": 1}, {"point": "tail"}, {"cause": "anchor"}, {"why": "far"}])
def test_another_refusal_fails(tmp_path: Path, capsys: Capture, change: Json) -> None:
    path = write_case(tmp_path, ["1", "1", "1e10"], [], refused=True)
    assert main(["corpus", str(tmp_path), "--update"]) == 0
    case = json.loads(path.read_text())
    case["expected"]["refusal"].update(change)
    path.write_text(json.dumps(case))
    assert main(["corpus", str(tmp_path)]) == 1
    assert next(iter(change)) in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--update"]])
@pytest.mark.parametrize(
    ("last_x", "keys", "fault"),
    [
        ("1", {"refused": True}, "stays in range to tick 2"),
        ("1e10", {}, 'give the case "refused": true'),
        ("1", {"refused": False}, "must be true, or left out"),
        ("1e10", {"refused": 1}, "must be true, or left out"),
        ("1e10", {"refused": True, "reading": {"breaks": "refuse"}}, "teleport"),
        ("1e10", {"refused": True, "ticks": 3}, "gives 2 ticks"),
    ],
)
def test_a_case_that_is_wrong_about_its_refusal_fails_and_is_not_mended(
    tmp_path: Path, capsys: Capture, last_x: str, keys: Json, fault: str, options: list[str]
) -> None:
    path = write_case(tmp_path, ["1", "1", last_x], [], expected={}, **keys)
    before = path.read_bytes()
    assert main(["corpus", str(tmp_path), *options]) == 1
    assert fault in capsys.readouterr().err
    assert path.read_bytes() == before


def test_a_momentum_sum_out_of_range_is_not_a_refusal_of_the_solver(
    tmp_path: Path, capsys: Capture, monkeypatch: pytest.MonkeyPatch
) -> None:
    def overflow(run: Run) -> None:
        raise Refused(2, "tip", "the momentum term spring ends outside 64 signed bits")

    monkeypatch.setattr(Run, "check_end", overflow)
    write_case(tmp_path, ["1"] * 3, [], refused=True)
    assert main(["corpus", str(tmp_path), "--update"]) == 1
    assert "momentum" in capsys.readouterr().err
