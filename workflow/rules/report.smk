# Everything → one page.

PAPER_FIGURES = ["figure1", "figure2", "side_by_side", "figure3", "demand", "figure4"]
PAPER_TABLES = ["claims", "curves", "rideshare", "data_summary", "table1", "table2", "table3"]


rule write_report:
    """Verdicts, figures, provenance and readings, in one self-contained page."""
    input:
        figures=expand("results/figures/{name}.png", name=PAPER_FIGURES),
        tables=expand("results/tables/{name}.csv", name=PAPER_TABLES),
        experiments=expand("results/figures/experiments/{name}.png", name=OWN_EXPERIMENTS),
        studies=lambda _: study_files(reported_studies()),
        captions=sorted(PROJECT.glob("workflow/captions/*.rst")),
        source="results/rides/source.json",
    output:
        page="results/report.html",
    log:
        "results/logs/write_report.log",
    localrule: True
    params:
        step="paper.report:write",
        runs=each(PAPER_RUNS, "game", "learner", "steps"),
        reading=config["demand"]["reading"],
    script:
        STEP
