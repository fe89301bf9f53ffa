"""The equilibria from which a result's errors are measured."""

import contextlib
import itertools
from typing import Any

import numpy as np

from opgd.arrays import Array, Function, nearest
from opgd.errors import InputError, NoEquilibriumError
from opgd.game import Game

NO_RESPONSE = "errors need a point to measure from: pass target=, or give the game a response="


class Truth:
    """The game as it was when it ran. It is solved when first needed, and then forgotten."""

    def __init__(self, game: Game | None, estimate: Function | None = None) -> None:
        """`estimate(game)` stands in for the solvers if the game has no response."""
        self.estimate = estimate
        self.game = game and game.as_it_is_now()
        self.rows: Array | None = None  #: the equilibria, once they are known
        self.how = ""  #: how they were found, or why there are none
        self.is_missing = False  #: whether a search was made, and found none
        self._ends: Any = ()
        self._answers: list[bytes] | None = None

    def note(self, ends: Array) -> None:
        """What a copy cannot hold, such as a file or a class, may still change. So keep the game's
        answers at some points, and where the first seeds ended, to compare with later.
        """
        if self.game is not None and self.game.response is not None:
            self._ends = ends[:3].copy()
            self._answers = self._ask()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"game": None, "_answers": None, "estimate": None}

    def equilibria(self, ends: Array) -> Array:
        """All that are nearest to one of the `ends`, one in each row."""
        self.settle(ends, may_sample=True)
        if self.rows is None:
            raise (NoEquilibriumError if self.is_missing else InputError)(self.how)
        return self.rows.copy()

    def nearest(self, ends: Array) -> Array:
        """For each of the `ends`, the equilibrium nearest to it."""
        rows = self.equilibria(ends)
        return rows[nearest(rows, ends)[0]]

    def settle(self, ends: Array, may_sample: bool = False) -> None:
        """Find the equilibria, or the reason that there are none."""
        if self.game is None:
            return
        if self.game.response is None and self.game.equilibrium is None and not may_sample:
            self.how = NO_RESPONSE  # samples may be costly, so saving a result takes none
            return
        try:
            self.rows, self.how = self._solve(self.game, ends)
        except (InputError, NoEquilibriumError) as error:
            self.how, self.is_missing = str(error), isinstance(error, NoEquilibriumError)
        self.game = None

    def _solve(self, game: Game, ends: Array) -> tuple[Array, str]:
        from opgd.equilibrium.reference import check_stated, equilibria_near

        if self._answers is not None and self._ask() != self._answers:
            raise InputError(
                "the game has changed since this run, through something that could not be copied, "
                "such as a file or a class. Pass target=, or ask for the errors before changing it"
            )
        if game.equilibrium is not None:
            check_stated(game)
            return game.equilibrium[None], "the game's stated equilibrium"
        if game.response is None:
            if self.estimate is None or game.transition is not None:
                raise InputError(NO_RESPONSE)
            return self.estimate(game)
        return equilibria_near(game, ends)

    def _ask(self) -> list[bytes]:
        game, answers = self.game, []
        assert game is not None
        rng = np.random.default_rng(0)
        trials = [(game.trial_point(rng), i % game.agents) for i in range(max(game.agents, 3))]
        for x, agent in (*trials, *itertools.product(self._ends, range(game.agents))):
            with contextlib.suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
                z = game.draw(agent, x, rng) if game.table else game.mean(agent, x)
                loss = 0.0 if game.noisy_loss else game.loss_at(agent, x, z)
                answers.append(np.append(z, loss).tobytes())
        return answers
