"""Runs seeds on all cores, in slices short enough for a progress bar and a prompt Ctrl-C."""

import mmap
import multiprocessing
import signal
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Array
from opgd.errors import ConvergenceWarning
from opgd.run import diagnosis
from opgd.run.engine import Engine
from opgd.run.state import new_memory
from opgd.run.streams import generator

SLICE_SECONDS = 0.1  # compiled code cannot be interrupted, so it returns this often
QUIET_SECONDS = 2  # before a progress bar appears
Doubts = list[tuple[int, ConvergenceWarning]]  # by seed


def _shared(shape: tuple[int, ...]) -> Array:
    """Zeros that forked processes write to as well."""
    return np.frombuffer(mmap.mmap(-1, 8 * int(np.prod(shape))), float).reshape(shape)


class Runner:
    """Deals the seeds out: to threads for compiled code, and to processes for Python code."""

    def __init__(
        self,
        engine: Engine,
        advance: Callable[..., int],
        iterations: Any,
        indices: Any,
        seed: int,
        name: str,
        measure: Callable[[Any], Any] | None,
        workers: int,
    ) -> None:
        self.engine, self.advance, self.iterations = engine, advance, iterations
        self.indices, self.seed, self.name, self.measure = indices, seed, name, measure
        self.steps, self.workers = int(iterations[-1]), min(workers, len(indices))
        self.actions = _shared((len(indices), len(iterations), engine.game.size))
        self.measures = None
        if measure is not None:
            example = measure(fields.views(engine.first_state.copy()))
            self.measures = _shared((len(indices), len(iterations), *np.shape(example)))
        self.done, self.stop = _shared((self.workers,)), _shared((1,))

    def run_all(self, interpreted: bool, progress: bool | None) -> dict[int, str]:
        """Fill `actions` and `measures`, and return the warning of each seed that has one."""
        with _Progress(self, progress) as bar:
            if self.workers == 1 or (interpreted and multiprocessing.current_process().daemon):
                self.workers = 1
                return _warn(self.work(0, bar.refresh))
            pool: Executor = ThreadPoolExecutor(self.workers)
            if interpreted:
                fork = multiprocessing.get_context("fork")
                pool = ProcessPoolExecutor(self.workers, fork, _adopt, (self,))
            with pool:
                try:
                    task = _work if interpreted else self.work
                    futures = [pool.submit(task, worker) for worker in range(self.workers)]
                    while wait(futures, SLICE_SECONDS).not_done:
                        bar.refresh()
                finally:
                    self.stop[0] = True
            return _warn([doubt for future in futures for doubt in future.result()])

    def work(self, worker: int, report: Callable[[], None] = lambda: None) -> Doubts:
        """Run this worker's seeds. A process cannot warn its parent, so doubts are returned."""
        doubts: Doubts = []
        engine, iterations = self.engine, self.iterations
        states, memory = (
            fields.aligned_copy(engine.first_state),
            new_memory(engine.method, self.steps),
        )
        state, unrecorded = fields.views(states), np.empty((1, engine.game.size))
        blank, raw = engine.first_state.view(np.uint8), states.view(np.uint8)
        stride = 1  # steps in the next call; later seeds start from what the last one reached
        try:
            for position in range(worker, len(self.indices), self.workers):
                index = int(self.indices[position])
                rng = generator(self.seed, self.name, index)
                raw[:] = blank
                state.x[:] = engine.game.first_action(rng)
                t = row = 0
                while row < len(iterations):
                    if self.stop[0]:
                        return doubts
                    end = int(iterations.searchsorted(t + stride, "right"))
                    end = min(end, row + 1) if self.measure else end
                    stops, out = iterations[row:end], self.actions[position, row:end]
                    if end == row:
                        stops, out = np.array([t + stride]), unrecorded
                    began, before = time.perf_counter(), t
                    t = self.advance(states, memory, rng, t, stops, out)
                    if state.diverged[0]:
                        raise diagnosis.divergence(engine, states, t, f"seed {index}")
                    if self.measure and self.measures is not None and end > row:
                        self.measures[position, row] = self.measure(fields.views(states))
                    pace = (t - before) / (time.perf_counter() - began + 1e-9)
                    stride = max(1, min(int(pace * SLICE_SECONDS), 2 * stride, self.steps))
                    self.done[worker] += t - before
                    row = end
                    report()
                if doubt := diagnosis.doubt(engine, state, t, f"seed {index}"):
                    doubts.append((index, doubt))
        except BaseException:
            self.stop[0] = True
            raise
        return doubts


def _warn(doubts: Doubts) -> dict[int, str]:
    if doubts:
        first, others = min(doubts)[1], len(doubts) - 1
        message = f"{first}" + f" ({others} more seeds are unstable)" * (others > 0)
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return {seed: str(doubt) for seed, doubt in sorted(doubts)}


_adopted: list[Runner] = []


def _adopt(runner: Runner) -> None:
    """A forked worker inherits its runner, which could not be pickled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    _adopted[:] = [runner]


def _work(worker: int) -> Doubts:
    return _adopted[0].work(worker)


class _Progress:
    def __init__(self, runner: Runner, wanted: bool | None) -> None:
        self.runner, self.began = runner, time.monotonic()
        self.wanted = (
            (sys.stderr.isatty() or "ipykernel" in sys.modules) if wanted is None else wanted
        )
        self.bar: Any = None

    def refresh(self) -> None:
        if self.wanted and time.monotonic() - self.began > QUIET_SECONDS:
            done = int(self.runner.done.sum())
            if self.bar is None:
                from tqdm.auto import tqdm

                total = self.runner.steps * len(self.runner.indices)
                self.bar = tqdm(total=total, initial=done, unit="step", unit_scale=True)
            self.bar.update(done - self.bar.n)

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
