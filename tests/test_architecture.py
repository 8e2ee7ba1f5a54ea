"""Rules of the code's structure that a compiler does not enforce."""

import json
import platform
import re
import shlex
import subprocess

import pytest

from support import ROOT

MODULES = ["core", "math", "trace", "solver", "scene", "sim", "probe", "store"]


def test_each_module_includes_only_those_before_it_and_only_store_includes_hdf5():
    names = {path.name for path in (ROOT / "lib" / "softsim").iterdir()}
    assert names == {*MODULES, "softsim.hpp", "softsim.cpp"}  # The public interface, above every module.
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


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it looks for x86 instructions")
@pytest.mark.parametrize(
    "source", ["math/vec", "math/elementary", "trace/skeleton", "trace/resample", "scene/model"]
)
def test_exact_code_is_not_fused_even_for_a_processor_that_could(source):
    commands = json.loads((ROOT / "build" / "cmake" / "compile_commands.json").read_text())
    (words,) = [shlex.split(each["command"]) for each in commands if each["file"].endswith(f"/{source}.cpp")]
    words[words.index("-o") + 1] = "-"
    assembly = subprocess.run(
        [*words, "-S", "-march=x86-64-v3"], capture_output=True, text=True, check=True
    ).stdout
    assert re.search(r"\tv(mul|div)sd", assembly)
    assert re.findall(r"\tvfn?m(?:add|sub)\w+", assembly) == []
