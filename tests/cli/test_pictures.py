"""--plot and `softsim report` give what the module does."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest

import softsim
from support import BIN, GAIT, cli, refusal, repair_content_hash, report

CASES = {
    "ringdown --preset chest": lambda: softsim.ringdown(preset="chest"),
    "ringdown --signal decay.csv": lambda: softsim.ringdown(signal="decay.csv"),
    "deadzone --k 300 --c 80 --clamp 1": lambda: softsim.deadzone(k=300, c=80, clamp_units=1),
    "deadzone --signal decay.csv --rest 0.5": lambda: softsim.deadzone(signal="decay.csv", rest=0.5),
    "deadzone --atlas --k 280:290 --c 70:80": lambda: softsim.atlas(range(280, 291), range(70, 81)),
    "conservation run.h5": lambda: softsim.conservation("run.h5"),
    "response --preset hair --trace gait.csv": lambda: softsim.response(preset="hair", trace="gait.csv"),
    "check body": lambda: softsim.check("body"),
    "diff run.h5 run.h5": lambda: softsim.diff("run.h5", "run.h5"),
    "info run.h5": lambda: softsim.open("run.h5"),
    "run body --trace gait.csv": lambda: softsim.run("body", "gait.csv"),
}


@pytest.mark.parametrize("command", CASES)
def test_the_flag_draws_the_modules_picture_and_changes_nothing_else(command, run_file, monkeypatch):
    folder = run_file.parent
    monkeypatch.chdir(folder)
    shutil.copy(GAIT, folder)
    time_s = np.arange(400) / 100
    table = np.c_[time_s, np.exp(-time_s) * np.cos(20 * time_s)]
    np.savetxt("decay.csv", table, delimiter=",", header="time_s,angle", comments="")
    without = subprocess.run([BIN / "softsim", *command.split(), "--json"], capture_output=True, text=True)
    done = cli(*command.split(), "--json", "--plot=-a.svg", status=without.returncode)
    assert (done.stdout, done.stderr) == (without.stdout, without.stderr)
    CASES[command]().plot("b.svg")
    assert (folder / "-a.svg").read_bytes() == (folder / "b.svg").read_bytes()
    assert not list(folder.glob(".*"))


def test_a_plot_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    run = ["run", "body", "--ticks", 5, "-o", "run.png", "--plot"]
    assert ".png or .svg" in refusal(*run, "a.pdf", cwd=tmp_path)
    assert "another of this command's files" in refusal(*run, "./run.png", cwd=tmp_path)
    assert "Create its folder" in refusal(*run, "absent/a.png", cwd=tmp_path, status=3)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "words", [["run", "body"], ["check", "body"], ["conservation", "body"], ["response", "--preset", "hair"]]
)
def test_a_plot_replaces_no_input_and_nothing_else_through_a_link(words, tmp_path):
    for name in ("map.png", "buffer.bin"):
        (tmp_path / name).write_text("{}")
    (tmp_path / "link.png").symlink_to("buffer.bin")
    words = [*words, "--trace", GAIT, "--map", "map.png", "--plot"]
    assert "another of this command's files" in refusal(*words, "map.png", cwd=tmp_path)
    assert "no picture" in refusal(*words, "link.png", cwd=tmp_path)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"{}"}


@pytest.mark.parametrize("words", [["report", "run.h5"], ["ringdown", "--preset", "hair", "--plot", "a.png"]])
def test_without_the_python_package_the_command_says_what_is_missing(words, tmp_path):
    alone = shutil.copy(BIN / "softsim", tmp_path)
    done = subprocess.run([alone, *words], env={"PATH": ""}, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "")
    assert "need softsim's Python package" in done.stderr


def test_report_exits_1_unless_the_run_is_intact_and_replays(run_file, tmp_path):
    page = tmp_path / "report.html"
    assert report("report", run_file, "-o", page)["verified"]
    assert "also an input" in refusal("report", run_file, "-o", run_file)
    page.unlink()
    with h5py.File(run_file, "r+") as file:
        file["points/position_q8"][7, 2, 1] += 1
    assert "content hash" in refusal("report", run_file, "-o", page, status=1)
    assert not page.exists()
    repair_content_hash(run_file)
    assert "does not replay" in cli("report", run_file, "-o", page, status=1).stderr
    assert "The replay failed" in page.read_text()
