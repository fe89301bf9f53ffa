"""The package as a user installs it: outside the checkout, and read-only."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from project import ROOT, Project


def install(requirement, target):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, requirement], check=True)


@pytest.fixture
def checkout(built, tmp_path):
    folder = tmp_path / "checkout"
    shutil.copytree(built.folder, folder, ignore=shutil.ignore_patterns("results", ".snakemake"))
    shutil.copy(ROOT / ".gitignore", folder)
    return folder


def installed_in(site, folder):
    folder.mkdir()
    project = Project(folder)
    # Permissions do not bind root, so the home is made unwritable by lying under a file.
    (folder / "a file").touch()
    home = str(folder / "a file" / "home")
    project.environment = {
        "PYTHONPATH": str(site),
        "HOME": home,
        "XDG_CACHE_HOME": home,
        "OPGD_CACHE": "",
    }
    for path in [site, *site.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    return project


def test_a_wheel_runs_the_workflow_with_a_read_only_install_and_home(built, checkout, tmp_path):
    site, wheels = tmp_path / "site", tmp_path / "wheels"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels],
        cwd=checkout,
        check=True,
    )
    install(*wheels.iterdir(), site)
    user, before = installed_in(site, tmp_path / "user"), sorted(site.rglob("*"))
    user.opgd("run", "my results", "--cores", 2, "--configfile", built / "settings.yaml")
    assert Project(user / "my results").digests() == built.digests()
    assert "match their records" in user.opgd("verify", "my results")
    assert "opgd run . " in user.opgd("why", "my results/results/figures/figure1.pdf")
    user.opgd("archive", "my results")
    with zipfile.ZipFile(user / "opgd-results.zip") as archive:
        packed = {name.removeprefix("opgd-archive/software/") for name in archive.namelist()}
    assert {"pyproject.toml", "Snakefile", "src/opgd/fields.py", "workflow/config.yaml"} <= packed
    user.opgd("init", "new")
    assert os.stat(user / "new/learner.py").st_mode & 0o200
    assert sorted(site.rglob("*")) == before


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_installs_the_workflow_too(built, checkout, tmp_path):
    identity = {
        f"GIT_{role}_{field}": "test"
        for role in ("AUTHOR", "COMMITTER")
        for field in ("NAME", "EMAIL")
    }
    for command in ("init -q", "add .", "commit -qm all"):
        subprocess.run(
            ["git", *command.split()], cwd=checkout, env=os.environ | identity, check=True
        )
    install(f"git+{checkout.as_uri()}", tmp_path / "site")
    user, table = installed_in(tmp_path / "site", tmp_path / "user"), "results/tables/table1.csv"
    user.opgd("run", "out", table, "--cores", 1, "--config", "rides=sample")
    assert (user / "out" / table).read_bytes() == (built / table).read_bytes()
    assert "opgd run . " in user.opgd("why", f"out/{table}")
