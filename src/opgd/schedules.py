"""Step sizes, ridges and radii as functions of the iteration."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array, require_number
from opgd.compiler.primitives import lean


@dataclass(frozen=True)
class PowerLaw:
    """A step size, or another number that falls with the step t: scale / (t + offset) ** power.

    Args:
        scale: Its size.
        offset: A larger one makes the first steps smaller. t counts from 1.
        power: How fast it falls; 0 gives a constant.

    >>> import opgd
    >>> opgd.PowerLaw(6, offset=10)(2)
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


def ridge_path(a: float, smoothness: float, offset: float) -> tuple[PowerLaw, PowerLaw]:
    """The step ν and ridge λ of Lemma 4.18, where `smoothness` is β − γ (at most 2 counts)."""
    require_number(a, "a", above=0)
    require_number(smoothness, "smoothness", above=0)
    power = 1 / (min(smoothness, 2) + 2)
    return PowerLaw(a, offset, 1 - power), PowerLaw(1 / a, offset, power)
