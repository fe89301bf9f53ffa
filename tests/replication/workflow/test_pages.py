"""Each page's shell blocks run as they stand, in a clone whose settings are small.

The tutorial and the cluster's page have tests of their own.
"""

import re
import shutil
import sys

import pytest
import yaml
from pages import PAGES, script
from project import ROOT, SMALL, made_once

from opgd.replication.settings.layers import merge

OWN_TESTS = ("tutorial.md", "cluster.md")


@pytest.fixture
def clone(built, tmp_path, tmp_path_factory):
    """The built project as `make` leaves a clone, but with the small settings as its defaults."""

    def make(folder):
        project = built.copy(folder)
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

    return made_once(tmp_path_factory, "clone", make).copy(tmp_path / "clone")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if script(p) and p.name not in OWN_TESTS], ids=lambda p: p.name
)
def test_shell_blocks_run(page, clone):
    clone.shell(script(page).replace("make test", "make --dry-run test"))  # which is running now


def test_make_ends_with_the_verdicts_or_with_the_cause_of_its_error(clone):
    (clone / "results/tables/claims.csv").unlink()
    lines = clone.shell("make").splitlines()
    assert len(lines) < 40 and any(re.fullmatch(r"(\d+) of \1 jobs done", line) for line in lines)
    differing = [row["claim"] for row in clone.table("claims") if row["verdict"] == "differs"]
    assert [line[11:] for line in lines if line.startswith("  differs: ")] == differing
    assert lines[-1] == f"The report is {clone / 'results/report.html'}"
    assert "rule judge_claims" in max((clone / ".snakemake/log").iterdir()).read_text()

    clone.write("rides.csv", "source,destination,cab_type,price\nA,B,Lyft,dear\n")
    *_, cause, makes_own = clone.shell("! make RIDES=rides.csv").splitlines()
    assert cause.startswith("error: ") and "dear" in cause and makes_own.startswith("make: ")

    clone.edit(
        "src/opgd/replication/paper/notation.py", "\nfrom ", "\n__import__('os')._exit(9)\nfrom "
    )
    assert "ended without a message" in clone.shell("! make").splitlines()[-2]
