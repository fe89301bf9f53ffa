"""Running means over the last windows of a run, from which it is diagnosed.

A run is sampled at every `LOOK_EVERY`-th step. Each window is twice as long as the one before, so
three of them always cover most of the run. A tally is an array by column, window and moment.
"""

import math

import numpy as np

from opgd.arrays import Array
from opgd.compiler.primitives import lean

LOOK_EVERY = 17  # a prime, so that the looks do not fall in step with a short cycle
CURRENT, PREVIOUS, EARLIER = 0, 3, 6  # where each window's count, sum and sum of squares start


def new_tally(*columns: int) -> Array:
    """An empty one, with columns in that shape."""
    return np.zeros((*columns, 9))


@lean
def record(column: Array, value: float, t: int) -> None:
    """Add what the look at step t saw."""
    look = t // LOOK_EVERY
    if look & (look - 1) == 0:
        for j in range(8, -1, -1):
            column[j] = column[j - 3] if j >= 3 else 0.0
    column[0] += 1
    column[1] += value
    column[2] += value * value


def late(column: list[float]) -> tuple[float, float, float]:
    """The count, mean and variance over the last half to three quarters of the run."""
    count = column[CURRENT] + column[PREVIOUS]
    if not count:
        return 0.0, 0.0, math.inf
    mean = (column[CURRENT + 1] + column[PREVIOUS + 1]) / count
    return count, mean, max((column[CURRENT + 2] + column[PREVIOUS + 2]) / count - mean * mean, 0)


def lasting(column: list[float], errors: float, kept: float) -> float:
    """The late mean, if it is that many standard errors from zero and has kept that share of the
    mean of the window before. Otherwise 0.
    """
    count, mean, variance = late(column)
    if not column[EARLIER] or count * mean * mean <= errors * errors * variance:
        return 0.0
    before, slack = column[EARLIER + 1] / column[EARLIER], math.sqrt(variance / column[EARLIER])
    return mean if mean * before > 0 and abs(mean) >= kept * (abs(before) - 2 * slack) else 0.0
