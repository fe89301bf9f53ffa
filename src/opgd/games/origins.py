"""The ride-hailing market of Narang, Faulkner, Drusvyatskiy, Fazel and Ratliff.

`origin_demand.csv` has the mean and deviation of daily rides priced $10 to $14.50 in the Boston
data set, from the counts in GitHub's ratlifflj/performativepredictiongames.
"""

import csv
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from opgd.arrays import Array, require_number
from opgd.game import Game
from opgd.game.sets import Box

ORIGINS = 11


def demand_table() -> list[dict[str, str]]:
    """One row for each coordinate of the joint action: `company, origin, daily_mean, daily_sd`."""
    with open(Path(__file__).with_name("origin_demand.csv"), newline="") as file:
        return list(csv.DictReader(file))


def closed_form(parameters: Any, social: bool) -> Array:
    """The Nash equilibrium or the social optimum of `narang`, if no bound holds it back.

    The first-order conditions are two linear equations at each origin.
    """
    first, second = parameters.mean
    own, cross = parameters.own, parameters.cross / 2
    # A planner also counts what one company's price does to the other's demand.
    system = [
        [1 + own * first, -cross * (first + social * second)],
        [-cross * (second + social * first), 1 + own * second],
    ]
    return np.linalg.solve(
        np.moveaxis(np.array(system), -1, 0), parameters.mean.T[..., None] / 2
    ).T.ravel()


def narang(own: float = 0.15, cross: float = 0.075, limit: float = 10) -> Game:
    """Two companies each change their price at 11 origins, with loss −½ z·xᵢ + ½ ‖xᵢ‖².

    Demand is zᵢ = ζᵢ − own · mᵢ∘xᵢ + cross · mᵢ∘x₋ᵢ, where ζᵢ is Gaussian with the mean mᵢ.

    Args:
        own: The share of its demand that a company loses for each dollar that it adds.
        cross: The share that it gains for each dollar that its rival adds.
        limit: Price changes lie within ± this.

    >>> import opgd
    >>> opgd.games.narang().size
    22
    """
    require_number(own, "own", above=0)
    require_number(cross, "cross")
    rows = demand_table()
    mean, deviation = (
        np.array([float(row[column]) for row in rows]).reshape(2, ORIGINS)
        for column in ("daily_mean", "daily_sd")
    )

    def prices(i: int, x: Array) -> Array:
        return x[i * ORIGINS : (i + 1) * ORIGINS]

    def response(i: int, x: Array, p: Any) -> Array:
        return p.mean[i] * (1 - p.own * prices(i, x) + p.cross * prices(1 - i, x))

    def loss(i: int, x: Array, z: Array, p: Any) -> float:
        return 0.5 * np.sum((prices(i, x) - z) * prices(i, x))

    def gradient(i: int, x: Array, z: Array, p: Any) -> tuple[Array, Array]:
        return prices(i, x) - 0.5 * z, -0.5 * prices(i, x)

    parameters = {"mean": mean, "own": float(own), "cross": float(cross)}
    # With so weak a rival the game is strongly monotone, and has no other equilibrium.
    solved = closed_form(SimpleNamespace(**parameters), social=False) if abs(cross) <= own else None
    game = Game(
        [Box(-limit, limit, size=ORIGINS)] * 2,
        response=response,
        noise=deviation,
        loss=loss,
        loss_gradient=gradient,
        parameters=parameters,
        equilibrium=solved if solved is not None and abs(solved).max() <= limit else None,
    )
    game.is_bundled = True
    return game
