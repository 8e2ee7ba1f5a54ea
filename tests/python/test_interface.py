"""The module offers what the command does, and says how."""

import functools
import inspect
import re
import subprocess
import sys

import pytest

import softsim
from softsim._reading import READING
from support import BIN, cli

COMMANDS = [
    *(
        name
        for name in re.findall(r"^  ([a-z]+) ", cli("--help").stdout, re.M)
        if name not in ("trace", "sweep", "completion")
    ),
    *(f"trace {name}" for name in re.findall(r"^  ([a-z]+) ", cli("trace", "--help").stdout, re.M)),
]

#: Each is a result's method or field, another function, or another argument's None.
NOT_ARGUMENTS = {"help", "json", "plot", "all", "atlas", "checkpoint"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_of_each_command_is_an_argument(command):
    arguments = inspect.signature(functools.reduce(getattr, command.split(), softsim)).parameters
    for flags in re.findall(r"^  (-\S+(?:(?: FILE,)? --\S+)?)", cli(*command.split(), "--help").stdout, re.M):
        name = flags.rpartition("--")[2].removeprefix("no-").replace("-", "_")
        name = {"model": "keep_model"}.get(name, name)
        assert name in arguments or (name in READING and "reading" in arguments) or name in NOT_ARGUMENTS


def test_every_public_name_has_a_docstring_of_its_own():
    assert len(COMMANDS) >= 13
    for name in softsim.__all__:
        text = getattr(softsim, name).__doc__
        assert text
        assert not text.startswith(f"{name}(")  # That is what a dataclass makes up.


def test_a_type_checker_sees_the_installed_types(tmp_path):
    (tmp_path / "script.py").write_text(
        "import softsim\n"
        "reveal_type(softsim.open('run.h5').points.position_m)\n"
        "reveal_type(softsim.Stepper('body').read().tick)\n"
        "softsim.run('body', every='4')\n"
    )
    lines = subprocess.run([BIN / "mypy", "script.py"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.search(r'float64.*\n.*int"\n.*"every".*incompatible type "str"', lines)


def test_importing_it_brings_in_no_slow_library():
    code = "import softsim, sys; print(*{'xarray', 'matplotlib', 'h5py', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
