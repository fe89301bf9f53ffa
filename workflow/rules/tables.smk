# Runs → tables and verdicts.


rule tabulate_curves:
    """The numbers of Figures 1 and 2."""
    input:
        summaries=summaries(PANEL_RUNS),
    output:
        curves="results/tables/curves.csv",
    log:
        "results/logs/tabulate_curves.log",
    params:
        step="paper.curves:tabulate",
        panels=config["panels"],
    script:
        STEP


rule tabulate_rideshare:
    """The numbers of Figure 3, each with its best-response gain."""
    input:
        fitted="results/rides/demand.npz",
        batches=batches(runs_of("figure3")),
    output:
        table=table("rideshare"),
        ends="results/tables/rideshare_seeds.csv",
        outcomes="results/rides/outcomes.npz",
    log:
        "results/logs/tabulate_rideshare.log",
    params:
        step="paper.outcomes:tabulate",
        games=each(runs_of("figure3"), "game"),
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule compute_explanations:
    """The evidence for each cause of a difference from Figures 1 and 2."""
    input:
        summaries=summaries(PANEL_RUNS),
        batches=batches(runs_of("explanations")),
    output:
        table="results/tables/explanations.csv",
        evidence="results/studies/explanations.npz",
    log:
        "results/logs/compute_explanations.log",
    params:
        step="paper.evidence:compute",
        panels=config["panels"],
        level=config["claims"]["level"],
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule tabulate_implied_demand:
    """The demands that Figure 3's caption implies, against each reading's fit."""
    input:
        counts="results/rides/counts.json",
    output:
        table="results/tables/implied_demand.csv",
    log:
        "results/logs/tabulate_implied_demand.log",
    params:
        step="paper.implied_demand:tabulate",
        market=config["market"],
        demand=config["demand"],
        sample_scale=config["sample_scale"],
        implied_demand=config["implied_demand"],
        level=config["claims"]["level"],
        seed=config["seed"],
    script:
        STEP


rule judge_claims:
    """A verdict on each empirical claim of the paper's section 5, and why it differs."""
    input:
        summaries=summaries(PANEL_RUNS),
        outcomes="results/rides/outcomes.npz",
        evidence="results/studies/explanations.npz",
        implied_demand="results/tables/implied_demand.csv",
    output:
        table=table("claims"),
    log:
        "results/logs/judge_claims.log",
    params:
        step="paper.claims:judge_claims",
        panels=config["panels"],
        runs=each(PAPER_RUNS, "game", "learner", "steps"),
        claims=config["claims"],
        seed=config["seed"],
    script:
        STEP


rule tabulate_noise_arrays:
    """Tables 1 and 2: the triangular arrays of Lemma F.2."""
    output:
        table1=table("table1"),
        table2=table("table2"),
    log:
        "results/logs/tabulate_noise_arrays.log",
    params:
        step="paper.noise_arrays:tabulate",
        noise_arrays=config["noise_arrays"],
        seed=config["seed"],
    script:
        STEP


rule tabulate_notation:
    """Table 3: the notation, with our names."""
    output:
        table=table("table3"),
    log:
        "results/logs/tabulate_notation.log",
    params:
        step="paper.notation:tabulate",
    script:
        STEP
