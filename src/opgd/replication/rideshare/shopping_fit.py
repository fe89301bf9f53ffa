"""The step that fits the price-shopping market to the rides on the market's route."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.rideshare.shopping import Shopping, fit_shopping, priced_at_least
from opgd.replication.rideshare.steps import read_counts
from opgd.tables import read_csv

ON_THE_ROUTE = ("used", "no price", "outside the window")


@dataclass(frozen=True)
class Fit:
    """`targets` is the demand that `market` was fitted to, scaled like it."""

    market: Shopping
    targets: Array
    most_riders: float
    data: str


def route_rows(summary: Path) -> float:
    """Both companies' rows on the route. Each counts as one possible rider."""
    return sum(row["rows"] for row in read_csv(summary) if row["outcome"] in ON_THE_ROUTE)


def targets_of(rides: Any, market: dict[str, Any]) -> Array:
    """From the route's counts, each company's rides priced at each grid price or more."""
    from opgd.replication.rideshare.count import grid_counts

    dear = rides[rides["price"] > market["price_high"]]
    above = [dear.loc[dear["company"] == name, "rides"].sum() for name in market["companies"]]
    return priced_at_least(grid_counts(rides, market), np.array(above))


def fit(
    counts: Path, summary: Path, market: dict[str, Any], sample_scale: float, fitted: Path
) -> dict[str, Any]:
    from opgd.replication.rideshare.count import on_route, price_grid

    table, kind, scale = read_counts(counts, sample_scale)
    targets = targets_of(on_route(table, market), market) * scale
    most_riders = route_rows(summary) * scale
    model = fit_shopping(price_grid(market), targets, most_riders)
    saved = {"market": vars(model), "targets": targets, "most_riders": most_riders, "data": kind}
    fitted.write_text(json.dumps(saved, default=np.ndarray.tolist))
    return {"rides": kind}


def read_fit(path: Path) -> Fit:
    def with_arrays(saved: dict[str, Any]) -> dict[str, Any]:
        return {key: np.array(v) if isinstance(v, list) else v for key, v in saved.items()}

    saved = json.loads(Path(path).read_bytes(), object_hook=with_arrays)
    return Fit(**saved | {"market": Shopping(**saved["market"])})
