"""Kernels. Add and multiply them, with each other and with positive numbers.

Compiled, a kernel works on a block of centres at a time and leaves its values on a tape, a
scratch array with a row for each intermediate result. Gradients run back along that tape, so
sums and products of any kernels are vectorised without code of their own.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from opgd.arrays import Array, Function, finite_array, require_count, require_number
from opgd.compiler.primitives import decay, lean, vectorised
from opgd.errors import InputError


class Rows(NamedTuple):
    """A kernel's compiled form; `centres[k, j]` is coordinate k of centre j.

    `evaluate(x, centres, start, count, tape)` sets `tape[row, j]` to K(x, centre start + j).
    `pull_back(x, centres, start, count, tape, first, out)` then adds to `out[k]` the derivative
    of Σⱼ tape[row + 1, j] K(x, centre start + j) in coordinate first + k.
    """

    evaluate: Function
    pull_back: Function
    next_row: int


@vectorised
def horner(coefficients: tuple[float, ...], s: Any) -> Any:
    """A polynomial of at least two coefficients, highest first. A tuple lets the loop unroll."""
    total: Any = coefficients[0]
    for k in range(1, len(coefficients)):
        total = total * s + coefficients[k]
    return total


class Kernel(ABC):
    """The base class of all kernels: positive semidefinite functions K(x, y) of two points.

    A kernel says which responses `KernelOPGD` expects. Calling one on two lists of points gives
    their Gram matrix. Kernels add and multiply, with each other and with positive numbers.

    >>> import opgd
    >>> (1 + 2 * opgd.Gaussian())([[0.0]], [[0.0], [9.0]]).round(2)
    array([[3., 1.]])
    """

    def __call__(self, xs: Any, ys: Any) -> Array:
        """The Gram matrix of two lists of points."""
        first, second = np.atleast_2d(np.asarray(xs, float), np.asarray(ys, float))
        return self.pairs(first[:, None, :], second[None, :, :])

    @abstractmethod
    def pairs(self, x: Array, y: Array) -> Array:
        """K(x, y) along the last axis, broadcast over the others."""

    @abstractmethod
    def rows(self, size: int, row: int) -> Rows:
        """The compiled form for points of `size` coordinates, using the tape from `row` on."""

    def __add__(self, other: "Kernel | float") -> "Kernel":
        return Sum(self, other if isinstance(other, Kernel) else Constant(other))

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Product(self, other if isinstance(other, Kernel) else Constant(other))

    __radd__ = __add__
    __rmul__ = __mul__


@dataclass(frozen=True)
class Constant(Kernel):
    """K(x, y) = value."""

    value: float

    def __post_init__(self) -> None:
        require_number(self.value, "a number added to or multiplied with a kernel", above=0)

    def pairs(self, x: Array, y: Array) -> Array:
        return np.full(np.broadcast_shapes(x.shape, y.shape)[:-1], float(self.value))

    def rows(self, size: int, row: int) -> Rows:
        value = float(self.value)

        @lean
        def evaluate(x: Array, centres: Array, start: int, count: int, tape: Array) -> None:
            for j in range(count):
                tape[row, j] = value

        @lean
        def pull_back(x: Array, c: Array, at: int, n: int, tape: Array, k: int, out: Array) -> None:
            pass

        return Rows(evaluate, pull_back, row + 2)


@dataclass(frozen=True)
class _Pair(Kernel):
    left: Kernel
    right: Kernel

    def __post_init__(self) -> None:
        if not isinstance(self.left, Kernel) or not isinstance(self.right, Kernel):
            raise InputError(f"a {type(self).__name__} needs a kernel as left and as right")

    def pairs(self, x: Array, y: Array) -> Array:
        left, right = self.left.pairs(x, y), self.right.pairs(x, y)
        return left * right if isinstance(self, Product) else left + right

    def rows(self, size: int, row: int) -> Rows:
        is_product = isinstance(self, Product)
        a = row + 2
        evaluate_left, pull_back_left, b = self.left.rows(size, a)
        evaluate_right, pull_back_right, next_row = self.right.rows(size, b)

        @lean
        def evaluate(x: Array, centres: Array, start: int, count: int, tape: Array) -> None:
            evaluate_left(x, centres, start, count, tape)
            evaluate_right(x, centres, start, count, tape)
            for j in range(count):
                tape[row, j] = tape[a, j] * tape[b, j] if is_product else tape[a, j] + tape[b, j]

        @lean
        def pull_back(x: Array, c: Array, at: int, n: int, tape: Array, k: int, out: Array) -> None:
            for j in range(n):
                tape[a + 1, j] = tape[row + 1, j] * (tape[b, j] if is_product else 1.0)
                tape[b + 1, j] = tape[row + 1, j] * (tape[a, j] if is_product else 1.0)
            pull_back_left(x, c, at, n, tape, k, out)
            pull_back_right(x, c, at, n, tape, k, out)

        return Rows(evaluate, pull_back, next_row)


class Sum(_Pair):
    """left + right."""


class Product(_Pair):
    """left × right."""


@dataclass(frozen=True)
class OnCoordinates(Kernel):
    coordinates: Sequence[int] | None = field(default=None, kw_only=True)

    def axes(self, size: int) -> Any:
        """The coordinates that the kernel reads, of points with `size` of them."""
        chosen = (
            np.arange(size) if self.coordinates is None else np.array(self.coordinates, ndmin=1)
        )
        if not chosen.size or len(set(chosen.tolist()) & set(range(size))) != len(chosen):
            raise InputError(f"{self} must name distinct coordinates from 0 to {size - 1}")
        return chosen.astype(np.int64)


@dataclass(frozen=True)
class _Profiled(OnCoordinates):
    """A function g of s = Σₖ wₖ (xₖ − yₖ)², or of s = Σₖ wₖ xₖ yₖ where `radial` is false."""

    radial = True

    @abstractmethod
    def weights(self, count: int) -> Array: ...

    @abstractmethod
    def profile(self) -> Function:
        """s ↦ (g(s), g′(s))."""

    def pairs(self, x: Array, y: Array) -> Array:
        axes = self.axes(x.shape[-1])
        terms = (x - y) ** 2 if self.radial else x * y
        return self.profile()(terms[..., axes] @ self.weights(len(axes)))[0]

    def rows(self, size: int, row: int) -> Rows:
        axes, radial, profile = self.axes(size), self.radial, self.profile()
        weights = np.zeros(size)
        weights[axes] = self.weights(len(axes))
        # Reading several coordinates in one pass doubles the speed at which memory delivers them.
        together = min(len(axes), 8)
        padded = np.append(axes, axes[: -len(axes) % together]).astype(np.uintp)
        shares = np.append(weights[axes], np.zeros(len(padded) - len(axes)))

        @vectorised
        def evaluate(x: Array, centres: Array, start: int, count: int, tape: Array) -> None:
            for j in range(count):
                tape[row, j] = 0.0
            for group in range(len(padded) // together):
                for j in range(count):
                    total = tape[row, j]
                    for member in range(together):
                        k = np.uintp(group * together + member)
                        point, centre = x[padded[k]], centres[padded[k], np.uintp(start + j)]
                        total += shares[k] * ((point - centre) ** 2 if radial else point * centre)
                    tape[row, j] = total
            for j in range(count):
                tape[row, j], tape[row + 2, j] = profile(tape[row, j])

        @vectorised
        def pull_back(x: Array, c: Array, at: int, n: int, tape: Array, k: int, out: Array) -> None:
            for moved in range(k, k + len(out)):
                point, along, total = x[moved], c[moved, at : at + n], 0.0
                for j in range(n):
                    inner = 2 * (point - along[j]) if radial else along[j]
                    total += tape[row + 1, j] * tape[row + 2, j] * inner
                out[moved - k] += weights[moved] * total

        return Rows(evaluate, pull_back, row + 3)


@dataclass(frozen=True)
class _Radial(_Profiled):
    bandwidth: float | Sequence[float] = 1.0

    def __post_init__(self) -> None:
        if not (finite_array(self.bandwidth, "a bandwidth") > 0).all():
            raise InputError(f"a bandwidth must be above 0, not {self.bandwidth!r}")

    def weights(self, count: int) -> Array:
        if np.shape(self.bandwidth) not in ((), (count,)):
            raise InputError(f"{self} needs one bandwidth, or one for each of {count} coordinates")
        return np.ones(count) / np.square(self.bandwidth)


@dataclass(frozen=True)
class Gaussian(_Radial):
    """The kernel exp(−r²/2) with r = ‖(x − y) / bandwidth‖, for very smooth responses.

    Args:
        bandwidth: The distance over which the response changes; a number or a vector.
        coordinates: Those that the kernel reads; all by default.

    >>> import opgd
    >>> opgd.Gaussian(2.0)([[0, 0]], [[0, 2]]).round(4)
    array([[0.6065]])
    """

    def profile(self) -> Function:
        @lean
        def gaussian(s: Any) -> Any:
            value = decay(0.5 * s)
            return value, -0.5 * value

        return gaussian


@dataclass(frozen=True)
class Multiscale(_Radial):
    """A constant plus Gaussians of 1, ½ and ¼ times the `bandwidth`: the default kernel."""

    def profile(self) -> Function:
        @lean
        def multiscale(s: Any) -> Any:
            wide = decay(0.5 * s)
            middle = (wide * wide) * (wide * wide)
            narrow = (middle * middle) * (middle * middle)
            value = 0.1 + 0.3 * (wide + middle + narrow)
            return value, -0.3 * (0.5 * wide + 2 * middle + 8 * narrow)

        return multiscale


@dataclass(frozen=True)
class Matern(_Radial):
    """The Matérn kernel, for responses with only a few derivatives.

    With r = ‖(x − y) / bandwidth‖, it is (1 + √3 r) exp(−√3 r) at the smoothness 1.5, and tends to
    the Gaussian kernel as the smoothness grows.

    Args:
        bandwidth: The distance over which the response changes; a number or a vector.
        smoothness: 1.5, 2.5, 3.5 and so on. At 0.5 it would have no gradient.
        coordinates: Those that the kernel reads; all by default.

    >>> import opgd
    >>> opgd.Matern(1.0, smoothness=1.5)([[0.0]], [[1.0]]).round(4)
    array([[0.4834]])
    """

    smoothness: float = 2.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.smoothness not in np.arange(1.5, 20):
            raise InputError(
                f"Matern's smoothness must be 1.5, 2.5, ... 19.5, not {self.smoothness!r}"
            )

    def profile(self) -> Function:
        p, twice = int(self.smoothness), 2.0 * self.smoothness
        values = tuple(math.comb(p, k) * 2**k / math.perm(2 * p, k) for k in range(p, -1, -1))
        # With r = √(2νs), g = P(r) exp(−r) and g′(s) = ν (P′ − P)(r) exp(−r) / r.
        slopes = (0.0, *(self.smoothness * np.polysub(np.polyder(values), values)[:-1]).tolist())

        @lean
        def matern(s: Any) -> Any:
            r = np.sqrt(twice * s)
            fall = decay(r)
            return horner(values, r) * fall, horner(slopes, r) * fall

        return matern


@dataclass(frozen=True)
class Polynomial(_Profiled):
    """The kernel (offset + ⟨x, y⟩) ** degree, for a polynomial in actions of about unit size.

    Args:
        degree: The highest degree of the response's terms.
        offset: The weight of the lower terms.
        coordinates: Those that the kernel reads; all by default.

    >>> import opgd
    >>> opgd.Polynomial(degree=2)([[1.0, 1.0]], [[2.0, 0.0]])
    array([[9.]])
    """

    degree: int = 2
    offset: float = 1.0
    radial = False

    def __post_init__(self) -> None:
        require_count(self.degree, "a Polynomial's degree", most=30)
        require_number(self.offset, "a Polynomial's offset", above=0, or_equal=True)

    def weights(self, count: int) -> Array:
        return np.ones(count)

    def profile(self) -> Function:
        degree, offset = int(self.degree), float(self.offset)

        @lean
        def polynomial(s: Any) -> Any:
            power = 1.0
            for _ in range(degree - 1):
                power = power * (offset + s)
            return power * (offset + s), degree * power

        return polynomial
