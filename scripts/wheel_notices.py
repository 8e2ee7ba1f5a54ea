"""Gathers the licence notices of other people's code in a wheel, from the packages that supplied it."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# Header-only libraries, which leave no file of their own in the wheel. pybind11 is one too, but not Debian's.
COMPILED_IN = ["libcli11-dev", "libeigen3-dev", "libfast-float-dev", "nlohmann-json3-dev"]

COMMON_LICENSES = Path("/usr/share/common-licenses")

PREFACE = """\
This wheel holds other people's code: the libraries in softsim.libs/, and the headers compiled into softsim.
Each package below has its notice in NAME.txt. The texts that those cite are in common-licenses/.
The libraries are the distribution's builds, changed only in their names and search paths, and may be
replaced. To get the source of one: apt-get source SOURCE=VERSION

"""


def dpkg_query(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout


def package_of(library: Path) -> str:
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)  # auditwheel adds a hash to each name.
    owners = {line.split(":")[0] for line in dpkg_query("--search", f"*/{name}").splitlines()}
    if len(owners) != 1:
        sys.exit(f"error: {name} is not from exactly one system package, so its licence is not known.")
    return owners.pop()


def copy_notice(package: str, folder: Path) -> None:
    notice = Path("/usr/share/doc", package, "copyright")
    if not notice.is_file():
        sys.exit(f"error: {notice} is missing. Install {package} again, with its documentation.")
    shutil.copyfile(notice, folder / f"{package}.txt")
    for cited in re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text(errors="replace")):
        if (COMMON_LICENSES / cited).is_file():
            shutil.copyfile(COMMON_LICENSES / cited, folder / "common-licenses" / cited)


def write_notices(libraries: Path, folder: Path) -> None:
    """Fills `folder` with the notices of the files in `libraries` and of the headers, and an index."""
    (folder / "common-licenses").mkdir(parents=True)
    supplied = defaultdict(list, {package: ["headers"] for package in COMPILED_IN})
    for library in sorted(libraries.iterdir()):
        supplied[package_of(library)].append(library.name)

    index = []
    for package, files in sorted(supplied.items()):
        copy_notice(package, folder)
        form = "--showformat=${source:Package}=${source:Version}\n"
        source = dpkg_query("--show", form, package).split()[0]
        index.append(f"{package} ({source}): {', '.join(files)}\n")

    pybind11 = importlib.metadata.distribution("pybind11")
    (notice,) = [file for file in pybind11.files or () if file.name == "LICENSE"]
    shutil.copyfile(notice.locate(), folder / "pybind11.txt")
    index.append(f"pybind11 (the Python package, {pybind11.version}): headers\n")
    (folder / "README.txt").write_text(PREFACE + "".join(index))
