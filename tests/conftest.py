import hashlib
import os
import shutil
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "rigs", "vr_rigs")

from rigs import Bench  # noqa: E402
from support import GAIT, cli  # noqa: E402
from vr_rigs import Room  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell's background job ignores SIGINT, and would hand that on to every command under test."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def small_files_become_seeds(request):
    """Copies what a test wrote into the folder SOFTSIM_SEEDS, if set, for the fuzzers to start from."""
    wanted = "SOFTSIM_SEEDS" in os.environ and "tmp_path" in request.fixturenames
    folder = request.getfixturevalue("tmp_path") if wanted else None
    yield
    for path in folder.iterdir() if folder else []:
        if os.path.isfile(path) and os.access(path, os.R_OK) and path.stat().st_size < 100_000:
            content = path.read_bytes()
            Path(os.environ["SOFTSIM_SEEDS"], hashlib.sha256(content).hexdigest()[:16]).write_bytes(content)


@pytest.fixture(scope="session")
def pristine_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "run.h5"
    cli("run", "body", "--trace", GAIT, "-o", path)
    return path


@pytest.fixture
def run_file(pristine_run, tmp_path):
    """The body on six seconds of synthetic gait, in a copy that the test may spoil."""
    return shutil.copyfile(pristine_run, tmp_path / "run.h5")


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)
