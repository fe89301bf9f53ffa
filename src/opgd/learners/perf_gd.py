"""Gradient play with a Jacobian from the differences between recent rounds."""

import math
from dataclasses import dataclass, replace

import numpy as np

from opgd.arrays import Array, Record, require_count
from opgd.compiler.primitives import lean
from opgd.estimators.vectors import add_multiple, dot
from opgd.fields import Scratch
from opgd.game import Game
from opgd.learners.contract import Learner, Method, action_ranges, gradient_play
from opgd.schedules import Schedule

DITHER = 0.05  # as a share of each coordinate's range
RIDGE = 1e-10  # as a share of the trace; it gives the least-norm fit that a pseudo-inverse does


@dataclass(frozen=True, kw_only=True)
class PerfGD(Learner):
    """Performative gradient descent of Izzo, Ying and Zou (2021), for any number of agents.

    Each round draws a batch at x, whose mean f̂ᵢ estimates the response there. The Jacobian is the
    least-squares fit of the differences in f̂ᵢ on those in x, between this round and each of the
    last H. The step is (3.4). As published it never explores, so it can stick at a bound.

    Args:
        step_size: The actions' step η. By default the steps scale themselves and their average is
            reported. Each round is then also moved at random by a twentieth of the range, so that
            it cannot stick.
        batch: The samples in each round.
        history: The number H of past rounds in the fit.
        warm_up: The first rounds, which take RSGM's steps. By default one for each coordinate, and
            eight more with self-scaling steps.

    >>> import numpy as np
    >>> import opgd
    >>> ends = opgd.simulate(opgd.games.linear(), opgd.PerfGD(), samples=50_000, seeds=9).final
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
        play, descend, pull_in = method.propose, method.update, game.pull_in

        @lean
        def dithered(state: Record, memory: Array, t: int) -> None:
            play(state, memory, t)
            for k in range(size):
                state.played[0, k] += DITHER * state.ranges[k] * state.draws[k]
            pull_in(state.played[0], 0.0)

        @lean
        def update(state: Record, memory: Array, t: int) -> None:
            for i in range(agents):
                for r in range(data_size):
                    state.mean[i * data_size + r] += state.data[0, i, r] / state.round_size
                    state.data_gradient_mean[i, r] += state.data_gradient[i, r] / state.round_size
            # Until a round ends, the last one's Jᵀ∇_zℓ stands in for its own.
            for k in range(size):
                state.gradient[k] += state.pull[k]
            state.redraw[0] = t % state.round_size == 0
            if state.redraw[0]:
                _end_round(state, t // state.round_size - 1)
                for i in range(agents):
                    for k in range(edges[i], edges[i + 1]):
                        pull = state.pulls[i, k] / state.unit[k]
                        state.gradient[k] += state.round_size * (pull - state.pull[k])
                        state.pull[k] = pull
            descend(state, memory, t)

        # A fit to barely enough rounds is wild, and self-scaling steps never forget a gradient.
        outputs, warm_up = agents * data_size, size + 8 * (self.step_size is None)
        fields = method.fields | {
            "round_size": self.batch,
            "warm_up": warm_up if self.warm_up is None else self.warm_up,
            "unit": action_ranges(game) + (action_ranges(game) == 0),
            "mean": np.zeros(outputs),
            "data_gradient_mean": np.zeros((agents, data_size)),
            "past_actions": np.zeros((self.history, size)),
            "past_means": np.zeros((self.history, outputs)),
            "pull": np.zeros(size),
            "pulls": Scratch(np.zeros((agents, size))),
            "move": Scratch(np.zeros(size)),
            "gram": Scratch(np.zeros((size, size))),
        }
        if self.step_size is None:
            method = replace(method, propose=dithered, draws=size)
        return replace(method, fields=fields, update=update)


@lean
def _end_round(state: Record, earlier: int) -> None:
    """Set `pulls[i]` to Jᵢᵀ∇_zℓᵢ, by unit of action, and remember this round.

    That is the fit of the differences in ⟨f̂ᵢ, ∇_zℓᵢ⟩, so the Jacobian itself is never formed.
    `earlier` rounds came before.
    """
    gram, pulls, move, x, mean = state.gram, state.pulls, state.move, state.played[0], state.mean
    history, (agents, data_size) = len(state.past_actions), state.data_gradient_mean.shape
    if earlier >= state.warm_up:
        for k in range(len(x)):
            for j in range(len(x)):
                gram[k, j] = 0.0
            for i in range(agents):
                pulls[i, k] = 0.0
        for s in range(min(earlier, history)):
            for k in range(len(x)):
                move[k] = (state.past_actions[s, k] - x[k]) / state.unit[k]
                add_multiple(gram[k], move[k], move[: k + 1])
            for i in range(agents):
                change = 0.0
                for r in range(data_size):
                    difference = state.past_means[s, i * data_size + r] - mean[i * data_size + r]
                    change += difference * state.data_gradient_mean[i, r]
                add_multiple(pulls[i], change, move)
        _solve_in_place(gram, pulls)
    for k in range(len(x)):
        state.past_actions[earlier % history, k] = x[k]
    for r in range(len(mean)):
        state.past_means[earlier % history, r], mean[r] = mean[r], 0.0
        state.data_gradient_mean[r // data_size, r % data_size] = 0.0


@lean
def _solve_in_place(gram: Array, sides: Array) -> None:
    """For each row of `sides`, by Cholesky's method on the lower triangle.

    `np.linalg` would take seconds to compile.
    """
    size, ridge = len(gram), 1e-300
    for k in range(size):
        ridge += RIDGE * gram[k, k]
    for k in range(size):
        for j in range(k + 1):
            rest = gram[k, j] - dot(gram[k, :j], gram[j])
            gram[k, j] = rest / gram[j, j] if j < k else math.sqrt(max(rest + ridge, ridge))
    for i in range(len(sides)):
        side = sides[i]
        for k in range(size):
            side[k] = (side[k] - dot(gram[k, :k], side)) / gram[k, k]
        for k in range(size - 1, -1, -1):
            side[k] /= gram[k, k]
            add_multiple(side, -side[k], gram[k, :k])
