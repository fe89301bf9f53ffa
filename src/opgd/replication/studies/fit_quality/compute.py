"""The study's numbers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.outputs import storage
from opgd.replication.paper.outcomes import outcome_at
from opgd.replication.paper.published import LEARNERS, is_papers_market, published_numbers
from opgd.replication.rideshare.demand import READINGS, Demand, fit_demand
from opgd.replication.rideshare.market import read_market
from opgd.replication.studies.fit_quality import SQUARE_POINTS
from opgd.replication.studies.procedure import Procedure
from opgd.run.statistics import interval, resampled_mean
from opgd.tables import Row, write_csv


def held_out_error(fit: Callable[..., Demand], counts: Array, folds: int) -> float:
    """The root mean squared error at prices left out of the fit, over that of the mean count.

    All readings face one test: a company's count at each grid price, zeros included, with the
    rival's price distributed as in its rides.
    """
    size = counts.shape[1]
    x, errors = np.linspace(0, 1, size), np.zeros(2)
    for i, fold in np.ndindex(2, min(folds, size)):
        left_out = np.arange(size) % folds == fold
        kept = np.ones(counts.shape, bool)
        kept[i, left_out] = False
        by_own_price = np.moveaxis(fit(kept=kept).surface(x, x)[i], i, 0)
        truth, weights = counts[i, left_out], counts[1 - i] / counts[1 - i].sum()
        errors += [
            (np.square(by_own_price[left_out] - truth[:, None]) * weights).sum(),
            np.square(counts[i, ~left_out].mean() - truth).sum(),
        ]
    return float(np.sqrt(errors[0] / errors[1])) if errors[1] else np.inf


def negative_share(demand: Demand) -> float:
    x = (np.arange(SQUARE_POINTS) + 0.5) / SQUARE_POINTS
    return float((demand.surface(x, x) < 0).mean())


def _against_figure3(
    procedure: Procedure, resamples: int, demand: Demand, learner: str, comparable: bool
) -> Row:
    """The procedure's mean prices on this fit, and their Euclidean distances from the paper's."""
    game, paper = procedure.game(demand, learner), published_numbers()["figure3"][learner]
    finals = procedure.rerun(game, learner).final
    mean, again = resampled_mean(finals, resamples, [procedure.seed, *learner.encode()])
    outcome = outcome_at(demand, game, mean[None])
    lower, upper = interval(np.linalg.norm(demand.price(again) - paper["price"], axis=1))
    distances = {
        "price_distance": np.linalg.norm(outcome.price - paper["price"]),
        "price_distance_lower": lower,
        "price_distance_upper": upper,
        "revenue_distance": np.linalg.norm(outcome.revenue - paper["revenue"]),
    }
    cells = {"price_1": outcome.price[0, 0], "price_2": outcome.price[0, 1]}
    cells |= distances if comparable else dict.fromkeys(distances)
    return {f"{learner}_{name}": value for name, value in cells.items()}


def compute(
    fitted: Path,
    demand: dict[str, Any],
    fit_quality: dict[str, Any],
    figure3: dict[str, Any],
    seed: int,
    resamples: int,
    table: Path,
    findings: Path,
) -> dict[str, str]:
    market, procedure = read_market(fitted), Procedure(figure3, seed)
    prices, comparable = market.demand.prices, is_papers_market(market.route, market.companies)
    rows = []
    for reading in READINGS:
        for ridge in sorted({*fit_quality["ridges"], demand["ridge"]}):
            fit = partial(fit_demand, prices, market.counts, reading, ridge, demand["kernel_scale"])
            model = fit().in_own_units(market.counts, market.data)
            row: Row = {
                "reading": reading,
                "ridge": ridge,
                "held_out_error": held_out_error(fit, market.counts, fit_quality["folds"]),
                "negative_share": negative_share(model),
            }
            for learner in LEARNERS:
                row |= _against_figure3(procedure, resamples, model, learner, comparable)
            rows.append(row | {"data": market.data})
    write_csv(table, rows)
    step = prices[1] - prices[0]
    storage.save(findings, rows=rows, chosen=demand, comparable=comparable, price_step=step)
    return {"rides": market.data}
