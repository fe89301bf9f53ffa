"""Gradient play with a Jacobian from the differences between recent rounds."""

import math
from dataclasses import dataclass, replace

import numpy as np

from opgd.arrays import Array, Record, require_count
from opgd.compiler.primitives import lean, vectorised
from opgd.fields import Scratch
from opgd.game import Game
from opgd.learners.contract import Learner, Method, action_ranges, gradient_play
from opgd.schedules import Schedule

RIDGE = 1e-10  # as a share of the trace; it gives the least-norm fit that a pseudo-inverse does


@dataclass(frozen=True, kw_only=True)
class PerfGD(Learner):
    """Performative gradient descent of Izzo, Ying and Zou (2021), for any number of agents.

    Each round draws a batch at x, whose mean f̂ᵢ estimates the response there. The Jacobian is the
    least-squares fit of the differences in f̂ᵢ on those in x, between this round and each of the
    last H. The step is (3.4). It never explores, so it learns only along its own path.

    Args:
        step_size: η. By default the steps scale themselves, and their average is reported.
        batch: The samples in each round.
        history: H.
        warm_up: The first rounds, which take RSGM's steps. By default one for each coordinate.

    >>> import opgd
    >>> ends = opgd.simulate(opgd.games.linear(), PerfGD(), samples=50_000, seeds=9).final
    >>> np.median(ends, axis=0).round(1)
    array([0.5, 1. ])
    """

    step_size: Schedule | None = None
    batch: int = 100
    history: int = 200
    warm_up: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(self.history, "PerfGD's history", most=100_000)
        require_count(self.warm_up or 0, "PerfGD's warm_up", least=0)

    def build(self, game: Game) -> Method:
        agents, edges, size, data_size = game.agents, game.edges, game.size, game.data_size
        method = gradient_play(game, self.step_size, self.batch)
        descend = method.update

        @lean
        def add_response(state: Record, data_gradient: Array, sign: float) -> None:
            for i in range(agents):
                for k in range(edges[i], edges[i + 1]):
                    for r in range(data_size):
                        slope = state.slopes[k, i * data_size + r] / state.unit[k]
                        state.gradient[k] += sign * slope * data_gradient[i, r]

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            for i in range(agents):
                for r in range(data_size):
                    state.mean[i * data_size + r] += state.data[0, i, r] / state.round_size
                    state.data_gradient_sum[i, r] += state.data_gradient[i, r]
            add_response(state, state.data_gradient, 1.0)
            if t % state.round_size == 0:
                # The batch's gradients so far used the last round's Jacobian.
                add_response(state, state.data_gradient_sum, -1.0)
                _end_round(state, t // state.round_size - 1)
                add_response(state, state.data_gradient_sum, 1.0)
                for i in range(agents):
                    for r in range(data_size):
                        state.data_gradient_sum[i, r] = 0.0
            descend(state, memory, t)

        outputs = agents * data_size
        fields = method.fields | {
            "round_size": self.batch,
            "warm_up": size if self.warm_up is None else self.warm_up,
            "unit": action_ranges(game) + (action_ranges(game) == 0),
            "mean": np.zeros(outputs),
            "data_gradient_sum": np.zeros((agents, data_size)),
            "past_actions": np.zeros((self.history, size)),
            "past_means": np.zeros((self.history, outputs)),
            "slopes": np.zeros((size, outputs)),
            "gram": Scratch(np.zeros((size, size))),
        }
        return replace(method, fields=fields, update=update)


@vectorised
def _end_round(state: Record, earlier: int) -> None:
    """Fit the slopes, by unit of action, and remember this round. `earlier` rounds came before."""
    gram, slopes, x, mean = state.gram, state.slopes, state.played[0], state.mean
    history = len(state.past_actions)
    if earlier >= state.warm_up:
        for k in range(len(x)):
            for j in range(len(x)):
                gram[k, j] = 0.0
            for r in range(len(mean)):
                slopes[k, r] = 0.0
        for s in range(min(earlier, history)):
            for k in range(len(x)):
                move = (state.past_actions[s, k] - x[k]) / state.unit[k]
                for j in range(k + 1):
                    gram[k, j] += move * (state.past_actions[s, j] - x[j]) / state.unit[j]
                for r in range(len(mean)):
                    slopes[k, r] += move * (state.past_means[s, r] - mean[r])
        _solve_in_place(gram, slopes)
    for k in range(len(x)):
        state.past_actions[earlier % history, k] = x[k]
    for r in range(len(mean)):
        state.past_means[earlier % history, r], mean[r] = mean[r], 0.0


@vectorised
def _solve_in_place(gram: Array, sides: Array) -> None:
    """By Cholesky's method on the lower triangle, since `np.linalg` takes seconds to compile."""
    size, ridge = len(gram), 1e-300
    for k in range(size):
        ridge += RIDGE * gram[k, k]
    for k in range(size):
        for j in range(k + 1):
            rest = gram[k, j]
            for m in range(j):
                rest -= gram[k, m] * gram[j, m]
            gram[k, j] = rest / gram[j, j] if j < k else math.sqrt(max(rest + ridge, ridge))
        for j in range(k):
            for r in range(sides.shape[1]):
                sides[k, r] -= gram[k, j] * sides[j, r]
        for r in range(sides.shape[1]):
            sides[k, r] /= gram[k, k]
    for k in range(size - 1, -1, -1):
        for j in range(k + 1, size):
            for r in range(sides.shape[1]):
                sides[k, r] -= gram[j, k] * sides[j, r]
        for r in range(sides.shape[1]):
            sides[k, r] /= gram[k, k]
