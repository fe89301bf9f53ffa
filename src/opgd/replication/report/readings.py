"""How the paper's ambiguities are read, with this run's evidence."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml

from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.replication.paper.published import LEARNERS, published_numbers
from opgd.tables import Row, shown


def readings(demand_reading: str, claims: dict[str, Row]) -> list[dict[str, Any]]:
    """`claims` has the rows of the paper's claims and of the studies that are built, by id."""
    results = [published_numbers()["figure3"][learner] for learner in LEARNERS]
    weights = [
        (sum(result["revenue"]) + result["social_cost"]) / np.square(result["price"]).sum()
        for result in results
    ]
    facts = {
        "printed_kernel": shown(-PeriodicSpline(2, 40)([[0]], [[0]]).item()),
        "weights": " and ".join(f"{weight:.3f}" for weight in weights),
        "reading": demand_reading,
    }
    cells = {
        name: {key: shown(value) or "(not run)" for key, value in row.items()}
        for name, row in claims.items()
    }
    return [
        reading
        | {
            "evidence": reading["evidence"].format(facts=facts, **cells),
            "trial": claims.get(reading.get("other")),
        }
        for reading in yaml.safe_load(Path(__file__).with_name("readings.yaml").read_bytes())
    ]
