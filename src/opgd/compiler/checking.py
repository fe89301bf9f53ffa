"""When compiled code is also run in Python, and how closely the two must agree."""

from typing import Any

import numpy as np

from opgd.arrays import Array

COMPARE_EVERY = 512  # calls, besides the early ones whose number is a power of four
#: The share of their size by which two results may differ.
VALUES = 1e-6
GRADIENTS = 1e-3  # differences of a loss lose most of its digits


def is_compared(count: int) -> bool:
    """Whether the call of that number is also made in Python."""
    return count % COMPARE_EVERY == 0 or count in (1, 4, 16, 64, 256)


def agrees(compiled: Array, python: Array, share: float) -> Any:
    """For a vector, or for each row of a table, whether it is the same up to that share.

    Sizes are those of whole rows, so that a value in which terms cancel does not fail by rounding.

    >>> agrees(np.array([[1, 1e-9], [1, 0.1]]), np.array([[1, 0], [1, 0]]), VALUES)
    array([ True, False])
    """
    sizes = np.where(np.isfinite(python), np.abs(python), 0).max(-1, keepdims=True, initial=0)
    slack = share * (sizes + 1e-3 * sizes.max(initial=0))
    with np.errstate(invalid="ignore"):
        is_close = (np.abs(compiled - python) <= slack) | (compiled == python)
    return (is_close | (np.isnan(compiled) & np.isnan(python))).all(axis=-1)
