"""The fits and runs on each resample of the rides."""

from pathlib import Path
from typing import Any

from opgd.equilibrium import nash
from opgd.replication.paper.outcomes import outcome_at
from opgd.replication.rideshare.count import grid_counts, on_route, price_grid, resampled
from opgd.replication.rideshare.demand import fit_demand
from opgd.replication.rideshare.shopping import fit_shopping
from opgd.replication.rideshare.shopping_fit import route_rows, targets_of
from opgd.replication.rideshare.steps import read_counts
from opgd.replication.settings.building import arguments_of, call_checked
from opgd.replication.studies.procedure import Procedure
from opgd.replication.studies.shards import work_on_share


def run_shard(
    counts: Path,
    summary: Path,
    market: dict[str, Any],
    demand: dict[str, Any],
    sample_scale: float,
    uncertainty: dict[str, int],
    figure3: dict[str, Any],
    shopping_game: dict[str, Any],
    seed: int,
    share: list[int],
    shard: Path,
) -> dict[str, str]:
    """Write each method's outcome for this `share` of the resamples."""
    table, kind, scale = read_counts(counts, sample_scale)
    rides, prices = on_route(table, market), price_grid(market)
    procedure, most_riders = Procedure(figure3, seed), route_rows(summary) * scale

    def replicate(index: int) -> dict[str, Any]:
        """Replicate 0 is the data itself, with the seeds of Figure 3."""
        entropy = [seed, *b"uncertainty", index]
        drawn = (
            rides.assign(rides=resampled(rides["rides"].to_numpy(), entropy)) if index else rides
        )
        scaled = grid_counts(drawn, market) * scale
        fit = fit_demand(prices, scaled, **demand).in_own_units(scaled, kind)
        outcomes = {
            learner: outcome_at(fit, *end)
            for learner, end in procedure.reported(fit, index).items()
        }
        shopping = fit_shopping(prices, targets_of(drawn, market) * scale, most_riders)
        game = call_checked(shopping.game, arguments_of(shopping_game))
        outcomes["shopping_nash"] = outcome_at(shopping, game, nash(game)[None])
        return {"data": kind} | {
            method: [values[0].tolist() for values in vars(outcome).values()]
            for method, outcome in outcomes.items()
        }

    work_on_share(range(1 + uncertainty["resamples"]), replicate, share, shard)
    return {"rides": kind}
