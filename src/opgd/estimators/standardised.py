"""Any representation, on inputs from which their origin and units have been removed."""

from dataclasses import replace

import numpy as np

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean
from opgd.estimators.regression import Representation
from opgd.fields import Scratch


def spread_of(points: Array) -> Array:
    """Each column's standard deviation. One that never varies gets ∞, and so counts for nothing."""
    return np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), np.inf)


def standardised(held: Representation, points: Array) -> Representation:
    """`held` on (u − mean) / deviation of `points`. Both are fields, so units compile nothing."""
    inputs = points.shape[1]
    held_predict, held_add, held_pull_back = held.predict, held.add, held.pull_back
    held_prepare = held.prepare

    @lean
    def standardise(model: Record, u: Array) -> None:
        for k in range(inputs):
            model.input[k] = (u[k] - model.centre[k]) * model.gain[k]

    @lean
    def prepare(model: Record, i: int, u: Array, target: Array, t: int) -> None:
        if held_prepare is not None:
            standardise(model, u)
            held_prepare(model, i, model.input, target, t)

    @lean
    def predict(model: Record, memory: Array, i: int, u: Array) -> None:
        standardise(model, u)
        held_predict(model, memory, i, model.input)

    @lean
    def add(model: Record, memory: Array, i: int, u: Array) -> None:
        held_add(model, memory, i, model.input)

    @lean
    def pull_back(model: Record, memory: Array, i: int, x: Array, first: int, out: Array) -> None:
        standardise(model, x)
        for k in range(len(out)):
            model.slopes[k] = 0.0
        held_pull_back(model, memory, i, model.input, first, model.slopes[: len(out)])
        for k in range(len(out)):
            out[k] += model.slopes[k] * model.gain[first + k]

    fields = held.fields | {
        "centre": points.mean(axis=0),
        "gain": 1 / spread_of(points),
        "input": Scratch(np.zeros(inputs)),
        "slopes": Scratch(np.zeros(inputs)),
    }
    return replace(
        held, fields=fields, prepare=prepare, predict=predict, add=add, pull_back=pull_back
    )
