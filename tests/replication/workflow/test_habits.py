"""What a Snakemake user does out of habit works, or is refused at once with the reason."""

import json
import os
import subprocess

import pytest
from project import ROOT, Project
from snakemake.api import WorkflowApi
from snakemake.dag import DAG
from snakemake.jobs import Reason
from snakemake.workflow import Workflow

from opgd.replication.workflow.internals import RecordedReason

TABLE = "results/tables/table1.csv"


def settings_of(folder, job="tabulate_noise_arrays"):
    return json.loads((folder / f"results/provenance/{job}.json").read_text())["settings"]


def test_the_private_parts_of_snakemake_that_we_use_are_there():
    assert {"_build_dag", "dryrun", "touch", "is_main_process", "main_snakefile"} <= {
        *dir(Workflow)
    }
    assert "_reason" in DAG.__init__.__code__.co_names and hasattr(DAG, "update_needrun")
    assert hasattr(WorkflowApi, "_workflow")
    # A new trigger would be one that `RecordedReason` has not been told to ignore.
    triggers = (
        set(Reason.__bool__.__code__.co_names) - {"bool", "finished"} - {*vars(RecordedReason)}
    )
    assert triggers == {
        *("missing_output", "forced", "updated_input_run", "noio", "nooutput"),
        *("pipe", "service", "unfinished_queue_input"),
    }


@pytest.mark.parametrize("option", ["--dry-run", "--summary", "--list-rules", "--dag"])
def test_looking_writes_nothing(tmp_path, option):
    project = Project.outside(tmp_path / "empty")
    assert "draw_figure1" in project.run(option) or option == "--summary"
    assert {path.name for path in project.folder.iterdir()} <= {"settings.yaml", ".snakemake"}


def test_a_dry_run_with_other_settings_changes_no_file(project):
    def state():
        files = (project / "results").rglob("*")
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in files}

    before = state()
    reasons = project.reasons("--config", "market={price_high: 30}")
    assert "the setting market.price_high changed from 25 to 30" in reasons["count_prices"]
    assert state() == before


@pytest.mark.parametrize("option", ["--touch", "--replace-workflow-config"])
def test_what_cannot_work_is_refused(tmp_path, option):
    project = Project.outside(tmp_path / "empty")
    assert f"error: {option}" in project.run(option, fails=True)
    assert not (project / "results").exists()


def test_remote_storage_is_refused(tmp_path):
    project = Project.outside(tmp_path / "empty")
    options = ["--default-storage-provider", "fs", "--default-storage-prefix", tmp_path / "store"]
    assert "error: --default-storage-provider" in project.run(*options, fails=True)


def test_until_leaves_no_run_unfinished(tmp_path):
    project = Project.outside(tmp_path / "empty")
    project.run("--until", "tabulate_notation")
    assert "3 files match" in project.opgd("verify")


def test_a_configfile_directive_and_an_assignment_are_honoured(project):
    project.write("mine.yaml", "seed: 010\nnoise_arrays: {steps: 3, a: 5}")
    added = 'configfile: "mine.yaml"\nconfig["noise_arrays"]["offset"] = 12\nsession = Session'
    project.edit("Snakefile", "session = Session", added)
    project.run(TABLE, "--config", "noise_arrays={a: 6}")
    used = settings_of(project.folder)
    assert [used["seed"], *map(used["noise_arrays"].get, ("steps", "a", "offset"))] == [
        10,
        3,
        6,
        12,
    ]
    project.edit("Snakefile", "rule paper:", 'configfile: "settings.yaml"\nrule paper:')
    assert "move it above them" in project.run(TABLE, fails=True)


def test_it_can_be_included(tmp_path):
    parent = Project(tmp_path, ROOT)
    parent.write("mine.yaml", "seed: 3\nsample: mine")
    parent.write(
        "Snakefile",
        f"""
        configfile: "mine.yaml"
        include: "{ROOT}/Snakefile"
        rule mine:
            input: "{TABLE}"
            output: "mine.txt"
            shell: "echo {{config[sample]}} > {{output}}"
        """,
    )
    parent.call("snakemake", "mine", "--cores", 1)
    assert (parent / "mine.txt").read_text() == "mine\n"
    assert settings_of(tmp_path)["seed"] == 3
    parent.opgd("verify")


def test_it_works_as_a_module_twice_over(tmp_path):
    parent = Project(tmp_path, ROOT)
    parent.write("mine.yaml", "name: mine\nfirst: {seed: 010}\nsecond: {seed: 2, sead: 3}")
    parent.write(
        "Snakefile",
        f"""
        configfile: "mine.yaml"
        rule all:
            default_target: True
            input: "{TABLE}", "second/{TABLE}"
            output: "mine.txt"
            shell: "echo {{config[name]}} {{config[second][sead]}} > {{output}}"
        module first:
            snakefile: "{ROOT}/Snakefile"
            config: config["first"]
        use rule * from first as first_*
        module second:
            snakefile: "{ROOT}/Snakefile"
            config: config["second"]
            prefix: "second"
        use rule * from second as second_*
        """,
    )
    assert "ignores the key 'sead'" in parent.call("snakemake", "--cores", 2)
    assert (parent / "mine.txt").read_text() == "mine 3\n"
    assert [settings_of(tmp_path / name)["seed"] for name in ("", "second")] == [10, 2]
    parent.opgd("verify", "second")
    os.utime(parent / TABLE, (1, 1))
    assert "Nothing to be done" in parent.call("snakemake", "--cores", 2)
    parent.edit("mine.yaml", "seed: 2", "seed: 4")
    assert "mine.yaml changed since the last run" in parent.opgd("verify", "second", fails=True)
    planned = parent.call("snakemake", "--dry-run")
    assert "the setting seed changed from 2 to 4" in planned and "first_tabulate" not in planned


def test_the_code_beside_the_snakefile_runs_and_judges(project):
    project.environment = {"PYTHONPATH": str(ROOT / "src")}  # another checkout is installed
    identity = ["-c", "user.name=test", "-c", "user.email=test"]
    project.write(".gitignore", (ROOT / ".gitignore").read_text())
    for command in ("init -q", "add .", "commit -qm all"):
        subprocess.run(["git", *identity, *command.split()], cwd=project.folder, check=True)
    notation, table = "src/opgd/replication/paper/notation.csv", "results/tables/table3.csv"
    project.edit(notation, "number of agents", "number of firms")
    assert "Add --trust" in project.opgd("verify", fails=True)
    project.run()
    assert "number of firms" in (project / table).read_text(encoding="utf-8")
    record = json.loads((project / "results/provenance/tabulate_notation.json").read_text())
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=project.folder, text=True)
    assert record["git"] == {"commit": commit.strip(), "dirty": True}
    project.opgd("verify")
    project.edit("src/opgd/replication/paper/proof.py", "drift error", "drift")
    assert "figure4.pdf is stale" in project.opgd("verify", fails=True)
