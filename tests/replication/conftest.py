import fcntl
import os
import shutil
import sys

import pytest
import yaml
from project import ROOT, SMALL, Project

from opgd.replication.settings.layers import merge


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


@pytest.fixture
def clone(project):
    """The same, as `make` leaves a clone, but with the small settings as its defaults."""
    defaults = project / "workflow/config.yaml"
    settings = merge(yaml.safe_load(defaults.read_text()), SMALL)
    defaults.write_text(yaml.safe_dump(settings, sort_keys=False))
    for name in ("Makefile", "requirements-dev.txt"):
        shutil.copy(ROOT / name, project.folder)
    project.write(".venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (project / ".venv/bin/python").chmod(0o755)
    for name in ("bin/activate", ".runtime", ".dev"):
        project.write(f".venv/{name}", "")
    (project / "settings.yaml").unlink()
    project.shell("snakemake --cores 2")
    return project
