"""How often the paper's two qualitative claims hold, over all the routes in the data."""

from typing import Any

#: Each finding's column, its claim, and its label in the figure.
FINDINGS = {
    "second_earns_more": (
        "{1} earns more than {0} under both learners",
        "{1} earns more under both learners",
    ),
    "kernel_costs_less": (
        "Kernel OPGD has the lower social cost",
        "Kernel OPGD has the lower social cost",
    ),
    "both_claims": ("Both of these hold together", "Both claims hold"),
    "equilibria": (
        "Both learners' mean prices are equilibria",
        "Both learners find an equilibrium",
    ),
}


def lead(row: dict[str, Any], learner: str) -> float:
    """The second company's revenue less the first's, which the paper finds positive."""
    return row[f"{learner}_revenue_2"] - row[f"{learner}_revenue_1"]
