"""The loss's gradients in machine code, in a run whose data come from Python or a live system."""

import contextlib
from typing import Any

import numpy as np

from opgd.arrays import Array, Function, Record
from opgd.compiler.checking import GRADIENTS, agrees, is_compared
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import lean, store
from opgd.compiler.watch import Watch
from opgd.run.engine import Engine

FIRST_STEP = 500  # a shorter run would not repay the compiling


class QuickGradients:
    """`differentiate(state, extra)` for one run's `states`.

    Python code between the steps may change what the loss refers to. So it falls back to Python for
    good as soon as that happens, or the two are seen to differ.
    """

    def __init__(self, engine: Engine, states: Any) -> None:
        self.engine, self.states, self.in_python = engine, states, engine.differentiate
        self.begin()

    def begin(self, has_given_up: bool = False) -> None:
        """Each seed starts afresh, so that its last bits do not depend on the seeds before it."""
        game, feedback = self.engine.game, self.engine.method.feedback
        self.call: Function | None = None
        self.watch: Watch | None = None
        self.count = 0
        if not has_given_up and feedback != "losses":
            response = game.response if "jacobian" in feedback else None
            with contextlib.suppress(NotCompilableError):
                self.watch = Watch([game.loss_gradient or game.loss, response])

    @property
    def has_given_up(self) -> bool:
        return self.watch is None or not self.watch.is_unchanged()

    def __call__(self, state: Record, extra: Any) -> None:
        if (step := state.engine.step[0]) == 1:
            self.begin()
        if self.watch is None or not self.watch.is_unchanged():
            self.call = self.watch = None
        elif self.call is None and step >= FIRST_STEP:
            self._compile(state)
        if self.call is None:
            return self.in_python(state, extra)
        self.count += 1
        if compares := is_compared(self.count):
            self.in_python(state, extra)
            expected = _gradients(state)
        try:
            self.call(self.arguments)
        except Exception:  # a guard has tripped, perhaps halfway through a difference
            state.played[:], state.data[0] = self.arguments[1:3]
            return self.in_python(state, extra)
        if compares and not agrees(_gradients(state), expected, GRADIENTS):
            self.call = self.watch = None
            self.in_python(state, extra)

    def _compile(self, state: Record) -> None:
        from opgd.compiler.load import compiled

        game, differentiate = self.engine.game, self.in_python

        @lean
        def entry(arguments: Any) -> None:
            states, played, data, extra = arguments
            store(played, states[0].played)
            store(data, states[0].data[0])
            differentiate(states[0], extra)

        extra = game.compiled_extra()
        self.arguments = self.states, state.played.copy(), state.data[0].copy(), extra
        try:
            self.call = compiled(entry, self.arguments)
        except NotCompilableError:
            self.watch = None


def _gradients(state: Record) -> Array:
    return np.concatenate([state.gradient, state.data_gradient.ravel(), state.jacobian.ravel()])
