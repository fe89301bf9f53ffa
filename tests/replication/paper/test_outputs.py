import csv
import re
import shutil
import subprocess

import pytest
from kaggle_stand_in import kaggle_environment, nothing_listening
from project import ROOT

from opgd.files import sha256
from opgd.replication.paper.convergence import figure1
from opgd.replication.paper.published import published_numbers
from opgd.replication.settings.resolve import Settings
from opgd.tables import read_csv, write_formats

SHARED_RIDES = ROOT.parent / "shared" / "rides" / "rideshare_kaggle_sample.csv"
FIGURE3 = "results/figures/figure3.png"


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("curves", "figure,series,iteration,mean,lower,upper,seeds"),
        ("price_counts", "source,destination,company,price,rides"),
        ("rideshare", "algorithm,company,price,price_sd,revenue,loss,best_response_gain,data"),
        (
            "claims",
            "id,claim,published,measured,verdict,lower,upper,rule,evidence,data,"
            "figure,runs,difference,cause,explanation",
        ),
    ],
)
def test_tables_have_their_public_columns(built, name, header):
    assert ",".join(built.table(name)[0]) == header


def test_every_panel_has_its_series_within_their_bands(built):
    rows = built.table("curves")
    assert {f"{row['figure']} {row['series']}" for row in rows} == {
        *("1a linear_opgd", "1b kernel_opgd", "2a linear_opgd", "2a agm", "2a rsgm"),
        *("2b kernel_opgd", "2b linear_opgd", "2b agm"),
    }
    assert all(float(row["lower"]) <= float(row["mean"]) <= float(row["upper"]) for row in rows)
    assert max(int(row["iteration"]) for row in rows if row["figure"] == "2b") == 100


def test_figures_exist_in_both_formats(built):
    for name in ("figure1", "figure2", "figure3", "figure4", "demand", "side_by_side"):
        assert (built / f"results/figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (built / f"results/figures/{name}.png").read_bytes().startswith(b"\x89PNG")


def test_the_sample_is_declared_and_tests_no_claim(built):
    assert {row["data"] for row in built.table("rideshare")} == {"sample"}
    assert "--configfile settings.yaml --config rides=kaggle" in built.output
    claims = [row for row in built.table("claims") if row["data"] == "sample"]
    assert len(claims) == 15
    assert all(row["verdict"] == "not testable" and row["measured"] for row in claims)


def test_loss_and_revenue_fit_the_papers_identity(built):
    for row in built.table("rideshare"):
        price = float(row["price"])
        assert float(row["loss"]) + float(row["revenue"]) == pytest.approx(10 * price**2, abs=1e-3)


def test_lemma_f2_has_zeros_exactly_where_it_says(built):
    for name, first, shift in (("table1", 1, 0), ("table2", 2, 1)):
        for k, row in enumerate(built.table(name)[first:]):
            norms = [float(cell) for cell in list(row.values())[1:]]
            assert [norm < 1e-12 for norm in norms] == [t <= k + shift for t in range(len(norms))]


def test_snakemakes_own_report_has_the_captions(project):
    project.run("--report", "snakemake.html")
    assert "rates of convergence" in (project / "snakemake.html").read_text(encoding="utf-8")


def test_lint_asks_only_for_an_environment_per_rule(project):
    titles = set(re.findall(r"^    \* (.*):$", project.run("--lint", fails=True), re.MULTILINE))
    assert titles == {"Specify a conda environment or container for each rule."}


@pytest.mark.skipif(not SHARED_RIDES.exists(), reason="needs the real ride rows")
def test_figure3_from_real_rows(project, built):
    project.configure(rides=str(SHARED_RIDES))
    project.run(FIGURE3)
    assert all(float(row["price"]) > 5 for row in project.table("rideshare"))  # off the floor
    with open(SHARED_RIDES, newline="") as file:
        priced = sum(row["price"] not in ("", "NA") for row in csv.DictReader(file))
    assert sum(int(row["rides"]) for row in project.table("price_counts")) == priced
    assert {row["data"] for row in project.table("rideshare")} == {"file"}
    assert project.digests()[FIGURE3] != built.digests()[FIGURE3]


def test_auto_falls_back_on_the_sample_and_says_so(project, tmp_path):
    project.configure(rides="auto", kaggle={"attempts": 1})
    project.environment = kaggle_environment(tmp_path)
    with nothing_listening():
        output = project.run("results/rides/source.json")
    assert "could not be reached" in output
    assert "rides=kaggle" in output


def test_the_default_settings_are_the_papers():
    runs = Settings().runs
    for name, stated in published_numbers()["runs"].items():
        assert stated.items() <= runs[name].items()


def test_a_step_is_a_plain_function(built, tmp_path):
    figure1(curves=built / "results/tables/curves.csv", figure=[tmp_path / "mine.pdf"])
    assert sha256(tmp_path / "mine.pdf") == built.digests()["results/figures/figure1.pdf"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
@pytest.mark.parametrize("name", ["Taxi Affiliation Services & Sons_#1", "Яндекс", "滴滴出行"])
def test_a_latex_table_compiles_or_names_the_cause(name, built, tmp_path):
    rows = [row | {"company": name} for row in read_csv(built / "results/tables/rideshare.csv")]
    write_formats([tmp_path / "table.tex"], rows)
    shutil.copy(built / "results/tables/claims.tex", tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable,amssymb}"
        r"\begin{document}\input{claims}\input{table}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (done.returncode == 0) == name.isascii()
    assert ("outside the Latin alphabet" in done.stdout.replace("\n", "")) != name.isascii()
