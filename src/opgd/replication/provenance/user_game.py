"""Build the game in a user's file, and identify it by what it is once built."""

from typing import Any

import numpy as np

from opgd.errors import InputError
from opgd.game import Game
from opgd.replication.locations import map_text
from opgd.replication.provenance.user_code import UserCode, reseed
from opgd.replication.settings.building import arguments_of, call_checked

POINTS = 12
#: The attributes of a `Game` that define it, by the argument that sets each.
PARTS = {
    **{name: name for name in ("response", "sample", "transition", "loss", "loss_gradient")},
    **{name: name for name in ("exploration", "actions", "noise", "initial_data", "start")},
    "equilibrium": "equilibrium",
    "table": "table",
    "simulator": "simulator",
    "parameters": "packed_parameters",
}


class UserGame(UserCode):
    """The game of the settings `{file: ..., reads: [...], ...}`."""

    noun = "game"

    def _make(self) -> Game:
        game, options = self._run_file().get("game"), arguments_of(self.spec)
        if callable(game):
            game = call_checked(game, map_text(self._locate, options))
        elif options:
            raise InputError(
                f"{self.path.name} takes no {', '.join(options)}: make its `game` a function"
            )
        if not isinstance(game, Game):
            raise InputError(
                f"{self.path.name} must define `game`: an opgd.Game or a function that returns one"
            )
        return game

    def _parts(self) -> dict[str, Any]:
        return {name: getattr(self.built, key) for name, key in PARTS.items()}

    def _answers(self) -> dict[str, list[float | None]]:
        """For each of its functions, a weighted sum of all that it returns at each fixed point."""
        game, rng = self.built, np.random.default_rng(0)
        agents = range(game.agents)
        questions = {
            "response": lambda x: [game.mean(i, x) for i in agents],
            "sample": lambda x: [game.draw(i, x, rng) for i in agents for _ in range(3)],
            "transition": lambda x: [game.draw(i, x, rng) for i in agents],
            "loss": lambda x: [[game.loss_at(i, x, game.draw(i, x, rng)) for i in agents]],
            "loss_gradient": lambda x: [
                part for i in agents for part in game.gradients_at(i, x, game.draw(i, x, rng))
            ],
            "exploration": lambda x: [game.explore(rng)],
        }
        reseed(self._generators, [0])
        points = [game.trial_point(rng) for _ in range(POINTS)]
        return {
            name: [_checksum(ask, x) for x in points]
            for name, ask in questions.items()
            if getattr(game, name) is not None
        }


def _checksum(ask: Any, x: Any) -> float | None:
    try:
        with np.errstate(all="ignore"):
            numbers = np.concatenate(ask(x.copy()))
            total = float((numbers * np.sqrt(np.arange(1, len(numbers) + 1))).sum())
    except Exception:  # a run that reaches this point will report it
        return None
    return total if np.isfinite(total) else None
