"""Global minimisation over a region: a dense scan, then descents from its best valleys."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgd.arrays import Array
from opgd.equilibrium.differences import Objective, framed, gradient, typical_size
from opgd.equilibrium.kinks import is_kinked, slide
from opgd.equilibrium.line import FLAT_DENSITY, Line
from opgd.equilibrium.region import Region
from opgd.game.sets import Ball, Box, Simplex

SCAN_POINTS = 512
SHRUNK_POINTS = 24  # at each smaller scale
VALLEYS = 8
AGREEING = 4  # descents that end at one value, after which the rest are not made
AXIS_DENSITY = 1 / 6
INSIDE = (1e-6, 1e-4, 1e-2, 0.1)  # shares of the width by which a point is moved off its bounds
MOST_SIDELINES = 12
FRAMES = 6  # a descent that leaves the scale at which it began starts again, up to this often

Found = tuple[float, Array]  # a value and where it is taken


def minimise(
    function: Objective,
    region: Region,
    guesses: Sequence[Array],
    rough: Objective | None = None,
    rivals: Any = (),
) -> Found:
    """The lowest point found. It is never worse than the feasible `guesses`, which win ties.

    Args:
        rough: A cheaper function of about the same shape, on which to look for the valleys.
        rivals: Numbers near which a search along a line looks closely.
    """
    found = [(function(guess), guess) for guess in guesses]
    if not region.width.any():
        return _lowest(found)
    if region.ends is None:
        best = _search_volume(rough or function, region, guesses)
    else:
        line, at = _along(rough or function, region, guesses[0], 0)
        value, t = line.search(guesses[0][0], rivals)
        best = value, at(t)
    if rough is None:
        return _along_kinks(function, region, _lowest([*found, best]))
    starts = [best[1]] + [
        guess for guess in guesses if region.apart(guess, best[1]) > 0.3 and region.ends is not None
    ]
    best = _lowest([*found, *(_polish(function, region, start) for start in starts)])
    return _along_kinks(function, region, best)


def _along_kinks(function: Objective, region: Region, best: Found) -> Found:
    """An estimated loss is jagged everywhere, and a line has no kink to move along."""
    if region.ends is not None or region.precision > 1e-9 or not np.isfinite(best[0]):
        return best
    local = framed(function, region, best[1])
    if is_kinked(function, local, best[1], _scale(function, local, best)):
        return slide(function, local, best[1])
    return best


def _scale(function: Objective, local: Region, found: Found) -> float:
    nearby = local.neighbours(found[1], local.unit / 2, 8)
    return typical_size([function(point) - found[0] for point in nearby])


def _lowest(found: Sequence[Found]) -> Found:
    return min(found, key=lambda each: each[0])


def _polish(function: Objective, region: Region, start: Array) -> Found:
    if region.ends is None:
        return _descend(function, region, start)
    line, at = _along(function, region, start, 0)
    value, t = line.search_near(start[0], framed(function, region, start).unit[0])
    return value, at(t)


def _along(function: Objective, region: Region, x: Array, k: int) -> tuple[Line, Any]:
    """The function on the line through x on which coordinate k varies, and that line's points."""
    parts = zip(region.sets, region.slices, strict=True)
    each, part = next(pair for pair in parts if pair[1].start <= k < pair[1].stop)
    rest = np.where(np.arange(part.start, part.stop) == k, 0.0, x[part])
    if isinstance(each, Simplex) and not rest.any():
        rest = np.where(np.arange(part.start, part.stop) == k, 0.0, 1.0)

    def at(t: float) -> Array:
        point = x.copy()
        if isinstance(each, Simplex):  # a line through the vertex stays on the simplex
            point[part] = (each.total - t) * (rest / rest.sum())
        point[k] = t
        return region.project(point) if isinstance(each, Ball) else point

    window = region.corner[k], min(region.corner[k] + region.width[k], region.high[k])
    return Line(lambda t: function(at(t)), region.low[k], region.high[k], window), at


