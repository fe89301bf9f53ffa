"""Ask and tell: a learner that drives a system outside this process."""

import copy
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array, require_count
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners import default_learner
from opgd.learners.batch import BatchLearner
from opgd.learners.contract import Learner
from opgd.run.live_rounds import LiveRounds
from opgd.run.live_steps import LiveSteps


class Online:
    """A learner that proposes joint actions and is told what the agents observed.

    Args:
        game: It needs only its action sets and, unless the learner is told losses, its loss.
        learner: By default `AdaptiveOPGD()`, which needs no setting.
        seed: That of the learner's own draws.
        logged: A pair of earlier joint actions and their data, for `AdaptiveOPGD` to start from.

    >>> import opgd
    >>> game = opgd.Game([opgd.Box(0, 10)], loss=lambda i, x, z: -z * x[0])
    >>> online = opgd.Online(game)
    >>> for _ in range(5):
    ...     online.tell([[8 - x[0]] for x in online.ask()])
    >>> online.action.round(1)
    array([4.])
    """

    def __init__(
        self, game: Game, learner: Learner | None = None, seed: int = 0, *, logged: Any = None
    ) -> None:
        require_count(seed, "seed", least=0)
        learner = self._name_it(game, learner)
        if isinstance(learner, BatchLearner):
            self._live: LiveRounds | LiveSteps = LiveRounds(game, learner, seed, logged)
        elif logged is None:
            self._live = LiveSteps(game, learner, seed)
        else:
            raise InputError(f"{self._name} cannot start from logged data; AdaptiveOPGD can")

    def _name_it(self, game: Game, learner: Learner | None) -> Learner:
        if not isinstance(game, Game):
            raise InputError(f"the game must be an opgd.Game, not {game!r}")
        learner = default_learner() if learner is None else learner
        self._name = type(learner).__name__
        return learner

    def __repr__(self) -> str:
        waiting = f", waiting to be told about {self._live.waiting} actions"
        with np.printoptions(precision=4, threshold=12, linewidth=200):
            place = f"after {self.steps:,} steps, at {self.action}"
        return f"<Online {self._name} {place}{waiting * bool(self._live.waiting)}>"

    def __copy__(self) -> "Online":
        """An independent learner on the same game."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _live=copy.copy(self._live))
        return twin

    def __deepcopy__(self, memo: Any) -> "Online":
        return self.__copy__()

    def __reduce__(self) -> Any:
        raise TypeError("an Online learner holds machine code: store it with its `save` method")

    @property
    def steps(self) -> int:
        """The number of updates so far."""
        return self._live.steps

    @property
    def action(self) -> Array:
        """The current estimate of the equilibrium."""
        return self._live.action

    @property
    def needs_losses(self) -> bool:
        """Whether the learner works from loss values and not from gradients."""
        return self._live.needs_losses

    def interval(self) -> tuple[Array, Array]:
        """The lower and upper 95% limits of the equilibrium, from the samples so far."""
        limits = self._live.run.interval if isinstance(self._live, LiveRounds) else None
        if limits is None:
            raise InputError(
                f"{self._name} has no interval. AdaptiveOPGD has, given enough samples"
            )
        return np.array(limits[0]), np.array(limits[1])

    def ask(self) -> Array:
        """The joint actions to deploy in order, one in each row. They stand until `tell`.

        The paper's OPGD learners ask for agent 0's exploration point, agent 1's, and so on, and
        last for the played action.
        """
        return self._live.ask()

    def tell(self, data: Any = None, losses: Any = None, *, checked: bool = False) -> None:
        """Take one step. If this raises, nothing has changed.

        Args:
            data: `data[q][i]` is what agent i observed under row q of `ask()`, or None if it
                missed that. A learner that does not model the data needs none when it is given
                losses.
            losses: `losses[q][i]` likewise, if `needs_losses`. By default they are computed with
                the game's loss.
            checked: Accept values that are far outside all the earlier ones.
        """
        if not self._live.waiting:
            raise InputError("tell answers the actions from ask: call ask first")
        self._live.tell(data, losses, checked=checked)

    def save(self, path: Path | str) -> None:
        """Write everything, unanswered actions included, to a NumPy archive without pickles."""
        self._live.save(path)

    @classmethod
    def load(cls, path: Path | str, game: Game, learner: Learner | None = None) -> "Online":
        """Resume bit for bit. The file holds no code, so pass the same game and learner."""
        online = object.__new__(cls)
        learner = online._name_it(game, learner)
        kind: Any = LiveRounds if isinstance(learner, BatchLearner) else LiveSteps
        online._live = kind.load(path, game, learner)
        return online
