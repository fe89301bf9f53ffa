"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.outputs import storage
from opgd.replication.paper.published import NAMES
from opgd.replication.studies.audit import Trial
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.gains import WHY_AT_FLOOR, pair
from opgd.run.statistics import resampled_mean

MOST_LISTED = 6  # equilibria in a sentence; the table has them all


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    resamples: int,
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    found = storage.load(findings)
    judge = Findings(claims, seed, found["data"])
    _judge_game(judge, found["monotonicity"], found["equilibria"])
    for learner, trial in found["trials"].items():
        _judge_learner(judge, learner, Trial.of(trial), resamples)
    monotone = "is" if judge.holds("audit_monotone") else "is not"
    shares = [
        f"{judge[f'audit_seeds_{learner}']['measured']:.0%} for {NAMES[learner]}"
        for learner in found["trials"]
    ]
    return judge.write(
        verdicts,
        conclusion,
        f"The fitted game {monotone} strongly monotone, as the theorems need, and the number of "
        f"pure equilibria found is {len(found['equilibria'])}.",
        f"The share of seeds that end at one is {' and '.join(shares)}.",
        f"The mean prices of Figure 3 are an equilibrium for {judge.tally('audit_mean_')} "
        "learners.",
    )


def _judge_game(judge: Findings, monotone: dict[str, Any], equilibria: Array) -> None:
    listed = ", ".join(map(pair, equilibria[:MOST_LISTED]))
    more = " and others" * (len(equilibria) > MOST_LISTED)
    judge.add(
        "audit_one_equilibrium",
        "The fitted game has exactly one pure Nash equilibrium (number found)",
        1,
        len(equilibria),
        len(equilibria) == 1,
        "A global search certifies one and no other. It can miss some.",
        f"Certified: {listed}{more}." if listed else "The search found no pure equilibrium.",
    )
    judge.add(
        "audit_monotone",
        "The fitted game is strongly monotone, as the theorems need (share of prices where it is)",
        1,
        monotone["share"],
        monotone["strongly_monotone"],
        "The symmetrised Jacobian of the gradients is positive definite at every point tried.",
        f"Its least eigenvalue is {monotone['modulus']:.3g}.",
    )


def _judge_learner(judge: Findings, learner: str, trial: Trial, resamples: int) -> None:
    allowed, share = judge.allowed_gain, trial.mean.worst_share[0]
    test = f"neither company gains more than {100 * allowed:g}% of its revenue by deviating alone"
    judge.add(
        f"audit_mean_{learner}",
        f"The paper's procedure with {NAMES[learner]} finds an equilibrium (gain over revenue)",
        allowed,
        share,
        share <= allowed,
        f"At the mean end of {trial.averaged} seeds, {test}.",
        f"It {'does' if share <= allowed else 'does not'}: at {pair(trial.mean.price[0])} the "
        f"companies earn {pair(trial.mean.revenue[0])} and can gain {pair(trial.mean.gain[0])}."
        + f" Every seed ends at the lowest prices. {WHY_AT_FLOOR}"
        * trial.at_floor,
    )
    arrived = trial.ends.worst_share <= allowed
    judge.add(
        f"audit_seeds_{learner}",
        f"{NAMES[learner]} ends at an equilibrium from any start (share of seeds)",
        1,
        resampled_mean(arrived, resamples, [judge.seed, *learner.encode()]),
        arrived.all(),
        f"At the end of every seed, {test}.",
        f"{arrived.sum()} of {len(arrived)} seeds do. In the median seed, a company can gain "
        f"{np.median(trial.ends.gain.max(axis=1)):,.2f}.",
    )