def _search_volume(function: Objective, region: Region, guesses: Sequence[Array]) -> Found:
    nearby = region.neighbours(guesses[0], region.sizes(guesses[0]) / 1000, 4)
    is_flat = len({function(point) for point in (guesses[0], *nearby)}) == 1
    density = FLAT_DENSITY if is_flat else 1
    points = np.vstack(
        [region.spread(SCAN_POINTS * density), region.shrunk(SHRUNK_POINTS * density)]
    )
    values = np.array([function(point) for point in points])
    found: list[Found] = []
    for start in (*guesses, *points[_valleys(points / region.unit, values)]):
        found.append(_descend(function, region, start))
        if len(found) == AGREEING and all(region.apart(x, found[0][1]) < 1e-3 for _, x in found):
            break
    found += _leave_the_sidelines(function, region, _lowest(found))
    # A scan is sparse in many dimensions, so also look along each axis through the best point.
    for _ in range(3):
        best = moved = _lowest(found)
        for k in np.flatnonzero(region.width).tolist():
            line, at = _along(function, region, moved[1], k)
            value, t = line.search(moved[1][k], density=AXIS_DENSITY)
            moved = _lowest([moved, (value, at(t))])
        found.append(moved)
        if region.apart(moved[1], best[1]) < 1e-6:
            break
        found.append(_descend(function, region, moved[1]))
    return _lowest(found)


def _leave_the_sidelines(function: Objective, region: Region, best: Found) -> list[Found]:
    """Where one coordinate is on a bound, the others may not matter: with no stock, any price will
    do. So search along those from points a little inside, at several scales.
    """
    value, x = best
    inward = np.where(x >= region.high, -1.0, 1.0)
    on_bound = ((x <= region.low) | (x >= region.high)) & (region.width > 0)
    moves = np.diag(inward * region.sizes(x) / 100)
    is_idle = np.array([function(region.clip(x + move)) == value for move in moves])
    if not (on_bound | is_idle)[region.width > 0].any() or not all(
        isinstance(each, Box) for each in region.sets
    ):
        return []
    # An idle coordinate starts from its origin, since generous bounds leave it far out.
    base = np.where(is_idle, region.origin, x)
    inward = np.where(base >= region.high, -1.0, 1.0) * (on_bound | is_idle)
    axes = [k for k in np.argsort(~is_idle, kind="stable").tolist() if region.width[k]]
    ends = []
    for k, share in itertools.islice(itertools.product(axes, INSIDE), MOST_SIDELINES):
        start = region.clip(base + share * region.width * inward)
        line, at = _along(function, region, start, k)
        lowest, t = line.search(start[k], density=AXIS_DENSITY)
        ends.append((lowest, at(t)))
    return [_descend(function, region, end) for _, end in sorted(ends, key=lambda e: e[0])[:2]]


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


def _descend(function: Objective, region: Region, start: Array) -> Found:
    best = function(start), start
    for _ in range(FRAMES if np.isfinite(best[0]) else 0):
        local, before = framed(function, region, best[1]), best[1]
        best = _descend_in_frame(function, local, before, _scale(function, local, best))
        if local.distance(best[1], before) < 0.5:
            break
    return best


def _descend_in_frame(function: Objective, region: Region, start: Array, scale: float) -> Found:
    """A local minimum, sought in units in which the region and the function vary by about 1."""
    from scipy.optimize import Bounds, minimize

    level, divisor = function(start), scale or 1.0

    def at(u: Array) -> Array:
        return region.clip(start + u * region.unit)

    result = minimize(
        lambda u: min((function(at(u)) - level) / divisor, 1e30),
        np.zeros(region.size),
        jac=lambda u: gradient(function, region, at(u), scale) * region.unit / divisor,
        bounds=Bounds((region.low - start) / region.unit, (region.high - start) / region.unit),
        constraints=_constraints(region, start),
        method="SLSQP",  # on boxes too: L-BFGS-B's BLAS threads stall on a busy machine
        options={
            "ftol": 5 * region.precision if region.precision < 1e-9 else region.precision / 100,
            "maxiter": 200 + 10 * region.size,
        },
    )
    end = region.project(at(np.nan_to_num(result.x)))
    return _lowest([(level, start), (function(end), end)])


def _constraints(region: Region, start: Array) -> list[dict[str, Any]]:
    """What balls and simplices add to the bounds, in terms of u = (x − start) / unit."""

    def on_simplex(inside: Array) -> dict[str, Any]:
        return {"type": "eq", "fun": lambda u: inside @ u, "jac": lambda u: inside}

    def in_ball(inside: Array) -> dict[str, Any]:
        offset, radius = (
            (start - region.center) / region.unit,
            inside @ (region.width / region.unit) / inside.sum() / 2,
        )
        return {
            "type": "ineq",
            "fun": lambda u: (radius**2 - inside @ (u + offset) ** 2) / radius,
            "jac": lambda u: -2 * inside * (u + offset) / radius,
        }

    constraints = []
    for each, part in zip(region.sets, region.slices, strict=True):
        inside = np.zeros(region.size)
        inside[part] = 1.0
        if isinstance(each, Simplex | Ball):
            constraints.append((on_simplex if isinstance(each, Simplex) else in_ball)(inside))
    return constraints
