import json
import shutil

import pytest
from project import ROOT, simulations

KERNEL_RUNS = {"figure1b/kernel_opgd", "figure3/kernel_opgd"}


def test_a_second_run_does_nothing(built, project):
    assert "Nothing to be done" in project.run()
    for path in sorted(project.folder.rglob("*")):
        path.touch()  # as a checkout of the same commit would
    project.edit("workflow/rules/common.smk", "# Files", "# The files")
    project.edit("workflow/rules/figures.smk", "The rates of convergence.", "Rates.")
    assert project.planned() == set()


def test_bytes_depend_on_neither_cores_nor_batch_size(built, project):
    shutil.rmtree(project / "results")
    project.configure(batch_size=6)
    project.run("results/tables/claims.csv", "results/tables/curves.csv", cores=1)
    assert len(project.digests()) > 10 and project.digests().items() <= built.digests().items()
    for drawn in ("results/studies/explanations.npz", "results/rides/outcomes.npz"):
        assert (project / drawn).read_bytes() == (built / drawn).read_bytes()


@pytest.mark.parametrize(
    ("file", "runs"),
    [
        ("replication/paper/convergence.py", set()),
        ("replication/outputs/matplotlibrc", set()),
        ("learners/agm.py", {"figure2a/agm", "figure2b/agm", "explanations/agm_long"}),
        ("estimators/spline_grid.py", KERNEL_RUNS),
        (
            "estimators/kernels.py",
            KERNEL_RUNS | {"figure3/linear_opgd"},
        ),  # the demand fit uses the kernel
    ],
)
def test_an_edit_reruns_only_the_simulations_that_use_it(project, file, runs):
    with open(project / "src/opgd" / file, "a") as source:
        source.write("# edited\n")
    jobs = project.reasons()
    assert "draw_figure2" in jobs
    assert any(f"src/opgd/{file} changed" in reason for reason in jobs.values())
    assert simulations(jobs) == runs


def test_a_setting_reruns_only_what_depends_on_it(project):
    project.configure(experiments={"figure2a": {"series": {"agm": {"perturbation": 0.5}}}})
    jobs = project.reasons()
    assert simulations(jobs) == {"figure2a/agm", "explanations/agm_long"}  # which is like it
    assert "learner.perturbation changed from 0.32 to 0.5" in jobs["simulate/figure2a/agm/0-3"]
    assert not jobs.keys() & {"fit_demand", "draw_figure3", "draw_figure4"}


def test_a_dry_run_with_other_settings_leaves_nothing_to_do(project):
    assert simulations(project.planned("--config", "seed=1"))
    assert project.planned() == set()


def test_more_seeds_compute_only_the_new_ones(project):
    project.configure(experiments={"figure1a": {"seeds": 12}})
    jobs = {job for job in project.planned() if job.startswith("simulate")}
    assert jobs == {f"simulate/figure1a/linear_opgd/{seeds}" for seeds in ("4-7", "8-11")}


def test_an_edited_learner_runs_as_freshly_compiled_code(built, project):
    project.edit("src/opgd/learners/agm.py", "+ state.deviation[k]", "- state.deviation[k]")
    project.run("results/tables/curves.csv")
    pairs = zip(project.table("curves"), built.table("curves"), strict=True)
    assert {new["series"] for new, old in pairs if new != old} == {"agm"}


def test_a_users_game_gets_runs_figure_table_and_provenance(project):
    shutil.copy(ROOT / "examples/cournot.py", project / "cournot.py")
    (project / "level.txt").write_text("4")
    (project / "mine.py").write_text(
        "import numpy as np, opgd\n"
        "LEVEL = float(np.loadtxt('level.txt'))\n"
        "game = opgd.Game([opgd.Box(0, 5)], sample=lambda i, x, rng: LEVEL - x[0] + rng.random(),\n"
        "                 loss=lambda i, x, z: -z * x[0])\n"
    )
    series = {"opgd": {"learner": "AffineOPGD", "label": "_$x^$ <b>"}}
    common = {"steps": 2000, "seeds": 4, "series": series}
    names = ("cournot", "mine")
    project.configure(
        experiments={name: common | {"game": {"file": f"{name}.py"}} for name in names}
    )
    project.run()
    rows = project.table("experiments/cournot")
    assert rows[0]["distance_from"] == "equilibrium"
    assert float(rows[-1]["mean"]) < 0.01 * float(rows[0]["mean"])
    assert project.table("experiments/mine")[0]["distance_from"] == "estimated equilibrium"
    assert "cournot.py" in project.opgd("why", "results/figures/experiments/cournot.pdf")
    assert "Experiment: mine" in (project / "results/report.html").read_text(encoding="utf-8")

    project.edit("level.txt", "4", "3")
    assert simulations(project.planned()) == {"mine/opgd"}
    project.edit("cournot.py", "import opgd", "import opgd  # edited")
    assert simulations(project.planned()) == {"mine/opgd", "cournot/opgd"}


def test_several_files_without_inputs_can_start_a_fresh_folder(project):
    shutil.rmtree(project / "results")
    jobs = project.planned("results/figures/figure4.png", "results/tables/table3.csv")
    assert jobs == {"draw_figure4", "tabulate_notation"}


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("convergence:figure1", "convergence:figure2", "its rule now calls"),
        ('figure("figure1"),', 'figure("figure1")[::-1],', "in another order"),
        ('convergence:figure1",', 'convergence:figure1",\n        extra=1,', "the setting extra"),
    ],
)
def test_an_edit_to_a_rule_reruns_that_rule(project, old, new, reason):
    project.edit("workflow/rules/figures.smk", old, new)
    reasons = project.reasons()
    assert reasons.keys() == {"draw_figure1", "write_report"}
    assert reason in reasons["draw_figure1"]


def test_forcing_a_rule_reruns_what_follows_it(project):
    jobs = project.planned("--forcerun", "tabulate_curves")
    assert jobs == {"tabulate_curves", "write_report"} | {
        f"draw_{name}" for name in ("figure1", "figure2", "side_by_side")
    }


def test_a_job_depends_on_the_data_files_beside_its_modules(built):
    def sources(job):
        return json.loads((built / f"results/provenance/{job}.json").read_text())["sources"]

    paper, report = "src/opgd/replication/paper", "src/opgd/replication/report"
    assert {f"{report}/page.html", f"{report}/readings.yaml"} <= sources("write_report").keys()
    assert f"{paper}/published_curves.csv" in sources("judge_claims")
    assert f"{paper}/notation.csv" in sources("tabulate_notation")
    assert f"{report}/page.html" not in sources("draw_figure1")
