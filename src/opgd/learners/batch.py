"""The contract of a learner in plain Python, which works on batches of samples."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.random import Generator

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game import Game
from opgd.game.view import GameView
from opgd.learners.contract import Learner, Method


class Run:
    """One run's state. A learner keeps what it likes here as further attributes.

    A live learner saves those that are numbers, text, NumPy arrays, or lists and dicts of them.

    Attributes:
        x: The current estimate of the equilibrium. It starts at the game's first action.
        game: The action sets and losses, as a `GameView`.
        rng: The generator to draw from.
        t: The number of this round, from 1.
        samples: The number of joint actions deployed so far.
        remaining: The number that the budget still allows; infinite without one. A batch that
            exceeds it ends the run.
        rows: In `tell`, the indexes of the asked actions that have data. Only a live system
            misses any.
        interval: A learner may set it to the lower and upper 95% limits of the equilibrium.
        doubt: A learner may say here why its estimate is not to be trusted.
    """

    def __init__(self, game: GameView, rng: Generator, x: Array, budget: float = math.inf) -> None:
        self.game, self.rng, self.x, self.remaining = game, rng, x, budget
        self.t, self.samples, self.doubt = 1, 0, ""
        self.rows: Any = None
        self.interval: tuple[Array, Array] | None = None

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the run has no attribute {name!r}; set it in `start`")

    if TYPE_CHECKING:  # any name may be set

        def __setattr__(self, name: str, value: Any) -> None: ...


@dataclass(frozen=True, kw_only=True)
class BatchLearner(Learner):
    """A learner in plain Python. In each round it asks for joint actions and is told their data.

    Subclass it as a frozen dataclass whose fields are the settings. Whatever changes during a run
    belongs on the `Run`. The game answers each batch in one compiled call.

    >>> from dataclasses import dataclass
    >>> import numpy as np, opgd
    >>> @dataclass(frozen=True, kw_only=True)
    ... class Descent(opgd.BatchLearner):
    ...     batch: int = 100
    ...
    ...     def ask(self, run):
    ...         return np.tile(run.x, (self.batch, 1))
    ...
    ...     def tell(self, run, actions, data):
    ...         game = run.game
    ...         own = [game.gradients(i, actions, data[:, i])[0] for i in range(game.agents)]
    ...         run.x = game.project(run.x - np.hstack(own).mean(axis=0) / run.t)
    >>> opgd.simulate(opgd.games.linear(), Descent(), samples=2000).final  # the stable point
    array([[0., 0.]])
    """

    def start(self, run: Run) -> None:
        """Set the run's first values."""

    @abstractmethod
    def ask(self, run: Run) -> Array:
        """Feasible joint actions to deploy, one in each row."""

    @abstractmethod
    def tell(self, run: Run, actions: Array, data: Array) -> None:
        """Update `run.x`. `data[q, i]` is the vector that agent i observed under `actions[q]`."""

    def recall(self, run: Run, actions: Array, data: Array) -> None:
        """Learn from logged actions and their data, before the first round."""
        raise InputError(f"{type(self).__name__} cannot start from logged data; AdaptiveOPGD can")

    def build(self, game: Game) -> Method:
        raise InputError(f"{type(self).__name__} works on batches, so it is no part of another")
