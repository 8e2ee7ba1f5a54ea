import shutil
import signal

import pytest

pytest.register_assert_rewrite("support")

from support import GAIT, cli  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell's background job ignores SIGINT, and would hand that on to every command under test."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def pristine_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "run.h5"
    cli("run", "body", "--trace", GAIT, "-o", path)
    return path


@pytest.fixture
def run_file(pristine_run, tmp_path):
    """The body on six seconds of synthetic gait, in a copy that the test may spoil."""
    return shutil.copyfile(pristine_run, tmp_path / "run.h5")
