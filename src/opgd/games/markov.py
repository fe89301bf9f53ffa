"""The one-agent problems of Liu, Li and Wai, whose data follow Z ← (1 − γ) Z + γ W.

Each noise in W has the variance (2 − γ)/γ, so that the chain's stationary variance is 1.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, require_number
from opgd.errors import InputError
from opgd.game import Game
from opgd.game.sets import Box


def _chain(renewal: float) -> dict[str, float]:
    require_number(renewal, "renewal", above=0)
    if renewal > 1:
        raise InputError(f"renewal must be at most 1, not {renewal!r}")
    return {"renewal": float(renewal), "spread": math.sqrt((2 - renewal) / renewal)}


def pricing(sensitivity: float = 0.1, renewal: float = 0.5) -> Game:
    """Five prices θ with loss −⟨θ, z⟩, where W has the mean μ − κθ and μ = (−2, 2, −2, 2, −2).

    Args:
        sensitivity: The slope κ of demand. The optimum is μ/2κ, and ‖∇L‖² = 4κ² ‖θ − μ/2κ‖².
        renewal: The share γ of the chain's state that each step renews.

    >>> import opgd
    >>> opgd.games.pricing(sensitivity=0.5).equilibrium
    array([-2.,  2., -2.,  2., -2.])
    """
    require_number(sensitivity, "sensitivity", above=0)
    base = np.array([-2.0, 2, -2, 2, -2])

    def transition(i: int, x: Array, z: Array, rng: Generator, p: Any) -> Array:
        for k in range(5):
            fresh = p.base[k] - p.sensitivity * x[k] + p.spread * rng.standard_normal()
            z[k] += p.renewal * (fresh - z[k])
        return z

    def loss(i: int, x: Array, z: Array, p: Any) -> float:
        return -(x[0] * z[0] + x[1] * z[1] + x[2] * z[2] + x[3] * z[3] + x[4] * z[4])

    def gradient(i: int, x: Array, z: Array, p: Any) -> Any:
        return (-z[0], -z[1], -z[2], -z[3], -z[4]), (-x[0], -x[1], -x[2], -x[3], -x[4])

    return Game(
        [Box(-np.inf, np.inf, size=5)],
        transition=transition,
        initial_data=[np.zeros(5)],
        response=lambda i, x, p: p.base - p.sensitivity * x,
        loss=loss,
        loss_gradient=gradient,
        start=-base,
        parameters={"base": base, "sensitivity": float(sensitivity), **_chain(renewal)},
        equilibrium=base / (2 * sensitivity),
    )


TRUE_WEIGHTS = np.array([5.0, -5, 5, -5, 5])
SHIFT = 1 / math.sqrt(125)  # κ = 1/‖θ₀‖


def regression(renewal: float = 0.25, absolute: bool = False) -> Game:
    """Predict y from five features X, where y has the mean ⟨X + κθ, θ₀⟩; z is (X, y).

    With θ₀ = (5, −5, 5, −5, 5) and κ = 1/‖θ₀‖, the residual is Gaussian with the second moment
    `regression_risk(θ)`.

    Args:
        renewal: The share γ of the chain's state that each step renews.
        absolute: Use the absolute error, which is not smooth, in place of the squared error.

    >>> import opgd
    >>> opgd.games.regression().size, opgd.games.regression().data_size
    (5, 6)
    """

    def transition(i: int, x: Array, z: Array, rng: Generator, p: Any) -> Array:
        label = 0.0
        for k in range(5):
            feature = p.spread * rng.standard_normal()
            label += (feature + SHIFT * x[k]) * TRUE_WEIGHTS[k]
            z[k] += p.renewal * (feature - z[k])
        z[5] += p.renewal * (label + p.spread * rng.standard_normal() - z[5])
        return z

    def loss(i: int, x: Array, z: Array, p: Any) -> float:
        residual = x[0] * z[0] + x[1] * z[1] + x[2] * z[2] + x[3] * z[3] + x[4] * z[4] - z[5]
        return abs(residual) if absolute else residual**2

    return Game(
        [Box(-np.inf, np.inf, size=5)],
        transition=transition,
        initial_data=[np.zeros(6)],
        loss=loss,
        start=-TRUE_WEIGHTS / 5,
        parameters=_chain(renewal),
        equilibrium=None if absolute else TRUE_WEIGHTS / 2,
    )


def regression_risk(theta: Array) -> Array:
    """‖θ − θ₀‖² + κ² ⟨θ, θ₀⟩² + 1, along the last axis."""
    return np.square(theta - TRUE_WEIGHTS).sum(axis=-1) + (SHIFT * theta @ TRUE_WEIGHTS) ** 2 + 1


def quartic(renewal: float = 0.5) -> Game:
    """One number θ with loss zθ(3θ² − 8θ − 48)/12, where W has the mean θ. It starts at 6.

    The expected loss is stationary at 4 (the optimum), at 0 and at −2 (a local minimum).

    Args:
        renewal: The share γ of the chain's state that each step renews.

    >>> import opgd
    >>> opgd.games.quartic().equilibrium
    array([4.])
    """

    def transition(i: int, x: Array, z: float, rng: Generator, p: Any) -> float:
        return z + p.renewal * (x[0] + p.spread * rng.standard_normal() - z)

    def cubic(theta: float) -> float:
        return theta * (3 * theta**2 - 8 * theta - 48) / 12

    return Game(
        [Box(-np.inf, np.inf)],
        transition=transition,
        initial_data=[0.0],
        response=lambda i, x, p: x[0],
        loss=lambda i, x, z, p: z * cubic(x[0]),
        loss_gradient=lambda i, x, z, p: (z * (9 * x[0] ** 2 - 16 * x[0] - 48) / 12, cubic(x[0])),
        start=[6.0],
        parameters=_chain(renewal),
        equilibrium=[4.0],
    )
