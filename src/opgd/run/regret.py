"""The regret of everything that a run deploys, exploration included.

It is the sum, over the agents and their samples, of Lᵢ(u) − Lᵢ(xᵢ*, u₋ᵢ): what agent i lost at the
deployed action u by not playing its part of the equilibrium. For one agent that is the performative
regret. Each term is estimated without bias, by two further draws on common random numbers.
"""

import copy
from collections.abc import Callable

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game import Game
from opgd.game.rows import Rows
from opgd.run.streams import generator


class Regret:
    def __init__(self, game: Game, equilibrium: Array, compiles: bool) -> None:
        if game.transition is not None:
            raise InputError("regret is defined for independent samples, not for a Markov chain")
        self.game, self.equilibrium = game, equilibrium
        self.rows = Rows(game, None if compiles else "the run is in Python")

    def new(self, seed: int, name: str, index: int) -> Callable[..., float]:
        """One run's `count(played, explored)`, which returns the total so far.

        All the agents sample the `played` actions. `explored[:, i]` are agent i's alone.
        """
        rng, total = generator(seed, f"{name}/regret", index), 0.0

        def count(played: Array, explored: Array | None = None) -> float:
            nonlocal total
            for i, own in enumerate(self.game.slices):
                deployed = played.reshape(-1, self.game.size)
                if explored is not None and explored.size:
                    deployed = np.vstack([deployed, explored[:, i]])
                instead = deployed.copy()
                instead[:, own] = self.equilibrium[own]
                total += self._loss(i, deployed, copy.deepcopy(rng)) - self._loss(i, instead, rng)
            return total

        return count

    def _loss(self, i: int, actions: Array, rng: np.random.Generator) -> float:
        if not len(actions):
            return 0.0
        data = self.rows.answers(actions, rng)[:, i]
        return float(self.rows.losses(i, actions, data, np.zeros((1, data.shape[1]))).sum())
