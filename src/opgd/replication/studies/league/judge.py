"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.outputs import storage
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.league import NO_RIVALS, OURS
from opgd.tables import Row


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    suite: list[str],
    targets: dict[str, Any],
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    """`suite` names the games over which the errors are averaged."""
    found, judge, ratios = storage.load(findings), Findings(claims, seed), {}
    for problem, facts in found["ours"].items():
        rows = [r for r in found["rows"] if r["problem"] == problem and r["error"] is not None]
        if ours := next((row for row in rows if row["learner"] == OURS), None):
            if problem in suite:
                ratios[problem] = _judge_ratio(judge, ours, rows, targets["worst_ratio"])
            else:
                _judge_two_stage(judge, ours, rows)
            _judge_facts(judge, problem, facts, targets)
    sentences = []
    if ratios:
        mean, worst = float(np.exp(np.log(list(ratios.values())).mean())), max(ratios.values())
        what = f"{OURS} has at most half the squared error of the best published method"
        rule = "The geometric mean of the suite's ratios is at most the reference."
        target = targets["mean_ratio"]
        judge.add("league_mean", f"{what} (geometric mean)", target, mean, mean <= target, rule)
        judge.rows.insert(0, judge.rows.pop())
        sentences.append(
            f"With no tuning, {OURS} has {mean:.2g} times the squared error of the best published "
            f"method, tuned or not, as a geometric mean over {len(ratios)} games, and at worst "
            f"{worst:.2g} times."
        )
    sentences += [
        f"It is no worse than TwoStage on {judge.tally('league_two_stage_')} further problems.",
        f"Its intervals cover the equilibrium as they should on {judge.tally('league_cover_')}.",
    ]
    return judge.write(verdicts, conclusion, *sentences)


def _named(problem: str) -> str:
    return problem.replace("_", " ")


def _judge_ratio(judge: Findings, ours: Row, rows: list[Row], limit: float) -> float:
    best = min((r for r in rows if r["learner"] not in NO_RIVALS), key=lambda row: row["error"])
    ratio = (ours["error"] / best["error"]) ** 2
    judge.add(
        f"league_ratio_{ours['problem']}",
        f"On {_named(ours['problem'])}, it is not far behind (squared error over the best one's)",
        limit,
        ratio,
        ratio <= limit,
        "The ratio is at most the reference.",
        f"Its error is {ours['error']:.2g}. That of {best['learner']} ({best['settings']}) is "
        f"{best['error']:.2g}.",
    )
    return ratio


def _judge_two_stage(judge: Findings, ours: Row, rows: list[Row]) -> None:
    rival = min((row for row in rows if row["learner"] == "TwoStage"), key=lambda row: row["error"])
    judge.add(
        f"league_two_stage_{ours['problem']}",
        f"On {_named(ours['problem'])}, it is no worse than TwoStage (error)",
        rival["error"],
        ours["error"],
        ours["lower"] <= rival["upper"],
        "Its 95% interval starts below the end of TwoStage's.",
    )


def _judge_facts(judge: Findings, problem: str, facts: Row, targets: dict[str, Any]) -> None:
    (least, most), widest = targets["coverage"], targets["width"]
    judge.add(
        f"league_cover_{problem}",
        f"On {_named(problem)}, its 95% intervals cover the equilibrium (share of coordinates)",
        0.95,
        facts["coverage"],
        least <= facts["coverage"] <= most and facts["width"] <= widest,
        f"The share lies from {least:g} to {most:g}, and the width is at most {widest:g} times "
        "what the real errors call for.",
        f"They are {facts['width']:.2f} times as wide as needed.",
    )
    if (excess := facts.get("excess_risk")) is not None:
        limit, what = targets["excess_risk"], "it comes near the least risk (mean excess)"
        rule = "The excess is at most the reference."
        judge.add(
            "league_risk", f"On {_named(problem)}, {what}", limit, excess, excess <= limit, rule
        )
