"""softsim installs from its wheel and from git, and the oracle installs alone."""

import os
import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import pytest
from installing import AS_MAKE_BUILDS, changes, new_checkout, new_environment, shell

from support import GAIT, ROOT, dataset, repair_content_hash

# What the manylinux standard lets a wheel expect of any system.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+))\.so")

BESIDE_H5PY = """
import {modules}
run = softsim.run("body", trace={trace!r})
run.save("run.h5")
with h5py.File("run.h5") as file:
    assert (file["points/position_m"][...] == run.points.position_m).all()
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    before = changes(ROOT)
    shell("make", "wheel", f"DIST={folder}", cwd=ROOT)
    assert changes(ROOT) == before
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return new_environment(tmp_path_factory.mktemp("from wheel"), wheel)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    checkout = new_checkout(tmp_path_factory.mktemp("checkout"))
    return new_environment(tmp_path_factory.mktemp("from git"), f"git+{checkout.as_uri()}", **AS_MAKE_BUILDS)


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request, tmp_path, monkeypatch):
    """The folder of commands of each kind of installation."""
    monkeypatch.chdir(tmp_path)
    return request.getfixturevalue(request.param)


def packages_of(commands):
    (folder,) = commands.parent.glob("lib/python*/site-packages")
    return folder


def test_the_command_writes_the_same_run_and_the_oracle_verifies_it(installed, pristine_run):
    shell(installed / "softsim", "run", "body", "--trace", GAIT, "-o", "run.h5")
    assert Path("run.h5").read_bytes() == pristine_run.read_bytes()
    shell(installed / "softsim-oracle", "verify", "run.h5")


def test_the_command_finds_its_python_side_when_the_environment_is_not_on_the_path(installed):
    shell(installed / "softsim", "sweep", "ringdown", "--k", "100:102", "--c", 60, "-o", "sweep.nc", PATH="")
    assert dataset("sweep.nc", "k")[:2].tolist() == [100, 101]


def test_the_command_finds_its_python_side_through_a_link(installed, tmp_path):
    link = tmp_path / "softsim"
    link.symlink_to(installed / "softsim")
    assert "--k" in shell(link, "sweep", "--help", PATH="")


def test_the_command_keeps_its_exit_status(installed):
    assert "error: absent.csv" in shell(
        installed / "softsim", "run", "body", "--trace", "absent.csv", status=2
    )


def test_the_command_dies_quietly_when_its_reader_has_gone(installed):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([installed / "softsim", "--help"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("modules", ["h5py, softsim", "softsim, h5py"])
def test_the_module_writes_the_same_run_beside_the_hdf5_of_h5py(installed, modules, pristine_run):
    shell(installed / "python", "-c", BESIDE_H5PY.format(modules=modules, trace=str(GAIT)))
    assert Path("run.h5").read_bytes() == pristine_run.read_bytes()


@pytest.mark.parametrize("package", ["python/softsim", "oracle/softsim_oracle"])
def test_every_file_of_a_package_is_installed(installed, package):
    def files(folder):
        paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".pyc", ".so")]
        return {path.relative_to(folder) for path in paths}

    assert files(packages_of(installed) / Path(package).name) == files(ROOT / package)


def test_the_wheel_holds_nothing_for_cpp_users(wheel):
    assert "manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if re.search(r"\.(hpp|cmake|a)$|libsoftsim", name)] == []


@pytest.mark.parametrize("binary", ["softsim.scripts/softsim", "softsim/_core.*.so"])
def test_the_wheel_takes_only_the_standard_libraries_from_the_system(from_wheel, binary):
    (path,) = packages_of(from_wheel).glob(binary)
    listing = shell("ldd", path)
    assert "not found" not in listing
    loaded = [Path(found).resolve() for found in re.findall(r"=> (/.*) \(0x", listing)]
    carried = [each.name for each in loaded if each.parent == packages_of(from_wheel) / "softsim.libs"]
    for name in ("libhdf5", "libfmt", "libhwy"):
        assert any(each.startswith(name) for each in carried)
    assert [each for each in loaded if each.name not in carried and not SYSTEM_LIBRARY.match(each.name)] == []


def test_each_library_in_the_wheel_has_its_notice(from_wheel):
    (notices,) = packages_of(from_wheel).glob("softsim-*.dist-info/licenses")
    index = dict(re.findall(r"^(\S+) \(.+\): (.+)$", (notices / "README.txt").read_text(), re.M))
    covered = {name for names in index.values() for name in names.split(", ")}
    assert covered == {"headers", *(path.name for path in packages_of(from_wheel).glob("softsim.libs/*"))}
    assert index["libeigen3-dev"] == index["pybind11"] == "headers"
    texts = [(notices / f"{package}.txt").read_text(errors="replace") for package in index]
    assert all("copyright" in text.lower() for text in texts)
    assert any("The HDF Group" in text for text in texts)
    assert "LESSER GENERAL PUBLIC LICENSE" in (notices / "common-licenses" / "LGPL-2.1").read_text()


def test_the_command_of_the_wheel_finds_its_program_outside_an_environment(wheel, tmp_path):
    shell(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", tmp_path, wheel)
    (tmp_path / "softsim.scripts" / "softsim").write_text("#!/bin/sh\necho the one beside the package\n")
    assert shell(tmp_path / "bin" / "softsim", PYTHONPATH=str(tmp_path)) == "the one beside the package\n"


def test_the_oracle_installs_alone_with_no_compiler_and_leaves_no_litter(tmp_path, run_file):
    checkout = new_checkout(tmp_path / "checkout")
    commands = new_environment(tmp_path / "oracle", checkout / "oracle", PATH="", CC="false", CXX="false")
    assert changes(checkout) == set()
    assert "No module named 'softsim'" in shell(
        commands / "python", "-c", "import softsim", cwd=tmp_path, status=1
    )
    assert (packages_of(commands) / "softsim_oracle" / "py.typed").exists()
    shell(commands / "softsim-oracle", "verify", run_file)

    with h5py.File(run_file, "r+") as file:
        file["points/position_q8"][100, 0, 0] += 1
    repair_content_hash(run_file)
    assert "position_q8" in shell(commands / "softsim-oracle", "verify", run_file, status=1)
