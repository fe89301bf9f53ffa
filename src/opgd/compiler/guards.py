"""Conditions under which machine code and Python agree. When one fails, the run is Python's.

A guard never has to say what Python would do, such as raise, go complex or grow an integer. It
only stops the compiled run, and the step is then taken in Python.
"""

import math
from typing import Any

import numba

from opgd.compiler.parts import INLINE

#: Up to here every integer is also a float, so it does not matter which Python holds.
LARGEST_INTEGER = 2**53


class UnlikePythonError(Exception):
    """Compiled code has reached a case that only Python can decide."""


def guard(function: Any) -> Any:
    return numba.njit(function, **INLINE)


@guard
def require(condition: bool) -> None:
    if not condition:
        raise UnlikePythonError


@guard
def within(value: Any, limit: int) -> None:
    require(-limit < value < limit)


@guard
def product_within(first: Any, second: Any, limit: int) -> None:
    require(abs(1.0 * first * second) < limit)


@guard
def power_within(base: Any, exponent: Any, limit: int) -> None:
    require(exponent >= 0 and abs(1.0 * base) ** exponent < limit)


@guard
def shift_within(value: Any, places: Any, limit: int) -> None:
    require(0 <= places < 53 and abs(1.0 * value) * 2.0**places < limit)


@guard
def nonzero(value: Any) -> None:
    require(value != 0)


@guard
def finite(value: Any) -> None:
    require(math.isfinite(value))


@guard
def ordered(value: Any) -> None:
    """What `min` and `max` make of NaN depends on where it stands."""
    require(value == value)


@guard
def all_ordered(values: Any) -> None:
    for value in values:
        require(value == value)


@guard
def no_tie(value: Any, digits: Any) -> None:
    """Python rounds a float's exact decimal value, and NumPy a scaled one."""
    scaled = abs(value) * 10.0**digits
    require(scaled < 1e9 and abs(scaled % 1 - 0.5) > 1e-6)


@guard
def same_shape(array: Any, mask: Any) -> None:
    for axis in range(mask.ndim):
        require(array.shape[axis] == mask.shape[axis])


@guard
def in_bounds(array: Any, indexes: Any) -> None:
    for index in indexes.flat:
        require(-len(array) <= index < len(array))


@guard
def fits(target: Any, source: Any) -> None:
    """NumPy refuses an update in place whose source does not broadcast to its target."""
    require(source.ndim <= target.ndim)
    for axis in range(1, source.ndim + 1):
        require(source.shape[-axis] in (1, target.shape[-axis]))


@guard
def apart(target: Any, source: Any) -> None:
    """NumPy buffers an update in place from memory that overlaps its target."""
    gap = abs(numba.int64(target.ctypes.data) - numba.int64(source.ctypes.data))
    reach = max(len(target) * abs(target.strides[0]), len(source) * abs(source.strides[0]))
    require(gap >= reach or (gap == 0 and target.strides[0] == source.strides[0]))


@guard
def _unsigned(value: Any) -> bool:
    """NumPy refuses −0.0 as a scale."""
    return value >= 0 and math.copysign(1.0, value) > 0


#: The methods of `rng` that compile, each with the arguments for which NumPy draws and Numba
#: draws the same. `normal`, `standard_normal` and `integers` are in `everyday`.
DRAWS: dict[str, Any] = {
    "random": None,
    "standard_exponential": None,
    "standard_cauchy": None,
    "permutation": None,
    "shuffle": None,
    "uniform": lambda low=0.0, high=1.0: require(0 <= high - low < math.inf),
    "exponential": lambda scale=1.0: require(_unsigned(scale)),
    "standard_gamma": lambda shape: require(_unsigned(shape)),
    "gamma": lambda shape, scale=1.0: require(_unsigned(shape) and _unsigned(scale)),
    "beta": lambda a, b: require(a > 1e-3 and b > 1e-3),
    "chisquare": lambda df: require(df > 0),
    "f": lambda dfnum, dfden: require(dfnum > 0 and dfden > 0),
    "standard_t": lambda df: require(df > 0),
    "pareto": lambda a: require(a > 0),
    "weibull": lambda a: require(a > 0),
    "power": lambda a: require(a > 0),
    "laplace": lambda loc=0.0, scale=1.0: require(_unsigned(scale)),
    "logistic": lambda loc=0.0, scale=1.0: require(_unsigned(scale)),
    "lognormal": lambda mean=0.0, sigma=1.0: require(_unsigned(sigma)),
    "rayleigh": lambda scale=1.0: require(_unsigned(scale)),
    "wald": lambda mean, scale: require(mean > 0 and 1e-4 * mean < scale < 1e100),
    "triangular": lambda left, mode, right: require(left <= mode <= right and left < right),
    "poisson": lambda lam: require(0 <= lam < 1e15),
    "geometric": lambda p: require(1e-12 < p <= 1),
    "binomial": lambda n, p: require(0 <= n < 1e15 and 0 <= p <= 1),
    "negative_binomial": lambda n, p: require(0 < n < 1e6 and 1e-6 < p <= 1),
}
DRAWS = {name: check and guard(check) for name, check in DRAWS.items()}
