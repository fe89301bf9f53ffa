"""The study's findings and its conclusion."""

from pathlib import Path

from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import last_decade
from opgd.replication.studies.findings import Findings
from opgd.run.statistics import Curve

#: The slopes to test, over the exact run's last decade and over the long run's.
EXPECTED = {"cosine": (-0.75, -1.0), "tilted": (None, -0.5)}


def judge_study(
    findings: Path,
    claims: dict[str, float],
    seed: int,
    feature_gap: float,
    verdicts: Path,
    conclusion: Path,
) -> dict[str, str]:
    judge = Findings(claims, seed)
    for game, forms in storage.load(findings)["curves"].items():
        _judge_game(judge, game, forms["exact"], forms["fourier"], feature_gap)
    flat, sloped = (judge[f"{game}_late_slope"]["measured"] for game in EXPECTED)
    is_explained = judge.holds("tilted_late_slope") and flat < sloped - judge.tolerance
    return judge.write(
        verdicts,
        conclusion,
        f"The late slope is {flat:.2f} on the paper's cosine game, and {sloped:.2f} on the "
        "tilted one.",
        "So t^(-1/2) is only a bound on the paper's game, and is the rate where the ridge's bias "
        "counts." * is_explained,
    )


def _judge_game(judge: Findings, game: str, exact: Curve, fourier: Curve, allowed: float) -> None:
    last = int(exact.iterations[-1])
    shared = [t for t in exact.iterations if t >= last / 10 and t in fourier.iterations]
    gap = max(abs(fourier.at(t)[0] / exact.at(t)[0] - 1) for t in shared)
    window = f"from {last // 10:,} to {last:,} steps"
    judge.add(
        f"{game}_features",
        f"On the {game} game the Fourier form follows the exact one {window} (relative gap)",
        allowed,
        gap,
        gap <= allowed,
        "On the same draws, the gap between the mean curves is at most the stated value.",
    )
    early, late = fourier.slope(last / 10, last), last_decade(fourier)
    expected_early, expected_late = EXPECTED[game]
    if expected_early is not None:
        claim = f"On the {game} game the slope {window} is near {expected_early:g}"
        judge.slope_near(f"{game}_early_slope", claim, expected_early, early)
    evidence = (
        f"Over the last tenfold of {fourier.iterations[-1]:,} steps; {window} it is {early[0]:.2f}."
    )
    claim = f"On the {game} game the late slope is near {expected_late:g}"
    judge.slope_near(f"{game}_late_slope", claim, expected_late, late, evidence)
