"""The seeds of a compiled learner, in slices short enough for a progress bar and Ctrl-C."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from opgd import fields
from opgd.compiler.freeze import NotCompilableError
from opgd.errors import InputError, LearnerError
from opgd.run import diagnosis
from opgd.run.agreement import UNDECIDED, visited
from opgd.run.engine import Engine
from opgd.run.loops import compiled_loop, interpreted_loop
from opgd.run.regret import Regret
from opgd.run.runner import SLICE_SECONDS, Runner, Seeds
from opgd.run.state import new_memory
from opgd.run.streams import generator

MOST_TRACED = 4096  # steps in a slice whose deployed actions are kept
LOOKED_AT = 8  # seeds


class StepError(Exception):
    """Compiled code raised an error, which only Python can explain, at `step` of seed `index`."""

    def __init__(self, index: int, step: int) -> None:
        self.index, self.step = index, step


class StepRunner(Runner):
    """`last` has the states, memory and generator with which the latest seed ended."""

    def __init__(
        self, engine: Engine, advance: Callable[..., int], is_compiled: bool, seeds: Seeds
    ) -> None:
        example = fields.views(engine.first_state.copy())
        super().__init__(engine.game, seeds, is_compiled, example)
        self.engine, self.advance = engine, advance
        self.counter = (
            None if seeds.regret_from is None else Regret(self.game, seeds.regret_from, is_compiled)
        )
        self._space: dict[int, tuple[Any, Any, Any]] = {}  # by worker
        self._stride = 1  # steps in the next call; later seeds start from what the last one reached

    def run_seed(self, position: int, worker: int, report: Callable[[], None]) -> str:
        engine, seeds, recorded = self.engine, self.seeds, self.seeds.stops
        if worker not in self._space:
            states = fields.aligned_copy(engine.first_state)
            self._space[worker] = (
                states,
                new_memory(engine.method, self.steps),
                fields.views(states),
            )
        states, memory, state = self._space[worker]
        index = int(seeds.indices[position])
        rng = generator(seeds.seed, seeds.name, index)
        states.view(np.uint8)[:] = engine.first_state.view(np.uint8)
        state.x[:] = state.engine.previous[:] = self.game.first_action(rng)
        t = row = 0
        stride, regret = (
            self._stride,
            self.counter and self.counter.new(seeds.seed, seeds.name, index),
        )
        while row < len(recorded) and not self.stop[0]:
            end = int(recorded.searchsorted(t + stride, "right"))
            end = min(end, row + 1) if seeds.measure or regret else end
            stops, out = recorded[row:end], self.actions[position, row:end]
            if end == row:
                stops, out = np.array([t + stride]), np.empty((1, self.game.size))
            trace = engine.new_trace(int(stops[-1]) - t if regret else 0)
            began, before = time.perf_counter(), t
            try:
                t = self.advance(states, memory, rng, t, stops, out, trace)
            except Exception as error:
                if self.is_compiled:
                    raise StepError(index, int(state.engine.step[0])) from error
                raise
            if state.diverged[0]:
                raise diagnosis.divergence(engine, states, t, f"seed {index}")
            if seeds.measure and self.measures is not None and end > row:
                self.measures[position, row] = seeds.measure(fields.views(states))
            if regret and self.regret is not None:
                explorers = self.game.agents * engine.method.explores
                self.regret[position, row] = regret(trace[:, explorers:], trace[:, :explorers])
            pace = (t - before) / (time.perf_counter() - began + 1e-9)
            most = MOST_TRACED if regret else self.steps
            stride = (
                max(1, min(int(pace * SLICE_SECONDS), 2 * stride, most)) if t > before else stride
            )
            self.done[worker] += t - before
            row = end
            report()
        self.last_played[position] = state.played[0] if t else state.x
        self.last, self._stride = (states, memory, rng), stride
        return str(diagnosis.doubt(engine, state, t, f"seed {index}") or "")

    def require_feasible(self) -> None:
        """A learner of a user's own may have forgotten to project."""
        for x in self.actions[:LOOKED_AT, -1]:
            try:
                self.game.feasible(x)
            except InputError:
                raise LearnerError(
                    f"{self.engine.name} moved to {x}, which lies outside the action sets: end its "
                    "update with game.pull_in(state.x, 0.0)"
                ) from None


def run_compiled(engine: Engine, seeds: Seeds, workers: int, progress: bool | None) -> StepRunner:
    """Raises `NotCompilableError` if the run must be made in Python."""
    advance, check = compiled_loop(engine)
    try:
        runner = StepRunner(engine, advance, True, seeds).run_all(workers, progress)
    except StepError as error:
        failed = error
    else:
        check(visited(runner.actions, runner.last_played, runner.steps))
        return runner
    # Take that one step in Python, which raises its own error at once if there is one.
    before = Seeds([failed.index], seeds.seed, seeds.name, np.array([failed.step - 1]), None)
    states, memory, rng = StepRunner(engine, advance, True, before).run_all(1, progress).last
    stops, out = np.array([failed.step]), np.empty((1, engine.game.size))
    interpreted_loop(engine)(states, memory, rng, failed.step - 1, stops, out, engine.new_trace(0))
    raise NotCompilableError(f"at step {failed.step:,} of seed {failed.index} {UNDECIDED}")
