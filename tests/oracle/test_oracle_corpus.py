"""Spec 7: golden cases, and the ways in which a corpus might pass without checking anything."""

import errno
import json
import struct
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NoReturn

import pytest

from oracle_fixtures import CANCELLING_HZ, CANCELLING_TURNS, Json, kick, point, scene
from oracle_run_files import fnv
from softsim_oracle.cli import main
from softsim_oracle.corpus_trace import read_frames

Capture = pytest.CaptureFixture[str]

HEADER = "time,note,hand_pos_x,hand_pos_y,hand_pos_z,hand_rot_x,hand_rot_y,hand_rot_z,hand_rot_w\n"
TRACE = HEADER + "5,start,0,0,0,0,0,0,2\n6,lost,77,,0,0,0,0,1\n7,end,2e3,0,0,0,0,0,-1\n"
SCENE = scene(rate_hz=1, points=[point(k=[0] * 4, c=[0] * 4)], kicks=[kick(1, [10, 0, 0])])
EXPECTED_KEYS = [
    "scene_sha256",
    "trace_sha256",
    "input_hash",
    "trajectory_hash",
    "final_state_q8",
    "clamp_ticks",
    "events",
]


@pytest.fixture
def corpus(tmp_path: Path, capsys: Capture) -> Path:
    """Two cases, up to date: `walk` with a trace, and `still` with none."""
    root = tmp_path / "corpora"
    files = {
        "scenes/free.json": json.dumps(SCENE),
        "traces/walk.csv": TRACE,
        "golden/walk.json": json.dumps({"scene": "free.json", "trace": "walk.csv", "ticks": 2}),
        "golden/still.json": json.dumps({"scene": "free.json", "trace": None, "ticks": 3}),
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    assert main(["corpus", str(root), "--update"]) == 0
    assert capsys.readouterr().out == "UPDATED still\nUPDATED walk\n2 of 2 cases up to date\n"
    return root


def edit(corpus: Path, change: Callable[[Json], object]) -> None:
    path = corpus / "golden/walk.json"
    case = json.loads(path.read_text())
    change(case)
    path.write_text(json.dumps(case))


def failure(corpus: Path, capsys: Capture, *options: str) -> str:
    """The complaint of a corpus that must fail, and must leave its cases as they are."""
    before = (corpus / "golden/walk.json").read_bytes()
    assert main(["corpus", str(corpus), *options]) == 1
    assert (corpus / "golden/walk.json").read_bytes() == before
    out, err = capsys.readouterr()
    assert " walk\n" not in out
    return err


def test_update_writes_the_results_worked_from_the_spec(corpus: Path) -> None:
    """The anchor holds at 0 and teleports to 2000, and the clamp drags the free point 512 behind it."""
    states = [[0] * 6, [10, 0, 0, 10, 0, 0], [1488, 0, 0, 5, 0, 0]]
    hashes = [fnv(struct.pack("<7q", tick, *state)) for tick, state in enumerate(states)]
    poses = [(0, 0, 0, 0, 0, 0, 1), (0, 0, 0, 0, 0, 0, 1), (2000, 0, 0, -0.0, -0.0, -0.0, 1)]
    golden = (corpus / "golden/walk.json").read_text()
    assert json.loads(golden)["expected"] == {
        "scene_sha256": sha256(json.dumps(SCENE).encode()).hexdigest(),
        "trace_sha256": sha256(TRACE.encode()).hexdigest(),
        "input_hash": f"{fnv(b''.join(struct.pack('<7d', *pose) for pose in poses)):016x}",
        "trajectory_hash": f"{fnv(struct.pack('<3Q', *hashes)):016x}",
        "final_state_q8": {"tip": states[2]},
        "clamp_ticks": {"tip": 1},
        "events": [[1, 2, "hand", "teleport", "hold"]],
    }
    assert '      [1, 2, "hand", "teleport", "hold"]' in golden.splitlines()
    assert '      "tip": [1488, 0, 0, 5, 0, 0]' in golden.splitlines()


def test_update_keeps_a_reading_as_written_and_obeys_it(corpus: Path) -> None:
    reading = {"breaks": "reseat", "max_gap_s": 1.5}
    edit(corpus, lambda case: case.update(reading=reading))
    assert main(["corpus", str(corpus), "--update"]) == main(["corpus", str(corpus)]) == 0
    case = json.loads((corpus / "golden/walk.json").read_text())
    assert list(case) == ["scene", "trace", "reading", "ticks", "expected"]
    assert list(case["reading"].items()) == list(reading.items())
    assert case["expected"]["events"] == [[1, 2, "hand", "gap", "reseat"]]
    assert case["expected"]["final_state_q8"] == {"tip": [2000, 0, 0, 0, 0, 0]}


def test_a_case_fails_if_the_filter_cancels_a_quaternion_that_the_scene_does_not_follow(
    corpus: Path, capsys: Capture
) -> None:
    header = HEADER.replace("hand", "foot").replace("note", "hand_pos_x,hand_pos_y,hand_pos_z")
    rows = [f"{t},1,0,0,1,0,0,{','.join(map(str, q))}\n" for t, q in enumerate(CANCELLING_TURNS)]
    (corpus / "traces/walk.csv").write_text(header + "".join(rows))
    edit(corpus, lambda case: case.update(ticks=4, reading={"low_pass_hz": CANCELLING_HZ + 7.1e-8}))
    assert main(["corpus", str(corpus), "--update"]) == main(["corpus", str(corpus)]) == 0
    capsys.readouterr()
    edit(corpus, lambda case: case.update(reading={"low_pass_hz": CANCELLING_HZ + 7.09e-8}))
    for options in [], ["--update"]:
        assert "'foot', the low-pass filter leaves the quaternion at 2.0" in failure(corpus, capsys, *options)


def test_a_case_with_no_event_must_leave_the_key_out(corpus: Path, capsys: Capture) -> None:
    (corpus / "traces/walk.csv").write_text(TRACE.replace("2e3", "2"))
    assert main(["corpus", str(corpus), "--update"]) == 0
    capsys.readouterr()
    edit(corpus, lambda case: case["expected"].update(events=[]))
    assert "must not have the key 'events'" in failure(corpus, capsys)


def test_every_tracker_of_a_trace_is_read_and_no_other_column() -> None:
    names = [f"{name}_pos_{axis}" for name in ("foot", "hand") for axis in "xyz"]
    data = f"time,{','.join(names)},gaze_pos_x\n0,1,2,3,4,5,6,left\n".encode()
    assert read_frames(data, ["hand"]) == ([0], {"hand": [((4, 5, 6), None)], "foot": [((1, 2, 3), None)]})


def test_a_case_with_no_trace_stands_still_at_the_origin(corpus: Path) -> None:
    expected = json.loads((corpus / "golden/still.json").read_text())["expected"]
    assert (expected["trace_sha256"], expected["final_state_q8"]) == (None, {"tip": [30, 0, 0, 10, 0, 0]})
    assert expected["input_hash"] == f"{fnv(struct.pack('<7d', 0, 0, 0, 0, 0, 0, 1) * 4):016x}"


def test_an_updated_corpus_passes_and_a_second_update_changes_nothing(
    corpus: Path, capsys: Capture, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(corpus.parent)
    assert main(["corpus"]) == 0
    assert capsys.readouterr() == ("PASS still\nPASS walk\n2 of 2 cases passed\n", "")
    assert main(["corpus", "--update"]) == 0
    assert capsys.readouterr().out.startswith("UNCHANGED still\nUNCHANGED walk\n")


@pytest.mark.parametrize("key", ["scene", "trace", "ticks", "expected"])
def test_a_case_with_a_key_missing_fails(corpus: Path, capsys: Capture, key: str) -> None:
    edit(corpus, lambda case: case.pop(key))
    assert f"lacks the key '{key}'" in failure(corpus, capsys)


@pytest.mark.parametrize("key", EXPECTED_KEYS)
def test_a_result_that_is_null_or_missing_fails(corpus: Path, capsys: Capture, key: str) -> None:
    edit(corpus, lambda case: case["expected"].update({key: None}))
    assert key in failure(corpus, capsys)
    edit(corpus, lambda case: case["expected"].pop(key))
    assert f"lacks the key '{key}'" in failure(corpus, capsys)


@pytest.mark.parametrize(
    ("results", "fault"),
    [
        ({"trajectory_hash": "0" * 16}, 'trajectory_hash: stored "0000000000000000", oracle "'),
        ({"clamp_ticks": {"tip": 3}}, "clamp_ticks.tip: stored 3, oracle 1"),
        ({"clamp_ticks": {"tip": 1.0}}, "stored 1.0, oracle 1"),
        ({"clamp_ticks": {}}, "lacks the key 'tip'"),
        ({"clamp_ticks": {"tip": 1, "tail": 0}}, "must not have the key 'tail'"),
        ({"final_state_q8": {"tip": [1488, False, 0, 5, 0, 0]}}, "final_state_q8.tip: stored [1488, false"),
        ({"final_state_q8": {"tip": [1488, 0, 0]}}, "final_state_q8.tip: stored [1488, 0, 0],"),
        ({"rms": 1}, "must not have the key 'rms'"),
        ({"events": []}, 'events: stored [], oracle [[1, 2, "hand", "teleport", "hold"]]'),
    ],
)
def test_a_result_must_be_exactly_the_oracles(
    corpus: Path, capsys: Capture, results: Json, fault: str
) -> None:
    edit(corpus, lambda case: case["expected"].update(results))
    assert fault in failure(corpus, capsys)


@pytest.mark.parametrize(
    ("name", "key"), [("scenes/free.json", "scene_sha256"), ("traces/walk.csv", "trace_sha256")]
)
def test_an_edit_that_moves_nothing_still_fails(corpus: Path, capsys: Capture, name: str, key: str) -> None:
    (corpus / name).write_bytes((corpus / name).read_bytes().removesuffix(b"\n") + b"\r\n")
    assert key in failure(corpus, capsys)


@pytest.mark.parametrize("options", [[], ["--update"]])
@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"ticks": 1}, "gives 2 ticks, and the case says 1"),
        ({"ticks": 0, "trace": None}, "ticks must be from 1"),
        ({"scene": "gone.json"}, "there is no file"),
        ({"trace": "../traces/walk.csv"}, "with no folder"),
        ({"skip": True}, "must not have the key 'skip'"),
        ({"reading": None}, "case.reading must be an object"),
        ({"reading": {"policy": "hold"}}, "must not have the key 'policy'"),
        ({"reading": {"breaks": "bridge"}}, "case.reading.breaks must be 'hold' or 'reseat' or 'refuse'"),
        ({"reading": {"from_s": -1}}, "case.reading.from_s must be at least 0"),
        ({"reading": {"to_s": None}}, "case.reading.to_s must be a number"),
        ({"reading": {"to_s": 0}}, "case.reading.to_s must be over 0"),
        ({"reading": {"max_gap_s": 0}}, "case.reading.max_gap_s must be over 0"),
        ({"reading": {"low_pass_hz": 0}}, "case.reading.low_pass_hz must be at least 0.01"),
        ({"reading": {"low_pass_hz": 0.0099}}, "case.reading.low_pass_hz must be at least 0.01"),
        ({"reading": {"to_s": 1}}, "gives 1 ticks, and the case says 2"),
        ({"reading": {"breaks": "refuse"}}, "'hand' has one (teleport) from tick 1"),
        ({"reading": {"from_s": 1}, "trace": None}, "has no trace to apply to"),
        ({"reading": {}, "trace": None}, "has no trace to apply to"),
    ],
)
def test_a_badly_written_case_fails_and_update_does_not_mend_it(
    corpus: Path, capsys: Capture, change: Json, fault: str, options: list[str]
) -> None:
    edit(corpus, lambda case: case.update(change))
    assert fault in failure(corpus, capsys, *options)


