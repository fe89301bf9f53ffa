"""Synthetic ride files of any size, in both Kaggle layouts."""

import itertools

import numpy as np
import pandas as pd

FULL_SIZE = 693_071
MARKET = {
    "source": "Back Bay",
    "destination": "Boston University",
    "companies": ["Lyft", "Uber"],
    "price_low": 5.0,
    "price_high": 25.0,
    "price_step": 0.5,
}
_DOWNTOWN = "Back Bay,Beacon Hill,Haymarket Square,North End,North Station,South Station"
_OUTSKIRTS = (
    "Boston University,Fenway,Financial District,Northeastern University,Theatre District,West End"
)
_OUTWARD = list(itertools.product(_DOWNTOWN.split(","), _OUTSKIRTS.split(",")))
ROUTES = _OUTWARD + [(destination, source) for source, destination in _OUTWARD]

# Each layout's header, row and missing price. Only the weather columns' number and width matter.
_WEATHER = ",".join(f"weather{column}" for column in range(40))
_READINGS = ",".join(["42.34", "0.1276", "1545015600", "37.12", "1021.98"] * 8)
LAYOUTS = {
    "rideshare_kaggle": (
        "id,timestamp,hour,day,month,datetime,timezone,source,destination,cab_type,product_id,name,"
        f"price,distance,surge_multiplier,short_summary,long_summary,{_WEATHER}",
        '"{0}",1544952607.89,9,16,12,2018-12-16 09:30:07,"America/New_York","{1}","{2}","{3}",'
        '"lyft_line","Shared",{4},0.44,1," Mostly Cloudy "," Rain in the morning, then dry. ",'
        + _READINGS,
        "NA",
    ),
    "cab_rides": (
        "distance,cab_type,time_stamp,destination,source,price,surge_multiplier,id,product_id,name",
        "0.44,{3},1544952607890,{2},{1},{4},1.0,{0},lyft_line,Shared",
        "",
    ),
}


def make_rides(rows, seed=0, routes=72):
    """Random rides on the first `routes` routes, of which the first is the paper's."""
    rng = np.random.default_rng(seed)
    route = np.array(ROUTES, object)[rng.integers(routes, size=rows)]
    uber = rng.random(rows) < 0.556
    price = np.round(2 * rng.lognormal(np.where(uber, 2.45, 2.55), 0.5)) / 2
    price[uber & (rng.random(rows) < 1 / 7)] = np.nan
    noise = rng.integers(2**32, size=rows).tolist()
    ids = [f"{bits:08x}-{seed:04x}-4000-8000-{row:012x}" for row, bits in enumerate(noise)]
    return pd.DataFrame(
        {
            "id": ids,
            "source": route[:, 0],
            "destination": route[:, 1],
            "company": np.where(uber, "Uber", "Lyft"),
            "price": price,
        }
    )


def write_rides(path, rows, layout="rideshare_kaggle", seed=0, routes=72):
    """Write `make_rides(rows, seed, routes)` to `path` in a layout, and return those rides."""
    header, template, no_price = LAYOUTS[layout]
    rides = make_rides(rows, seed, routes)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(header + "\n")
        for start in range(0, rows, 50_000):
            *texts, prices = (rides[name].iloc[start : start + 50_000].tolist() for name in rides)
            prices = [no_price if price != price else f"{price:g}" for price in prices]
            file.writelines(map((template + "\n").format, *texts, prices))
    return rides


def facts_of(path, rides):
    """The config's `kaggle.facts` for a file that `write_rides` made."""
    source, destination = ROUTES[0]
    on_route = rides[(rides["source"] == source) & (rides["destination"] == destination)]
    return {
        "bytes": path.stat().st_size,
        "rows": len(rides),
        "company_rows": rides["company"].value_counts().to_dict(),
        "routes": rides.groupby(["source", "destination"]).ngroups,
        "missing_prices": int(rides["price"].isna().sum()),
        "route": {
            "source": source,
            "destination": destination,
            "rows": len(on_route),
            "mean_price": on_route.groupby("company")["price"].mean().round(2).to_dict(),
        },
    }
