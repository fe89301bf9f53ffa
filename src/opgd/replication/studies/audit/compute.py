"""The study's numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium import best_response, monotonicity, nash_equilibria
from opgd.game import Game
from opgd.replication.outputs import storage
from opgd.replication.paper.published import LEARNERS
from opgd.replication.rideshare.market import Market, read_market
from opgd.replication.studies.audit import Trial
from opgd.replication.studies.gains import Check
from opgd.replication.studies.procedure import Procedure, at_floor, check
from opgd.tables import Row, write_csv

COLUMNS = [
    "point",
    "algorithm",
    "index",
    "company",
    "start_price",
    "price",
    "rival_price",
    "revenue",
    "best_response_gain",
    "gain_share",
    "data",
]


def compute(
    fitted: Path,
    seeds: int,
    response_points: int,
    figure3: dict[str, Any],
    seed: int,
    table: Path,
    findings: Path,
) -> dict[str, str]:
    """`seeds` and `response_points` are the settings of the section `audit`."""
    market, procedure = read_market(fitted), Procedure(figure3, seed)
    demand = market.demand
    game = procedure.game(demand, LEARNERS[0])
    found = nash_equilibria(game)
    equilibria = demand.price(found)
    responses = demand.price(_best_responses(game, response_points))
    trials = {learner: _trial(procedure, market, learner, seeds) for learner in LEARNERS}

    rows = _rows(market, "equilibrium", check(demand, game, found)) if len(found) else []
    for learner, trial in trials.items():
        rows += _rows(market, "mean", trial.mean, learner)
        rows += _rows(market, "seed", trial.ends, learner, trial.starts)
    for i, company in enumerate(market.companies):
        rows += [
            _row(market, "best response", index, company) | {"price": p[i], "rival_price": p[1 - i]}
            for index, p in enumerate(responses[i])
        ]

    write_csv(table, rows)
    storage.save(
        findings,
        equilibria=equilibria,
        responses=responses,
        trials=trials,
        monotonicity=monotonicity(game),
        window=demand.prices[[0, -1]],
        companies=market.companies,
        data=market.data,
    )
    return {"rides": market.data}


def _best_responses(game: Game, count: int) -> Array:
    """For each company, the joint actions at which it answers an even grid of its rival's."""
    points = np.tile(np.linspace(0, 1, count)[:, None], (2, 1, 2))
    for i, index in np.ndindex(2, count):
        points[i, index, i] = best_response(game, i, points[i, index]).item()
    return points


def _trial(procedure: Procedure, market: Market, learner: str, seeds: int) -> Trial:
    demand, averaged = market.demand, procedure.seeds(learner)
    game = procedure.game(demand, learner)
    result = procedure.rerun(game, learner, range(max(seeds, averaged)))
    mean = result.final[:averaged].mean(axis=0, keepdims=True)
    starts, ends = demand.price(result.actions[:, 0]), check(demand, game, result.final)
    return Trial(starts, ends, check(demand, game, mean), averaged, at_floor(demand, ends.price))


def _row(market: Market, point: str, index: int, company: str) -> Row:
    named = {"point": point, "index": index, "company": company, "data": market.data}
    return dict.fromkeys(COLUMNS) | named


def _rows(
    market: Market, point: str, checked: Check, learner: str = "", starts: Array | None = None
) -> list[Row]:
    return [
        _row(market, point, index, company)
        | {"algorithm": learner, "start_price": None if starts is None else starts[index, i]}
        | checked.cells(index, i)
        for index in range(len(checked.price))
        for i, company in enumerate(market.companies)
    ]
