"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

from opgd.arrays import Array
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import last_decade
from opgd.replication.studies.findings import Findings
from opgd.run.statistics import Curve

OTHER_STEPS = "The run's step sizes are not the theorem's."


def judge_study(
    findings: Path, claims: dict[str, float], seed: int, verdicts: Path, conclusion: Path
) -> dict[str, str]:
    found, judge = storage.load(findings), Findings(claims, seed)
    with judge.claims_of_a_paper():
        for name, result in found["linear"].items():
            _judge_bound(judge, name, result["curve"], result["bound"], result["applies"])
        for response, result in found["kernel"].items():
            claim = (
                f"Lemma 4.18's rate holds for the {response} response "
                "(slope of the power-norm error)"
            )
            _judge_rate(judge, f"lemma_4_18_{response}", claim, result)
        claim = "Lemma 4.21's rate holds for the learnt loss (slope of the kernel-norm error)"
        _judge_rate(judge, "lemma_4_21", claim, found["loss"])
    held = sum(judge.holds(row["id"]) for row in judge.rows)
    shares = [(each["curve"].mean[-1] / each["bound"][-1]) for each in found["linear"].values()]
    return judge.write(
        verdicts,
        conclusion,
        f"Under their own step sizes, {held} of the {len(judge.rows)} bounds hold.",
        f"At the last step, the tighter explicit bound is {1 / max(shares):,.0f} times the error.",
    )


def _judge_bound(judge: Findings, name: str, curve: Curve, bound: Array, applies: bool) -> None:
    share = float((curve.mean / bound).max()), (curve.resamples / bound).max(axis=1)
    judge.add(
        name.lower().replace(" ", "_").replace(".", "_"),
        f"{name}'s bound holds at every iteration (largest error over bound)",
        1,
        share,
        judge.limits(share)[0] <= 1 if applies else None,
        f"The {judge.percent} interval starts at or below 1.",
        f"At the end the bound is {bound[-1] / curve.mean[-1]:,.0f} times the error, "
        f"whose slope is {last_decade(curve)[0]:.2f}."
        if applies
        else OTHER_STEPS,
    )


def _judge_rate(judge: Findings, name: str, claim: str, result: dict[str, Any]) -> None:
    exponent, slope = result["exponent"], last_decade(result["curve"])
    if result["applies"]:
        evidence = f"With a = {result['a']:g}; the lemma allows a < {result['largest_a']:.2f}."
        judge.slope_at_most(name, claim, exponent, slope, evidence)
    else:
        judge.add(name, claim, exponent, slope, None, "", OTHER_STEPS)
