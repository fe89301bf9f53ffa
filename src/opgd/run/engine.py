"""The step that every run takes, assembled from a game and a learner's method."""

from typing import Any

import numpy as np
from numpy.random import Generator

from opgd import fields
from opgd.arrays import Array, Function, Record
from opgd.compiler.primitives import borrow, lean
from opgd.errors import InputError
from opgd.game import Game
from opgd.learners.contract import Learner, action_ranges
from opgd.run.environment import environment
from opgd.run.state import declare
from opgd.run.streams import generator
from opgd.tally import LOOK_EVERY


def _watched(update: Function) -> Function:
    """`update`, which also tracks how far the action moves between looks."""

    @lean
    def watched(state: Record, memory: Array, t: int) -> None:
        if t % LOOK_EVERY == 0:
            for k in range(len(state.x)):
                # The floor keeps a resting average from fading into slow subnormal numbers.
                move = abs(state.x[k] - state.engine.previous[k]) + 1e-200
                state.engine.motion[k] += (move - state.engine.motion[k]) / 8
                state.engine.previous[k] = state.x[k]
        update(state, memory, t)

    return watched


class Engine:
    """Holds no run's state itself, so threads can share it."""

    is_traced = False  #: whether its loop can write down the actions that it deploys

    def __init__(self, game: Game, learner: Learner) -> None:
        if not isinstance(game, Game):
            raise InputError(f"the game must be an opgd.Game, not {game!r}")
        if not isinstance(learner, Learner):
            raise InputError(f"the learner must be an object such as LinearOPGD(), not {learner!r}")
        self.game, self.learner = game, learner
        self.method = method = learner.build(game)
        self.name = type(learner).__name__
        if game.loss is None and method.feedback != "losses":
            raise InputError(f"{self.name} needs the gradient of the loss: give Game(loss=...)")
        if game.transition is not None and (method.explores or method.plays > 1):
            raise InputError(
                f"{self.name} needs independent samples; on a Markov chain use DFO, "
                "DerivativeFree, RSGM or SGM"
            )
        if method.feedback != "losses" and game.noisy_loss and game.loss_gradient is None:
            raise InputError(
                f"loss(i, x, z) gave two values at one x and z, so {self.name} cannot "
                "differentiate it. Put the randomness in the data, or use BanditOPGD or DFO"
            )
        if method.explores:
            game.explore(generator(0))  # refuses unbounded actions without a distribution
        self.fields = declare(game, method, self.name)
        self.first_state = fields.pack(self.fields)
        self.draw, self.respond, self.differentiate, self.differentiate_agent = environment(
            game, method
        )
        self.update = _watched(method.update)
        #: Each coordinate's range. An unbounded one counts as far wider than its natural length.
        widths, self.lengths = game.high - game.low, action_ranges(game)
        self.ranges = np.where(np.isfinite(widths), widths, 1000 * self.lengths)
        self.ranges[widths == 0] = np.inf  # a fixed action cannot jump about

    def begin(self, draw: Function | None) -> Function:
        """The first half of a step, up to the actions that the environment must answer."""
        propose = self.method.propose

        @lean
        def begin(state: Record, memory: Array, rng: Generator, t: int) -> None:
            if draw is not None:
                draw(state, rng)
            propose(state, memory, t)

        return begin

    def new_trace(self, steps: int) -> Array:
        """Room for the actions of that many steps: any explored ones, then the played ones."""
        rows = self.game.agents * self.method.explores + self.method.plays
        return np.empty((steps, rows, self.game.size))

    def loop(self, begin: Function, differentiate: Function, update: Function) -> Function:
        """Whole steps, with the game between the learner's two halves."""
        respond, explorers = self.respond, self.game.agents * self.method.explores

        @lean
        def write_down(state: Record, row: Array) -> None:
            for j in range(len(row)):
                for k in range(len(state.x)):
                    is_explored = j < explorers
                    row[j, k] = (
                        state.explored[j, k] if is_explored else state.played[j - explorers, k]
                    )

        note = write_down if self.is_traced else None

        @lean
        def advance(arguments: Any) -> int:
            """From `t` steps done, run to each of `stops` and write the action there to `out`.

            A traced engine also fills `trace`, if it has rows.
            A state that is marked as diverged goes only as far as the environment's answer.
            """
            states, memory, rng, extra, t, stops, out, trace = arguments
            state, store, stream = states[0], borrow(memory), borrow(rng)
            first = t + 1
            for row in range(len(stops)):
                while t < stops[row]:
                    t += 1
                    state.engine.step[0] = t
                    begin(state, store, stream, t)
                    if note is not None and len(trace):
                        note(state, trace[t - first])
                    respond(state, stream, extra)
                    differentiate(state, extra)
                    if not state.diverged[0]:
                        update(state, store, t)
                    if state.diverged[0]:
                        return t
                for k in range(len(state.x)):
                    out[row, k] = state.x[k]
            return t

        return advance
