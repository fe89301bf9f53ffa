"""Gradient play with a Jacobian learnt from perturbations."""

from dataclasses import dataclass, replace

import numpy as np

from opgd.arrays import Array, Record, require_number
from opgd.compiler.primitives import lean
from opgd.estimators.linear import linear
from opgd.estimators.regression import Estimator, Shape, regression
from opgd.fields import Scratch
from opgd.game import Game
from opgd.learners.contract import (
    Learner,
    Method,
    action_ranges,
    gradient_play,
    response_shape,
)
from opgd.schedules import PowerLaw, Schedule
from opgd.tally import LOOK_EVERY

PERTURBED_SHARE = 0.1  # of each coordinate's range


@dataclass(frozen=True, kw_only=True)
class AGM(Learner):
    """The adaptive gradient method of Narang et al.

    The agents observe z at x and q at x + u, for one joint Gaussian u. They take step (3.4) with
    the current Âᵢ, and then set Âᵢ ← Âᵢ + ν (qᵢ − zᵢ − Âᵢu) uᵀ.

    Args:
        step_size: The actions' step η. By default the steps scale themselves, and their average is
            reported.
        perturbation: The standard deviation of each coordinate of u. As published, x + u is not
            projected, so the game must be defined a little beyond its action sets. By default it
            is a tenth of each coordinate's range, and u is cut short at the boundary.
        model_step: The model's step ν. By default it is scaled to the perturbation.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.AGM(), steps=10_000, seeds=8)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule | None = None
    perturbation: float | None = None
    model_step: Schedule | None = None
    batch: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.perturbation is not None:
            require_number(self.perturbation, "AGM's perturbation", above=0)

    def build(self, game: Game) -> Method:
        agents, size, data_size = shape = response_shape(game)
        deviation, estimator = self._design(game, shape)
        method = gradient_play(game, self.step_size, self.batch, estimator)
        learn, test, play, descend = estimator.learn, estimator.test, method.propose, method.update
        pull_in = None if self.perturbation else game.pull_in

        @lean
        def propose(state: Record, memory: Array, t: int) -> None:
            play(state, memory, t)
            for k in range(size):
                state.played[1, k] = state.played[0, k] + state.deviation[k] * state.draws[k]
            if pull_in is not None:
                pull_in(state.played[1], 0.0)

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            descend(state, memory, t)
            for i in range(agents):
                u, change = state.explored[i], state.explored_data[i]
                for k in range(size):
                    if pull_in is None:
                        u[k] = state.deviation[k] * state.draws[k]
                    else:
                        u[k] = state.played[1, k] - state.played[0, k]
                for r in range(data_size):
                    change[r] = state.data[1, i, r] - state.data[0, i, r]
                if t % LOOK_EVERY == 0:
                    test(state.model, memory, i, u, change, change, t)
            learn(state.model, memory, state.explored, state.explored_data, t)

        fields = method.fields | {"deviation": Scratch(deviation)}
        return replace(method, fields=fields, update=update, propose=propose, plays=2, draws=size)

    def _design(self, game: Game, shape: Shape) -> tuple[Array, Estimator]:
        """The deviation of each coordinate of u, and the regression that suits it."""
        spread, offset = None, 2 * (game.size + 2)
        if self.perturbation:
            deviation = np.full(game.size, float(self.perturbation))
            model_step = self.model_step or PowerLaw(2 / self.perturbation**2, offset)
        else:
            deviation = PERTURBED_SHARE * action_ranges(game)
            # At a boundary the projection halves u's variance, and with it the rate of learning.
            model_step = self.model_step or PowerLaw(3, 1.5 * offset)
            spread = None if self.model_step else np.where(deviation > 0, deviation, np.inf)
        return deviation, regression(linear(shape, spread), shape, model_step)
