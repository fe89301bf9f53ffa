"""Count rides by route, company and price, and account for every row."""

import difflib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from opgd.errors import InputError
from opgd.replication.rideshare.names import listing, name_key

COUNT_KEYS = ["source", "destination", "company", "price"]
OUTCOMES = ["used", "no price", "other route", "other company", "outside the window", "duplicate"]
MOST_PRICE_STEPS = 400  # the fit holds a polynomial for each pair of steps
_SLACK = 1e-9  # in steps: decimal prices are not exact in binary


def count_rides(
    kind: str, paths: list[Path], market: dict[str, Any], ride_file: dict[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Count the two companies' rides on every route.

    Args:
        kind: "sample" if `paths` holds the bundled counts; otherwise they are ride files.
        paths: the files that `locate_rides` found.
        market: the config's `market` section.
        ride_file: the config's `ride_file` section.

    Returns:
        The price counts (`source,destination,company,price,rides`), before any scaling, rounding
        or price window, and the data summary (`outcome,rows`), which holds every row once.
    """
    _check_market(market)
    paths = [Path(path) for path in paths]
    if kind == "sample":
        rides = _sample_rides(paths[0], market)
    else:
        from opgd.replication.rideshare.read import read_rides

        places = [market["source"], market["destination"]]
        rides = read_rides(paths, ride_file, places, market["companies"])

    of_companies = rides["company"].isin(market["companies"])
    # A row takes the first outcome that applies.
    conditions = {
        "duplicate": rides["duplicate"],
        "other route": ~_is_on_route(rides, market),
        "other company": ~of_companies,
        "no price": rides["price"].isna(),
        "outside the window": ~_in_window(rides, market),
    }
    outcomes = np.select(
        list(conditions.values()), list(map(OUTCOMES.index, conditions)), OUTCOMES.index("used")
    )
    rows = np.bincount(outcomes, minlength=len(OUTCOMES))

    has_route = (rides["source"] != "") & (rides["destination"] != "")
    counted = rides.loc[of_companies & has_route & ~rides["duplicate"], COUNT_KEYS]
    counts = counted.groupby(COUNT_KEYS, observed=True).size().reset_index(name="rides")
    counts = counts.astype(dict.fromkeys(COUNT_KEYS[:3], str))
    for company, used in zip(market["companies"], grid_counts(counts, market), strict=True):
        if not used.any():
            holder = "The bundled sample" if kind == "sample" else "The ride data"
            raise InputError(f"{holder} {_why_no_rides(rides, market, company)}")
    summary = pd.DataFrame({"outcome": OUTCOMES, "rows": rows})
    return counts.sort_values(COUNT_KEYS, ignore_index=True), summary


def price_grid(market: dict[str, Any]) -> np.ndarray:
    """The prices from `price_low` to `price_high`, both included, `price_step` apart."""
    low, high, step = market["price_low"], market["price_high"], market["price_step"]
    steps = (high - low) / step if step > 0 else 0
    if not 1 - _SLACK <= steps < MOST_PRICE_STEPS + 1 or abs(steps - round(steps)) > _SLACK:
        raise InputError(
            f"`market.price_step` ({step:g}) must divide the window from `market.price_low` "
            f"({low:g}) up to `market.price_high` ({high:g}) into 1 to {MOST_PRICE_STEPS} "
            "equal steps. Change one of the three."
        )
    return np.linspace(low, high, round(steps) + 1).round(10)


def grid_counts(counts: pd.DataFrame, market: dict[str, Any]) -> np.ndarray:
    """Each company's rides on the market's route at each grid price, with shape (2, grid size).

    A price inside the window goes to the nearest grid point, and up if it lies halfway.
    """
    grid = price_grid(market)
    used = counts[_is_on_route(counts, market) & _in_window(counts, market)]
    steps = (used["price"].to_numpy(float) - grid[0]) / market["price_step"]
    nearest = np.floor(steps + 0.5 + _SLACK).astype(int)
    rides = used["rides"].to_numpy(float)
    return np.array(
        [
            np.bincount(nearest, rides * (used["company"] == company).to_numpy(), len(grid))
            for company in market["companies"]
        ],
        dtype=np.int64,
    )


def resampled(rides: np.ndarray, seed: Any) -> np.ndarray:
    """The counts of as many rides, drawn with replacement from those counted in `rides`."""
    drawn = np.random.default_rng(seed).multinomial(rides.sum(), rides.ravel() / rides.sum())
    return drawn.reshape(rides.shape)


def on_route(table: pd.DataFrame, market: dict[str, Any]) -> pd.DataFrame:
    """The rows from the market's `source` to its `destination`."""
    return table[_is_on_route(table, market)]


def _is_on_route(table: pd.DataFrame, market: dict[str, Any]) -> pd.Series:
    return (table["source"] == market["source"]) & (table["destination"] == market["destination"])


def _in_window(table: pd.DataFrame, market: dict[str, Any]) -> pd.Series:
    return table["price"].between(market["price_low"], market["price_high"])


def _check_market(market: dict[str, Any]) -> None:
    """Catch a bad setting before a large file is read."""
    price_grid(market)
    if len(market["companies"]) != 2 or len(set(map(name_key, market["companies"]))) != 2:
        raise InputError(
            f"`market.companies` is {listing(market['companies'])}. Name two different companies."
        )


def _sample_rides(path: Path, market: dict[str, Any]) -> pd.DataFrame:
    """Expand the bundled counts to a row a ride, so that they are counted like any file."""
    counts = pd.read_csv(path)
    names = [market["source"], market["destination"], *market["companies"]]
    spelling = {name_key(name): name for name in names}
    for column in COUNT_KEYS[:3]:
        respelt = {name: spelling.get(name_key(name), name) for name in counts[column].unique()}
        counts[column] = counts[column].map(respelt).astype("category")
    counts["duplicate"] = False
    return counts.loc[counts.index.repeat(counts["rides"])].reset_index(drop=True)


def _why_no_rides(rides: pd.DataFrame, market: dict[str, Any], company: str) -> str:
    route = f"{market['source']} to {market['destination']}"
    here = on_route(rides, market)
    prices = here.loc[here["company"] == company, "price"]
    if rides.empty:
        return "has a header but no rides. Set `rides` to a file that has some."
    if here.empty:
        pairs = rides[["source", "destination"]].drop_duplicates().to_numpy()
        names = [f"{source} to {destination}" for source, destination in pairs]
        routes = listing(difflib.get_close_matches(route, names, len(names), cutoff=0), most=12)
        return (
            f"has no ride from {route}. Its routes are: {routes}. Set `market.source` and "
            "`market.destination` to one of them, or `rides` to other data."
        )
    if prices.empty:
        return (
            f"has no {company} ride from {route}. Its companies on that route are: "
            f"{listing(sorted(here['company'].unique()))}. Change `market.companies`, or set "
            "`rides` to data that holds both."
        )
    if prices.isna().all():
        return f"has no price for any {company} ride from {route}. Choose another route."
    return (
        f"has no {company} ride from {route} priced from {market['price_low']:g} to "
        f"{market['price_high']:g}; its prices run from {prices.min():g} to {prices.max():g}. "
        "Change `market.price_low` and `market.price_high`."
    )
