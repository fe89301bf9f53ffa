"""What the paper reports. Its curves were read from the pixels of its figures."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from opgd.replication.rideshare.names import name_key
from opgd.tables import Row, read_csv

LEARNERS = ("linear_opgd", "kernel_opgd")  # of Figure 3
NAMES = {
    "linear_opgd": "Linear OPGD",
    "kernel_opgd": "Kernel OPGD",
    "agm": "AGM",
    "rsgm": "RSGM",
}


def published_curves() -> list[Row]:
    return read_csv(Path(__file__).with_name("published_curves.csv"))


def dense_curve(panel: str) -> list[Row]:
    """More points of linear OPGD's curve in the panel 1a or 2b."""
    rows = read_csv(Path(__file__).with_name("published_curves_dense.csv"))
    return [row for row in rows if row["figure"] == panel]


@functools.cache
def published_numbers() -> Any:
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())


def is_papers_market(route: list[str], companies: list[str]) -> bool:
    paper = published_numbers()["figure3"]
    ours, theirs = route + companies, paper["route"] + paper["companies"]
    return list(map(name_key, ours)) == list(map(name_key, theirs))


def is_comparable(market: Mapping[str, Any]) -> bool:
    """Whether a market's `data`, `route` and `companies` stand for those of Figure 3."""
    return market["data"] != "file" and is_papers_market(market["route"], market["companies"])


def departures(runs: Mapping[str, Mapping[str, Any]]) -> dict[str, list[str]]:
    """The runs whose settings are not those that the paper states, with the keys that differ."""
    changed = {
        run: [key for key, value in stated.items() if runs.get(run, {}).get(key) != value]
        for run, stated in published_numbers()["runs"].items()
    }
    return {run: keys for run, keys in changed.items() if keys}


def in_words(changed: Mapping[str, list[str]]) -> str:
    """Some of the `departures`."""
    return "; ".join(f"{run} ({', '.join(keys)})" for run, keys in changed.items())
