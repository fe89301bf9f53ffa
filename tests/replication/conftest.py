import pytest
from project import Project, made_once


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The small DAG, after one run."""

    def make(folder):
        folder.with_suffix(".log").write_text(Project.fresh(folder).run(cores=8))

    project = made_once(tmp_path_factory, "a projéct with spaces", make)
    project.output = project.folder.with_suffix(".log").read_text()
    return project


@pytest.fixture
def project(built, tmp_path):
    """A copy of the built project to change, moved and with `.snakemake/` deleted."""
    return built.copy(tmp_path / "copy")
