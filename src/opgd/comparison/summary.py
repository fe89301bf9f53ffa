"""The table and the curves of some trials, with intervals that are paired by seed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgd.comparison.trial import Trial
from opgd.run.statistics import Curve, bootstrap, interval, resampled_mean
from opgd.tables import Row

ESTIMATES = ("mean", "lower", "upper", "difference", "difference_lower", "difference_upper")
#: The columns of the Markdown and LaTeX forms, of which those that are all empty are left out.
PRINTED = ("series", "setting", "game", *ESTIMATES, "status")
NUMBERS = ("seeds", "samples", *ESTIMATES)


def summary(trials: Sequence[Trial], resamples: int = 2000, seed: int = 0) -> list[Row]:
    """A row for each trial, with the metric's mean at the end and its 95% limits.

    `difference` is from the best final trial on the same game. Its limits are paired: both means
    are taken over the same resample of the seeds that they share.
    """
    rows = []
    for trial in trials:
        names = {name: getattr(trial, name) for name in ("series", "setting", "game", "stage")}
        row: Row = names | dict.fromkeys(NUMBERS)
        status = "diverged"
        if trial.values is not None:
            ends, status = (
                trial.values[:, -1],
                f"{trial.warnings} of the seeds in doubt" if trial.warnings else "ok",
            )
            row |= {"seeds": len(ends), "samples": int(trial.samples[-1])}
            row |= dict(zip(NUMBERS[2:5], _estimate(ends, resamples, seed), strict=True))
            if trial.stage == "final":
                rivals = (
                    each for each in trials if (each.game, each.stage) == (trial.game, "final")
                )
                least: Any = min(rivals, key=lambda each: each.last).values
                gaps = ends[: len(least)] - least[: len(ends), -1]
                row |= dict(zip(NUMBERS[5:], _estimate(gaps, resamples, seed), strict=True))
        rows.append(row | {"status": status, "note": trial.note})
    return rows


def _estimate(values: Any, resamples: int, seed: int) -> tuple[Any, ...]:
    if len(values) == 1:
        return float(values[0]), None, None
    mean, again = resampled_mean(values, resamples, seed)
    return mean, *map(float, interval(again))


def printed(rows: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """The rows and columns for a paper: without the runs that only tuned."""
    final = [row for row in rows if row["stage"] == "final"]
    return final, [name for name in PRINTED if any(row[name] not in ("", None) for row in final)]


def distinct(counts: Any) -> Any:
    """The place of the last of each run of equal counts, but for 0."""
    return np.flatnonzero((counts > 0) & (np.diff(counts, append=np.inf) > 0))


def curve(trial: Trial, along: str, resamples: int = 2000, seed: int = 0) -> Curve:
    """The metric's mean by "samples" or by "iteration", without repeated counts."""
    assert trial.values is not None
    counts = trial.samples if along == "samples" else trial.iterations
    kept = distinct(counts)
    return bootstrap(counts[kept], trial.values[:, kept], len(trial.values), resamples, seed)
