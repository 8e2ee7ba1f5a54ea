"""The fixtures that several of the oracle's test files share."""

import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("oracle_gate")

from oracle_gate import Project, make_project  # noqa: E402


@pytest.fixture(scope="session")
def pristine_project(tmp_path_factory: pytest.TempPathFactory) -> Project:
    return make_project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def project(pristine_project: Project, tmp_path: Path) -> Project:
    """A corpus and its run files that pass, for one test to spoil."""
    return Project(shutil.copytree(pristine_project.root, tmp_path / "project"))


@pytest.fixture
def no_child_process(monkeypatch: pytest.MonkeyPatch) -> None:
    """Reads run files in the test's process. It saves a fork for each, and suits only files HDF5 wrote."""
    monkeypatch.setattr("softsim_oracle.quarantine.run", lambda job, *_: job(lambda *_: None))
