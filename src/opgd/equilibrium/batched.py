"""A game's data and losses at many points in one call, compiled once that is worth its time."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import borrow, calls_game, store, unchecked
from opgd.game import Game

#: Points are counted, and not seconds, so that the last bits of a result do not depend on timing.
WORTH_COMPILING = 500_000
LARGE = 8192  # a call on this many points is followed by hundreds more
COMPARED = 64  # points that are also computed in Python
SAME = 1e-9  # for each value, unlike `compiler.checking`, since a certificate must not notice


class Batched:
    """`solving` is left when the solver that uses it ends."""

    def __init__(self, game: Game, solving: ExitStack) -> None:
        self.game, self.solving, self.done = game, solving, 0
        self._compiled: dict[Function, Function | None] = {}
        sample, loss, shaped = game.calls.sample, game.calls.loss, game.calls.shaped
        reaction: Any = game.table and game.table.reaction

        @unchecked
        def draw(arguments: Any) -> None:
            out, i, x, extra, noise, rng = arguments
            stream = borrow(rng)
            for k in range(len(out)):
                sample(i, x, out[k], noise, stream, extra)

        @calls_game
        def react(arguments: Any) -> None:
            out, i, x, extra, rows = arguments
            for k in range(len(out)):
                store(shaped(i, out[k]), reaction(i, x, rows[k], *extra))

        @unchecked
        def evaluate(arguments: Any) -> None:
            out, i, x, extra, points = arguments
            for k in range(len(out)):
                out[k] = loss(i, x, points[k], extra)

        self._draw, self._react, self._evaluate = draw, react, evaluate

    def draws(self, i: int, x: Array, count: int) -> Array:
        """From the same random numbers at every x, which keeps their average smooth in x."""
        if self.game.draw_batch is not None:
            return self.game.draws(i, x, count, _stream())
        shape = count, self.game.data_sizes[i]
        return self._fill(self._draw, shape, i, x, lambda: (self.game.noise, _stream()))

    def reactions(self, i: int, x: Array, rows: Array) -> Array:
        """The data that each of a table's `rows` gives."""
        return self._fill(self._react, (len(rows), self.game.data_sizes[i]), i, x, lambda: (rows,))

    def losses(self, i: int, x: Array, points: Array) -> Array:
        return self._fill(self._evaluate, (len(points),), i, x, lambda: (points,))

    def _fill(self, function: Function, shape: Any, i: int, x: Array, rest: Function) -> Array:
        """`rest()` gives the function's last arguments anew."""
        game, count = self.game, shape[0]
        self.done += count

        def in_python(out: Array) -> Array:
            function((out, i, x.copy(), game.extra, *rest()))
            return out

        def arguments(out: Array) -> tuple[Any, ...]:
            return out, i, x.copy(), game.compiled_extra(), *rest()

        is_worth_it = self.done > WORTH_COMPILING or LARGE <= count < self.done / 4
        if is_worth_it and function not in self._compiled:
            if not self._compiled:
                from opgd.compiler.interrupt import listening

                self.solving.enter_context(listening())
            self._compiled[function] = _checked(function, arguments, in_python, shape)
        out = np.empty(shape)
        if (call := self._compiled.get(function)) is not None and _succeeds(call, arguments(out)):
            return out
        return in_python(out)


def _stream() -> Generator:
    return Generator(np.random.SFC64(0))


def _checked(function: Function, arguments: Any, in_python: Any, shape: Any) -> Function | None:
    """The function as machine code, if it compiles and agrees with Python on a few points."""
    from opgd.compiler.load import compiled

    ours, theirs = np.empty((2, min(COMPARED, shape[0]), *shape[1:]))
    try:
        call = compiled(function, arguments(ours))
    except NotCompilableError:
        return None
    agrees = _succeeds(call, arguments(ours)) and np.allclose(ours, in_python(theirs), SAME, 0)
    return call if agrees else None


def _succeeds(call: Function, arguments: tuple[Any, ...]) -> bool:
    try:
        call(arguments)
    except Exception:  # Python will say what it means
        return False
    return True
