"""The paper's demand model, and the pricing game on it (section 5.3).

Prices are p = low + (high − low) x for x in [0, 1]. Company i's target is its count of rides at
its own price. The paper does not say how that becomes a function of both prices, so there are
three readings, which differ in the training points:

- observed: every pair of prices at which each company has rides;
- diagonal: the pairs of equal prices;
- grid: all pairs, with 1 + K in each coordinate, since K alone has mean zero along each axis.
"""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opgd.arrays import Array, Function, require_number
from opgd.estimators.kernels import Kernel
from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.game import Game
from opgd.game.sets import Box

READINGS = ("observed", "diagonal", "grid")
TERMS = 5  # of the kernel's polynomial, B₄
#: The market that the paper's constants suit: about its rides of one company at one grid price,
#: its highest price, and the width of its window.
PAPERS_UNITS = np.array([100.0, 25.0, 20.0])


@dataclass(frozen=True)
class PriceWindow:
    """An even grid of prices, across which an action x runs from 0 to 1."""

    prices: Array

    @property
    def span(self) -> float:
        return float(self.prices[-1] - self.prices[0])

    def price(self, x: Any) -> Any:
        return self.prices[0] + self.span * x


@dataclass(frozen=True)
class Demand(PriceWindow):
    """fᵢ(x) = Σₐᵦ coefficients[i, a, b] K(x₁, xₐ) K(x₂, xᵦ) over an even grid of prices.

    `units` are this market's `PAPERS_UNITS`, as multiples of those.
    """

    coefficients: Array
    reading: str
    kernel_scale: float
    units: Any = (1.0, 1.0, 1.0)

    def in_own_units(self, counts: Array, data: str) -> "Demand":
        """On a user's file, the game is then the same whatever its size and currency."""
        own = np.array([counts.mean(), self.prices[-1], self.span])
        return replace(self, units=own / PAPERS_UNITS) if data == "file" else self

    def surface(self, first: Array, second: Array) -> Array:
        """Both companies' demand at every pair of the given x₁ and x₂: shape (2, first, second)."""
        kernel, centres = _kernel(self.reading, self.kernel_scale), _centres(len(self.prices))
        left, right = kernel(first[:, None], centres), kernel(second[:, None], centres)
        return left @ self.coefficients @ right.T

    def game(self, noise: float, price_cost: float) -> Game:
        """The companies' game, with the loss −z p + price_cost p², in the paper's units."""
        size, level, width = self.units
        # Between grid prices the fit is one polynomial, which TERMS values along each axis fix.
        cells, nodes = len(self.prices) - 1, np.linspace(0, 1, TERMS)
        points = (np.arange(cells)[:, None] + nodes).ravel() / cells
        values = self.surface(points, points).reshape(2, cells, TERMS, cells, TERMS)
        inverse = np.linalg.inv(np.vander(nodes))
        patches = np.einsum("ka,icadb,mb->icdkm", inverse, values, inverse, optimize=True)
        require_number(price_cost, "price_cost", above=0, or_equal=True)
        constants = np.multiply(noise, size).tolist(), price_cost * size / level
        return pricing_game(_patched, self.prices, *constants, {"patches": patches}, size * width)


def _patched(i: int, x: Array, p: Any) -> float:
    cells = p.patches.shape[1]
    first, second = x[0] % 1 * cells, x[1] % 1 * cells
    row, column = min(int(first), cells - 1), min(int(second), cells - 1)
    patch, total = p.patches[i, row, column], 0.0
    for k in range(TERMS):
        inner = 0.0
        for m in range(TERMS):
            inner = inner * (second - column) + patch[k, m]
        total = total * (first - row) + inner
    return total


def _loss(i: int, x: Array, z: float, p: Any) -> float:
    price = p.low + p.span * x[i]
    return (p.price_cost * price - z) * price / p.unit


def _loss_gradient(i: int, x: Array, z: float, p: Any) -> tuple[float, float]:
    price = p.low + p.span * x[i]
    return (2 * p.price_cost * price - z) * p.span / p.unit, -price / p.unit


def pricing_game(
    response: Function,
    prices: Array,
    noise: float,
    price_cost: float,
    parameters: dict[str, Any],
    unit: float = 1.0,
) -> Game:
    """Two companies with prices from prices[0] to prices[-1], and demand `response(i, x, p)`.

    Losses are measured in multiples of `unit`.
    """
    window = {"low": float(prices[0]), "span": float(prices[-1] - prices[0])}
    return Game(
        [Box(0, 1), Box(0, 1)],
        response=response,
        noise=noise,
        loss=_loss,
        loss_gradient=_loss_gradient,
        parameters=parameters | window | {"price_cost": float(price_cost), "unit": float(unit)},
    )


def _centres(count: int) -> Array:
    return np.linspace(0, 1, count)[:, None]


def _kernel(reading: str, scale: float) -> Kernel:
    return PeriodicSpline(2, scale) + 1 if reading == "grid" else PeriodicSpline(2, scale)


@functools.lru_cache(maxsize=8)
def _gram(reading: str, scale: float, count: int) -> Array:
    """A bootstrap fits the same grid a thousand times."""
    return _kernel(reading, scale)(_centres(count), _centres(count))


def fit_demand(
    prices: Array, counts: Array, reading: str, ridge: float, kernel_scale: float, kept: Any = None
) -> Demand:
    """Kernel ridge regression: with n points and Gram matrix G, coefficients (G + ridge n I)⁻¹ y.

    Args:
        prices: The even grid of prices.
        counts: Each company's rides at each of them.
        kept: Like `counts`, false at the prices to leave out of the training points.
    """
    size = len(prices)
    gram = _gram(reading, kernel_scale, size)
    kept = np.ones(counts.shape, bool) if kept is None else kept
    coefficients = np.zeros((2, size, size))
    if reading == "diagonal":
        (used,) = np.nonzero(kept.all(axis=0))
        system = gram[np.ix_(used, used)] ** 2 + ridge * len(used) * np.eye(len(used))
        coefficients[:, used, used] = np.linalg.solve(system, counts[:, used].T).T
        return Demand(prices, coefficients, reading, kernel_scale)
    # On a product of two sets of prices G is a Kronecker product, so two small eigenproblems do.
    rows, columns = (np.flatnonzero(mask) for mask in kept & ((counts > 0) | (reading == "grid")))
    (left_values, left), (right_values, right) = (
        np.linalg.eigh(gram[np.ix_(used, used)]) for used in (rows, columns)
    )
    targets = np.array(np.broadcast_arrays(counts[0][rows, None], counts[1][columns]))
    spectrum = np.outer(left_values, right_values) + ridge * len(rows) * len(columns)
    coefficients[:, rows[:, None], columns] = left @ (left.T @ targets @ right / spectrum) @ right.T
    return Demand(prices, coefficients, reading, kernel_scale)
