"""A numerical check of strong monotonicity, Definition 2.3."""

from dataclasses import dataclass

import numpy as np

from opgd.arrays import Array, require_count
from opgd.equilibrium.expectation import DRAWS
from opgd.equilibrium.model import Model, modelled
from opgd.equilibrium.region import Region
from opgd.errors import InputError
from opgd.game import Game
from opgd.game.sets import Simplex


@dataclass(frozen=True, eq=False)
class Monotonicity:
    """What `monotonicity` found. A negative modulus is a disproof; a positive one is evidence."""

    modulus: float  #: the smallest eigenvalue found
    where: Array  #: the joint action at which it was found
    share: float  #: the share of uniform points at which it is positive beyond rounding
    strongly_monotone: bool  #: whether it is so at every point tried, boundary points included


def monotonicity(game: Game, *, points: int | None = None, draws: int = DRAWS) -> Monotonicity:
    """Look for the largest τ with ⟨H(x) − H(y), x − y⟩ ≥ τ‖x − y‖² on the action sets.

    That is the least eigenvalue of (J + Jᵀ)/2 over all x, where J = ∂H/∂x is restricted to the
    directions in which the actions can move.

    Args:
        game: A game with a `response` and twice differentiable expected losses.
        points: How many uniform points to try. By default 256, falling to 16 in large games.
        draws: As in `expected_loss`.

    >>> import opgd
    >>> loss = lambda i, x, z: -z * x[i]
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, response=lambda i, x: 6 - sum(x), loss=loss)
    >>> found = opgd.monotonicity(game)
    >>> round(found.modulus, 4), found.share, found.strongly_monotone
    (1.0, 1.0, True)
    """
    with modelled(game, draws) as model:
        return _monotonicity(model.rough, points)


def _monotonicity(model: Model, points: int | None) -> Monotonicity:
    game = model.game
    region, basis = model.region, _tangent_basis(model.region)
    if points is None:
        points = int(np.clip(4096 // game.size**2, 16, 256))  # a Jacobian costs 4·size² losses
    require_count(points, "points")
    if not basis.size:
        raise InputError("every action is fixed, so there is no direction to be monotone in")

    def examine(x: Array) -> tuple[float, bool]:
        jacobian = model.jacobian(x)
        symmetric = (jacobian + jacobian.T) / 2
        sizes = np.maximum(np.abs(model.losses_at(x)), model.scales)
        # A loss's rounding error is divided by two steps, its cube root and its fourth root.
        error = (game.precision * sizes) ** (5 / 12) * model.scales ** (7 / 12)
        rounding = 128 * model.by_coordinate(error)
        # A change of units keeps the sign, and shows it when the sets' widths differ greatly.
        beyond_rounding = symmetric * np.outer(region.unit, region.unit) - np.diag(rounding)
        modulus, margin = (
            np.linalg.eigvalsh(basis.T @ matrix @ basis)[0]
            for matrix in (symmetric, beyond_rounding)
        )
        return float(modulus), bool(margin > 0)

    extremes = region.spread(max(points, 8))
    tried = np.vstack([region.uniform(points), extremes[:3], extremes[3::4]])
    moduli, positive = zip(*map(examine, tried), strict=True)
    worst = int(np.argmin(moduli))
    share = float(np.mean(positive[:points]))
    return Monotonicity(moduli[worst], tried[worst].copy(), share, all(positive))


def _tangent_basis(region: Region) -> Array:
    """Orthonormal columns that span the differences of feasible points."""
    from scipy.linalg import block_diag, null_space

    blocks = [
        null_space(np.ones((1, each.size)))
        if isinstance(each, Simplex)
        else np.eye(each.size)[:, each.high > each.low]
        for each in region.sets
    ]
    return block_diag(*blocks)
