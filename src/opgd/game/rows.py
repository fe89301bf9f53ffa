"""A game's data, losses and gradients for many rows in one call, in machine code if it compiles."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import borrow, unchecked
from opgd.game.game import Game

COMPARED = 2  # rows of a call that are also computed in Python
COMPARE_EVERY = 512  # calls, besides those whose number is a power of four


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
        self._loops, self._calls = _loops(game), Counter[str]()
        self._compiled: dict[str, Function] = {}
        packed = game.packed_parameters
        self._extra = () if packed is None else (packed.copy()[0],)
        if why_python is None:
            self._compile()

    def _compile(self) -> None:
        from opgd.compiler.load import compiled

        game, table = self.game, np.zeros((1, 1))
        examples: dict[str, Any] = {"answers": (np.zeros((1, 1, 1)), *[table] * 3, _stream())}
        examples |= dict.fromkeys(("losses", "gradients"), (table, table, table, table, 0))
        if game.exploration is not None:
            examples["explored"] = (table, table, table, table, _stream())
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
        if game.draw_batch is not None:
            return game.draw_batch(actions, rng)
        out = np.zeros((len(actions), game.agents, game.data_size))
        before = game.initial_data if before is None else before
        return self._fill("answers", out, _copy(actions), _copy(before), _copy(game.noise), rng)

    def explored(self, rng: Generator, count: int) -> Array:
        """That many draws from the game's exploration distribution, in rows."""
        out, unused = np.zeros((count, self.game.size)), np.zeros((1, 1))
        if "explored" in self._compiled:
            return self._fill("explored", out, unused, unused, unused, rng)
        return np.reshape([self.game.explore(rng) for _ in range(count)], out.shape)

    def losses(self, i: int, actions: Array, data: Array, shifts: Array) -> Array:
        """For each row of `actions` and `data`, agent i's mean loss over the `shifts` of z."""
        out = np.zeros((len(actions), 1))
        return self._fill("losses", out, _copy(actions), _copy(data), _copy(shifts), i)[:, 0]

    def gradients(self, i: int, actions: Array, data: Array, shifts: Array) -> Array:
        """Likewise its gradient in its own action and, in the columns after that, in the data."""
        out = np.zeros((len(actions), self.game.actions[i].size + data.shape[1]))
        return self._fill("gradients", out, _copy(actions), _copy(data), _copy(shifts), i)

    def _fill(self, name: str, out: Array, *rest: Any) -> Array:
        if name in self._compiled:
            self._calls[name] += 1
            count, bits = self._calls[name], getattr(rest[-1], "bit_generator", None)
            before = bits and bits.state
            try:
                if count % COMPARE_EVERY == 0 or count in (1, 4, 16, 64, 256):
                    self._compare(name, out, *rest)
                self._compiled[name]((out, *rest, self._extra))
                return out
            except DisagreementError:
                raise
            except Exception:  # a guard has tripped, and Python says what that means
                out[:] = 0
                if bits:
                    bits.state = before
        with np.errstate(all="ignore"):
            self._loops[name]((out, *rest, self.game.extra))
        return out

    def _compare(self, name: str, out: Array, actions: Array, *rest: Any) -> None:
        found, is_draw = [], name in ("answers", "explored")
        for call, extra in (
            (self._compiled[name], self._extra),
            (self._loops[name], self.game.extra),
        ):
            found.append(np.zeros_like(out[:COMPARED]))
            last = _stream() if is_draw else rest[2]
            shifts = rest[1] if is_draw else rest[1][:COMPARED]
            with np.errstate(all="ignore"):
                call((found[-1], actions, rest[0], shifts, last, extra))
        # Differences of a loss lose most of its digits.
        size = np.abs(np.nan_to_num(found[1])).max(initial=0)
        slack = (1e-3 if name == "gradients" else 1e-6) * size
        if not np.allclose(found[0], found[1], 0, slack, equal_nan=True):
            raise DisagreementError(
                f"compiled code gave other {name} than Python at x = {actions[0]}"
            )


def _copy(array: Array) -> Array:
    """Compiled code checks no types, and a game may not see an array that others hold."""
    return np.array(array, float, order="C")


def _stream() -> Generator:
    return Generator(np.random.SFC64(0))


def _loops(game: Game) -> dict[str, Function]:
    calls, is_chain = game.calls, game.transition is not None
    sample_all, loss, gradients = calls.sample_all, calls.loss, calls.gradients
    explore = calls.explore

    @unchecked
    def explored(arguments: Any) -> None:
        out, stream = arguments[0], borrow(arguments[4])
        for k in range(len(out)):
            explore(out[k], stream)

    @unchecked
    def answers(arguments: Any) -> None:
        out, actions, before, noise, rng, extra = arguments
        stream = borrow(rng)
        for k in range(len(out)):
            for i in range(len(before) if is_chain else 0):
                for r in range(before.shape[1]):
                    out[k, i, r] = out[k - 1, i, r] if k else before[i, r]
            sample_all(actions[k], out[k], noise, stream, extra)

    @unchecked
    def losses(arguments: Any) -> None:
        out, actions, data, shifts, i, extra = arguments
        z = np.zeros(data.shape[1])
        for k in range(len(out)):
            for s in range(len(shifts)):
                for r in range(len(z)):
                    z[r] = data[k, r] + shifts[s, r]
                out[k, 0] += loss(i, actions[k], z, extra) / len(shifts)

    @unchecked
    def slopes(arguments: Any) -> None:
        out, actions, data, shifts, i, extra = arguments
        z, both = np.zeros(data.shape[1]), np.zeros(out.shape[1])
        own, by_data, share = both[: -len(z)], both[-len(z) :], 1 / len(shifts)
        for k in range(len(out)):
            for s in range(len(shifts)):
                for r in range(len(z)):
                    z[r] = data[k, r] + shifts[s, r]
                gradients(i, actions[k], z, own, by_data, extra)
                for r in range(len(both)):
                    out[k, r] += share * both[r]

    return {"explored": explored, "answers": answers, "losses": losses, "gradients": slopes}
