"""The procedure of Figure 3 on each route."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.paper.outcomes import outcome_at
from opgd.replication.paper.published import LEARNERS
from opgd.replication.rideshare.count import grid_counts, price_grid
from opgd.replication.rideshare.demand import Demand, fit_demand
from opgd.replication.rideshare.steps import read_counts
from opgd.replication.studies.procedure import Procedure, at_floor, check
from opgd.replication.studies.shards import work_on_share
from opgd.tables import Row

NUMBERS = ("price_1", "price_2", "revenue_1", "revenue_2", "social_cost", "gain_share")
RESULTS = [
    *(f"{learner}_{number}" for learner in LEARNERS for number in NUMBERS),
    "at_lowest_prices",
]


def run_shard(
    counts: Path,
    market: dict[str, Any],
    demand: dict[str, Any],
    sample_scale: float,
    least_rides: int,
    count_scale: float,
    figure3: dict[str, Any],
    seed: int,
    share: list[int],
    shard: Path,
) -> dict[str, str]:
    """Write a row for each route in this `share` of them."""
    table, kind, scale = read_counts(counts, sample_scale)
    procedure, least, scale = Procedure(figure3, seed), least_rides, scale * count_scale

    def examine(route: tuple[tuple[str, str], Any]) -> Row:
        (source, destination), rides = route
        row: Row = {"source": source, "destination": destination}
        on_grid = grid_counts(rides, market | row)
        totals = dict(zip(market["companies"], on_grid.sum(axis=1).tolist(), strict=True))
        few = " and ".join(f"{name} has {n}" for name, n in totals.items() if n < least)
        row |= {
            "status": "skipped" if few else "run",
            "reason": few and f"Too few rides in the price window: {few}; each needs {least}.",
        }
        for number, (company, total) in enumerate(totals.items(), 1):
            row |= {f"company_{number}": company, f"rides_{number}": total}
        row |= dict.fromkeys(RESULTS)
        if not few:
            scaled = on_grid * scale
            fit = fit_demand(price_grid(market), scaled, **demand).in_own_units(scaled, kind)
            row |= _results(procedure, fit)
        return row | {"count_scale": scale, "data": kind}

    work_on_share(list(table.groupby(["source", "destination"])), examine, share, shard)
    return {"rides": kind}


def _results(procedure: Procedure, demand: Demand) -> Row:
    """What Figure 3 would show for this route."""
    row: Row = {}
    for learner, (game, mean) in procedure.reported(demand).items():
        outcome, share = outcome_at(demand, game, mean), check(demand, game, mean).worst_share[0]
        numbers = [*outcome.price[0], *outcome.revenue[0], outcome.loss.sum(), share]
        row |= {f"{learner}_{name}": float(n) for name, n in zip(NUMBERS, numbers, strict=True)}
    prices = np.array([row[f"{learner}_price_{i}"] for learner in LEARNERS for i in (1, 2)])
    row["at_lowest_prices"] = at_floor(demand, prices)
    return row
