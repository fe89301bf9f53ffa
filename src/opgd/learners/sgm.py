"""Gradient play that knows the response."""

from dataclasses import dataclass, replace

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import Learner, Method, gradient_play
from opgd.schedules import Schedule


@dataclass(frozen=True, kw_only=True)
class SGM(Learner):
    """The stochastic gradient method of Narang et al., which is told the true response.

    xᵢ ← P(xᵢ − η (∇ᵢℓᵢ + (∂fᵢ/∂xᵢ)ᵀ ∇_zℓᵢ)), which is step (3.4). It has nothing to learn, so it
    shows how well any gradient learner could do.

    Args:
        step_size: The actions' step η. By default the steps scale themselves, and their average is
            reported.
        batch: The samples whose gradients one update averages.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.linear(), opgd.SGM(), steps=10_000, seeds=8)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule | None = None
    batch: int = 1

    def build(self, game: Game) -> Method:
        if game.response is None:
            raise InputError("SGM differentiates the mean response: give Game(response=...)")
        agents, edges, data_size = game.agents, game.edges, game.data_size
        method = gradient_play(game, self.step_size, self.batch)
        descend = method.update

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            for i in range(agents):
                for k in range(edges[i], edges[i + 1]):
                    for r in range(data_size):
                        state.gradient[k] += state.jacobian[k, r] * state.data_gradient[i, r]
            descend(state, memory, t)

        return replace(method, update=update, feedback="gradients and jacobian")
