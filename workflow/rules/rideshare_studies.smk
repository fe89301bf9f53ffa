# Studies of the rideshare market. Each is computed, then judged and drawn.

FIGURE3 = each(runs_of("figure3"), "game", "learner", "steps", "seeds", "stream")
SHARDS = 4  # jobs that share a study's routes or resamples; no result depends on it
SHARES = [f"{shard}_of_{SHARDS}" for shard in range(1, SHARDS + 1)]


rule compute_fit_quality:
    """Each reading of the demand fit, over a range of ridges."""
    input:
        fitted="results/rides/demand.npz",
    output:
        table="results/tables/fit_quality.csv",
        findings="results/studies/fit_quality.npz",
    log:
        "results/logs/compute_fit_quality.log",
    params:
        step="studies.fit_quality.compute:compute",
        demand=config["demand"],
        fit_quality=config["fit_quality"],
        figure3=FIGURE3,
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule judge_fit_quality:
    input:
        findings="results/studies/fit_quality.npz",
    output:
        verdicts="results/tables/fit_quality_claims.csv",
        conclusion="results/studies/fit_quality.txt",
    log:
        "results/logs/judge_fit_quality.log",
    params:
        step="studies.fit_quality.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
    script:
        STEP


rule draw_fit_quality:
    input:
        findings="results/studies/fit_quality.npz",
    output:
        figure=figure("fit_quality"),
    log:
        "results/logs/draw_fit_quality.log",
    params:
        step="studies.fit_quality.draw:draw",
    script:
        STEP


rule compute_audit:
    """The fitted game's equilibria, and whether the paper's procedure finds one."""
    input:
        fitted="results/rides/demand.npz",
    output:
        table="results/tables/audit.csv",
        findings="results/studies/audit.npz",
    log:
        "results/logs/compute_audit.log",
    params:
        step="studies.audit.compute:compute",
        seeds=config["audit"]["seeds"],
        response_points=config["audit"]["response_points"],
        figure3=FIGURE3,
        seed=config["seed"],
    script:
        STEP


rule judge_audit:
    input:
        findings="results/studies/audit.npz",
    output:
        verdicts="results/tables/audit_claims.csv",
        conclusion="results/studies/audit.txt",
    log:
        "results/logs/judge_audit.log",
    params:
        step="studies.audit.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule draw_audit:
    input:
        findings="results/studies/audit.npz",
    output:
        figure=figure("audit"),
    log:
        "results/logs/draw_audit.log",
    params:
        step="studies.audit.draw:draw",
        equilibrium_gain=config["claims"]["equilibrium_gain"],
        outcome_width=config["audit"]["outcome_width"],
    script:
        STEP


rule compute_shopping:
    """Four learners in the price-shopping market."""
    input:
        fitted="results/rides/shopping.json",
        batches=batches(runs_of_study("shopping")),
    output:
        table="results/tables/shopping.csv",
        findings="results/studies/shopping.npz",
    log:
        "results/logs/compute_shopping.log",
    params:
        step="studies.shopping.compute:compute",
        games=each(runs_of_study("shopping"), "game"),
        companies=lambda _: config["market"]["companies"],
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule judge_shopping:
    input:
        findings="results/studies/shopping.npz",
    output:
        verdicts="results/tables/shopping_claims.csv",
        conclusion="results/studies/shopping.txt",
    log:
        "results/logs/judge_shopping.log",
    params:
        step="studies.shopping.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        labels=each(runs_of_study("shopping"), "label"),
        shopping_fit=config["targets"]["shopping_fit"],
    script:
        STEP


rule draw_shopping:
    input:
        findings="results/studies/shopping.npz",
    output:
        figure=figure("shopping"),
    log:
        "results/logs/draw_shopping.log",
    params:
        step="studies.shopping.draw:draw",
        labels=each(runs_of_study("shopping"), "label"),
        learners=learners_of(runs_of_study("shopping")),
        equilibrium_gain=config["claims"]["equilibrium_gain"],
    script:
        STEP


