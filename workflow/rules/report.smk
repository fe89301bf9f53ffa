# Everything → one page.

PAPER_FIGURES = ["figure1", "figure2", "side_by_side", "explanations"]
PAPER_FIGURES += ["figure3", "demand", "figure4"]
PAPER_TABLES = ["claims", "curves", "explanations", "rideshare", "rideshare_seeds", "demand"]
PAPER_TABLES += ["implied_demand", "data_summary", "table1", "table2", "table3"]


rule write_report:
    """Verdicts, explanations, figures and provenance, in one self-contained page."""
    input:
        figures=figure_files(PAPER_FIGURES),
        tables=expand("results/tables/{name}.csv", name=PAPER_TABLES),
        experiments=experiment_files(OWN_EXPERIMENTS),
        studies=lambda _: study_files(reported_studies()),
        captions=sorted(PROJECT.glob("workflow/captions/*.rst")),
        source="results/rides/source.json",
    output:
        page="results/report.html",
    log:
        "results/logs/write_report.log",
    localrule: True
    params:
        step="report.page:write",
        runs=each(PAPER_RUNS, "game", "learner", "steps"),
        reading=config["demand"]["reading"],
        companies=lambda _: config["market"]["companies"],
    script:
        STEP


rule report_experiments:
    """A user's own experiments in one page, which needs nothing of the paper."""
    input:
        experiments=experiment_files(OWN_EXPERIMENTS),
        captions=[PROJECT / "workflow/captions/experiment.rst"],
    output:
        page="results/experiments.html",
    log:
        "results/logs/report_experiments.log",
    localrule: True
    params:
        step="report.experiments:write",
    script:
        STEP
