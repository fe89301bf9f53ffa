"""A game's functions behind one calling convention, which both Python and the compiler run."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function
from opgd.compiler.primitives import (
    WRONG_SIZE,
    calls_game,
    standard_normal,
    store,
    store_entry,
    unchecked,
)
from opgd.errors import InputError
from opgd.game.simulator import Shape
from opgd.game.space import ActionSpace

DOUBLE, SINGLE = float(np.finfo(float).eps), float(np.finfo(np.float32).eps)
#: By a function's precision, about its cube root, at which a central difference is best.
DIFFERENCES = {DOUBLE: 6e-6, SINGLE: 5e-3}


class Functions(NamedTuple):
    """A game's functions as its author wrote them; `extra` follows their usual arguments."""

    response: Any
    sample: Any
    transition: Any
    loss: Any
    loss_gradient: Any
    simulator: Any
    extra: tuple[Any, ...]


class DataLayout(NamedTuple):
    """What the agents observe. The arrays have a row for each agent, padded to the longest."""

    sizes: Any  #: the length of each agent's data
    scalar: bool  #: whether all data are plain numbers
    noise: Array
    initial: Array
    shapes: tuple[Shape, ...]  #: of each agent's vector or matrix; a number counts as a vector

    def presented(self, i: int, z: Array) -> Any:
        """Agent i's flat data as the game's functions take it."""
        return z[0] if self.scalar else z.reshape(self.shapes[i])


@unchecked
def stencil(value: float, low: float, high: float, share: float) -> tuple[float, float]:
    """Two points around `value` within the bounds, beyond which a game may be undefined."""
    value, width = float(value), high - low
    if width < np.inf:  # neither a far origin nor a wide set may swamp the step
        size = min(max(abs(value), min(width, 1.0), 1e-6 * width), 100 * width)
    else:  # a small value may be in small units, unless it is a rounded zero
        size = max(abs(value), min(1000 * abs(value), 1.0) if abs(value) > 1e-12 else 1.0)
    step = share * size
    left, right = value - step, value + step
    return left if left > low else low, right if right < high else high


