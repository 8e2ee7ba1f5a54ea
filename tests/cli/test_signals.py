"""Reading a signal's table, and how a signal ends."""

import numpy as np
import pytest

import softsim
from support import cli, refusal, report, write_json

TIME_S = np.arange(600) / 100
DECAY = np.exp(-TIME_S) * np.cos(20 * TIME_S)
NOISE = np.random.default_rng(0).normal(0, 0.01, 600)


def write(tmp_path, header, row="{t:.2f},{y:.9f}", values=DECAY, encoding="utf-8", change=str):
    rows = [
        row.format(t=t, ms=round(1000 * t), n=round(100 * t), y=y)
        for t, y in zip(TIME_S, values, strict=True)
    ]
    path = tmp_path / "signal.csv"
    path.write_bytes(change("\n".join([*header.splitlines(), *rows, ""])).encode(encoding))
    return path


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ({"header": "Time (s),Angle (°)", "encoding": "cp1252"}, ""),
        ({"header": "time,y", "encoding": "utf-16", "change": lambda text: text.replace("\n", "\r\n")}, ""),
        ({"header": "time,y", "change": lambda text: text.replace(",", ";").replace(".", ",")}, ""),
        ({"header": "Decay against time, rig 2\nStarted,12:30\n\ntime,y"}, ""),
        ({"header": "# time y", "row": "{t:.2f}  {y:.9f}"}, ""),
        ({"header": "Time,Angle,Load\n[ms],[deg],", "row": "{ms},{y:.9f},0"}, "--column angle"),
        ({"header": "time,remarks,y,spare", "row": "{t:.2f},ok,{y:.9f},"}, ""),
        ({"header": ""}, ""),
        ({"header": "", "row": "{t:.2f},0,{y:.9f}"}, "--column 3"),
        ({"header": "y,time_ms", "row": "{y:.9f},{ms}"}, ""),
        ({"header": "tick,y", "row": "{n},{y:.9f}"}, "--rate 100"),
        (
            {"header": "x,Zeit,Winkel", "row": "0,{ms},{y:.9f}"},
            "--time-column zeit --time-unit ms --column winkel",
        ),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_result(form, options, tmp_path):
    clean = report("ringdown", "--signal", write(tmp_path, "time_s,y"))["measured"]
    assert clean["damped_hz"] == pytest.approx(20 / (2 * np.pi))
    assert report("ringdown", "--signal", write(tmp_path, **form), *options.split())["measured"] == clean


@pytest.mark.parametrize(
    ("form", "options", "words"),
    [
        ({"header": "time,a,b", "row": "{t},{y},0"}, "", "Name one with --column. Choose from: a, b"),
        ({"header": "time,angle"}, "--column angel", 'Did you mean "angle"?'),
        ({"header": "time,y,y", "row": "{t},{y},0"}, "--column y", "several columns"),
        ({"header": "time,y"}, "--column time", "is the time"),
        ({"header": "time,y"}, "--rate 100", "holds times"),
        ({"header": "time,y"}, "--from 100", "runs from 0 to 5.99 s"),
        ({"header": "time,y"}, "--axis x", "already in motion"),
        ({"header": "time,y"}, "--modes 5", "Give 1 to 4"),
        ({"header": "time,y\n7,0"}, "", 'line 3, column "time": time runs backwards'),
        ({"header": "time,y\n-1,nan"}, "", "line 2"),
        ({"header": "time,y", "row": "{t},{y}\n{t},0"}, "", "repeat the time"),
        ({"header": "words", "row": "more"}, "", "not a table"),
    ],
)
def test_a_table_that_cannot_be_read_surely_is_refused(form, options, words, tmp_path):
    assert words in refusal("ringdown", "--signal", write(tmp_path, **form), *options.split())


def test_what_is_left_out_or_guessed_is_said(tmp_path):
    path = write(tmp_path, "tick,y\n-2,\n0,1", "{n},{y}", change=lambda text: text + "600")
    warnings = " ".join(report("ringdown", "--signal", path)["warnings"])
    assert all(words in warnings for words in ("no value", "repeated time", "cut off", "60 Hz"))


def test_a_growing_signal_exits_1(tmp_path):
    assert (
        "unstable"
        in cli("ringdown", "--signal", write(tmp_path, "time,y", values=DECAY[::-1]), status=1).stdout
    )


@pytest.mark.parametrize(
    ("values", "options", "verdict", "motion"),
    [
        (np.round(100 * DECAY * np.exp(-TIME_S)), "", "rests", "still"),
        (np.round(100 * DECAY * np.exp(-TIME_S)) + 1, "", "sticks", "still"),
        (np.round(100 * DECAY * np.exp(-TIME_S)) + 7, "--rest 7", "rests", "still"),
        (DECAY**3 + NOISE, "", "rests", "still"),
        (DECAY**3 + NOISE + 0.1, "", "sticks", "still"),
        (0.02 * np.sin(20 * TIME_S) + NOISE, "", "cycles", "oscillates"),
        (DECAY, "", "unproved", "decays"),
        (DECAY, "--tolerance 0.012", "rests", "decays"),
        (DECAY, "--tolerance 0.005", "unproved", "decays"),
        (DECAY[::-1], "--tolerance 2", "unproved", "grows"),
        (NOISE + 0.02, "--tolerance 0.001", "sticks", "still"),
        (0.04 * np.sin(20 * TIME_S) + 0.03 * np.sin(41 * TIME_S), "--tolerance 0.05", "cycles", "oscillates"),
        (1.0 * (np.arange(600) % 97 == 0), "--tolerance 0.01", "unproved", "moves"),
        (np.exp(-TIME_S / 2), "--tolerance 0.03", "unproved", "moves"),
        (np.exp(-TIME_S), "", "unproved", "moves"),
        (np.cumsum(NOISE), "", "unproved", "moves"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_deadzone_tells_how_a_signal_ends(values, options, verdict, motion, tmp_path):
    arguments = ["deadzone", "--signal", write(tmp_path, "time,y", values=values), *options.split()]
    result = report(*arguments, status=int(verdict != "rests"))
    assert (result["verdict"], result["motion"]) == (verdict, motion)
    assert "From 4.5 to 5.99 s" in cli(*arguments, status=int(verdict != "rests")).stdout


def test_a_noisy_bounce_on_every_sample_has_its_own_amplitude():
    result = softsim.deadzone(signal=(TIME_S, (-1.0) ** np.arange(600) + NOISE))
    assert (result.verdict, result.amplitude) == ("cycles", pytest.approx(1, rel=0.02))
    assert not result


def test_an_exported_run_shows_the_skirts_cycle_and_hairs_ringdown(tmp_path):
    scene = write_json(
        tmp_path / "scene.json", {"bodies": [{}], "kicks": [{"tick": 30, "velocity_q8": [100, 500, 0]}]}
    )
    cli("run", scene, "--ticks", 600, "-o", tmp_path / "run.h5")
    for part in ("skirt", "hair"):
        cli("export", tmp_path / "run.h5", "--part", part, "-o", tmp_path / f"{part}.csv")
    skirt = softsim.deadzone(signal=tmp_path / "skirt.csv", column="offset_q8_x")
    assert (skirt.verdict, skirt.period_samples, skirt.period_s) == ("cycles", 12, pytest.approx(0.2))
    hair = softsim.ringdown(signal=tmp_path / "hair.csv", column="position_m_y")
    assert (hair.measured.natural_hz, hair.measured.zeta) == pytest.approx((4.30, 0.062), rel=0.05)
