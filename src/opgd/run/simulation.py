"""Game × learner × seeds → trajectories."""

import contextlib
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgd.arrays import require_count
from opgd.compiler.freeze import NotCompilableError
from opgd.errors import ConvergenceWarning, InputError
from opgd.game import Game
from opgd.learners.contract import Learner
from opgd.run.agreement import UNDECIDED, visited
from opgd.run.engine import Engine
from opgd.run.loops import compiled_loop, interpreted_loop
from opgd.run.result import Result
from opgd.run.runner import Runner, Seeds, SharedDrawsError, StepError
from opgd.run.state import new_memory
from opgd.run.truth import Truth

MOST_RECORDED_BYTES = 8 * 2**30


def log_grid(steps: int, per_decade: int = 20) -> Any:
    """Log-spaced iterations up to `steps`, with every round number d × 10ᵏ among them."""
    decades = np.arange(len(str(steps)))
    spaced = np.round(10 ** (np.arange(per_decade * len(decades)) / per_decade)).astype(np.int64)
    grid = np.concatenate([spaced, np.outer(10**decades, np.arange(1, 10)).ravel(), [steps]])
    return np.unique(grid[grid <= steps])


def simulate(
    game: Game,
    learner: Learner,
    steps: int,
    seeds: int | Sequence[int] = 1,
    *,
    seed: int = 0,
    name: str = "",
    record: Iterable[int] | None = None,
    measure: Callable[[Any], Any] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    compile: bool = True,
) -> Result:
    """Run a learner on a game, once for each seed.

    Args:
        game: A game that can produce its own data. For a live system, see `Online`.
        learner: For example `AffineOPGD()`.
        steps: Updates in each run.
        seeds: The number of runs, or their indices.
        seed: The master seed. A run's draws depend only on it, `name` and the run's index.
        name: Gives this experiment streams of its own.
        record: The iterations at which to keep the action; by default a log-spaced grid. The last
            is always kept.
        measure: `measure(state)` returns further numbers to keep at those iterations, such as
            `state.model.weights`.
        workers: Cores to use; all by default.
        progress: Whether to show a bar on a long run; by default, on a terminal.
        compile: False runs the game's functions in Python, for example to debug them.

    Raises:
        DivergenceError: A run reached NaN or infinity.

    Warns:
        ConvergenceWarning: A run is unstable, creeping, stalled or misled by its model.
    """
    require_count(steps, "steps", most=10**12)
    require_count(seed, "seed", least=0)
    workers = _cores() if workers is None else workers
    require_count(workers, "workers")
    engine = Engine(game, learner)
    if not game.simulated or game.loss is None:
        raise InputError(
            "simulate needs a game with loss= and one of response=, sample= or transition=; "
            "drive a live system with opgd.Online"
        )
    iterations = log_grid(steps) if record is None else _chosen(record, steps)
    indices = _indices(seeds, most=MOST_RECORDED_BYTES // (8 * len(iterations) * game.size))
    new_memory(engine.method, steps)  # refuses too long an exact expansion before compiling

    chosen = Seeds(indices, seed, name, iterations, measure)
    truth = Truth(game)  # now, since the game's functions may see other values later
    try:
        if not compile:
            raise NotCompilableError("compile=False")
        ran, reason = _run_compiled(engine, chosen, workers, progress), None
    except NotCompilableError as error:
        reason = str(error)
    if reason is not None:
        ran = _run_in_python(engine, chosen, workers, progress)
    if ran.doubts:
        first, others = next(iter(ran.doubts.values())), len(ran.doubts) - 1
        message = first + f" ({others} more seeds warn)" * (others > 0)
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    truth.note(ran.actions[:, -1])
    recorded = indices, iterations, ran.actions, ran.measures
    return Result(repr(learner), game.edges, *recorded, reason, ran.doubts, truth)


def _run_compiled(engine: Engine, seeds: Seeds, workers: int, progress: bool | None) -> Runner:
    advance, check = compiled_loop(engine)
    try:
        runner = Runner(engine, advance, True, seeds).run_all(workers, progress)
    except StepError as error:
        failed = error
    else:
        check(visited(runner.actions, runner.steps))
        return runner
    # Take that one step in Python, which raises its own error at once if there is one.
    before = replace(
        seeds, indices=[failed.index], iterations=np.array([failed.step - 1]), measure=None
    )
    states, memory, rng = Runner(engine, advance, True, before).run_all(1, progress).last
    stops, out = np.array([failed.step]), np.empty((1, engine.game.size))
    interpreted_loop(engine)(states, memory, rng, failed.step - 1, stops, out)
    raise NotCompilableError(f"at step {failed.step:,} of seed {failed.index} {UNDECIDED}")


def _run_in_python(engine: Engine, seeds: Seeds, workers: int, progress: bool | None) -> Runner:
    """Only processes share out Python code. Each would have a copy of a simulator's own generator
    or state, so such a game runs its seeds in turn.
    """
    game, advance = engine.game, interpreted_loop(engine)
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    # Probing advances such a simulator, so it is probed however many workers there are.
    if game.draws_only_from_rng() and min(workers, len(seeds.indices)) > 1 and can_fork:
        with contextlib.suppress(SharedDrawsError):
            runner = Runner(engine, advance, False, seeds).run_all(workers, progress)
            if game.draws_only_from_rng(visited(runner.actions, 0)):
                return runner
    return Runner(engine, advance, False, seeds).run_all(1, progress)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _indices(seeds: Any, most: int) -> Any:
    count = len(seeds) if isinstance(seeds, Sequence | np.ndarray) else seeds
    require_count(count, "the number of seeds (times what each records)", most=most)
    if count is seeds:
        return np.arange(seeds)
    for index in seeds:
        require_count(index, "a seed's index", least=0)
    if len(set(seeds)) != count:
        raise InputError("the seeds' indices must differ, or the same run would count twice")
    return np.array(seeds)


def _chosen(record: Iterable[int], steps: int) -> Any:
    if not isinstance(record, Iterable):
        raise InputError(
            f"record must list iterations, as range(0, steps, 10) does, not {record!r}"
        )
    chosen = [*record, steps]
    for iteration in chosen:
        require_count(iteration, "a recorded iteration", least=0, most=steps)
    return np.unique(np.array(chosen, np.int64))
