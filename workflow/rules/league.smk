# The league study: every learner on every problem. It runs its own simulations.

LEAGUE_PROBLEMS = config["league"]["suite"] + config["league"]["problems"]
LEAGUE_BUDGETS = ("samples", "seeds", "interval_seeds", "tune")


rule run_league:
    """Every learner that applies to one problem, with its defaults and tuned."""
    output:
        found="results/studies/league/{problem}.json",
    log:
        "results/logs/run_league/{problem}.log",
    priority: lambda wildcards: 2 + (wildcards.problem in config["league"]["problems"])  # longest first
    params:
        step="studies.league.compute:run_problem",
        problem="{problem}",
        league={key: config["league"][key] for key in LEAGUE_BUDGETS},
        kernel_opgd=lambda _: RUNS[config["panels"]["1b"][0]]["learner"],
        seed=config["seed"],
    script:
        STEP


rule compute_league:
    input:
        problems=expand("results/studies/league/{problem}.json", problem=LEAGUE_PROBLEMS),
    output:
        table="results/tables/league.csv",
        findings="results/studies/league.npz",
    log:
        "results/logs/compute_league.log",
    params:
        step="studies.league.compute:compute",
    script:
        STEP


rule judge_league:
    input:
        findings="results/studies/league.npz",
    output:
        verdicts="results/tables/league_claims.csv",
        conclusion="results/studies/league.txt",
    log:
        "results/logs/judge_league.log",
    params:
        step="studies.league.judge:judge_study",
        claims=config["claims"],
        seed=config["seed"],
        suite=config["league"]["suite"],
        targets=config["targets"]["league"],
    script:
        STEP


rule draw_league:
    input:
        findings="results/studies/league.npz",
    output:
        figure=figure("league"),
    log:
        "results/logs/draw_league.log",
    params:
        step="studies.league.draw:draw",
    script:
        STEP
