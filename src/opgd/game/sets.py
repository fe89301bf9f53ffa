"""Action sets: how to project on them and draw from them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from opgd.arrays import Array, Function, finite_array, require_count, require_number
from opgd.compiler.primitives import lean
from opgd.errors import InputError


class ActionSet(ABC):
    """A closed convex set of one agent's actions.

    The static methods work in place on a vector, in Python and compiled alike. They read the
    set from `geometry`, an array of two rows with one column for each coordinate.
    """

    low: Array  #: corner of the smallest box around the set
    high: Array
    geometry: Array
    inradius: float  #: radius of the largest ball in the set (in its plane, for a simplex)

    @property
    def size(self) -> int:
        return len(self.low)

    @property
    def freedom(self) -> int:
        """The number of independent directions in the set."""
        return self.size

    @staticmethod
    @abstractmethod
    def pull_in(v: Array, geometry: Array, margin: float) -> None:
        """Project on the points that are at least `margin` from the boundary."""

    @staticmethod
    @abstractmethod
    def fill_uniform(v: Array, geometry: Array, rng: Generator) -> None:
        """Draw a uniform point."""

    @staticmethod
    @lean
    def make_direction(v: Array, geometry: Array, unused: float) -> None:
        """Turn standard normal draws into a uniform unit direction within the set."""
        _normalise(v)

    def project(self, point: Any) -> Array:
        """The nearest point of the set."""
        v = np.array(point, dtype=float, ndmin=1)
        self.pull_in(v, self.geometry, 0.0)
        return v


@lean
def _normalise(v: Array) -> None:
    squares = 0.0
    for k in range(len(v)):
        squares += v[k] * v[k]
    factor = 1 / math.sqrt(squares)
    for k in range(len(v)):
        v[k] *= factor


class Box(ActionSet):
    """An action set with a lower and an upper bound on each coordinate: low ≤ x ≤ high.

    Args:
        low, high: Each a number or a vector. They may be infinite.
        size: The number of coordinates, if both bounds are numbers.

    >>> import opgd
    >>> opgd.Box(0, 1, size=2).project([0.5, 3])
    array([0.5, 1. ])
    """

    def __init__(self, low: Any, high: Any, size: int = 1) -> None:
        require_count(size, "a Box's size")
        try:
            self.geometry = np.array(
                np.broadcast_arrays(low, high, np.zeros(size))[:2], dtype=float
            )
        except (TypeError, ValueError):
            raise InputError(
                f"a Box needs numbers or vectors of one length, not {low!r} and {high!r}"
            ) from None
        if self.geometry.ndim != 2:
            raise InputError(
                f"a Box's bounds must be vectors, not of shape {self.geometry.shape[1:]}"
            )
        self.low, self.high = self.geometry
        holds_points = (self.low <= self.high) & (self.low < np.inf) & (self.high > -np.inf)
        if not self.size or not holds_points.all():
            raise InputError(f"the Box from {low!r} to {high!r} is empty")
        self.inradius = float(np.min(self.high - self.low) / 2)

    def __repr__(self) -> str:
        if (self.geometry == self.geometry[:, :1]).all():
            size = f", size={self.size}" * (self.size > 1)
            return f"Box({self.low[0]:g}, {self.high[0]:g}{size})"
        return f"Box({self.low.tolist()}, {self.high.tolist()})"

    @staticmethod
    @lean
    def pull_in(v: Array, geometry: Array, margin: float) -> None:
        for k in range(len(v)):
            if v[k] < geometry[0, k] + margin:
                v[k] = geometry[0, k] + margin
            elif v[k] > geometry[1, k] - margin:
                v[k] = geometry[1, k] - margin

    @staticmethod
    @lean
    def fill_uniform(v: Array, geometry: Array, rng: Generator) -> None:
        for k in range(len(v)):
            v[k] = geometry[0, k] + (geometry[1, k] - geometry[0, k]) * rng.random()


class Ball(ActionSet):
    """The action set ‖x − center‖ ≤ radius.

    Args:
        center: A vector.
        radius: A number of at least 0.

    >>> import opgd
    >>> opgd.Ball([0, 0], 1).project([3, 4])
    array([0.6, 0.8])
    """

    def __init__(self, center: Any, radius: float) -> None:
        self.center = np.atleast_1d(finite_array(center, "a Ball's center"))
        require_number(radius, "a Ball's radius")
        if radius < 0 or self.center.ndim != 1 or not self.center.size:
            raise InputError(
                f"the Ball of radius {radius} around {center!r} is empty: "
                "it needs a vector as its center and a radius of at least 0"
            )
        self.radius = self.inradius = float(radius)
        self.low, self.high = self.center - radius, self.center + radius
        self.geometry = np.array([self.center, np.full(self.size, self.radius)])

    def __repr__(self) -> str:
        return f"Ball({self.center.tolist()}, {self.radius:g})"

    @staticmethod
    @lean
    def pull_in(v: Array, geometry: Array, margin: float) -> None:
        squares = 0.0
        for k in range(len(v)):
            squares += (v[k] - geometry[0, k]) ** 2
        radius = geometry[1, 0] - margin
        if squares > radius * radius:
            factor = radius / math.sqrt(squares)
            for k in range(len(v)):
                v[k] = geometry[0, k] + factor * (v[k] - geometry[0, k])

    @staticmethod
    @lean
    def fill_uniform(v: Array, geometry: Array, rng: Generator) -> None:
        for k in range(len(v)):
            v[k] = rng.standard_normal()
        _normalise(v)
        length = geometry[1, 0] * rng.random() ** (1 / len(v))
        for k in range(len(v)):
            v[k] = geometry[0, k] + length * v[k]


class Simplex(ActionSet):
    """An action set of shares, such as a mixed strategy or a budget: x ≥ 0 and Σx = total.

    Args:
        size: The number of shares, at least 2.
        total: Their sum.

    >>> import opgd
    >>> opgd.Simplex(3).project([1, 1, -1])
    array([0.5, 0.5, 0. ])
    """

    def __init__(self, size: int, total: float = 1.0) -> None:
        require_count(size, "a Simplex's size", least=2)
        require_number(total, "a Simplex's total (a negative one leaves it empty)", above=0)
        self.total = float(total)
        self.geometry = np.array([np.zeros(size), np.full(size, self.total)])
        self.low, self.high = self.geometry
        self.inradius = total / math.sqrt(size * (size - 1))

    def __repr__(self) -> str:
        return f"Simplex({self.size}, total={self.total:g})"

    @property
    def freedom(self) -> int:
        return self.size - 1

    @staticmethod
    @lean
    def pull_in(v: Array, geometry: Array, margin: float) -> None:
        # Michelot's method: raise the threshold until no further coordinate falls below it.
        floor = margin * math.sqrt(1 - 1 / len(v))
        threshold = largest = -math.inf
        for k in range(len(v)):
            largest = max(largest, v[k])
        for k in range(len(v)):
            v[k] -= largest  # or a far point's size would round the total away
        for _ in range(len(v)):
            mass, above = floor * len(v) - geometry[1, 0], 0
            for k in range(len(v)):
                if v[k] > threshold:
                    mass += v[k]
                    above += 1
            if above == 0 or mass / above <= threshold:
                break
            threshold = mass / above
        for k in range(len(v)):
            v[k] = floor + max(v[k] - threshold, 0.0)

    @staticmethod
    @lean
    def fill_uniform(v: Array, geometry: Array, rng: Generator) -> None:
        mass = 0.0
        for k in range(len(v)):
            v[k] = rng.standard_exponential()
            mass += v[k]
        for k in range(len(v)):
            v[k] *= geometry[1, 0] / mass

    @staticmethod
    @lean
    def make_direction(v: Array, geometry: Array, unused: float) -> None:
        mean = 0.0
        for k in range(len(v)):
            mean += v[k] / len(v)
        for k in range(len(v)):
            v[k] -= mean
        _normalise(v)


def jointly(sets: Sequence[ActionSet], method: str) -> Function:
    """`apply(x, argument)`, which calls the named static method on each agent's part of x."""
    edges = np.cumsum([0, *(each.size for each in sets)])
    geometries = np.zeros((len(sets), 2, max(each.size for each in sets)))
    for i, each in enumerate(sets):
        geometries[i, :, : each.size] = each.geometry

    def group(operation: Function, agents: Any, rest: Function | None) -> Function:
        @lean
        def apply(x: Array, argument: Any) -> None:
            if rest is not None:
                rest(x, argument)
            for i in agents:
                operation(x[edges[i] : edges[i + 1]], geometries[i], argument)

        return apply

    operations = [getattr(each, method) for each in sets]
    chain = None
    for operation in dict.fromkeys(operations):
        agents = tuple(i for i, other in enumerate(operations) if other is operation)
        chain = group(operation, agents, chain)
    assert chain is not None
    return chain
