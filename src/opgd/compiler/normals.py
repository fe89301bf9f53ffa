"""NumPy's normal draws, bit for bit, at twice the speed of Numba's.

Numba's ziggurat branches on each draw's sign, which no processor can predict. This one multiplies
by the sign, which makes linear OPGD a fifth faster and DFO nearly half. It reads Numba's private
tables, so Numba's version is capped and a test compares the draws with NumPy's.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable
from numba.np.random import _constants as ziggurat
from numba.np.random.generator_core import next_double, next_uint64

from opgd.compiler.parts import INLINE

WIDTHS, HEIGHTS = ziggurat.wi_double, ziggurat.fi_double
CORES = ziggurat.ki_double.astype(np.int64)  # a draw below its layer's core needs no test
TAIL, TAIL_RATE = ziggurat.ziggurat_nor_r, ziggurat.ziggurat_nor_inv_r


@register_jitable(**INLINE)
def draw_normal(bits: Any) -> float:
    while True:
        word = np.int64(next_uint64(bits))
        layer, size = word & 0xFF, (word >> 9) & (2**52 - 1)
        x = size * WIDTHS[layer] * (1 - ((word >> 7) & 2))
        if size < CORES[layer]:
            return x
        if layer > 0:
            height = HEIGHTS[layer] + (HEIGHTS[layer - 1] - HEIGHTS[layer]) * next_double(bits)
            if height < np.exp(-0.5 * x * x):
                return x
            continue
        while True:
            excess = -TAIL_RATE * np.log1p(-next_double(bits))
            if -2 * np.log1p(-next_double(bits)) > excess * excess:
                return (TAIL + excess) * (1 - ((size >> 7) & 2))
