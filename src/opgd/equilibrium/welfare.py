"""The social optimum, and what competition costs beside it."""

from collections.abc import Sequence

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium import differences
from opgd.equilibrium.certificate import TOLERANCE
from opgd.equilibrium.expectation import DRAWS
from opgd.equilibrium.model import Model, modelled
from opgd.equilibrium.newton import first_order_point
from opgd.equilibrium.search import minimise
from opgd.equilibrium.solve import STARTS, Search
from opgd.errors import InputError
from opgd.game import Game

ROUNDING = 4 * differences.EPSILON


def social_optimum(game: Game, *, draws: int = DRAWS) -> Array:
    """The joint action of least social cost, by a global search.

    argmin Σᵢ Lᵢ(x) over all feasible x.

    Args:
        game: A game with a `response`.
        draws: As in `expected_loss`.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, response=lambda i, x: 6 - sum(x), loss=loss)
    >>> print(opgd.social_optimum(game).sum().round(6))
    3.0
    """
    with modelled(game, draws) as model:
        return _optimum(model, [model.point])


def price_of_anarchy(game: Game, *, starts: int = STARTS, draws: int = DRAWS) -> float:
    """The social cost at the worst Nash equilibrium found, over that at the social optimum.

    With positive costs it is at least 1. With negative costs (profits) it is at most 1, and is
    the share of the best total profit that competition keeps.

    Args:
        game: A game with a `response`.
        starts: As in `nash_equilibria`.
        draws: As in `expected_loss`.

    Raises:
        InputError: If the optimal cost is zero, or the two costs have opposite signs.
        NoEquilibriumError: If no equilibrium is found.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, response=lambda i, x: 6 - sum(x), loss=loss)
    >>> round(opgd.price_of_anarchy(game), 6)
    0.888889
    """
    with modelled(game, draws) as model:
        return _price_of_anarchy(model, starts)


def _price_of_anarchy(model: Model, starts: int) -> float:
    search = Search(model, starts)
    equilibria = sorted(search.equilibria(), key=lambda x: model.losses_at(x).sum())
    if not equilibria:
        raise search.failure()
    worst = model.losses_at(equilibria[-1]).sum()
    losses = model.losses_at(optimum := _optimum(model, equilibria[:1]))
    best, zero = (
        losses.sum(),
        TOLERANCE * model.around(optimum).scales.sum() + ROUNDING * np.abs(losses).sum(),
    )
    if abs(best) <= zero or (best < 0 and worst > zero):
        raise InputError(
            f"the social cost is {worst:.6g} at the worst equilibrium and {best:.6g} at the "
            "optimum. Their ratio means nothing if the second is zero or the signs differ: "
            "compare their difference, from expected_loss"
        )
    return float(worst / best)


def _optimum(model: Model, guesses: Sequence[Array]) -> Array:
    region = model.region

    def cost(x: Array) -> float:
        return float(model.losses_at(x).sum())

    rough = None if model.rough is model else lambda x: float(model.rough.losses_at(x).sum())
    least, x = minimise(cost, region, guesses, rough)
    region.require_within_horizon(x, "the social cost")

    # Values locate a minimum to only half their digits; the gradient does better.
    region = differences.framed(cost, region, x)
    nearby = region.neighbours(x, region.unit / 2, 16)
    scale = differences.typical_size(np.diff([cost(point) for point in nearby]))

    def gradient(y: Array) -> Array:
        return differences.gradient(cost, region, y, scale)

    def hessian(y: Array) -> Array:
        steps = differences.steps(region, y, least, scale, 2)
        return differences.derivative(gradient, region, y, steps)

    refined = first_order_point(gradient, hessian, region, x, scale)
    slack = ROUNDING * (np.abs(model.losses_at(x)).sum() + scale)
    return refined if cost(refined) <= least + slack else x
