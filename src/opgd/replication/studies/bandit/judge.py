"""The study's findings and its conclusion."""

from pathlib import Path

from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import final, last_decade, ratio
from opgd.replication.studies.findings import Findings
from opgd.run.statistics import Curve


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    bandit_error: dict[str, float],
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    judge, sentences = Findings(claims, seed), []
    for game, curves in storage.load(findings)["curves"].items():
        _judge_game(judge, game, curves, bandit_error[game])
        finds = "finds" if judge.holds(f"bandit_{game}") else "does not find"
        sentences.append(
            f"From loss values alone, OPGD {finds} the {game} game's equilibrium: its squared "
            f"error ends at {judge.value(f'bandit_{game}')}, which is "
            f"{judge.value(f'bandit_{game}_queries')} times that of derivative-free play, and at "
            f"{judge.value(f'bandit_{game}_theorem')} with a loss step that Theorem 4.22 allows."
        )
    return judge.write(verdicts, conclusion, *sentences)


def _judge_game(judge: Findings, game: str, curves: dict[str, Curve], target: float) -> None:
    bandit = final(curves["bandit"])
    first_order = f"First-order OPGD ends at {final(curves['first_order'])[0]:.2g}."
    claim = f"Bandit OPGD finds the {game} game's equilibrium"
    judge.below(f"bandit_{game}", f"{claim} (last error)", target, bandit, first_order)
    judge.below(
        f"bandit_{game}_features", f"{claim} with features too", target, final(curves["features"])
    )
    judge.below(
        f"bandit_{game}_theorem",
        f"{claim} with a loss step that Theorem 4.22 allows",
        target,
        final(curves["theorem"]),
        f"Its slope is {last_decade(curves['theorem'])[0]:.2f}. "
        "The theorem bounds the rate, not the constant.",
    )
    judge.note(
        f"bandit_{game}_rate",
        f"The slope of its error on the {game} game",
        last_decade(curves["bandit"]),
        "These steps are far larger than Theorem 4.22 allows, so its t^(-1/3) does not apply.",
    )
    budgets = [curves[name].iterations[-1] for name in ("bandit", "derivative_free")]
    judge.below(
        f"bandit_{game}_queries",
        f"On the {game} game it beats derivative-free play (ratio of the last errors)",
        1,
        ratio(bandit, final(curves["derivative_free"])),
        f"After {budgets[0]:,} and {budgets[1]:,} deployed actions.",
    )
