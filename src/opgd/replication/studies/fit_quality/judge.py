"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

from opgd.replication.outputs import storage
from opgd.replication.paper.published import LEARNERS
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.fit_quality import OTHER_MARKET, SQUARE_POINTS
from opgd.tables import Row


def judge_study(
    findings: Path, claims: dict[str, float], seed: int, verdicts: Path, conclusion: Path
) -> dict[str, str]:
    found = storage.load(findings)
    judge = Findings(claims, seed, found["rows"][0]["data"])
    _judge_fit(judge, found["rows"], found["chosen"])
    _judge_distance(judge, found["rows"], found["comparable"], found["price_step"])
    better = "better" if judge.holds("fit_predicts") else "no better"
    nearest = judge["fit_matches_figure3"]["measured"]
    return judge.write(
        verdicts,
        conclusion,
        f"The fit in use predicts held-out counts {better} than their mean does, and is negative "
        f"at {judge['fit_not_negative']['measured']:.0%} of all pairs of prices.",
        ""
        if nearest is None
        else f"No reading or ridge brings both learners nearer than {nearest:.1f} to the published "
        "prices.",
    )


def _setting(row: Row) -> str:
    return f"{row['reading']} with ridge {row['ridge']:g}"


def _judge_fit(judge: Findings, rows: list[Row], chosen: dict[str, Any]) -> None:
    used = next(row for row in rows if all(row[key] == chosen[key] for key in ("reading", "ridge")))

    def best(column: str) -> str:
        row = min(rows, key=lambda row: row[column])
        return f"In use: {_setting(used)}. The least is {row[column]:.3g}, for {_setting(row)}."

    judge.add(
        "fit_predicts",
        "The demand fit predicts held-out counts better than their mean does (ratio of errors)",
        1,
        used["held_out_error"],
        used["held_out_error"] < 1,
        "The ratio is below 1.",
        best("held_out_error"),
    )
    judge.add(
        "fit_not_negative",
        "The fitted demand is nowhere negative (share of the price square where it is)",
        0,
        used["negative_share"],
        used["negative_share"] == 0,
        f"It is negative at none of {SQUARE_POINTS} × {SQUARE_POINTS} pairs of prices.",
        best("negative_share"),
    )


def _judge_distance(judge: Findings, rows: list[Row], comparable: bool, step: float) -> None:
    def farther(row: Row) -> float:
        return max(row[f"{learner}_price_distance"] for learner in LEARNERS)

    distance, holds, evidence = None, None, OTHER_MARKET
    if comparable:
        nearest = min(rows, key=farther)
        distance, evidence = farther(nearest), f"Nearest: {_setting(nearest)}."
        if judge.data == "kaggle":
            holds = distance <= step
        else:
            evidence += " The published prices come from the full data, and these do not."
    judge.add(
        "fit_matches_figure3",
        "Some reading and ridge give the prices of Figure 3 (the farther learner's distance)",
        0,
        distance,
        holds,
        f"Both learners' mean prices lie within one price step, {step:g}, of the published ones.",
        evidence,
    )
