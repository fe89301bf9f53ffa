"""Retraining on the data that the last action brought about."""

from dataclasses import dataclass

import numpy as np

from opgd.arrays import Array
from opgd.learners.batch import BatchLearner, Run
from opgd.learners.fitted_game import is_affine, solve


@dataclass(frozen=True, kw_only=True)
class RRM(BatchLearner):
    """Repeated risk minimisation of Perdomo et al. (2020), for any number of agents.

    It draws a batch at x, and moves to the equilibrium of the game in which that data is fixed:
    xᵢ ← argmin over y of the batch's mean of ℓᵢ((y, x₋ᵢ), zᵢ), for all i at once; equation (2.4).
    It finds the performatively stable point, if the data respond weakly enough.

    Args:
        batch: The samples in each round.

    >>> import opgd
    >>> loss = lambda i, x, z: (x[0] - z) ** 2
    >>> game = opgd.Game([opgd.Box(0, 5)], response=lambda i, x: 1 + x[0] / 2, loss=loss)
    >>> opgd.simulate(game, opgd.RRM(batch=1), steps=30, compile=False).final.round(3)
    array([[2.]])
    """

    goal = "stable_point"
    batch: int = 1000

    def start(self, run: Run) -> None:
        run.moves = []

    def ask(self, run: Run) -> Array:
        return np.tile(run.x, (self.batch, 1))

    def tell(self, run: Run, actions: Array, data: Array) -> None:
        game, means = run.game, data.mean(axis=0)
        spreads = [
            None if is_affine(game, i, actions, data[:, i]) else data[:, i] - means[i]
            for i in range(game.agents)
        ]

        def field(points: Array) -> Array:
            own = (game.gradients(i, points, means[i], each)[0] for i, each in enumerate(spreads))
            return np.hstack(list(own))

        x = solve(game, field, run.x, game.low, game.high, game.unit).x
        run.moves = [*run.moves[-5:], float(np.abs((x - run.x) / game.unit).max())]
        run.x = x
        is_restless = len(run.moves) > 5 and min(run.moves[-3:]) > max(
            0.15, 0.9 * min(run.moves[:3])
        )
        run.doubt = (
            "the actions still jump about, as they do when the data respond strongly" * is_restless
        )
