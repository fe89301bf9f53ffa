"""Vector operations for compiled loops. Being functions of their own, they are vectorised before
the compiler learns their lengths and would unroll them into scalar code.
"""

import types

from opgd.arrays import Array, Function
from opgd.compiler.primitives import lean, vectorised

SHORT = 12  # up to this length, scalar code is the faster


def unrolled(function: Function) -> Function:
    """The same operation, for its caller to unroll."""
    return lean(types.FunctionType(function.__code__, function.__globals__))


@vectorised
def dot(first: Array, second: Array) -> float:
    """Over the length of `first`."""
    total = 0.0
    for j in range(len(first)):
        total += first[j] * second[j]
    return total


@vectorised
def add_multiple(target: Array, factor: float, source: Array) -> None:
    """Over the length of `source`."""
    for j in range(len(source)):
        target[j] += factor * source[j]
