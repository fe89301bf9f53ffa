"""Gradient play that knows the response."""

from dataclasses import dataclass

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import DEFAULT_STEP, Learner, Method, descent
from opgd.schedules import PowerLaw


@dataclass(frozen=True, kw_only=True)
class SGM(Learner):
    """The stochastic gradient method of Narang et al.: step (3.4) with the true Jacobian.

    It is the oracle that the learners are held against.

    Args:
        step_size: η.
    """

    step_size: PowerLaw = DEFAULT_STEP

    def build(self, game: Game) -> Method:
        if game.response is None:
            raise InputError("SGM differentiates the mean response: give Game(response=...)")
        agents, edges, data_size, descend = game.agents, game.edges, game.data_size, descent(game)

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            for i in range(agents):
                for k in range(edges[i], edges[i + 1]):
                    for r in range(data_size):
                        state.gradient[k] += state.jacobian[k, r] * state.data_gradient[i, r]
            descend(state, memory, t)

        fields = {"step_size": self.step_size.packed()}
        return Method(fields, update, feedback="gradients and jacobian")
