"""An affine trend under a kernel model, which then has only the curvature to learn.

Kernels learn a slope slowly, above all at the boundary and in many dimensions.
"""

from dataclasses import replace

import numpy as np

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean
from opgd.estimators.regression import Representation, Shape
from opgd.estimators.vectors import add_multiple, dot


def on_trend(held: Representation, shape: Shape) -> Representation:
    """`held` plus an online least-squares fit of the targets. The inputs must be standardised."""
    agents, inputs, outputs = shape
    held_predict, held_pull_back = held.predict, held.pull_back

    @lean
    def prepare(model: Record, i: int, u: Array, target: Array, t: int) -> None:
        rate = 1 / (t / 2 + dot(u, u) + 1)  # 2 / t, but never past the target
        for r in range(outputs):
            weights = model.trend[i, r]
            step = rate * (target[r] - dot(u, weights) - weights[inputs])
            add_multiple(weights, step, u)
            weights[inputs] += step

    @lean
    def predict(model: Record, memory: Array, i: int, u: Array) -> None:
        held_predict(model, memory, i, u)
        for r in range(outputs):
            model.value[r] += dot(u, model.trend[i, r]) + model.trend[i, r, inputs]

    @lean
    def pull_back(model: Record, memory: Array, i: int, x: Array, first: int, out: Array) -> None:
        for r in range(outputs):
            for k in range(len(out)):
                out[k] += model.value[r] * model.trend[i, r, first + k]
        held_pull_back(model, memory, i, x, first, out)

    fields = held.fields | {"trend": np.zeros((agents, outputs, inputs + 1))}
    return replace(held, fields=fields, prepare=prepare, predict=predict, pull_back=pull_back)
