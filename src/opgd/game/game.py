"""A decision-dependent game, defined by plain Python functions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd import fields
from opgd.arrays import Array, Function
from opgd.errors import InputError
from opgd.game import checks
from opgd.game.convention import Calls, Functions
from opgd.game.sets import ActionSet
from opgd.game.space import ActionSpace


class Game(ActionSpace):
    """Agent i picks xᵢ from its set to minimise E ℓᵢ(x, zᵢ), where zᵢ ~ Dᵢ(x); equation (2.1).

    In every function, `i` is the agent's index from 0 and `x` the joint action: all the agents'
    actions in one flat vector. The data `z` is a number if the game returns numbers, and
    otherwise a vector.

    Args:
        actions: One `Box`, `Ball` or `Simplex` for each agent.
        loss: `loss(i, x, z)`, the number ℓᵢ(x, zᵢ). Only a live system may leave it out.
        response: `response(i, x)`, the mean fᵢ(x) of the data. The solvers need it.
        noise: Standard deviation of Gaussian noise around the response: one number, or for each
            agent a number or a vector.
        sample: `sample(i, x, rng)`, one draw of the data, for any other noise.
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
        data_size: The length of the data (one number, or one for each agent), for a live system
            that has no function to return it. By default the data is a number.

    >>> from opgd import Box
    >>> game = Game(
    ...     [Box(0, 5), Box(0, 5)],
    ...     response=lambda i, x: 6 - x[0] - x[1],
    ...     noise=0.5,
    ...     loss=lambda i, x, z: -z * x[i],
    ... )
    >>> game.agents, game.size
    (2, 2)
    """

    def __init__(
        self,
        actions: Sequence[ActionSet],
        *,
        loss: Function | None = None,
        response: Function | None = None,
        noise: Any = None,
        sample: Function | None = None,
        transition: Function | None = None,
        initial_data: Any = None,
        loss_gradient: Function | None = None,
        exploration: Function | None = None,
        start: Any = None,
        parameters: Mapping[str, Any] | None = None,
        equilibrium: Any = None,
        data_size: int | Sequence[int] | None = None,
    ) -> None:
        super().__init__(actions, exploration, start)
        if sum(source is not None for source in (noise, sample, transition)) > 1:
            raise InputError("give only one of noise, sample and transition")
        if noise is not None and response is None:
            raise InputError("noise is added to the mean response, so it needs response=")
        if (transition is None) != (initial_data is None):
            raise InputError("a Markov chain needs both transition= and initial_data=")
        if loss_gradient is not None and loss is None:
            raise InputError("loss_gradient is checked against the loss, so it needs loss=")

        self.loss, self.loss_gradient = loss, loss_gradient
        self.response, self.sample, self.transition = response, sample, transition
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

        functions = Functions(response, sample, transition, loss, loss_gradient, self.extra)
        data = checks.data_layout(self, functions, noise, initial_data, data_size)
        self.data_sizes, self.scalar_data, self.noise, self.initial_data = data
        self.data_size = int(self.data_sizes.max())
        self.calls = Calls(self, functions, data)
        self.noisy_loss = checks.check_functions(self, functions, data, self.calls)

    @property
    def simulated(self) -> bool:
        """Whether the game can produce its own data."""
        return any(f is not None for f in (self.response, self.sample, self.transition))

    def mean(self, i: int, x: Array) -> Array:
        """fᵢ(x) as a vector."""
        if self.response is None:
            raise InputError("this needs the game's mean response: give Game(response=...)")
        return np.array(self.response(i, x, *self.extra), dtype=float, ndmin=1)

    def draw(self, i: int, x: Array, rng: Generator) -> Array:
        """One draw of agent i's data as a vector; a Markov chain steps from its first state."""
        z = self.initial_data[i].copy()
        self.calls.sample(i, x, z, self.noise, rng, self.extra)
        return z[: self.data_sizes[i]]

    def loss_at(self, i: int, x: Array, z: Array) -> float:
        """ℓᵢ(x, z) for a data vector z."""
        return float(self.calls.loss(i, x, z, self.extra))

    def gradients_at(self, i: int, x: Array, z: Array) -> tuple[Array, Array]:
        """∂ℓᵢ/∂xᵢ and ∂ℓᵢ/∂zᵢ for a data vector z."""
        own, data = np.zeros(self.actions[i].size), np.zeros(len(z))
        self.calls.gradients(i, x.copy(), z.copy(), own, data, self.extra)
        return own, data

    def draws_only_from_rng(self) -> bool:
        """Whether equal generators give equal data, so that seeds can run in separate processes."""
        x = self.trial_point(np.random.default_rng(0))

        def history() -> list[Array]:
            rng = np.random.default_rng(0)
            draws = [(i, self.draw(i, x, rng)) for i in range(self.agents) for _ in range(20)]
            seen = [np.append(z, self.loss_at(i, x, z)) for i, z in draws]
            return seen + ([self.explore(rng)] if self.exploration else [])

        return all(map(np.array_equal, history(), history()))
