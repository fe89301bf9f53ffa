"""The exact expansion of a periodic spline in two coordinates, without visiting most centres.

The spline is one polynomial on each side of a centre. Cut each axis into strips: a centre in
neither of x's two strips lies on a known side of x along both axes, so all such centres add up
to a polynomial in x. Two nested binary trees hold those polynomials, and only the centres in
x's own strips are summed one by one. The result equals the plain sum up to rounding.
"""

import numpy as np

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean, unchecked, vectorised
from opgd.estimators.expansion import append_centre
from opgd.estimators.kernels import Kernel, horner
from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.estimators.regression import Representation, Shape
from opgd.estimators.vectors import add_multiple
from opgd.fields import Scratch

LEVELS = 4
STRIPS = 2**LEVELS


def suits(kernel: Kernel, shape: Shape) -> bool:
    """Beyond order 4 the polynomials lose digits, and beyond 4 outputs they crowd the cache."""
    return (
        isinstance(kernel, PeriodicSpline)
        and shape.inputs == len(kernel.axes(shape.inputs)) == 2
        and kernel.order <= 4
        and shape.outputs <= 4
    )


def spline_grid(kernel: PeriodicSpline, shape: Shape, first_row: int) -> Representation:
    agents, _, outputs = shape
    values, slopes = kernel.polynomials
    terms, height = len(values), 2 + outputs
    block_size = -(-terms * terms // 16) * 16  # whole vector registers

    @unchecked
    def table_of(memory: Array, i: int, axis: int, strip: int) -> Array:
        top = first_row + ((2 * i + axis) * STRIPS + strip) * height
        return memory[top : top + height]

    @lean
    def locate(model: Record, x: Array) -> None:
        for axis in range(2):
            wrapped = x[axis] - np.floor(x[axis])
            model.point[axis] = wrapped if wrapped < 1 else 0.0  # also catches NaN
            model.strip[axis] = int(model.point[axis] * STRIPS)

    @vectorised
    def strip_sum(table: Array, count: int, r: int, x: Array, moved: int, skipped: float) -> float:
        along0, along1 = slopes if moved == 0 else values, slopes if moved == 1 else values
        x0, x1, result = x[0], x[1], 0.0
        for j in range(count):
            gap0, gap1 = x0 - table[0, j], x1 - table[1, j]
            term = horner(along0, gap0 - np.floor(gap0)) * horner(along1, gap1 - np.floor(gap1))
            inside = np.floor(table[0, j] * STRIPS) == skipped
            result += table[2 + r, j] * (0.0 if inside else term)
        return result

    @lean
    def total(model: Record, memory: Array, i: int, r: int, moved: int) -> float:
        """Output r at the located point, differentiated along `moved` if that is 0 or 1."""
        strips, near = model.strip, 0.0
        for axis in range(2):
            table, count = (
                table_of(memory, i, axis, strips[axis]),
                model.count[i, axis, strips[axis]],
            )
            counted = strips[0] if axis == 1 else -1.0  # the two strips cross in one cell
            near += strip_sum(table, count, r, model.point, moved, counted)

        summed, powers = model.block, model.powers
        for k in range(terms * terms):
            summed[k] = 0.0
        for level0 in range(LEVELS):
            for level1 in range(LEVELS):
                node0, node1 = (STRIPS + strips[0]) >> level0, (STRIPS + strips[1]) >> level1
                add_multiple(summed, 1.0, model.tree[i, r, node0, node1])
        for axis in range(2):
            power, slope = 1.0, 0.0
            for k in range(terms - 1, -1, -1):
                powers[axis, k] = slope if axis == moved else power
                slope = (terms - k) * power
                power *= model.point[axis] - 0.5
        far = 0.0
        for k in range(terms):
            for m in range(terms):
                far += summed[k * terms + m] * powers[0, k] * powers[1, m]
        return near + far

    @lean
    def predict(model: Record, memory: Array, i: int, u: Array) -> None:
        locate(model, u)
        for r in range(outputs):
            model.value[r] = total(model, memory, i, r, 2 + r)

    @lean
    def pull_back(model: Record, memory: Array, i: int, x: Array, first: int, out: Array) -> None:
        locate(model, x)
        for k in range(len(out)):
            for r in range(outputs):
                out[k] += model.value[r] * total(model, memory, i, r, first + k)

    @lean
    def add(model: Record, memory: Array, i: int, u: Array) -> None:
        point, strips, shifted = model.point, model.strip, model.shifted
        for axis in range(2):
            column = model.count[i, axis, strips[axis]]
            append_centre(table_of(memory, i, axis, strips[axis]), column, point, model.value)
            model.count[i, axis, strips[axis]] += 1
            for side in range(2):  # the factor as a polynomial in x − ½, left and right of u
                for k in range(terms):
                    shifted[axis, side, k] = values[k]
                for done in range(terms - 1):
                    for k in range(1, terms - done):
                        shifted[axis, side, k] += shifted[axis, side, k - 1] * (
                            1.5 - side - point[axis]
                        )
        for quadrant_index in range(4):
            for k in range(terms):
                for m in range(terms):
                    product = shifted[0, quadrant_index >> 1, k] * shifted[1, quadrant_index & 1, m]
                    model.quadrants[quadrant_index, k * terms + m] = product
        # The siblings of a leaf's ancestors cover every other strip once; odd nodes lie right.
        for r in range(outputs):
            for pair in range(LEVELS * LEVELS):
                node0 = ((STRIPS + strips[0]) >> pair // LEVELS) ^ 1
                node1 = ((STRIPS + strips[1]) >> pair % LEVELS) ^ 1
                quadrant = model.quadrants[2 * (node0 & 1) + (node1 & 1)]
                add_multiple(model.tree[i, r, node0, node1], model.value[r], quadrant)

    @lean
    def rescale(model: Record, memory: Array, i: int, factor: float) -> None:
        for r in range(outputs):
            for node0 in range(2 * STRIPS):
                axis, strip = node0 // STRIPS, node0 % STRIPS
                weights = table_of(memory, i, axis, strip)[2 + r]
                for j in range(model.count[i, axis, strip]):
                    weights[j] *= factor
                for node1 in range(2 * STRIPS):
                    for k in range(terms * terms):
                        model.tree[i, r, node0, node1, k] *= factor

    fields = {
        "count": np.zeros((agents, 2, STRIPS), np.int64),
        "tree": np.zeros((agents, outputs, 2 * STRIPS, 2 * STRIPS, block_size)),
        "point": Scratch(np.zeros(2)),
        "strip": Scratch(np.zeros(2, np.int64)),
        "block": Scratch(np.zeros(block_size)),
        "quadrants": Scratch(np.zeros((4, block_size))),
        "powers": Scratch(np.zeros((2, terms))),
        "shifted": Scratch(np.zeros((2, 2, terms))),
    }
    return Representation(fields, predict, add, pull_back, rescale, agents * 2 * STRIPS * height)
