"""Rules of the code's structure that a compiler does not enforce."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support import ROOT

MODULES = ["core", "math", "trace", "rig", "solver", "vr", "bulk", "scene", "sim", "probe", "store"]


def test_each_module_includes_only_those_before_it_and_only_store_includes_hdf5():
    names = {path.name for path in (ROOT / "lib" / "softsim").iterdir()}
    assert names == {*MODULES, "softsim.hpp", "softsim.cpp"}  # The public interface, above every module.
    for position, module in enumerate(MODULES):
        for path in (ROOT / "lib" / "softsim" / module).iterdir():
            text = path.read_text()
            assert set(re.findall(r'#include "softsim/(\w+)/', text)) <= set(MODULES[: position + 1]), path
            assert module == "store" or "#include <hdf5" not in text, path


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
