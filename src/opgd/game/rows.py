"""A game's data, losses and gradients for many rows in one call, in machine code if it compiles."""

from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function
from opgd.compiler.checking import GRADIENTS, VALUES, agrees, is_compared
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import borrow, lean, lend, store, unchecked
from opgd.game.game import Game

DRAWS = "answers", "explored"
COMPARED = 2  # rows of a call that are also computed in Python


class DisagreementError(NotCompilableError):
    """Compiled code has given other values than Python, so its earlier ones are in doubt too."""


class Rows:
    """Holds no run's state, so seeds can share it.

    Attributes:
        why_python: Why one of the game's functions runs in Python; None if all are compiled.
    """

    def __init__(self, game: Game, why_python: str | None = None) -> None:
        """With a `why_python`, nothing is compiled."""
        self.game, self.why_python = game, why_python
        self._loops, self._draw_batch = _loops(game), game.draw_batch
        self._calls = dict.fromkeys(self._loops, 0)
        self._compiled: dict[str, Function] = {}
        self._extra = game.compiled_extra()
        if why_python is None:
            self._compile()

    def _compile(self) -> None:
        from opgd.compiler.load import compiled

        game, table, strided = self.game, np.zeros((1, 1)), np.zeros((2, 4))[:, ::2]
        examples: dict[str, Any] = {"answers": (np.zeros((1, 1, 1)), strided, strided, table, 0)}
        examples |= dict.fromkeys(("losses", "gradients"), (table, strided, strided, table, 0))
        if game.exploration is not None or game.bounded:
            examples["explored"] = (table, table, table, table, 0)
        for name, example in examples.items():
            try:
                if name == "answers" and game.draw_batch is not None:
                    raise NotCompilableError("its simulator takes whole batches")
                self._compiled[name] = compiled(self._loops[name], (*example, self._extra))
            except NotCompilableError as error:
                self.why_python = self.why_python or str(error)

    def answers(self, actions: Array, rng: Generator, before: Array | None = None) -> Array:
        """One draw under each joint action, by row, agent and value.

        A Markov chain takes the rows in turn, from the state `before`.
        """
        game = self.game
        if self._draw_batch is not None:
            return self._draw_batch(actions, rng)
        out = np.zeros((len(actions), game.agents, game.data_size))
        before = game.initial_data if before is None else before
        return self._fill("answers", out, actions, before, game.noise, rng)

    def explored(self, rng: Generator, count: int) -> Array:
        """That many draws from the game's exploration distribution, in rows."""
        out, unused = np.zeros((count, self.game.size)), np.zeros((1, 1))
        if "explored" in self._compiled:
            return self._fill("explored", out, unused, unused, unused, rng)
        return self.game.explore_many(rng, count)

    def losses(self, i: int, actions: Array, data: Array, shifts: Array) -> Array:
        """For each row of `actions` and `data`, agent i's mean loss over the `shifts` of z.

        Either may have a single row, which serves for all.
        """
        out = np.zeros((len(data if len(actions) == 1 else actions), 1))
        return self._fill("losses", out, actions, data, shifts, i)[:, 0]

    def gradients(self, i: int, actions: Array, data: Array, shifts: Array) -> Array:
        """Likewise its gradient in its own action and, in the columns after that, in the data."""
        width = self.game.actions[i].size + data.shape[1]
        out = np.zeros((len(data if len(actions) == 1 else actions), width))
        return self._fill("gradients", out, actions, data, shifts, i)

    def _fill(self, name: str, out: Array, first: Any, second: Any, third: Any, last: Any) -> Array:
        """The three in the middle are tables, and `last` is a generator or an agent's index."""
        # Compiled code checks no types.
        tables = np.asarray(first, float), np.asarray(second, float), np.asarray(third, float, "C")
        if (call := self._compiled.get(name)) is not None:
            self._calls[name] = count = self._calls[name] + 1
            before = last.bit_generator.state if name in DRAWS else None
            try:
                if is_compared(count):
                    self._compare(name, out, *tables, last)
                call((out, *tables, lend(last) if before else last, self._extra))
                return out
            except DisagreementError:
                raise
            except Exception:  # a guard has tripped, and Python says what that means
                out[:] = 0
                if before:
                    last.bit_generator.state = before
        with np.errstate(all="ignore"):
            self._loops[name]((out, *tables, last, self.game.extra))
        return out

    def _compare(self, name: str, out: Array, actions: Array, *rest: Any) -> None:
        found, is_draw = [], name in DRAWS
        for call, extra, passed in (
            (self._compiled[name], self._extra, lend),
            (self._loops[name], self.game.extra, borrow),
        ):
            found.append(np.zeros_like(out[:COMPARED]))
            rng, shifts = np.random.default_rng(0), rest[1] if is_draw else rest[1][:COMPARED]
            last = passed(rng) if is_draw else rest[2]
            with np.errstate(all="ignore"):
                call((found[-1], actions, rest[0], shifts, last, extra))
        share = GRADIENTS if name == "gradients" else VALUES
        if not agrees(found[0].ravel(), found[1].ravel(), share):
            raise DisagreementError(
                f"compiled code gave other {name} than Python at x = {actions[0]}"
            )


def _loops(game: Game) -> dict[str, Function]:
    calls, is_chain = game.calls, game.transition is not None
    sample_all, loss, gradients = calls.sample_all, calls.loss, calls.gradients
    explore = calls.explore

    @unchecked
    def explored(arguments: Any) -> None:
        out, stream = arguments[0], borrow(arguments[4])
        for k in range(len(out)):
            explore(out[k], stream)

    # The game sees only copies. They lie in `room`, which must outlive what is borrowed from it.

    @unchecked
    def answers(arguments: Any) -> int:
        out, actions, before, noise, rng, extra = arguments
        room = np.empty(actions.shape[1])
        out, noise, stream, x = borrow(out), borrow(noise), borrow(rng), borrow(room)
        for k in range(len(out)):
            store(x, actions[k])
            for i in range(len(before) if is_chain else 0):
                for r in range(before.shape[1]):
                    out[k, i, r] = out[k - 1, i, r] if k else before[i, r]
            sample_all(x, out[k], noise, stream, extra)
        return len(room)

    def averaged(evaluate: Function) -> Function:
        @unchecked
        def average(arguments: Any) -> int:
            out, actions, data, shifts, i, extra = arguments
            size, end = actions.shape[1], actions.shape[1] + data.shape[1]
            room = np.zeros(end + out.shape[1])
            x, z, values = borrow(room)[:size], borrow(room)[size:end], borrow(room)[end:]
            for k in range(len(out)):
                store(x, actions[k if len(actions) > 1 else 0])
                row, share = k if len(data) > 1 else 0, 1 / len(shifts)
                for s in range(len(shifts)):
                    for r in range(len(z)):
                        z[r] = data[row, r] + shifts[s, r]
                    evaluate(i, x, z, values, extra)
                    for r in range(len(values)):
                        out[k, r] += share * values[r]
            return len(room)

        return average

    @lean
    def loss_into(i: int, x: Array, z: Array, values: Array, extra: Any) -> None:
        values[0] = loss(i, x, z, extra)

    @lean
    def gradients_into(i: int, x: Array, z: Array, values: Array, extra: Any) -> None:
        gradients(i, x, z, values[: -len(z)], values[-len(z) :], extra)

    losses, slopes = averaged(loss_into), averaged(gradients_into)
    return {"explored": explored, "answers": answers, "losses": losses, "gradients": slopes}
