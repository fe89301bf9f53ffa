"""What a live system reports: its shape, the gaps in it, and values too wild to believe."""

from typing import Any

import numpy as np

from opgd.arrays import Array, finite_array
from opgd.errors import InputError

FIRST_ROWS = 30  # from which the data's usual range is learnt
WILD = 100  # times that range
PLAIN = {list, tuple, int, float, np.ndarray, np.float64, np.int64}


def as_table(told: Any, name: str, rows: int, sizes: list[int]) -> Array:
    """By row, agent and value, padded with zeros. An entry that was None is NaN."""
    shape = rows, len(sizes), max(sizes)
    if isinstance(told, np.ma.MaskedArray):
        raise InputError(f"{name} is a masked array. Write None for a missing observation")
    try:  # the usual case, quickly
        array = np.asarray(told) if isinstance(told, np.ndarray) or not _has_masks(told) else None
    except (ValueError, TypeError):
        array = None
    if array is not None and array.dtype.kind != "O" and min(sizes) == shape[2]:
        array = finite_array(array, name)
        if array.shape == shape or (shape[2] == 1 and array.shape == shape[:2]):
            return array.reshape(shape)
        raise InputError(
            f"{name} must have the shape {shape[: 2 + (shape[2] > 1)]}, with a row for each action "
            f"asked and an entry in it for each agent, not {array.shape}"
        )
    return _entry_by_entry(told, name, np.zeros(shape), sizes)


def _has_masks(told: Any) -> bool:
    """NumPy would drop them without a word."""
    kinds = set(map(type, told))
    for row in told:
        if isinstance(row, (list, tuple)):
            kinds.update(map(type, row))
    return not kinds <= PLAIN and any(issubclass(kind, np.ma.MaskedArray) for kind in kinds)


def _entry_by_entry(told: Any, name: str, table: Array, sizes: list[int]) -> Array:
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
        elif (z := finite_array(rows[q][i], name).ravel()).size == sizes[i]:
            table[q, i, : sizes[i]] = z
        else:
            raise InputError(expected)
    return table


class Range:
    """The values seen so far of each agent's data or loss, to tell a wild one.

    A value is wild if it lies `WILD` times that range beyond it. The more a range exceeds the
    typical deviation, the heavier the tails, and the further out the limit lies.
    """

    def __init__(
        self, first: Any = (), low: Any = None, high: Any = None, typical: Any = None
    ) -> None:
        self.first = [np.array(row, float) for row in first]  #: the rows before the range is set
        self.low: Any = None if low is None else np.array(low, float)
        self.high: Any = None if high is None else np.array(high, float)
        self.typical: Any = None if typical is None else np.array(typical, float)

    def holds(self, table: Array) -> bool:
        """Whether the table has no gap and nothing new, as nearly all have."""
        if self.low is None:
            return False
        return np.count_nonzero((table >= self.low) & (table <= self.high)) == table.size

    def wild(self, table: Array) -> Any:
        """The places of its wild values, as rows of indexes."""
        if self.low is None:
            return ()
        return np.argwhere(_is_wild(table, self.low, self.high, self.typical))

    def note(self, table: Array) -> bool:
        """Take in a table. True if it completes the first rows, and one of those proves wild."""
        if self.low is not None:
            self.low = np.fmin(self.low, np.fmin.reduce(table))
            self.high = np.fmax(self.high, np.fmax.reduce(table))
            return False
        self.first += list(table)
        if len(self.first) < FIRST_ROWS:
            return False
        rows, self.first = np.ma.masked_invalid(self.first), []
        deviations = np.abs(rows - np.ma.median(rows, axis=0))
        self.typical = np.ma.median(np.ma.masked_equal(deviations, 0), axis=0).filled(np.nan)
        # A sentinel may fill a whole step, so each is judged by the rows that are well below it.
        usual = np.ma.masked_where((deviations > deviations.max(axis=0) / 2).filled(True), rows)
        low, high = usual.min(axis=0).filled(np.nan), usual.max(axis=0).filled(np.nan)
        is_wild = _is_wild(rows.filled(np.nan), low, high, self.typical)
        kept = np.ma.masked_where(is_wild, rows)
        self.low, self.high = kept.min(axis=0).filled(np.inf), kept.max(axis=0).filled(-np.inf)
        return bool(is_wild.any())


def _is_wild(table: Array, low: Any, high: Any, typical: Any) -> Any:
    with np.errstate(all="ignore"):
        width = high - low
        reach = width * np.fmax(WILD, np.square(width / typical / 4))
        return (width > 0) & ((table < low - reach) | (table > high + reach))