class Calls:
    """Functions that write into their arguments. Data are flat, and padded to the longest."""

    def __init__(
        self,
        space: ActionSpace,
        functions: Functions,
        layout: DataLayout,
        difference: float,
        draw_batch: Function | None = None,
    ) -> None:
        """`difference` is the step of a difference quotient, as a share of the value that moves."""
        response, user_sample, transition, user_loss, loss_gradient, simulator, _ = functions
        # Python indexes lists fastest, and the compiler turns them into arrays.
        arrays = layout.sizes, space.edges, space.low, space.high
        sizes, edges, low, high = (array.tolist() for array in arrays)
        exploration: Any = space.exploration
        batched_simulator: Any = draw_batch
        agents, shapes = space.agents, layout.shapes

        @calls_game
        def as_number(i: int, z: Array) -> Any:
            return z[0]

        @calls_game
        def as_vector(i: int, z: Array) -> Any:
            return z[: sizes[i]]

        @calls_game
        def as_matrix(i: int, z: Array) -> Any:
            return z[: sizes[i]].reshape(shapes[i])

        @calls_game
        def whole(i: int, z: Array) -> Any:
            return z

        shaped = as_matrix if len(shapes[0]) == 2 else as_vector if len(set(sizes)) > 1 else whole
        presented = as_number if layout.scalar else shaped

        @calls_game
        def gaussian(i: int, x: Array, z: Array, noise: Array, rng: Generator, extra: Any) -> None:
            store(shaped(i, z), response(i, x, *extra))
            for r in range(sizes[i]):
                z[r] += noise[i, r] * standard_normal(rng)

        @calls_game
        def custom(i: int, x: Array, z: Array, noise: Array, rng: Generator, extra: Any) -> None:
            store(shaped(i, z), user_sample(i, x, rng, *extra))

        @calls_game
        def markov(i: int, x: Array, z: Array, noise: Array, rng: Generator, extra: Any) -> None:
            store(shaped(i, z), transition(i, x, presented(i, z), rng, *extra))

        @calls_game
        def simulated(x: Array, rng: Generator, extra: Any) -> Any:
            everyones = simulator(x, rng, *extra)
            if len(everyones) != agents:
                raise InputError(WRONG_SIZE)
            return everyones

        @calls_game
        def one_row(x: Array, rng: Generator, extra: Any) -> Any:
            return batched_simulator(x[None], rng)[0].reshape(agents, *shapes[0])

        simulate = one_row if draw_batch else simulated

        @calls_game
        def own_part(i: int, x: Array, z: Array, noise: Array, rng: Generator, extra: Any) -> None:
            store_entry(shaped(i, z), simulate(x, rng, extra), i)

        @calls_game
        def together(x: Array, out: Array, noise: Array, rng: Generator, extra: Any) -> None:
            everyones = simulate(x, rng, extra)
            for i in range(agents):
                store_entry(shaped(i, out[i]), everyones, i)

        @calls_game
        def loss(i: int, x: Array, z: Array, extra: Any) -> float:
            return user_loss(i, x, presented(i, z), *extra)

        @calls_game
        def supplied(i: int, x: Array, z: Array, own: Array, data: Array, extra: Any) -> None:
            by_action, by_data = loss_gradient(i, x, presented(i, z), *extra)
            store(own, by_action)
            store(shaped(i, data), by_data)

        @calls_game
        def slope(i: int, x: Array, z: Array, moved: Array, k: int, ends: Any, extra: Any) -> float:
            """The loss's difference quotient in `moved[k]`, where `moved` is x or z."""
            middle = moved[k]
            moved[k] = ends[0]
            before = user_loss(i, x, presented(i, z), *extra)
            moved[k] = ends[1]
            after = user_loss(i, x, presented(i, z), *extra)
            moved[k] = middle
            return (after - before) / (ends[1] - ends[0]) if ends[1] > ends[0] else 0.0

        @calls_game
        def derived(i: int, x: Array, z: Array, own: Array, data: Array, extra: Any) -> None:
            for k in range(edges[i], edges[i + 1]):
                own[k - edges[i]] = slope(
                    i, x, z, x, k, stencil(x[k], low[k], high[k], difference), extra
                )
            for r in range(sizes[i]):
                data[r] = slope(i, x, z, z, r, stencil(z[r], -np.inf, np.inf, difference), extra)

        @calls_game
        def jacobian(i: int, x: Array, out: Array, scratch: Array, extra: Any) -> None:
            """out[k] = ∂fᵢ/∂x[k] for agent i's own coordinates k."""
            for k in range(edges[i], edges[i + 1]):
                middle = x[k]
                left, right = stencil(middle, low[k], high[k], difference)
                x[k] = left
                store(shaped(i, scratch), response(i, x, *extra))
                x[k] = right
                store(shaped(i, out[k]), response(i, x, *extra))
                x[k] = middle
                for r in range(sizes[i]):
                    out[k, r] = (out[k, r] - scratch[r]) / (right - left) if right > left else 0.0

        @calls_game
        def explore(x: Array, rng: Generator) -> None:
            store(x, exploration(rng))

        separate = markov if transition else custom if user_sample else gaussian

        @calls_game
        def in_turn(x: Array, out: Array, noise: Array, rng: Generator, extra: Any) -> None:
            for i in range(agents):
                separate(i, x, out[i], noise, rng, extra)

        #: `sample(i, x, z, noise, rng, extra)` draws agent i's data. A chain steps on from `z`.
        self.sample = separate if simulator is None else own_part
        #: `sample_all(x, out, noise, rng, extra)` does so for all agents, each in a row of `out`.
        self.sample_all = in_turn if simulator is None else together
        #: `shaped(i, z)` is a view on agent i's part of `z`, as the vector or matrix that it is.
        self.shaped = shaped
        self.loss = loss
        self.derived_gradients = derived
        self.gradients = supplied if loss_gradient else derived
        self.jacobian = jacobian
        self.explore = explore if exploration else space.fill_uniform
