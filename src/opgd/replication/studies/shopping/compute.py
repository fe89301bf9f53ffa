"""The study's numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium import monotonicity, nash
from opgd.errors import InputError
from opgd.replication.experiments.batches import Batch, Batches, series_of
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.rideshare.shopping import explained_share
from opgd.replication.rideshare.shopping_fit import read_fit
from opgd.replication.settings.building import arguments_of, call_checked
from opgd.replication.studies.procedure import check
from opgd.tables import write_csv

MONOTONICITY_POINTS = 1024


def compute(
    fitted: Path,
    batches: Paths,
    games: dict[str, Any],
    companies: list[str],
    seed: int,
    resamples: int,
    table: Path,
    findings: Path,
) -> dict[str, str]:
    """`games` has the game's settings for each run."""
    fit, read = read_fit(fitted), Batches(batches, seed, resamples)
    series, market = series_of(games, "shopping"), fit.market
    options = [arguments_of(games[run]) for run in series.values()]
    if any(each != options[0] for each in options):
        raise InputError("every series of experiments.shopping must play the same game")
    game = call_checked(market.game, options[0])
    equilibrium = nash(game)
    best = check(market, game, equilibrium[None])
    ends = {name: check(market, game, read.final_actions(run)) for name, run in series.items()}
    rows = [
        {"algorithm": name, "seed": None if checked is best else index, "company": company}
        | checked.cells(index, i)
        | {"data": fit.data}
        for name, checked in ({"nash": best} | ends).items()
        for index in range(len(checked.price))
        for i, company in enumerate(companies)
    ]
    write_csv(table, rows)

    def away(batch: Batch) -> Array:
        return market.span * np.linalg.norm(batch["actions"] - equilibrium, axis=-1)

    storage.save(
        findings,
        market=market,
        targets=fit.targets,
        at_equal_prices=market.at_equal_prices(),
        explained=explained_share(market, fit.targets),
        capped=np.isclose(market.riders, fit.most_riders),
        monotone_share=monotonicity(game, points=MONOTONICITY_POINTS).share,
        cornered=np.isclose(equilibrium, equilibrium.round()).any(),
        nash=best,
        ends=ends,
        distances={name: read.curve(run, away) for name, run in series.items()},
        companies=companies,
        data=fit.data,
    )
    return {"rides": fit.data}
