"""The study's numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.experiments.batches import Batches, curve_rows, error_curves
from opgd.replication.locations import Paths
from opgd.replication.measures import ALL_FREQUENCIES, LINEAR_RESPONSE
from opgd.replication.outputs import storage
from opgd.replication.outputs.tables import write_csv
from opgd.replication.settings.building import build
from opgd.run.statistics import Curve
from opgd.schedules import theorem_4_9

# The linear game under uniform exploration of the unit square, in the paper's symbols.
TAU = 2.0  # H(x) = (2x₁ − 1, 2x₂ − 2)
L1, L2, R = 1 / 12, 2 / 3, 101 / 105  # Assumption 4.8
DELTA, ZETA = np.sqrt(2), 0.0  # each ∇_zℓ is −1, and no gradient depends on z
START_ERROR = 1 / 12 + 1 / 3  # E‖x¹ − x*‖²
LINEAR = "bounds_linear/linear_opgd"
SOURCE_EXPONENTS = {"cosine": 2.0, "bernoulli": 5 / 4}  # β; Example 4.17


def lemma_4_10(t: Any, offset: float, noise: float, first_error: float) -> Any:
    """The right side of (4.5)."""
    start = 2 * offset**4 / (offset + 1) ** 3 * first_error
    return (start + 8 * L2 * noise**2 / L1**2 * ((offset + 2) / (offset + 1)) ** 2) / (t + offset)


def theorem_4_9_bound(t: Any, offset: float, noise: float) -> Any:
    """The right side of (4.4), for xᵗ."""
    norms = np.square(LINEAR_RESPONSE).sum(axis=1)
    m = sum(lemma_4_10(0, offset, noise, norm) * offset for norm in norms)
    d1, d2 = 4 * ZETA**2 * (1 + 2 * (m / (offset + 1) + norms.max())), 2 * DELTA**2 * m
    constant = (4 * d1 + 2 * d2 * (offset + 1) * TAU) * ((offset + 2) / (offset + 1)) ** 2 / TAU**2
    return constant / (t + offset) + (offset + 1) ** 2 * START_ERROR / (t + offset) ** 2


def compute(
    summaries: Paths,
    batches: Paths,
    runs: dict[str, Any],
    seed: int,
    resamples: int,
    table: Path,
    findings: Path,
) -> None:
    """`runs` has the game, learner and measure of each run."""
    read = Batches(batches, seed, resamples)
    linear = _linear(read, error_curves(summaries)[LINEAR], runs[LINEAR])
    kernel = {name: _kernel(read, name, runs[f"bounds_kernel/{name}"]) for name in SOURCE_EXPONENTS}
    rows = [
        row | {"bound": limit}
        for each in linear.values()
        for row, limit in zip(
            curve_rows(each["curve"], quantity=each["quantity"]), each["bound"], strict=True
        )
    ]
    rows += [
        row | {"bound": None}  # the lemma gives no constant
        for name, each in kernel.items()
        for row in curve_rows(each["curve"], quantity=f"power_norm_{name}")
    ]
    write_csv(table, rows)
    storage.save(findings, linear=linear, kernel=kernel)


def _linear(read: Batches, action: Curve, run: dict[str, Any]) -> dict[str, Any]:
    """By result, the measured curve, its bound, and whether the run has the result's steps."""
    learner, noise = build(run["learner"]), run["game"]["noise"]
    required = theorem_4_9(TAU, L1, L2, R)
    offset = required["model_step"].offset
    applies = all(
        np.allclose(getattr(learner, name).packed(), law.packed()) for name, law in required.items()
    )

    matrix = read.curve(LINEAR, lambda batch: batch["measures"].sum(axis=-1))
    t = action.iterations
    matrix_bound = sum(lemma_4_10(t, offset, noise, row @ row) for row in LINEAR_RESPONSE)
    action_bound = theorem_4_9_bound(t + 1, offset, noise)  # t updates give xᵗ⁺¹
    results = {
        "Lemma 4.10": {"quantity": "matrix_error", "curve": matrix, "bound": matrix_bound},
        "Theorem 4.9": {"quantity": "action_error", "curve": action, "bound": action_bound},
    }
    return {name: result | {"applies": applies} for name, result in results.items()}


def _kernel(read: Batches, response: str, run: dict[str, Any]) -> dict[str, Any]:
    learner, gamma = build(run["learner"]), run["measure"]["gamma"]
    smoothness = SOURCE_EXPONENTS[response] - gamma
    a, limit = learner.model_step.scale, _largest_a(learner, gamma, smoothness)
    applies = a < limit and np.allclose(
        [learner.ridge.power, 1 - learner.model_step.power, a * learner.ridge.scale],
        [1 / (smoothness + 2)] * 2 + [1],
    )
    curve = read.curve(f"bounds_kernel/{response}", lambda batch: batch["measures"])
    rate = {"gamma": gamma, "exponent": -smoothness / (smoothness + 2)}
    return rate | {"curve": curve, "a": a, "largest_a": limit, "applies": applies}


def _largest_a(learner: Any, gamma: float, smoothness: float) -> float:
    """Lemma 4.18's limit, with the embedding exponent α = γ."""
    eigenvalues: Array = learner.kernel.eigenvalues(ALL_FREQUENCIES)
    kappa, embedding = (
        2 * eigenvalues.sum(),
        2 * (eigenvalues**gamma).sum(),
    )  # κ and A, in two coordinates
    offset = learner.model_step.offset
    return (
        np.sqrt((smoothness + 2) / smoothness)
        * (offset + 1)
        / (offset + 2)
        * kappa ** (gamma - 2)
        / embedding
    )
