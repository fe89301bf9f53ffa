"""Data that come from one call for all agents, at one joint action or at a batch of them."""

from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function
from opgd.errors import InputError

Shape = tuple[int, ...]


def sampler(simulator: Function, batched: bool) -> Function:
    """The game's `sample`: one agent's part of a draw for all."""

    def sample(i: int, x: Array, rng: Generator, *extra: Any) -> Any:
        if batched:
            return batch_array(simulator(np.array([x]), rng, *extra))[0, i]
        return simulator(x, rng, *extra)[i]

    return sample


class BatchedSimulator:
    """The game's `draw_batch`. It is an object, so the compiler leaves it to Python.

    Args:
        simulator: `simulator(X, rng, *extra)`.
        shape: That of its answer to one row, starting with the agents.
    """

    def __init__(self, simulator: Function, shape: Shape, extra: tuple[Any, ...]) -> None:
        self.simulator, self.shape, self.extra = simulator, shape, extra

    def __call__(self, actions: Array, rng: Generator) -> Array:
        """The data by row of `actions`, agent and value."""
        # A copy, since a tensor may share its memory and change it.
        data = batch_array(self.simulator(np.array(actions, float), rng, *self.extra))
        if data.shape != (expected := (len(actions), *self.shape)):
            raise InputError(
                f"simulator(X, rng) must return the shape {expected} for the {len(actions)} rows "
                f"of X, with an entry in each row for each agent, not {data.shape}"
            )
        data = data.reshape(*expected[:2], int(np.prod(expected[2:])))
        if not np.isfinite(data).all():
            row, i, _ = np.argwhere(~np.isfinite(data))[0]
            raise InputError(
                f"simulator(X, rng) must return finite data, but gave agent {i} {data[row, i]} "
                f"in row {row}, at the joint action x = {actions[row]}"
            )
        return data


def batch_array(returned: Any) -> Array:
    """A batched simulator's answer as floats, in memory that its next call cannot overwrite."""
    try:
        if not isinstance(returned, np.ma.MaskedArray):
            return np.asarray(_detached(returned)).astype(float, casting="same_kind", order="C")
    except (TypeError, ValueError):
        pass
    raise InputError(
        "simulator(X, rng) must return an array of real numbers by row, agent and value, with "
        f"as many values for each agent and no mask, not {returned!r:.200}"
    )


def _detached(value: Any) -> Any:
    """NumPy cannot read a PyTorch tensor that needs gradients, is on a GPU or is in bfloat16."""
    if isinstance(value, list | tuple):
        return [_detached(item) for item in value]
    return value.detach().cpu().double() if hasattr(value, "detach") else value
