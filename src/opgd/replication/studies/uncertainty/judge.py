"""The study's verdicts."""

from pathlib import Path

import numpy as np

from opgd.arrays import Array
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import Judge
from opgd.replication.paper.published import LEARNERS, NAMES


def judge_study(
    findings: Path, claims: dict[str, float], seed: int, verdicts: Path
) -> dict[str, str]:
    found = storage.load(findings)
    judge, outcomes, companies = (
        Judge(claims, seed, found["data"]),
        found["outcomes"],
        found["companies"],
    )
    for learner in LEARNERS:
        claim = f"{companies[1]} earns more than {companies[0]} under {NAMES[learner]}"
        _judge_positive(
            judge,
            f"second_earns_more_{learner}",
            claim,
            np.diff(outcomes[learner]["revenue"])[:, 0],
        )
    saving = (outcomes["linear_opgd"]["loss"] - outcomes["kernel_opgd"]["loss"]).sum(axis=1)
    _judge_positive(judge, "kernel_costs_less", "Kernel OPGD has the lower social cost", saving)
    return judge.write(verdicts)


def _judge_positive(judge: Judge, name: str, claim: str, margins: Array) -> None:
    estimate = float(margins[0]), margins[1:]
    judge.add(
        f"uncertainty_{name}",
        f"{claim}, beyond the chance in rides and seeds (margin)",
        0,
        estimate,
        judge.limits(estimate)[0] > 0,
        f"The {judge.percent} interval over resamples of these rides lies above 0.",
        f"True in {(margins[1:] > 0).sum()} of {len(margins) - 1} resamples.",
    )