rule run_routes:
    """The paper's procedure on a share of the routes."""
    input:
        counts="results/rides/counts.json",
    output:
        shard="results/rides/routes/{shard}_of_{shards}.json",
    log:
        "results/logs/run_routes/{shard}_of_{shards}.log",
    params:
        step="studies.routes.rerun:run_shard",
        market=config["market"],
        demand=config["demand"],
        sample_scale=config["sample_scale"],
        least_rides=config["routes"]["least_rides"],
        count_scale=config["routes"]["count_scale"],
        figure3=FIGURE3,
        seed=config["seed"],
        share=lambda wildcards: [int(wildcards.shard), int(wildcards.shards)],
    script:
        STEP


rule compute_routes:
    """How often the paper's qualitative claims hold over the routes."""
    input:
        shards=expand("results/rides/routes/{share}.json", share=SHARES),
    output:
        table="results/tables/routes.csv",
        findings="results/studies/routes.npz",
    log:
        "results/logs/compute_routes.log",
    params:
        step="studies.routes.compute:compute",
        equilibrium_gain=config["claims"]["equilibrium_gain"],
    script:
        STEP


rule judge_routes:
    input:
        findings="results/studies/routes.npz",
    output:
        verdicts="results/tables/routes_claims.csv",
        conclusion="results/studies/routes.txt",
    log:
        "results/logs/judge_routes.log",
    params:
        step="studies.routes.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        resamples=config["resamples"],
        least_routes=config["routes"]["least_routes"],
        route_share=config["targets"]["route_share"],
    script:
        STEP


rule draw_routes:
    input:
        findings="results/studies/routes.npz",
        verdicts="results/tables/routes_claims.csv",
    output:
        figure=figure("routes"),
    log:
        "results/logs/draw_routes.log",
    params:
        step="studies.routes.draw:draw",
        route_share=config["targets"]["route_share"],
    script:
        STEP


rule resample_rides:
    """Refit and rerun on a share of the resamples of the rides."""
    input:
        counts="results/rides/counts.json",
        summary="results/tables/data_summary.csv",
    output:
        shard="results/rides/uncertainty/{shard}_of_{shards}.json",
    log:
        "results/logs/resample_rides/{shard}_of_{shards}.log",
    params:
        step="studies.uncertainty.rerun:run_shard",
        market=config["market"],
        demand=config["demand"],
        sample_scale=config["sample_scale"],
        uncertainty=config["uncertainty"],
        figure3=FIGURE3,
        shopping_game=lambda _: RUNS[runs_of_study("shopping")[0]]["game"],
        seed=config["seed"],
        share=lambda wildcards: [int(wildcards.shard), int(wildcards.shards)],
    script:
        STEP


rule compute_uncertainty:
    """Intervals for prices and revenues."""
    input:
        shards=expand("results/rides/uncertainty/{share}.json", share=SHARES),
    output:
        table="results/tables/uncertainty.csv",
        findings="results/studies/uncertainty.npz",
    log:
        "results/logs/compute_uncertainty.log",
    params:
        step="studies.uncertainty.compute:compute",
        companies=lambda _: config["market"]["companies"],
    script:
        STEP


rule judge_uncertainty:
    input:
        findings="results/studies/uncertainty.npz",
    output:
        verdicts="results/tables/uncertainty_claims.csv",
        conclusion="results/studies/uncertainty.txt",
    log:
        "results/logs/judge_uncertainty.log",
    params:
        step="studies.uncertainty.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
    script:
        STEP


rule draw_uncertainty:
    input:
        findings="results/studies/uncertainty.npz",
    output:
        figure=figure("uncertainty"),
    log:
        "results/logs/draw_uncertainty.log",
    params:
        step="studies.uncertainty.draw:draw",
    script:
        STEP
