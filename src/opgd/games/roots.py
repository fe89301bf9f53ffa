"""Solve a bundled game's first-order condition, quickly enough to do so whenever it is built."""

import numpy as np

from opgd.arrays import Array, Function

STEP = 1e-6
MOST_ITERATIONS = 50


def root(gradient: Function, start: Array) -> Array:
    """The zero of a smooth `gradient` that Newton's method reaches from `start`."""
    x = np.array(start, dtype=float)
    for _ in range(MOST_ITERATIONS):
        here = gradient(x)
        slopes = [(gradient(x + shift) - here) / STEP for shift in STEP * np.eye(len(x))]
        move = np.linalg.solve(np.transpose(slopes), here)
        x -= move
        if np.abs(move).max() < 1e-11:
            return x
    raise ArithmeticError(f"Newton's method did not settle, and ended at {x}")
