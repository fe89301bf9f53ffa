"""Two forecasters whose predictions move the outcomes that they predict."""

from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array
from opgd.game import Game
from opgd.game.sets import Box

CASES = 10
DENSITY = 0.3  # the share of the effects that are not zero


def _shift(i: int, x: Array, case: int, p: Any) -> float:
    total = 0.0
    for k in range(len(x)):
        total += p.effects[i, case, k] * x[k]
    return total


def _response(i: int, x: Array, p: Any) -> Array:
    z = np.zeros((CASES, 3))
    for case in range(CASES):
        z[case, 2] = _shift(i, x, case, p)
    return z


def _sample(i: int, x: Array, rng: Generator, p: Any) -> Array:
    z = _response(i, x, p)
    for case in range(CASES):
        for k in range(2):
            z[case, k] = rng.standard_normal()
            z[case, 2] += z[case, k] * p.weights[i, k]
        z[case, 2] += rng.standard_normal()
    return z


def _error(i: int, x: Array, z: Array, case: int) -> float:
    return z[case, 2] - z[case, 0] * x[2 * i] - z[case, 1] * x[2 * i + 1]


def _loss(i: int, x: Array, z: Array, p: Any) -> float:
    squares = x[2 * i] ** 2 + x[2 * i + 1] ** 2
    for case in range(CASES):
        squares += _error(i, x, z, case) ** 2
    return squares / 2


def _gradient(i: int, x: Array, z: Array, p: Any) -> tuple[tuple[float, float], Array]:
    first, second, by_data = x[2 * i], x[2 * i + 1], np.empty(z.shape)
    for case in range(CASES):
        by_data[case, 2] = error = _error(i, x, z, case)
        for k in range(2):
            by_data[case, k] = -error * x[2 * i + k]
        first -= error * z[case, 0]
        second -= error * z[case, 1]
    return (first, second), by_data


def strategic_prediction() -> Game:
    """Two agents each fit two weights in [−10, 10] by ridge regression; after Narang et al. (2023).

    Agent i's data is the 10 × 3 matrix [Θ y]. Each row is a case, with two standard normal features
    and an outcome, y = Θβᵢ + Aᵢxᵢ + Cᵢx₋ᵢ + standard normal noise. ℓᵢ = ½ ‖y − Θxᵢ‖² + ½ ‖xᵢ‖².

    The constants are this library's, from a generator with seed 0: βᵢ is uniform on [−5, 5]², and
    an entry of Aᵢ or Cᵢ is standard normal with probability 0.3, and otherwise zero.

    >>> import opgd
    >>> opgd.games.strategic_prediction().equilibrium.round(2)
    array([ 1.25, -2.09, -3.06, -2.37])
    """
    rng, shape = np.random.default_rng(0), (2, CASES, 4)
    weights = rng.uniform(-5, 5, (2, 2))
    effects = rng.standard_normal(shape) * (rng.random(shape) < DENSITY)
    # Agent i's expected gradient is CASES (xᵢ − βᵢ) + Aᵢᵀ(Aᵢxᵢ + Cᵢx₋ᵢ) + xᵢ.
    coupling = np.vstack([effects[i, :, 2 * i : 2 * i + 2].T @ effects[i] for i in range(2)])
    game = Game(
        [Box(-10, 10, size=2)] * 2,
        sample=_sample,
        response=_response,
        loss=_loss,
        loss_gradient=_gradient,
        parameters={"weights": weights, "effects": effects},
        equilibrium=np.linalg.solve(coupling + (CASES + 1) * np.eye(4), CASES * weights.ravel()),
    )
    game.is_bundled = True
    return game
