"""The rounds of a learner in plain Python, with checks that name it when it goes wrong."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, finite_array
from opgd.errors import DivergenceError, InputError, LearnerError
from opgd.game.rows import DisagreementError, Rows
from opgd.game.view import GameView
from opgd.learners.batch import BatchLearner, Run
from opgd.run.observations import as_table

MOST_ASKED = 10**8  # numbers in one batch's actions or data


class Rounds:
    """Holds no run's state itself. `logged` is a pair of earlier actions and their data."""

    def __init__(self, rows: Rows, learner: BatchLearner, logged: Any = None) -> None:
        self.rows, self.game, self.view = rows, rows.game, GameView(rows)
        self.learner, self.name = learner, type(learner).__name__
        self.logged = None if logged is None else self._checked_log(logged)

    def _checked_log(self, logged: Any) -> tuple[Array, Array]:
        if not isinstance(logged, tuple | list) or len(logged) != 2:
            raise InputError("logged must be a pair: joint actions in rows, and their data")
        actions = finite_array(logged[0], "the logged actions")
        actions = actions[:, None] if actions.ndim == 1 and self.game.size == 1 else actions
        if actions.shape[1:] != (self.game.size,) or not len(actions):
            raise InputError(
                f"the logged actions need rows of {self.game.size} coordinates, not the shape "
                f"{actions.shape}"
            )
        data = as_table(
            logged[1],
            "the logged data",
            len(actions),
            self.game.data_sizes.tolist(),
            self.game.data_shapes,
        )
        is_whole = ~np.isnan(data).any(axis=(1, 2))
        return actions[is_whole], data[is_whole]

    def start(self, rng: Generator, x: Array, budget: float = math.inf) -> Run:
        run = Run(self.view, rng, x, budget)
        self._call("start", run)
        if self.logged is not None:
            self._call("recall", run, *(array.copy() for array in self.logged))
        self._check_action(run)
        return run

    def ask(self, run: Run) -> Array:
        asked, size = self._call("ask", run), self.game.size
        try:
            actions = np.asarray(asked)
        except ValueError:  # rows of unequal lengths
            actions = np.array(None)
        if actions.dtype.kind not in "fiu" or actions.shape[1:] != (size,) or not len(actions):
            what = f"an array of shape {actions.shape}" if actions.ndim else repr(asked)
            raise LearnerError(
                f"{self.name}.ask must return joint actions of length {size}, one in each row, but "
                f"in round {run.t} it returned {what}"
            )
        if len(actions) * max(size, self.game.agents * self.game.data_size) > MOST_ASKED:
            raise LearnerError(
                f"{self.name}.ask returned {len(actions):,} actions, over the limit of "
                f"{MOST_ASKED:,} numbers in one batch"
            )
        actions = actions.astype(float)
        self._require_feasible(actions, ".ask returned", run)
        return actions

    def tell(self, run: Run, actions: Array, data: Array, rows: Any = None) -> None:
        """`rows` are the indexes of the actions that have data; by default all have."""
        asked, run.rows = len(actions), np.arange(len(actions)) if rows is None else rows
        run.samples, run.remaining = run.samples + asked, run.remaining - asked
        if rows is not None:
            actions, data = actions[rows], data[rows]
        if len(actions):
            self._call("tell", run, actions, data)
            self._check_action(run)
        run.t += 1

    def _call(self, method: str, run: Run, *arguments: Any) -> Any:
        try:
            return getattr(self.learner, method)(run, *arguments)
        except DisagreementError:
            raise
        except Exception as error:
            if isinstance(error, InputError | DivergenceError):
                raise type(error)(f"{self.name}, in round {run.t}: {error}") from error
            raise LearnerError(
                f"{self.name}.{method} failed in round {run.t}: {type(error).__name__}: {error}"
            ) from error

    def _check_action(self, run: Run) -> None:
        x = np.asarray(run.x)
        if x.dtype.kind not in "fiu" or x.shape != (self.game.size,):
            raise LearnerError(
                f"{self.name} must keep in run.x a joint action of length {self.game.size}, but in "
                f"round {run.t} it set an array of shape {x.shape} and type {x.dtype}"
            )
        run.x = x.astype(float)
        self._require_feasible(run.x[None], " set run.x to", run)

    def _require_feasible(self, actions: Array, what: str, run: Run) -> None:
        if (outside := self.view.first_outside(actions)) is not None:
            what = self.name + what
            if not np.isfinite(actions).all():
                raise DivergenceError(f"{what} an action that is not finite, in round {run.t}")
            raise LearnerError(
                f"{what} {outside} in round {run.t}, which lies outside the action sets: pass it "
                "through run.game.project"
            )
