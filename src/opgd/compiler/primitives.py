"""The few operations that compiled code does differently; `overloads` holds those versions."""

from typing import Any, TypeVar

import numpy as np

from opgd.arrays import Array, Function
from opgd.errors import InputError

F = TypeVar("F", bound=Function)
NUMBERS = float, int
WRONG_SIZE = "a function of the game returned another number of values than when it was built"


# Compiled code checks its indexes and may make arrays, unless one of these marks says otherwise.


def unchecked(function: F) -> F:
    """Compile it as written, without checks: its author answers for every index."""
    vars(function)["unchecked"] = True
    return function


def calls_game(function: F) -> F:
    """`unchecked`, and whatever it calls is a game's code, which must agree with its Python."""
    vars(function)["calls_game"] = True
    return unchecked(function)


def lean(function: F) -> F:
    """`unchecked`, and without reference counting, so it can neither make nor return an array."""
    vars(function)["lean"] = True
    return unchecked(function)


def vectorised(function: F) -> F:
    """`lean`, and the compiler may reorder its sums, which it must do to use SIMD."""
    vars(function)["vectorised"] = True
    return lean(function)


def store(out: Array, value: Any) -> None:
    """Copy a number, tuple, list or array into the vector or matrix `out`, without broadcasting."""
    if isinstance(value, NUMBERS) and out.shape == (1,):
        out[0] = value
    elif np.size(value) != out.size or (out.ndim == 2 and np.shape(value) != out.shape):
        raise InputError(WRONG_SIZE)
    else:
        out[:] = value


def store_entry(out: Array, values: Any, k: int) -> None:
    """`store(out, values[k])`, which also compiles for a tuple of mixed types."""
    store(out, values[k])


def decay(distance: Any) -> Any:
    """exp(-distance) for distance >= 0."""
    return np.exp(-distance)


def standard_normal(rng: Any) -> float:
    """The same draw as `rng.standard_normal()`, which compiled code makes faster."""
    return rng.standard_normal()


def borrow(value: Any) -> Any:
    """The same array or generator, without reference counting in compiled code.

    There it also turns what `lend` gives back into the generator.
    """
    return value


def lend(rng: Any) -> int:
    """A generator as compiled code takes it fastest: the address of NumPy's `bitgen_t`.

    The caller must keep the generator alive.
    """
    return rng.bit_generator.ctypes.bit_generator.value


PRIMITIVES = (store, store_entry, decay, standard_normal, borrow)
