"""Named numbers and arrays, laid out as one NumPy record that compiled code can read.

The record's type carries every array's shape, so the compiler unrolls small loops, and its
values stay out of the machine code, so a new step size compiles nothing.

Fields are declared as a mapping from names to first values. A value that is itself a mapping is a
namespace, such as `state.model`. A field is saved with a live learner unless it is `Scratch`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64
Fields = Mapping[str, Any]
Packed = NDArray[np.void]  # an array of one record


@dataclass(frozen=True)
class Scratch:
    """Marks a field of a compiled learner's state that is not saved, such as room to work in.

    Args:
        value: The field's first value, which a resumed learner finds in it again.

    >>> import numpy as np
    >>> import opgd
    >>> fields = {"average": np.zeros(2), "work": opgd.Scratch(np.zeros(100))}
    >>> opgd.Method(fields, update=lambda state, memory, t: None).fields["work"].value.shape
    (100,)
    """

    value: Any


def pack(fields: Fields) -> Packed:
    """The record that holds the fields' first values."""
    values = {}
    for name, declared in fields.items():
        value = declared.value if isinstance(declared, Scratch) else declared
        values[name] = pack(value)[0] if isinstance(value, Mapping) else np.asarray(value)
    offsets, end = [], 0
    for value in values.values():
        end += -end % (CACHE_LINE if value.nbytes >= CACHE_LINE else 8)
        offsets.append(end)
        end += value.nbytes
    layout: Any = {
        "names": list(values),
        "formats": [(value.dtype, value.shape) for value in values.values()],
        "offsets": offsets,
        "itemsize": end + -end % 8,
    }
    packed = np.zeros(1, np.dtype(layout, align=True))
    for name, value in values.items():
        packed[name][0] = value
    return packed


def aligned_copy(packed: Packed) -> Packed:
    """A copy that starts on a cache line, so that no vector load straddles two."""
    space = np.zeros(packed.nbytes + CACHE_LINE, np.uint8)
    raw = space[-space.ctypes.data % CACHE_LINE :][: packed.nbytes]
    raw[:] = packed.view(np.uint8)
    return raw.view(packed.dtype)


def views(packed: Packed) -> SimpleNamespace:
    """Fast attribute access from Python: arrays are live views, numbers are copies."""
    return SimpleNamespace(
        **{
            name: views(packed[name]) if packed.dtype[name].names else packed[name][0]
            for name in packed.dtype.names or ()
        }
    )


def saved(fields: Fields, packed: Packed, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """The dotted name of each field that is not `Scratch`, with a writable view on it."""
    for name, declared in fields.items():
        if isinstance(declared, Mapping):
            yield from saved(declared, packed[name], f"{prefix}{name}.")
        elif not isinstance(declared, Scratch):
            yield prefix + name, packed[name]
