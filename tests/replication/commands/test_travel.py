"""Results verify and rebuild elsewhere, as a folder and as an archive."""

import json
import re
import shlex
import shutil
import zipfile

import pandas as pd
import pytest
from project import ROOT, Project
from ride_files import write_rides
from rocrate.rocrate import ROCrate

from opgd.files import sha256

TABLE = "results/tables/experiments/mine.csv"
SUMMARY = "results/runs/mine/z/summary.npz"
GAME = """
from pathlib import Path
import pandas as pd, opgd
from helper import loss

def game(base, code):
    assert (base, type(base), code) == (2, float, "02134")
    table = pd.read_parquet(Path(__file__).parent / "data" / "demand.parquet")
    level = base * float(table.level[0])
    return opgd.Game([opgd.Box(0, 5)], response=lambda i, x: level - x[0], noise=0.1, loss=loss)
"""
SETTINGS = """
experiments:
  mine:
    game: {file: ../model/game.py, base: 2.0, code: '02134'}
    steps: 20
    seeds: 2
    series: {z: {learner: RSGM}, a: {learner: RSGM, label: 1.50}}
"""


@pytest.fixture
def author(tmp_path):
    """The game and a config file lie outside the working folder."""
    project = Project.outside(tmp_path / "author" / "work")
    project.write("../model/game.py", GAME)
    project.write("../model/helper.py", "def loss(i, x, z): return -z * x[0]")
    project.write("../model/data/notes.txt", "private")
    project.write("../mine.yaml", SETTINGS)
    pd.DataFrame({"level": [3]}).to_parquet(project / "../model/data/demand.parquet")
    return project


def test_a_moved_folder_verifies_and_each_of_its_commands_rebuilds(author, tmp_path):
    author.call(*author.snakemake(TABLE), author.folder.parent / "mine.yaml")
    (author / "../mine.yaml").unlink()
    (author / "settings.yaml").unlink()
    shutil.move(author.folder.parent, tmp_path / "moved")
    moved = Project(tmp_path / "moved" / "work", ROOT)
    assert "not checked" not in moved.opgd("verify", "--trust")
    for step in json.loads(moved.opgd("why", TABLE, "--json"))["steps"]:
        words = shlex.split(step["command"])
        assert not any(word.startswith(("/", "~")) for word in words)
        for name in step["outputs"]:
            (moved / name).unlink()
        moved.call(*words)
        assert {name: sha256(moved / name) for name in step["outputs"]} == step["outputs"]
    moved.opgd("verify")


def test_an_archive_passes_a_rerun_elsewhere_without_the_raw_rides(author, tmp_path):
    write_rides(author / "rides.csv", 3000, routes=3)
    author.configure(rides="rides.csv")
    targets = "experiments", "results/rides/demand.npz"
    author.call(*author.snakemake(*targets), "../mine.yaml")
    assert "without the raw rides rides.csv" in author.opgd("archive", "-o", tmp_path / "a.zip")
    author.opgd("archive", "--with-rides", "-o", tmp_path / "b.zip")
    assert "rides.csv" in zipfile.ZipFile(tmp_path / "b.zip").namelist()
    digests = author.digests()
    shutil.rmtree(author.folder.parent)

    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "reviewer")
    reviewer = Project(tmp_path / "reviewer", tmp_path / "reviewer/opgd-archive/software")
    files = [path for path in reviewer.folder.rglob("*") if path.is_file()]
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in files)
    names = {path.relative_to(reviewer.folder).as_posix() for path in files}
    assert {name for name in names if not name.startswith(("results/", "opgd-archive/"))} == {
        *("README.md", "ro-crate-metadata.json"),
        *(f"outside/1-up/model/{name}" for name in ("game.py", "helper.py", "data/demand.parquet")),
    }
    assert f"pandas=={pd.__version__}\n" in (reviewer / "opgd-archive/requirements.txt").read_text()
    crate = ROCrate(reviewer.folder)
    assert {entity.id for entity in crate.data_entities} == names - {"ro-crate-metadata.json"}
    assert crate.get(TABLE)["sha256"] == digests[TABLE]
    assert crate.get(TABLE) in crate.get("#present_experiment/mine")["result"]

    assert "not checked" in reviewer.opgd("verify")
    output = reviewer.opgd("verify", "--rerun", "--trust")
    assert "a rerun gave the same bytes" in output and "not checked:" not in output
    shutil.rmtree(reviewer / "results/figures")
    reviewer.call(*readmes_command(reviewer), "--", *targets)
    assert reviewer.digests() == digests


def readmes_command(unpacked):
    return re.search(r"^opgd run .*", (unpacked / "README.md").read_text(), re.M)[0].split()


def test_an_archives_settings_are_those_of_every_job_of_the_paper(project, tmp_path):
    project.opgd("archive", "-o", tmp_path / "a.zip")
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "reviewer")
    reviewer = Project(tmp_path / "reviewer", tmp_path / "reviewer/opgd-archive/software")
    assert "Nothing to be done" in reviewer.call(*readmes_command(reviewer))
    assert reviewer.digests() == project.digests()


def test_only_what_will_verify_elsewhere_is_archived(author):
    author.edit(
        "../model/game.py", '"data" / "demand.parquet"', '"dat{}/demand.parquet".format("a")'
    )
    author.call(*author.snakemake(SUMMARY), "../mine.yaml")
    assert "--include" in author.opgd("archive", fails=True)
    assert not (author / "opgd-results.zip").exists()
    author.opgd("archive", "--include", "../model/data/demand.parquet")
    author.edit("../mine.yaml", "steps: 20", "steps: 30")
    assert "only results that verify" in author.opgd("archive", fails=True)


def test_nothing_hidden_or_earlier_goes_into_an_archive(author):
    author.write("shops/.env", "SECRET")
    author.write("shops/a.txt", "")
    for label in ("SECRET", "plain"):
        settings = SETTINGS.replace("1.50", label).replace("base:", "reads: [shops], base:")
        author.write("../mine.yaml", settings)
        author.call(*author.snakemake(TABLE), "../mine.yaml", "--forceall")
    author.opgd("archive")
    with zipfile.ZipFile(author / "opgd-results.zip") as archive:
        assert "shops/a.txt" in archive.namelist()
        assert not any(b"SECRET" in archive.read(name) for name in archive.namelist())


def test_a_path_that_cannot_travel_is_named(author):
    author.edit("../model/game.py", 'Path(__file__).parent / "data" / "', '"../model/data/')
    author.call(*author.snakemake(SUMMARY), "../mine.yaml")
    assert "names ../model/data/demand.parquet" in author.opgd("archive", fails=True)
