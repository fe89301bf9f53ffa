"""Finite differences that stay inside the action sets' bounding boxes."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.equilibrium.region import Region

EPSILON = float(np.finfo(float).eps)
NOTICEABLE = 1e-3  # of a function's value, or of its change along another coordinate
Objective = Callable[[Array], float]


def steps(region: Region, x: Array, value: float, scale: float, order: int) -> Array:
    """Steps for a derivative of the given order, of a function that varies by about `scale`.

    They grow with the function's `value`, since a large constant adds rounding but no slope.
    """
    power = 1 / (order + 2)
    lengths = np.minimum(np.maximum(np.abs(x), 1.0), region.unit)
    usual = region.precision**power * (lengths if region.precision == EPSILON else region.unit)
    is_level = not scale or not math.isfinite(value)
    above_rounding = 0.0 if is_level else (EPSILON * abs(value) / scale) ** power * region.unit
    return np.minimum(
        np.maximum(usual, above_rounding), np.minimum(region.high - region.low, region.unit) / 4
    )


def derivative(function: Callable[[Array], Any], region: Region, x: Array, step: Array) -> Array:
    """Row k is the slope in x[k] of a parabola through three values, shifted off the bounds."""

    def moved(k: int, coordinate: float) -> Any:
        point = x.copy()
        point[k] = coordinate
        return function(point)

    middles = np.minimum(np.maximum(x, region.low + step), region.high - step)
    lefts, rights = region.clip(middles - step), region.clip(middles + step)
    rows = []
    for k, (left, middle, right) in enumerate(zip(lefts, middles, rights, strict=True)):
        if not left < middle < right:  # a fixed coordinate
            rows.append(0.0 * function(x))
            continue
        before, after = moved(k, left), moved(k, right)
        slope = (after - before) / (right - left)
        if middle != x[k]:
            center = moved(k, middle)
            bend = (after - center) / (right - middle) - (center - before) / (middle - left)
            slope = slope + 2 * bend * (x[k] - middle) / (right - left)
        rows.append(slope)
    return np.nan_to_num(rows, nan=0, posinf=0, neginf=0)  # beside a point that is undefined


def gradient(function: Objective, region: Region, x: Array, scale: float) -> Array:
    return derivative(function, region, x, steps(region, x, function(x), scale, 1))


def typical_size(changes: Any) -> float:
    """The lower quartile of the non-zero changes, which a steep wall does not inflate."""
    sizes = np.sort(np.abs(changes))
    sizes = sizes[(sizes > 0) & np.isfinite(sizes)]
    return float(sizes[len(sizes) // 4]) if len(sizes) else 0.0


def framed(function: Objective, region: Region, x: Array) -> Region:
    """The region, measured in the lengths over which the function changes noticeably near x."""
    value, lengths = function(x), region.sizes(x)

    def change(k: int) -> float:
        moves = np.outer([-0.5, 0.5], np.arange(len(x)) == k) * lengths[k]
        return max(abs(function(region.clip(x + move)) - value) for move in moves)

    growing = np.flatnonzero(lengths < region.width).tolist()
    changes = {k: change(k) for k in growing}
    noticeable = NOTICEABLE * max([abs(value), *(c for c in changes.values() if math.isfinite(c))])
    for k in growing:
        while changes[k] <= noticeable and lengths[k] < region.width[k]:
            lengths[k] = min(8 * lengths[k], region.width[k])
            changes[k] = change(k)
    local = copy.copy(region)
    local.unit = region.evened(lengths)
    return local
