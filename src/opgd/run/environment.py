"""The game's side of a step: it draws, answers the learner's actions, and differentiates."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from opgd.arrays import Function, Record
from opgd.compiler.primitives import lean, standard_normal
from opgd.game import Game
from opgd.learners.contract import Method


class Environment(NamedTuple):
    """Functions that write into the state. `extra` holds the game's parameters."""

    draw: Function  #: `draw(state, rng)`: the exploration points and the method's normal numbers
    respond: Function  #: `respond(state, rng, extra)`: the data and losses of all the actions
    differentiate: Function  #: `differentiate(state, extra)`: the gradients at the first play
    differentiate_agent: Function  #: `differentiate_agent(state, i, extra)`: only agent i's


def _in_one_call(batched_simulator: Function, explores: bool) -> Function:
    def sample_step(state: Record, rng: Generator) -> None:
        explorers = len(state.explored) if explores else 0
        data = batched_simulator(np.concatenate([state.explored[:explorers], state.played]), rng)
        for i in range(explorers):
            state.explored_data[i] = data[i, i]
        state.data[:] = data[explorers:]

    return sample_step


def environment(game: Game, method: Method) -> Environment:
    calls = game.calls
    agents, edges, plays, draws = game.agents, game.edges, method.plays, method.draws
    # Numba drops a branch on None, so what a method does not use need not compile.
    explore = calls.explore if method.explores else None
    loss = calls.loss if method.feedback == "losses" else None
    gradients = None if loss else calls.gradients
    jacobian = calls.jacobian if "jacobian" in method.feedback else None
    explores, has_draws = method.explores, draws > 0
    # A batched simulator answers a whole step, and any other simulator a whole joint action.
    sample_step = _in_one_call(game.draw_batch, explores) if game.draw_batch else None
    sample_explored = None if sample_step else calls.sample
    sample_all = None if sample_step or game.simulator is None else calls.sample_all
    sample_played = calls.sample if game.simulator is None else None

    @lean
    def draw(state: Record, rng: Generator) -> None:
        if explore is not None:
            for i in range(agents):
                explore(state.explored[i], rng)
        if has_draws and state.redraw[0]:
            for k in range(draws):
                state.draws[k] = standard_normal(rng)

    @lean
    def respond(state: Record, rng: Generator, extra: Any) -> None:
        if sample_step is not None:
            sample_step(state, rng)
        if explores:
            for i in range(agents):
                u, y = state.explored[i], state.explored_data[i]
                if sample_explored is not None:
                    sample_explored(i, u, y, state.engine.noise, rng, extra)
                if loss is not None:
                    state.explored_losses[i] = loss(i, u, y, extra)
        for j in range(plays):
            if sample_all is not None:
                sample_all(state.played[j], state.data[j], state.engine.noise, rng, extra)
            for i in range(agents):
                x, z = state.played[j], state.data[j, i]
                if sample_played is not None:
                    sample_played(i, x, z, state.engine.noise, rng, extra)
                if loss is not None:
                    state.losses[j, i] = loss(i, x, z, extra)

    @lean
    def differentiate_agent(state: Record, i: int, extra: Any) -> None:
        if gradients is not None:
            x, own = state.played[0], state.gradient[edges[i] : edges[i + 1]]
            gradients(i, x, state.data[0, i], own, state.data_gradient[i], extra)
            if jacobian is not None:
                jacobian(i, x, state.jacobian, state.engine.response, extra)

    @lean
    def differentiate(state: Record, extra: Any) -> None:
        for i in range(agents):
            differentiate_agent(state, i, extra)

    return Environment(draw, respond, differentiate, differentiate_agent)
