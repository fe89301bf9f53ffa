"""The procedure behind Figure 3, on any fitted demand, and the test of where it ends."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.errors import ConvergenceWarning
from opgd.game import Game
from opgd.replication.paper.outcomes import gain_at, outcome_at
from opgd.replication.paper.published import LEARNERS
from opgd.replication.rideshare.demand import Demand, PriceWindow
from opgd.replication.settings.building import arguments_of, build, call_checked
from opgd.replication.studies.gains import Check
from opgd.run.result import Result
from opgd.run.simulation import simulate


def check(window: PriceWindow, game: Game, points: Array) -> Check:
    outcome = outcome_at(window, game, points)
    gains = np.array([gain_at(game, x) for x in points])
    return Check(outcome.price, outcome.revenue, gains)


@dataclass(frozen=True)
class Procedure:
    """`figure3` has the settings of that figure's runs, and `seed` is the master seed."""

    figure3: Mapping[str, Mapping[str, Any]]
    seed: int

    def game(self, demand: Demand, learner: str) -> Game:
        return call_checked(demand.game, arguments_of(self.figure3[f"figure3/{learner}"]["game"]))

    def seeds(self, learner: str) -> int:
        return self.figure3[f"figure3/{learner}"]["seeds"]

    def rerun(self, game: Game, learner: str, seeds: range | None = None) -> Result:
        """A learner of Figure 3, by default with its very draws. Keeps each start and end."""
        run = self.figure3[f"figure3/{learner}"]
        options = {"seed": self.seed, "name": run["stream"], "record": [0], "workers": 1}
        # The studies test each end by its gain, so a learner's own doubts are only logged.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chosen, method = seeds or run["seeds"], build(run["learner"])
            result = simulate(game, method, run["steps"], chosen, progress=False, **options)
        for doubt in result.warnings.values():
            print(doubt)
        return result

    def reported(self, demand: Demand, repeat: int = 0) -> dict[str, tuple[Game, Array]]:
        """Each learner's game, and its mean end as one row. Each `repeat` has seeds of its own."""
        ends = {}
        for learner in LEARNERS:
            game, count = self.game(demand, learner), self.seeds(learner)
            result = self.rerun(game, learner, range(repeat * count, (repeat + 1) * count))
            ends[learner] = game, result.final.mean(axis=0, keepdims=True)
        return ends


def at_floor(window: PriceWindow, prices: Array) -> bool:
    """Whether all the prices round to the lowest of the grid."""
    return bool((prices < window.prices[:2].mean()).all())
