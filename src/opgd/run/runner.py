"""Runs seeds on all cores, in slices short enough for a progress bar and a prompt Ctrl-C."""

import mmap
import multiprocessing
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from opgd.arrays import Array
from opgd.game import Game
from opgd.progress import Progress
from opgd.run.streams import OtherGenerators

SLICE_SECONDS = 0.1
Doubts = dict[int, str]  # by seed


@dataclass(frozen=True)
class Seeds:
    """Which runs to make, and what to keep of each. The fields are arguments of `simulate`."""

    indices: Any
    seed: int
    name: str
    stops: Any  #: the counts at which to record: of the engine's steps, of rounds or of samples
    measure: Callable[[Any], Any] | None
    regret_from: Array | None = None


class SharedDrawsError(Exception):
    """The game drew from a generator of which each worker process has a copy."""


def shared(shape: tuple[int, ...]) -> Array:
    """Zeros that forked processes write to as well."""
    return np.frombuffer(mmap.mmap(-1, 8 * int(np.prod(shape))), float).reshape(shape)


class Runner(ABC):
    """Deals the seeds out: to threads for compiled code, and to processes for Python code.

    Attributes:
        actions, measures, regret, doubts: What `run_all` found.
    """

    def __init__(self, game: Game, seeds: Seeds, is_compiled: bool, example: Any) -> None:
        """`example` is a state to measure, which shows the measure's shape."""
        self.game, self.seeds, self.is_compiled = game, seeds, is_compiled
        self.steps, self.shape = int(seeds.stops[-1]), (len(seeds.indices), len(seeds.stops))
        self.actions = shared((*self.shape, game.size))
        self.last_played = shared((len(seeds.indices), game.size))
        self.measures = None
        if seeds.measure is not None:
            self.measures = shared((*self.shape, *np.shape(seeds.measure(example))))
        self.regret = None if seeds.regret_from is None else shared(self.shape)
        self.doubts: Doubts = {}

    @abstractmethod
    def run_seed(self, position: int, worker: int, report: Callable[[], None]) -> str:
        """Fill that seed's rows, unless `stop` is set. Returns what is doubtful about the run."""

    def run_all(self, workers: int, progress: bool | None) -> Self:
        self.workers = min(workers, len(self.seeds.indices))
        self.done, self.stop = shared((self.workers,)), shared((1,))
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
        try:
            for position in range(worker, len(self.seeds.indices), self.workers):
                if not self.stop[0] and (doubt := self.run_seed(position, worker, report)):
                    doubts[int(self.seeds.indices[position])] = doubt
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
