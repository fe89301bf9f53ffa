"""Runs seeds on all cores, in slices short enough for a progress bar and a prompt Ctrl-C."""

import mmap
import multiprocessing
import signal
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Array
from opgd.progress import Progress
from opgd.run import diagnosis
from opgd.run.engine import Engine
from opgd.run.state import new_memory
from opgd.run.streams import OtherGenerators, generator

SLICE_SECONDS = 0.1
Doubts = dict[int, str]  # by seed


@dataclass(frozen=True)
class Seeds:
    """Which runs to make, and what to keep of each. The fields are arguments of `simulate`."""

    indices: Any
    seed: int
    name: str
    iterations: Any
    measure: Callable[[Any], Any] | None


class StepError(Exception):
    """Compiled code raised an error, which only Python can explain, at `step` of seed `index`."""

    def __init__(self, index: int, step: int) -> None:
        self.index, self.step = index, step


class SharedDrawsError(Exception):
    """The game drew from a generator of which each worker process has a copy."""


def _shared(shape: tuple[int, ...]) -> Array:
    """Zeros that forked processes write to as well."""
    return np.frombuffer(mmap.mmap(-1, 8 * int(np.prod(shape))), float).reshape(shape)


class Runner:
    """Deals the seeds out: to threads for compiled code, and to processes for Python code.

    Attributes:
        actions, measures, doubts: What `run_all` found.
        last: The states, memory and generator with which the latest seed ended.
    """

    def __init__(
        self, engine: Engine, advance: Callable[..., int], is_compiled: bool, seeds: Seeds
    ) -> None:
        self.engine, self.advance, self.is_compiled, self.seeds = (
            engine,
            advance,
            is_compiled,
            seeds,
        )
        self.steps, shape = int(seeds.iterations[-1]), (len(seeds.indices), len(seeds.iterations))
        self.actions = _shared((*shape, engine.game.size))
        self.measures = None
        if seeds.measure is not None:
            example = seeds.measure(fields.views(engine.first_state.copy()))
            self.measures = _shared((*shape, *np.shape(example)))
        self.doubts: Doubts = {}

    def run_all(self, workers: int, progress: bool | None) -> "Runner":
        self.workers = min(workers, len(self.seeds.indices))
        self.done, self.stop = _shared((self.workers,)), _shared((1,))
        with Progress(progress, "step", self.steps * len(self.seeds.indices)) as bar:

            def report() -> None:
                bar.show(int(self.done.sum()))

            if self.is_compiled:
                from opgd.compiler.interrupt import threads

                with threads(self.workers) as pool:
                    self._deal(pool, self.work, report)
            elif self.workers == 1:
                self.doubts = self.work(0, report)
            else:
                fork = multiprocessing.get_context("fork")
                with ProcessPoolExecutor(self.workers, fork, _adopt, (self,)) as processes:
                    self._deal(processes, _work, report)
        return self

    def _deal(
        self, pool: Executor, task: Callable[[int], Doubts], report: Callable[[], None]
    ) -> None:
        others = set(multiprocessing.active_children())
        try:
            futures = [pool.submit(task, worker) for worker in range(self.workers)]
            while wait(futures, SLICE_SECONDS).not_done:
                report()
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()  # it may be in a game's endless loop
            raise
        finally:
            self.stop[0] = True
        self.doubts = dict(sorted(item for future in futures for item in future.result().items()))

    def work(self, worker: int, report: Callable[[], None] = lambda: None) -> Doubts:
        """Run this worker's seeds. A process cannot warn its parent, so doubts are returned."""
        doubts: Doubts = {}
        engine, seeds, iterations = self.engine, self.seeds, self.seeds.iterations
        states, memory = (
            fields.aligned_copy(engine.first_state),
            new_memory(engine.method, self.steps),
        )
        state, unrecorded = fields.views(states), np.empty((1, engine.game.size))
        blank, raw = engine.first_state.view(np.uint8), states.view(np.uint8)
        stride = 1  # steps in the next call; later seeds start from what the last one reached
        try:
            for position in range(worker, len(seeds.indices), self.workers):
                index = int(seeds.indices[position])
                rng = generator(seeds.seed, seeds.name, index)
                raw[:] = blank
                state.x[:] = state.engine.previous[:] = engine.game.first_action(rng)
                t = row = 0
                while row < len(iterations):
                    if self.stop[0]:
                        return doubts
                    end = int(iterations.searchsorted(t + stride, "right"))
                    end = min(end, row + 1) if seeds.measure else end
                    stops, out = iterations[row:end], self.actions[position, row:end]
                    if end == row:
                        stops, out = np.array([t + stride]), unrecorded
                    began, before = time.perf_counter(), t
                    try:
                        t = self.advance(states, memory, rng, t, stops, out)
                    except Exception as error:
                        if self.is_compiled:
                            raise StepError(index, int(state.engine.step[0])) from error
                        raise
                    if state.diverged[0]:
                        raise diagnosis.divergence(engine, states, t, f"seed {index}")
                    if seeds.measure and self.measures is not None and end > row:
                        self.measures[position, row] = seeds.measure(fields.views(states))
                    pace = (t - before) / (time.perf_counter() - began + 1e-9)
                    stride = max(1, min(int(pace * SLICE_SECONDS), 2 * stride, self.steps))
                    self.done[worker] += t - before
                    row = end
                    report()
                if doubt := diagnosis.doubt(engine, state, t, f"seed {index}"):
                    doubts[index] = str(doubt)
                self.last = states, memory, rng
        except BaseException:
            self.stop[0] = True
            raise
        return doubts


_adopted: list[Runner] = []


def _adopt(runner: Runner) -> None:
    """A forked worker inherits its runner, which could not be pickled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    _adopted[:] = [runner]


def _work(worker: int) -> Doubts:
    others = OtherGenerators()
    doubts = _adopted[0].work(worker)
    if others.have_drawn():
        raise SharedDrawsError
    return doubts
