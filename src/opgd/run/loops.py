"""An engine's step as machine code: whole, or only the learner's part, with the game in Python."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd import fields
from opgd.arrays import Array, Function, Record
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import borrow, lean, lend
from opgd.errors import InputError
from opgd.run.agreement import compare, rehearse
from opgd.run.engine import Engine
from opgd.run.quick_gradients import QuickGradients
from opgd.run.state import new_memory


class _Record(np.record):  # type: ignore[misc]
    """A record whose fields hide NumPy's attributes of the same name, such as `data`."""

    def __getattribute__(self, name: str) -> Any:
        is_field = name in (np.void.__getattribute__(self, "dtype").names or ())
        if not is_field:
            return super().__getattribute__(name)
        value = np.void.__getitem__(self, name)
        is_nested = value.dtype.names is not None
        return value.view((_Record, value.dtype)) if is_nested else value


def compiled_loop(engine: Engine) -> tuple[Callable[..., int], Callable[[Array], None]]:
    """`advance(states, memory, rng, t, stops, out, trace)`, wholly in machine code, and
    `check(actions)`, to call afterwards, which raises likewise if Python differs there.

    Raises:
        NotCompilableError: One of the game's functions needs the interpreter.
    """
    from opgd.compiler.load import compiled

    extra = engine.game.compiled_extra()
    examples = (engine.first_state, new_memory(engine.method, 1), 0, extra, 0)
    loop = engine.loop(engine.begin(engine.draw), engine.differentiate, engine.update)
    call = compiled(loop, (*examples, np.zeros(1, np.int64), np.zeros((1, 1)), engine.new_trace(0)))

    def advance(states: Any, memory: Array, rng: Generator, *rest: Any) -> int:
        return call((states, memory, lend(rng), extra, *rest))

    def check(actions: Array) -> None:
        if extra and extra[0] != engine.game.compiled_extra()[0]:
            raise NotCompilableError("it changed its parameters")
        compare(engine, advance, actions)

    rehearse(engine, advance)
    return advance, check


def interpreted_loop(engine: Engine, may_compile: bool = False) -> Callable[..., int]:
    """The same loop in Python, around the compiled learner and, if it may be, a compiled loss."""
    halves, loops = compiled_learner(engine), {}

    def advance(states: Any, memory: Array, rng: Generator, *rest: Any) -> int:
        if id(states) not in loops:  # which the loop keeps alive
            begin, update = halves(states)
            differentiate = QuickGradients(engine, states) if may_compile else engine.differentiate
            loops[id(states)] = engine.loop(begin, differentiate, update)
        with np.errstate(all="ignore"):  # a NaN is reported as a divergence instead
            loop = loops[id(states)]
            return loop(([fields.views(states)], memory, rng, engine.game.extra, *rest))

    return advance


def compiled_learner(engine: Engine) -> Callable[[Any], tuple[Function, Function]]:
    """For a run's `states`, the `begin` and `update` that Python calls with views on them."""
    import numba

    from opgd.compiler.load import compiled

    users_draw = engine.draw if engine.game.exploration else None
    begin, update = engine.begin(None if users_draw else engine.draw), engine.update

    @lean
    def first(arguments: Any) -> None:
        states, memory, rng, t = arguments
        begin(states[0], borrow(memory), borrow(rng), t)

    @lean
    def second(arguments: Any) -> None:
        states, memory, t = arguments
        update(states[0], borrow(memory), t)

    if numba.config.DISABLE_JIT:  # a record, unlike a view, also takes numbers that are assigned
        kind = np.dtype((_Record, engine.first_state.dtype))
        return lambda states: (
            lambda state, *rest: engine.begin(engine.draw)(states.view(kind)[0], *rest),
            lambda state, *rest: update(states.view(kind)[0], *rest),
        )
    try:
        call_first = compiled(first, (engine.first_state, new_memory(engine.method, 1), 0, 0))
        call_second = compiled(second, (engine.first_state, new_memory(engine.method, 1), 0))
    except NotCompilableError as error:
        raise InputError(f"the step of {engine.name} must compile, but {error}") from error

    def halves(states: Any) -> tuple[Function, Function]:
        def begin(state: Record, memory: Array, rng: Generator, t: int) -> None:
            if users_draw:
                users_draw(state, rng)
            call_first((states, memory, lend(rng), t))

        return begin, lambda state, memory, t: call_second((states, memory, t))

    return halves
