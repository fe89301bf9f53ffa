"""Game × learner × seeds → trajectories."""

import contextlib
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from opgd.arrays import Array, require_count
from opgd.compiler.freeze import NotCompilableError
from opgd.errors import ConvergenceWarning, InputError
from opgd.game import Game
from opgd.learners import default_learner
from opgd.learners.batch import BatchLearner
from opgd.learners.contract import Learner
from opgd.run.agreement import visited
from opgd.run.engine import Engine
from opgd.run.loops import interpreted_loop
from opgd.run.result import Result
from opgd.run.runner import Runner, Seeds, SharedDrawsError
from opgd.run.state import new_memory
from opgd.run.step_runner import StepRunner, run_compiled
from opgd.run.truth import Truth

R = TypeVar("R", bound=Runner)
MOST_RECORDED_BYTES = 8 * 2**30


def log_grid(steps: int, per_decade: int = 20) -> Any:
    """Log-spaced iterations up to `steps`, with every round number d × 10ᵏ among them."""
    decades = np.arange(len(str(steps)))
    spaced = np.round(10 ** (np.arange(per_decade * len(decades)) / per_decade)).astype(np.int64)
    grid = np.concatenate([spaced, np.outer(10**decades, np.arange(1, 10)).ravel(), [steps]])
    return np.unique(grid[grid <= steps])


