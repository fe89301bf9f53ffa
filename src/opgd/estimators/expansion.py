"""A weighted sum of kernels: over every point seen (exact), or over a bounded set of landmarks."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array, Function, Record, require_count
from opgd.compiler.primitives import lean, unchecked
from opgd.estimators.kernels import Kernel
from opgd.estimators.regression import Representation, Shape
from opgd.estimators.vectors import add_multiple, dot
from opgd.fields import Scratch

BLOCK = 2048  # centres at a time: enough for the prefetcher, and few for the tape to stay cached
NOVELTY = 1e-5  # below this, a new landmark would only make the Gram matrix singular


def _sums(kernel: Kernel, shape: Shape, table_of: Function, block: int) -> dict[str, Any]:
    """The parts of a `Representation` that are the same for any set of centres.

    `table_of(model, memory, i)` has a column for each of agent i's centres: its point, then its
    weights.
    """
    agents, inputs, outputs = shape
    evaluate, pull_back_kernel, tape_rows = kernel.rows(inputs, 0)

    @lean
    def predict(model: Record, memory: Array, i: int, u: Array) -> None:
        table, tape = table_of(model, memory, i), model.tape
        for r in range(outputs):
            model.value[r] = 0.0
        for start in range(0, model.count[i], block):
            count = min(block, model.count[i] - start)
            evaluate(u, table, start, count, tape)
            for r in range(outputs):
                model.value[r] += dot(table[inputs + r, start : start + count], tape[0])

    @lean
    def pull_back(model: Record, memory: Array, i: int, x: Array, first: int, out: Array) -> None:
        table, tape = table_of(model, memory, i), model.tape
        for start in range(0, model.count[i], block):
            count = min(block, model.count[i] - start)
            evaluate(x, table, start, count, tape)
            for j in range(count):
                tape[1, j] = 0.0
            for r in range(outputs):
                weights = table[inputs + r, start : start + count]
                add_multiple(tape[1], model.value[r], weights)
            pull_back_kernel(x, table, start, count, tape, first, out)

    @lean
    def rescale(model: Record, memory: Array, i: int, factor: float) -> None:
        table = table_of(model, memory, i)
        for r in range(outputs):
            for j in range(model.count[i]):
                table[inputs + r, j] *= factor

    fields = {"count": np.zeros(agents, np.int64), "tape": Scratch(np.zeros((tape_rows, block)))}
    return {"fields": fields, "predict": predict, "pull_back": pull_back, "rescale": rescale}


@lean
def append_centre(table: Array, column: int, point: Array, weights: Array) -> None:
    for k in range(len(point)):
        table[k, column] = point[k]
    for r in range(len(weights)):
        table[len(point) + r, column] = weights[r]


def exact(kernel: Kernel, shape: Shape, first_row: int) -> Representation:
    """One centre for each step, in the rows of `memory` from `first_row` on."""
    height = shape.inputs + shape.outputs

    @unchecked
    def table_of(model: Record, memory: Array, i: int) -> Array:
        return memory[first_row + i * height : first_row + (i + 1) * height]

    @lean
    def add(model: Record, memory: Array, i: int, u: Array) -> None:
        append_centre(table_of(model, memory, i), model.count[i], u, model.value)
        model.count[i] += 1

    sums = _sums(kernel, shape, table_of, BLOCK)
    return Representation(**sums, add=add, memory_rows=shape.agents * height)


@dataclass(frozen=True)
class Nystrom:
    """At most `landmarks` features of any kernel, at a cost of landmarks² per step.

    An explored point becomes a landmark while there is room and the others do not already span
    it. For any other point, K(u, ·) is replaced by its projection on the landmarks. So the
    features follow the data wherever they lie, and need no range in advance.

    Args:
        landmarks: The most that each agent keeps. A narrow kernel or many coordinates need more.

    >>> import opgd
    >>> opgd.KernelOPGD(features=opgd.Nystrom(64)).features
    Nystrom(landmarks=64)
    """

    landmarks: int = 128

    def __post_init__(self) -> None:
        require_count(self.landmarks, "landmarks", most=4096)

    def represent(self, kernel: Kernel, shape: Shape) -> Representation:
        agents, inputs, outputs = shape
        most = self.landmarks
        evaluate = kernel.rows(inputs, 0).evaluate

        @unchecked
        def table_of(model: Record, memory: Array, i: int) -> Array:
            return model.table[i]

        @lean
        def add(model: Record, memory: Array, i: int, u: Array) -> None:
            # `whitening` is the inverse Cholesky factor of the landmarks' Gram matrix.
            table, whitening, tape = model.table[i], model.whitening[i], model.tape
            count, projection = model.count[i], model.projection
            for j in range(count):
                projection[j] = 0.0
            spanned = 0.0
            for j in range(count):
                feature = dot(whitening[j, : j + 1], tape[0])
                add_multiple(projection, feature, whitening[j, : j + 1])
                spanned += feature * feature
            if count < most:
                append_centre(table, count, u, model.value)
                evaluate(u, table, count, min(count + 1, 1), tape)
                if tape[0, 0] - spanned > NOVELTY * tape[0, 0]:
                    whitening[count, count] = 1 / math.sqrt(tape[0, 0] - spanned)
                    for j in range(count):
                        whitening[count, j] = -projection[j] * whitening[count, count]
                    model.count[i] += 1
                    return
            for r in range(outputs):
                add_multiple(table[inputs + r], model.value[r], projection[:count])

        sums = _sums(kernel, shape, table_of, most)
        sums["fields"] |= {
            "table": np.zeros((agents, inputs + outputs, most)),
            "whitening": np.zeros((agents, most, most)),
            "projection": Scratch(np.zeros(most)),
        }
        return Representation(**sums, add=add)
