"""What a live system reports: its shape, the gaps in it, and values too wild to believe."""

from typing import Any

import numpy as np
from numpy.ma import MaskedArray

from opgd.arrays import Array, finite_array
from opgd.compiler.bounds import all_finite, all_within, take_within
from opgd.errors import InputError

FIRST_VALUES = 30  # from which the usual range of each of an agent's values is learnt
MOST_REPEATS = 15  # of one number among them, since a run of zeros says nothing about the range
WILD = 10, 100, 1000  # times that range: once many values are seen, at first, and at most
FLOAT, SEQUENCES = np.dtype(float), (list, tuple)
PLAIN = {list, tuple, int, float, np.ndarray, np.float64, np.int64}


def as_table(told: Any, name: str, rows: int, sizes: list[int], shapes: Any = None) -> Array:
    """By row, agent and value, padded with zeros. An entry that was None is NaN.

    An entry may be a matrix, which is read row by row. It must have its agent's shape in `shapes`,
    if those are given.
    """
    shape = rows, len(sizes), max(sizes)
    array = _as_array(told)
    if array is not None and array.dtype.kind != "O" and min(sizes) == shape[2]:
        if array.dtype is not FLOAT or not all_finite(array):
            array = finite_array(array, name)
        if array.ndim == 4:
            return _entry_by_entry(array, name, np.zeros(shape), sizes, shapes)
        if array.shape == shape or (shape[2] == 1 and array.shape == shape[:2]):
            return array.reshape(shape)
        raise InputError(
            f"{name} must have the shape {shape[: 2 + (shape[2] > 1)]}, with a row for each action "
            f"asked and an entry in it for each agent, not {array.shape}"
        )
    return _entry_by_entry(told, name, np.zeros(shape), sizes, shapes)


def _as_array(told: Any) -> Any:
    """None if NumPy cannot read it, or would misread it."""
    try:
        return None if _has_masks(told) else np.array(told)
    except (ValueError, TypeError):
        return None


def _has_masks(told: Any) -> bool:
    """NumPy would drop them without a word."""
    if isinstance(told, np.ndarray):
        return isinstance(told, MaskedArray)
    for row in told:
        if isinstance(row, MaskedArray):
            return True
        for entry in row if isinstance(row, SEQUENCES) else ():
            if type(entry) not in PLAIN and isinstance(entry, MaskedArray):
                return True
    return False


def _entry_by_entry(told: Any, name: str, table: Array, sizes: list[int], shapes: Any) -> Array:
    expected = f"{name} needs {len(table)} rows, each with entries of the lengths {sizes}, or None"
    try:
        if _has_masks(told):
            raise InputError(f"{name} holds a masked array. Write None for a missing observation")
        rows = [[None] * len(sizes) if row is None else list(row) for row in told]
    except TypeError:
        raise InputError(expected) from None
    if [len(row) for row in rows] != [len(sizes)] * len(table):
        raise InputError(expected)
    for q, i in np.ndindex(table.shape[:2]):
        if rows[q][i] is None:
            table[q, i] = np.nan
        elif (z := finite_array(rows[q][i], name)).size != sizes[i]:
            raise InputError(expected)
        elif shapes and z.ndim == len(shapes[i]) == 2 and z.shape != shapes[i]:
            raise InputError(f"agent {i}'s {name} must have the shape {shapes[i]}, not {z.shape}")
        else:
            table[q, i, : sizes[i]] = z.ravel()
    return table


