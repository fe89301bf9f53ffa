"""Compare a downloaded ride file with what is known about the real one."""

from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.replication.rideshare.read import read_rides

# The known means are rounded to cents.
MEAN_PRICE_TOLERANCE = 0.00501


def contradicted_facts(path: Path, facts: dict[str, Any]) -> list[str]:
    """Describe each entry of the config's `kaggle.facts` that does not hold for the file."""
    route = facts["route"]
    places = [route["source"], route["destination"]]
    try:
        rides = read_rides([path], {}, places, list(facts["company_rows"]))
    except InputError as error:
        return [f"it cannot be read ({error})"]
    on_route = rides[(rides["source"] == places[0]) & (rides["destination"] == places[1])]
    measures = [
        ("bytes", path.stat().st_size, facts["bytes"]),
        ("rows", len(rides), facts["rows"]),
        ("routes", len(rides[["source", "destination"]].drop_duplicates()), facts["routes"]),
        ("missing prices", rides["price"].isna().sum(), facts["missing_prices"]),
        ("rows on the route", len(on_route), route["rows"]),
    ]
    for company, rows in facts["company_rows"].items():
        measures.append((f"{company} rows", (rides["company"] == company).sum(), rows))
    for company, mean in route["mean_price"].items():
        prices = on_route.loc[on_route["company"] == company, "price"]
        measures.append((f"mean {company} price on the route", prices.mean(), mean))
    return [
        f"{name}: {round(found, 3)}, expected {expected}"
        for name, found, expected in measures
        if not abs(found - expected) <= MEAN_PRICE_TOLERANCE
    ]
