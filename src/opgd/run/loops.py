"""An engine's step as machine code: whole, or only the learner's part, with the game in Python."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd import fields
from opgd.arrays import Array, Function, Record
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import borrow, inlined
from opgd.errors import InputError
from opgd.run.engine import Engine
from opgd.run.rehearsal import rehearse
from opgd.run.state import new_memory
from opgd.run.streams import generator


def compiled_loop(engine: Engine) -> Callable[..., int]:
    """`advance(states, memory, rng, t, stops, out)`, wholly in machine code.

    Raises:
        NotCompilableError: One of the game's functions needs the interpreter.
    """
    from opgd.compiler.load import compiled

    parameters = engine.game.packed_parameters
    extra = () if parameters is None else (parameters[0],)
    examples = (engine.first_state, new_memory(engine.method, 1), generator(0), extra, 0)
    loop = engine.loop(engine.begin(engine.draw), engine.update)
    call = compiled(loop, (*examples, np.zeros(1, np.int64), np.zeros((1, 1))))

    def advance(states: Any, memory: Array, rng: Generator, *rest: Any) -> int:
        try:
            return call((states, memory, rng, extra, *rest))
        except Exception as error:
            error.add_note("The game raised this in compiled code; compile=False shows where.")
            raise

    rehearse(engine, advance)
    return advance


def interpreted_loop(engine: Engine) -> Callable[..., int]:
    """The same loop in Python, around the compiled learner."""
    halves = compiled_learner(engine)

    def advance(states: Any, memory: Array, rng: Generator, *rest: Any) -> int:
        loop = engine.loop(*halves(states))
        with np.errstate(all="ignore"):  # a NaN is reported as a divergence instead
            return loop(([fields.views(states)], memory, rng, engine.game.extra, *rest))

    return advance


def compiled_learner(engine: Engine) -> Callable[[Any], tuple[Function, Function]]:
    """For a run's `states`, the `begin` and `update` that Python calls with views on them."""
    from opgd.compiler.load import compiled

    users_draw = engine.draw if engine.game.exploration else None
    begin, update = engine.begin(None if users_draw else engine.draw), engine.update

    @inlined
    def first(arguments: Any) -> None:
        states, memory, rng, t = arguments
        begin(states[0], borrow(memory), borrow(rng), t)

    @inlined
    def second(arguments: Any) -> None:
        states, memory, t = arguments
        update(states[0], borrow(memory), t)

    try:
        call_first = compiled(
            first, (engine.first_state, new_memory(engine.method, 1), generator(0), 0)
        )
        call_second = compiled(second, (engine.first_state, new_memory(engine.method, 1), 0))
    except NotCompilableError as error:
        raise InputError(f"the step of {engine.name} must compile, but {error}") from error

    def halves(states: Any) -> tuple[Function, Function]:
        def begin(state: Record, memory: Array, rng: Generator, t: int) -> None:
            if users_draw:
                users_draw(state, rng)
            call_first((states, memory, rng, t))

        return begin, lambda state, memory, t: call_second((states, memory, t))

    return halves
