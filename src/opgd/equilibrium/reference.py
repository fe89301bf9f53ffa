"""The equilibria against which a run's errors are measured."""

import numpy as np

from opgd.arrays import Array, nearest
from opgd.equilibrium.candidates import from_start
from opgd.equilibrium.expectation import DRAWS
from opgd.equilibrium.model import modelled
from opgd.equilibrium.solve import STARTS, Search
from opgd.errors import InputError
from opgd.game import Game

STATED_TOLERANCE = 1e-2  # of the loss scale, which allows for a point given to two or three digits
FRUITLESS_ENDS = 4  # in a row, after which the rest are taken to lie near known equilibria too
MOST_EQUILIBRIA = 64


def check_stated(game: Game) -> None:
    """Refuse a game's `equilibrium` if its own response and loss show that it is none."""
    if game.response is None or game.noisy_loss or game.is_bundled:
        return
    try:
        with modelled(game, DRAWS, game.equilibrium) as model:
            x, scales = model.point, model.around(model.point).scales
            for i, loss in enumerate(model.losses_at(x)):
                least, action = model.respond(i, x)
                allowed = STATED_TOLERANCE * scales[i] + 1e3 * game.precision * abs(loss)
                if loss - least > allowed + 4 * model.error(i, x, action):
                    break
            else:
                return
    except InputError:
        if game.transition is None:
            raise
        return  # a chain's mean does not always determine the expected loss
    raise InputError(
        f"the game's equilibrium = {game.equilibrium} is none by its own response and loss: agent "
        f"{i} gains {loss - least:.3g} by playing {action}. Correct it or leave it out; to measure "
        "from another point, pass target="
    )


def equilibria_near(game: Game, ends: Array) -> tuple[Array, str]:
    """The equilibria that are nearest to some of the `ends`, and what they are in words."""
    with modelled(game, DRAWS) as model:
        search = Search(model, STARTS)
        known, fruitless, untried = [search.first()], 0, np.ones(len(ends), bool)
        while fruitless < FRUITLESS_ENDS and untried.any() and len(known) < MOST_EQUILIBRIA:
            gaps = nearest(known, ends)[1]
            untried[farthest := int(np.where(untried, gaps, -1).argmax())] = False
            new = list(search.among(from_start(model, ends[farthest]), first_only=True))
            known, fruitless = known + new, 0 if new else fruitless + 1
        is_estimated = any(loss.inexact == "sample" for loss in model.losses)
    rows = np.array(known)[np.unique(nearest(known, ends)[0])]
    several = f"the nearest of {len(known)} certified equilibria"
    words = "the certified equilibrium" if len(known) == 1 else several
    return rows, words + f", estimated from {DRAWS:,} draws" * is_estimated
