"""The step that runs one batch of seeds."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import opgd
from opgd.arrays import Array
from opgd.errors import InputError, NoEquilibriumError, OpgdError
from opgd.game import Game
from opgd.replication.settings.building import build, call_checked, hint, place
from opgd.run.result import Result
from opgd.run.simulation import log_grid, simulate
from opgd.run.truth import Truth


def simulate_batch(
    run: str,
    game: Mapping[str, Any],
    learner: Mapping[str, Any],
    steps: int,
    seeds: Sequence[int],
    seed: int,
    stream: str,
    points_per_decade: int,
    batch: Path,
    measure: Mapping[str, Any] | None = None,
    reference: bool = True,
    demand: Sequence[Path] = (),
) -> dict[str, Any]:
    """Write the actions of the run "experiment/series" for the `seeds` [first, last].

    `demand` holds the fitted demand of a rideshare game. The other arguments are the settings of
    the same names.
    """
    indices = range(seeds[0], seeds[1] + 1)
    facts: dict[str, Any] = {
        "seeds": {"master": seed, "stream": stream, "first": seeds[0], "last": seeds[1]}
    }

    def play(built: Game, chosen: Sequence[int]) -> Result:
        method, recorded = build(learner), log_grid(steps, points_per_decade)
        options = {"seed": seed, "name": stream, "record": recorded, "workers": 1}
        measured = _measure(measure, method)
        return simulate(built, method, steps, chosen, measure=measured, progress=False, **options)

    try:
        if "file" in game:
            played, results = _play_users_game(game, play, indices, [seed, *stream.encode()], facts)
        else:
            played = _built_in(game, demand, facts)
            results = [play(played, indices)]
    except OpgdError as error:
        raise type(error)(f"{place(run)}: {error}") from error
    print(repr(results[-1]))
    doubts = {index: doubt for result in results for index, doubt in result.warnings.items()}
    arrays: dict[str, Any] = {
        "iterations": results[0].iterations,
        "actions": np.concatenate([result.actions for result in results]),
        "seeds": indices,
        "warnings": [doubts.get(index, "") for index in indices],
        "stream": stream,
        "rides": facts.get("rides", ""),
    }
    if measure is not None:
        arrays["measures"] = np.concatenate([np.asarray(result.measures) for result in results])
    if (
        reference
        and (targets := _targets(played, "file" in game, arrays["actions"][:, -1])) is not None
    ):
        arrays["equilibrium"] = targets[:, None]
    np.savez(batch, **arrays)
    return facts


def _targets(game: Game, is_users: bool, ends: Array) -> Array | None:
    """The equilibrium nearest to each seed's end; None if there is none to be found."""
    if game.equilibrium is not None and not is_users:  # ours are tested, and solving takes time
        return np.broadcast_to(game.equilibrium, ends.shape)
    if game.equilibrium is None and game.response is None:
        return None
    try:
        targets = (truth := Truth(game)).nearest(ends)
    except NoEquilibriumError as error:
        print(error)
        return None
    print(f"errors are measured from {truth.how}")
    return targets


def _built_in(spec: Mapping[str, Any], demand: Sequence[Path], facts: dict[str, Any]) -> Game:
    """The game of that `name`; the other keys are its arguments."""
    options = {key: value for key, value in spec.items() if key not in ("name", "reads")}
    if spec["name"] == "rideshare":
        from opgd.replication.rideshare.market import read_market

        facts["rides"] = (market := read_market(demand[0])).data
        return call_checked(market.demand.game, options)
    if spec["name"] == "shopping":
        from opgd.replication.rideshare.shopping_fit import read_fit

        facts["rides"] = (fit := read_fit(demand[0])).data
        return call_checked(fit.market.game, options)
    if spec["name"] == "slipped":
        from opgd.replication.experiments.slips import slipped

        return call_checked(slipped, options)
    known = [*dir(opgd.games), "rideshare", "shopping", "slipped"]
    if spec["name"] not in known:
        raise InputError(f"there is no game {spec['name']!r}{hint(spec['name'], known)}")
    return call_checked(getattr(opgd.games, spec["name"]), options)


def _play_users_game(
    spec: Mapping[str, Any],
    play: Callable[[Game, Sequence[int]], Result],
    indices: range,
    entropy: list[int],
    facts: dict[str, Any],
) -> tuple[Game, list[Result]]:
    """Python code may draw from generators besides `rng`, so those are set anew for each seed."""
    from opgd.replication.provenance.user_game import UserGame

    user = UserGame(spec)
    user.check_repeatable()
    facts |= {"game": user.identity, "sources": user.sources}
    results: list[Result] = []
    for position, index in enumerate(indices):
        if results and results[0].path == "compiled":
            return user.game, [*results, play(user.game, indices[position:])]
        results.append(play(user.for_seed([index, *entropy]), [index]))
    return user.game, results


def _measure(spec: Mapping[str, Any] | None, learner: Any) -> Any:
    if spec is None:
        return None
    from opgd.replication import measures

    options = {key: value for key, value in spec.items() if key != "name"}
    return call_checked(getattr(measures, spec["name"]), options | {"learner": learner})
