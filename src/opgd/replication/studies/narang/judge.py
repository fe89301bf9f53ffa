"""The study's verdicts."""

from pathlib import Path
from typing import Any

from opgd.games.origins import ORIGINS
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import Judge, final, last_decade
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
) -> dict[str, str]:
    found, judge = storage.load(findings), Judge(claims, seed)
    _judge_closed_form(judge, found)
    curves = found["curves"]
    others = ", ".join(f"{labels[run]} {final(curve)[0]:.2g}" for run, curve in curves.items())
    claim = "OPGD reaches the equilibrium (last relative squared error)"
    judge.below("narang_opgd", claim, narang_error, final(curves[OPGD]), f"{others}.")
    claim = "Its error falls at least as 1/t (slope)"
    judge.slope_at_most("narang_rate", claim, -1, last_decade(curves[OPGD]))
    return judge.write(verdicts)


def _judge_closed_form(judge: Judge, found: dict[str, Any]) -> None:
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
    judge.add(
        "narang_anarchy",
        "The price of anarchy is that of Narang et al.",
        PUBLISHED_PRICE_OF_ANARCHY,
        share,
        abs(share / PUBLISHED_PRICE_OF_ANARCHY - 1) <= judge.precision if interior else None,
        f"The closed form is within {100 * judge.precision:g}% of the published value.",
        f"The solver gives {found['solver_share']:.4f}. Both costs are negative, so this is the "
        "share of the best welfare that is kept. The published code differs in details.",
    )