def simulate(
    game: Game,
    learner: Learner | None = None,
    steps: int | None = None,
    seeds: int | Sequence[int] = 1,
    *,
    samples: int | None = None,
    seed: int = 0,
    name: str = "",
    record: Iterable[int] | None = None,
    measure: Callable[[Any], Any] | None = None,
    regret_from: Any = None,
    logged: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
    compile: bool = True,
) -> Result:
    """Run a learner on a game, once for each seed.

    Args:
        game: A game that can produce its own data. For a live system, see `Online`.
        learner: By default `AdaptiveOPGD()`, which needs no setting.
        steps: Updates in each run. Give this or `samples`.
        seeds: The number of runs, or their indices.
        samples: The observations that each agent may use in a run, exploration included.
        seed: The master seed. A run's draws depend only on it, `name` and the run's index.
        name: Gives this experiment streams of its own.
        record: The counts of steps, or of samples, at which to keep the action; by default a
            log-spaced grid. The last is always kept.
        measure: `measure(state)` returns further numbers to keep there, such as
            `state.model.weights`.
        regret_from: An equilibrium, against which to count the regret of all that is deployed.
        logged: A pair of earlier joint actions and their data, for `AdaptiveOPGD` to start from.
        workers: Cores to use; all by default.
        progress: Whether to show a bar on a long run; by default, on a terminal.
        compile: False runs the game's functions in Python, for example to debug them.

    Raises:
        DivergenceError: A run reached NaN or infinity.

    Warns:
        ConvergenceWarning: A run is unstable, creeping, stalled or misled by its model.

    >>> import opgd
    >>> result = opgd.simulate(opgd.games.sine(), samples=20_000, seeds=4)
    >>> result.final.mean(axis=0).round(1)
    array([0.5, 0.5])
    """
    if (steps is None) == (samples is None):
        raise InputError("give either steps= or samples=, the length of each run")
    by_samples, length = samples is not None, samples if steps is None else steps
    require_count(length, "samples" if by_samples else "steps", most=10**12)
    require_count(seed, "seed", least=0)
    workers = _cores() if workers is None else workers
    require_count(workers, "workers")
    if not isinstance(game, Game):
        raise InputError(f"the game must be an opgd.Game, not {game!r}")
    if not game.simulated or game.loss is None:
        raise InputError(
            "simulate needs a game with loss= and one of response=, sample= or transition=; "
            "drive a live system with opgd.Online"
        )
    assert length is not None
    learner = default_learner() if learner is None else learner
    grid = log_grid(length) if record is None else _chosen(record, length)
    indices = _indices(seeds, most=MOST_RECORDED_BYTES // (8 * len(grid) * game.size))
    target = None if regret_from is None else game.feasible(regret_from, "regret_from")
    chosen = Seeds(indices, seed, name, grid, measure, target)
    truth = Truth(game, estimator(length))  # now, since its functions may see other values later
    how = by_samples, None if compile else "compile=False", workers, progress
    if isinstance(learner, BatchLearner):
        ran, found = _in_rounds(game, learner, logged, chosen, *how)
    elif logged is not None:
        raise InputError(
            f"{type(learner).__name__} cannot start from logged data; AdaptiveOPGD can"
        )
    else:
        ran, found = _in_steps(Engine(game, learner), chosen, *how)
    if ran.doubts:
        first, others = next(iter(ran.doubts.values())), len(ran.doubts) - 1
        message = first + f" ({others} more seeds warn)" * (others > 0)
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    truth.note(ran.actions[:, -1])
    return Result(
        learner=repr(learner),
        edges=game.edges,
        seeds=indices,
        actions=ran.actions,
        measures=ran.measures,
        regret=ran.regret,
        along="samples" if by_samples else "iteration",
        warnings=ran.doubts,
        _truth=truth,
        **found,
    )


def _in_steps(
    engine: Engine, seeds: Seeds, by_samples: bool, why: str | None, *pace: Any
) -> tuple[Runner, dict[str, Any]]:
    """`why` is a reason to run the game in Python, and `pace` the workers and progress."""
    method, engine.is_traced = engine.method, seeds.regret_from is not None
    cost = method.batch * (method.plays + method.explores)
    iterations = seeds.stops // cost if by_samples else seeds.stops
    if not iterations[-1]:
        raise InputError(
            f"one step of {engine.name} takes {cost:,} samples, more than all there are"
        )
    counts = {"iterations": iterations, "samples": seeds.stops if by_samples else iterations * cost}
    seeds = replace(seeds, stops=iterations * method.batch)
    new_memory(method, int(seeds.stops[-1]))  # refuses too long an exact expansion before compiling
    if may_compile := why is None:
        try:
            ran = run_compiled(engine, seeds, *pace)
        except NotCompilableError as error:
            why = str(error)
    if why is not None:
        advance = interpreted_loop(engine, may_compile)
        ran = _in_python(engine.game, lambda: StepRunner(engine, advance, False, seeds), *pace)
    ran.require_feasible()
    return ran, counts | {"why_python": why, "limits": None}


def _in_rounds(
    game: Game,
    learner: BatchLearner,
    logged: Any,
    seeds: Seeds,
    by_samples: bool,
    why: str | None,
    *pace: Any,
) -> tuple[Runner, dict[str, Any]]:
    from threadpoolctl import threadpool_limits

    from opgd.compiler.interrupt import listening
    from opgd.game.rows import DisagreementError, Rows
    from opgd.run.round_runner import RoundRunner
    from opgd.run.rounds import Rounds

    rounds = Rounds(Rows(game, why), learner, logged)
    try:
        # The seeds share the cores, and the last bits of a product vary with BLAS's threads.
        with threadpool_limits(1, "blas"), listening():
            ran = _in_python(game, lambda: RoundRunner(rounds, by_samples, seeds), *pace)
    except DisagreementError as error:
        return _in_rounds(game, learner, logged, seeds, by_samples, str(error), *pace)
    spent = ran.spent.max(axis=0).astype(np.int64)
    if not spent[-1]:
        raise InputError(f"the first batch of {rounds.name} takes more samples than all there are")
    return ran, {
        "iterations": spent if by_samples else seeds.stops,
        "samples": seeds.stops if by_samples else spent,
        "why_python": rounds.rows.why_python,
        "limits": None if np.isnan(ran.intervals).all() else ran.intervals,
    }


def _in_python(game: Game, new: Callable[[], R], workers: int, progress: bool | None) -> R:
    """Only processes share out Python code. Each would have a copy of a simulator's own generator
    or state, so such a game runs its seeds in turn.
    """
    runner = new()
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    can_fork = can_fork and game.survives_fork
    # Probing advances such a simulator, so it is probed however many workers there are.
    if game.draws_only_from_rng() and min(workers, len(runner.actions)) > 1 and can_fork:
        with contextlib.suppress(SharedDrawsError):
            runner.run_all(workers, progress)
            if game.draws_only_from_rng(visited(runner.actions, runner.last_played, 0)):
                return runner
        runner = new()
    return runner.run_all(1, progress)


def estimator(length: int) -> Callable[[Game], tuple[Array, str]]:
    """For a game without a response: its equilibrium, from a much longer run than this one."""

    def estimate(game: Game) -> tuple[Array, str]:
        samples = int(np.clip(20 * length, 10**5, 10**6))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = simulate(game, samples=samples, name="reference", record=[])
        if found.warnings:
            raise InputError(
                f"errors need a point to measure from: pass target=. {found.warnings[0]}"
            )
        accuracy = np.linalg.norm(np.subtract(*found.interval())) / 2
        return found.final, f"an estimate from {samples:,} samples, good to about {accuracy:.2g}"

    return estimate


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
