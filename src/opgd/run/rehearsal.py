"""Compare a compiled game with its Python before it is trusted."""

from collections.abc import Callable

import numpy as np

from opgd import fields
from opgd.compiler.freeze import NotCompilableError
from opgd.run.engine import Engine
from opgd.run.state import new_memory
from opgd.run.streams import generator

REHEARSALS = 4
#: What the environment writes, in groups that are compared on one scale.
ANSWERS = (
    ("explored",),
    ("data", "explored_data"),
    ("losses", "explored_losses"),
    ("gradient", "data_gradient", "jacobian"),
)


def rehearse(engine: Engine, advance: Callable[..., int]) -> None:
    """Refuse machine code that answers unlike Python, as it does for `2 ** -i` on integers."""
    memory, out = new_memory(engine.method, 1), np.empty((1, engine.game.size))
    for index in range(REHEARSALS):
        states, rng = engine.first_state.copy(), generator(0, "rehearsal", index)
        state, twin_rng = fields.views(states), generator(0, "rehearsal", index)
        state.x[:], state.diverged[0] = engine.game.trial_point(generator(index)), True
        twin = fields.views(states.copy())
        advance(states, memory, rng, 0, np.ones(1, np.int64), out)
        twin.played[:] = state.played
        try:
            with np.errstate(all="ignore"):
                engine.draw(twin, twin_rng)
                engine.respond(twin, twin_rng, engine.game.extra)
                engine.differentiate(twin, engine.game.extra)
        except (ArithmeticError, ValueError):  # compiled code has NaN for these
            continue
        for names in ANSWERS:
            ours, theirs = (
                np.concatenate([getattr(each, name).ravel() for name in names])
                for each in (state, twin)
            )
            slack = 1e-4 * np.abs(theirs[np.isfinite(theirs)]).max(initial=0) + 1e-9
            if not np.allclose(ours, theirs, rtol=0, atol=slack, equal_nan=True):
                raise NotCompilableError(
                    f"compiled code gave other values of {names[0]} than Python at "
                    f"x = {state.played[0]}; check for powers or overflow of integers"
                )