class Range:
    """The values seen so far of each agent's data or loss, to tell a wild one.

    A value is wild if it lies many times that range beyond it. The limit comes nearer as more
    values are seen. It lies further out the more the range exceeds the typical deviation, since
    the tails are then heavy.
    """

    def __init__(
        self, first: Any = (), low: Any = None, high: Any = None, typical: Any = None
    ) -> None:
        self.first = list(first)  #: by agent and value, those seen while its range is not yet set
        self.low: Any = None if low is None else np.array(low, float)
        self.high: Any = None if high is None else np.array(high, float)
        self.typical: Any = None if typical is None else np.array(typical, float)  #: NaN until set

    def holds(self, table: Array) -> bool:
        """Whether the table has no gap and nothing new, as nearly all have."""
        return self.low is not None and all_within(table, self.low.ravel(), self.high.ravel())

    def wild(self, table: Array, steps: int) -> Any:
        """The places of its wild values after that many steps, as rows of indexes."""
        if self.low is None:
            return ()
        return np.argwhere(_is_wild(table, self.low, self.high, self.typical, steps))

    def refuse_wild(self, table: Array, steps: int, name: str, rows: Any = None) -> None:
        """`rows[q, i]` is the row that the user told for that entry, if it is not q."""
        for q, i, r in self.wild(table, steps):
            raise InputError(
                f"{name}[{q if rows is None else rows[q, i]}][{i}] has {table[q, i, r]:g}, where "
                f"other values lay between {self.low[i, r]:g} and {self.high[i, r]:g}. If it is an "
                "error, tell None in its place. If it is real, pass checked=True"
            )

    def note(self, table: Array) -> bool:
        """Take in a table. True if it completes some first values, and one of those proves wild."""
        if self.low is not None:
            is_unset = np.isnan(self.typical)
            self.low = np.where(is_unset, self.low, np.fmin(self.low, np.fmin.reduce(table)))
            self.high = np.where(is_unset, self.high, np.fmax(self.high, np.fmax.reduce(table)))
        return self.note_first(table)

    def note_first(self, table: Array) -> bool:
        """Likewise, but only for the values whose range is not yet set."""
        if self.low is None:
            self.low, self.high, self.typical = np.full((3, *table.shape[1:]), np.nan)
            self.first = [[] for _ in range(self.low.size)]
        is_unset, has_wild = np.isnan(self.typical), False
        for k in np.flatnonzero(is_unset).tolist():
            first, told = self.first[k], table.reshape(len(table), -1)[:, k]
            for value in told[~np.isnan(told)].tolist():
                if first.count(value) < MOST_REPEATS:
                    first.append(value)
                else:  # so that `holds` passes over it
                    self.low.flat[k] = self.high.flat[k] = value
            if len(first) >= FIRST_VALUES:
                usual, self.typical.flat[k] = _without_wild(np.array(first))
                self.low.flat[k], self.high.flat[k] = usual.min(), usual.max()
                has_wild |= len(usual) < len(first)
                first.clear()
        return has_wild


class Shortcut:
    """For what is told nearly always: floats in the usual shape, all within the range seen.

    Attributes:
        table: The entries that are `used`, by row, agent and value, after a `take` that succeeds.
    """

    def __init__(self, rows: int, sizes: list[int], used: Any) -> None:
        size = max(sizes)
        self.shape = (rows, len(sizes), size)[: 2 + (size > 1)] if min(sizes) == size else None
        self.table = np.empty((*used.shape, size))
        self._places = (used[..., None] * size + np.arange(size)).ravel()
        self._flat = self.table.ravel()

    def take(self, told: Any, seen: Range) -> bool:
        array = _as_array(told)
        if array is None or array.shape != self.shape or array.dtype is not FLOAT:
            return False
        return seen.low is not None and take_within(
            array, self._places, self._flat, seen.low.ravel(), seen.high.ravel()
        )


def _without_wild(values: Array) -> tuple[Array, float]:
    """The others, and their typical deviation. The farthest are judged by the nearer ones."""
    deviations = np.abs(values - np.median(values))
    typical = float(np.median(deviations[deviations > 0]))
    values = values[np.argsort(deviations, kind="stable")]
    for k in range(len(values) * 3 // 4, len(values)):
        if _is_wild(values[k], values[:k].min(), values[:k].max(), typical, 0):
            return values[:k], typical
    return values, typical


def _is_wild(table: Any, low: Any, high: Any, typical: Any, steps: int) -> Any:
    late, early, most = WILD
    least = max(late, early * FIRST_VALUES / max(steps, FIRST_VALUES))
    with np.errstate(all="ignore"):
        width = high - low
        reach = width * np.clip(np.square(width / typical / 4), least, most)
        return (width > 0) & ((table < low - reach) | (table > high + reach))
