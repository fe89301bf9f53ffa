"""The tutorial's shell blocks run as they stand, and its folder is then audited."""

import shutil
import zipfile

import browser
import pytest
from pages import script
from project import ROOT, Project, simulations

TABLE = "results/tables/experiments/prices.summary.tex"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_from_an_empty_folder_to_a_paper(tmp_path):
    output = Project(tmp_path, ROOT).shell(script(ROOT / "docs/tutorial.md"))
    assert "results/experiments.html" in output.rpartition("Done. In")[2]
    assert "paper.pdf (1 page" in output and "Overfull" not in output
    project = Project(tmp_path / "pricing", ROOT)
    assert not (project / "results/rides").exists()
    *tuning, mirror, _, _ = project.table("experiments/prices.summary")
    assert [row["seeds"] for row in (*tuning, mirror)] == ["4", "4", "4", "20"]
    assert mirror["setting"] == min(tuning, key=lambda row: float(row["mean"]))["setting"]
    assert float(mirror["mean"]) < 0.01
    assert all(name in (project / TABLE).read_text() for name in ("Mirror, step=", "AdaptiveOPGD"))

    project.opgd("archive")
    assert {"game.py", "mirror.py"} <= {*zipfile.ZipFile(project / "opgd-results.zip").namelist()}
    received = project.copy(tmp_path / "received").opgd("verify")
    assert f"not checked: {TABLE} rests on the code in game.py, mirror.py" in received
    shutil.copy(project / "config.yaml", project / "settings.yaml")
    project.edit("mirror.py", "import opgd", "import opgd; open('ran', 'w')")
    rerun = simulations(project.planned("experiments"))
    assert len(rerun) == 4 and all(name.startswith("prices/mirror") for name in rerun)
    assert not (project / "ran").exists()

    with browser.opened(project / "results/experiments.html", tmp_path) as page:
        assert "Mirror" in page.locator("table").first.inner_text()
        browser.check(page, project / "results")
