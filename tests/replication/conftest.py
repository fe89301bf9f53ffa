import fcntl
import os

import pytest
from project import Project


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The small DAG, run once for all test processes. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = shared / "a projéct with spaces"
    with open(shared / "built.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            (shared / "built.log").write_text(Project.fresh(folder).run(cores=8))
    project = Project(folder)
    project.output = (shared / "built.log").read_text()
    return project


@pytest.fixture
def project(built, tmp_path):
    """A copy of the built project to change, moved and with `.snakemake/` deleted."""
    return built.copy(tmp_path / "copy")
