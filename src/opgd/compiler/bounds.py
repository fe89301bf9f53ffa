"""A check that runs in every round, on arrays so small that NumPy's calls would cost the most."""

import functools
from typing import Any

import numpy as np

from opgd.arrays import Array, Function
from opgd.compiler.freeze import NotCompilableError
from opgd.compiler.primitives import lean

LARGEST = np.array([np.finfo(float).max])
LEAST = -LARGEST


def all_within(values: Array, low: Array, high: Array) -> bool:
    """Whether no value is NaN or beyond its limits. All three hold float64, and the limits are flat
    and repeat, as they do for each row of a table.
    """
    return _machine_code()((values.ravel(), low, high))


def all_finite(values: Array) -> bool:
    return _machine_code()((values.ravel(), LEAST, LARGEST))


@lean
def _are_within(arguments: Any) -> bool:
    values, low, high = arguments
    are_within, k = True, 0
    for j in range(len(values)):
        are_within &= (low[k] <= values[j]) & (values[j] <= high[k])
        k = k + 1 if k + 1 < len(low) else 0
    return are_within


@functools.cache
def _machine_code() -> Function:
    from opgd.compiler.load import compiled

    try:
        return compiled(_are_within, (LEAST, LEAST, LARGEST))
    except NotCompilableError:  # Numba is switched off
        return _are_within
