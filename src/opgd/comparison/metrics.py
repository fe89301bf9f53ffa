"""What a comparison measures of each seed."""

from typing import Any

import numpy as np

from opgd.arrays import Array, nearest
from opgd.errors import InputError
from opgd.game import Game
from opgd.run.result import Result
from opgd.run.simulation import estimator, log_grid
from opgd.run.truth import Truth

LABELS = {
    "error": "Squared distance from the equilibrium",
    "gain": "Sum of best-response gains",
    "regret": "Regret of all deployed actions",
}


def require_metric(metric: str) -> None:
    if metric not in LABELS:
        raise InputError(f"the metric is one of {', '.join(LABELS)}, not {metric!r}")


def recorded(length: int, metric: str, per_decade: int = 20) -> Any:
    """The counts at which to measure. Each gain takes a search, so those are few."""
    if metric != "gain":
        return log_grid(length, per_decade)
    return np.unique(np.geomspace(min(10, length), length, 8).round().astype(np.int64))


def equilibria_of(game: Game, metric: str, target: Any, length: int) -> Array | None:
    if not isinstance(game, Game):
        raise InputError(f"the game must be an opgd.Game, not {game!r}")
    if metric == "gain":
        return None
    if target is not None:
        return game.joint(target, "target")[None]
    # Searches from scattered points find the equilibria near which a run may end.
    rng = np.random.default_rng(0)
    scattered = np.array([game.trial_point(rng) for _ in range(32)])
    return Truth(game, estimator(length)).equilibria(scattered)


def score(game: Game, result: Result, metric: str, equilibria: Array | None) -> Array:
    """By seed and recorded count. An error is from the equilibrium nearest to a seed's end."""
    if metric == "regret":
        assert result.regret is not None
        return result.regret
    if metric == "error":
        assert equilibria is not None
        targets = equilibria[nearest(equilibria, result.final)[0]]
        return np.square(result.actions - targets[:, None]).sum(axis=-1)
    distinct, places = np.unique(result.actions.reshape(-1, game.size), axis=0, return_inverse=True)
    return np.array([_gain(game, x) for x in distinct])[places].reshape(result.actions.shape[:2])


def _gain(game: Game, x: Array) -> float:
    """By a global search or, for a game without a response, estimated near x from samples."""
    if game.response is None:
        from opgd.run.check import check

        return float(check(game, x).gain.sum())
    from opgd.equilibrium import best_response_gain

    return float(best_response_gain(game, x, progress=False).sum())