@pytest.mark.parametrize("content", ["", "[]", "null", '{"ticks": 1, "ticks": 1}'])
def test_a_file_that_is_no_case_fails(corpus: Path, capsys: Capture, content: str) -> None:
    (corpus / "golden/walk.json").write_text(content)
    assert failure(corpus, capsys).startswith("FAIL walk: case ")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "it is empty"),
        (HEADER, "no frames"),
        (TRACE.replace("lost", "l\xf6st"), "line 3 is not ASCII"),
        (TRACE.replace("lost", "lo st"), "line 3 has a space or a quote"),
        (TRACE.replace("lost", '"lost"'), "line 3 has a space or a quote"),
        (TRACE + "\n", "line 5 is blank"),
        (TRACE.replace("time", "t"), "one column 'time' or 'time_s', and has 0"),
        (TRACE.replace("time", "time_ms"), "one column 'time' or 'time_s', and has 0"),
        (TRACE.replace("note", "time_s"), "one column 'time' or 'time_s', and has 2"),
        (TRACE.replace("note", "time"), "one column 'time' or 'time_s', and has 2"),
        (TRACE.replace("note", "hand_pos_x"), "one column 'hand_pos_x', and has 2"),
        (TRACE.replace("hand_rot_w", "w"), "one column 'hand_rot_w'"),
        (TRACE.replace("2e3", "2_000"), "line 4 has '2_000'"),
        (TRACE.replace("2e3", "nan"), "line 4 has 'nan'"),
        (TRACE.replace("2e3", "2e999"), "not finite"),
        (TRACE.replace("2e3", "2e30"), "refused at tick 2, part tip"),
        (TRACE.replace("6,lost", "4,lost"), "time falls"),
        (TRACE.replace("lost,", ""), "line 3 has 8 cells"),
        (HEADER + "0,,,,,,,,\n2,,,,,,,,\n", "'hand' has no usable sample"),
    ],
)
def test_a_bad_trace_gives_no_results(corpus: Path, capsys: Capture, content: str, fault: str) -> None:
    (corpus / "traces/walk.csv").write_text(content, encoding="utf-8")
    assert fault in failure(corpus, capsys, "--update")


