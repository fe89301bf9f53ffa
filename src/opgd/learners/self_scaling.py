"""The default step, which depends on no unit: AdaGrad, with an average of its iterates.

    w ← P(w − 0.3 R g / √Σg²),    x ← x + 3 (w − x) / (t + 2)

The iterate w is played, and x is the estimate of the equilibrium. R is a coordinate's range.
The sum runs over all updates so far, for each coordinate of a Box and each whole Ball or Simplex.
"""

import math
from typing import Any

import numpy as np

from opgd.arrays import Array, Function, Record
from opgd.compiler.primitives import lean
from opgd.game import Game
from opgd.game.sets import Box

FIRST_MOVE = 0.3  # as a share of the range
LATENESS = 3  # the average weights update t as t ** (LATENESS - 1)


def blocks(game: Game) -> list[tuple[int, int, bool]]:
    """The runs of coordinates that share a unit: their ends, and whether their sum is fixed."""
    found = []
    for each, own in zip(game.actions, game.slices, strict=True):
        if isinstance(each, Box):
            found += [(k, k + 1, False) for k in range(own.start, own.stop)]
        else:
            found.append((own.start, own.stop, each.freedom < each.size))
    return found


def self_scaling_fields(ranges: Array) -> dict[str, Any]:
    zeros = np.zeros(len(ranges))
    return {"iterate": zeros, "origin": zeros, "ranges": ranges, "gradient_squares": zeros}


@lean
def play_iterate(state: Record, memory: Array, t: int) -> None:
    for k in range(len(state.x)):
        if t == 1:
            state.iterate[k] = state.origin[k] = state.x[k]
        state.played[0, k] = state.iterate[k]


def self_scaling_move(game: Game) -> Function:
    """`move(state, update)` along `state.gradient`."""
    table, size, pull_in = np.array(blocks(game), np.int64), game.size, game.pull_in
    # A range that was read from the start alone may be far too small.
    ranges_grow = game.exploration is None and not game.bounded

    @lean
    def move(state: Record, update: int) -> None:
        for block in range(len(table)):
            first, end = table[block, 0], table[block, 1]
            common = squares = travelled = 0.0
            for k in range(first, end):
                common += table[block, 2] * state.gradient[k] / (end - first)
            for k in range(first, end):
                squares += (state.gradient[k] - common) ** 2 / (end - first)
                travelled += (state.iterate[k] - state.origin[k]) ** 2 / (end - first)
            for k in range(first, end):
                state.gradient_squares[k] += squares
                if ranges_grow:
                    state.ranges[k] = max(state.ranges[k], 2 * math.sqrt(travelled))
                if not math.isfinite(state.gradient_squares[k] + state.ranges[k]):
                    state.diverged[0] = True
                elif squares > 0:
                    rate = FIRST_MOVE * state.ranges[k] / math.sqrt(state.gradient_squares[k])
                    state.iterate[k] -= rate * (state.gradient[k] - common)
        pull_in(state.iterate, 0.0)
        weight = LATENESS / (update + LATENESS - 1)
        for k in range(size):
            state.x[k] += weight * (state.iterate[k] - state.x[k])
        pull_in(state.x, 0.0)  # against rounding

    return move
