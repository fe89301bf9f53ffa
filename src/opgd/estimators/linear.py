"""Linear and affine functions."""

import numpy as np

from opgd.arrays import Array, Record
from opgd.compiler.primitives import lean, vectorised
from opgd.errors import InputError
from opgd.estimators.regression import Representation, Shape, rescale_weights
from opgd.estimators.vectors import SHORT, add_multiple, dot, unrolled
from opgd.fields import Scratch
from opgd.schedules import PowerLaw


def linear(
    shape: Shape, spread: Array | None = None, centre: Array | None = None
) -> Representation:
    """Weights on φ(u) = u, on u / spread or, given a centre too, on ((u − centre) / spread, 1)."""
    agents, inputs, outputs = shape
    scaled, features = spread is not None, inputs + (centre is not None)
    product = dot if features > SHORT else unrolled(dot)
    add_row = add_multiple if features > SHORT else unrolled(add_multiple)

    @vectorised
    def predict(model: Record, memory: Array, i: int, u: Array) -> None:
        for k in range(inputs):
            model.features[k] = (u[k] - model.centre[k]) * model.gain[k] if scaled else u[k]
        for r in range(outputs):
            model.value[r] = product(model.features, model.weights[i, r])

    @lean
    def add(model: Record, memory: Array, i: int, u: Array) -> None:
        for r in range(outputs):
            add_row(model.weights[i, r], model.value[r], model.features)

    @lean
    def pull_back(model: Record, memory: Array, i: int, x: Array, first: int, out: Array) -> None:
        for r in range(outputs):
            weights, gain = model.weights[i, r, first:], model.gain[first:]
            for k in range(len(out)):
                out[k] += model.value[r] * weights[k] * (gain[k] if scaled else 1.0)

    fields = {
        "weights": np.zeros((agents, outputs, features)),
        "centre": np.zeros(inputs) if centre is None else centre,
        "gain": np.ones(inputs) if spread is None else 1 / spread,
        "features": Scratch(np.ones(features)),
    }
    return Representation(fields, predict, add, pull_back, rescale_weights)


def stable_step(features: Array) -> PowerLaw:
    """ν = 2 / (l₁ (t + t₀)) as in Lemma 4.10, from a sample of feature vectors.

    l₁ is the least variance along a direction that the sample spans. t₀ is only as large as it
    must be for no early step to overshoot.
    """
    eigenvalues = np.linalg.eigvalsh(features.T @ features / len(features))
    if eigenvalues[-1] <= 0:
        raise InputError("every explored point is zero, so no response can be learnt")
    least = eigenvalues[eigenvalues > 1e-9 * eigenvalues[-1]][0]
    largest_square = np.quantile(np.square(features).sum(axis=1), 0.99)
    # Rounding keeps the schedule independent of the last bits of the eigenvalues.
    return PowerLaw(float(f"{2 / least:.3g}"), float(f"{2 * largest_square / least:.3g}"))
