"""Newton's method for the first-order condition 0 ∈ H(x) + N(x), equation (2.3)."""

from collections.abc import Callable

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.region import Region

ITERATIONS = 60
MEMORY = 5
NUDGE = 1e-7
Field = Callable[[Array], Array]


def first_order_point(
    field: Field, jacobian: Field, region: Region, start: Array, scale: Array | float
) -> Array:
    """Where Newton's method ends on H(P(v)) + v − P(v) = 0. It may have stalled: check the point.

    This form of the condition calls H only at feasible points. Unlike gradient play or repeated
    best responses, the method is also drawn to the equilibria that repel them.
    """
    unit, identity = region.unit, np.eye(region.size)
    weight = unit / np.where(scale, scale, 1.0)

    def residual(v: Array) -> tuple[Array, Array]:
        x = region.project(v)
        return x, weight * field(x) + (v - x) / unit

    # v − x starts as the part of −H that the boundary holds back, so a solution there stays put.
    push = np.nan_to_num(weight * field(start) * unit)
    length = 1e-4 / max(np.abs(push / unit).max(), 1.0)
    pushed = start - length * push
    v = start + (pushed - region.project(pushed)) / length
    x, error = residual(v)
    slopes, sizes = None, []
    patience = 2 + region.size**2  # larger games take many steps to find their active constraints
    for _ in range(ITERATIONS):
        size = float(np.linalg.norm(error))
        sizes.append(size)
        wandering = len(sizes) > patience and min(sizes) > min(sizes[:-patience]) / 2
        if size == 0 or wandering:
            break
        fresh = slopes is None
        if slopes is None:
            slopes = weight[:, None] * jacobian(x) * unit
        if not np.isfinite(slopes.sum() + size):
            break
        kept = _projection_slopes(region, v)
        step = np.linalg.lstsq(slopes @ kept + identity - kept, -error, rcond=1e-12)[0] * unit
        # Insisting on descent at every step would stall where the active constraints change.
        ceiling = max(sizes[-MEMORY:]) if fresh and size > 1e-6 else size
        settled = region.distance(v + step, v) < 1e-10
        for length in 0.5 ** np.arange(12 if fresh and not settled else 1):
            trial = residual(v + length * step)
            if np.linalg.norm(trial[1]) < (1 - length / 100) * ceiling:
                v, (x, error) = v + length * step, trial
                break
        else:
            if fresh:
                break
        if settled:
            break
        # The Jacobian of H is the costly part, so it is kept for as long as it works well.
        if np.linalg.norm(error) > size / 4:
            slopes = None
    return x


def _projection_slopes(region: Region, v: Array) -> Array:
    """The Jacobian of the projection, taken towards the inside where v is on a bound."""
    x = region.project(v)
    nudges = NUDGE * np.maximum(region.unit, np.abs(v)) * np.where(v < region.center, 1, -1)
    moved = v + np.diag(nudges)
    return np.array([region.project(point) - x for point in moved]).T / (moved.diagonal() - v)
