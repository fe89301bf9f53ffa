"""Everyday NumPy that Numba lacks. `passes` puts these in place of the originals."""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload

from opgd.arrays import Function
from opgd.compiler.guards import require
from opgd.compiler.normals import draw_normal
from opgd.compiler.parts import INLINE

MISMATCH = "the sizes in a matrix product do not match"
FUNCTIONS: dict[Any, Function] = {}  #: by the function or operator that they replace
METHODS: dict[str, Function] = {}  #: by name; they take the method's owner first


def replaces(*originals: Any) -> Callable[[Function], Function]:
    """Declare a function that returns, for its arguments' types, the code to compile.

    Its name then stands for that code, which other compiled code may call.
    """

    def declare(choose: Function) -> Function:
        def substitute(*arguments: Any, **keywords: Any) -> Any:
            raise NotImplementedError("it exists only in compiled code")

        overload(substitute, jit_options=INLINE, strict=False)(choose)
        for original in originals:
            (METHODS if isinstance(original, str) else FUNCTIONS)[original] = substitute
        return substitute

    return declare


def _is_real(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Float)


def _is_absent(kind: Any) -> bool:
    return kind is None or isinstance(kind, types.Omitted | types.NoneType)


@replaces(np.dot, operator.matmul)
def _product(left: Any, right: Any) -> Any:
    """Numba multiplies only arrays of one floating-point type."""
    kinds = [getattr(each, "dtype", None) for each in (left, right)]
    are_arrays = isinstance(left, types.Array) and isinstance(right, types.Array)
    is_mixed = not (are_arrays and kinds[0] == kinds[1])
    if all(map(_is_real, kinds)) and types.float64 in kinds and is_mixed:
        return lambda left, right: np.asarray(left, np.float64) @ np.asarray(right, np.float64)
    if kinds == [types.float64] * 2 and left.layout == right.layout == "C" and right.ndim == 1:
        return {1: lambda left, right: _inner(left, right), 2: _by_rows}.get(left.ndim)
    return lambda left, right: left @ right


@numba.njit(**INLINE | {"fastmath": {"reassoc", "contract"}, "_nrt": False})
def _inner(left: Any, right: Any) -> float:
    """For the short vectors of a game, calling BLAS would take longer than the sum."""
    if len(left) != len(right):
        raise ValueError(MISMATCH)
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


def _by_rows(left: Any, right: Any) -> Any:
    if left.shape[1] != len(right):
        raise ValueError(MISMATCH)
    product = np.empty(len(left))
    for row in range(len(left)):
        product[row] = _inner(left[row], right)
    return product


@replaces(np.array)
def _array(object: Any, dtype: Any = None) -> Any:
    """A game's list of numbers reaches compiled code as an array."""
    if isinstance(object, types.Array):
        return lambda object, dtype=None: np.asarray(object, dtype).copy()
    return lambda object, dtype=None: np.array(object, dtype)


@replaces(np.clip)
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    if all(map(_is_real, (a, a_min, a_max))):
        return lambda a, a_min, a_max: np.minimum(np.maximum(a, a_min), a_max)
    return lambda a, a_min, a_max: np.clip(a, a_min, a_max)


@replaces("standard_normal")
def _standard_normal(rng: Any, size: Any = None) -> Any:
    def many(rng: Any, size: Any = None) -> Any:
        draws = np.empty(size)
        flat = draws.reshape(-1)
        for k in range(len(flat)):
            flat[k] = draw_normal(rng.bit_generator)
        return draws

    return (lambda rng, size=None: draw_normal(rng.bit_generator)) if _is_absent(size) else many


@replaces("normal")
def _normal(rng: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    """Numba takes only numbers as `loc` and `scale`."""

    def numbers(rng: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        require(not np.signbit(1.0 * scale))
        return loc + scale * _standard_normal(rng, size)

    def vectors(rng: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        require(not np.any(np.signbit(np.asarray(scale) * 1.0)))
        return loc + scale * _standard_normal(rng, (loc + scale).shape)

    broadcasts = isinstance(loc, types.Array) or isinstance(scale, types.Array)
    if broadcasts:
        return vectors if _is_absent(size) else None
    return numbers


@replaces("integers")
def _integers(rng: Any, low: Any, high: Any = None, size: Any = None) -> Any:
    """Numba needs both ends, and lets an empty range pass."""

    def below(rng: Any, low: Any, high: Any = None, size: Any = None) -> Any:
        require(low > 0)
        return rng.integers(0, low, size)

    def between(rng: Any, low: Any, high: Any = None, size: Any = None) -> Any:
        require(low < high)
        return rng.integers(low, high, size)

    return below if _is_absent(high) else between
