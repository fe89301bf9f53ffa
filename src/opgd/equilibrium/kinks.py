"""Descent along a kink, such as that of min(stock, demand), on which a smooth method stalls.

This is gradient sampling (Burke, Lewis and Overton, 2005): it moves against the shortest mixture
of the gradients at some points nearby, which runs along the kink.
"""

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.differences import Objective, derivative
from opgd.equilibrium.line import Line
from opgd.equilibrium.region import Region
from opgd.game.sets import Ball, Simplex

RADII = 10.0 ** -np.arange(2, 9)  # of the points nearby, in the region's units
STEPS = 12  # at each radius, for each coordinate


def is_kinked(function: Objective, region: Region, x: Array, scale: float) -> bool:
    """Whether the slope jumps at x. The function varies by `scale` over the region's unit."""
    step, value = 1e-6, function(x)
    for move in np.diag(step * region.unit):
        if (x - move >= region.low).all() and (x + move <= region.high).all():
            bend = function(x - move) + function(x + move) - 2 * value
            if bend > 1e-3 * step * scale + 100 * region.precision * abs(value):
                return True
    return False


def slide(function: Objective, region: Region, x: Array) -> tuple[float, Array]:
    """The lowest value found downhill of x, and its place."""
    value, rng = function(x), np.random.default_rng(0)
    for radius in RADII:
        for _ in range(STEPS * region.size):
            direction = region.unit * _downhill(function, region, x, radius, rng)

            def at(t: float, start: Array = x, direction: Array = direction) -> Array:
                return region.project(start + t * direction)

            line = Line(lambda t: function(at(t)), 0, 10, (0, 10))
            lower, t = line.search_near(0, 10 * radius)
            if lower < value:
                value, x = lower, at(t)
            if t < radius / 10:
                break
    return value, x


def _downhill(
    function: Objective, region: Region, x: Array, radius: float, rng: np.random.Generator
) -> Array:
    """In the region's units, and of length 1 or 0."""
    from scipy.optimize import nnls

    reach = radius * region.unit
    points = region.clip(x + reach * rng.uniform(-1, 1, (3 * region.size + 2, region.size)))
    slopes = np.array([derivative(function, region, y, reach / 100) * region.unit for y in points])
    slopes /= np.abs(slopes).max() or 1.0
    vectors = np.vstack([slopes, _walls(region, x, reach)])
    # The last equation makes the gradients' weights add up to about 1.
    system = np.vstack([vectors.T, np.arange(len(vectors)) < len(slopes)])
    shortest = vectors.T @ nnls(system, np.arange(len(system)) == region.size, maxiter=10_000)[0]
    return -shortest / max(np.linalg.norm(shortest), 1e-300)


def _walls(region: Region, x: Array, reach: Array) -> Array:
    """The outward normals of the boundaries that lie within reach, one in each row."""
    axes = np.eye(region.size)
    normals = [*axes[x + reach >= region.high], *-axes[x - reach <= region.low]]
    for each, part in zip(region.sets, region.slices, strict=True):
        inside = axes[part].sum(axis=0)
        if isinstance(each, Simplex):
            normals += [inside, -inside]
        elif isinstance(each, Ball):
            outward = inside * (x - region.center)
            if np.linalg.norm(outward) + reach[part][0] >= region.width[part][0] / 2:
                normals.append(outward / region.width[part][0])
    return np.reshape(normals, (-1, region.size))
