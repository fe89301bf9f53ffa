"""OPGD with an affine model."""

from dataclasses import dataclass

import numpy as np

from opgd.estimators.linear import linear, stable_step
from opgd.estimators.regression import regression
from opgd.game import Game
from opgd.learners.contract import (
    DEFAULT_STEP,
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
        step_size: η.
        model_step: ν. By default it is scaled to those features.
        batch: The samples whose gradients one update averages.
    """

    step_size: Schedule = DEFAULT_STEP
    model_step: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        shape, points = response_shape(game), exploration_sample(game)
        centre = points.mean(axis=0)
        spread = np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1.0)
        features = np.column_stack([(points - centre) / spread, np.ones(len(points))])
        model_step = self.model_step or stable_step(features)
        estimator = regression(linear(shape, (centre, spread)), shape, model_step)
        return opgd_method(game, self.step_size, self.batch, estimator)
