"""What each agent could still gain near a point, from samples alone."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.adaptive.model import Model
from opgd.learners.adaptive_opgd import AdaptiveOPGD, solve_within
from opgd.learners.batch import Run
from opgd.run.simulation import simulate

NODES, WEIGHTS = np.polynomial.legendre.leggauss(4)


class Check(NamedTuple):
    """By agent, the `gain` and its standard `error`; by coordinate, the better `actions`."""

    gain: Array
    error: Array
    actions: Array


@dataclass(frozen=True, kw_only=True)
class _Standing(AdaptiveOPGD):
    """Fits the game around the point as `AdaptiveOPGD` does, but never leaves it."""

    point: Any

    def first_action(self, run: Run) -> Array:
        run.found = np.full(2 * run.game.agents + run.game.size, np.nan)
        if (abs(self.point - np.clip(self.point, *run.game.range)) > 0.05 * run.game.unit).any():
            raise InputError(f"x = {self.point} lies outside the range of the game's exploration")
        return self.point

    def _estimate(self, run: Run, model: Model) -> None:
        if run.remaining:
            return
        game, x = run.game, run.x
        gains, errors, actions = np.split(run.found, [game.agents, 2 * game.agents])
        for i, own in enumerate(game.slices):
            fixed = np.ones(game.size, bool)
            fixed[own] = False
            found = solve_within(run, model, model.field, x, fixed)
            move, middle = (found.x - x)[own], (found.x + x) / 2
            actions[own] = found.x[own]
            path = middle + np.outer(NODES / 2, found.x - x)
            gains[i] = max(-WEIGHTS @ model.field(path)[:, own] @ move / 2, 0)
            anchors = [model.anchor(j, middle) for j in range(game.agents)]
            noise = model.influences(middle, anchors)[:, own]
            # Even at an equilibrium, noise in the gradient shows as a small gain.
            spurious = np.sum((noise @ found.response[own, own].T) * noise)
            errors[i] = np.hypot(np.linalg.norm(noise @ move), spurious / np.sqrt(2))


def check(game: Game, x: Any, samples: int = 20_000, *, seed: int = 0) -> Check:
    """Estimate what each agent could gain near x by changing its action alone.

    The gain is Lᵢ(x) − min Lᵢ(y, x₋ᵢ), over the y in a window around xᵢ that is as wide as a
    polynomial fits the data. It needs no `response`. A gain within two or three standard errors of
    zero is no sign that x is off an equilibrium.

    Args:
        game: A game that can produce its own data.
        x: A feasible joint action.
        samples: The observations to take for each agent.
        seed: That of the draws.

    >>> import opgd
    >>> sample = lambda i, x, rng: rng.normal(6 - x[0] - x[1], 0.5)
    >>> game = opgd.Game([opgd.Box(0, 5)] * 2, sample=sample, loss=lambda i, x, z: -z * x[i])
    >>> opgd.check(game, [0, 2]).gain.round()
    array([4., 1.])
    """
    if not isinstance(game, Game):
        raise InputError(f"the game must be an opgd.Game, not {game!r}")
    learner = _Standing(point=game.feasible(x))
    options: dict[str, Any] = {"samples": samples, "seed": seed, "name": "check", "record": []}
    measures: Any = simulate(game, learner, measure=lambda run: run.found, **options).measures
    if np.isnan(found := measures[0, -1]).any():
        raise InputError(f"{samples:,} samples are too few to check this game")
    return Check(*np.split(found.copy(), [game.agents, 2 * game.agents]))
