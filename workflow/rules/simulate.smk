# Batches of seeds, and each run's summary.


rule simulate:
    """Run one learner on one game for a batch of seeds."""
    input:
        demand=demand_for,
        tuning=lambda wildcards: batches(RUNS[run_name(wildcards)]["candidates"] or ()),
    output:
        batch="results/runs/{experiment}/{series}/seeds_{first}-{last}.npz",
    log:
        "results/logs/simulate/{experiment}/{series}/{first}-{last}.log",
    priority: 1
    resources:
        **sizes.simulation(config, RUNS),
    params:
        step="experiments.simulate:simulate_batch",
        run="{experiment}/{series}",
        game=of_run("game"),
        learner=of_run("learner"),
        steps=of_run("steps"),
        samples=of_run("samples"),
        scoring=of_run("scoring"),
        candidates=of_run("candidates"),
        is_tuning=lambda wildcards: RUNS[run_name(wildcards)]["stage"] == "tuning",
        stream=of_run("stream"),
        measure=of_run("measure"),
        reference=of_run("reference"),
        seeds=lambda wildcards: [int(wildcards.first), int(wildcards.last)],
        seed=config["seed"],
        points_per_decade=config["points_per_decade"],
    script:
        STEP


rule summarise:
    """The mean over a run's seeds of its error or other metric, with its bootstrap."""
    input:
        batches=lambda wildcards: batches([run_name(wildcards)]),
    output:
        summary="results/runs/{experiment}/{series}/summary.npz",
    log:
        "results/logs/summarise/{experiment}/{series}.log",
    resources:
        **sizes.summary(config, RUNS),
    params:
        step="experiments.batches:summarise",
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP
