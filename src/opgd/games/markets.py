"""Firms that choose prices or quantities, on the scales that real markets have."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function, require_count, require_number
from opgd.game import Game
from opgd.game.sets import Box
from opgd.games.roots import root

UNIT_COSTS = 30.0, 35.0, 40.0


def _seller_loss(i: int, x: Array, z: float, p: Any) -> float:
    return (p.price_cost * x[i] ** 2 - z * (x[i] - p.costs[i])) / p.loss_unit


def _seller_gradient(i: int, x: Array, z: float, p: Any) -> tuple[float, float]:
    return (2 * p.price_cost * x[i] - z) / p.loss_unit, (p.costs[i] - x[i]) / p.loss_unit


def _sellers(
    prices: Box, demand: Function, equilibrium: Array, noise: float | None, **parameters: Any
) -> Game:
    """Each firm sets one price. Its sales are Poisson, unless `noise` gives their deviation."""

    def poisson(i: int, x: Array, rng: Generator, p: Any) -> int:
        return rng.poisson(demand(i, x, p))

    return Game(
        [prices] * len(equilibrium),
        response=demand,
        noise=noise,
        sample=poisson if noise is None else None,
        loss=_seller_loss,
        loss_gradient=_seller_gradient,
        parameters={"price_cost": 0.0, "loss_unit": 1.0, **parameters},
        equilibrium=equilibrium,
    )


def _linear_demand(i: int, x: Array, p: Any) -> float:
    # The floor binds only outside the action sets, where AGM plays.
    return max(p.base[i] - p.own * x[i] + p.cross * x.sum(), 0.0)


def price_war(loss_unit: float = 1.0) -> Game:
    """Three firms set prices in [20, 200] against a linear demand, and sell Poisson amounts.

    fᵢ = (5000, 5200, 5400)ᵢ − 26 xᵢ + 4 Σx and ℓᵢ = −z (xᵢ − cᵢ), with c = (30, 35, 40).

    Args:
        loss_unit: Divides the loss. It moves no equilibrium, so it shows whether a learner
            depends on units.

    >>> import opgd
    >>> opgd.games.price_war().equilibrium.round(1)
    array([159.4, 165.8, 172.3])
    """
    require_number(loss_unit, "loss_unit", above=0)
    base, costs, own, cross = np.array([5000.0, 5200, 5400]), np.array(UNIT_COSTS), 26.0, 4.0
    nash = np.linalg.solve((2 * own - cross) * np.eye(3) - cross, base + (own - cross) * costs)
    numbers = {"base": base, "own": own, "cross": cross, "loss_unit": float(loss_unit)}
    return _sellers(Box(20, 200), _linear_demand, nash, None, costs=costs, **numbers)


def _logit_demand(i: int, x: Array, p: Any) -> float:
    total = 1.0
    for j in range(len(x)):
        total += math.exp(p.appeal[j] - p.sensitivity * x[j])
    return p.customers * math.exp(p.appeal[i] - p.sensitivity * x[i]) / total


def _logit_market(
    prices: Box,
    appeal: Any,
    sensitivity: float,
    customers: float,
    costs: Any,
    price_cost: float = 0.0,
    noise: float | None = None,
) -> Game:
    appeal, costs = np.array(appeal, float), np.array(costs, float)

    def gradient_per_sale(x: Array) -> Array:
        weights = np.exp(appeal - sensitivity * x)
        shares = weights / (1 + weights.sum())
        lost_margin = sensitivity * (1 - shares) * (x - costs)
        return lost_margin - 1 + 2 * price_cost * x / (customers * shares)

    nash = root(gradient_per_sale, costs + 1 / sensitivity)
    numbers = {"appeal": appeal, "sensitivity": sensitivity, "customers": customers}
    return _sellers(
        prices, _logit_demand, nash, noise, costs=costs, price_cost=price_cost, **numbers
    )


def logit3() -> Game:
    """Three firms set prices in [20, 200] against a logit demand, and sell Poisson amounts.

    fᵢ = M exp(aᵢ − b xᵢ) / (1 + Σⱼ exp(aⱼ − b xⱼ)), with a = (2, 2.4, 2.8), b = 0.03 and M = 5000.
    The loss is that of `price_war`.

    >>> import opgd
    >>> opgd.games.logit3().equilibrium.round(2)
    array([72.13, 79.45, 87.28])
    """
    return _logit_market(Box(20, 200), (2, 2.4, 2.8), 0.03, 5000.0, UNIT_COSTS)


def logit8() -> Game:
    """Eight firms set prices in [1, 6] against a logit demand, and sell Poisson amounts.

    The demand is as in `logit3`, with a spaced evenly from 1 to 2, b = 1 and M = 1000.
    ℓᵢ = −z (xᵢ − 1).

    >>> import opgd
    >>> opgd.games.logit8().equilibrium[[0, -1]].round(2)
    array([2.07, 2.18])
    """
    return _logit_market(Box(1, 6), np.linspace(1, 2, 8), 1.0, 1000.0, np.ones(8))


def price_shopping() -> Game:
    """Two ride-hailing companies set prices in [5, 25] for riders who compare them.

    The demand is as in `logit3`, with a = (1.67, 1.84), b = 0.213 and M = 9435, which fit a
    sample of the Boston rides, and Gaussian noise of deviation 10. ℓᵢ = −z xᵢ + 10 xᵢ².

    >>> import opgd
    >>> opgd.games.price_shopping().equilibrium.round(2)
    array([6.86, 7.23])
    """
    return _logit_market(Box(5, 25), (1.67, 1.84), 0.213, 9435.0, (0, 0), 10.0, noise=10.0)


def cournot(firms: int = 10) -> Game:
    """Firms choose quantities in [0, 20], and each sees the price with noise of deviation 3.

    fᵢ = 100 − Σx and ℓᵢ = (cᵢ − z) xᵢ, with the unit costs c spaced evenly from 5 to 9.

    Args:
        firms: How many there are. A few all produce 20; of very many, the dearest produce nothing.

    >>> import opgd
    >>> opgd.games.cournot().equilibrium[[0, -1]].round(2)
    array([10.45,  6.45])
    """
    require_count(firms, "firms")
    costs, capacity, highest_price = np.linspace(5, 9, firms), 20.0, 100.0
    # At the equilibrium a firm supplies the price less its cost, within its bounds. The price that
    # leads to each supply is piecewise linear in it, so interpolating between the kinks is exact.
    kinks = np.sort([0, *costs, *(costs + capacity), highest_price])
    supplies = np.clip(kinks[:, None] - costs, 0, capacity).sum(axis=1)
    price = np.interp(highest_price, kinks + supplies, kinks)
    return Game(
        [Box(0, capacity)] * firms,
        response=lambda i, x, p: p.highest_price - x.sum(),
        noise=3.0,
        loss=lambda i, x, z, p: (p.costs[i] - z) * x[i],
        loss_gradient=lambda i, x, z, p: (p.costs[i] - z, -x[i]),
        parameters={"costs": costs, "highest_price": highest_price},
        equilibrium=np.clip(price - costs, 0, capacity),
    )


def gaussian_pricing(size: int = 100) -> Game:
    """One seller prices many goods in [0, 5]; after Izzo, Ying and Zou (2021).

    ℓ = −⟨θ, z⟩ with z ~ N(μ − εθ, I), so the optimum is μ/2ε and the stable point μ/ε. The
    constants are this library's: ε = 2, and μ is uniform on [6, 7] from a generator with seed 0.

    Args:
        size: The number of goods.

    >>> import opgd
    >>> opgd.games.gaussian_pricing(2).equilibrium.round(2)
    array([1.66, 1.57])
    """
    require_count(size, "size")
    base, sensitivity = np.random.default_rng(0).uniform(6, 7, size), 2.0

    def loss(i: int, x: Array, z: Array, p: Any) -> float:
        revenue = 0.0
        for k in range(len(x)):
            revenue += x[k] * z[k]
        return -revenue

    return Game(
        [Box(0, 5, size=size)],
        response=lambda i, x, p: p.base - p.sensitivity * x,
        noise=1.0,
        loss=loss,
        loss_gradient=lambda i, x, z, p: (-z, -x),
        parameters={"base": base, "sensitivity": sensitivity},
        equilibrium=base / (2 * sensitivity),
    )
