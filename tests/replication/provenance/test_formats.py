"""`format_1` is a results folder as opgd 0.1.0 wrote it. Never write it again."""

import json
import shutil
from pathlib import Path

from project import ROOT, Project

SUMMARY = "results/runs/mine/rsgm/summary.npz"


def test_a_folder_of_format_1_is_explained_and_rebuilt(tmp_path):
    shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "old")
    project = Project(tmp_path / "old", ROOT)
    steps = json.loads(project.opgd("why", SUMMARY, "--json"))["steps"]
    assert [step["rule"] for step in steps] == ["summarise", "simulate"]
    assert steps[1]["settings"]["runs/mine/rsgm/game"] == {"name": "linear", "noise": 0.2}
    assert "commit   6db7c85" in project.opgd("why", SUMMARY)

    (project / "settings.yaml").rename(tmp_path / "settings.yaml")
    problems = project.opgd("verify", fails=True)
    assert f"{SUMMARY} is stale: it was made by the rules of opgd 0.1.0" in problems
    assert "not a readable record" not in problems
    (tmp_path / "settings.yaml").rename(project / "settings.yaml")
    project.run(SUMMARY, "results/rides/source.json")
    project.opgd("verify")


def test_a_record_of_a_later_format_is_refused(project):
    project.edit("results/provenance/draw_figure1.json", '"format": 2', '"format": 3')
    assert "upgrade opgd" in project.opgd("verify", fails=True)
