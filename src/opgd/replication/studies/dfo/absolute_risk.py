"""The regression problem's risk under the absolute error, in closed form.

The stationary residual is Gaussian, with mean −κ⟨θ, θ₀⟩ and variance ‖θ − θ₀‖² + 1.
"""

from typing import Any

import numpy as np
from scipy.special import erf

from opgd.arrays import Array
from opgd.games.markov import SHIFT, TRUE_WEIGHTS

BALL_POINTS = 256


def exact(theta: Array) -> tuple[Array, Array]:
    """L(θ) and its gradient, along the last axis."""
    mean = SHIFT * theta @ TRUE_WEIGHTS
    spread = np.sqrt(np.square(theta - TRUE_WEIGHTS).sum(axis=-1) + 1)
    by_mean = erf(mean / spread / np.sqrt(2))
    by_spread = np.sqrt(2 / np.pi) * np.exp(-0.5 * (mean / spread) ** 2)
    gradient = by_mean[..., None] * SHIFT * TRUE_WEIGHTS + (by_spread / spread)[..., None] * (
        theta - TRUE_WEIGHTS
    )
    return mean * by_mean + spread * by_spread, gradient


def smoothed(theta: Array, radius: Any) -> tuple[Array, Array]:
    """L_δ(θ), the mean of L over the ball of that radius, and its gradient."""
    rng, size = np.random.default_rng(0), len(TRUE_WEIGHTS)
    points = rng.standard_normal((BALL_POINTS // 2, size))
    points *= (rng.random(len(points)) ** (1 / size) / np.linalg.norm(points, axis=1))[:, None]
    points = np.vstack([points, -points])  # the mirror images cancel the first-order error
    values, gradients = exact(theta[..., None, :] + np.asarray(radius)[..., None, None] * points)
    return values.mean(axis=-1), gradients.mean(axis=-2)
