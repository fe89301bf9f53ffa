"""The paper's kernel."""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from opgd.arrays import Array, require_count, require_number
from opgd.compiler.primitives import lean, vectorised
from opgd.estimators.kernels import OnCoordinates, Rows, horner


@functools.cache
def _bernoulli(degree: int) -> tuple[float, ...]:
    """That polynomial's coefficients, highest first."""
    numbers = [Fraction(1)]
    for n in range(1, degree + 1):
        lower = sum(math.comb(n + 1, k) * b for k, b in enumerate(numbers))
        numbers.append(-Fraction(lower) / (n + 1))
    return tuple(float(math.comb(degree, k) * b) for k, b in enumerate(numbers))


@dataclass(frozen=True)
class PeriodicSpline(OnCoordinates):
    """Πₖ scale · (−1)^(m−1) B₂ₘ({xₖ − yₖ}), of period 1 and mean zero; Example 4.17.

    Args:
        order: The smoothness m. The paper uses 2.
        scale: The factor in each coordinate: 40 in section 5.1, and 1/(2m)! for Rₘ itself.
        coordinates: Those that the kernel reads; all by default.

    >>> import opgd
    >>> opgd.PeriodicSpline(2, scale=30)([[0.25]], [[1.25]]).round(12)
    array([[1.]])
    """

    order: int = 2
    scale: float = 1.0

    def __post_init__(self) -> None:
        require_count(self.order, "a PeriodicSpline's order", most=30)
        require_number(self.scale, "a PeriodicSpline's scale", above=0)

    @property
    def polynomials(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """One coordinate's factor and its derivative in {x − y}, as `horner` takes them."""
        values = (-1) ** (self.order - 1) * self.scale * np.array(_bernoulli(2 * self.order))
        return tuple(values.tolist()), (0.0, *np.polyder(values).tolist())

    def eigenvalues(self, frequencies: int) -> Array:
        """Those of one coordinate's factor for √2 cos 2πkx and √2 sin 2πkx, k = 1, 2, ..."""
        angular = 2 * np.pi * np.arange(1, frequencies + 1)
        return self.scale * float(math.factorial(2 * self.order)) * angular ** (-2.0 * self.order)

    def pairs(self, x: Array, y: Array) -> Array:
        gaps = (x - y)[..., self.axes(x.shape[-1])]
        return np.prod(horner(self.polynomials[0], gaps % 1), axis=-1)

    def rows(self, size: int, row: int) -> Rows:
        axes = self.axes(size)
        values, slopes = self.polynomials

        @vectorised
        def multiply(target: Array, polynomial: Any, point: float, centres: Array) -> None:
            for j in range(len(centres)):
                gap = point - centres[j]
                target[j] *= horner(polynomial, gap - np.floor(gap))

        @lean
        def evaluate(x: Array, centres: Array, start: int, count: int, tape: Array) -> None:
            for j in range(count):
                tape[row, j] = 1.0
            for k in axes:
                multiply(tape[row], values, x[k], centres[k, start : start + count])

        @vectorised
        def pull_back(x: Array, c: Array, at: int, n: int, tape: Array, k: int, out: Array) -> None:
            for moved in axes:
                if k <= moved < k + len(out):
                    for j in range(n):
                        tape[row + 2, j] = tape[row + 1, j]
                    for axis in axes:
                        factor = slopes if axis == moved else values
                        multiply(tape[row + 2], factor, x[axis], c[axis, at : at + n])
                    total = 0.0
                    for j in range(n):
                        total += tape[row + 2, j]
                    out[moved - k] += total

        return Rows(evaluate, pull_back, row + 3)
