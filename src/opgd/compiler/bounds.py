"""Checks that run in every round, on arrays so small that NumPy's calls would cost the most."""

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
    return _machine_code(_are_within)((values.ravel(), low, high))


def all_finite(values: Array) -> bool:
    return _machine_code(_are_within)((values.ravel(), LEAST, LARGEST))


def take_within(values: Array, places: Any, out: Array, low: Array, high: Array) -> bool:
    """Put the values at those flat `places` into `out`, and say whether they are `all_within` the
    limits, and all the others finite.
    """
    return _machine_code(_take)((values.ravel(), places, out, low, high, LEAST, LARGEST))


@lean
def _take(arguments: Any) -> bool:
    values, places, out, low, high, least, largest = arguments
    for j in range(len(places)):
        out[j] = values[places[j]]
    return _are_within((values, least, largest)) and _are_within((out, low, high))


@lean
def _are_within(arguments: Any) -> bool:
    values, low, high = arguments
    are_within, k = True, 0
    for j in range(len(values)):
        are_within &= (low[k] <= values[j]) & (values[j] <= high[k])
        k = k + 1 if k + 1 < len(low) else 0
    return are_within


EXAMPLES = {_are_within: (LEAST,) * 3, _take: (LEAST, np.zeros(1, int), *(LEAST,) * 5)}


@functools.cache
def _machine_code(function: Function) -> Function:
    from opgd.compiler.load import compiled

    try:
        return compiled(function, EXAMPLES[function])
    except NotCompilableError:  # Numba is switched off
        return function
