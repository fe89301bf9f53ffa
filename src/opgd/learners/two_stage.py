"""Fit an affine response, then solve the fitted game."""

from dataclasses import dataclass

import numpy as np

from opgd.arrays import Array, require_number
from opgd.errors import InputError
from opgd.learners.batch import BatchLearner, Run
from opgd.learners.fitted_game import is_affine, require_independent, solve

MOST_ASKED = 2**16  # actions in a round, and base samples that are kept
JACOBIAN_SAMPLES = 500
REJECTED = 5  # standard errors between the base sample and the fit


@dataclass(frozen=True, kw_only=True)
class TwoStage(BatchLearner):
    """The two-stage method of Miller, Perdomo and Zrnic (2021), for any number of agents.

    It fits z ≈ Aᵢu + bᵢ by least squares at exploration points u, draws a base sample z₀ at one
    action x₀, and solves the game with the losses mean ℓᵢ(x, z₀ + Aᵢ(x − x₀)). So that it has an
    answer at any budget, each round doubles both samples and solves again.

    Args:
        base_share: The share of the samples that are drawn at x₀, which is the game's `start` or
            else the middle of the explored range.
        batch: The samples in the first round. Give the whole budget to solve only once.

    >>> import opgd
    >>> opgd.simulate(opgd.games.linear(), opgd.TwoStage(), samples=20_000).final.round(1)
    array([[0.5, 1. ]])
    """

    base_share: float = 0.5
    batch: int = 250

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number(self.base_share, "TwoStage's base_share", above=0)
        if self.base_share >= 1:
            raise InputError(f"TwoStage's base_share must be below 1, not {self.base_share!r}")

    def start(self, run: Run) -> None:
        game = run.game
        require_independent(game)
        middle = game.project(np.mean(game.range, axis=0)) if game.start is None else game.start
        # The samples lie along the last axis, where NumPy is fastest.
        run.base_action, run.base = middle, np.empty((game.agents, game.data_size, 0))
        run.base_sum, run.base_count, run.is_affine = 0.0, 0, [True] * game.agents
        run.gram, run.moments = 0.0, 0.0

    def ask(self, run: Run) -> Array:
        count = int(min(max(self.batch, min(run.samples, MOST_ASKED)), run.remaining))
        run.explored = count - round(self.base_share * count)
        base = run.base_action[None].repeat(count - run.explored, axis=0)
        return np.concatenate([run.game.explore(run.rng, run.explored), base])

    def tell(self, run: Run, actions: Array, data: Array) -> None:
        game, split = run.game, int(run.rows.searchsorted(run.explored))
        terms = np.ones((game.size + 1, split))
        terms[1:] = actions[:split].T
        terms[1:] -= run.base_action[:, None]
        terms[1:] /= game.unit[:, None]
        run.gram = run.gram + terms @ terms.T
        run.moments = run.moments + terms @ data.reshape(len(data), -1)[:split]
        base = data[split:].transpose(1, 2, 0).copy()
        run.base_sum, run.base_count = run.base_sum + base.sum(-1), run.base_count + base.shape[-1]
        run.base = np.concatenate([run.base, base], axis=-1)[..., -MOST_ASKED:]
        run.is_affine = [
            was and is_affine(game, i, actions, data[:, i]) for i, was in enumerate(run.is_affine)
        ]
        if run.base_count and run.gram[0, 0] > game.size:
            self._solve(run)

    def _solve(self, run: Run) -> None:
        game, mean = run.game, run.base_sum / run.base_count
        inverse = np.linalg.pinv(run.gram, 1e-12, hermitian=True)
        fit = (inverse @ run.moments).reshape(-1, *mean.shape)
        slopes, spreads = fit[1:] / game.unit[:, None, None], run.base - mean[..., None]
        shifts = [None if run.is_affine[i] else spreads[i].T.copy() for i in range(game.agents)]

        def gradients(points: Array, count: int) -> Array:
            parts = []
            for i, own in enumerate(game.slices):
                means = mean[i] + (points - run.base_action) @ slopes[:, i]
                few = None if (each := shifts[i]) is None else each[:count]
                by_action, by_data = game.gradients(i, points, means, few)
                parts.append(by_action + by_data @ slopes[own, i].T)
            return np.hstack(parts)

        def field(points: Array) -> Array:
            """The first row is exact. The others only give the Jacobian, so fewer samples do."""
            rough = gradients(points, JACOBIAN_SAMPLES)
            if all(run.is_affine):
                return rough
            return rough + gradients(points[:1], MOST_ASKED) - rough[0]

        # Noise can leave a fitted loss without a minimum, so the explored range bounds the search.
        low, high = np.where(np.isinf([game.low, game.high]), game.range, [game.low, game.high])
        start = run.x if ((low < run.x) & (run.x < high)).all() else run.base_action
        run.x = solve(game, field, start, low, high, game.unit, precision=1e-4).x
        # An affine fit that is right also gives the mean of the base sample.
        variance = np.vecdot(spreads, spreads) / spreads.shape[-1]
        variance *= 1 / run.base_count + 4 * inverse[0, 0]
        allowed = REJECTED**2 * variance + 1e-12 * np.square(fit).sum(axis=0)
        is_rejected = bool((np.square(fit[0] - mean) > allowed).any() and run.base_count > 30)
        run.doubt = "the data reject an affine response: use AdaptiveOPGD" * is_rejected
