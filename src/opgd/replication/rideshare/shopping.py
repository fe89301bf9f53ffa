"""A market of riders who compare prices: zᵢ = M exp(aᵢ − b pᵢ) / (1 + Σⱼ exp(aⱼ − b pⱼ)).

Demand is never negative, falls with a company's own price and rises with its rival's. The data
holds price quotes, not purchases, so the fit assumes that a company's demand, when both charge p,
is its number of quotes of p or more. Only equal prices are fitted: how riders switch between the
companies follows from the formula and is not measured.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array, require_number
from opgd.game import Game
from opgd.replication.rideshare.demand import PriceWindow, pricing_game

#: Bounds on utilities, and on their change across the window, which keep exp() finite.
MOST_UTILITY = 50.0
FIRST_SLOPES = (1.0, 5.0, 25.0)  # the fit is not convex, so it starts from several


@dataclass(frozen=True)
class Shopping(PriceWindow):
    """`riders` is M, `appeal` holds both aᵢ, and `sensitivity` is b."""

    riders: float
    appeal: Array
    sensitivity: float

    def rides(self, prices: Array) -> Array:
        """Both companies' demand at pairs of prices, which lie along the last axis."""
        weights = np.exp(self.appeal - self.sensitivity * prices)
        return self.riders * weights / (1 + weights.sum(axis=-1, keepdims=True))

    def at_equal_prices(self) -> Array:
        """Each company's demand when both charge the same grid price: shape (2, grid size)."""
        return self.rides(self.prices[:, None]).T

    def game(self, noise_share: float, cost_share: float) -> Game:
        """The companies' game, free of units: one step size suits any M and any currency.

        The loss is −z p + c p², in multiples of M times the width of the window.

        Args:
            noise_share: The standard deviation of demand, over M.
            cost_share: c times the width of the window, over M.
        """
        require_number(noise_share, "noise_share", above=0, or_equal=True)
        require_number(cost_share, "cost_share", above=0, or_equal=True)
        noise, price_cost = noise_share * self.riders, cost_share * self.riders / self.span
        unit = self.riders * self.span
        parameters = {
            "riders": float(self.riders),
            "appeal": self.appeal,
            "sensitivity": float(self.sensitivity),
        }
        return pricing_game(_rides, self.prices, noise, price_cost, parameters, unit)


def _rides(i: int, x: Array, p: Any) -> float:
    own = math.exp(p.appeal[i] - p.sensitivity * (p.low + p.span * x[i]))
    rival = math.exp(p.appeal[1 - i] - p.sensitivity * (p.low + p.span * x[1 - i]))
    return p.riders * own / (1 + own + rival)


def priced_at_least(counts: Array, above: Array) -> Array:
    """Each company's rides at each grid price or more; `above` has those beyond the window."""
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1] + above[:, None]


def fit_shopping(prices: Array, demand: Array, most_riders: float) -> Shopping:
    """Least squares at equal prices.

    Args:
        prices: The even grid of prices.
        demand: Each company's demand when both charge each of them.
        most_riders: A cap on M, which a curve without a plateau does not determine.
    """
    from scipy.optimize import least_squares

    def market(scaled: Array) -> Shopping:
        """From numbers that are free of units: M's share of its cap, and utilities."""
        share, first, second, slope = scaled
        sensitivity = slope / (prices[-1] - prices[0])
        appeal = np.array([first, second]) + sensitivity * prices[0]
        return Shopping(prices, share * most_riders, appeal, sensitivity)

    def residuals(scaled: Array) -> Array:
        return (market(scaled).at_equal_prices() - demand).ravel() / most_riders

    bounds = [0, -MOST_UTILITY, -MOST_UTILITY, 0], [1, MOST_UTILITY, MOST_UTILITY, MOST_UTILITY]
    fits = [
        least_squares(residuals, [0.9, 0, 0, slope], bounds=bounds, ftol=1e-12, gtol=1e-12)
        for slope in FIRST_SLOPES
    ]
    return market(min(fits, key=lambda fit: fit.cost).x)


def explained_share(market: Shopping, demand: Array) -> float:
    """R² over both companies and all grid prices; 0 where the demand does not vary."""
    variation = np.square(demand - demand.mean()).sum()
    missed = np.square(market.at_equal_prices() - demand).sum()
    return float(1 - missed / variation) if variation else 0.0
