import os
import shutil
import subprocess
import sys

import pytest
from project import ROOT


def can_start_slurm():
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "munged", "unshare"])):
        return False
    return subprocess.run(["unshare", "--uts", "true"]).returncode == 0


@pytest.mark.skipif(not can_start_slurm(), reason="needs SLURM's daemons and root")
def test_slurm_gives_the_same_bytes(built, project):
    shutil.rmtree(project / "results")
    project.opgd("init", ".")
    probe = {"learner": {"file": "learner.py", "name": "Probe"}, "grid": {"step": [0.1, 0.4]}}
    mine = {"game": {"file": "game.py"}, "samples": 200, "seeds": 2, "tune": 2}
    project.configure(batch_size=6, experiments={"mine": mine | {"series": {"probe": probe}}})
    without_accounting = ["--slurm-no-account", "--slurm-status-command", "squeue"]
    impatient = [
        "--slurm-init-seconds-before-status-checks",
        2,
        "--seconds-between-status-checks",
        2,
    ]
    targets = ["results/figures/figure1.png", "results/figures/figure3.png"]
    command = project.snakemake(
        *targets, "experiments", "--profile", "profiles/slurm", *without_accounting, *impatient
    )
    run = subprocess.run(
        [ROOT / "tests/cluster/with_slurm", sys.executable, "-m", *map(str, command)],
        cwd=project.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    assert run.returncode == 0, run.stdout[-5000:]
    assert run.stdout.count("has been submitted with SLURM jobid") > 10
    assert set(targets) <= project.digests().keys()
    papers = {name: each for name, each in project.digests().items() if "experiments" not in name}
    assert papers.items() <= built.digests().items()
    stages = [row["stage"] for row in project.table("experiments/mine.summary")]
    assert stages == ["tuning", "tuning", "final"]
    project.opgd("verify")
