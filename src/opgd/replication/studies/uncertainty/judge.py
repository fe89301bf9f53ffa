"""The study's findings and its conclusion."""

from pathlib import Path

import numpy as np

from opgd.arrays import Array
from opgd.replication.outputs import storage
from opgd.replication.paper.published import LEARNERS, NAMES
from opgd.replication.studies.findings import Findings


def judge_study(
    findings: Path, claims: dict[str, float], seed: int, verdicts: Path, conclusion: Path
) -> dict[str, str]:
    found = storage.load(findings)
    judge, outcomes, companies = (
        Findings(claims, seed, found["data"]),
        found["outcomes"],
        found["companies"],
    )
    for learner in LEARNERS:
        claim = f"{companies[1]} earns more than {companies[0]} under {NAMES[learner]}"
        lead = np.diff(outcomes[learner]["revenue"])[:, 0]
        _judge_sign(judge, f"second_earns_more_{learner}", claim, "difference", lead, 1)
    change = (outcomes["kernel_opgd"]["loss"] - outcomes["linear_opgd"]["loss"]).sum(axis=1)
    claim = "Kernel OPGD has the lower social cost"
    _judge_sign(judge, "kernel_costs_less", claim, "kernel less linear", change, -1)
    return judge.write(
        verdicts,
        conclusion,
        f"Of the comparisons that the paper draws from Figure 3, {judge.tally('uncertainty_')} are "
        "clear of the chance in these rides and in the seeds.",
    )


def _judge_sign(
    judge: Findings, name: str, claim: str, what: str, values: Array, sign: int
) -> None:
    estimate, side = (float(values[0]), values[1:]), "above" if sign > 0 else "below"
    judge.add(
        f"uncertainty_{name}",
        f"{claim}, beyond the chance in rides and seeds ({what})",
        0,
        estimate,
        min(sign * limit for limit in judge.limits(estimate)) > 0,
        f"The {judge.percent} interval over resamples of these rides lies {side} 0.",
        f"True in {(sign * values[1:] > 0).sum()} of {len(values) - 1} resamples.",
    )
