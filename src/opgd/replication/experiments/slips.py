"""The cosine game as a slip in its gradient would make it. It tests a cause of Figure 2b."""

from typing import Any

from opgd.arrays import Array
from opgd.game import Game
from opgd.games.synthetic import cosine


def slipped(own_square: float, own_linear: float, noise: float = 0.2) -> Game:
    """The loss's term xᵢ² − xᵢ becomes own_square · xᵢ² + own_linear · xᵢ.

    The game states no equilibrium, since errors are still measured from the paper's.
    """
    paper: Any = cosine(noise)
    mean, stated_loss, stated_gradient = paper.response, paper.loss, paper.loss_gradient

    def loss(i: int, x: Array, z: float, p: Any) -> float:
        return stated_loss(i, x, z) + (p.square * x[i] + p.linear) * x[i]

    def gradient(i: int, x: Array, z: float, p: Any) -> tuple[float, float]:
        own, in_data = stated_gradient(i, x, z)
        return own + 2 * p.square * x[i] + p.linear, in_data

    return Game(
        paper.actions,
        response=lambda i, x, p: mean(i, x),
        noise=noise,
        loss=loss,
        loss_gradient=gradient,
        parameters={"square": own_square - 1.0, "linear": own_linear + 1.0},
    )
