"""The steps from the ride data to the fitted demand. Settings have the names of their keys."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from opgd.errors import InputError
from opgd.replication.locations import Folder
from opgd.replication.provenance.sources import content_hash
from opgd.tables import write_csv

Section = dict[str, Any]


def count(
    source: Path, market: Section, ride_file: Section, table: Path, summary: Path, counts: Path
) -> dict[str, Any]:
    """Count the rides: as a `table` to read, and as `counts` with every digit for the fits."""
    from opgd.replication.rideshare.count import count_rides

    found = json.loads(Path(source).read_text())
    paths = {name: Folder().path_of(name) for name in found["files"]}
    for name, digest in found["files"].items():
        if content_hash(paths[name]) != digest:
            raise InputError(
                f"{name} has changed or gone; add `--forcerun fetch_rides` to the command"
            )
    by_price, outcomes = count_rides(found["kind"], list(paths.values()), market, ride_file)
    for outcome, rows in outcomes.to_numpy():
        print(f"{outcome}: {rows} rows")
    write_csv(table, by_price.to_dict("records"))
    write_csv(summary, outcomes.to_dict("records"))
    counts.write_text(json.dumps({"kind": found["kind"], "counts": by_price.to_dict("list")}))
    return {"rides": found["kind"]}


def read_counts(counts: Path, sample_scale: float) -> tuple[Any, str, float]:
    """The counts of all routes, the kind of data, and the factor that scales them for a fit."""
    from pandas import DataFrame

    saved = json.loads(Path(counts).read_text())
    kind = saved["kind"]
    return DataFrame(saved["counts"]), kind, sample_scale if kind == "sample" else 1.0


def fit(
    counts: Path, market: Section, demand: Section, sample_scale: float, fitted: Path
) -> dict[str, Any]:
    """Fit the paper's demand model on the market's route, for `read_market` to read."""
    from opgd.replication.rideshare.count import grid_counts, price_grid
    from opgd.replication.rideshare.demand import fit_demand

    table, kind, scale = read_counts(counts, sample_scale)
    scaled = grid_counts(table, market) * scale
    model = fit_demand(price_grid(market), scaled, **demand).in_own_units(scaled, kind)
    print(f"{scaled.sum() / scale:.0f} rides, scaled by {scale:.4g}; reading {model.reading}")
    names = {
        "data": kind,
        "companies": market["companies"],
        "route": [market["source"], market["destination"]],
    }
    np.savez(fitted, **vars(model), counts=scaled, names=json.dumps(names))
    return {"rides": kind}
