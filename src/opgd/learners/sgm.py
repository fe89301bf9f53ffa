"""Gradient play that knows the response."""

from dataclasses import dataclass

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import DEFAULT_STEP, Learner, Method, descent, descent_fields
from opgd.schedules import Schedule


@dataclass(frozen=True, kw_only=True)
class SGM(Learner):
    """The stochastic gradient method of Narang et al.: step (3.4) with the true Jacobian.

    It is the oracle that the learners are held against.

    Args:
        step_size: η.
        batch: The samples whose gradients one update averages.
    """

    step_size: Schedule = DEFAULT_STEP
    batch: int = 1

    def build(self, game: Game) -> Method:
        if game.response is None:
            raise InputError("SGM differentiates the mean response: give Game(response=...)")
        agents, edges, data_size = game.agents, game.edges, game.data_size
        descend = descent(game, batch=self.batch)

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            for i in range(agents):
                for k in range(edges[i], edges[i + 1]):
                    for r in range(data_size):
                        state.gradient[k] += state.jacobian[k, r] * state.data_gradient[i, r]
            descend(state, memory, t)

        fields = descent_fields(game, self.step_size, self.batch)
        return Method(fields, update, feedback="gradients and jacobian", batch=self.batch)
