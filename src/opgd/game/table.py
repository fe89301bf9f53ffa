"""Data that come from a finite table: a row is drawn, and reacts to the joint action."""

from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function, finite_array
from opgd.compiler.primitives import calls_game, store
from opgd.errors import InputError


class Table:
    """`rows` and `reaction` are `Game`'s `table` and `reaction`."""

    def __init__(self, rows: Any, reaction: Function | None) -> None:
        self.rows = finite_array(rows, "table")
        if self.rows.ndim not in (1, 2, 3) or not self.rows.size:
            raise InputError(f"table needs rows of numbers, not the shape {self.rows.shape}")
        self.rows.flags.writeable = False

        @calls_game
        def unchanged(i: int, x: Array, row: Any, *extra: Any) -> Any:
            return row

        self.reaction: Any = reaction or unchanged

    def sampler(self) -> Function:
        """The game's `sample`."""
        rows, reaction = self.rows, self.reaction

        @calls_game
        def sample(i: int, x: Array, rng: Generator, *extra: Any) -> Any:
            return reaction(i, x, rows[rng.integers(0, len(rows))], *extra)

        return sample

    def averager(self, shapes: Any) -> Function:
        """The game's `response`, where agent i's data has the shape `shapes[i]`."""
        rows, reaction = self.rows, self.reaction

        @calls_game
        def response(i: int, x: Array, *extra: Any) -> Array:
            total, z = np.zeros(shapes[i]), np.zeros(shapes[i])
            for k in range(len(rows)):
                store(z, reaction(i, x, rows[k], *extra))
                total += z
            return total / len(rows)

        return response
