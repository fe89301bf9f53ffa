"""Clean the ids of rides, and find the repeated ones."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opgd.replication.rideshare.names import MISSING

_LONGEST_NUMBER = 22
_MIX = np.uint64(0x9E3779B97F4A7C15)  # any large odd number


def with_clean_ids(cells: pa.Table) -> pa.Table:
    """The table with each row's id, or null. As with names, padding goes and 8.0 is 8."""
    if "id" not in cells.column_names:
        return cells.append_column("id", pa.nulls(len(cells), pa.string()))
    ids = pa.chunked_array(map(_cleaned, cells["id"].chunks), pa.string())
    return cells.drop_columns("id").append_column("id", ids)


def _cleaned(ids: Any) -> Any:
    ids = pc.utf8_trim_whitespace(ids)
    if (pc.min(pc.binary_length(ids)).as_py() or 0) > _LONGEST_NUMBER:  # spares UUIDs the search
        return ids
    ids = pc.replace_substring_regex(ids, r"^(-?\d+)[.,]0$", r"\1")
    return pc.if_else(pc.is_in(pc.ascii_lower(ids), pa.array(MISSING)), None, ids)


def find_repeats(ids: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose id an earlier row has, and for each the first row with that id."""
    # A hash table of all ids would dominate memory, so only those with equal prints enter one.
    prints = np.concatenate([np.empty(0, np.uint64), *map(_fingerprints, filter(len, ids.chunks))])
    ordered = np.sort(prints)
    shared = pa.array(ordered[1:][ordered[1:] == ordered[:-1]])
    suspects = pc.and_(ids.is_valid(), pc.is_in(prints, shared))
    rows = np.flatnonzero(suspects)
    codes = ids.filter(suspects).dictionary_encode().combine_chunks().indices.to_numpy()
    originals = rows[np.unique(codes, return_index=True)[1]][codes]
    return rows[rows != originals], originals[rows != originals]


def _fingerprints(ids: Any) -> np.ndarray:
    """Mix each id's first and last eight bytes into one number."""
    _, offset_buffer, text = pc.ascii_lpad(ids.fill_null(""), 8).buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(ids) + 1)
    word_at = np.ndarray(offsets[-1] - 7, np.uint64, text, strides=(1,))
    return word_at[offsets[:-1]] * _MIX + word_at[offsets[1:] - 8]
