# What the papers state but do not run. Each study is computed, then judged and drawn.


rule compute_narang:
    """A well-posed market with a closed-form equilibrium."""
    input:
        summaries=summaries(runs_of_study("narang")),
        batches=batches(runs_of_study("narang")),
    output:
        table="results/tables/narang.csv",
        findings="results/studies/narang.npz",
    log:
        "results/logs/compute_narang.log",
    params:
        step="studies.narang.compute:compute",
        game=lambda _: RUNS["narang/affine_opgd"]["game"],
    script:
        STEP


rule judge_narang:
    input:
        findings="results/studies/narang.npz",
    output:
        verdicts="results/tables/narang_claims.csv",
        conclusion="results/studies/narang.txt",
    log:
        "results/logs/judge_narang.log",
    params:
        step="studies.narang.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        labels=each(runs_of_study("narang"), "label"),
        narang_error=config["targets"]["narang_error"],
    script:
        STEP


rule draw_narang:
    input:
        findings="results/studies/narang.npz",
    output:
        figure=figure("narang"),
    log:
        "results/logs/draw_narang.log",
    params:
        step="studies.narang.draw:draw",
        labels=each(runs_of_study("narang"), "label"),
        learners=learners_of(runs_of_study("narang")),
    script:
        STEP


rule compute_bandit:
    """Bandit OPGD, per query of the environment."""
    input:
        summaries=summaries(runs_of_study("bandit")),
    output:
        table="results/tables/bandit.csv",
        findings="results/studies/bandit.npz",
    log:
        "results/logs/compute_bandit.log",
    params:
        step="studies.bandit.compute:compute",
        learners=each(runs_of_study("bandit"), "learner"),
    script:
        STEP


rule judge_bandit:
    input:
        findings="results/studies/bandit.npz",
    output:
        verdicts="results/tables/bandit_claims.csv",
        conclusion="results/studies/bandit.txt",
    log:
        "results/logs/judge_bandit.log",
    params:
        step="studies.bandit.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        bandit_error=config["targets"]["bandit_error"],
    script:
        STEP


rule draw_bandit:
    input:
        findings="results/studies/bandit.npz",
    output:
        figure=figure("bandit"),
    log:
        "results/logs/draw_bandit.log",
    params:
        step="studies.bandit.draw:draw",
        labels=each(runs_of_study("bandit"), "label"),
        learners=learners_of(runs_of_study("bandit")),
    script:
        STEP


rule compute_dfo:
    """DFO(λ) on Markov data."""
    input:
        batches=batches(runs_of_study("dfo")),
    output:
        table="results/tables/dfo.csv",
        findings="results/studies/dfo.npz",
    log:
        "results/logs/compute_dfo.log",
    params:
        step="studies.dfo.compute:compute",
        runs=each(runs_of_study("dfo"), "game", "learner", "measure"),
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule judge_dfo:
    input:
        findings="results/studies/dfo.npz",
    output:
        verdicts="results/tables/dfo_claims.csv",
        conclusion="results/studies/dfo.txt",
    log:
        "results/logs/judge_dfo.log",
    params:
        step="studies.dfo.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        labels=each(runs_of_study("dfo"), "label"),
    script:
        STEP


rule draw_dfo:
    input:
        findings="results/studies/dfo.npz",
    output:
        figure=figure("dfo"),
    log:
        "results/logs/draw_dfo.log",
    params:
        step="studies.dfo.draw:draw",
        labels=each(runs_of_study("dfo"), "label"),
        learners=learners_of(runs_of_study("dfo")),
    script:
        STEP


rule compute_horizon:
    """Kernel OPGD for a million steps."""
    input:
        summaries=summaries(runs_of_study("horizon")),
    output:
        table="results/tables/horizon.csv",
        findings="results/studies/horizon.npz",
    log:
        "results/logs/compute_horizon.log",
    params:
        step="studies.horizon.compute:compute",
    script:
        STEP


rule judge_horizon:
    input:
        findings="results/studies/horizon.npz",
    output:
        verdicts="results/tables/horizon_claims.csv",
        conclusion="results/studies/horizon.txt",
    log:
        "results/logs/judge_horizon.log",
    params:
        step="studies.horizon.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        feature_gap=config["targets"]["feature_gap"],
    script:
        STEP


rule draw_horizon:
    input:
        findings="results/studies/horizon.npz",
    output:
        figure=figure("horizon"),
    log:
        "results/logs/draw_horizon.log",
    params:
        step="studies.horizon.draw:draw",
    script:
        STEP


rule compute_bounds:
    """Measured errors against the theorems' bounds."""
    input:
        summaries=summaries(runs_of_study("bounds")),
        batches=batches(runs_of_study("bounds")),
    output:
        table="results/tables/bounds.csv",
        findings="results/studies/bounds.npz",
    log:
        "results/logs/compute_bounds.log",
    params:
        step="studies.bounds.compute:compute",
        runs=each(runs_of_study("bounds"), "game", "learner", "measure"),
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule judge_bounds:
    input:
        findings="results/studies/bounds.npz",
    output:
        verdicts="results/tables/bounds_claims.csv",
        conclusion="results/studies/bounds.txt",
    log:
        "results/logs/judge_bounds.log",
    params:
        step="studies.bounds.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
    script:
        STEP


rule draw_bounds:
    input:
        findings="results/studies/bounds.npz",
    output:
        figure=figure("bounds"),
    log:
        "results/logs/draw_bounds.log",
    params:
        step="studies.bounds.draw:draw",
    script:
        STEP


rule compute_readings:
    """The other reading of each ambiguity in the paper."""
    input:
        summaries=summaries(runs_of_study("readings") + PANEL_RUNS),
        batches=batches(runs_of_study("readings")),
    output:
        table="results/tables/readings.csv",
        findings="results/studies/readings.npz",
    log:
        "results/logs/compute_readings.log",
    params:
        step="studies.readings.compute:compute",
        kernel=lambda _: RUNS["figure1b/kernel_opgd"]["learner"]["kernel"],
        seed=config["seed"],
        resamples=config["resamples"],
    script:
        STEP


rule judge_readings:
    input:
        findings="results/studies/readings.npz",
    output:
        verdicts="results/tables/readings_claims.csv",
        conclusion="results/studies/readings.txt",
    log:
        "results/logs/judge_readings.log",
    params:
        step="studies.readings.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
    script:
        STEP


rule draw_readings:
    input:
        findings="results/studies/readings.npz",
    output:
        figure=figure("readings"),
    log:
        "results/logs/draw_readings.log",
    params:
        step="studies.readings.draw:draw",
    script:
        STEP
