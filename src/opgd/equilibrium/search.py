"""Global minimisation over a region: a dense scan, then descents from its best valleys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgd.arrays import Array
from opgd.equilibrium.differences import Objective, gradient, typical_size
from opgd.equilibrium.region import Region
from opgd.game.sets import Ball, Simplex

LINE_POINTS = 193
SCAN_POINTS = 512
AXIS_POINTS = 33
VALLEYS = 8

Found = tuple[float, Array]  # a value and where it is taken


def minimise(function: Objective, region: Region, guesses: Sequence[Array]) -> Found:
    """The lowest point found. It is never worse than the feasible `guesses`, which win ties."""
    found = [(function(guess), guess) for guess in guesses]
    if region.ends is not None:
        found += _search_segment(function, region, guesses)
    elif region.width.any():
        found += _search_volume(function, region, guesses)
    return _lowest(found)


def _lowest(found: Sequence[Found]) -> Found:
    return min(found, key=lambda each: each[0])


def _search_segment(function: Objective, region: Region, guesses: Sequence[Array]) -> list[Found]:
    from scipy.optimize import minimize_scalar

    assert region.ends is not None
    first, span = region.ends[0], region.ends[1] - region.ends[0]

    def at(share: Any) -> Array:
        return region.clip(first + share * span)

    # Points just inside the ends tell a minimum at an end from one near it.
    extra = [1e-7, 1 - 1e-7, *((guess[0] - first[0]) / region.unit[0] for guess in guesses)]
    shares = np.unique(np.concatenate([np.linspace(0, 1, LINE_POINTS), extra]))
    shares = shares[np.diff(shares, prepend=-1) > 1e-9]  # closer values differ only by rounding
    points = at(shares[:, None])
    values = np.array([function(point) for point in points])
    found = [(float(values.min()), points[values.argmin()])]

    left, middle, right = values[:-2], values[1:-1], values[2:]
    valleys = 1 + np.flatnonzero((middle < left) & (middle <= right))
    # A convex valley cannot sink below the extension of its steeper side.
    gaps = np.diff(shares)
    slopes = np.abs(np.diff(values)) / gaps
    floors = values[1:-1] - np.maximum(slopes[:-1] * gaps[1:], slopes[1:] * gaps[:-1])
    for k in sorted(valleys, key=lambda k: floors[k - 1])[: 2 * VALLEYS]:
        if floors[k - 1] > _lowest(found)[0]:
            break
        # Brent's precision is relative, so it works on the offset from the scanned point.
        result = minimize_scalar(
            lambda offset, share=shares[k]: function(at(share + offset)),
            bounds=(-gaps[k - 1], gaps[k]),
            method="bounded",
            options={"xatol": 1e-11},
        )
        found.append((float(result.fun), at(shares[k] + result.x)))
    return found


def _search_volume(function: Objective, region: Region, guesses: Sequence[Array]) -> list[Found]:
    points = region.spread(SCAN_POINTS)
    values = np.array([function(point) for point in points])
    scale = typical_size(values - np.median(values))
    starts = [*guesses, *points[_valleys(points / region.unit, values)]]
    found = [_descend(function, region, start, scale) for start in starts]
    # A scan is sparse in many dimensions, so also look along each axis through the best point.
    for _ in range(3):
        best = _lowest(found)
        moved = _scan_axes(function, region, best)
        if moved[0] >= best[0] - 1e-12 * scale:
            break
        found.append(_descend(function, region, moved[1], scale))
    return found


def _valleys(points: Array, values: Array) -> NDArray[np.intp]:
    """Indices of the lowest points that have no lower one among their nearest neighbours."""
    order = np.argsort(values, kind="stable")
    points = points[order] - points.mean(axis=0)
    lowest = points[: len(points) // 4]
    # Squared distances, up to a constant in each row.
    distances = (points**2).sum(axis=1) - 2 * np.einsum("ik,jk->ij", lowest, points)
    neighbours = np.argpartition(distances, 5, axis=1)[:, :6]
    is_valley = neighbours.min(axis=1) >= np.arange(len(lowest))
    is_valley[0] = True
    return order[: len(lowest)][is_valley][:VALLEYS]


def _scan_axes(function: Objective, region: Region, best: Found) -> Found:
    for k in np.flatnonzero(region.width):
        points = np.tile(best[1], (AXIS_POINTS, 1))
        points[:, k] = region.corner[k] + np.linspace(0, region.width[k], AXIS_POINTS)
        for each, part in zip(region.sets, region.slices, strict=True):
            if isinstance(each, Simplex) and part.start <= k < part.stop:
                # A line through the vertex stays on the simplex, unlike one along the axis.
                rest = np.where(np.arange(part.start, part.stop) == k, 0.0, best[1][part])
                if rest.sum() > 0:
                    weights = points[:, k].copy()
                    points[:, part] = np.outer(each.total - weights, rest / rest.sum())
                    points[:, k] = weights
        best = _lowest([best, *((function(x), x) for x in map(region.project, points))])
    return best


def _descend(function: Objective, region: Region, start: Array, scale: float) -> Found:
    """A local minimum, sought in units in which the region and the function vary by about 1."""
    from scipy.optimize import Bounds, minimize

    level, divisor = function(start), scale or 1.0

    def at(u: Array) -> Array:
        return region.clip(start + u * region.unit)

    result = minimize(
        lambda u: (function(at(u)) - level) / divisor,
        np.zeros(region.size),
        jac=lambda u: gradient(function, region, at(u), scale) * region.unit / divisor,
        bounds=Bounds((region.low - start) / region.unit, (region.high - start) / region.unit),
        constraints=_constraints(region, start),
        method="SLSQP",  # on boxes too: L-BFGS-B's BLAS threads stall on a busy machine
        options={"ftol": 1e-15, "maxiter": 200 + 10 * region.size},
    )
    end = region.project(at(np.nan_to_num(result.x)))
    return _lowest([(level, start), (function(end), end)])


def _constraints(region: Region, start: Array) -> list[dict[str, Any]]:
    """What balls and simplices add to the bounds, in terms of u = (x − start) / unit."""

    def on_simplex(inside: Array) -> dict[str, Any]:
        return {"type": "eq", "fun": lambda u: inside @ u, "jac": lambda u: inside}

    def in_ball(inside: Array) -> dict[str, Any]:
        offset = (start - region.center) / region.unit
        return {
            "type": "ineq",
            "fun": lambda u: 0.25 - inside @ (u + offset) ** 2,  # the unit is the diameter
            "jac": lambda u: -2 * inside * (u + offset),
        }

    constraints = []
    for each, part in zip(region.sets, region.slices, strict=True):
        inside = np.zeros(region.size)
        inside[part] = 1.0
        if isinstance(each, Simplex | Ball):
            constraints.append((on_simplex if isinstance(each, Simplex) else in_ball)(inside))
    return constraints
