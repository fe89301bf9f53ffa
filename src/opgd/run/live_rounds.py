"""Ask and tell for a learner in plain Python, one batch at a time."""

import copy
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.errors import ConvergenceWarning, InputError
from opgd.game import Game
from opgd.game.rows import Rows
from opgd.learners.batch import BatchLearner
from opgd.run import archives, saving
from opgd.run.observations import FIRST_VALUES, Range, as_table
from opgd.run.rounds import Rounds
from opgd.run.streams import generator, learners_generator

PATIENCE = 2000  # samples, before which a learner's doubts are normal


class LiveRounds:
    """`Online` describes the methods."""

    needs_losses = False

    def __init__(
        self, game: Game, learner: BatchLearner, seed: int = 0, logged: Any = None
    ) -> None:
        # The loss stays in Python, since a live system's may change from one round to the next.
        self._rounds = Rounds(Rows(game, "it is live"), learner, logged)
        self.run = self._rounds.start(learners_generator(seed), game.first_action(generator(seed)))
        self._asked: Array | None = None
        self._seen = Range()

    def __copy__(self) -> "LiveRounds":
        twin = object.__new__(type(self))
        shared = {id(each): each for each in (self._rounds, self._rounds.view)}
        vars(twin).update(copy.deepcopy(vars(self), shared))
        return twin

    @property
    def steps(self) -> int:
        return self.run.t - 1

    @property
    def action(self) -> Array:
        return self.run.x.copy()

    @property
    def waiting(self) -> int:
        return 0 if self._asked is None else len(self._asked)

    def ask(self) -> Array:
        if self._asked is None:
            self._asked = self._rounds.ask(self.run)
        return self._asked.copy()

    def tell(self, data: Any, losses: Any, *, checked: bool) -> None:
        """A row in which any agent's observation is missing is left out."""
        name, sizes = self._rounds.name, self._rounds.game.data_sizes.tolist()
        if losses is not None or data is None:
            raise InputError(f"{name} learns from the observed data, and takes no losses")
        table, twin = (
            as_table(data, "data", self.waiting, sizes, self._rounds.game.data_shapes),
            copy.copy(self),
        )
        # The first values set the range, by which all are then judged.
        has_wild = False
        for first in range(0, 0 if checked else len(table), FIRST_VALUES):
            if twin._seen.low is None or any(twin._seen.first):
                has_wild |= twin._seen.note_first(table[first : first + FIRST_VALUES])
        if not checked:
            twin._seen.refuse_wild(table, 0, "data")
        twin._seen.note(table)
        if has_wild:
            message = "one of the first observations was far outside the others"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        rows = np.flatnonzero(~np.isnan(table).any(axis=(1, 2)))
        self._rounds.tell(twin.run, self.ask(), table, rows)
        said = self.run.doubt if self.run.samples >= PATIENCE else ""
        self.run, self._seen, self._asked = twin.run, twin._seen, None
        if self.run.doubt not in ("", said) and self.run.samples >= PATIENCE:
            message = f"{name} is in doubt after {self.run.samples:,} samples: {self.run.doubt}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def save(self, path: Path | str) -> None:
        arrays: dict[str, Any] = {}
        own = {name: value for name, value in vars(self.run).items() if name not in ("game", "rng")}
        header = saving.identity(self._rounds.game, self._rounds.learner) | {
            "generator": self.run.rng.bit_generator.state,
            "run": archives.flattened(own, arrays, f"{self._rounds.name}'s run"),
            "asked": archives.flattened(self._asked, arrays, "asked"),
            "seen": vars(self._seen),
        }
        archives.write(path, header, arrays)

    @classmethod
    def load(cls, path: Path | str, game: Game, learner: BatchLearner) -> "LiveRounds":
        (saved, _), live = saving.read(path, game, learner), cls(game, learner)
        with saving.same_learner(path, saved, game, learner):
            vars(live.run).update(archives.restored(saved.header["run"], saved.arrays))
            live.run.rng.bit_generator.state = saved.header["generator"]
            live._asked = archives.restored(saved.header["asked"], saved.arrays)
            live._seen = Range(**saved.header["seen"])
        return live
