"""Whether a loss is affine or quadratic in the data, so that few points give its exact mean."""

import math

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.batched import Batched

# Offsets from the mean at which the loss's shape is tested. They are uneven so that no symmetry
# hides a bend, and reach far so that a kink shows even if only rare shocks come near it.
LADDER = np.array(
    [-3e12, -5e8, -7e5, -1300, -37, -2.9, -0.6, 0, 1.1, 4.3, 47, 1700, 9e5, 6e8, 2e12]
)
NEAR = np.abs(LADDER) < 5
ROUNDING = 1e-13


def degree_in_data(batched: Batched, i: int, probes: Array) -> float:
    """1 if agent i's loss is affine in z along a random line at each probe, 2 if quadratic."""
    game, rng, values = batched.game, np.random.default_rng(0), []
    for x in probes:
        mean = game.mean(i, x)
        reach = game.noise[i, : len(mean)] + np.abs(mean)
        if game.sample is not None:
            reach += batched.draws(i, x, 2).std(axis=0)
        reach[reach == 0] = 1.0
        direction = reach * rng.uniform(0.5, 1, len(mean)) * rng.choice([-1, 1], len(mean))
        try:
            with np.errstate(all="raise", under="ignore"):
                values.append([game.loss_at(i, x, mean + step * direction) for step in LADDER])
        except Exception:  # a loss that is undefined for some z is no polynomial
            return math.inf
    return _polynomial_degree(np.array(values), ROUNDING * game.precision / np.finfo(float).eps)


def _polynomial_degree(values: Array, rounding: float) -> float:
    """The degree, 1 or 2, beyond which every row's divided differences are only rounding."""
    # Terms may cancel in one value, so its neighbours' sizes also bound the rounding.
    sizes = np.abs(values)
    error = min(rounding, 1e-6) * (sizes + sizes[:, NEAR].max(axis=1, keepdims=True))
    for order in (1, 2, 3):
        gaps = LADDER[order:] - LADDER[:-order]
        values, error = np.diff(values) / gaps, (error[:, 1:] + error[:, :-1]) / gaps
        if order > 1 and (np.abs(values) <= error).all():
            return order - 1
    return math.inf
