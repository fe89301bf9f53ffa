"""The fitted market, as the later steps read it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opgd.arrays import Array
from opgd.replication.rideshare.demand import Demand


@dataclass(frozen=True)
class Market:
    """`counts` are scaled as for the fit, and `data` is "kaggle", "sample" or "file"."""

    demand: Demand
    counts: Array
    data: str
    companies: list[str]
    route: list[str]


def read_market(path: Path | str) -> Market:
    with np.load(path) as saved:
        kernel = str(saved["reading"]), float(saved["kernel_scale"])
        demand = Demand(saved["prices"], saved["coefficients"], *kernel, saved["units"])
        return Market(demand, saved["counts"], **json.loads(str(saved["names"])))
