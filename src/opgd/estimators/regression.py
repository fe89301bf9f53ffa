"""The online ridge update of equations (3.3), (3.5) and (3.7), for each agent's own function."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from opgd.arrays import Array, Function, Record
from opgd.compiler.primitives import lean
from opgd.fields import Scratch
from opgd.schedules import PowerLaw, Schedule, value_at
from opgd.tally import new_tally, record

SMALLEST_SCALE = 1e-50
FADING = 0.98  # of the running sums that tell whether an estimate has exploded


class Shape(NamedTuple):
    agents: int
    inputs: int
    outputs: int


@dataclass(frozen=True)
class Representation:
    """A way to hold one function gᵢ for each agent i.

    The operations receive its `fields` as `model`, and exchange a vector of outputs through
    `model.value`.

    Attributes:
        fields: First values of what it keeps in `model`.
        predict: `predict(model, memory, i, u)` sets `model.value` to gᵢ(u).
        add: `add(model, memory, i, u)` adds `model.value` × K(u, ·) to gᵢ. It is called right after
            `predict` at the same u, and may use what that left in scratch fields.
        pull_back: `pull_back(model, memory, i, x, first, out)` adds to `out[k]` the derivative of
            ⟨model.value, gᵢ(x)⟩ in coordinate first + k.
        rescale: `rescale(model, memory, i, factor)` multiplies gᵢ by the factor.
        prepare: `prepare(model, i, u, target, t)` fits any part that takes steps of its own.
        memory_rows: The rows it needs of `memory`, an array that gains a column with every step.
    """

    fields: dict[str, Any]
    predict: Function
    add: Function
    pull_back: Function
    rescale: Function
    memory_rows: int = 0
    prepare: Function | None = None


class Estimator(NamedTuple):
    """`learn(model, memory, points, targets, t)` takes one step for every agent, and
    `pull_back(model, memory, i, x, direction, first, out)` adds Jᵀ·direction to `out`, where J
    is the Jacobian of agent i's estimate in the coordinates from `first` on.

    `test(model, memory, i, x, observed, target, t)` tallies by how much the estimate misses what
    was observed at x, and a `target` of `learn`, whose spread says how much of a miss matters.
    """

    fields: dict[str, Any]
    learn: Function
    pull_back: Function
    test: Function
    memory_rows: int


@lean
def rescale_weights(model: Record, memory: Array, i: int, factor: float) -> None:
    """`rescale` for a representation that is a matrix of weights for each agent."""
    for r in range(model.weights.shape[1]):
        for f in range(model.weights.shape[2]):
            model.weights[i, r, f] *= factor


def regression(
    held: Representation, shape: Shape, step: Schedule, ridge: Schedule | None = None
) -> Estimator:
    """fᵢ ← (1 − νλ) fᵢ − ν (fᵢ(u) − y) K(u, ·), kept as scale[i] × gᵢ so that shrinking is O(1)."""
    agents, _, outputs = shape
    predict, add, pull_back_held = held.predict, held.add, held.pull_back
    prepare, rescale = held.prepare, held.rescale if ridge else None

    @lean
    def learn(model: Record, memory: Array, points: Array, targets: Array, t: int) -> None:
        rate = value_at(model.step, t)
        shrink = 1.0 if rescale is None else 1 - rate * value_at(model.ridge, t)
        misfit = size = 0.0
        for i in range(agents):
            if model.skips[i]:
                continue
            if prepare is not None:
                prepare(model, i, points[i], targets[i], t)
            predict(model, memory, i, points[i])
            before = after = 1.0
            if rescale is not None:
                before = model.scale[i]
                after = before * shrink
                if abs(after) < SMALLEST_SCALE:
                    rescale(model, memory, i, after)
                    after = 1.0
                model.scale[i] = after
            for r in range(outputs):
                residual = before * model.value[r] - targets[i, r]
                model.value[r] = -rate * residual / after
                misfit += abs(residual)
                size += abs(targets[i, r])
            add(model, memory, i, points[i])
        model.fit[0] = model.fit[0] * FADING + misfit
        model.fit[1] = model.fit[1] * FADING + size

    @lean
    def pull_back(
        model: Record, memory: Array, i: int, x: Array, direction: Array, first: int, out: Array
    ) -> None:
        for r in range(outputs):
            model.value[r] = direction[r] * (1.0 if rescale is None else model.scale[i])
        pull_back_held(model, memory, i, x, first, out)

    @lean
    def test(
        model: Record, memory: Array, i: int, x: Array, observed: Array, target: Array, t: int
    ) -> None:
        if not model.skips[i]:
            predict(model, memory, i, x)
            for r in range(outputs):
                record(model.miss_tally[i, r], observed[r] - model.scale[i] * model.value[r], t)
                record(model.target_tally[i, r], target[r], t)

    fields = {
        **held.fields,
        "step": PowerLaw.of(step).packed(),
        "ridge": PowerLaw.of(ridge or PowerLaw(0)).packed(),
        "scale": np.ones(agents),
        "miss_tally": new_tally(agents, outputs),
        "target_tally": new_tally(agents, outputs),
        "skips": Scratch(
            np.zeros(agents, np.int64)
        ),  # set for an agent whose observation is missing
        "value": Scratch(np.zeros(outputs)),
        "fit": Scratch(np.zeros(2)),  # recent sums of |residual| and of |target|
    }
    return Estimator(fields, learn, pull_back, test, held.memory_rows)
