import os
import shutil
import subprocess

import pytest
from pages import script
from project import ROOT, simulations

FIGURE = "results/figures/figure1.png"


def can_start_slurm():
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "munged", "unshare"])):
        return False
    return subprocess.run(["unshare", "--uts", "true"]).returncode == 0


@pytest.mark.skipif(not can_start_slurm(), reason="needs SLURM's daemons and root")
def test_the_manuals_command_gives_the_same_bytes_and_runs_a_users_grid(built, project):
    shutil.rmtree(project / "results/runs/figure1a")
    (project / FIGURE).unlink()
    project.opgd("init", ".")
    probe = {"learner": {"file": "learner.py", "name": "Probe"}, "grid": {"step": [0.1, 0.4]}}
    mine = {"game": {"file": "game.py"}, "samples": 200, "seeds": 2, "tune": 2}
    project.configure(experiments={"mine": mine | {"series": {"probe": probe}}})
    words = [
        script(ROOT / "docs/cluster.md").strip(),
        f"{FIGURE} experiments --configfile settings.yaml",
        "--slurm-no-account --slurm-status-command squeue",
        "--slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1",
    ]
    output = project.shell(" ".join(words), [ROOT / "tests/cluster/with_slurm"])
    assert output.count("has been submitted with SLURM jobid") > 8
    assert FIGURE in project.digests()
    papers = {name: each for name, each in project.digests().items() if "experiments" not in name}
    assert papers.items() <= built.digests().items()
    stages = [row["stage"] for row in project.table("experiments/mine.summary")]
    assert stages == ["tuning", "tuning", "final"]
    assert not simulations(project.planned("paper", "experiments"))
