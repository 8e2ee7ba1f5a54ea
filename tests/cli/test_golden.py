"""The command against results from elsewhere: the game's vectors, and the oracle's golden cases."""

import json

import numpy as np
import pytest

from determinism.replays import CASES, refusal_in
from softsim_oracle.runfile import content_hash
from support import CORPORA, cli, dataset, oracle, refusal, report, write_csv, write_json

POINT_CASES = json.loads((CORPORA / "vectors" / "q8_points.json").read_text())["cases"]


def states(path):
    return np.concatenate([dataset(path, "points/position_q8"), dataset(path, "points/velocity_q8")], axis=2)


def test_the_command_gives_every_golden_case_twice_over_and_the_oracle_agrees(tmp_path):
    """`make determinism` has the other kernels and builds."""
    for name, case in CASES.items():
        words = ["run", CORPORA / "scenes" / case["scene"]]
        words += (
            ["--trace", CORPORA / "traces" / case["trace"]] if case["trace"] else ["--ticks", case["ticks"]]
        )
        words += [f"--{key.replace('_', '-')}={value}" for key, value in case.get("reading", {}).items()]
        if frames := case.get("frames"):
            log = tmp_path / "frames.csv"
            log.write_text("\n".join(["time_s", *map(repr, frames["time_s"]), ""]))
            pace = "--variable-step" if frames["mode"] == "variable" else f"--max-steps={frames['max_steps']}"
            words += ["--frames", log, pace]
        path, again = tmp_path / f"{name}.h5", tmp_path / "again"
        if case.get("refused"):
            assert refusal_in(refusal(*words, "-o", path)) == case["expected"]["refusal"]
            continue
        assert report(*words, "-o", path)["conservation"]["closes"]
        cli(*words, "-o", again)
        assert path.read_bytes() == again.read_bytes()
        cli("verify", path)
    compared = json.loads(oracle("corpus", CORPORA, "--runs", tmp_path, "--json").stdout)["runs_compared"]
    assert compared == sum("refused" not in case for case in CASES.values())


@pytest.mark.parametrize("case", POINT_CASES, ids=lambda case: case["name"])
def test_the_games_point_vectors_come_out_of_a_run(case, tmp_path):
    anchors = np.array(case["anchor_q8"])
    trace = write_csv(tmp_path / "trace.csv", np.arange(len(anchors)) / 60, root=anchors / 16384)
    point = {key: case[key] for key in ("k", "c", "clamp_units")}
    scene = write_json(tmp_path / "scene.json", {"points": [point], "kicks": case["kicks"]})
    cli("run", scene, "--trace", trace, "--units", "m", "-o", tmp_path / "run.h5")
    assert states(tmp_path / "run.h5")[:, 0].tolist() == case["state_q8"]
    oracle("verify", tmp_path / "run.h5")


def test_the_games_crowd_comes_out_of_a_run(tmp_path):
    vectors = json.loads((CORPORA / "vectors" / "q8_body.json").read_text())
    t = np.arange(601)

    def tri(x, period):
        return abs(x % (2 * period) - period)

    roots = {
        f"root{b}": np.column_stack(
            [tri(t + b, 7 + b % 3) + 10 * b, tri(2 * t + b, 5) // 2, t * (b % 4) // 8]
        )
        / 64
        for b in range(16)
    }
    scene = {
        "anchor": "units",
        "bodies": [{"seed": row["seed"], "follow": f"root{b}"} for b, row in enumerate(vectors["seeds"])],
        "kicks": [{"tick": tick, "velocity_q8": [40, -300, 25]} for tick in range(97, 601, 97)],
    }
    path = tmp_path / "run.h5"
    trace = write_csv(tmp_path / "trace.csv", t / 60, **roots)
    cli("run", write_json(tmp_path / "crowd.json", scene), "--trace", trace, "-o", path)
    expected = vectors["crowd"]["checksum_after_tick"]
    checksums = dataset(path, "points/checksum")
    assert {tick: checksums[int(tick)] for tick in expected} == expected
    assert states(path)[600, :6].tolist() == vectors["crowd"]["body_0_after_tick_600"]
    oracle("verify", path)


@pytest.mark.parametrize(("name", "sealed"), [("format-1.h5", False), ("format-1-sealed.h5", True)])
def test_a_file_of_format_1_still_opens_and_verifies(name, sealed):
    path = CORPORA / "runs" / name
    assert (path.read_bytes()[-16:-8] == b"SOFTSEAL") == sealed
    info = report("info", path)
    assert (info["format_version"], info["content_hash"]) == (1, content_hash(path))
    assert info["final_hash"] in cli("verify", path).stdout
    assert info["final_hash"] in oracle("verify", path).stdout
