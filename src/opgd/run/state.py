"""What a run's state holds: the exchange with the game, the engine's part and the learner's."""

from enum import IntEnum

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.fields import Fields, Scratch
from opgd.game import Game
from opgd.learners.contract import Method
from opgd.tally import new_tally

MOST_EXACT_STEPS = 200_000
MOST_EXACT_BYTES = 4 * 2**30


class Trouble(IntEnum):
    """What can be wrong with a finite run. A live one remembers when it last warned of each."""

    UNSTABLE, MISLED, CREEPING, STALLED = range(4)


def declare(game: Game, method: Method, learner_name: str) -> Fields:
    """Every field with its first value. `learners.contract` explains the shared ones."""
    n, d, p, plays = game.agents, game.size, game.data_size, method.plays
    shared = {
        "x": np.zeros(d),
        "draws": np.zeros(max(method.draws, 1)),
        "redraw": [1],
        "diverged": [0],
        "explored": np.zeros((n, d)),
        "explored_data": np.zeros((n, p)),
        "explored_losses": np.zeros(n),
        "played": np.zeros((plays, d)),
        "data": np.tile(game.initial_data, (plays, 1, 1)),
        "losses": np.zeros((plays, n)),
        "gradient": np.zeros(d),
        "data_gradient": np.zeros((n, p)),
        "jacobian": np.zeros((d, p)),
        "progress": {
            "point": np.zeros(d),  # where the last look found the learner
            "first_gradient": np.zeros(d),
            "margin": 0.0,  # how far it keeps from the boundary on purpose
            "gradient_tally": new_tally(d),
            "move_tally": new_tally(d),
        },
        "engine": {
            "resting": Scratch(np.zeros(n, np.int64)),  # set for an agent that missed this play
            "warned_at": Scratch(np.zeros(len(Trouble), np.int64)),
            "noise": Scratch(game.noise),
            "step": Scratch([0]),  # the one being taken
            "response": Scratch(np.zeros(p)),  # room for a difference quotient
            "previous": Scratch(np.zeros(d)),  # the action when the engine last looked
            "motion": Scratch(np.zeros(d)),  # each coordinate's recent average move
        },
    }
    for name in method.fields:
        if name in shared:
            raise InputError(
                f"{learner_name} declares the field {name!r}, which every state has already: "
                "give it another name"
            )
    return shared | method.fields


def new_memory(method: Method, steps: int) -> Array:
    """The array that gains a column with every step, with room for `steps`."""
    rows = method.memory_rows
    if rows and (steps > MOST_EXACT_STEPS or 8 * rows * steps > MOST_EXACT_BYTES):
        most = min(MOST_EXACT_STEPS, MOST_EXACT_BYTES // (8 * rows))
        raise InputError(
            f"the exact kernel expansion costs O(t) a step and is limited to {most:,} steps "
            f"here, not {steps:,}. Use the feature form: features=Nystrom() for any kernel or "
            "features=Fourier() for a PeriodicSpline (loss_features= for BanditOPGD's loss)"
        )
    # An odd number of cache lines in a row keeps the rows from evicting each other.
    return np.zeros((rows, (steps // 8 + 1 | 1) * 8))
