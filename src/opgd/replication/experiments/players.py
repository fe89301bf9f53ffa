"""The game and the learner of a run, of which either may be a user's."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import opgd
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.batch import BatchLearner
from opgd.replication.settings.building import arguments_of, build, call_checked, hint
from opgd.replication.settings.user_files import users_files


class Players:
    """It adds to `facts` what the job's record must say of them."""

    def __init__(
        self,
        game: Mapping[str, Any],
        learner: Mapping[str, Any],
        demand: Sequence[Path],
        facts: dict[str, Any],
    ) -> None:
        self.learner, self.users = learner, dict[str, Any]()
        # The learner comes first, so that the game's modules stay imported while it runs.
        for noun, spec in reversed(users_files({"game": game, "learner": learner}).items()):
            from opgd.replication.provenance.identify import KINDS

            self.users[noun] = user = KINDS[noun](spec)
            user.check_repeatable()
            facts[noun] = user.identity
        self.game = self.users["game"].built if "file" in game else _built_in(game, demand, facts)

    def sources(self) -> dict[str, Any]:
        return {name: v for user in self.users.values() for name, v in user.sources.items()}

    def neutral_game(self) -> Game:
        """In a state that depends on no seed, and so is the same for every batch."""
        return self._game_for([0])

    def _game_for(self, entropy: list[int]) -> Game:
        return self.users["game"].for_seed(entropy) if "game" in self.users else self.game

    def play(self, play: Callable[..., Any], indices: range, entropy: list[int]) -> list[Any]:
        """What `play(game, learner, indices)` returns, a `Result` first, for parts of `indices`.

        Python code may draw from generators besides `rng`, so those are set anew for each seed.
        """
        if not self.users:
            return [play(self.game, build(self.learner), indices)]
        user, played = self.users.get("learner"), list[Any]()
        with user.in_use() if user else contextlib.nullcontext():
            for position, index in enumerate(indices):
                # The 1 keeps a generator of the learner's apart from one of the game's.
                own = {"learner": user.for_seed([index, *entropy, 1])} if user else {}
                method, game = build({**self.learner, **own}), self._game_for([index, *entropy])
                is_python = user and isinstance(method, BatchLearner)
                if played and played[0][0].path == "compiled" and not is_python:
                    return [*played, play(game, method, indices[position:])]
                played.append(play(game, method, [index]))
        return played


def _built_in(spec: Mapping[str, Any], demand: Sequence[Path], facts: dict[str, Any]) -> Game:
    """The game of that `name`; the other keys are its arguments."""
    options = arguments_of(spec)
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
