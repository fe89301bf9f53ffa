import os
import shutil
import subprocess

import pytest
from pages import script
from project import ROOT, simulations


def can_start_slurm():
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "munged", "unshare"])):
        return False
    return subprocess.run(["unshare", "--uts", "true"]).returncode == 0


@pytest.mark.skipif(not can_start_slurm(), reason="needs SLURM's daemons and root")
def test_the_manuals_command_gives_the_same_bytes_and_runs_a_users_grid(built, project):
    for run in ("figure1a", "figure3"):
        shutil.rmtree(project / "results/runs" / run)
    project.opgd("init", ".")
    probe = {"learner": {"file": "learner.py", "name": "Probe"}, "grid": {"step": [0.1, 0.4]}}
    mine = {"game": {"file": "game.py"}, "samples": 200, "seeds": 2, "tune": 2}
    project.configure(experiments={"mine": mine | {"series": {"probe": probe}}})
    targets = ["results/figures/figure1.png", "results/figures/figure3.png"]
    words = [
        script(ROOT / "docs/cluster.md").strip(),
        *(*targets, "experiments", "--configfile settings.yaml"),
        "--slurm-no-account --slurm-status-command squeue",
        "--slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1",
    ]
    output = project.shell(" ".join(words), [ROOT / "tests/cluster/with_slurm"])
    assert output.count("has been submitted with SLURM jobid") > 10
    assert set(targets) <= project.digests().keys()
    papers = {name: each for name, each in project.digests().items() if "experiments" not in name}
    assert papers.items() <= built.digests().items()
    stages = [row["stage"] for row in project.table("experiments/mine.summary")]
    assert stages == ["tuning", "tuning", "final"]
    assert not simulations(project.planned("paper", "experiments"))
