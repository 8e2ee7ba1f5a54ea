"""`cmake --install` gives the command, and a package that another project can use from anywhere."""

import json
import re
import shutil
from pathlib import Path

import pytest
from installing import AS_MAKE_BUILDS, changes, new_checkout, shell

import softsim
from support import GAIT, ROOT, cli, dataset, write_json

CONSUMER = Path(__file__).parent / "consumer"
MAJOR, MINOR = map(int, softsim.__version__.split(".")[:2])


def compiler_of_make():
    (first, *_) = json.loads((ROOT / "build" / "cmake" / "compile_commands.json").read_text())
    return first["command"].split()[0]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved, and whose sources and build are gone."""
    folder = tmp_path_factory.mktemp("cmake")
    checkout = new_checkout(folder / "a checkout")
    shell(
        "cmake", "-G", "Ninja", "-B", "build/install", cwd=checkout, CXX=compiler_of_make(), **AS_MAKE_BUILDS
    )
    shell("cmake", "--build", "build/install", cwd=checkout)
    shell("cmake", "--install", "build/install", "--prefix", folder / "first", cwd=checkout)
    assert changes(checkout) == {"build/"}
    shutil.rmtree(checkout)
    return (folder / "first").rename(folder / "moved here")


def configure(prefix, build, version, **options):
    definitions = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DWANTED_VERSION={version}"]
    return shell("cmake", "-G", "Ninja", "-S", CONSUMER, "-B", build, *definitions, **options)


@pytest.fixture(scope="module")
def consumer(prefix, tmp_path_factory):
    build = tmp_path_factory.mktemp("consumer")
    configure(prefix, build, f"{MAJOR}.{MINOR}")
    shell("cmake", "--build", build)
    return build / "consumer"


def test_the_installed_command_writes_the_same_run(prefix, tmp_path, pristine_run):
    shell(prefix / "bin" / "softsim", "run", "body", "--trace", GAIT, "-o", tmp_path / "run.h5")
    assert (tmp_path / "run.h5").read_bytes() == pristine_run.read_bytes()


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        ("run", ""),
        (
            "run-with-settings",
            "--ticks 100 --every 4 --units cm --axes unity --time-unit s --rate 90 --solver q8"
            " --follow head --anchor units --no-snap --firmness 2 --threads 1",
        ),
    ],
)
def test_an_outside_program_gets_the_file_and_the_findings_of_the_command(consumer, tmp_path, job, flags):
    findings = shell(consumer, job, GAIT, tmp_path / "theirs.h5")
    assert (
        findings
        == cli("run", "body", "--trace", GAIT, "-o", tmp_path / "ours.h5", "--json", *flags.split()).stdout
    )
    assert (tmp_path / "theirs.h5").read_bytes() == (tmp_path / "ours.h5").read_bytes()


def test_with_no_output_nothing_is_stored(consumer, tmp_path):
    assert (
        shell(consumer, "run", GAIT, "", cwd=tmp_path) == cli("run", "body", "--trace", GAIT, "--json").stdout
    )
    assert list(tmp_path.iterdir()) == []


def test_an_outside_program_steps_a_scene_to_the_bits_of_a_run(consumer, tmp_path):
    still = {"points": [{"name": "tip", "k": 200, "c": 60, "clamp_units": 6}]}
    kicked = {**still, "kicks": [{"tick": 1, "velocity_q8": [0, 500, 0]}]}
    expected, run = "", tmp_path / "run.h5"
    for scene in (kicked, still):
        cli("run", write_json(tmp_path / "scene.json", scene), "--ticks", 20, "-o", run)
        expected += f"{dataset(run, 'points/position_q8')[-1, 0, 1]} {dataset(run, 'hash')[-1]}\n"
    assert len(set(expected.splitlines())) == 2
    assert shell(consumer, "step", tmp_path / "scene.json", 20) == expected


def test_an_error_crosses_the_library_with_its_type_and_kind(consumer, tmp_path):
    message = shell(consumer, "run", "absent.csv", "run.h5", cwd=tmp_path, status=2)
    assert message.startswith("missing file: absent.csv: ")


def test_an_exception_from_progress_stops_the_run_and_keeps_the_old_file(consumer, tmp_path):
    (tmp_path / "run.h5").write_text("old")
    assert shell(consumer, "stop", GAIT, tmp_path / "run.h5", status=3) == "stopped by the caller\n"
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"run.h5": "old"}


def test_the_example_in_the_manual_builds_and_runs(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = dict(re.findall(r"```(cmake|cpp)\n(.*?)```", (ROOT / "docs" / "install.md").read_text(), re.S))
    preamble = (
        "cmake_minimum_required(VERSION 3.22)\nproject(mine CXX)\nadd_executable(my_program main.cpp)\n"
    )
    Path("CMakeLists.txt").write_text(preamble + blocks["cmake"])
    Path("main.cpp").write_text(blocks["cpp"])
    shutil.copyfile(GAIT, "take.bsor")
    shell("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell("cmake", "--build", "build")
    assert shell("build/my_program").endswith(" m\n")
    assert dataset("run.h5", "time").size > 1


def test_the_package_has_our_version_and_refuses_another_minor_one(prefix, consumer, tmp_path):
    assert shell(consumer, "version") == softsim.__version__ + "\n"
    for minor in (MINOR - 1, MINOR + 1):
        if minor >= 0:
            message = configure(prefix, tmp_path / str(minor), f"{MAJOR}.{minor}", status=1)
            assert f"version: {softsim.__version__}" in message


def test_the_headers_are_few_and_need_only_each_other_and_the_standard_library(prefix):
    include = prefix / "include"
    headers = {str(path.relative_to(include)): path.read_text() for path in include.rglob("*.*")}
    assert sorted(headers) == [
        "softsim/core/error.hpp",
        "softsim/core/export.hpp",
        "softsim/core/version.hpp",
        "softsim/sim/stepper.hpp",
        "softsim/softsim.hpp",
    ]
    for text in headers.values():
        for included in re.findall(r"#include (\S+)", text):
            assert included.strip('"') in headers or re.fullmatch(r"<[a-z_]+>", included)


def test_the_package_asks_for_none_of_our_dependencies(prefix):
    text = "".join(path.read_text() for path in prefix.rglob("*.cmake"))
    assert "add_library(softsim::softsim SHARED IMPORTED)" in text
    assert re.findall(r"find_dependency|INTERFACE_LINK_LIBRARIES|LINK_DEPENDENT_LIBRARIES", text) == []


def test_the_library_exports_only_the_public_names(prefix):
    (library,) = prefix.rglob("libsoftsim.so")
    symbols = shell("nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library)
    names = {re.match(r"(?:[a-z ]+ for )?(\w*:*\w*)", line)[1] for line in symbols.splitlines()}
    assert names == {"softsim::Error", "softsim::Stepper", "softsim::run"}
