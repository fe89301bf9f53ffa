"""Two agents on the unit square. `noise` is the standard deviation of each one's data."""

import math
from typing import Any

import numpy as np

from opgd.arrays import Array, Function
from opgd.game import Game
from opgd.game.sets import Box
from opgd.games.roots import root

TURN = 2 * math.pi


def _on_square(noise: float, response: Function, equilibrium: Any, **loss: Any) -> Game:
    loss = loss or {"loss": _quadratic_cost, "loss_gradient": _quadratic_cost_gradient}
    square = [Box(0, 1), Box(0, 1)]
    return Game(square, response=response, noise=noise, equilibrium=equilibrium, **loss)


def _quadratic_cost(i: int, x: Array, z: float) -> float:
    return -z + x[i] ** 2


def _quadratic_cost_gradient(i: int, x: Array, z: float) -> tuple[float, float]:
    return 2 * x[i], -1.0


def _linear_response(i: int, x: Array) -> float:
    return (i + 1) * x[i]


def linear(noise: float = 0.2) -> Game:
    """Section 5.1: f = (x₁, 2x₂) and ℓᵢ = −z + xᵢ², with equilibrium (½, 1).

    Args:
        noise: The standard deviation of the data.

    >>> import opgd
    >>> opgd.games.linear().equilibrium
    array([0.5, 1. ])
    """
    return _on_square(noise, _linear_response, [0.5, 1])


def cosine(noise: float = 0.2) -> Game:
    """Section 5.1: fᵢ = cos 2πx₁ cos 2πx₂ and ℓᵢ = −z + fᵢ − xᵢ + xᵢ², with equilibrium (½, ½).

    Args:
        noise: The standard deviation of the data.

    >>> import opgd
    >>> opgd.games.cosine().mean(0, [0.5, 0.5])
    array([1.])
    """
    return _cancelling(noise, 0.0)


def tilted(noise: float = 0.2) -> Game:
    """The cosine game shifted by ⅛ along each axis, so that ∂fᵢ/∂xᵢ = −π at the equilibrium.

    In the cosine game that derivative is zero, which hides any shrinkage of the estimate.

    Args:
        noise: The standard deviation of the data.

    >>> import opgd
    >>> opgd.games.tilted().mean(0, [0.5, 0.5]).round(2)
    array([0.5])
    """
    return _cancelling(noise, TURN / 8)


def _cancelling(noise: float, phase: float) -> Game:
    def response(i: int, x: Array) -> float:
        return math.cos(TURN * x[0] + phase) * math.cos(TURN * x[1] + phase)

    def loss(i: int, x: Array, z: float) -> float:
        return -z + response(i, x) - x[i] + x[i] ** 2

    def gradient(i: int, x: Array, z: float) -> tuple[float, float]:
        slope = -TURN * math.sin(TURN * x[i] + phase) * math.cos(TURN * x[1 - i] + phase)
        return slope - 1 + 2 * x[i], -1.0

    return _on_square(noise, response, [0.5, 0.5], loss=loss, loss_gradient=gradient)


def sine(noise: float = 0.2) -> Game:
    """fᵢ = sin(πxᵢ/2)(1 − x₋ᵢ²/2) and ℓᵢ = −z + xᵢ², with equilibrium near (0.4931, 0.4931).

    Args:
        noise: The standard deviation of the data.

    >>> import opgd
    >>> opgd.games.sine().equilibrium.round(4)
    array([0.4931, 0.4931])
    """

    def response(i: int, x: Array) -> float:
        return math.sin(math.pi * x[i] / 2) * (1 - x[1 - i] ** 2 / 2)

    def gradient(x: Array) -> Array:
        return 2 * x - np.pi / 2 * np.cos(np.pi * x / 2) * (1 - x[::-1] ** 2 / 2)

    return _on_square(noise, response, root(gradient, np.full(2, 0.5)))


def bernoulli(noise: float = 0.2) -> Game:
    """The cosine game's loss with section 5.1's other response, fᵢ = B₃(x₁) B₃(x₂).

    The loss's cosine then no longer cancels, and (½, ½) is not an equilibrium.

    Args:
        noise: The standard deviation of the data.

    >>> import opgd
    >>> opgd.games.bernoulli().mean(0, [0.25, 0.25]).round(4)
    array([0.0022])
    """

    def response(i: int, x: Array) -> float:
        return x[0] * (x[0] - 0.5) * (x[0] - 1) * x[1] * (x[1] - 0.5) * (x[1] - 1)

    paper = cosine()
    return _on_square(noise, response, None, loss=paper.loss, loss_gradient=paper.loss_gradient)


def waves(noise: float = 1.0) -> Game:
    """The linear game's response with ℓᵢ = cos 2πx₁ cos 2πx₂ cos 2πz, to test an estimate of ℓ.

    With the default noise, z is uniform modulo 1 to within 1e-8. The loss is then an eigenfunction
    of a `PeriodicSpline` on (x, z), and the expected loss is flat, so no equilibrium is stated.

    Args:
        noise: The standard deviation of the data.

    >>> import opgd
    >>> opgd.games.waves().loss(0, [0, 0.5], 1)
    -1.0
    """

    def loss(i: int, x: Array, z: float) -> float:
        return math.cos(TURN * x[0]) * math.cos(TURN * x[1]) * math.cos(TURN * z)

    return _on_square(noise, _linear_response, None, loss=loss)
