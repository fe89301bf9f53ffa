"""Array types, checks that turn what users pass into numbers, and distances."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgd.errors import InputError

Array = NDArray[np.float64]
Function = Callable[..., Any]
Record = Any  # a NumPy record in compiled code, a namespace of views on it in Python


def finite_array(value: Any, name: str) -> Array:
    """Return a float copy of `value`, or say why it is not made of finite real numbers."""
    try:
        array = np.asarray(value).astype(float, casting="same_kind", order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of real numbers, not {value!r}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, not {value!r}")
    return array


def require_number(
    value: Any, name: str, *, above: float = -math.inf, or_equal: bool = False
) -> None:
    """Refuse anything but a finite real number beyond `above`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    if float(value) < above or (value == above and not or_equal):
        relation = "at least" if or_equal else "above"
        raise InputError(f"{name} must be {relation} {above:g}, not {value!r}")


def require_count(value: Any, name: str, least: int = 1, most: float = math.inf) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if int(value) > most:
        raise InputError(f"{name} must be at most {most:,}, not {value:,}")


def nearest(rows: Any, points: Array) -> tuple[Any, Array]:
    """For each of the `points`, the index of the nearest row, and its squared distance."""
    distances = np.array([np.square(points - row).sum(axis=1) for row in rows])
    return distances.argmin(axis=0), distances.min(axis=0)
