"""One agent fits a logistic classifier to people who respond to it. A label is 0 or 1."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array
from opgd.game import Game
from opgd.game.sets import Box
from opgd.games.roots import root

RIDGE = 0.01  # the loss has ½ RIDGE ‖θ‖²
ROWS, FEATURES, MOVABLE = 20_000, 10, 3
SHIFT = 1.0  # ε
NEGATIVE_MEAN, POSITIVE_MEAN, PULL, SPREAD = 1.0, -1.0, 3.0, 0.5


def _logistic_loss(score: float, label: float, x: Array) -> float:
    squares = 0.0
    for k in range(len(x)):
        squares += x[k] * x[k]
    softplus = max(score, 0.0) + math.log1p(math.exp(-abs(score)))
    return softplus - label * score + RIDGE / 2 * squares


def _residual(score: Any, label: Any) -> Any:
    """The logistic loss's derivative in the score."""
    return (1 + np.tanh(score / 2)) / 2 - label


def _score(x: Array, z: Array) -> float:
    score = 0.0
    for k in range(FEATURES):
        score += x[k] * z[k]
    return score


def _gamed(row: Array, x: Array) -> Array:
    moved = row.copy()
    for k in range(MOVABLE):
        moved[k] -= SHIFT * x[k]
    return moved


def applicants() -> Array:
    """In each row, standardised features with heavy tails, and a label that they predict."""
    rng = np.random.default_rng(0)
    features = rng.standard_t(3, (ROWS, FEATURES))
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    weights = rng.uniform(0.5, 1, FEATURES) * rng.choice([-1, 1], FEATURES)
    return np.column_stack([features, features @ weights > rng.logistic(size=ROWS)])


def strategic_classification() -> Game:
    """A lender scores applicants who game three of ten features; after Perdomo et al. (2020).

    The data is a row of a table, ten features and then a label y, in which the first three
    features have moved by −εθ. With the score s = ⟨θ, features⟩, ℓ = log(1 + eˢ) − ys + 0.005 ‖θ‖².
    θ is unbounded, starts at zero and is explored uniformly in [−1, 1]¹⁰.

    The constants are this library's: ε = 1, and 20,000 rows from a generator with seed 0, whose
    features have Student's t law with 3 degrees of freedom. The equilibrium is the exact optimum
    over that table.

    >>> import opgd
    >>> opgd.games.strategic_classification().equilibrium[:4].round(2)
    array([-0.32, -0.24,  0.35,  0.72])
    """
    table = applicants()
    features, labels = table[:, :FEATURES], table[:, FEATURES]
    shifts = SHIFT * (np.arange(FEATURES) < MOVABLE)

    def risk_gradient(x: Array) -> Array:
        residuals = _residual(features @ x - shifts @ x**2, labels)
        return residuals @ features / ROWS + (RIDGE - 2 * shifts * residuals.mean()) * x

    def gradient(i: int, x: Array, z: Array, p: Any) -> tuple[Array, Array]:
        score, both = _score(x, z), np.empty(2 * FEATURES + 1)
        residual = _residual(score, z[FEATURES])
        for k in range(FEATURES):
            both[k], both[FEATURES + k] = residual * z[k] + RIDGE * x[k], residual * x[k]
        both[-1] = -score
        return both[:FEATURES], both[FEATURES:]

    game = Game(
        [Box(-np.inf, np.inf, size=FEATURES)],
        # Numba cannot cache code that holds over a megabyte, so the rows are a parameter.
        table=np.arange(ROWS),
        reaction=lambda i, x, number, p: _gamed(p.rows[int(number)], x),
        response=lambda i, x, p: _gamed(p.mean_row, x),
        loss=lambda i, x, z, p: _logistic_loss(_score(x, z), z[FEATURES], x),
        loss_gradient=gradient,
        exploration=lambda rng: 2 * rng.random(FEATURES) - 1,
        start=np.zeros(FEATURES),
        parameters={"rows": table, "mean_row": table.mean(axis=0)},
        equilibrium=root(risk_gradient, np.zeros(FEATURES)),
    )
    game.is_bundled = True
    return game


def one_class_responds() -> Game:
    """A spam filter, to which only the spammers respond; after Izzo, Ying and Zou (2021).

    The data is a feature and a fair label y. The feature is N(1, 0.5²) if y = 0, and
    N(−1 − 3θ₁, 0.5²) if y = 1. With the score s = θ₀ + θ₁ · feature and θ in [−3, 3]²,
    ℓ = log(1 + eˢ) − ys + 0.005 ‖θ‖². More than the data's mean responds, so a learner that models
    only the mean misses the optimum.

    >>> import opgd
    >>> opgd.games.one_class_responds().equilibrium.round(3)
    array([ 0.144, -0.316])
    """

    def class_mean(label: Any, x: Array) -> Any:
        return (1 - label) * NEGATIVE_MEAN + label * (POSITIVE_MEAN - PULL * x[1])

    def sample(i: int, x: Array, rng: Generator) -> tuple[float, float]:
        label = 1.0 if rng.random() < 0.5 else 0.0
        return class_mean(label, x) + SPREAD * rng.standard_normal(), label

    def gradient(i: int, x: Array, z: Array) -> Any:
        score = x[0] + x[1] * z[0]
        residual = _residual(score, z[1])
        return (residual + RIDGE * x[0], residual * z[0] + RIDGE * x[1]), (residual * x[1], -score)

    nodes, masses = np.polynomial.hermite_e.hermegauss(40)

    def risk_gradient(x: Array) -> Array:
        labels = np.array([[0.0], [1.0]])
        features = class_mean(labels, x) + SPREAD * nodes
        weighted = _residual(x[0] + x[1] * features, labels) * masses / (2 * masses.sum())
        by_slope = weighted * (features - PULL * labels * x[1])
        return np.array([weighted.sum(), by_slope.sum()]) + RIDGE * x

    game = Game(
        [Box(-3, 3, size=2)],
        sample=sample,
        response=lambda i, x: (class_mean(0.5, x), 0.5),
        loss=lambda i, x, z: _logistic_loss(x[0] + x[1] * z[0], z[1], x),
        loss_gradient=gradient,
        equilibrium=root(risk_gradient, np.zeros(2)),
    )
    game.is_bundled = True
    return game
