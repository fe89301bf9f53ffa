import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from project import SMALL, Project

from opgd.compiler.cache import cache_root
from opgd.files import sha256

FIGURE = "results/figures/figure3.pdf"


def test_results_verify_alone_and_without_snakemakes_memory(project, tmp_path):
    assert "match their records" in project.opgd("verify")
    shutil.copytree(project / "results", tmp_path / "elsewhere/results")
    assert "match their records" in project.opgd("verify", tmp_path / "elsewhere")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda p: (p / FIGURE).write_bytes(b"%PDF"), f"{FIGURE} was edited"),
        (lambda p: (p / FIGURE).unlink(), f"{FIGURE} is missing"),
        (lambda p: p.configure(demand={"ridge": 0.01}), f"{FIGURE} is stale"),
        (lambda p: p.edit("workflow/config.yaml", "seed: 0", "seed: 1"), "setting seed changed"),
        (
            lambda p: p.edit("src/opgd/estimators/kernels.py", "Kernels.", "kernels."),
            "kernels.py changed",
        ),
        (
            lambda p: p.edit("src/opgd/replication/rideshare/sample_counts.csv", ",25", ",26"),
            f"{FIGURE} is stale",
        ),
        (lambda p: (p / "results/provenance/draw_figure3.json").write_text("{"), "not a readable"),
        (
            lambda p: p.edit(
                "workflow/rules/figures.smk", "convergence:figure1", "convergence:figure2"
            ),
            "figure1.pdf is stale: its rule now calls",
        ),
        (lambda p: (p / "results/figures/extra.png").touch(), "extra.png has no record"),
    ],
)
def test_verify_names_what_is_wrong(project, harm, message):
    harm(project)
    assert message in project.opgd("verify", fails=True)


def test_a_rerun_exposes_a_figure_forged_with_its_record(tmp_path):
    """The page on auditing has a rerun of the whole paper among its commands."""
    project, figure = Project.outside(tmp_path / "work"), "results/figures/figure4.pdf"
    project.run(figure)
    record, old = project / "results/provenance/draw_figure4.json", sha256(project / figure)
    (project / figure).write_bytes(b"%PDF forged")
    record.write_text(record.read_text().replace(old, sha256(project / figure)))
    output = project.opgd("verify", "--rerun", fails=True)
    differing = [line for line in output.splitlines() if "differs from" in line]
    assert differing == [f"{figure} differs from its recomputation"], output


def test_why_traces_a_renamed_copy_to_the_raw_data(project, tmp_path):
    shutil.copy(project / FIGURE, tmp_path / "final (2).pdf")
    explanation = json.loads(project.opgd("why", tmp_path / "final (2).pdf", "--json"))
    assert (explanation["file"], explanation["copy"]) == (FIGURE, True)
    steps = explanation["steps"]
    assert [step["rule"] for step in steps] == [
        *("draw_figure3", "tabulate_rideshare", "simulate", "simulate"),
        *("fit_demand", "count_prices", "fetch_rides"),
    ]
    sample = "src/opgd/replication/rideshare/sample_counts.csv"
    assert steps[-1]["data"] == {sample: sha256(project / sample)}
    assert steps[2]["seeds"]["last"] == 3
    assert "numba" in steps[2]["versions"]

    before = sha256(project / FIGURE)
    assert "draw_figure3" in project.call(*shlex.split(steps[0]["command"]))
    assert sha256(project / FIGURE) == before


def test_why_refuses_an_edited_file(project):
    (project / FIGURE).write_bytes(b"%PDF")
    assert "was edited" in project.opgd("why", FIGURE, fails=True)


def test_records_name_no_place_on_this_machine(built):
    records = list((built / "results/provenance").rglob("*.json"))
    assert len(records) > 20
    for path in [*records, built / "results/report.html"]:
        text = path.read_text(encoding="utf-8")
        assert str(built.folder.parent) not in text
        assert f'"{Path.home()}/' not in text
    assert {json.loads(path.read_text())["format"] for path in records} == {2}


def test_why_does_not_blame_a_later_input(project):
    project.run("results/rides/demand.npz", "--config", "demand={ridge: 0.01}")
    steps = json.loads(project.opgd("why", FIGURE, "--json"))["steps"]
    assert "fit_demand" not in [step["rule"] for step in steps]
    assert "stale" in steps[0]["problems"][0]


def test_an_unfinished_run_fails_until_it_is_finished_or_given_up(project):
    project.configure(experiments={"mine": {"steps": 10, "seeds": 2, "game": {"name": "nope"}}})
    project.configure(experiments={"mine": {"series": {"a": {"learner": "RSGM"}}}})
    project.run("results/figures/experiments/mine.png", fails=True)
    assert "present_experiment/mine has not run" in project.opgd("verify", fails=True)
    (project / "settings.yaml").write_text(yaml.safe_dump(SMALL))
    assert "Nothing to be done" in project.run()
    project.opgd("verify")


def test_a_withdrawn_experiment_is_stale_until_its_files_are_deleted(project):
    series = {"a": {"like": "figure3/linear_opgd"}}
    project.configure(experiments={"mine": {"series": series}})
    project.run()
    assert {row["data"] for row in project.table("experiments/mine")} == {"sample"}
    (project / "settings.yaml").write_text(yaml.safe_dump(SMALL))
    project.run()
    assert "mine.pdf is stale" in project.opgd("verify", fails=True)
    for kind in ("figures", "tables"):
        shutil.rmtree(project / f"results/{kind}/experiments")
    project.opgd("verify")


def test_a_users_paths_are_recorded_without_their_home(project, tmp_path):
    home = tmp_path / "alice"
    home.mkdir()
    (tmp_path / "home").symlink_to(home)
    for name, slope in {"january": 1, "february": 2}.items():
        (home / name).write_text(str(slope))
    (home / "current").symlink_to(home / "january")
    (home / "mine.py").write_text(
        "import opgd\ndef game(data): return opgd.games.linear(noise=float(open(data).read()))"
    )
    project.environment = {"HOME": str(tmp_path / "home"), "OPGD_CACHE": str(cache_root())}
    game = {"file": "~/mine.py", "data": str(home / "current")}
    mine = {"game": game, "steps": 10, "seeds": 2, "series": {"a": {"learner": "RSGM"}}}
    project.run("--config", f"experiments={json.dumps({'mine': mine})}")
    for path in [
        *(project / "results/provenance").rglob("*.json"),
        project / "results/report.html",
    ]:
        assert "alice" not in re.sub(r'base64,[^"]*', "", path.read_text(encoding="utf-8"))
    project.opgd("verify")
    (home / "current").unlink()
    (home / "current").symlink_to(home / "february")
    assert "~/current changed" in project.opgd("verify", fails=True)
