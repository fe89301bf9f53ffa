"""All the agents' action sets together, and how points are drawn from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function, finite_array
from opgd.errors import InputError
from opgd.game.sets import ActionSet, Box, jointly


class ActionSpace:
    """The joint actions. The arguments are those of `Game`."""

    def __init__(
        self, actions: Sequence[ActionSet], exploration: Function | None, start: Any
    ) -> None:
        is_list = isinstance(actions, Sequence) and len(actions) > 0
        if not is_list or not all(isinstance(each, ActionSet) for each in actions):
            raise InputError("actions must be a list with one Box, Ball or Simplex for each agent")
        self.actions, self.exploration = tuple(actions), exploration
        self.agents = len(actions)
        self.edges = np.cumsum([0, *(each.size for each in actions)])
        self.size = int(self.edges[-1])
        #: `x[game.slices[i]]` is agent i's action.
        self.slices = [slice(*map(int, self.edges[i : i + 2])) for i in range(self.agents)]
        self.low = np.concatenate([each.low for each in actions])
        self.high = np.concatenate([each.high for each in actions])
        self.bounded = bool(np.isfinite(self.high - self.low).all())
        self.pull_in = jointly(self.actions, "pull_in")
        self.fill_uniform = jointly(self.actions, "fill_uniform")
        self.start = None if start is None else self.feasible(start, "start")
        if not self.bounded and start is None and exploration is None:
            raise InputError("a game with unbounded actions needs start= or exploration=")

    def joint(self, point: Any, name: str = "x") -> Array:
        """`point` as a joint action: a flat vector of the right length."""
        x = np.atleast_1d(finite_array(point, name))
        if x.shape != (self.size,):
            raise InputError(
                f"{name} must be a flat vector of the {self.size} coordinates of all the agents' "
                f"actions, not of shape {x.shape}"
            )
        return x

    def feasible(self, point: Any, name: str = "x") -> Array:
        """`point` as a joint action, which must lie in the action sets up to rounding."""
        x = self.joint(point, name)
        projected = self.project(x)
        if not np.allclose(
            projected, x, rtol=1e-8, atol=1e-8 * np.minimum(self.high - self.low, 1)
        ):
            raise InputError(f"{name} = {x} lies outside the action sets")
        return projected

    def project(self, point: Any) -> Array:
        """The nearest feasible joint action."""
        x = np.array(point, dtype=float)
        self.pull_in(x, 0.0)
        return x

    def explore(self, rng: Generator) -> Array:
        """A draw from the exploration distribution ρ."""
        if self.exploration is not None:
            try:
                point = self.exploration(rng)
            except Exception as error:
                raise InputError(f"exploration(rng) failed: {error!r}") from error
            return self.joint(point, "what exploration(rng) returns")
        if not self.bounded:
            raise InputError("no uniform draw exists on unbounded actions: give exploration=")
        x = np.empty(self.size)
        self.fill_uniform(x, rng)
        return x

    def explore_many(self, rng: Generator, count: int) -> Array:
        """The same as that many calls of `explore`, in rows."""
        are_boxes = all(type(each) is Box for each in self.actions)
        if are_boxes and self.bounded and self.exploration is None:
            return self.low + (self.high - self.low) * rng.random((count, self.size))
        return np.reshape([self.explore(rng) for _ in range(count)], (count, self.size))

    def first_action(self, rng: Generator) -> Array:
        return self.project(self.explore(rng)) if self.start is None else self.start.copy()

    def trial_point(self, rng: Generator) -> Array:
        """A random feasible joint action, at which to try a game's functions."""
        point = np.empty(self.size)
        if self.bounded:
            self.fill_uniform(point, rng)
        else:
            point = self.first_action(rng) + rng.uniform(-0.1, 0.1, self.size)
        return self.project(point)

    def for_each_agent(self, value: Any, name: str) -> list[Any]:
        """A list with an entry for each agent, or an empty one for None."""
        if value is None:
            return []
        if not isinstance(value, list | tuple) and np.ndim(value) == 0:
            return [value] * self.agents
        if len(value) != self.agents:
            raise InputError(
                f"{name} needs one entry for each of {self.agents} agents, not {len(value)}"
            )
        return list(value)
