"""Whether a game's `sample` has the mean that its `response` claims."""

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError
from opgd.game.convention import Functions

MOST_DRAWS = 8192


def check_mean(functions: Functions, i: int, x: Array, draws: int) -> None:
    """Start with that many draws, and take more for as long as the two seem to differ."""
    rng, claimed = np.random.default_rng(0), np.ravel(functions.response(i, x, *functions.extra))
    seen: list[Array] = []
    while True:
        seen += [
            np.array(functions.sample(i, x, rng, *functions.extra), float, ndmin=1)
            for _ in range(draws - len(seen))
        ]
        points = np.array(seen)
        gap, spread = np.abs(points.mean(axis=0) - claimed), np.ptp(points, axis=0)
        error = points.std(axis=0) / np.sqrt(draws) + 1e-5 * np.abs(claimed) + 1e-12 * gap.max()
        if (gap <= 2.5 * error).all():
            return
        if draws >= MOST_DRAWS:
            break
        draws = min(4 * draws, MOST_DRAWS)
    # Rare large values may carry part of the mean, and data that were all zero say nothing.
    is_contradicted = (gap > 6 * error + 40 * spread / draws) & points.any(axis=0)
    if is_contradicted.any():
        raise InputError(
            f"sample and response contradict each other for agent {i} at x = {x}: response gives "
            f"{claimed}, but {draws:,} draws of sample average {points.mean(axis=0)}. response "
            "must be the mean of sample, after any clipping or rounding"
        )
