"""The study's findings and its conclusion."""

from pathlib import Path
from typing import Any

from opgd.games.origins import ORIGINS
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import final, last_decade
from opgd.replication.studies.findings import Findings
from opgd.replication.studies.narang import OPGD

PUBLISHED_PRICE_OF_ANARCHY = 0.899
SOLVER_TOLERANCE = 1e-5


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    labels: dict[str, str],
    narang_error: float,
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    found, judge = storage.load(findings), Findings(claims, seed)
    _judge_closed_form(judge, found)
    curves = found["curves"]
    others = ", ".join(f"{labels[run]} {final(curve)[0]:.2g}" for run, curve in curves.items())
    claim = "OPGD reaches the equilibrium (last relative squared error)"
    judge.below("narang_opgd", claim, narang_error, final(curves[OPGD]), f"{others}.")
    claim = "Its error falls at least as 1/t (slope)"
    judge.slope_at_most("narang_rate", claim, -1, last_decade(curves[OPGD]))
    reaches = "reaches" if judge.holds("narang_opgd") else "does not reach"
    order = [labels[run] for run in sorted(curves, key=lambda run: final(curves[run])[0])]
    return judge.write(
        verdicts,
        conclusion,
        f"OPGD {reaches} the equilibrium: its relative squared error ends at "
        f"{judge.value('narang_opgd')}, with a slope of {judge.value('narang_rate')}.",
        f"From the nearest to the farthest, the learners are {', '.join(order)}.",
        f"Competition keeps {found['kept_share']:.1%} of the best welfare.",
    )


def _judge_closed_form(judge: Findings, found: dict[str, Any]) -> None:
    interior, gap, equilibrium = found["interior"], found["solver_gap"], found["equilibrium"]
    judge.add(
        "narang_nash",
        "The solver finds the closed-form equilibrium (largest difference)",
        0,
        gap,
        gap < SOLVER_TOLERANCE if interior else None,
        f"The difference is below {SOLVER_TOLERANCE:g}. The closed form needs inactive bounds.",
        f"At Back Bay the price changes are {equilibrium[0]:.3f} and {equilibrium[ORIGINS]:.3f}.",
    )
    share = found["kept_share"]
    with judge.claims_of_a_paper():
        judge.add(
            "narang_anarchy",
            "The price of anarchy is that of Narang et al.",
            PUBLISHED_PRICE_OF_ANARCHY,
            share,
            abs(share / PUBLISHED_PRICE_OF_ANARCHY - 1) <= judge.precision if interior else None,
            f"The closed form is within {100 * judge.precision:g}% of the published value.",
            f"The solver gives {found['solver_share']:.4f}. Both costs are negative, so this is "
            "the share of the best welfare that is kept. The published code differs in details.",
        )
