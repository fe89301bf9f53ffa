# Tables → figures.


rule draw_figure1:
    """The rates of convergence."""
    input:
        curves="results/tables/curves.csv",
    output:
        figure=figure("figure1"),
    log:
        "results/logs/draw_figure1.log",
    params:
        step="paper.convergence:figure1",
        learners=in_panels("1a", "1b"),
    script:
        STEP


rule draw_figure2:
    """OPGD against the baselines."""
    input:
        curves="results/tables/curves.csv",
    output:
        figure=figure("figure2"),
    log:
        "results/logs/draw_figure2.log",
    params:
        step="paper.convergence:figure2",
        learners=in_panels("2a", "2b"),
    script:
        STEP


rule draw_side_by_side:
    """The published curves over ours."""
    input:
        curves="results/tables/curves.csv",
    output:
        figure=figure("side_by_side"),
    log:
        "results/logs/draw_side_by_side.log",
    params:
        step="paper.convergence:side_by_side",
        learners=in_panels("1a", "1b", "2a", "2b"),
    script:
        STEP


rule draw_explanations:
    """The evidence for each cause of a difference."""
    input:
        evidence="results/studies/explanations.npz",
    output:
        figure=figure("explanations"),
    log:
        "results/logs/draw_explanations.log",
    params:
        step="paper.evidence_figure:draw",
    script:
        STEP


rule draw_figure3:
    """Revenues and social costs in the rideshare market."""
    input:
        table="results/tables/rideshare.csv",
        outcomes="results/rides/outcomes.npz",
    output:
        figure=figure("figure3"),
    log:
        "results/logs/draw_figure3.log",
    params:
        step="paper.revenue:figure3",
        equilibrium_gain=config["claims"]["equilibrium_gain"],
    script:
        STEP


rule draw_demand:
    """The fitted demand, its counts and every seed's end point."""
    input:
        fitted="results/rides/demand.npz",
        ends="results/tables/rideshare_seeds.csv",
    output:
        figure=figure("demand"),
        table="results/tables/demand.csv",
    log:
        "results/logs/draw_demand.log",
    params:
        step="paper.demand:demand",
    script:
        STEP


rule draw_figure4:
    """What the proof of Theorem 4.19 rests on."""
    output:
        figure=figure("figure4"),
    log:
        "results/logs/draw_figure4.log",
    params:
        step="paper.proof:figure4",
    script:
        STEP


rule present_experiment:
    """The figure and tables of an experiment that a user added."""
    input:
        summaries=lambda wildcards: summaries(runs_of(wildcards.experiment)),
        batches=lambda wildcards: batches(tried_in(wildcards.experiment)),
    output:
        figure=figure("experiments/{experiment}", caption="experiment"),
        table="results/tables/experiments/{experiment}.csv",
        summary=multiext("results/tables/experiments/{experiment}.summary", ".csv", ".md", ".tex"),
    log:
        "results/logs/present_experiment/{experiment}.log",
    params:
        step="experiments.present:present",
        labels=lambda wildcards: each(
            tried_in(wildcards.experiment), "series", "label", "setting", "variant", "stage"
        ),
        learners=lambda wildcards: learners_of(tried_in(wildcards.experiment)),
        along=lambda wildcards: session.settings.along(wildcards.experiment),
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP
