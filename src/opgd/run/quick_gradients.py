"""The loss's gradients in machine code, in a run whose data come from Python or a live system."""

from typing import Any

import numpy as np

from opgd.arrays import Array, Function, Record
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import lean, store
from opgd.compiler.watch import Watch
from opgd.game.rows import is_compared
from opgd.run.engine import Engine

FIRST_STEP = 500  # a shorter run would not repay the compiling


class QuickGradients:
    """`differentiate(state, extra)` for one run's `states`.

    Python code between the steps may change what the loss refers to. So it falls back to Python for
    good as soon as that happens, or the two are seen to differ.
    """

    def __init__(self, engine: Engine, states: Any) -> None:
        self.engine, self.states, self.in_python = engine, states, engine.differentiate
        self.call: Function | None = None
        self.is_wanted, self.count = engine.method.feedback != "losses", 0

    def __call__(self, state: Record, extra: Any) -> None:
        if self.call is None and self.is_wanted and state.engine.step[0] >= FIRST_STEP:
            self._compile(state)
        if self.call is not None and not self.watch.is_unchanged():
            self.call = None
        if self.call is None:
            return self.in_python(state, extra)
        self.count += 1
        if is_compared(self.count):
            self.in_python(state, extra)
            expected = _gradients(state)
        try:
            self.call(self.arguments)
        except Exception:  # a guard has tripped, perhaps halfway through a difference
            state.played[:], state.data[0] = self.arguments[1:3]
            return self.in_python(state, extra)
        if is_compared(self.count):
            slack = 1e-3 * np.abs(expected).max()  # differences of a loss lose most of its digits
            if not np.allclose(_gradients(state), expected, 0, slack):
                self.call = None
                self.in_python(state, extra)

    def _compile(self, state: Record) -> None:
        from opgd.compiler.load import compiled

        game, differentiate, self.is_wanted = self.engine.game, self.in_python, False

        @lean
        def entry(arguments: Any) -> None:
            states, played, data, extra = arguments
            store(played, states[0].played)
            store(data, states[0].data[0])
            differentiate(states[0], extra)

        packed = game.packed_parameters
        extra = () if packed is None else (packed.copy()[0],)
        self.arguments = self.states, state.played.copy(), state.data[0].copy(), extra
        response = game.response if "jacobian" in self.engine.method.feedback else None
        try:
            self.watch = Watch([game.loss_gradient or game.loss, response])
            self.call = compiled(entry, self.arguments)
        except NotCompilableError:
            self.call = None


def _gradients(state: Record) -> Array:
    return np.concatenate([state.gradient, state.data_gradient.ravel(), state.jacobian.ravel()])
