"""Compare ride files with what is known about the paper's data."""

from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.files import sha256

MEAN_PRICE_TOLERANCE = 0.00501  # the known means are rounded to cents
LARGEST_COPY = 3  # times the Kaggle file's size; as UTF-16 it is twice as large


def is_papers_data(paths: list[Path], kaggle: dict[str, Any], ride_file: dict[str, Any]) -> bool:
    """Whether a user's files are the Kaggle file, packed or not, or its rides in another layout."""
    facts = kaggle["facts"]
    size = sum(path.stat().st_size for path in paths)
    if not facts["rows"] / 10 <= size <= LARGEST_COPY * facts["bytes"]:  # spares reading them
        return False
    if not contradicted_facts(paths, facts, ride_file):
        return True

    from opgd.replication.rideshare.unpack import plain_files, reading

    digests = set()
    for path in paths:
        with reading(path):
            digests |= {sha256(plain) for _, plain in plain_files(str(path), path)}
    return digests == {kaggle["sha256"].lower()}


def contradicted_facts(
    paths: list[Path], facts: dict[str, Any], ride_file: dict[str, Any]
) -> list[str]:
    """Describe each of `kaggle.facts` that the rides contradict. Bytes vary with the layout."""
    from opgd.replication.rideshare.count import on_route
    from opgd.replication.rideshare.read import read_rides

    route = facts["route"]
    places = [route["source"], route["destination"]]
    try:
        rides = read_rides(paths, ride_file, places, list(facts["company_rows"]))
    except InputError as error:
        return [f"it cannot be read: {error}"]
    rides = rides[~rides["duplicate"]]
    here = on_route(rides, route)
    measures = [
        ("rows", len(rides), facts["rows"]),
        ("routes", len(rides[["source", "destination"]].drop_duplicates()), facts["routes"]),
        ("missing prices", rides["price"].isna().sum(), facts["missing_prices"]),
        ("rows on the route", len(here), route["rows"]),
    ]
    for company, rows in facts["company_rows"].items():
        measures.append((f"{company} rows", (rides["company"] == company).sum(), rows))
    for company, mean in route["mean_price"].items():
        prices = here.loc[here["company"] == company, "price"]
        measures.append((f"mean {company} price on the route", prices.mean(), mean))
    return [
        f"{name}: {round(found, 3)}, expected {expected}"
        for name, found, expected in measures
        if not abs(found - expected) <= MEAN_PRICE_TOLERANCE
    ]
