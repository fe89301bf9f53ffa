"""The study's numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.experiments.batches import Batches, curve_rows, error_curves
from opgd.replication.locations import Paths
from opgd.replication.measures import ALL_FREQUENCIES, LINEAR_RESPONSE
from opgd.replication.outputs import storage
from opgd.replication.settings.building import build
from opgd.run.statistics import Curve
from opgd.schedules import PowerLaw, ridge_path
from opgd.tables import write_csv
from opgd.theorems import theorem_4_9

# The linear game under uniform exploration of the unit square, in the paper's symbols.
TAU = 2.0  # H(x) = (2x₁ − 1, 2x₂ − 2)
L1, L2, R = 1 / 12, 2 / 3, 101 / 105  # Assumption 4.8
DELTA, ZETA = np.sqrt(2), 0.0  # each ∇_zℓ is −1, and no gradient depends on z
START_ERROR = 1 / 12 + 1 / 3  # E‖x¹ − x*‖²
LINEAR = "bounds_linear/linear_opgd"
LOSS = "bounds_loss/bandit_opgd"
LOSS_SOURCE_EXPONENT = 2.0  # β′; an eigenfunction has every exponent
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
    loss = _loss(read, runs[LOSS])
    rates = {f"power_norm_{name}": each for name, each in kernel.items()} | {"loss_norm": loss}
    rows = [
        row | {"bound": limit}
        for each in linear.values()
        for row, limit in zip(
            curve_rows(each["curve"], quantity=each["quantity"]), each["bound"], strict=True
        )
    ]
    rows += [
        row | {"bound": None}  # the lemmas give no constant
        for name, each in rates.items()
        for row in curve_rows(each["curve"], quantity=name)
    ]
    write_csv(table, rows)
    storage.save(findings, linear=linear, kernel=kernel, loss=loss)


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
    limit = _largest_a(learner, gamma, smoothness)
    curve = read.curve(f"bounds_kernel/{response}", lambda batch: batch["measures"])
    return _rate(curve, learner.model_step, learner.ridge, smoothness, limit) | {"gamma": gamma}


def _loss(read: Batches, run: dict[str, Any]) -> dict[str, Any]:
    learner, beta = build(run["learner"]), LOSS_SOURCE_EXPONENT
    step, point = learner.loss_step, np.zeros(3)
    kernel_bound = learner.loss_kernel.pairs(point, point)  # κ′², the same at every point
    limit = np.sqrt((beta + 1) / beta) * (step.offset + 1) / (step.offset + 2) / kernel_bound
    limit = min(limit, (np.sqrt(max(step.offset, 0)) - 1) / kernel_bound)  # t₀ ≥ (aκ′² + 1)²
    curve = read.curve(LOSS, lambda batch: batch["measures"])
    return _rate(curve, step, learner.loss_ridge, beta - 1, limit)


def _rate(
    curve: Curve, step: PowerLaw, ridge: PowerLaw, smoothness: float, largest_a: float
) -> dict[str, Any]:
    """A kernel lemma's exponent, and whether the run has the steps for which it holds."""
    a = step.scale
    applies = 0 < a < largest_a and np.allclose(
        [step.packed(), ridge.packed()],
        [law.packed() for law in ridge_path(a, smoothness, step.offset)],
    )
    rate = {"curve": curve, "exponent": -smoothness / (smoothness + 2)}
    return rate | {"a": a, "largest_a": largest_a, "applies": applies}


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
