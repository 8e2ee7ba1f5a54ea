"""What the packaging tests share. They give a user's commands, outside the checkout and its environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import BIN, ROOT

NOT_INHERITED = {"PYTHONPATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "MAKEFLAGS", "MAKELEVEL"}

# With these, and a build folder of the form build/NAME, ccache serves a build from the objects of `make`.
AS_MAKE_BUILDS = {"CXXFLAGS": os.environ.get("CXXFLAGS", "") + " -Werror", "SKBUILD_BUILD_DIR": "build/pip"}


def shell(*words, cwd=None, status=0, **variables):
    """Runs a command with no environment activated, and returns what it printed."""
    environment = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
    environment["PATH"] = os.pathsep.join(each for each in os.get_exec_path() if Path(each) != BIN)
    done = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stdout + done.stderr


def new_environment(folder, requirement, **variables):
    """Installs `requirement` into an empty virtual environment, and returns its folder of commands."""
    shell(sys.executable, "-m", "venv", folder)
    shell(folder / "bin" / "pip", "install", "--no-compile", requirement, cwd=folder, **variables)
    return folder / "bin"


def new_checkout(folder):
    """A repository of the working tree as it is now, so that changes are tested before they are committed."""
    listed = shell("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "--all"], ["commit", "--message", "The working tree"]):
        shell(*git, *command, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


def changes(checkout):
    """Every path that differs from the commit, even one that git ignores."""
    return {
        line[3:] for line in shell("git", "status", "--porcelain", "--ignored", cwd=checkout).splitlines()
    }
