"""Find repeated ids exactly, without a hash table of them all, which would dominate memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MIX = np.uint64(0x9E3779B97F4A7C15)  # any large odd number


def find_repeats(ids: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows whose id an earlier row has, and for each the first row with that id.

    A null id repeats nothing.
    """
    suspects = _share_a_fingerprint(ids) & ids.is_valid().to_numpy()
    rows = np.flatnonzero(suspects)
    encoded = ids.filter(suspects).dictionary_encode()
    codes = pa.chunked_array([chunk.indices for chunk in encoded.chunks], pa.int32()).to_numpy()
    originals = rows[np.unique(codes, return_index=True)[1]][codes]
    repeated = rows != originals
    return rows[repeated], originals[repeated]


def _share_a_fingerprint(ids: pa.ChunkedArray) -> np.ndarray:
    """Mark every id that may have an equal. A false alarm only costs an exact comparison."""
    prints = np.concatenate([np.empty(0, np.uint64), *map(_fingerprints, filter(len, ids.chunks))])
    ordered = np.sort(prints)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    return pc.is_in(prints, pa.array(shared)).to_numpy(zero_copy_only=False)


def _fingerprints(ids: pa.StringArray) -> np.ndarray:
    """Mix each id's first and last eight bytes into one number."""
    padded = pc.ascii_lpad(ids.fill_null(""), 8)
    _, offset_buffer, text = padded.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(ids) + 1)
    word_at = np.ndarray(offsets[-1] - 7, np.uint64, text, strides=(1,))
    return word_at[offsets[:-1]] * _MIX + word_at[offsets[1:] - 8]
