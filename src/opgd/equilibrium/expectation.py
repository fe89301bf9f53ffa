"""One agent's expected loss Lᵢ(x) = E ℓᵢ(x, z), z ~ Dᵢ(x), as a deterministic function."""

import math

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.quadrature import normal_rule
from opgd.errors import InputError
from opgd.game import Game

DRAWS = 1024
# Offsets from the mean at which the loss's shape is tested. They are uneven so that no symmetry
# hides a bend, and reach far so that a kink shows even if only untested actions come near it.
LADDER = np.array([-1300, -37, -2.9, -0.6, 0, 1.1, 4.3, 47, 1700])
ROUNDING = 1e-13

Data = tuple[Array, Array | None]  # points and their weights, or one point and None


class Expectation:
    """Averages agent i's loss by the cheapest rule that its shape at the `probes` allows."""

    def __init__(self, game: Game, i: int, probes: Array, draws: int) -> None:
        self.game, self.i, self.draws = game, i, draws
        self.noise = game.noise[i, : game.data_sizes[i]]
        self.offsets: Data | None = None
        self.sampled = False
        noiseless = game.sample is None and game.transition is None and not self.noise.any()
        if noiseless or (degree := self._degree(probes)) == 1:
            return
        if game.transition is not None:
            raise InputError(
                f"agent {i}'s loss is not affine in z, so its expectation needs more of the Markov "
                "chain's stationary law than the mean: describe that law with sample= or noise="
            )
        if game.sample is not None:
            if not game.draws_only_from_rng():
                raise InputError(
                    "to average a loss that is not affine in z, sample(i, x, rng) must take all "
                    "its randomness from rng"
                )
            self.sampled = True
            return
        noisy = np.flatnonzero(self.noise)
        points, weights = normal_rule(len(noisy), quadratic=degree == 2)
        self.offsets = points @ np.diag(self.noise)[noisy], weights

    def __call__(self, x: Array, data: Data | None = None) -> float:
        """E ℓᵢ(x, z) over `data`, by default the data that x itself brings about."""
        points, weights = data or self.data(x)
        loss_at, i = self.game.loss_at, self.i
        if weights is None:
            value = loss_at(i, x, points)
        else:
            losses = np.array([loss_at(i, x, z) for z in points])
            # Summing differences keeps a large constant from adding rounding error.
            value = float(losses[0] + weights @ (losses - losses[0]))
        if not math.isfinite(value):
            raise InputError(
                f"agent {i}'s expected loss is {value} at x = {x}. It must be finite on the whole "
                "of the action sets, boundaries included"
            )
        return value

    def data(self, x: Array) -> Data:
        """Weighted points that stand in for Dᵢ(x)."""
        mean = self.game.mean(self.i, x)
        if self.sampled:
            points = self._draw(x, self.draws)
            return points + (mean - points.mean(axis=0)), np.full(self.draws, 1 / self.draws)
        if self.offsets is None:
            return mean, None
        return mean + self.offsets[0], self.offsets[1]

    def _draw(self, x: Array, count: int) -> Array:
        """Draws from the same random numbers at every x, which keeps the average smooth in x."""
        sample, rng = self.game.sample, np.random.default_rng(0)
        assert sample is not None
        points = np.empty((count, len(self.noise)))
        for k in range(count):
            points[k] = sample(self.i, x, rng, *self.game.extra)
        return points

    def _degree(self, probes: Array) -> float:
        """1 if the loss is affine in z along a random line at each probe, 2 if quadratic."""
        means = np.array([self.game.mean(self.i, x) for x in probes])
        reach = self.noise + np.abs(means).max(axis=0)
        if self.game.sample is not None:
            reach += self._draw(probes[0], 8).std(axis=0)
        reach[reach == 0] = 1.0
        rng = np.random.default_rng(0)
        directions = reach * rng.uniform(0.5, 1, means.shape) * rng.choice([-1, 1], means.shape)
        lines = means[:, None] + LADDER[:, None] * directions[:, None]
        try:
            with np.errstate(all="raise", under="ignore"):
                values = np.array(
                    [
                        [self.game.loss_at(self.i, x, z) for z in line]
                        for x, line in zip(probes, lines, strict=True)
                    ]
                )
                return _polynomial_degree(values)
        except Exception:  # a loss that is undefined for some z is no polynomial
            return math.inf


def _polynomial_degree(values: Array) -> float:
    """The degree, 1 or 2, beyond which every row's divided differences are only rounding."""
    # Terms may cancel in one row or value, so the typical size also bounds the rounding.
    error = ROUNDING * (np.abs(values) + np.median(np.abs(values), axis=0))
    for order in (1, 2, 3):
        gaps = LADDER[order:] - LADDER[:-order]
        values, error = np.diff(values) / gaps, (error[:, 1:] + error[:, :-1]) / gaps
        if order > 1 and (np.abs(values) <= error).all():
            return order - 1
    return math.inf
