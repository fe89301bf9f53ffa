"""Textbook games with known equilibria, in any units and within generous bounds or none."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from opgd import Box, Game, Simplex


class Case(NamedTuple):
    game: Game
    is_right: Callable  # of a joint action, by a closed form or by brute force


def _market(rng, size, profit, answer, low=0.0):
    """`profit(i, x)` in natural units, in which the equilibrium is `answer`."""
    unit, money = 10 ** rng.uniform(-4, 5), 10 ** rng.uniform(-6, 8)
    fixed_cost = rng.choice([0, 0, 3.0])
    high = np.inf if rng.random() < 0.2 else answer.max() * 2 * 10 ** rng.uniform(0, 4)
    start = None if high < np.inf else unit * (low + answer.max() * rng.uniform(0.1, 3, size))
    game = Game(
        [Box(low * unit, high * unit)] * size,
        response=lambda i, x: profit(i, x / unit),
        loss=lambda i, x, z: money * (fixed_cost - z),
        start=start,
    )
    return Case(game, lambda x: np.allclose(x / unit, answer, rtol=0, atol=1e-4 * answer.max()))


def cournot(rng):
    n = rng.integers(2, 7)
    costs = np.sort(rng.uniform(0.5, rng.choice([2, 8]), n))
    for active in range(n, 0, -1):  # the dearest firms may stay out
        price = (10 + costs[:active].sum()) / (active + 1)
        if price > costs[active - 1]:
            break
    floor = rng.choice([0, -np.inf])

    def profit(i, x):
        return (max(floor, 10 - x.sum()) - costs[i]) * x[i]

    return _market(rng, n, profit, np.maximum(price - costs, 0))


def linear_bertrand(rng):
    """Buyers leave above a price that is at most twice the stand-alone one."""
    n = rng.integers(2, 5)
    size, cross = rng.uniform(5, 7, n), rng.uniform(0, 0.5) / (n - 1)
    costs = rng.uniform(0, 1, n) * rng.choice([2, 4.9])
    answer = np.linalg.solve((2 + cross) * np.eye(n) - cross, size + costs)
    others = ~np.eye(n, dtype=bool)

    def profit(i, x):
        rivals = np.minimum(x[others[i]], 14).sum()
        return max(0.0, size[i] - x[i] + cross * rivals) * (x[i] - costs[i])

    return _market(rng, n, profit, answer)


def logit_bertrand(rng):
    n = rng.integers(2, 6)
    quality, costs = rng.uniform(0, 6, n), rng.uniform(0, 3, n)

    def shares(x):
        weights = np.exp(quality - x)
        return weights / (1 + weights.sum())

    answer = costs + 1
    for _ in range(2000):
        answer = 0.9 * answer + 0.1 * (costs + 1 / (1 - shares(answer)))
    return _market(rng, n, lambda i, x: shares(x)[i] * (x[i] - costs[i]), answer)


def elastic_bertrand(rng):
    n = rng.integers(2, 5)
    elasticity, costs, cross = rng.uniform(1.3, 6, n), rng.uniform(1, 3, n), rng.uniform(0, 0.3)
    others = ~np.eye(n, dtype=bool)

    def profit(i, x):
        return x[i] ** -elasticity[i] * x[others[i]].prod() ** cross * (x[i] - costs[i])

    return _market(rng, n, profit, costs * elasticity / (elasticity - 1), rng.choice([0, 0.01]))


def contest(rng):
    n = rng.integers(2, 6)
    prizes = np.sort(rng.uniform(3, 10, n))[::-1]
    for active in range(n, 1, -1):
        total = (active - 1) / (1 / prizes[:active]).sum()
        if total < prizes[active - 1]:
            break
    answer = np.maximum(total * (1 - total / prizes), 0)
    return _market(rng, n, lambda i, x: prizes[i] * x[i] / x.sum() - x[i], answer)


def matrix(rng):
    shape = rng.integers(2, 7, 2) if rng.random() < 0.8 else rng.integers(2, 4, 3)
    payoffs = rng.integers(-5, 6, (len(shape), *shape)).astype(float)
    if rng.random() < 0.3:
        payoffs += rng.normal(size=payoffs.shape)
    if rng.random() < 0.5:
        payoffs[-1] = -payoffs[:-1].sum(axis=0)
    money = 10 ** rng.uniform(-6, 8)
    parts = [slice(end - size, end) for size, end in zip(shape, np.cumsum(shape), strict=True)]
    own_first = [np.moveaxis(table, i, 0) for i, table in enumerate(payoffs)]

    def by_strategy(i, x):
        table = own_first[i]
        for part in reversed(parts[:i] + parts[i + 1 :]):
            table = table @ x[part]
        return table

    def payoff(i, x):
        return by_strategy(i, x) @ x[parts[i]]

    def is_right(x):
        return all(by_strategy(i, x).max() - payoff(i, x) < 1e-6 for i in range(len(shape)))

    actions = [Simplex(int(size)) for size in shape]
    return Case(Game(actions, response=payoff, loss=lambda i, x, z: -money * z), is_right)


FAMILIES = [cournot, linear_bertrand, logit_bertrand, elastic_bertrand, contest, matrix]


def case(number):
    return FAMILIES[number % len(FAMILIES)](np.random.default_rng(number))
