"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.outputs import storage
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.gains import WHY_AT_FLOOR
from opgd.replication.studies.routes import FINDINGS
from opgd.run.statistics import resampled_mean


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    resamples: int,
    least_routes: int,
    route_share: float,
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    found = storage.load(findings)
    judge = Findings(claims, seed, found["data"])
    context = f"{found['tally']}." + f" {WHY_AT_FLOOR}" * (found["floored"] > 0)
    rule = f"The {judge.percent} interval over the routes lies above the stated value."
    for finding, (wording, _) in FINDINGS.items():
        holds = [row[finding] for row in found["ran"]]
        evidence = f"True on {sum(holds)} of {len(holds)}. {context}"
        share: Any = np.mean(holds) if holds else None
        verdict = None
        if len(holds) >= least_routes:
            share = resampled_mean(holds, resamples, [seed, *b"routes"])
            verdict = judge.limits(share)[0] > route_share
        else:
            evidence += f" An answer needs {least_routes} routes."
        claim = f"{wording.format(*found['companies'])} (share of routes)"
        judge.add(f"routes_{finding}", claim, route_share, share, verdict, rule, evidence)
    counts = {finding: sum(row[finding] for row in found["ran"]) for finding in FINDINGS}
    first, second = found["companies"]
    return judge.write(
        verdicts,
        conclusion,
        f"Of {len(found['ran'])} routes, {second} earns more than {first} under both learners on "
        f"{counts['second_earns_more']}, and kernel OPGD has the lower social cost on "
        f"{counts['kernel_costs_less']}. Both hold on {counts['both_claims']}, and both learners "
        f"find an equilibrium on {counts['equilibria']}.",
    )
