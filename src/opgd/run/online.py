"""Ask and tell: a learner that drives a system outside this process."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Array, finite_array, require_count
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.run import diagnosis, saving
from opgd.run.engine import Engine
from opgd.run.loops import compiled_learner
from opgd.run.state import MOST_EXACT_STEPS, new_memory
from opgd.run.streams import generator

CHECK_EVERY = 100  # steps between checks that the run is stable


class Online:
    """A learner that proposes joint actions and is told what the agents observed.

    The game needs only its action sets and, unless the learner works from loss values, its loss.

    >>> import opgd
    >>> game = opgd.Game([opgd.Box(0, 10)], loss=lambda i, x, z: -z * x[0])
    >>> online = Online(game, opgd.AffineOPGD())
    >>> for _ in range(2000):
    ...     online.tell([[8 - x[0]] for x in online.ask()])
    >>> online.action.round(1)
    array([4.])
    """

    def __init__(self, game: Game, learner: Learner, seed: int = 0) -> None:
        require_count(seed, "seed", least=0)
        self._engine = engine = Engine(game, learner)
        self._states, self._memory = engine.first_state.copy(), new_memory(engine.method, 64)
        self._state, self._raw = fields.views(self._states), self._states.view(np.uint8)
        self._begin, self._update = compiled_learner(engine)(self._states)
        self._ragged = game.data_sizes.min() < game.data_size
        self._rng, self._asked = generator(seed), False
        self._state.x[:] = game.first_action(self._rng)
        self._explorers = game.agents if engine.method.explores else 0
        self._queries = self._explorers + engine.method.plays
        self._steps = 0
        self._scales = [getattr(self._state, model.field).scale for model in engine.method.models]

    @property
    def steps(self) -> int:
        """The number of updates so far."""
        return self._steps

    @property
    def action(self) -> Array:
        """The current estimate of the equilibrium."""
        return self._state.x.copy()

    @property
    def needs_losses(self) -> bool:
        """Whether the learner works from loss values and not from gradients."""
        return self._engine.method.feedback == "losses"

    def ask(self) -> Array:
        """The joint actions to deploy in order, one in each row. They stand until `tell`.

        An OPGD learner asks for agent 0's exploration point, agent 1's, and so on, and last for
        the current action.
        """
        if not self._asked:
            self._make_room(self._steps + 1)
            self._begin(self._state, self._memory, self._rng, self._steps + 1)
            self._asked = True
        return np.concatenate([self._state.explored[: self._explorers], self._state.played])

    def tell(self, data: Any = None, losses: Any = None) -> None:
        """Take one step. If this raises, nothing has changed.

        Args:
            data: `data[q][i]` is what agent i observed under row q of `ask()`. A learner that
                does not model the data needs none when it is given losses.
            losses: `losses[q][i]` likewise, if `needs_losses`. By default they are computed with
                the game's loss.
        """
        if not self._asked:
            raise InputError("tell answers the actions from ask: call ask first")
        game, state, explorers = self._engine.game, self._state, self._explorers
        if losses is not None and not self.needs_losses:
            raise InputError(f"{self._engine.name} learns from data alone and takes no losses")
        if data is None and (losses is None or explorers):
            raise InputError(f"{self._engine.name} needs the observed data")
        observed = None if data is None else self._checked_data(data)
        values = self._checked_losses(losses, observed) if self.needs_losses else None

        backup = self._raw.copy()
        # A step only appends to the memory, unless it folds a tiny scale into the weights there.
        may_rescale = len(self._memory) and any(each.min() < 1e-30 for each in self._scales)
        memory = self._memory.copy() if may_rescale else self._memory
        try:
            for told, explored, played in (
                (observed, state.explored_data, state.data),
                (values, state.explored_losses, state.losses),
            ):
                if told is not None:
                    played[:] = told[explorers:]
                    for i in range(explorers):
                        explored[i] = told[i, i]
            self._engine.differentiate(state, game.extra)
            self._update(state, self._memory, self._steps + 1)
            if state.diverged[0]:
                raise diagnosis.divergence(self._engine, self._states, self._steps + 1, "this run")
        except BaseException:
            self._raw[:], self._memory = backup, memory
            raise
        self._steps, self._asked = self._steps + 1, False
        if self._steps % CHECK_EVERY == 0:
            self._warn_if_unstable()

    def _warn_if_unstable(self) -> None:
        if doubt := diagnosis.doubt(self._engine, self._state, self._steps, "this run"):
            warnings.warn(doubt, stacklevel=3)

    def _checked_data(self, data: Any) -> Array:
        game = self._engine.game
        shape = (self._queries, game.agents, game.data_size)
        if self._ragged:
            return self._padded(data, np.zeros(shape))
        array = finite_array(data, "data")
        if array.shape != shape and (game.data_size > 1 or array.shape != shape[:2]):
            raise self._wrong_shape("data", shape[: 2 if game.scalar_data else 3], array.shape)
        return array.reshape(shape)

    def _padded(self, data: Any, padded: Array) -> Array:
        sizes = self._engine.game.data_sizes.tolist()
        expected = f"data needs {self._queries} rows, each with vectors of the lengths {sizes}"
        try:
            rows = [[finite_array(z, "data").ravel() for z in row] for row in data]
        except TypeError:
            raise InputError(expected) from None
        if [[len(z) for z in row] for row in rows] != [sizes] * self._queries:
            raise InputError(expected)
        for q, i in np.ndindex(padded.shape[:2]):
            padded[q, i, : sizes[i]] = rows[q][i]
        return padded

    def _checked_losses(self, losses: Any, observed: Array | None) -> Array:
        game = self._engine.game
        if losses is None:
            if game.loss is None or observed is None:
                raise InputError(f"{self._engine.name} needs the observed losses")
            losses = [
                [game.loss_at(i, x, z) for i, z in enumerate(row)]
                for x, row in zip(self.ask(), observed, strict=True)
            ]
        array = finite_array(losses, "losses")
        if array.shape != (self._queries, game.agents):
            raise self._wrong_shape("losses", (self._queries, game.agents), array.shape)
        return array

    @staticmethod
    def _wrong_shape(name: str, expected: tuple[int, ...], given: tuple[int, ...]) -> InputError:
        return InputError(
            f"{name} must have the shape {expected}, with a row for each action asked and an "
            f"entry in it for each agent, not {given}"
        )

    def _make_room(self, steps: int) -> None:
        rows, columns = self._memory.shape
        if rows and (steps > columns or steps > MOST_EXACT_STEPS):
            larger = new_memory(self._engine.method, max(steps, min(2 * columns, MOST_EXACT_STEPS)))
            larger[:, :columns] = self._memory
            self._memory = larger

    def save(self, path: Path | str) -> None:
        """Write everything, unanswered actions included, to a NumPy archive without pickles."""
        progress = {
            "steps": self._steps,
            "asked": self._asked,
            "generator": self._rng.bit_generator.state,
        }
        saving.write(path, self._engine, self._states, self._memory[:, : self._steps], progress)

    @classmethod
    def load(cls, path: Path | str, game: Game, learner: Learner) -> "Online":
        """Resume bit for bit. The file holds no code, so pass the same game and learner."""
        saved = saving.read(path)
        online = cls(game, learner)
        with saving.restoring(path, saved, online._engine, online._states):
            online._steps, online._asked = saved.header["steps"], saved.header["asked"]
            online._state.engine.previous[:] = online._state.x
            online._rng.bit_generator.state = saved.header["generator"]
            online._make_room(min(online._steps + online._asked, MOST_EXACT_STEPS))
            online._memory[:, : saved.arrays["memory"].shape[1]] = saved.arrays["memory"]
        return online
