"""Step sizes, ridges and radii as functions of the iteration."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array, require_number
from opgd.compiler.primitives import lean
from opgd.errors import InputError


@dataclass(frozen=True)
class PowerLaw:
    """`scale / (t + offset) ** power` for t = 1, 2, ...; power 0 gives a constant.

    >>> PowerLaw(6, offset=10)(2)
    0.5
    """

    scale: float
    offset: float = 0.0
    power: float = 1.0

    def __post_init__(self) -> None:
        require_number(self.scale, "a schedule's scale", above=0, or_equal=True)
        require_number(self.offset, "a schedule's offset", above=-1)
        require_number(self.power, "a schedule's power", above=0, or_equal=True)

    def __call__(self, t: Any) -> Any:
        return value_at((self.scale, self.offset, self.power), t)

    def packed(self) -> Array:
        """The form that `value_at` reads."""
        return np.array([self.scale, self.offset, self.power], dtype=float)

    @staticmethod
    def of(schedule: "Schedule") -> "PowerLaw":
        """The schedule itself, or the constant one that a number stands for."""
        return schedule if isinstance(schedule, PowerLaw) else PowerLaw(schedule, power=0)


Schedule = PowerLaw | float


@lean
def value_at(schedule: Any, t: Any) -> Any:
    if schedule[2] == 1:  # a division is ten times cheaper than a power
        return schedule[0] / (t + schedule[1])
    if schedule[2] == 0:
        return schedule[0] + 0.0 * t
    return schedule[0] * (t + schedule[1]) ** -schedule[2]


def theorem_4_9(monotonicity: float, l1: float, l2: float, r: float) -> dict[str, PowerLaw]:
    """`step_size` and `model_step` of Theorem 4.9, as arguments for `LinearOPGD`.

    Args:
        monotonicity: The game's strong monotonicity τ.
        l1, l2, r: The exploration constants l₁, l₂ and R of Assumption 4.8.

    >>> theorem_4_9(2, l1=0.5, l2=1, r=1)["model_step"]
    PowerLaw(scale=4.0, offset=8, power=1.0)
    """
    for name, value in {"monotonicity": monotonicity, "l1": l1, "l2": l2, "r": r}.items():
        require_number(value, name, above=0)
    offset = math.ceil(2 * l2 * r / l1**2)
    return {"step_size": PowerLaw(2 / monotonicity, offset), "model_step": PowerLaw(2 / l1, offset)}


def ridge_path(a: float, smoothness: float, offset: float) -> tuple[PowerLaw, PowerLaw]:
    """The step ν and ridge λ of Lemma 4.18, where `smoothness` is β − γ (at most 2 counts)."""
    require_number(a, "a", above=0)
    require_number(smoothness, "smoothness", above=0)
    power = 1 / (min(smoothness, 2) + 2)
    return PowerLaw(a, offset, 1 - power), PowerLaw(1 / a, offset, power)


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

    `loss_smoothness` is β′ > 1, `kernel_bound` the larger of κ² and κ′², and the rest is as in
    `theorem_4_19`.
    """
    if not loss_smoothness > 1:
        raise InputError(f"loss_smoothness must be above 1, not {loss_smoothness!r}")
    schedules = theorem_4_19(monotonicity, a, smoothness, kernel_bound)
    loss_step, loss_ridge = ridge_path(a, loss_smoothness - 1, schedules["ridge"].offset)
    return {**schedules, "loss_step": loss_step, "loss_ridge": loss_ridge}
