"""Weighted points that stand in for a standard normal vector."""

import functools
import itertools
import math

import numpy as np

from opgd.arrays import Array

BUDGET, FINE_BUDGET = 512, 16_384


@functools.cache
def normal_rule(size: int, quadratic: bool, fine: bool) -> tuple[Array, Array]:
    """Points (one in each row) and weights. Every rule is exact for cubic polynomials."""
    budget = FINE_BUDGET if fine else BUDGET
    if quadratic:
        points = math.sqrt(size) * np.vstack([np.eye(size), -np.eye(size)])
        weights = np.ones(len(points))
    elif size == 1:
        # Even spacing matches Gauss-Hermite on smooth losses and beats it on kinks.
        points = np.linspace(-8, 8, 2049 if fine else 129)[:, None]
        weights = np.exp(-(points[:, 0] ** 2) / 2)
    elif size <= 3:
        nodes, masses = np.polynomial.hermite_e.hermegauss(round(budget ** (1 / size)))
        points = np.array(list(itertools.product(nodes, repeat=size)))
        weights = np.prod(list(itertools.product(masses, repeat=size)), axis=1)
    else:
        points = _matched_sobol(size, budget)
        weights = np.ones(len(points))
    return points, weights / weights.sum()


def _matched_sobol(size: int, budget: int) -> Array:
    from scipy.stats import norm, qmc  # slow to import, and needed only here

    exponent = math.ceil(math.log2(max(budget / 2, 4 * size)))
    half = norm.ppf(qmc.Sobol(size, rng=0).random_base2(exponent))
    variances, axes = np.linalg.eigh(half.T @ half / len(half))
    half = half @ (axes / np.sqrt(variances)) @ axes.T
    return np.vstack([half, -half])
