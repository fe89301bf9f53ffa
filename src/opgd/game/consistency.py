"""Whether a game's `sample` or `simulator` has the mean that its `response` claims."""

import numpy as np

from opgd.arrays import Array, Function
from opgd.errors import InputError

MOST_DRAWS = 8192


def check_mean(draw: Function, source: str, claimed: Array, i: int, x: Array, draws: int) -> None:
    """Start with that many draws, and take more for as long as the two seem to differ.

    `draw(i, x, count, rng)` gives them in rows, from the function that is named `source`.
    """
    rng, points = np.random.default_rng(0), np.empty((0, len(claimed)))
    while True:
        points = np.vstack([points, draw(i, x, draws - len(points), rng)])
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
            f"{source} and response contradict each other for agent {i} at x = {x}: response gives "
            f"{claimed}, but {draws:,} draws of {source} average {points.mean(axis=0)}. response "
            f"must be the mean of independent draws of {source}, after any clipping or rounding"
        )
