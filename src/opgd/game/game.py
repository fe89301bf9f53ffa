"""A decision-dependent game, defined by plain Python functions."""

import copy
import itertools
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd import fields
from opgd.arrays import Array, Function
from opgd.errors import InputError
from opgd.game import checks
from opgd.game.consistency import check_mean
from opgd.game.convention import DIFFERENCES, Calls, DataLayout, Functions
from opgd.game.sets import ActionSet
from opgd.game.simulator import BatchedSimulator, sampler
from opgd.game.snapshot import snapshot
from opgd.game.space import ActionSpace
from opgd.game.table import Table


class Game(ActionSpace):
    """Agent i picks xᵢ from its set to minimise E ℓᵢ(x, zᵢ), where zᵢ ~ Dᵢ(x); equation (2.1).

    In every function, `i` is the agent's index from 0 and `x` the joint action: all the agents'
    actions in one flat vector. The data `z` is a number if the game returns numbers, a matrix if
    it returns matrices, and otherwise a vector.

    Args:
        actions: One `Box`, `Ball` or `Simplex` for each agent.
        loss: `loss(i, x, z)`, the number ℓᵢ(x, zᵢ). Only a live system may leave it out.
        response: `response(i, x)`, the mean fᵢ(x) of the data. The solvers need it.
        noise: Standard deviation of Gaussian noise around the response: one number, or for each
            agent a number or an array of its data's shape.
        sample: `sample(i, x, rng)`, one draw of the data, for any other noise.
        simulator: `simulator(x, rng)`, one draw of all the agents' data, with an entry for each.
            Their shocks can then be common.
        batched: Whether it is `simulator(X, rng)` instead, which draws independently for each row
            of joint actions, and returns an array or a tensor by row, agent and value.
        table: A finite population, with a row of numbers for each member. Each draw picks a row.
            The solvers average over all the rows exactly, and need no `response`.
        reaction: `reaction(i, x, row)`, the data that a row of the table gives under x. By default
            it is the row itself.
        transition: `transition(i, x, z, rng)`, the next state of a Markov chain now at `z`. It
            may change `z` in place and return it.
        initial_data: The chain's first state for each agent.
        loss_gradient: `loss_gradient(i, x, z)`, the pair (∂ℓᵢ/∂xᵢ, ∂ℓᵢ/∂zᵢ). It is checked if
            given, and derived by central differences if not.
        exploration: `exploration(rng)`, a joint action drawn from ρ. Uniform by default.
        start: The first joint action. By default each seed draws it from ρ.
        parameters: Named numbers and arrays, passed as the last argument to the functions above
            except `exploration`. Unlike globals, they can change without a new compilation.
        equilibrium: The Nash equilibrium, if known. Errors are measured against it.
        data_size: The length of the data (one number, or for each agent a number or a matrix's
            shape), for a live system that has no function to return it. By default the data is a
            number.

    >>> import opgd
    >>> game = opgd.Game(
    ...     [opgd.Box(0, 5), opgd.Box(0, 5)],
    ...     response=lambda i, x: 6 - x[0] - x[1],
    ...     noise=0.5,
    ...     loss=lambda i, x, z: -z * x[i],
    ... )
    >>> game.agents, game.size
    (2, 2)
    """

    is_bundled = False  #: set on the slowest to solve of `opgd.games`, whose equilibria are tested

    def __init__(
        self,
        actions: Sequence[ActionSet],
        *,
        loss: Function | None = None,
        response: Function | None = None,
        noise: Any = None,
        sample: Function | None = None,
        simulator: Function | None = None,
        batched: bool = False,
        table: Any = None,
        reaction: Function | None = None,
        transition: Function | None = None,
        initial_data: Any = None,
        loss_gradient: Function | None = None,
        exploration: Function | None = None,
        start: Any = None,
        parameters: Mapping[str, Any] | None = None,
        equilibrium: Any = None,
        data_size: int | Sequence[int | tuple[int, int]] | None = None,
    ) -> None:
        super().__init__(actions, exploration, start)
        if sum(source is not None for source in (noise, sample, simulator, table, transition)) > 1:
            raise InputError("give only one of noise, sample, simulator, table and transition")
        if batched and simulator is None:
            raise InputError("batched says how the simulator is called, so it needs simulator=")
        if reaction is not None and table is None:
            raise InputError("reaction is applied to the rows of a table, so it needs table=")
        if noise is not None and response is None:
            raise InputError("noise is added to the mean response, so it needs response=")
        if (transition is None) != (initial_data is None):
            raise InputError("a Markov chain needs both transition= and initial_data=")
        if loss_gradient is not None and loss is None:
            raise InputError("loss_gradient is checked against the loss, so it needs loss=")

        self.loss, self.loss_gradient = loss, loss_gradient
        self.table = None if table is None else Table(table, reaction)
        self.simulator, self.batched = simulator, bool(batched)
        self.sample = self.table.sampler() if self.table else sample
        if simulator is not None:
            self.sample = sampler(simulator, self.batched)
        self.transition, self.states_response = transition, response is not None
        self.equilibrium = (
            None if equilibrium is None else self.feasible(equilibrium, "equilibrium")
        )
        self.packed_parameters = None
        self.extra: tuple[Any, ...] = ()  #: what follows each function's usual arguments
        if parameters:
            self.packed_parameters = fields.pack(checks.checked_parameters(parameters))
            shared_by_seeds = self.packed_parameters.view()
            shared_by_seeds.flags.writeable = False
            self.extra = (fields.views(shared_by_seeds),)

        self.response = response
        data = checks.data_layout(self, self.functions, batched, noise, initial_data, data_size)
        self.data_sizes, self.scalar_data, self.noise, self.initial_data, self.data_shapes = data
        self.data_size = int(self.data_sizes.max())
        self.noisy_loss, self.precision = checks.check_functions(self, self.functions, data)
        if self.table and response is None:
            self.response = self.table.averager(data.shapes)
        rng = np.random.default_rng(0)
        for _ in range(checks.TRIALS):
            self.check_mean(self.trial_point(rng), draws=16)

    def __repr__(self) -> str:
        alike = len(set(map(repr, self.actions))) == 1 and self.agents > 1
        sets = f"[{self.actions[0]}] * {self.agents}" if alike else repr(list(self.actions))
        data = "a live system"
        if self.table:
            data = f"a table of {len(self.table.rows):,} rows"
        elif self.simulator is not None:
            data = "a batched simulator" if self.batched else "a simulator"
        elif self.transition or self.sample:
            data = "a Markov chain" if self.transition else "a sampler"
        elif self.response:
            data = "a response" + " with Gaussian noise" * bool(self.noise.any())
        known = "" if self.equilibrium is None else f", equilibrium {self.equilibrium}"
        return f"<Game on {sets}, with data from {data}{known}>"

    @property
    def functions(self) -> Functions:
        given = self.response, self.sample, self.transition, self.loss, self.loss_gradient
        return Functions(*given, self.simulator, self.extra)

    def compiled_extra(self) -> tuple[Any, ...]:
        """`extra` as compiled code takes it. It is a copy, which that code could change."""
        return () if self.packed_parameters is None else (self.packed_parameters.copy()[0],)

    @cached_property
    def calls(self) -> Calls:
        layout = DataLayout(
            self.data_sizes, self.scalar_data, self.noise, self.initial_data, self.data_shapes
        )
        return Calls(self, self.functions, layout, DIFFERENCES[self.precision], self.draw_batch)

    @property
    def draw_batch(self) -> Function | None:
        """If batched, `draw_batch(X, rng)` gives data by row of X, agent and value in one call."""
        if self.simulator is None or not self.batched:
            return None
        shape = () if self.scalar_data else self.data_shapes[0]
        return BatchedSimulator(self.simulator, (self.agents, *shape), self.extra)

    def check_mean(self, x: Array, draws: int) -> None:
        """Refuse a `sample` or `simulator` whose mean at x is not the `response`."""
        if self.states_response and self.sample is not None:
            source = "sample" if self.simulator is None else "simulator"
            for i in range(self.agents):
                check_mean(self.draws, source, self.mean(i, x), i, x, draws)

    def as_it_is_now(self) -> "Game":
        """A copy whose functions keep the values that they refer to at this moment."""
        twin, copies = copy.copy(self), {}  # type: ignore[var-annotated]
        vars(twin).pop("calls", None)
        for name in (*Functions._fields[:-1], "exploration", "noise", "start", "equilibrium"):
            setattr(twin, name, snapshot(getattr(self, name), copies))
        if self.table:
            twin.table = copy.copy(self.table)
            twin.table.reaction = snapshot(self.table.reaction, copies)
        return twin

    @property
    def simulated(self) -> bool:
        """Whether the game can produce its own data."""
        return any(f is not None for f in (self.response, self.sample, self.transition))

    @property
    def survives_fork(self) -> bool:
        """False for a simulator that may use JAX or PyTorch, which can hang in a forked process."""
        return self.simulator is None or not {"jax", "torch"} & sys.modules.keys()

    def mean(self, i: int, x: Array) -> Array:
        """fᵢ(x) as a vector."""
        if self.response is None:
            raise InputError("this needs the game's mean response: give Game(response=...)")
        return np.array(self.response(i, x, *self.extra), dtype=float).ravel()

    def draw(self, i: int, x: Array, rng: Generator) -> Array:
        """One draw of agent i's data as a vector; a Markov chain steps from its first state."""
        z = self.initial_data[i].copy()
        self.calls.sample(i, x, z, self.noise, rng, self.extra)
        return z[: self.data_sizes[i]]

    def draws(self, i: int, x: Array, count: int, rng: Generator) -> Array:
        """That many draws of agent i's data from `sample` or `simulator`, one in each row."""
        if self.draw_batch is not None:
            return self.draw_batch(np.tile(x, (count, 1)), rng)[:, i]
        assert self.sample is not None
        return np.array(
            [np.array(self.sample(i, x, rng, *self.extra), float).ravel() for _ in range(count)]
        )

    def loss_at(self, i: int, x: Array, z: Array) -> float:
        """ℓᵢ(x, z) for a data vector z."""
        return float(self.calls.loss(i, x, z, self.extra))

    def gradients_at(self, i: int, x: Array, z: Array) -> tuple[Array, Array]:
        """∂ℓᵢ/∂xᵢ and ∂ℓᵢ/∂zᵢ for a data vector z."""
        own, data = np.zeros(self.actions[i].size), np.zeros(len(z))
        self.calls.gradients(i, x.copy(), z.copy(), own, data, self.extra)
        return own, data

    def draws_only_from_rng(self, points: Array | None = None) -> bool:
        """Whether equal generators give equal data and losses, by default at one random action."""
        chosen = [self.trial_point(np.random.default_rng(0))] if points is None else list(points)
        repeats = range(-(-20 // len(chosen)))

        def history() -> list[Array]:
            rng, seen = np.random.default_rng(0), []
            for x, i, _ in itertools.product(chosen, range(self.agents), repeats):
                z = self.draw(i, x.copy(), rng)
                seen.append(np.append(z, self.loss_at(i, x.copy(), z)))
            return seen + ([self.explore(rng)] if self.exploration else [])

        return all(map(np.array_equal, history(), history()))
