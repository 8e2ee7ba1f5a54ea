"""Rules of the code's structure that a compiler does not enforce."""

import re
import subprocess

import pytest

from support import ROOT

MODULES = ["core", "math", "trace", "solver", "scene", "sim", "probe", "store"]


def test_each_module_includes_only_those_before_it_and_only_store_includes_hdf5():
    assert sorted(path.name for path in (ROOT / "lib" / "softsim").iterdir()) == sorted(MODULES)
    for position, module in enumerate(MODULES):
        for path in (ROOT / "lib" / "softsim" / module).iterdir():
            text = path.read_text()
            assert set(re.findall(r'#include "softsim/(\w+)/', text)) <= set(MODULES[: position + 1]), path
            assert module == "store" or "#include <hdf5" not in text, path


@pytest.mark.parametrize("module", ["math", "trace", "solver", "scene", "sim"])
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
