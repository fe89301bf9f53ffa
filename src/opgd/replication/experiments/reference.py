"""The points from which a batch's errors are measured."""

from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.errors import NoEquilibriumError, OpgdError
from opgd.game import Game
from opgd.run.simulation import estimator
from opgd.run.truth import Truth


def reference_points(game: Game, is_users: bool, ends: Array, length: int | None) -> dict[str, Any]:
    """The `equilibrium` nearest to each seed's end; nothing if there is none to be found.

    Given a run's `length`, that of a game without a response is `estimated` from a longer run.
    """
    if game.equilibrium is not None and not is_users:  # ours are tested, and solving takes time
        return {"equilibrium": np.broadcast_to(game.equilibrium, ends.shape)[:, None]}
    is_black_box = game.equilibrium is None and game.response is None
    try:
        targets = (truth := Truth(game, estimator(length) if length else None)).nearest(ends)
    except OpgdError as error:
        if not (is_black_box or isinstance(error, NoEquilibriumError)):
            raise
        print(error)
        return {}
    print(f"errors are measured from {truth.how}")
    return {"equilibrium": targets[:, None]} | ({"estimated": truth.how} if is_black_box else {})
