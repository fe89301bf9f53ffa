"""One setting's runs, and the choice among settings when tuning."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.comparison import metrics
from opgd.errors import ConvergenceWarning, InputError
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.run.simulation import simulate

TUNING_STREAM = "/tuning"  # ends the name of the stream on which settings are chosen


@dataclass(frozen=True)
class Trial:
    """Attributes:
    series, setting, game: The learner's label, and its point of the grid in words.
    stage: "tuning" for the runs that only choose a setting, and otherwise "final".
    values: The metric by seed and recorded count; None if a seed diverged.
    iterations, samples: Those counts.
    warnings: The number of seeds that warn.
    note: Why it diverged, or the first warning.
    """

    series: str
    setting: str = ""
    game: str = ""
    stage: str = "final"
    values: Array | None = field(default=None, repr=False)
    iterations: Any = field(default=None, repr=False)
    samples: Any = field(default=None, repr=False)
    warnings: int = 0
    note: str = ""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.series, self.setting, self.game)))

    @property
    def last(self) -> float:
        """The mean of the metric at the end; infinite if it diverged."""
        return np.inf if self.values is None else float(self.values[:, -1].mean())


def measured(
    game: Game, learner: Learner, metric: str, equilibria: Array | None, **options: Any
) -> dict[str, Any]:
    """The fields of a `Trial` from `values` on. `options` are those of `simulate`."""
    length = options.get("samples") or options["steps"]
    options.setdefault("record", metrics.recorded(length, metric))
    target = equilibria[0] if metric == "regret" and equilibria is not None else None
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            result = simulate(game, learner, regret_from=target, **options)
        with np.errstate(over="raise"):
            values = metrics.score(game, result, metric, equilibria)
    except ArithmeticError as error:  # a DivergenceError, or an overflow in the game
        return {"note": str(error)}
    counts = {"iterations": result.iterations, "samples": result.samples}
    doubts = list(result.warnings.values())
    return counts | {"values": values, "warnings": len(doubts), "note": next(iter(doubts), "")}


def tuning_seeds(budget: int, points: int, series: str) -> int:
    """The seeds for each point, when every learner may make `budget` runs in all."""
    if points > budget:
        raise InputError(f"tune allows {budget} runs, but {series} has {points} settings to try")
    return budget // points


def best(trials: Sequence[Trial]) -> int:
    """The index of the setting that ends lowest. The first wins a tie."""
    return int(np.argmin([trial.last for trial in trials]))
