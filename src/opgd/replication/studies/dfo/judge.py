"""The study's findings and its conclusion."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np

from opgd.replication.experiments.batches import series_of
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import final, last_decade
from opgd.replication.studies.dfo import ROOTS
from opgd.replication.studies.findings import Findings
from opgd.run.statistics import Curve
from opgd.tables import select

PUBLISHED_SEEDS = 5
PUBLISHED_RISKS = {"dfo_gd": 87.3, "sgd_gd": 125.8}


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    labels: dict[str, str],
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    found, judge = storage.load(findings), Findings(claims, seed)
    for series, curve in found["curves"]["pricing"].items():
        run, points = f"dfo_pricing/{series}", select(found["published"], series=series)
        if samples := list(map(int, points["samples"])):
            values = np.array(points["squared_gradient"])
            claim = f"Pricing: the authors' squared gradient under {labels[run]}"
            claim += f" (at {samples[-1]:,} samples)"
            with judge.claims_of_a_paper():
                judge.same_curve(
                    f"pricing_{series}", claim, curve, samples, values, PUBLISHED_SEEDS
                )
        if run in found["over_epochs"]:
            _judge_bound(judge, run, labels[run], found["over_epochs"][run], "Pricing")
    for series, curve in found["curves"]["regression"].items():
        _judge_risk(judge, series, labels[f"dfo_regression/{series}"], curve, found["least_risk"])
    for run in series_of(found["over_epochs"], "dfo_absolute").values():
        _judge_bound(judge, run, labels[run], found["over_epochs"][run], "Absolute error")
    power, slope = found["radius_power"], found["bias_slope"]
    with judge.claims_of_a_paper():
        judge.add(
            "absolute_proximity",
            "Absolute error: the smoothing's mean bias falls at least as T^(-1/6) (slope)",
            -power,
            slope,
            slope <= -power + judge.tolerance,
            f"The slope is at most {judge.tolerance:g} above the stated value. No seeds enter it.",
        )
    return judge.write(
        verdicts,
        conclusion,
        f"Our runs match {judge.tally('pricing_')} of the authors' pricing curves.",
        f"In the regression, {judge.tally('regression_')} learners end where expected: DFO at the "
        "least risk, and the two baselines at the higher risks that the authors report.",
        f"Their bounds on the rate hold in {judge.tally('bound_')} runs.",
    )


def _judge_risk(judge: Findings, series: str, label: str, curve: Curve, best: float) -> None:
    expected = PUBLISHED_RISKS.get(series, best)
    lower, upper = judge.limits(final(curve))
    outcome = (
        "stalls at the published risk" if series in PUBLISHED_RISKS else "reaches the least risk"
    )
    with judge.claims_of_a_paper() if series in PUBLISHED_RISKS else nullcontext():
        judge.add(
            f"regression_{series}",
            f"Regression: {label} {outcome}",
            expected,
            final(curve),
            lower <= expected * (1 + judge.precision) and upper >= expected * (1 - judge.precision),
            f"The {judge.percent} interval comes within {100 * judge.precision:g}% of "
            "the stated value.",
            "The step sizes are ours; the true weights and the start are inferred from their plot.",
        )


def _judge_bound(judge: Findings, run: str, label: str, curve: Curve, problem: str) -> None:
    root, epochs = ROOTS[run.split("/")[0]], curve.iterations
    with judge.claims_of_a_paper():
        judge.slope_at_most(
            f"bound_{run.replace('/', '_').removeprefix('dfo_')}",
            f"{problem}: under {label} the mean squared gradient falls "
            f"at least as T^(-1/{root}) (slope)",
            -1 / root,
            last_decade(curve),
            f"Over the last tenfold of {epochs[-1]:,.0f} epochs.",
        )
