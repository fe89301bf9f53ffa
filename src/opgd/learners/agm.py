"""Gradient play with a Jacobian learnt from perturbations."""

from dataclasses import dataclass

from opgd.arrays import Array, Record, require_number
from opgd.compiler.primitives import lean
from opgd.estimators.linear import linear
from opgd.estimators.regression import regression
from opgd.game import Game
from opgd.learners.contract import (
    DEFAULT_STEP,
    RESPONSE_MODEL,
    Learner,
    Method,
    descent,
    descent_fields,
    response_shape,
)
from opgd.schedules import PowerLaw, Schedule


@dataclass(frozen=True, kw_only=True)
class AGM(Learner):
    """The adaptive gradient method of Narang et al.

    The agents observe z at x and q at x + u, for one joint Gaussian u. They take step (3.4) with
    the current Âᵢ, and then set Âᵢ ← Âᵢ + ν (qᵢ − zᵢ − Âᵢu) uᵀ. As published, x + u is not
    projected, so the game must be defined a little beyond its action sets.

    Args:
        step_size: η.
        perturbation: The standard deviation of each coordinate of u.
        model_step: ν. By default it is scaled to the perturbation.
        batch: The samples whose gradients one update averages.
    """

    step_size: Schedule = DEFAULT_STEP
    perturbation: float = 0.3
    model_step: Schedule | None = None
    batch: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number(self.perturbation, "AGM's perturbation", above=0)

    def build(self, game: Game) -> Method:
        agents, size, data_size = shape = response_shape(game)
        model_step = self.model_step or PowerLaw(2 / self.perturbation**2, 2 * (size + 2))
        estimator = regression(linear(shape), shape, model_step)
        learn, descend = estimator.learn, descent(game, estimator, self.batch)

        @lean
        def propose(state: Record, memory: Array, t: int) -> None:
            for k in range(size):
                state.played[0, k] = state.x[k]
                state.played[1, k] = state.x[k] + state.perturbation * state.draws[k]

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            descend(state, memory, t)
            for i in range(agents):
                for k in range(size):
                    state.explored[i, k] = state.perturbation * state.draws[k]
                for r in range(data_size):
                    state.explored_data[i, r] = state.data[1, i, r] - state.data[0, i, r]
            learn(state.model, memory, state.explored, state.explored_data, t)

        fields = descent_fields(game, self.step_size, self.batch) | {
            "perturbation": float(self.perturbation),
            "model": estimator.fields,
        }
        return Method(
            fields, update, propose, plays=2, draws=size, models=(RESPONSE_MODEL,), batch=self.batch
        )
