"""Ask and tell for a compiled learner, one step at a time."""

import copy
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Array
from opgd.errors import ConvergenceWarning, InputError
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.run import diagnosis, saving
from opgd.run.engine import Engine
from opgd.run.loops import compiled_learner
from opgd.run.observations import Range, Shortcut, as_table
from opgd.run.quick_gradients import QuickGradients
from opgd.run.state import MOST_EXACT_STEPS, new_memory
from opgd.run.streams import generator

CHECK_EVERY = 100  # steps between checks that the run is stable
LAST_RESTART = 1000  # steps, beyond which a learner has too much to lose
Tables = dict[str, Array]  #: by name, "data" or "losses"


class LiveSteps:
    """`Online` describes the methods."""

    def __init__(self, game: Game, learner: Learner, seed: int = 0) -> None:
        self._engine = engine = Engine(game, learner)
        self._halves = compiled_learner(engine)
        self._explorers = game.agents if engine.method.explores else 0
        self._hold(engine.first_state.copy())
        self._memory = new_memory(engine.method, 64)
        self._rng, self._asked, self._steps = generator(seed), False, 0
        self._state.x[:] = self._state.engine.previous[:] = game.first_action(self._rng)
        self._queries = self._explorers + engine.method.plays
        # Of agent i's exploration only its own observation is used, so those make up one row.
        plays = np.arange(self._explorers, self._queries)[:, None].repeat(game.agents, axis=1)
        agents = np.arange(game.agents)
        self._used_rows = np.vstack([agents, plays]) if self._explorers else plays
        self._used = self._used_rows * game.agents + agents  # among all the entries told
        self._sizes = game.data_sizes.tolist()
        self.needs_losses = engine.method.feedback == "losses"
        self._seen = {"data": Range(), "losses": Range()}
        self._shortcut = (
            None if self.needs_losses else Shortcut(self._queries, self._sizes, self._used)
        )

    def _hold(self, states: fields.Packed) -> None:
        """Make `states` this learner's state. All else that is set here is a view on it."""
        self._states, self._state, self._raw = states, fields.views(states), states.view(np.uint8)
        self._begin, self._update = self._halves(states)
        self._models = [getattr(self._state, model.field) for model in self._engine.method.models]
        self._differentiate = QuickGradients(self._engine, states)
        self._proposed = self._state.explored[: self._explorers], self._state.played

    def __copy__(self) -> "LiveSteps":
        twin = object.__new__(type(self))
        own = {name: copy.deepcopy(vars(self)[name]) for name in ("_memory", "_rng", "_seen")}
        vars(twin).update(vars(self) | own)
        twin._shortcut = self._shortcut and Shortcut(self._queries, self._sizes, self._used)
        twin._hold(self._states.copy())
        twin._differentiate.begin(self._differentiate.has_given_up)
        return twin

    @property
    def steps(self) -> int:
        return self._steps // self._engine.method.batch

    @property
    def action(self) -> Array:
        return self._state.x.copy()

    @property
    def waiting(self) -> int:
        return self._queries * self._asked

    def ask(self) -> Array:
        if not self._asked:
            if len(self._memory):
                self._make_room(self._steps + 1)
            self._begin(self._state, self._memory, self._rng, self._steps + 1)
            self._asked = True
        return np.concatenate(self._proposed)

    def tell(self, data: Any = None, losses: Any = None, *, checked: bool = False) -> None:
        unusual: Tables = {}
        if losses is None and self._shortcut and self._shortcut.take(data, self._seen["data"]):
            tables = {"data": self._shortcut.table}
        else:
            tables, unusual = self._examined(data, losses, checked)
        has_gaps = bool(unusual) and any(np.isnan(table).any() for table in unusual.values())

        backup = self._raw.copy()
        # A step only appends to the memory, unless it folds a tiny scale into the weights there.
        may_rescale = len(self._memory) and any(m.scale.min() < 1e-30 for m in self._models)
        memory = self._memory.copy() if may_rescale else self._memory
        try:
            self._step(tables, has_gaps)
        except BaseException:
            self._raw[:], self._memory = backup, memory
            raise
        self._steps, self._asked = self._steps + 1, False
        if unusual and sum(self._seen[name].note(table) for name, table in unusual.items()):
            self._start_again()
        if self._steps and self._steps % CHECK_EVERY == 0:
            self._warn_if_unstable()

    def _examined(self, data: Any, losses: Any, checked: bool) -> tuple[Tables, Tables]:
        """The `_tables`, and those of them that have a gap or a value outside the range seen."""
        tables, unusual = self._tables(data, losses), {}
        for name, table in tables.items():
            is_told = (data if name == "data" else losses) is not None
            if is_told and not self._seen[name].holds(table):
                unusual[name] = table
                if not checked:
                    self._seen[name].refuse_wild(table, self._steps, name, self._used_rows)
        return tables, unusual

    def _tables(self, data: Any, losses: Any) -> Tables:
        """The `data` and `losses` that the learner will use, by `_used_rows`, agent and value."""
        game, name, tables = self._engine.game, self._engine.name, {}
        if losses is not None and not self.needs_losses:
            raise InputError(f"{name} learns from data alone and takes no losses")
        if data is None and (losses is None or self._explorers):
            raise InputError(f"{name} needs the observed data")
        if data is not None:
            tables["data"] = as_table(data, "data", self._queries, self._sizes, game.data_shapes)
        if self.needs_losses and losses is None:
            if game.loss is None:
                raise InputError(f"{name} needs the observed losses")
            losses = [
                [None if np.isnan(z[0]) else game.loss_at(i, x, z) for i, z in enumerate(row)]
                for x, row in zip(self.ask(), tables["data"], strict=True)
            ]
        if self.needs_losses:
            tables["losses"] = as_table(losses, "losses", self._queries, [1] * game.agents)
        for kind, table in tables.items():
            tables[kind] = table.reshape(-1, table.shape[2]).take(self._used, axis=0)
        return tables

    def _step(self, tables: Tables, has_gaps: bool) -> None:
        """An agent that missed a play does not move, and one that missed the observation that its
        model learns from leaves its model as it is.
        """
        engine, state, game = self._engine, self._state, self._engine.game
        first_play = 1 if self._explorers else 0
        state.engine.step[0] = self._steps + 1
        for name, table in tables.items():
            told = np.nan_to_num(table) if has_gaps else table
            if name == "data":
                played, explored = state.data, state.explored_data
            else:
                played, explored, told = state.losses, state.explored_losses, told[..., 0]
            played[...] = told[first_play:]
            if first_play:
                explored[...] = told[0]
        if not has_gaps:
            self._differentiate(state, game.extra)
            self._update(state, self._memory, self._steps + 1)
        else:
            missed = np.logical_or.reduce([np.isnan(table[..., 0]) for table in tables.values()])
            resting, before = missed[first_play:].any(axis=0), state.x.copy()
            for model in self._models:
                model.skips[:] = missed[0] if first_play else resting
            state.gradient[:] = state.data_gradient[:] = 0
            state.engine.resting[:] = resting
            for i in np.flatnonzero(~resting).tolist():
                engine.differentiate_agent(state, i, game.extra)
            self._update(state, self._memory, self._steps + 1)
            for i in np.flatnonzero(resting).tolist():
                state.x[game.slices[i]] = before[game.slices[i]]
            for model in self._models:
                model.skips[:] = 0
            state.engine.resting[:] = 0
        if state.diverged[0]:
            raise diagnosis.divergence(engine, self._states, self._steps + 1, "this run")

    def _start_again(self) -> None:
        """The first observations cannot be judged as they come, and a few steps are no loss."""
        message = "one of the first observations was far outside the others"
        if self._steps <= LAST_RESTART:
            self._steps = 0
            self._raw[:] = self._engine.first_state.view(np.uint8)
            self._state.x[:] = self._engine.game.first_action(self._rng)
            message += ", so the learner has forgotten them all and starts again"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _warn_if_unstable(self) -> None:
        if doubt := diagnosis.fresh_doubt(self._engine, self._state, self._steps, "this run"):
            warnings.warn(doubt, stacklevel=4)

    def _make_room(self, steps: int) -> None:
        rows, columns = self._memory.shape
        if rows and (steps > columns or steps > MOST_EXACT_STEPS):
            larger = new_memory(self._engine.method, max(steps, min(2 * columns, MOST_EXACT_STEPS)))
            larger[:, :columns] = self._memory
            self._memory = larger

    def save(self, path: Path | str) -> None:
        progress = {
            "steps": self._steps,
            "asked": self._asked,
            "loss in Python": self._differentiate.has_given_up,
            "generator": self._rng.bit_generator.state,
            "seen": {name: vars(seen) for name, seen in self._seen.items()},
        }
        saving.write(path, self._engine, self._states, self._memory[:, : self._steps], progress)

    @classmethod
    def load(cls, path: Path | str, game: Game, learner: Learner) -> "LiveSteps":
        saved, learner = saving.read(path, game, learner)
        online = cls(game, learner)
        with saving.restoring(path, saved, online._engine, online._states):
            online._steps, online._asked = saved.header["steps"], saved.header["asked"]
            online._seen |= {name: Range(**seen) for name, seen in saved.header["seen"].items()}
            online._state.engine.previous[:] = online._state.x
            online._differentiate.begin(saved.header.get("loss in Python", False))
            online._rng.bit_generator.state = saved.header["generator"]
            online._make_room(min(online._steps + online._asked, MOST_EXACT_STEPS))
            online._memory[:, : saved.arrays["memory"].shape[1]] = saved.arrays["memory"]
        return online
