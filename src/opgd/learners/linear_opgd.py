"""OPGD with a linear model."""

from dataclasses import dataclass

import numpy as np

from opgd.estimators.linear import linear, stable_step
from opgd.estimators.regression import regression
from opgd.game import Game
from opgd.learners.contract import (
    Learner,
    Method,
    exploration_sample,
    opgd_method,
    response_shape,
)
from opgd.schedules import Schedule


@dataclass(frozen=True, kw_only=True)
class LinearOPGD(Learner):
    """Algorithm 1 of Zhu, Fang and Yang, for a response fᵢ(x) = Aᵢx with no intercept.

    Aᵢ ← Aᵢ − ν (Aᵢu − y) uᵀ, then xᵢ ← P(xᵢ − η (∇ᵢℓᵢ + Aᵢᵢᵀ ∇_zℓᵢ)).

    Args:
        step_size: The actions' step η. By default the steps scale themselves, and their average is
            reported.
        model_step: The model's step ν. By default it is scaled to each coordinate of the explored
            points.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.LinearOPGD(), steps=10_000, seeds=20)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule | None = None
    model_step: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        shape, spread, model_step = response_shape(game), None, self.model_step
        if model_step is None:
            points = exploration_sample(game)
            spread = np.where(points.any(axis=0), np.sqrt(np.mean(points**2, axis=0)), np.inf)
            model_step = stable_step(points / spread)
        estimator = regression(linear(shape, spread), shape, model_step)
        return opgd_method(game, self.step_size, self.batch, estimator)
