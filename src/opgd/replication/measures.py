"""What a study records of a learner's state besides the action. Each returns a `measure`."""

from typing import Any

import numpy as np

from opgd.arrays import Array, Function
from opgd.errors import InputError

LINEAR_RESPONSE = np.array([[1.0, 0], [0, 2]])  # the rows A₁ and A₂ of the linear game
ALL_FREQUENCIES = 10_000  # enough for the true function's norm to settle


def epoch(learner: Any) -> Function:
    """DFO's epoch k."""
    return lambda state: state.epoch


def matrix_error(learner: Any) -> Function:
    """‖Aᵢᵗ − Aᵢ‖² for each agent of the linear game."""
    return lambda state: np.square(state.model.weights[:, 0] - LINEAR_RESPONSE).sum(axis=1)


def fourier_coefficients(response: str, frequencies: int) -> Array:
    """One factor of a product response in the basis √2 cos 2πx, √2 sin 2πx, √2 cos 4πx, ..."""
    coefficients = np.zeros((frequencies, 2))
    if response == "cosine":
        coefficients[0, 0] = 1
    elif response == "bernoulli":  # B₃(x) = 12 Σₖ sin(2πkx) / (2πk)³
        coefficients[:, 1] = 12 / (2 * np.pi * np.arange(1, frequencies + 1)) ** 3
    else:
        raise InputError(f"the response is cosine or bernoulli, not {response!r}")
    return coefficients.ravel() / np.sqrt(2)


def power_norm_error(learner: Any, response: str, gamma: float) -> Function:
    """‖fᵗ − f‖² in the γ-power norm (Definition 4.12), averaged over both agents.

    The learner holds Fourier features, so the modes of f beyond them count in full.
    """
    kept = 2 * learner.features.frequencies
    eigenvalues = np.repeat(learner.kernel.eigenvalues(ALL_FREQUENCIES), 2)
    factor = fourier_coefficients(response, ALL_FREQUENCIES) / eigenvalues ** (gamma / 2)
    truth = np.outer(factor[:kept], factor[:kept]).ravel()
    beyond = np.square(factor).sum() ** 2 - np.square(truth).sum()
    to_power_basis = np.outer(eigenvalues[:kept], eigenvalues[:kept]).ravel() ** ((1 - gamma) / 2)

    def error(state: Any) -> float:
        estimates = state.model.scale[:, None] * state.model.weights[:, 0] * to_power_basis
        return np.square(estimates - truth).sum(axis=1).mean() + beyond

    return error


def loss_norm_error(learner: Any) -> Function:
    """‖ℓᵗ − ℓ‖² in the loss kernel's own norm, averaged over both agents of the game `waves`.

    The learner holds Fourier features, which are orthonormal in that norm. ℓ is a multiple of the
    first.
    """
    truth = np.zeros((2 * learner.loss_features.frequencies) ** 3)
    truth[0] = (2 * learner.loss_kernel.eigenvalues(1)[0]) ** -1.5

    def error(state: Any) -> float:
        estimates = state.loss_model.scale[:, None] * state.loss_model.weights[:, 0]
        return np.square(estimates - truth).sum(axis=1).mean()

    return error
