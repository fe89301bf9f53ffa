"""What a learner may know of a game: the action sets and the losses, but not the response."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array
from opgd.compiler.bounds import all_within
from opgd.errors import InputError
from opgd.game.rows import Rows
from opgd.game.sets import Ball, Box

RANGE_DRAWS = 1024


class GameView:
    """Its methods take one joint action, or many in rows.

    Attributes:
        agents, size, slices, actions, low, high, start, data_size: As on the `Game`.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows, self._game = rows, (game := rows.game)
        self.agents, self.size, self.slices = game.agents, game.size, game.slices
        self.actions, self.start, self.data_size = game.actions, game.start, game.data_size
        self.low, self.high = game.low.copy(), game.high.copy()
        self.is_chain = game.transition is not None  #: whether the data follow a Markov chain
        self.has_noisy_loss = game.noisy_loss
        #: The share of a loss's value that may be rounding.
        self.rounding = min(1e4 * game.precision, 1e-5)
        parts = zip(game.actions, game.slices, strict=True)
        #: The balls and simplices, with their coordinates.
        self.curved = [(each, part) for each, part in parts if not isinstance(each, Box)]
        self._no_shift = np.zeros((1, game.data_size))
        slack = 1e-8 * np.nan_to_num(np.maximum(abs(self.low), abs(self.high)), posinf=1)
        self._limits = np.nan_to_num(self.low - slack), np.nan_to_num(self.high + slack)

    def project(self, actions: Any) -> Array:
        """The nearest feasible joint actions."""
        nearest = np.minimum(np.maximum(actions, self.low), self.high)
        for each, part in self.curved:
            own = np.atleast_2d(nearest)[:, part]
            own[:] = np.atleast_2d(actions)[:, part]
            for row in np.flatnonzero(self._is_off(each, own, 0)):
                own[row] = each.project(own[row])
        return nearest

    def first_outside(self, actions: Array) -> Array | None:
        """The first of the rows that is not finite, or not feasible up to rounding."""
        actions = np.asarray(actions, float)
        if not self.curved and all_within(actions, *self._limits):
            return None
        is_off = ~((actions >= self._limits[0]) & (actions <= self._limits[1])).all(axis=1)
        for each, part in self.curved:
            is_off |= self._is_off(each, actions[:, part], 1e-8)
        return actions[is_off.argmax()] if is_off.any() else None

    @staticmethod
    def _is_off(each: Any, own: Array, slack: float) -> Any:
        if isinstance(each, Ball):
            return np.linalg.norm(own - each.center, axis=1) > each.radius * (1 + slack)
        return (abs(own.sum(axis=1) / each.total - 1) > slack) | (own.min(axis=1) < -slack)

    def explore(self, rng: Generator, count: int) -> Array:
        """That many draws from the game's exploration distribution, projected on the sets."""
        points = self._rows.explored(rng, count)
        return self.project(points) if self._game.exploration or self.curved else points

    @cached_property
    def range(self) -> tuple[Array, Array]:
        """The least and greatest values to deploy: the bounds, or the exploration's range."""
        if self._game.exploration is None:
            return self.low, self.high
        points = self.explore(np.random.default_rng(0), RANGE_DRAWS)
        return points.min(axis=0), points.max(axis=0)

    @cached_property
    def unit(self) -> Array:
        """Each coordinate's scale: the width of its range or, if that is endless, of its start."""
        low, high = self.range
        sizes = 2 * np.maximum(np.abs(0.0 if self.start is None else self.start), 1.0)
        unit = np.where(np.isfinite(high - low), high - low, sizes)
        for _, part in self.curved:
            unit[part] = unit[part].max()  # or measuring in it would change the projection
        return np.where(unit > 0, unit, 1.0)

    def loss(self, i: int, actions: Any, data: Any, shifts: Array | None = None) -> Array:
        """ℓᵢ(x, z) for each row of `actions` and of agent i's `data`. A single row serves for all.

        With `shifts`, each loss is the mean over the data plus each of their rows.
        """
        return self._rows.losses(i, *self._aligned(i, actions, data, shifts))

    def gradients(
        self, i: int, actions: Any, data: Any, shifts: Array | None = None
    ) -> tuple[Array, Array]:
        """∂ℓᵢ/∂xᵢ and ∂ℓᵢ/∂z, likewise by row."""
        if self._game.noisy_loss and self._game.loss_gradient is None:
            raise InputError("loss(i, x, z) is random, so it has no gradient: use DFO")
        both = self._rows.gradients(i, *self._aligned(i, actions, data, shifts))
        return both[:, : -self.data_size], both[:, -self.data_size :]

    def _aligned(self, i: int, actions: Any, data: Any, shifts: Any) -> tuple[Array, Array, Array]:
        if self._game.loss is None:
            raise InputError("this learner needs the loss: give Game(loss=...)")
        x, z = np.asarray(actions), np.asarray(data)
        x = x.reshape(1, -1) if x.ndim < 2 else x
        z = z if z.ndim >= 2 else z.reshape((-1, 1) if self.data_size == 1 else (1, -1))
        shifts = self._no_shift if shifts is None else np.asarray(shifts)
        fits = x.shape[1:] == (self.size,) and z.shape[1:] == shifts.shape[1:] == (self.data_size,)
        if not (
            fits
            and 0 <= i < self.agents
            and len(shifts)
            and (len(x) == len(z) or 1 in (len(x), len(z)))
        ):
            raise InputError(
                f"a loss takes an agent's index, joint actions of length {self.size} and that "
                f"agent's data of length {self.data_size}, in equally many rows; not {i} and the "
                f"shapes {x.shape} and {z.shape}"
            )
        return x, z, shifts