def test_a_time_column_named_time_s_gives_the_same_results(corpus: Path) -> None:
    data = TRACE.replace("time", "time_s").encode()
    (corpus / "traces/walk.csv").write_bytes(data)
    edit(corpus, lambda case: case["expected"].update(trace_sha256=sha256(data).hexdigest()))
    assert main(["corpus", str(corpus)]) == 0


def test_a_trace_may_have_positions_only_and_windows_line_ends(corpus: Path) -> None:
    (corpus / "traces/walk.csv").write_bytes(
        b"hand_pos_z,hand_pos_y,hand_pos_x,time\r\n0,0,0,0\r\n0,0,2000,2\r\n"
    )
    assert main(["corpus", str(corpus), "--update"]) == 0
    assert '"tip": [1488, 0, 0, 5, 0, 0]' in (corpus / "golden/walk.json").read_text()


@pytest.mark.parametrize("options", [[], ["--update"]])
def test_a_corpus_with_no_cases_fails(tmp_path: Path, capsys: Capture, options: list[str]) -> None:
    assert main(["corpus", str(tmp_path / "none"), *options]) == 2
    assert main(["corpus", str(tmp_path), *options]) == 1
    (tmp_path / "golden").mkdir()
    (tmp_path / "golden/README.md").touch()
    assert main(["corpus", str(tmp_path), *options]) == 1
    assert capsys.readouterr().err.count("has no cases") == 2


def test_json_reports_each_case_and_goes_on_after_a_failure(corpus: Path, capsys: Capture) -> None:
    (corpus / "golden/still.json").write_text("{}")
    assert main(["corpus", str(corpus), "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["ok"], report["message"]) == (False, "1 of 2 cases passed")
    assert [(case["name"], case["ok"]) for case in report["cases"]] == [("still", False), ("walk", True)]


def test_a_failed_write_leaves_the_case_as_it_was(corpus: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def fill_the_disk(descriptor: int) -> NoReturn:
        raise OSError(errno.ENOSPC, "No space left on device")

    edit(corpus, lambda case: case.pop("expected"))
    before = {path: path.read_bytes() for path in (corpus / "golden").iterdir()}
    monkeypatch.setattr("os.fsync", fill_the_disk)
    assert main(["corpus", str(corpus), "--update"]) == 3
    assert {path: path.read_bytes() for path in (corpus / "golden").iterdir()} == before
