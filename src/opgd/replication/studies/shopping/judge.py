"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

from opgd.replication.outputs import storage
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.gains import Check, money, pair


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    labels: dict[str, str],
    shopping_fit: float,
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    found = storage.load(findings)
    judge, best = Findings(claims, seed, found["data"]), Check(**found["nash"])
    _judge_market(judge, found, shopping_fit, best)
    for name, ends in found["ends"].items():
        _judge_learner(judge, name, labels[f"shopping/{name}"], Check(**ends), best)
    first, second = found["companies"]
    arrived = [labels[f"shopping/{n}"] for n in found["ends"] if judge.holds(f"shopping_{n}")]
    return judge.write(
        verdicts,
        conclusion,
        f"The certified equilibrium prices are {money(best.price[0, 0])} for {first} and "
        f"{money(best.price[0, 1])} for {second}"
        + ", on the edge of the price window, so widen it" * found["cornered"]
        + f". The model explains {found['explained']:.0%} of the variation in the counts"
        + ", which is too little to rely on" * (not judge.holds("shopping_fit"))
        + ".",
        f"Learners that find them in every seed: {', '.join(arrived) or 'none'}.",
    )


def _judge_market(judge: Findings, found: dict[str, Any], least: float, best: Check) -> None:
    market, explained, monotone = found["market"], found["explained"], found["monotone_share"]
    capped, cornered = " (at its cap)" * found["capped"], found["cornered"]
    judge.add(
        "shopping_fit",
        "The price-shopping demand fits the rides priced p or more (R²)",
        least,
        explained,
        explained >= least,
        "R² at equal prices is at least the stated value.",
        f"M = {market['riders']:,.0f}{capped}, a = {pair(market['appeal'])}, b = "
        f"{market['sensitivity']:.3g}. The Nash prices are {pair(best.price[0])}"
        + ", where the edge of the price window binds" * cornered
        + f". The game is monotone on {monotone:.0%} of the price square.",
    )


def _judge_learner(judge: Findings, name: str, label: str, ends: Check, best: Check) -> None:
    allowed, worst = judge.allowed_gain, ends.worst_share.max()
    judge.add(
        f"shopping_{name}",
        f"{label} ends at an equilibrium of the price-shopping market "
        "(largest gain from deviating, over revenue)",
        allowed,
        worst,
        worst < allowed,
        f"In each of {len(ends.price)} seeds, both companies' gains lie below the stated value.",
        f"On average the prices are {pair(ends.price.mean(axis=0))}, the gains left "
        f"{pair(ends.gain.mean(axis=0))} and the revenues {pair(ends.revenue.mean(axis=0))}, "
        f"against {pair(best.revenue[0])} at the equilibrium.",
    )
