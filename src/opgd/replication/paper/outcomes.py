"""Where each learner ends in the rideshare market: the numbers of Figure 3."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium import best_response, best_response_gain
from opgd.game import Game
from opgd.replication.experiments.batches import Batches
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.paper.published import LEARNERS
from opgd.replication.rideshare.demand import Demand, PriceWindow
from opgd.replication.rideshare.market import read_market
from opgd.run.statistics import resampled_mean
from opgd.tables import write_csv, write_formats


@dataclass(frozen=True)
class Outcome:
    """Both companies' numbers at some joint actions, each of shape (points, 2)."""

    price: Array
    revenue: Array
    loss: Array


def outcome_at(demand: PriceWindow, game: Game, points: Array) -> Outcome:
    """The fitted model's expectations. The loss is linear in demand, so the mean suffices."""
    rides = np.array([[game.mean(i, x) for i in range(2)] for x in points])
    loss = [
        [game.loss_at(i, x, z[i]) for i in range(2)] for x, z in zip(points, rides, strict=True)
    ]
    prices = demand.price(points)
    return Outcome(prices, prices * rides[..., 0], np.array(loss) * game.extra[0].unit)


def gain_at(game: Game, x: Array) -> Array:
    """What each company gains from its best response, in money."""
    return best_response_gain(game, x) * game.extra[0].unit


def _gain_by_deviating(demand: Demand, game: Game, points: Array) -> Array:
    """A lower bound at each point: the gain from the best response to the first of them."""
    losses, gains = outcome_at(demand, game, points).loss, np.zeros(points.shape)
    for i in range(2):
        moved = points.copy()
        moved[:, i] = best_response(game, i, points[0])
        gains[:, i] = losses[:, i] - outcome_at(demand, game, moved).loss[:, i]
    return np.maximum(gains, 0)


def tabulate(
    fitted: Path,
    batches: Paths,
    games: dict[str, dict[str, Any]],
    seed: int,
    resamples: int,
    table: Paths,
    ends: Path,
    outcomes: Path,
) -> dict[str, Any]:
    """Write Figure 3's `table`, every seed's last price to `ends`, and the resampled `outcomes`.

    `games` has the game's settings for each of the figure's runs.
    """
    market, runs = read_market(fitted), Batches(batches)
    demand, rows, seed_rows, resampled = market.demand, [], [], {}
    for learner in LEARNERS:
        run = f"figure3/{learner}"
        game = demand.game(games[run]["noise"], games[run]["price_cost"])
        finals = runs.final_actions(run)
        # The estimate, then its resamples.
        points = np.vstack(resampled_mean(finals, resamples, [seed, *run.encode()]))
        outcome, gain = outcome_at(demand, game, points), gain_at(game, points[0])
        spread = demand.price(finals).std(axis=0, ddof=1)
        for i, company in enumerate(market.companies):
            row = {"algorithm": learner, "company": company}
            numbers = {
                "price": outcome.price[0, i],
                "price_sd": spread[i],
                "revenue": outcome.revenue[0, i],
                "loss": outcome.loss[0, i],
                "best_response_gain": gain[i],
            }
            rows.append(row | numbers | {"data": market.data})
            seed_rows += [
                row | {"seed": index, "price": price, "data": market.data}
                for index, price in enumerate(demand.price(finals[:, i]))
            ]
        resampled[learner] = vars(outcome) | {
            "gain": _gain_by_deviating(demand, game, points),
            "seeds": len(finals),
        }
    write_formats(table, rows)
    write_csv(ends, seed_rows)
    names = {"data": market.data, "route": market.route, "companies": market.companies}
    storage.save(outcomes, learners=resampled, **names)
    return {"rides": market.data}
