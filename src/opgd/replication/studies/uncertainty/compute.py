"""The study's numbers."""

from pathlib import Path

import numpy as np

from opgd.replication.outputs import storage
from opgd.replication.paper.outcomes import Outcome
from opgd.replication.studies.shards import collected
from opgd.replication.studies.uncertainty import METHODS, QUANTITIES
from opgd.run.statistics import interval
from opgd.tables import write_csv


def compute(
    shards: list[Path], companies: list[str], table: Path, findings: Path
) -> dict[str, str]:
    replicates = collected(shards)
    data = replicates[0]["data"]
    outcomes = {
        method: Outcome(*np.swapaxes([each[method] for each in replicates], 0, 1))
        for method in METHODS
    }
    rows = []
    for method, outcome in outcomes.items():
        for quantity in QUANTITIES:
            for company, values in zip(companies, getattr(outcome, quantity).T, strict=True):
                lower, upper = interval(values[1:])
                rows.append(
                    {"method": method, "quantity": quantity, "company": company}
                    | {"estimate": values[0], "lower": lower, "upper": upper}
                    | {"resamples": len(values) - 1, "data": data}
                )
    write_csv(table, rows)
    storage.save(findings, outcomes=outcomes, companies=companies, data=data)
    return {"rides": data}
