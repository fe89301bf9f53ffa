"""The constants and schedules that Zhu, Fang and Yang's theorems prescribe."""

import math
from typing import Any

import numpy as np

from opgd.arrays import finite_array, require_count, require_number
from opgd.errors import InputError
from opgd.schedules import PowerLaw, ridge_path


def proposition_4_5(
    static_monotonicity: float, response_lipschitz: Any, gradient_lipschitz: Any
) -> float:
    """A strong monotonicity that the game is sure to have: τ = S − 2 √Σᵢ (Lᵢ Rᵢ)².

    It also needs compact action sets, and that E ℓᵢ(x, z) with z ~ Dᵢ(u, x₋ᵢ) is convex in u, as
    it is when the loss is convex in z and the response is affine.

    Args:
        static_monotonicity: S, the strong monotonicity of the game with its data's law held fixed.
        response_lipschitz: For each agent Lᵢ, the Lipschitz constant of its response.
        gradient_lipschitz: For each agent Rᵢ, the Lipschitz constant of ∂ℓᵢ/∂xᵢ in the data.

    Raises:
        InputError: If τ is not positive. The proposition then says nothing.

    >>> import opgd
    >>> opgd.proposition_4_5(12, response_lipschitz=[3, 2], gradient_lipschitz=[1, 2])
    2.0
    """
    require_number(static_monotonicity, "static_monotonicity", above=0)
    responses = finite_array(response_lipschitz, "response_lipschitz")
    gradients = finite_array(gradient_lipschitz, "gradient_lipschitz")
    is_paired = responses.shape == gradients.shape == (max(responses.size, 1),)
    if not is_paired or min(responses.min(), gradients.min()) < 0:
        raise InputError(
            "response_lipschitz and gradient_lipschitz must each list one number of at least 0 "
            f"for each agent, not {response_lipschitz!r} and {gradient_lipschitz!r}"
        )
    feedback = 2 * float(np.linalg.norm(responses * gradients))
    if static_monotonicity <= feedback:
        raise InputError(
            f"Proposition 4.5 needs a static_monotonicity above {feedback:g} here, not "
            f"{static_monotonicity:g}. The game may still be monotone: try opgd.monotonicity"
        )
    return static_monotonicity - feedback


def theorem_4_6(
    monotonicity: float, response_rate: float, loss_rate: float | None = None, offset: int = 1
) -> dict[str, PowerLaw]:
    """`step_size` of Theorem 4.6, for a learner whose estimates converge at known rates.

    With p = min(1, 2a₁, 2a₂), the steps ηₜ = (1 + p) / (τ (t + t₀)) give a mean squared error of
    order t⁻ᵖ.

    Args:
        monotonicity: The game's strong monotonicity τ.
        response_rate: a₁. The error of the response's estimated Jacobian falls as t^(−a₁).
        loss_rate: a₂, the same for the loss's gradient. Leave it out if that gradient is known.
        offset: t₀, any positive whole number.

    >>> import opgd
    >>> opgd.theorem_4_6(2, response_rate=1 / 4, offset=10)
    {'step_size': PowerLaw(scale=0.75, offset=10, power=1.0)}
    """
    require_number(monotonicity, "monotonicity", above=0)
    require_number(response_rate, "response_rate", above=0)
    require_count(offset, "offset")
    rate = min(1, 2 * response_rate)
    if loss_rate is not None:
        require_number(loss_rate, "loss_rate", above=0)
        rate = min(rate, 2 * loss_rate)
    return {"step_size": PowerLaw((1 + rate) / monotonicity, offset)}


def theorem_4_9(monotonicity: float, l1: float, l2: float, r: float) -> dict[str, PowerLaw]:
    """`step_size` and `model_step` of Theorem 4.9, as arguments for `LinearOPGD`.

    Args:
        monotonicity: The game's strong monotonicity τ.
        l1, l2, r: The exploration constants l₁, l₂ and R of Assumption 4.8.

    >>> import opgd
    >>> opgd.theorem_4_9(2, l1=0.5, l2=1, r=1)["model_step"]
    PowerLaw(scale=4.0, offset=8, power=1.0)
    """
    for name, value in {"monotonicity": monotonicity, "l1": l1, "l2": l2, "r": r}.items():
        require_number(value, name, above=0)
    offset = math.ceil(2 * l2 * r / l1**2)
    return {"step_size": PowerLaw(2 / monotonicity, offset), "model_step": PowerLaw(2 / l1, offset)}


def theorem_4_19(
    monotonicity: float, a: float, smoothness: float = 2, kernel_bound: float = 1
) -> dict[str, PowerLaw]:
    """`step_size`, `model_step` and `ridge` of Theorem 4.19, as arguments for `KernelOPGD`.

    The theorem's upper limit on `a` is not enforced, since useful values lie far above it.

    Args:
        monotonicity: The game's strong monotonicity τ.
        a: The scale of the model's step.
        smoothness: β − α, the source exponent less the embedding exponent.
        kernel_bound: κ², the largest K(x, x).

    >>> import opgd
    >>> opgd.theorem_4_19(monotonicity=2, a=1)["model_step"]
    PowerLaw(scale=1, offset=4, power=0.75)
    """
    require_number(monotonicity, "monotonicity", above=0)
    require_number(kernel_bound, "kernel_bound", above=0)
    offset = math.ceil((a * kernel_bound + 1) ** 2)
    model_step, ridge = ridge_path(a, smoothness, offset)
    step_size = PowerLaw(1 / monotonicity, offset)
    return {"step_size": step_size, "model_step": model_step, "ridge": ridge}


def theorem_4_22(
    monotonicity: float,
    a: float,
    smoothness: float = 2,
    loss_smoothness: float = 2,
    kernel_bound: float = 1,
) -> dict[str, PowerLaw]:
    """The five schedules of Theorem 4.22, by the names of the learners' arguments.

    `loss_step` and `loss_ridge` are for `BanditOPGD`, and the others for its `first_order`.

    Args:
        monotonicity, a, smoothness: As in `theorem_4_19`.
        loss_smoothness: β′ > 1, the source exponent of the loss.
        kernel_bound: The larger of κ² and κ′², the two kernels' greatest values.

    >>> import opgd
    >>> opgd.theorem_4_22(monotonicity=2, a=1, loss_smoothness=3)["loss_step"]
    PowerLaw(scale=1, offset=4, power=0.75)
    """
    if not loss_smoothness > 1:
        raise InputError(f"loss_smoothness must be above 1, not {loss_smoothness!r}")
    schedules = theorem_4_19(monotonicity, a, smoothness, kernel_bound)
    loss_step, loss_ridge = ridge_path(a, loss_smoothness - 1, schedules["ridge"].offset)
    return {**schedules, "loss_step": loss_step, "loss_ridge": loss_ridge}
