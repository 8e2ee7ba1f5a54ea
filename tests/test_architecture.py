"""Rules of the code's structure that a compiler does not enforce."""

import ast
import graphlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from support import ROOT

MODULES = ["core", "math", "trace", "rig", "solver", "vr", "bulk", "scene", "sim", "probe", "store"]

#: The folders that may include each outside library, by the start of its headers' names.
KEPT_TO = {"hdf5": {"store"}, "zlib": {"store"}, "Eigen/": {"probe"}, "hwy/": {"solver"}, "CLI/": {"cli"}}
KEPT_TO |= {"pybind11/": {"bindings"}}


def test_each_module_includes_only_those_before_it():
    names = {path.name for path in (ROOT / "lib" / "softsim").iterdir()}
    assert names == {*MODULES, "softsim.hpp", "softsim.cpp"}  # The public interface, above every module.
    for position, module in enumerate(MODULES):
        for path in (ROOT / "lib" / "softsim" / module).iterdir():
            included = set(re.findall(r'#include "(?:softsim/)?([^/"]+)', path.read_text()))
            assert included <= set(MODULES[: position + 1]), path


def cpp_files():
    return [path for folder in ("lib", "cli", "python") for path in (ROOT / folder).rglob("*.[ch]pp")]


@pytest.mark.parametrize("library", KEPT_TO)
def test_an_outside_library_stays_in_its_own_folder(library):
    users = {path.parent.name for path in cpp_files() if f"#include <{library}" in path.read_text()}
    assert users == KEPT_TO[library]


def test_no_headers_include_each_other():
    def included(path):
        names = re.findall(r'#include "(.*)"', path.read_text())
        return [ROOT / "lib" / name if name.startswith("softsim/") else path.parent / name for name in names]

    graphlib.TopologicalSorter({path: included(path) for path in cpp_files()}).prepare()


def imports_of(package):
    """Each module's imports from its own package, even those that wait for a call or for a type checker."""
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.rglob("*.py")
    }
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                graph[name] |= {each.name for each in node.names} & set(paths)
            elif isinstance(node, ast.ImportFrom):
                base = ".".join(filter(None, [package.name * node.level, node.module]))
                for each in node.names:
                    whole = f"{base}.{each.name}"
                    graph[name] |= {whole if whole in paths or each.name == "_core" else base} & set(paths)
    return graph


def test_the_python_modules_depend_on_each_other_one_way():
    graph = imports_of(ROOT / "python" / "softsim")
    graph["softsim._results"].remove("softsim._plots")  # A result's plot() fetches its picture when called.
    graphlib.TopologicalSorter(graph).prepare()


def test_the_oracles_modules_do_too():
    graphlib.TopologicalSorter(imports_of(ROOT / "oracle" / "softsim_oracle")).prepare()


@pytest.mark.parametrize("module", ["math", "trace", "rig", "solver", "vr", "bulk", "scene", "sim"])
def test_exact_code_calls_no_elementary_function_of_the_c_library(module):
    library = ROOT / "build" / "cmake" / "lib" / f"libsoftsim_{module}.a"
    imports = subprocess.run(
        ["nm", "--undefined-only", library], capture_output=True, text=True, check=True
    ).stdout
    assert " U " in imports
    assert (
        re.findall(
            r" U (a?(?:sin|cos|tan)h?|sincos|atan2|exp\w*|log\w*|pow|hypot|cbrt|fma)f?$", imports, re.M
        )
        == []
    )


def test_the_linter_sees_every_source_file():
    """It is given the batches that the compiler is given."""
    commands = json.loads((ROOT / "build" / "cmake" / "compile_commands.json").read_text())
    units = {Path(each["file"]) for each in commands}
    batched = {
        Path(name) for unit in units for name in re.findall(r'#include "(/.*\.cpp)"', unit.read_text())
    }
    sources = {
        path for folder in ("lib", "cli", "python", "tests") for path in (ROOT / folder).rglob("*.cpp")
    }
    assert sources - units - batched == set()
