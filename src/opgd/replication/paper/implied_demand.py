"""A test of Figure 3 that needs no learner: its revenues over its prices are four demands.

A fit that follows the paper's recipe must give those at the published prices, whatever the seeds.
"""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.paper.published import LEARNERS, is_comparable, published_numbers
from opgd.replication.rideshare.count import grid_counts, price_grid, resampled
from opgd.replication.rideshare.demand import READINGS, fit_demand
from opgd.replication.rideshare.steps import read_counts
from opgd.run.statistics import interval
from opgd.tables import Row, write_csv

COLUMNS = "reading algorithm company price implied fitted lower upper counted most_counted data"


def tabulate(
    counts: Path,
    market: dict[str, Any],
    demand: dict[str, Any],
    sample_scale: float,
    implied_demand: dict[str, int],
    level: float,
    seed: int,
    table: Path,
) -> dict[str, str]:
    """The table is empty for other data, routes or companies, or a window without the prices."""
    found, kind, scale = read_counts(counts, sample_scale)
    paper, grid = published_numbers()["figure3"], price_grid(market)
    prices = np.array([paper[learner]["price"] for learner in LEARNERS])
    implied = np.array([paper[learner]["revenue"] for learner in LEARNERS]) / prices
    about = market | {"data": kind, "route": [market["source"], market["destination"]]}
    applies = is_comparable(about) and grid[0] <= prices.min() and prices.max() <= grid[-1]
    rides, x = grid_counts(found, market), (prices - grid[0]) / (grid[-1] - grid[0])

    def fitted(reading: str, drawn: Array) -> Array:
        settings: Any = demand | {"reading": reading}
        fit = fit_demand(grid, drawn * scale, **settings)
        return np.einsum("ikk->ki", fit.surface(x[:, 0], x[:, 1]))

    rng = np.random.default_rng([seed, *b"implied demand"])
    draws = [resampled(rides, rng) for _ in range(implied_demand["resamples"])]
    # A fit needs rides of both companies.
    draws = [rides, *(drawn for drawn in draws if drawn.any(axis=1).all())]
    rows: list[Row] = []
    for reading in READINGS if applies else ():
        values = np.array([fitted(reading, drawn) for drawn in draws])
        lower, upper = interval(values[1:], level)
        for k, i in np.ndindex(prices.shape):
            counted = np.interp(prices[k, i], grid, rides[i] * scale), rides[i].max() * scale
            numbers = prices[k, i], implied[k, i], values[0, k, i], lower[k, i], upper[k, i]
            cells = reading, LEARNERS[k], market["companies"][i], *numbers, *counted, kind
            rows.append(dict(zip(COLUMNS.split(), cells, strict=True)))
    write_csv(table, rows, COLUMNS.split())
    return {"rides": kind}
