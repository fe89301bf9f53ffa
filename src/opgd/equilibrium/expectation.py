"""One agent's expected loss Lᵢ(x) = E ℓᵢ(x, z), z ~ Dᵢ(x), as a deterministic function."""

import math
from collections.abc import Callable

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.batched import Batched
from opgd.equilibrium.degree import degree_in_data
from opgd.equilibrium.quadrature import normal_rule
from opgd.errors import InputError

DRAWS = 65_536
ROUGH_POINTS = 512  # enough to find the valleys, in which all the points are then used
#: The share of a loss by which an average may jump as x moves. It sets the steps of differences.
JUMPS = {"sample": 1e-4, "quadrature": 1e-6}

Data = tuple[Array, Array | None]  # points and their weights, or one point and None


class Expectation:
    """Agent i's loss, averaged over the weighted points that `data(x)` gives.

    Attributes:
        rough: The same on fewer points, or itself.
        inexact: None if the average is exact to rounding, and else a key of `JUMPS`.
    """

    def __init__(
        self, batched: Batched, i: int, data: Callable[[Array], Data], inexact: str | None = None
    ) -> None:
        self.batched, self.game, self.i = batched, batched.game, i
        self.data, self.inexact, self.rough = data, inexact, self

    def __call__(self, x: Array, data: Data | None = None) -> float:
        """E ℓᵢ(x, z) over `data`, by default the data that x itself brings about."""
        points, weights = data or self.data(x)
        if weights is None:
            return self.game.loss_at(self.i, x, points)
        losses = self.batched.losses(self.i, x, points)
        # Summing differences keeps a large constant from adding rounding error.
        return float(losses[0] + (weights * (losses - losses[0])).sum())

    def error(self, x: Array, y: Array | None = None, frozen: bool = False) -> float:
        """The standard error of Lᵢ(x), or of Lᵢ(x) − Lᵢ(y), whose errors largely cancel.

        For a quadrature it is the distance from the rougher rule.
        """
        if self.inexact is None:
            return 0.0
        signed = [(1, x, x)] + ([] if y is None else [(-1, y, x if frozen else y)])
        if self.inexact == "quadrature":
            terms = (
                sign * (self(at, self.data(of)) - self.rough(at, self.rough.data(of)))
                for sign, at, of in signed
            )
            return abs(sum(terms))
        residuals = sum(sign * self._residuals(at, self.data(of)[0]) for sign, at, of in signed)
        return float(np.std(residuals) / math.sqrt(np.size(residuals)))

    def _residuals(self, x: Array, points: Array) -> Array:
        """The part of each loss that the known mean of the data does not account for."""
        losses, centred = self.batched.losses(self.i, x, points), points - points.mean(axis=0)
        return losses - centred @ np.linalg.lstsq(centred, losses - losses.mean(), rcond=1e-7)[0]


def expectation(batched: Batched, i: int, probes: Array, draws: int) -> Expectation:
    """By the cheapest rule that the loss's shape at the joint actions `probes` allows."""
    game = batched.game
    noise = game.noise[i, : game.data_sizes[i]]
    at_mean = Expectation(batched, i, lambda x: (game.mean(i, x), None))
    if game.table is not None and not game.states_response:
        return _over_table(batched, i)
    if game.sample is None and game.transition is None and not noise.any():
        return at_mean
    if (degree := degree_in_data(batched, i, probes)) == 1:
        return at_mean
    if game.transition is not None:
        raise InputError(
            f"agent {i}'s loss is not affine in z, so its expectation needs more of the Markov "
            "chain's stationary law than the mean: describe that law with sample= or noise="
        )
    if game.table is not None:
        return _over_table(batched, i)
    if game.sample is None:
        return _over_noise(batched, i, noise, degree == 2, probes)
    if not game.draws_only_from_rng(probes):
        source = "sample(i, x, rng)" if game.simulator is None else "the simulator"
        raise InputError(
            f"to average a loss that is not affine in z, {source} must take all its "
            "randomness from rng"
        )
    fine = _over_draws(batched, i, draws)
    fine.rough = _over_draws(batched, i, ROUGH_POINTS) if draws > 2 * ROUGH_POINTS else fine
    return fine


def _over_table(batched: Batched, i: int) -> Expectation:
    def over(rows: Array) -> Expectation:
        rows.flags.writeable, weights = False, np.full(len(rows), 1 / len(rows))
        return Expectation(batched, i, lambda x: (batched.reactions(i, x, rows), weights))

    assert batched.game.table is not None
    fine = over(rows := batched.game.table.rows)
    if len(rows) > 2 * ROUGH_POINTS:
        fine.rough = over(rows[np.random.default_rng(0).choice(len(rows), ROUGH_POINTS, False)])
    return fine


def _over_noise(
    batched: Batched, i: int, noise: Array, quadratic: bool, probes: Array
) -> Expectation:
    noisy = np.flatnonzero(noise)

    def over(fine: bool, inexact: str | None) -> Expectation:
        points, weights = normal_rule(len(noisy), quadratic, fine)
        offsets = points @ np.diag(noise)[noisy]
        return Expectation(
            batched, i, lambda x: (batched.game.mean(i, x) + offsets, weights), inexact
        )

    rough = over(False, None)
    if quadratic:
        return rough
    fine = over(True, "quadrature")
    # A smooth loss needs no more points, and the two rules then agree.
    if all(math.isclose(rough(x), fine(x), rel_tol=1e-10) for x in probes):
        return rough
    fine.rough, rough.inexact = rough, "quadrature"
    return fine


def _over_draws(batched: Batched, i: int, count: int) -> Expectation:
    def data(x: Array) -> Data:
        """The weights give the draws the known mean, which removes most of their chance."""
        points = batched.draws(i, x, count)
        if not np.isfinite(points).all():
            return points, np.full(count, 1 / count)
        mean, spread = points.mean(axis=0), points.std(axis=0)
        spread[spread <= 1e-13 * np.abs(mean)] = np.inf  # a constant, up to rounding
        scaled, gap = (points - mean) / spread, (batched.game.mean(i, x) - mean) / spread
        return points, 1 / count + scaled @ np.linalg.lstsq(scaled.T @ scaled, gap, rcond=1e-10)[0]

    return Expectation(batched, i, data, "sample")
