"""OPGD with a linear model."""

from dataclasses import dataclass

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
class LinearOPGD(Learner):
    """Algorithm 1 of Zhu, Fang and Yang, for a response fᵢ(x) = Aᵢx with no intercept.

    Aᵢ ← Aᵢ − ν (Aᵢu − y) uᵀ, then xᵢ ← P(xᵢ − η (∇ᵢℓᵢ + Aᵢᵢᵀ ∇_zℓᵢ)).

    Args:
        step_size: η.
        model_step: ν. By default it is scaled to the exploration distribution.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), LinearOPGD(), steps=10_000, seeds=20)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule = DEFAULT_STEP
    model_step: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        shape = response_shape(game)
        model_step = self.model_step or stable_step(exploration_sample(game))
        return opgd_method(
            game, self.step_size, self.batch, regression(linear(shape), shape, model_step)
        )
