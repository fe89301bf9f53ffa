"""OPGD with an affine model."""

from dataclasses import dataclass

import numpy as np

from opgd.estimators.linear import linear, stable_step
from opgd.estimators.regression import regression
from opgd.estimators.standardised import spread_of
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
class AffineOPGD(Learner):
    """Algorithm 1 for a response fᵢ(x) = Aᵢx + bᵢ, which is what most markets have.

    It regresses on ((u − mean) / deviation, 1), with the mean and deviation of a fixed sample of
    the exploration distribution, so that ν does not depend on the actions' units.

    Args:
        step_size: The actions' step η. By default the steps scale themselves, and their average is
            reported.
        model_step: The model's step ν. By default it is scaled to those features.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.AffineOPGD(), steps=10_000, seeds=8)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule | None = None
    model_step: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        shape, points = response_shape(game), exploration_sample(game)
        centre, spread = points.mean(axis=0), spread_of(points)
        features = np.column_stack([(points - centre) / spread, np.ones(len(points))])
        model_step = self.model_step or stable_step(features)
        estimator = regression(linear(shape, spread, centre), shape, model_step)
        return opgd_method(game, self.step_size, self.batch, estimator)
