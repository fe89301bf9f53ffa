"""Compare a compiled game with its Python: before a run, and at the actions that it took."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgd import fields
from opgd.arrays import Array
from opgd.compiler.checking import GRADIENTS, VALUES, agrees
from opgd.compiler.freeze import NotCompilableError
from opgd.run.engine import Engine
from opgd.run.state import new_memory
from opgd.run.streams import generator

UNDECIDED = (
    "it met a case that compiled code leaves to Python, such as a division by zero, a negative or "
    "huge power of an integer, or an argument outside a function's domain"
)
REHEARSALS = 3
LEAST_CHECKS = 12
STEPS_FOR_A_CHECK = 100_000  # which keeps the checks to a few percent of the fastest run
#: What the environment writes, in groups that are compared on one scale.
ANSWERS = (
    ("explored",),
    ("data", "explored_data"),
    ("losses", "explored_losses"),
    ("gradient", "data_gradient", "jacobian"),
)


def rehearse(engine: Engine, advance: Callable[..., int]) -> None:
    """At random actions, so that a plain difference costs no run."""
    rng = generator(0)
    compare(engine, advance, np.array([engine.game.trial_point(rng) for _ in range(REHEARSALS)]))


def visited(actions: Array, last_played: Array, steps: int) -> Array:
    """Which actions to check: half are the last that seeds played, and half lie on the way.

    A recorded action may be an average, which never reaches a bound that the learner plays.
    """
    seeds, rows, size = actions.shape
    count = LEAST_CHECKS + seeds * steps // STEPS_FOR_A_CHECK
    ends = np.linspace(0, seeds - 1, min(seeds, count // 2)).astype(int)
    on_the_way = np.arange(min(count - len(ends), seeds * (rows - 1)))
    row = np.linspace(rows - 2, 0, len(on_the_way)).astype(int)
    return np.vstack([last_played[ends], actions[on_the_way % seeds, row].reshape(-1, size)])


def compare(engine: Engine, advance: Callable[..., int], actions: Array) -> None:
    """Have both answer the learner's proposals from each of the actions, on the same draws.

    Raises:
        NotCompilableError: They differ, or either raises an error.
    """
    from opgd.compiler.interrupt import interruptible

    states, extra = engine.first_state.copy(), engine.game.extra
    state, twin = fields.views(states), fields.views(states.copy())
    state.diverged[0] = True  # so that a step ends with the game's answer
    memory, out, one = new_memory(engine.method, 1), np.empty((1, len(state.x))), np.ones(1, int)

    def answers(of: Any) -> list[Array]:
        return [np.concatenate([getattr(of, name).ravel() for name in names]) for names in ANSWERS]

    def in_machine_code() -> list[tuple[Array, list[Array]]]:
        rng, found = generator(0, "agreement"), []
        for x in actions:
            state.x[:] = x
            advance(states, memory, rng, 0, one, out, engine.new_trace(0))
            found.append((state.played.copy(), answers(state)))
        return found

    try:
        played, ours = zip(*interruptible(in_machine_code), strict=True)
        rng, theirs = generator(0, "agreement"), []
        with np.errstate(all="ignore"):
            for twin.played[:] in played:
                engine.draw(twin, rng)
                engine.respond(twin, rng, extra)
                engine.differentiate(twin, extra)
                theirs.append(answers(twin))
    except Exception as error:
        raise NotCompilableError(UNDECIDED) from error
    for group, names in enumerate(ANSWERS):
        compiled, python = (np.array([each[group] for each in side]) for side in (ours, theirs))
        is_same = agrees(compiled, python, GRADIENTS if "gradient" in names else VALUES)
        if not is_same.all():
            x = played[is_same.argmin()][0]
            raise NotCompilableError(
                f"compiled code gave other values of {names[0]} than Python at x = {x}"
            )
