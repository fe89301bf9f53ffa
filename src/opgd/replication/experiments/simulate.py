"""The step that runs one batch of seeds."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opgd.comparison import metrics
from opgd.errors import ConvergenceWarning, DivergenceError
from opgd.game import Game
from opgd.replication.experiments.players import Players
from opgd.replication.experiments.reference import reference_points
from opgd.replication.settings.building import arguments_of, call_checked, located, place
from opgd.run.result import Result
from opgd.run.simulation import simulate

LARGEST = 1e150  # whose square can still be summed


def simulate_batch(
    run: str,
    game: Mapping[str, Any],
    learner: Mapping[str, Any],
    steps: int | None,
    seeds: Sequence[int],
    seed: int,
    stream: str,
    points_per_decade: int,
    batch: Path,
    measure: Mapping[str, Any] | None = None,
    reference: bool = True,
    demand: Sequence[Path] = (),
    samples: int | None = None,
    scoring: Mapping[str, Any] | None = None,
    candidates: Mapping[str, Any] | None = None,
    tuning: Sequence[Path] = (),
    is_tuning: bool = False,
) -> dict[str, Any]:
    """Write the actions of the run "experiment/series" for the `seeds` [first, last].

    `demand` holds the fitted demand of a rideshare game. A tuned run takes the learner of the best
    of its `candidates`, whose batches are `tuning`. A user's run has a `scoring`: its `metric`, the
    `length` that an estimated equilibrium must far exceed, and whether it `may_diverge`. The other
    arguments are the settings of the same names.
    """
    indices, scoring = range(seeds[0], seeds[1] + 1), scoring or {}
    metric, length = scoring.get("metric", "error"), scoring.get("length")
    facts: dict[str, Any] = {
        "seeds": {"master": seed, "stream": stream, "first": seeds[0], "last": seeds[1]}
    }
    arrays: dict[str, Any] = {"seeds": indices, "stream": stream, "metric": metric}
    options: dict[str, Any] = {"samples": samples, "seed": seed, "name": stream, "workers": 1}
    options["record"] = metrics.recorded(steps or samples or 0, metric, points_per_decade)

    def play(played: Game, method: Any, chosen: Sequence[int]) -> tuple[Result, Any]:
        measured = _measure(measure, method)
        result = simulate(
            played, method, steps, chosen, measure=measured, progress=False, **options
        )
        return result, None if metric == "error" else metrics.score(played, result, metric, None)

    with located(place(run)), warnings.catch_warnings():
        if is_tuning:  # a poor setting is expected here, and its row in the table says so
            warnings.simplefilter("ignore", ConvergenceWarning)
        if candidates:
            from opgd.replication.experiments.batches import best_run

            arrays["tuned"] = best_run(tuning)
            facts["tuned"] = learner = candidates[arrays["tuned"]]
        players = Players(game, learner, demand, facts)
        if metric == "regret":
            found = metrics.equilibria_of(players.neutral_game(), metric, None, scoring["length"])
            options["regret_from"] = None if found is None else found[0]
        try:
            arrays |= _joined(players.play(play, indices, [seed, *stream.encode()]), indices)
        except ArithmeticError as error:  # a DivergenceError, or an overflow in the game
            if not scoring.get("may_diverge"):
                raise
            arrays["diverged"] = str(error) or type(error).__name__
            warnings.warn(f"it diverged: {error}", ConvergenceWarning, stacklevel=1)
        if reference and metric == "error" and "actions" in arrays:
            ends = arrays["actions"][:, -1]
            arrays |= reference_points(players.neutral_game(), "file" in game, ends, length)
    np.savez(batch, rides=facts.get("rides", ""), **arrays)
    return facts | {"sources": players.sources()}


def _joined(played: list[tuple[Result, Any]], indices: range) -> dict[str, Any]:
    """The arrays of all the results, each of which comes with its scores or None."""
    results, scores = zip(*played, strict=True)
    print(repr(results[-1]))
    doubts = {index: doubt for result in results for index, doubt in result.warnings.items()}
    arrays: dict[str, Any] = {
        # A learner in plain Python may spend its budget differently on each seed.
        "iterations": np.max([result.iterations for result in results], axis=0),
        "samples": np.max([result.samples for result in results], axis=0),
        "actions": np.concatenate([result.actions for result in results]),
        "warnings": [doubts.get(index, "") for index in indices],
    }
    if results[0].measures is not None:
        arrays["measures"] = np.concatenate([np.asarray(result.measures) for result in results])
    if scores[0] is not None:
        arrays["scores"] = np.concatenate(scores)
    if not np.abs(arrays.get("scores", arrays["actions"])).max() < LARGEST:
        raise DivergenceError(f"{results[0].name} reached numbers too large to measure")
    return arrays


def _measure(spec: Mapping[str, Any] | None, learner: Any) -> Any:
    if spec is None:
        return None
    from opgd.replication import measures

    return call_checked(getattr(measures, spec["name"]), arguments_of(spec) | {"learner": learner})
