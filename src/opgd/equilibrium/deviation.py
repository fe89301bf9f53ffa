"""What each agent loses at a joint action, and what it could gain by deviating alone."""

from typing import Any

import numpy as np

from opgd.arrays import Array, finite_array, require_count
from opgd.equilibrium.expectation import DRAWS
from opgd.equilibrium.model import Model, modelled
from opgd.errors import InputError
from opgd.game import Game


def expected_loss(game: Game, x: Any, *, draws: int = DRAWS, with_error: bool = False) -> Any:
    """Each agent's expected loss at x.

    Lᵢ(x) = E ℓᵢ(x, zᵢ) with zᵢ ~ Dᵢ(x); equation (2.1).

    Args:
        game: A game with a `response`.
        x: A feasible joint action.
        draws: How many draws of `sample` are averaged, if a loss is not affine in z.
        with_error: Return the pair of it and its standard error, which is 0 unless it is estimated.

    >>> import opgd
    >>> loss = lambda i, x, z: z**2
    >>> game = opgd.Game([opgd.Box(0, 5)], response=lambda i, x: x[0], noise=2, loss=loss)
    >>> opgd.expected_loss(game, [3])
    array([13.])
    """
    with modelled(game, draws, finite_array(x, "x")) as model:
        losses = _defined_losses(model)
        return (
            (losses, np.array([each.error(model.point) for each in model.losses]))
            if with_error
            else losses
        )


def best_response(
    game: Game, i: int, x: Any, *, draws: int = DRAWS, progress: bool | None = None
) -> Array:
    """Agent i's best action against the others' actions in x, by a global search.

    argmin Lᵢ(y, x₋ᵢ) over y in agent i's set. If its action in x is as good, that is returned.

    Args:
        game: A game with a `response`.
        i: The agent's index, from 0.
        x: A feasible joint action.
        draws: As in `expected_loss`.
        progress: Whether to show a bar on a long search; by default, on a terminal.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, response=lambda i, x: 6 - sum(x), loss=loss)
    >>> opgd.best_response(game, 0, [0, 1]).round(6)
    array([2.5])
    """
    with modelled(game, draws, finite_array(x, "x"), progress) as model:
        require_count(i, "the agent's index i", least=0, most=game.agents - 1)
        return _respond(model, i)[1].copy()


def best_response_gain(
    game: Game,
    x: Any,
    *,
    draws: int = DRAWS,
    with_error: bool = False,
    progress: bool | None = None,
) -> Any:
    """How much each agent can lower its expected loss by deviating alone, by a global search.

    Lᵢ(x) − min Lᵢ(y, x₋ᵢ) over y. It is never negative, and zero for all at a Nash equilibrium.

    Args:
        game: A game with a `response`.
        x: A feasible joint action.
        draws: As in `expected_loss`.
        with_error: Likewise.
        progress: Whether to show a bar on a long search; by default, on a terminal.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, response=lambda i, x: 6 - sum(x), loss=loss)
    >>> opgd.best_response_gain(game, [0, 1]).round(6)
    array([6.25, 4.  ])
    """
    with modelled(game, draws, finite_array(x, "x"), progress) as model:
        least, actions = zip(*(_respond(model, i) for i in model.agents), strict=True)
        gains = _defined_losses(model) - least
        if not with_error:
            return gains
        return gains, np.array([model.error(i, model.point, actions[i]) for i in model.agents])


def _defined_losses(model: Model) -> Array:
    if not np.isfinite(losses := model.losses_at(model.point)).all():
        raise InputError(f"an agent's expected loss is not finite at x = {model.point}")
    return losses


def _respond(model: Model, i: int) -> tuple[float, Array]:
    loss, action = model.respond(i, model.point)
    model.regions[i].require_within_horizon(action, f"agent {i}'s expected loss")
    return loss, action
