"""The golden cases `broken-*` pin a rule only while their trace and scenes reach it."""

import json
from pathlib import Path

import pytest

import broken_trace
from oracle_fixtures import ROOT, Json
from softsim_oracle.corpus import check_case
from softsim_oracle.corpus_trace import read_frames
from softsim_oracle.trace import Reading, prepare
from softsim_oracle.track import Track, pieces

CORPORA = ROOT / "corpora"
TRACE = (CORPORA / "traces/broken.csv").read_bytes()


def case(name: str) -> Json:
    return json.loads((CORPORA / f"golden/broken-{name}.json").read_text())


def tracks(name: str) -> dict[str, Track]:
    return prepare(*read_frames(TRACE, ()), 60, Reading(**case(name).get("reading", {}))).tracks


@pytest.mark.parametrize("path", sorted(CORPORA.glob("golden/broken-*.json")), ids=lambda path: path.stem)
def test_each_case_passes(path: Path) -> None:
    check_case(path)


def test_the_trace_is_what_its_generator_writes() -> None:
    assert broken_trace.generate().encode() == TRACE


def test_the_clean_up_drops_the_rest_pose_and_the_two_spikes() -> None:
    times, samples = read_frames(TRACE, ())
    dropped = {
        name: [
            i for i, sample in enumerate(samples[name]) if sample and times[i] - times[0] not in track.times
        ]
        for name, track in tracks("hold").items()
    }
    assert dropped == {
        "head": [0],
        "chest": [0],
        "hips": [0],
        "left_hand": [0, 120, 121, 122],
        "right_hand": [0, 35],
        "marker": [],
    }


def test_the_filter_leaves_one_piece_too_short_and_one_too_sparse() -> None:
    raw, filtered = tracks("hold"), tracks("low-pass")
    left = [
        (name, len(piece))
        for name, track in raw.items()
        for piece in pieces(track)
        if all(track.positions[i] == filtered[name].positions[i] for i in piece)
    ]
    assert left == [("left_hand", 3), ("marker", 12)]


def test_the_cases_have_each_kind_of_event_and_each_edge_of_a_span() -> None:
    hold, reseat, span, limit, slow = (
        case(name)["expected"]["events"] for name in ("hold", "reseat", "span", "gap-limit", "slow")
    )
    assert {event[3] for event in hold} == {"late_start", "gap", "teleport", "early_end"}
    assert (span[0][0], span[-1][1:]) == (0, [case("span")["ticks"] + 1, "chest", "gap", "hold"])
    assert [event[2:] for event in limit if event not in reseat] == [["hips", "gap", "reseat"]]
    assert slow[0] == slow[1]


@pytest.mark.parametrize("name", ["reseat", "slow"])
def test_a_kick_of_every_point_falls_on_a_tick_that_reseats_one_tracker(name: str) -> None:
    kick = json.loads((CORPORA / "scenes" / case(name)["scene"]).read_text())["kicks"][0]
    events = [event for event in case(name)["expected"]["events"] if event[1] == kick["tick"]]
    assert (kick["part"], {(event[2], event[4]) for event in events}) == ("", {("left_hand", "reseat")})
