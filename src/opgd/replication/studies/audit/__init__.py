"""Whether the paper's procedure finds an equilibrium of the game that it is run on."""

from dataclasses import dataclass
from typing import Any

from opgd.arrays import Array
from opgd.replication.studies.gains import Check


@dataclass(frozen=True)
class Trial:
    """One learner's seeds, and the mean of the first `averaged`, which Figure 3 reports."""

    starts: Array
    ends: Check
    mean: Check
    averaged: int
    at_floor: bool

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Trial":
        checks: dict[str, Any] = {name: Check(**stored[name]) for name in ("ends", "mean")}
        return cls(**stored | checks)
